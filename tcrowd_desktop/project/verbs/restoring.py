"""Listing, making and restoring backups."""

from contextlib import closing
from pathlib import Path

from tcrowd_desktop.domain.errors import InputError, StorageError
from tcrowd_desktop.project.file import Change
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import backups, disclosures, state
from tcrowd_desktop.store.backups import Backup
from tcrowd_desktop.store.database import Damaged, Database
from tcrowd_desktop.store.lock import WriterLock, user_name

__all__ = ["Backup", "Damaged", "back_up", "backups_of", "list_backups", "restore", "restore_file", "save_copy"]


def list_backups(services: Services) -> list[Backup]:
    """Newest first."""
    return backups.listed(services.file.path)


def back_up(services: Services) -> Backup:
    return services.backups.make()


def save_copy(services: Services, path: str | Path) -> Path:
    """Write the project as it stands to a new file. That works even if its own file has been deleted."""
    return backups.save_copy(services.file.db, Path(path).absolute())


def restore(services: Services, backup: str | Path) -> None:
    """Go back to a backup. The project as it stands is backed up first, so that this can be taken back too.
    Answers to hand-outs that were made after the backup are still accepted."""
    services.file.announce(_replace(services.file.db, Path(backup)))


def _replace(db: Database, backup: Path) -> Change:
    change = Change(f"Restored the backup {backup.stem}", new_epoch=True)
    with backups.staged(backup) as restored, db.lock:
        db.require_writable()
        with restored.transaction(write=True), db.transaction():
            if state.project_id(restored) != state.project_id(db):
                raise InputError(f"{backup.name} is a backup of another project.")
            backups.succeed(restored, db)
            disclosures.add(restored, disclosures.list_all(db))
            state.add_history(restored, user_name(), change.action)
        backups.make(db, "before restore")
        db.replace_with(restored)
    return change


def backups_of(project: str | Path) -> list[Backup]:
    """Newest first; the project need not open."""
    return backups.listed(Path(project).absolute())


def restore_file(project: str | Path, backup: str | Path) -> Path | None:
    """Restore a project that is not open. If it is too damaged to open, it is set aside, and that path is returned."""
    path = Path(project).absolute()
    if not path.is_file():
        raise StorageError(f"There is no project at {path}; to use a backup, copy it there under that name.")
    try:
        with closing(backups.open_database(path)) as db:
            _replace(db, Path(backup))
        return None
    except Damaged as error:
        if error.path != path:
            raise
    lock = WriterLock(path)
    if reason := lock.take():
        raise StorageError(reason)
    try:
        with backups.staged(Path(backup)) as restored:
            with restored.transaction(write=True):
                backups.revoke_links(restored)  # nothing says which were revoked since
                state.add_history(restored, user_name(), f"Recovered from the backup {Path(backup).stem}")
            return backups.put_in_place(restored, path)
    finally:
        lock.release()
