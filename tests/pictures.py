"""Picture files in every accepted format. Each displays upright as `SIZE`, white with a red rectangle at `MARK`."""

import numpy as np
import pillow_heif
from PIL import Image

SIZE, MARK = (300, 480), (30, 60, 150, 140)
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"/></rdf:RDF></x:xmpmeta>'
)
NAMES = [
    *("plain.tif", "exif.tiff", "cmyk.tif", "lab.tif", "16-bit.tif", "12-bit.tif", "float.tif", "bilevel.tif"),
    *("plain.heic", "exif.HEIC", "heic.jpg", "plain.avif", "exif.avif", "xmp.jpg", "exif.jpg", "xmp.webp", "exif.png"),
]


def write_picture(directory, name):
    pillow_heif.register_heif_opener()
    picture, variant, options = Image.new("RGB", SIZE, "white"), name.partition(".")[0], {}
    picture.paste("red", MARK)
    levels = np.asarray(picture.convert("L")) / 255
    match variant:
        case "exif" | "xmp":
            exif = Image.Exif()
            exif[0x0112] = 6
            picture = picture.transpose(Image.Transpose.ROTATE_90)
            options = {"exif": exif.tobytes()} if variant == "exif" else {"xmp": XMP}
        case "cmyk" | "lab":
            picture = picture.convert(variant.upper())
        case "16-bit" | "12-bit":
            picture = Image.fromarray((levels * (2 ** int(variant[:2]) - 1)).astype(np.uint16))
        case "float":
            picture = Image.fromarray(levels.astype(np.float32))
        case "bilevel":
            picture = Image.fromarray(levels > 0.5)
        case "heic":
            options = {"format": "HEIF"}
    picture.save(directory / name, **options)
    return directory / name


def find_mark(picture):
    """Return the bounding box of the dark pixels, scaled to `SIZE`."""
    edges = picture.convert("L").point(lambda level: 255 * (level < 150)).getbbox()
    return tuple(edge * SIZE[0] / picture.width for edge in edges)
