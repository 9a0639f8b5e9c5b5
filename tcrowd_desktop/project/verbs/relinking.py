"""Finding media files that have gone missing."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import is_existing_file, media_kind
from tcrowd_desktop.domain.paths import resolve_path, seen_from
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.path_matching import match_paths, normalize_path, split_path
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.media import media_fields, media_folders
from tcrowd_desktop.store import former_names, items, media

_DIRECTORIES = "media directories"  # the `former_names` record of where earlier runs found each directory


@dataclass(frozen=True)
class Relinked:
    found: int
    ambiguous: int  # several files match the path, or several directories match the file's, equally well
    missing: int

    def __str__(self) -> str:
        advice = "choose a narrower folder, or give a renamed folder its former name"
        left = {"not in that folder": self.missing, f"with several matches ({advice})": self.ambiguous}
        return (
            "; ".join([f"Found {counted(self.found, 'file')}", *(f"{n:,} {why}" for why, n in left.items() if n)]) + "."
        )


def missing_media(
    services: Services, progress: Progress | None = None, most_items: int | None = None
) -> list[media.Field]:
    """Item, field and path of each picture, sound or video that is not where the project says."""
    with services.file.read() as tx:
        allowed = media_folders(tx)
    fields = media_fields(services, progress or Progress(), most_items)
    return [field for field in fields if not is_existing_file(services.file.path.parent, field[2], allowed)]


def relink_media(services: Services, folder: str | Path, progress: Progress | None = None) -> Relinked:
    """Point each missing path at the file under `folder` that `match_paths` gives it."""
    progress, root = progress or Progress(), resolve_path(Path(folder))
    if not root.is_dir():
        raise InputError(f"There is no folder at {folder}.")
    home = resolve_path(services.file.path.parent)
    with services.file.read() as tx:
        allowed, moves = media_folders(tx), former_names.load(tx.db, _DIRECTORIES)
    fields = list(media_fields(services, progress))
    texts = {text for _, _, text in fields}
    present_texts = {text for text in texts if is_existing_file(home, text, allowed)}
    missing = [(key, name, normalize_path(text)) for key, name, text in fields if text not in present_texts]
    missing_paths = {path for _, _, path in missing}
    files = list(_walk_media(root, progress)) if missing else []
    names = {split_path(path)[-1] for path in missing_paths}
    used_targets = {(home / text).resolve() for text in present_texts if split_path(text)[-1] in names}
    used_files = {file for file in files if split_path(file.name)[-1] in names and file.resolve() in used_targets}
    moved_directories = {
        path: Path(os.path.normpath(home / moves[key]))
        for path in missing_paths
        if (key := fold(posixpath.dirname(path))) in moves
    }
    matches = match_paths(missing_paths, texts, files, used_files, moved_directories)
    new_paths = {path: seen_from(home, file) for path, file in matches.files.items()}
    updates = [(key, None, {name: new_paths[path]}) for key, name, path in missing if path in new_paths]
    if updates:
        with services.file.write() as tx:
            items.describe(tx.db, updates)
            new_moves = {
                posixpath.dirname(old): posixpath.dirname(new_paths[old])
                for old, file in sorted(matches.files.items())
                if split_path(old)[-2:] == split_path(file)[-2:]  # a file name alone does not establish a move
            }
            former_names.record(tx.db, _DIRECTORIES, new_moves)
            tx.record(f"Relinked {counted(len(updates), 'media file')}", new_epoch=True)
    ambiguous_count = sum(path in matches.ambiguous_paths for _, _, path in missing)
    return Relinked(len(updates), ambiguous_count, len(missing) - len(updates) - ambiguous_count)


def _walk_media(root: Path, progress: Progress) -> Iterator[Path]:
    for directory, subdirectories, names in os.walk(root):
        progress.update(f"Searching {directory}")
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        yield from (Path(directory, name) for name in names if media_kind(name))
