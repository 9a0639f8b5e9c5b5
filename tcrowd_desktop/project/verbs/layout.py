"""Which fields of the items workers see, and how."""

from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.layout import FieldLayout, complete
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.verbs.marked_texts import check_hiding, preserve_marks
from tcrowd_desktop.store import fields


def field_layout(tx: Transaction) -> list[FieldLayout]:
    """Every field of the items, in the order in which they are shown. It reads all items."""
    laid_out = fields.load(tx.db)  # a hidden field stays hidden while no item has it
    return complete(laid_out, [*(field.name for field in laid_out), *fields.names(tx.db)])


def set_layout(tx: Transaction, layout: Iterable[FieldLayout]) -> None:
    """Replace the layout. Fields that it leaves out are shown after the others, with the defaults."""
    layout = tuple(layout)
    for name, count in Counter(field.name for field in layout).items():
        if count > 1:
            raise InputError(f"The layout lists the field {quoted(name)} twice.")
    if layout != (before := fields.load(tx.db)):
        check_hiding(tx.db, {f.name for f in layout if not f.visible} - {f.name for f in before if not f.visible})
        names = fields.names(tx.db)
        old, new = ([(f.name, f.visible, f.type) for f in complete(candidate, names)] for candidate in (before, layout))
        with preserve_marks(tx.db) if old != new else nullcontext():
            fields.replace(tx.db, layout)
        tx.record("Changed the layout of the items", new_epoch=True)


def edit_field(tx: Transaction, name: str, /, **values: Any) -> None:
    """Change any of one field's `visible`, `type`, `size` and `beside`."""
    layout = field_layout(tx)
    if all(field.name != name for field in layout):
        raise InputError(f"No item has a field {quoted(name)}.")
    for setting in values.keys() - (FieldLayout.__dataclass_fields__.keys() - {"name"}):
        raise InputError(f"{quoted(setting)} is not something that edit_field can change.")
    set_layout(tx, [replace(field, **values) if field.name == name else field for field in layout])
