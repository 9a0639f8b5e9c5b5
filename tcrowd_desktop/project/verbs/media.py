"""The media that may leave the operator's computer."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import Item, media_kind, within
from tcrowd_desktop.domain.paths import on_network
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import field_index, fields, items, media
from tcrowd_desktop.store.database import Damaged

_ITEMS_PER_READ = 2_000  # the project is free for answers between reads


def load_item(tx: Transaction, key: object) -> Item:
    try:
        content = items.content(tx.db, str(key))
        texts = {name: value if isinstance(value, str) else str(value) for name, value in (content or {}).items()}
    except (ValueError, AttributeError, RecursionError) as error:
        raise Damaged(tx.path) from error
    if content is None:
        raise InputError(f"This project has no item {quoted(key)}.")
    comparable_fields = field_index.list_comparable_fields(tx.db)
    item = Item(str(key), texts, tx.path.parent, layout=fields.load(tx.db), comparable_fields=comparable_fields)
    return replace(item, allowed=tuple(media_folders(tx))) if any(map(on_network, item.fields.values())) else item


def media_folders(tx: Transaction) -> list[Path]:
    """Where media may be shared from: the project's folder, and those that the operator allowed."""
    return [tx.path.parent.resolve(), *media.allowed_folders(tx.db)]


def allow_media_folders(tx: Transaction, folders: Iterable[str | Path]) -> None:
    """Let links and packets show the items' media in these folders, which lie outside the project's.
    It holds on this computer only, and for as long as the project stays where it is."""
    requested = list(map(Path, folders))
    # Items name a share by its UNC path, which `resolve` can spell differently, so both spellings are allowed.
    directories = [*(path.resolve() for path in requested), *(path for path in requested if on_network(str(path)))]
    for directory in directories:
        if not directory.is_dir():
            raise InputError(f"There is no folder at {directory}.")
    known = media_folders(tx)
    if new := [directory for directory in dict.fromkeys(directories) if not within(directory, known)]:
        media.put_allowed_folders(tx.db, [*known[1:], *new])


def withhold_media_folders(tx: Transaction) -> None:
    """Take back all that `allow_media_folders` allowed."""
    media.put_allowed_folders(tx.db, [])


def withheld_folders(services: Services) -> list[Path]:
    """The folders that items take media from, but that links and packets may not show."""
    named = {os.path.split(text)[0] for _, _, text in media_fields(services, Progress())}
    with services.file.read() as tx:
        allowed = media_folders(tx)
    remote = set(filter(on_network, named))  # listed unseen, where the system knows such paths
    found = {
        folder for name in named - remote if (folder := _real(services.file.path.parent / name)) and folder.is_dir()
    }
    found |= {folder for folder in map(Path, remote) if folder.drive}
    return sorted(folder for folder in found if not within(folder, allowed))


def media_fields(services: Services, progress: Progress, most_items: int | None = None) -> Iterator[media.Field]:
    ids = services.file.snapshot().items.ids[:most_items]
    for start in range(0, len(ids), _ITEMS_PER_READ):
        progress.update("Looking for the media files", start / len(ids))
        with services.file.read() as tx:
            found = media.fields(tx.db, ids[start], min(_ITEMS_PER_READ, len(ids) - start))
        yield from found


def shared_media(item: Item, field: str, folders: Sequence[Path]) -> Path | None:
    """Fields come from imported files and can name any path. Only a media file that really lies in one of
    `folders`, once `..` and symbolic links are followed, is given out."""
    named = item.media_path(field) if field in item.fields else None
    path = _real(named) if named else None
    return path if path and media_kind(path.name) and within(path, folders) and path.is_file() else None


def _real(path: Path) -> Path | None:
    try:
        return Path(os.path.realpath(path, strict=True))
    except OSError, ValueError:
        return None
