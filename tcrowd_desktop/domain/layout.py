"""How an item's fields are shown to workers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import quoted

AUTO = "auto"
FIELD_TYPES = {
    AUTO: "Automatic",
    "text": "Text",
    "markdown": "Markdown",
    "code": "Code",
    "chat": "Chat",
    "image": "Picture",
    "audio": "Sound",
    "video": "Video",
}
MEDIA_TYPES = ("image", "audio", "video")
SIZES = {"small": "Small", "normal": "Normal", "large": "Large"}


@dataclass(frozen=True)
class FieldLayout:
    name: str
    visible: bool = True
    type: str = AUTO
    size: str = "normal"
    beside: bool = False  # on the same row as the visible field before it

    def __post_init__(self) -> None:
        for value, noun, allowed in ((self.type, "type", FIELD_TYPES), (self.size, "size", SIZES)):
            if value not in allowed:
                raise InputError(f"{quoted(value)} is not a {noun} of field; use {', '.join(allowed)}.")


def complete(layout: Sequence[FieldLayout], names: Iterable[str]) -> list[FieldLayout]:
    """The layout of these fields. One that `layout` does not name comes last, and is visible."""
    wanted = dict.fromkeys(names)
    listed = {field.name: field for field in layout if field.name in wanted}
    return [*listed.values(), *(FieldLayout(name) for name in wanted if name not in listed)]


def visible_fields(layout: Sequence[FieldLayout], content: Mapping[str, str]) -> dict[str, str]:
    """An item's fields as workers see them. The order matters: spans and boxes may mark "the first" text or picture."""
    shown = {field.name: content[field.name] for field in layout if field.name in content} | dict(content)
    for field in layout:
        if not field.visible:
            shown.pop(field.name, None)
    return shown
