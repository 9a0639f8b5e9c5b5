"""Values that the operator has given, and that the estimates on the screen do not know of yet."""

import math
from collections.abc import Callable, Iterable

from tcrowd_desktop.domain.errors import TCrowdError
from tcrowd_desktop.gui.session import Session

Task = tuple[str, str]  # an item and a question


class Unconfirmed:
    """It lets a page move on to the next task at once, and come back to one that was refused or undone."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._revisions: dict[Task, float] = {}  # from which on a snapshot has the value

    def __contains__(self, task: object) -> bool:
        return task in self._revisions

    def save(self, task: Task, verb: Callable[[object], object], failed: Callable[[], object]) -> None:
        def work(progress: object) -> int:
            verb(progress)
            return self._session.project.snapshot().revision

        def saved(revision: int) -> None:
            self._revisions[task] = revision

        def refused(error: TCrowdError) -> None:
            self._revisions.pop(task, None)
            failed()
            self._session.refused.emit(str(error))

        self._revisions[task] = math.inf
        self._session.act(work, saved, refused)

    def undone(self, waiting: Iterable[Task], revision: int) -> list[Task]:
        """Forget, and return, the saved tasks that are waiting again at this revision."""
        found = [task for task in waiting if self._revisions.get(task, math.inf) <= revision]
        for task in found:
            del self._revisions[task]
        return found
