"""Reputation classes, and each worker's class, capacity and cost."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Reputation
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.store import reputations, workers

MAX_CAPACITY = 1_000_000


def put_reputation(tx: Transaction, reputation: Reputation) -> None:
    """Add a class, or change the one of that name."""
    name, rates = reputation.name.strip(), [reputation.error, *reputation.group_errors.values()]
    if not name:
        raise InputError("A class needs a name.")
    if not all(isinstance(rate, Real) and 0 < float(rate) < 1 for rate in rates):
        raise InputError(f"The class {quoted(name)} needs error rates above 0 and below 1, such as 0.1 for 10%.")
    groups = {group: float(rate) for group, rate in reputation.group_errors.items()}
    snapshot = tx.snapshot()
    for other in snapshot.reputations:
        if other.name != name and other.name.casefold() == name.casefold():
            raise InputError(f"There is already a class named {quoted(other.name)}.")
    for group in groups.keys() - set(snapshot.items.group_names):
        raise InputError(f"This project has no item group {quoted(group)}.")
    reputations.put(tx.db, Reputation(name, float(reputation.error), groups))
    tx.record(f"Set the class {name}")


def remove_reputation(tx: Transaction, name: str) -> None:
    """Its workers are left without a class."""
    _check_class(tx.snapshot(), name)
    reputations.remove(tx.db, name)
    tx.record(f"Removed the class {name}")


def set_reputations(tx: Transaction, classes: Sequence[Reputation], earlier_names: Sequence[str | None]) -> None:
    """Replace all classes in one step. Each takes over the workers of the class with its earlier name."""
    team = tx.snapshot().workers
    for old in tx.snapshot().reputations:
        remove_reputation(tx, old.name)
    for reputation, earlier in zip(classes, earlier_names, strict=True):
        if any(reputation.name.strip() == other.name for other in tx.snapshot().reputations):
            raise InputError(f"There is already a class named {quoted(reputation.name)}.")
        put_reputation(tx, reputation)
        members = [worker.name for worker in team if earlier and worker.reputation == earlier]
        set_terms(tx, members, reputation=reputation.name.strip())
    tx.record("Set the reputation classes")


def set_terms(tx: Transaction, names: str | Iterable[str], **terms: Any) -> None:
    """Set any of `reputation`, `capacity` (tasks per shift) and `cost` (per answer). None clears one."""
    names = [names] if isinstance(names, str) else list(names)
    for term in terms.keys() - {"reputation", "capacity", "cost"}:
        raise InputError(f"{quoted(term)} is not one of reputation, capacity and cost.")
    capacity, cost = terms.get("capacity"), terms.get("cost")
    if capacity is not None and not (isinstance(capacity, Integral) and 0 <= int(capacity) <= MAX_CAPACITY):
        raise InputError(f"A capacity must be a whole number from 0 to {MAX_CAPACITY:,}.")
    if cost is not None and not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise InputError("A cost must be a number, zero or more.")
    what = ", ".join(terms).replace("reputation", "class")
    who = names[0] if len(names) == 1 else counted(len(names), "worker")
    snapshot = tx.snapshot()
    if terms.get("reputation") is not None:
        _check_class(snapshot, terms["reputation"])
    for index in map(snapshot.worker_index, names):
        workers.update(tx.db, snapshot.worker_ids[index], replace(snapshot.workers[index], **terms))
    if names and terms:
        tx.record(f"Set the {what} of {who}")


def _check_class(snapshot: Snapshot, name: str) -> None:
    if all(reputation.name != name for reputation in snapshot.reputations):
        raise InputError(f"This project has no class {quoted(name)}.")
