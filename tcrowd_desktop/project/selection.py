"""Items and tasks as the operator selects them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Bools, Ints, no_ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted

# A key, several keys, or a frame with the column `item` and, to select tasks, `question`.
type Items = str | int | Iterable[object] | pd.DataFrame
type Names = str | Iterable[str] | None


def listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def selected_items(snapshot: Snapshot, items: Items) -> Ints:
    """Their indices, each once, in the order given."""
    return pd.unique(_item_per_row(snapshot, items))


def selected_tasks(snapshot: Snapshot, items: Items, question: Names = None) -> Ints:
    """Their indices, each once, with the items in the order given. `question` narrows the selection."""
    item, index = _item_per_row(snapshot, items), snapshot.table.tasks
    chosen = np.zeros(len(index), bool)
    if isinstance(items, pd.DataFrame) and "question" in items:
        for name, rows in items.groupby("question", sort=False, dropna=False).indices.items():
            for q in snapshot.whole_question(name)[1]:
                chosen[index.task(item[rows], q)] = True
    else:
        chosen[:] = True
    if question is not None:
        places = [q for name in listed(question) for q in snapshot.whole_question(name)[1]]
        chosen &= index.from_questions(np.isin(np.arange(index.n_questions), places))
    tasks = index.of_items(pd.unique(item))
    return tasks[chosen[tasks]]


def with_all_parts(snapshot: Snapshot, tasks: Ints) -> Ints:
    """`tasks`, ascending, with the other options of each "tick all that apply" question among them."""
    return WholeQuestions(snapshot.table).with_all_parts(tasks)


def task_mask(snapshot: Snapshot, tasks: Ints) -> Bools:
    mask = np.zeros(snapshot.table.n_tasks, bool)
    mask[tasks] = True
    return mask


def counted_items(snapshot: Snapshot, tasks: Ints) -> str:
    """Such as "3 items", for the history."""
    return counted(len(pd.unique(snapshot.table.tasks.item(tasks))), "item")


def _item_per_row(snapshot: Snapshot, items: Items) -> Ints:
    if isinstance(items, pd.DataFrame):
        if "item" not in items:
            raise InputError("A selection needs a column 'item'.")
        items = items["item"].to_numpy(object)
    keys = [str(items)] if isinstance(items, str) or not isinstance(items, Iterable) else list(map(str, items))
    if not keys:
        return no_ints()
    found = snapshot.items.index.get_indexer(pd.Index(keys, dtype=object))
    for row in np.flatnonzero(found < 0)[:1]:
        snapshot.item_index(keys[row])  # refuses it by name
    return found
