"""Following hand-outs: expire, extend, recall, reassign. Answers already given always stay."""

import time
from collections.abc import Iterable

import pandas as pd

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.handing_out import reserve_rows, write_handouts
from tcrowd_desktop.project.verbs.withdrawing import close_unsupported
from tcrowd_desktop.store import handouts

MOST_CLOSED = 200
MAX_HOURS = 24 * 366
Ids = int | Iterable[int]


def list_handouts(tx: Transaction, most_closed: int = MOST_CLOSED) -> pd.DataFrame:
    """All open hand-outs and the latest closed ones, newest first: id, worker, created, deadline (both in Unix
    seconds), state, tasks, answered, skipped, left, items, items_left. A state is open, overdue, done, recalled,
    reassigned or renewed."""
    found = handouts.listing(tx.db, most_closed)
    left, state = found["tasks"] - found["answered"] - found["skipped"], found["state"]
    state[(state == "open") & (left == 0)] = "done"  # answers may also come by import
    state[(state == "open") & (found["deadline"] <= time.time())] = "overdue"
    is_open = (state == "open") | (state == "overdue")
    return pd.DataFrame({**found, "left": left * is_open, "items_left": found["items_left"] * is_open})


def unanswered(tx: Transaction, handout: int) -> pd.DataFrame:
    """What an open or overdue hand-out still waits for, as item, question and gain."""
    return pd.DataFrame(handouts.unanswered(tx.db, handout))


def expire(services: Services, ids: Ids) -> None:
    """Bring the deadline forward to now. The tasks are free for others, and the hand-out can still be extended."""
    with write_handouts(services) as (tx, estimates):
        open_handouts = _open_handouts(tx, ids)
        for handout, (_, deadline) in open_handouts.items():
            handouts.set_deadline(tx.db, handout, min(deadline, time.time()))
        _record_closing(tx, estimates, f"Expired {_named(open_handouts)}")


def recall(services: Services, ids: Ids) -> None:
    """Close hand-outs for good. Their unanswered tasks are free for others."""
    with write_handouts(services) as (tx, estimates):
        open_handouts = _open_handouts(tx, ids)
        for handout in open_handouts:
            handouts.close(tx.db, handout, "recalled")
        _record_closing(tx, estimates, f"Recalled {_named(open_handouts)}")


def reassign(services: Services, ids: Ids, worker: str) -> int:
    """Move the unanswered tasks to `worker`, and return how many went. Any that `worker` has answered, skipped or
    holds, or that caps, budget and conditions do not allow, are free for others."""
    with write_handouts(services) as (tx, estimates):
        open_handouts = _open_handouts(tx, ids)
        if any(holder == worker for holder, _ in open_handouts.values()):
            raise InputError(f"{quoted(worker)} already has this hand-out; choose somebody else, or extend it.")
        moved, freed_count = _pass_on(tx, estimates, list(open_handouts), worker, "reassigned")
        freed = f", and freed {freed_count:,} that {worker} cannot take" if freed_count else ""
        _record_closing(tx, estimates, f"Reassigned {counted(moved, 'task')} to {worker}{freed}")
    return moved


def extend(services: Services, ids: Ids, hours: float) -> None:
    """Move deadlines later. An overdue hand-out's tasks may have gone to others meanwhile, so it is renewed:
    those that still fit become a new hand-out, due `hours` from now."""
    if not 0 < hours <= MAX_HOURS:
        raise InputError(f"A deadline moves by more than 0 and at most {MAX_HOURS:,} hours.")
    with write_handouts(services) as (tx, estimates):
        open_handouts, now = _open_handouts(tx, ids), time.time()
        # Oldest first: a later hand-out may depend on the parent tasks of an earlier one.
        for handout, (worker, deadline) in sorted(open_handouts.items()):
            if deadline <= now:
                _pass_on(tx, estimates, [handout], worker, "renewed")
                handouts.set_deadline(tx.db, handouts.newest(tx.db), now + 3600 * hours)
            else:
                handouts.set_deadline(tx.db, handout, deadline + 3600 * hours)
        tx.record(f"Extended {_named(open_handouts)}")


def _record_closing(tx: Transaction, estimates: Floats | None, action: str) -> None:
    """Record `action`, and close the conditional tasks of other hand-outs that depended on the closed tasks."""
    tx.record(action)
    if estimates is not None and (task_count := close_unsupported(tx, estimates)):
        tx.record(f"{action}, and withdrew {counted(task_count, 'conditional task')}")


def _pass_on(tx: Transaction, estimates: Floats | None, ids: list[int], worker: str, state: str) -> tuple[int, int]:
    """Returns how many tasks went to `worker`, added parents included, and how many were left out."""
    tasks = pd.concat((unanswered(tx, handout) for handout in ids), ignore_index=True)
    for handout in ids:
        handouts.close(tx.db, handout, state)
    tx.record("Closed hand-outs")  # so that `reserve_rows` sees the tasks as free
    reserved = reserve_rows(tx, estimates, worker, tasks)
    if reserved.empty:
        raise InputError(
            f"{quoted(worker)} can take none of these tasks: each is one they have already met, "
            "is at its cap, is past the budget, or waits for its condition."
        )
    return len(reserved), len(tasks) - len(reserved.merge(tasks[["item", "question"]].drop_duplicates()))


def _open_handouts(tx: Transaction, ids: Ids) -> dict[int, tuple[str, float]]:
    open_handouts = {}
    for handout in map(int, ids if isinstance(ids, Iterable) else [ids]):
        if (row := handouts.find_open(tx.db, handout)) is None:
            raise InputError(f"Hand-out {handout} is not open.")
        open_handouts[handout] = row
    if not open_handouts:
        raise InputError("Choose at least one hand-out.")
    return open_handouts


def _named(open_handouts: dict[int, tuple[str, float]]) -> str:
    (handout, (worker, _)), *others = open_handouts.items()
    return counted(len(open_handouts), "hand-out") if others else f"hand-out {handout} of {worker}"
