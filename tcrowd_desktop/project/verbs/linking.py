"""Workers' personal links."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from tcrowd_desktop.domain.layout import MEDIA_TYPES
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.verbs.answering import worker_id_of
from tcrowd_desktop.project.verbs.media import media_folders, shared_media
from tcrowd_desktop.project.verbs.replying import own_item
from tcrowd_desktop.store import links


def list_links(tx: Transaction) -> dict[str, str]:
    """The secret part of each worker's link, by name."""
    return links.tokens(tx.db)


def make_links(tx: Transaction, workers: Iterable[str]) -> dict[str, str]:
    """Give a link to each of these workers who has none. Returns `links`."""
    known = list_links(tx)
    new = [name for name in dict.fromkeys(workers) if name not in known]
    for name in new:
        links.add(tx.db, worker_id_of(tx, name), secrets.token_hex(16))
    if new:
        tx.record(f"Made a link for {new[0] if len(new) == 1 else counted(len(new), 'worker')}", undoable=False)
    return list_links(tx)


def revoke_link(tx: Transaction, worker: str) -> None:
    """The link stops working at once; `make_links` gives another."""
    if links.remove(tx.db, worker_id_of(tx, worker)):
        tx.record(f"Revoked the link of {worker}", undoable=False)


def link_owner(tx: Transaction, token: str) -> str | None:
    return links.owner(tx.db, token)


def media_for(tx: Transaction, worker: str, item_id: int, field: str, any_folder: bool = False) -> Path | None:
    """The file in a visible field of one of this worker's own items, if it may be shared."""
    item = own_item(tx, worker_id_of(tx, worker), item_id)
    if item is None or not any(each.name == field and each.type in MEDIA_TYPES for each in item.shown_fields()):
        return None
    return item.media_path(field) if any_folder else shared_media(item, field, media_folders(tx))
