"""The parts of an open project, and the order of their locks.

1. Serialization locks: `Services.handout_lock` first, then either `Fits._update_lock` or
   `ContentModel._training_lock`. They avoid duplicate work and are acquired only through
   `locking.serialize`, which skips them in a thread that holds the database lock.
2. The database lock, `file.db.lock`. It also guards the caches of `Fits` and `ContentModel`. A caller may hold it
   around any verb; fits, training and proposals acquire it only to read their input and to publish their result.
3. Leaf locks, such as that of `WriterLock`. Their holder acquires no other lock.
"""

import threading
from contextlib import ExitStack
from dataclasses import dataclass, field

from tcrowd_desktop.project.backups import Backups
from tcrowd_desktop.project.content_model import ContentModel
from tcrowd_desktop.project.file import ProjectFile
from tcrowd_desktop.project.fits import Fits
from tcrowd_desktop.store import state


@dataclass(frozen=True)
class Services:
    """What a verb takes if it must fit the model, or do slow work outside a transaction."""

    file: ProjectFile
    content: ContentModel
    fits: Fits
    backups: Backups
    # Held from a proposal to its reservation, so that each hand-out knows of those before it.
    handout_lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, file: ProjectFile) -> Services:
        content = ContentModel(file)
        services = cls(file, content, Fits(file, content), Backups(file))
        file.rollback_listeners.append(services.discard_uncommitted)
        return services

    def discard_uncommitted(self) -> None:
        """Drop the cached results of a transaction that was rolled back, since later transactions reuse its revision,
        epoch and answer ids. The caller has held the database lock since the rollback."""
        with self.file.db.transaction():
            revision, epoch = state.revision_and_epoch(self.file.db)
        self.fits.discard_after(revision)
        self.content.discard_after(revision, epoch)

    def close(self) -> None:
        """Close every part, even if an earlier one raises."""
        with ExitStack() as stack:
            for part in (self.file.db, self.content, self.fits, self.backups):  # closed in reverse order
                stack.callback(part.close)
