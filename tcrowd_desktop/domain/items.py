"""An item as it is shown."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tcrowd_desktop.domain.layout import AUTO, MEDIA_TYPES, FieldLayout, complete
from tcrowd_desktop.domain.paths import on_network

MEDIA_CONTENT_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".tif": "image/tiff",
    ".tiff": "image/tiff",
    ".heic": "image/heic",
    ".heif": "image/heif",
    ".avif": "image/avif",
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
    ".mov": "video/quicktime",
}
MEDIA_KINDS = {suffix: content_type.partition("/")[0] for suffix, content_type in MEDIA_CONTENT_TYPES.items()}


CONVERTED_SUFFIXES = (".tif", ".tiff", ".heic", ".heif", ".avif")  # earlier releases showed such a path as text


class PlainText(str):
    """A field value that ends like the name of a media file but is text. `MediaClassifier` decides which are."""

    __slots__ = ()


def media_kind(value: str) -> str | None:
    """Return "image", "audio" or "video" if `value` has the suffix of such a file and is not a `PlainText`."""
    is_path = "." in value[-6:] and len(value) < 1000 and "\n" not in value and "://" not in value
    return (
        MEDIA_KINDS.get(posixpath.splitext(value)[1].lower()) if is_path and not isinstance(value, PlainText) else None
    )


def within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def named_path(home: Path, text: str, allowed: Iterable[Path] = ()) -> Path | None:
    """Where a field's text points; None if that is on the network, outside the `allowed` folders."""
    return None if on_network(text) and not within(Path(os.path.normpath(text)), allowed) else home / text


def is_existing_file(home: Path, text: str, allowed: Iterable[Path] = ()) -> bool:
    path = named_path(home, text, allowed)
    return path is not None and os.path.isfile(path)  # noqa: PTH113 (this one never raises)


@dataclass(frozen=True)
class Item:
    key: str
    fields: Mapping[str, str]
    folder: Path  # the project's; media paths are relative to it
    allowed: tuple[Path, ...] = ()  # the folders on the network that it may take media from
    layout: tuple[FieldLayout, ...] = ()
    comparable_fields: tuple[str, ...] = ()  # the field names of all items, if the project has a comparison

    def shown_fields(self) -> list[FieldLayout]:
        """The fields that workers see, in order, each with the type that it has in this item."""
        return [replace(each, type=self._type(each)) for each in complete(self.layout, self.fields) if each.visible]

    def _type(self, field: FieldLayout) -> str:
        text = self.fields[field.name]
        if field.type not in (AUTO, *MEDIA_TYPES):
            return field.type
        kind = media_kind(text)
        return (kind if field.type == AUTO else kind and field.type) or "text"

    def media_path(self, field: str) -> Path | None:
        text = self.fields[field]
        return named_path(self.folder, text, self.allowed) if media_kind(text) else None
