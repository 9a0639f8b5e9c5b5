"""Telling a media path from a text that ends in a file name, such as "See error.png"."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tcrowd_desktop.domain.items import PlainText, is_existing_file, media_kind
from tcrowd_desktop.domain.layout import AUTO, MEDIA_TYPES, FieldLayout

SAMPLE_SIZE = 1_000  # the number of a field's values that its type is inferred from
_MIN_CONCLUSIVE_COUNT = 5  # fewer values than this may all end in a file name by chance
_MEDIA_FIELD_NAME = re.compile(
    "(.* )?(image|img|picture|photo|screenshot|scan|audio|sound|clip|video)s?( ?(file|path|name)s?)*"
    "|( ?(file|path)s?)+( ?names?)?"
)
_PROSE = re.compile(
    r"[;:!?] |[\uff0c\u3002\uff1a\uff1b\uff01\uff1f]"
    r"| \S*[,.] |[,.] \S+ "  # a comma or full stop needs three words, so "St. Bernard/1.png" is a path
    r"|(^| )([Ss]ee|[Pp]lease|is|are) "
)
# Three words, or a script without spaces that runs into a Latin file name. It may be a text or a file name.
_PHRASE = re.compile(r"[^\W\d] [^\W\d]+ [^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{2} ?[A-Za-z]")


def is_media_field(name: str, values: Sequence[str], project_directory: Path | None = None) -> bool:
    """Infer whether the automatic field `name` holds media, from its non-empty `values`.

    The values are looked up as files if `project_directory` is given."""
    paths = [value for value in values if media_kind(value)]
    if paths and len(paths) >= 0.5 * len(values) and not any(map(_PROSE.search, values)):
        is_conclusive = len(paths) >= _MIN_CONCLUSIVE_COUNT or not all(map(_PHRASE.search, paths))
        if is_conclusive and len(paths) >= 0.9 * len(values):
            return True
        if _MEDIA_FIELD_NAME.fullmatch(" ".join(re.findall("[a-z]+", name.lower()))):
            return True
    return project_directory is not None and any(is_existing_file(project_directory, path) for path in paths)


def is_bare_name(value: str) -> bool:
    """Return whether `value` could be a file name or a text, so that its field decides if there is no such file."""
    return bool(media_kind(value)) and not _has_separator(value) and not _PROSE.search(value)


def _has_separator(value: str) -> bool:
    return "/" in value or "\\" in value


@dataclass(frozen=True)
class MediaClassifier:
    project_directory: Path
    layout: Sequence[FieldLayout]
    is_media_field: Callable[[str], bool]  # by the name of an automatic field

    def is_media(self, name: str, value: str) -> bool:
        """Return whether `value` in the field `name` is the path of a media file, present or missing."""
        if not media_kind(value):
            return False
        field_type = next((field.type for field in self.layout if field.name == name), AUTO)
        if field_type != AUTO:
            return field_type in MEDIA_TYPES
        is_path = not _PROSE.search(value) and (_has_separator(value) or self.is_media_field(name))
        # An existing file outranks the value's form. It is checked last because it needs a system call.
        return is_path or is_existing_file(self.project_directory, value)

    def mark_texts(self, content: Mapping[str, str]) -> dict[str, str]:
        """Return `content` with `PlainText` for each value that has a media suffix but is not media."""
        return {
            name: PlainText(value)
            if isinstance(value, str) and media_kind(value) and not self.is_media(name, value)
            else value
            for name, value in content.items()
        }
