"""Pictures as they are displayed: upright by their EXIF or XMP orientation, and with 8 bits per channel.

Box coordinates refer to this form, so everything that shows or measures a picture goes through this module.
Pillow is imported lazily, so that a project without pictures does not wait for it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tcrowd_desktop.domain.items import MEDIA_CONTENT_TYPES

if TYPE_CHECKING:
    from PIL import Image

_ORIENTATION_TAG = 0x0112
_TRANSFORMING_ORIENTATIONS, _TRANSPOSING_ORIENTATIONS = range(2, 9), range(5, 9)
_DECODE_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
_PORTABLE_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "GIF": ".gif", "WEBP": ".webp", "BMP": ".bmp"}
# No other decoder runs on imported files: Pillow would start Ghostscript for PostScript named as a picture.
_DECODERS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")
_LOSSY_FORMATS = ("JPEG", "MPO", "AVIF", "HEIF")
_SENSOR_MAXIMA = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)


@dataclass(frozen=True)
class EncodedPicture:
    data: bytes
    suffix: str


def upright_size(path: Path) -> tuple[int, int] | None:
    """Width and height; None if the picture cannot be read."""
    with suppress(*_DECODE_ERRORS), _open_picture(path) as picture:
        # Pillow reports the size of a TIFF with its orientation already applied.
        is_transposed = picture.format != "TIFF" and _get_orientation(picture) in _TRANSPOSING_ORIENTATIONS
        return (picture.height, picture.width) if is_transposed else picture.size
    return None


def load_thumbnail(path: Path, max_size: tuple[int, int]) -> Image.Image | None:
    """Return the upright picture as RGBA, reduced to fit `max_size`, or None if it cannot be read."""
    with suppress(*_DECODE_ERRORS), _open_picture(path) as picture:
        picture.draft(None, (max(max_size),) * 2)
        thumbnail = _decode_upright(picture)
        thumbnail.thumbnail(max_size)
        return thumbnail.convert("RGBA")
    return None


def convert_picture(path: Path, keep_exif_jpeg: bool = False) -> EncodedPicture | None:
    """Return the picture as an upright JPEG, PNG or WebP, or None if it is unreadable or needs no conversion for
    browsers and training tools. With `keep_exif_jpeg`, a JPEG with an EXIF orientation needs none either."""
    with suppress(*_DECODE_ERRORS), _open_picture(path) as picture:
        orientation = _get_orientation(picture)
        is_upright = orientation not in _TRANSFORMING_ORIENTATIONS
        if keep_exif_jpeg and picture.format in ("JPEG", "MPO"):
            is_upright |= orientation == _get_exif_orientation(picture)
        if is_upright and picture.format in _PORTABLE_SUFFIXES:
            return None
        upright, output = _decode_upright(picture), io.BytesIO()
        output_format = "JPEG" if picture.format in _LOSSY_FORMATS and upright.mode != "RGBA" else "PNG"
        output_format = "WEBP" if picture.format == "WEBP" else output_format
        upright.save(output, output_format, quality=95, compress_level=1, icc_profile=upright.info["icc_profile"])
        suffix = _PORTABLE_SUFFIXES[output_format]
        is_same_type = MEDIA_CONTENT_TYPES.get(path.suffix.lower()) == MEDIA_CONTENT_TYPES[suffix]
        return EncodedPicture(output.getvalue(), path.suffix if is_same_type else suffix)
    return None


@cache
def _register_heif_decoder() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


@contextmanager
def _open_picture(path: Path) -> Iterator[Image.Image]:
    from PIL import Image

    _register_heif_decoder()
    try:
        with path.open("rb") as file, Image.open(file, formats=_DECODERS) as picture:
            yield picture
    except Image.DecompressionBombError as error:
        raise ValueError(error) from error


def _get_orientation(picture: Image.Image) -> object:
    """Return the orientation from EXIF, or else from XMP."""
    return picture.getexif().get(_ORIENTATION_TAG)


def _get_exif_orientation(picture: Image.Image) -> object:
    """Return the orientation that browsers apply to a JPEG: they ignore XMP."""
    from PIL import Image

    exif = Image.Exif()
    exif.load(picture.info.get("exif", b""))
    return exif.get(_ORIENTATION_TAG)


def _decode_upright(picture: Image.Image) -> Image.Image:
    """Return the upright pixels in the mode L, RGB or RGBA, with no metadata other than a matching ICC profile."""
    from PIL import ImageOps

    profile = picture.info.get("icc_profile")
    upright = ImageOps.exif_transpose(picture)
    if upright.mode.startswith(("I", "F")):
        upright, profile = _reduce_bit_depth(upright), None
    elif upright.mode == "CMYK":
        upright, profile = _convert_cmyk(upright, profile), None
    mode = "RGBA" if upright.has_transparency_data else "L" if upright.mode in ("1", "L") else "RGB"
    if mode != upright.mode:
        upright, profile = upright.convert(mode), profile if upright.mode in ("P", "RGB") else None
    upright.info = {"icc_profile": profile}
    return upright


def _reduce_bit_depth(picture: Image.Image) -> Image.Image:
    """Scale integer or float grey levels to 8 bits; `Image.convert` would clip them to white.

    Cameras and scanners store 10 to 14 bits in 16, so white is the smallest sensor maximum that covers the levels."""
    from PIL import Image

    levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    black, peak = min(float(levels.min()), 0), float(levels.max())
    maxima = (1, *_SENSOR_MAXIMA) if picture.mode == "F" else _SENSOR_MAXIMA
    white = next((maximum for maximum in maxima if peak <= maximum), peak)
    return Image.fromarray(((levels - black) * (255 / (white - black))).round().astype(np.uint8))


def _convert_cmyk(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert to sRGB through `profile`, or arithmetically if that is absent or invalid."""
    from PIL import ImageCms

    converted = None
    if profile:
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode="RGB")
    return converted or picture.convert("RGB")
