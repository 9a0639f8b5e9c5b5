"""A batch as arrays, with at most one answer per task and worker. It needs no project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, sort_with_order
from tcrowd_desktop.domain.batch import REFUSALS, Batch, factorize, objects, stacked
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.limits import check_count, check_size
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange.guessing.keys import key_text
from tcrowd_desktop.exchange.reading import left_out_text
from tcrowd_desktop.project.importing.values import Values, column_of, folded_codes, kinds_note, read_values


@dataclass(frozen=True, eq=False)
class Entries:
    """Answers, gold or skips, sorted by task and worker."""

    task: Ints
    worker: Ints
    value: Floats
    row: Ints  # in the batch's frame

    def where(self, keep: np.ndarray | slice) -> Entries:
        return Entries(self.task[keep], self.worker[keep], self.value[keep], self.row[keep])

    def __len__(self) -> int:
        return len(self.task)


class Resolved:
    """Items, questions and workers that were there before keep their indices."""

    def __init__(
        self,
        batch: Batch,
        progress: Progress,
        questions: Sequence[Question] = (),
        items: Sequence[str] | Objects = (),
        workers: Sequence[str] = (),
        content: Callable[[str], Content] | None = None,
    ) -> None:
        """`content` gives the fields that workers see of an item, if those are more than the batch has."""
        self.batch = batch
        check_count("answers", len(batch.answers))
        progress.update("Matching items and workers")
        named = [np.asarray(items, object), objects(batch.items), column_of(batch, "item"), batch.skips["item"]]
        item, self.items = factorize(np.concatenate(named))
        _, self.item_of_key, item, skipped_item = np.split(item, np.cumsum([len(each) for each in named[:3]]))
        check_size(len(self.items), 1)
        values = read_values(batch, questions, item, content or batch.visible_fields, progress)
        self.questions, self.assumed, self.documents = values.questions, values.assumed, values.documents
        self.tasks = TaskIndex(len(self.items), len(self.questions))
        self.notes = [*batch.notes, *kinds_note(values.assumed), *values.notes]
        if batch.left_out:
            self.notes.append(f"Left out: {left_out_text(batch.left_out)}.")
        if batch.excluded:
            self.notes.append(
                f"The export marks {counted(len(batch.excluded), 'worker')} as excluded from the estimates."
            )
        self.repeats = 0  # rows that say again what another row says
        self.files_share_a_worker = False  # all answers name one worker, and the files disagree
        self._refused = dict(values.refused)
        check_size(len(self.items), len(self.questions))
        names = np.concatenate([batch.answers["worker"].to_numpy(), batch.skips["worker"].to_numpy()])
        worker, spellings = factorize(names)
        places, self.workers = folded_codes(spellings, workers)
        worker = places[worker]
        check_count("workers", len(self.workers))
        if merged := sorted(set(map(key_text, spellings)) - set(map(key_text, self.workers))):
            same = next(name for name in self.workers if fold(name) == fold(merged[0]))
            self.notes.append(f"Spellings such as {quoted(merged[0])} and {quoted(same)} are taken as one worker.")

        progress.update("Looking for repeated answers")
        n = len(batch.answers)
        task = self.tasks.task(item[values.row], values.question)
        entries = Entries(task, np.append(worker[:n], 0)[values.row.clip(max=n)], values.value, values.row)
        self.answers = self._one_each(entries.where(values.row < n), batch.answers["time"].to_numpy())
        gold = self._one_each(entries.where(values.row >= n), None)
        self.gold = Entries(gold.task, gold.worker, gold.value, gold.row - n)
        self.skips = self._skips(values, skipped_item, worker[n:])
        self.refusals = self._refusals()
        if n > 3 and len(spellings) > 1 and np.diff(self.answers.task).all() and not batch.roles:
            self.notes.append(
                f"No task has two answers, though there are {counted(len(spellings), 'worker')}. If they did label "
                "the same items, another column names those (--role COLUMN=item)."
            )

    def key(self, entries: Entries) -> Ints:
        return entries.task * max(len(self.workers), 1) + entries.worker

    def _one_each(self, entries: Entries, times: Floats | None) -> Entries:
        """`times` is None for gold."""
        key = self.key(entries) if times is not None else entries.task
        key, order = sort_with_order(key)
        entries = entries.where(order)
        starts = np.diff(key, prepend=-1) != 0
        if starts.all():
            return entries
        group, first = np.cumsum(starts) - 1, np.flatnonzero(starts)
        last = np.append(first[1:], len(key)) - 1

        def varies(values: np.ndarray) -> np.ndarray:
            return np.bincount(group, values != values[first][group]) > 0

        differ, choice = varies(entries.value), self.batch.choices.repeats
        kept = last if choice == "last" else first.copy()
        self.repeats += int((last - first)[~differ].sum()) if times is not None else 0
        if choice and differ.any():
            self.notes.append(f"Of different values for one task, the {choice} is kept: {differ.sum():,} times.")
        if choice or not differ.any():
            return entries.where(kept)
        across = varies(factorize(column_of(self.batch, "file"))[0][entries.row])
        if times is not None:  # within a file, a later time marks a worker's own correction
            time = times[entries.row]
            latest = np.flatnonzero(time == np.maximum.reduceat(np.nan_to_num(time, nan=np.inf), first)[group])
            clear = differ & ~across & (np.bincount(group[latest], minlength=len(first)) == 1)
            is_clear = clear[group[latest]]
            kept[clear] = latest[is_clear]
            if clear.any():
                self.notes.append(f"A worker changed their answer on {counted(clear.sum(), 'task')}; the later counts.")
            differ &= ~clear
            self.files_share_a_worker = bool((differ & across).any() and np.ptp(entries.worker) == 0)
        self._refuse_clashes(entries, first[differ], last[differ], across[differ], is_gold=times is None)
        return entries.where(kept[~differ])

    def _refuse_clashes(self, entries: Entries, first: Ints, last: Ints, across: np.ndarray, is_gold: bool) -> None:
        files, lines = column_of(self.batch, "file"), column_of(self.batch, "line")
        for start, end, between_files in zip(first, last + 1, across, strict=True):
            item, question = self.tasks.split(int(entries.task[start]))
            who = "the gold" if is_gold else f"the worker {quoted(self.workers[entries.worker[start]])}"
            task = f"{quoted(self.questions[question].name)} of the item {quoted(self.items[item])}"
            remedy = "say which counts (--repeats first or last)"
            if between_files and not is_gold:
                remedy = f"take each file as one worker (--worker-from file), or {remedy}"
            odd = start + int(np.argmax(entries.value[start:end] != entries.value[start]))
            for k in range(start, end):
                other = entries.row[odd if entries.value[k] == entries.value[start] else start]
                place = files[other].place(lines[other])
                self._refused[int(entries.row[k])] = f"{who} has another value for {task} in {place}; {remedy}"

    def _skips(self, values: Values, item: Ints, worker: Ints) -> Entries:
        asked = [values.standing_for.get(fold(name), []) for name in self.batch.skips["question"]]
        row = np.repeat(np.arange(len(asked)), [len(each) for each in asked])
        task = self.tasks.task(item[row], np.array([q for each in asked for q in each], int))
        skips = Entries(task, worker[row], np.zeros(len(row)), row)
        keys, first = np.unique(self.key(skips), return_index=True)
        return skips.where(first[find(keys, self.key(self.answers)) < 0])

    def _refusals(self) -> pd.DataFrame:
        rows = np.fromiter(self._refused, int)
        ours: dict[str, Any] = {name: column_of(self.batch, name)[rows] for name in ("file", "line")}
        found = stacked(REFUSALS, [self.batch.refusals, ours | {"reason": objects(self._refused.values())}])
        order = np.lexsort((found["line"], factorize(found["file"].to_numpy())[0]))
        return stacked(REFUSALS, [{name: found[name].to_numpy()[order] for name in found}])

    @property
    def refused_lines(self) -> int:
        files = factorize(self.refusals["file"].to_numpy())[0]
        return int(np.count_nonzero(np.diff(files, prepend=-1) | np.diff(self.refusals["line"], prepend=-1)))

    def refusal_texts(self, most: int) -> list[str]:
        return [f"{file.place(line)}: {why}." for file, line, why in self.refusals[:most].itertuples(index=False)]

    @property
    def skipped_notes(self) -> list[str]:
        return [f"Skipped {text}" for text in self.refusal_texts(20)]

    def stop_at_refusals(self) -> None:
        if len(self.refusals) and not self.batch.choices.skip_refused:
            count = self.refused_lines
            lines = "this line" if count == 1 else f"the {count:,} refused lines"
            raise InputError(f"{self.refusal_texts(1)[0][:-1]} (--skip-refused goes on without {lines}).")


def find(keys: Ints, among: Ints) -> Ints:
    """Each key's position in `among`, or -1."""
    if not len(among) or not len(keys):
        return np.full(len(keys), -1)
    order = np.argsort(among)
    place = order[among[order].searchsorted(keys).clip(max=len(among) - 1)]
    return np.where(among[place] == keys, place, -1)
