"""The context that every edit of the items' content runs in."""

from collections.abc import Iterator
from contextlib import contextmanager

from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.layout import visible_fields
from tcrowd_desktop.project.verbs.marked_texts import preserve_marks
from tcrowd_desktop.store import fields, items, models
from tcrowd_desktop.store.database import Database


@contextmanager
def edit_content(db: Database, item_ids: Ints, changes_layout: bool = False) -> Iterator[None]:
    """Applies `preserve_marks`, and withdraws the accepted predictions of each of `item_ids` whose visible text the
    block changes: they were made from the former text, and nobody has seen the item."""
    predicted_ids, layout = models.find_items_with_accepted(db, item_ids), fields.load(db)
    old_contents = [visible_fields(layout, content) for content in items.content_of(db, predicted_ids)]
    with preserve_marks(db, None if changes_layout else item_ids):
        yield
    for item, old, new in zip(predicted_ids.tolist(), old_contents, items.content_of(db, predicted_ids), strict=True):
        if any(new.get(name) != text for name, text in old.items() if not media_kind(str(text))):
            models.withdraw_item(db, item)
