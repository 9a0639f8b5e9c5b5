"""What an import would do to a project."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, groups
from tcrowd_desktop.domain.batch import Batch
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.layout import visible_fields
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT, Question
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.importing.item_changes import ItemChanges
from tcrowd_desktop.project.importing.matching import matched_by_content, matched_by_file_name
from tcrowd_desktop.project.importing.predictions import PredictionChanges, given_by_models
from tcrowd_desktop.project.importing.renaming import IS_WORKER_RENAMED, under_todays_names
from tcrowd_desktop.project.importing.rows import Entries, Resolved, find
from tcrowd_desktop.project.verbs.stop_rules import MOST_ANSWERS
from tcrowd_desktop.store import answers, items, past_answers
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.values import stored_questions

_SAME_MOMENT = 60  # seconds; a spreadsheet may cut a time to the minute
_MOST_CORRECTED = 0.1  # the share of their answers that a worker may have changed between two exports


@dataclass(frozen=True)
class Imported:
    items: int = 0
    questions: int = 0
    workers: int = 0
    answers: int = 0
    gold: int = 0
    skips: int = 0
    changed: int = 0  # answers and gold values
    described: int = 0  # existing items whose content changed
    rearranged: int = 0  # existing items that join a batch, and fields that are hidden or shown
    present: int = 0
    older: int = 0  # answers that the project has a newer one for
    refused: int = 0  # lines
    notes: tuple[str, ...] = ()
    predictions: int = 0  # those of the answers that are models'
    models: int = 0  # those of the workers

    @property
    def changes_something(self) -> bool:
        return bool(self.added or self.changed or self.described or self.rearranged)

    @property
    def added(self) -> str:
        counts = {"answer": self.answers - self.predictions, "prediction": self.predictions, "item": self.items}
        counts |= {"question": self.questions, "worker": self.workers - self.models, "model": self.models}
        counts |= {"gold value": self.gold, "skip": self.skips}
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)

    def __str__(self) -> str:
        rest = [f"{self.changed:,} changed", f"{self.present:,} already present"]
        rest += [f"{counted(self.described, 'item')} with new content"] if self.described else []
        rest += [f"{self.older:,} older than the project's"] if self.older else []
        rest += [f"{counted(self.refused, 'line')} refused"] if self.refused else []
        return f"Added {self.added or 'nothing'}; {', '.join(rest)}."


class ImportPlan:
    """Make it inside a transaction."""

    def __init__(self, batch: Batch, before: Snapshot, db: Database, progress: Progress) -> None:
        self._before, self._db = before, db
        self._has_only_items = not len(batch.answers) and not len(batch.gold)
        if batch.local_keys and len(before.items.ids):
            batch = matched_by_content(batch, before, db)
        batch = matched_by_file_name(batch, before)
        self._resolve(batch, progress)
        if strangers := self._strangers(batch):
            self._resolve(batch, progress, strangers)
        found, batch = self.resolved, self.resolved.batch
        self.notes = list(found.notes)
        self._lift_caps()
        progress.update("Comparing with the project")
        table, known, by_models = before.answers, before.answers.known, given_by_models(found)
        self.predictions = predictions = PredictionChanges(
            found, found.answers.where(by_models), before, self._renumbered
        )
        if by_models.any():
            found.answers = found.answers.where(~by_models)
        old = self._renumbered(table.task, table.worker, table.value)
        earlier = find(found.key(found.answers), found.key(old))
        differs = np.append(old.value, np.nan)[earlier] != found.answers.value
        older = self._older(differs & (earlier >= 0), earlier) | self._set_aside(earlier < 0)
        self.answers, self.corrects = found.answers.where(differs & ~older), earlier[differs & ~older] >= 0

        old_gold = self._renumbered(known.task, known.task * 0, known.value)
        fixed = find(found.gold.task, old_gold.task)
        new_gold = np.append(np.where(known.is_gold, old_gold.value, np.nan), np.nan)[fixed] != found.gold.value
        self.gold = found.gold.where(new_gold)

        no_values = np.full(len(before.skips.task), NOT_APPLICABLE)
        skipped = self._renumbered(before.skips.task, before.skips.worker, no_values)
        self.skips = found.skips.where(find(found.key(found.skips), np.append(found.key(old), found.key(skipped))) < 0)

        active = np.bincount(np.append(self.answers.worker, self.skips.worker), minlength=len(found.workers)) > 0
        self.workers = [name for k, name in enumerate(found.workers) if active[k] and k >= table.n_workers]
        self._check_models(batch)
        self.items = ItemChanges(found, before, db, progress)
        self.notes += self.items.notes
        described, rearranged = len(self.items.changed), len(self.items.joining) + len(self.items.visible)
        self.items_change = bool(len(found.items) > table.n_items or described or rearranged)
        self.counts = Imported(
            items=len(found.items) - table.n_items,
            questions=len(found.questions) - table.n_questions,
            workers=len(self.workers) + predictions.n_new_models,
            models=predictions.n_new_models,
            predictions=predictions.n_new,
            answers=int((~self.corrects).sum()) + predictions.n_new,
            gold=int((new_gold & (fixed < 0)).sum()),
            skips=len(self.skips),
            changed=int(self.corrects.sum() + (new_gold & (fixed >= 0)).sum()) + predictions.n_changed,
            described=described,
            rearranged=rearranged,
            present=int((~differs).sum() + (~new_gold).sum())
            + found.repeats
            + predictions.n_present
            + self._present_items(described),
            older=int(older.sum()),
            refused=found.refused_lines,
            notes=tuple(self.notes),
        )

    def _resolve(self, batch: Batch, progress: Progress, strangers: Collection[str] = ()) -> None:
        before = self._before
        batch = under_todays_names(batch, before, self._db, strangers)

        def content(key: str) -> dict[str, str]:
            fields = (items.content(self._db, key) or {}) | batch.visible_fields(key)
            return visible_fields(before.fields, fields)

        known = (before.questions, before.items.keys, list(before.worker_names))
        self.resolved = Resolved(batch, progress, *known, content)

    def _strangers(self, given: Batch) -> set[str]:
        """Everybody is `1` in their own copy of a tool. A former name is another person's if its answers contradict
        those of the worker who had it, or were given at other times."""
        found, before = self.resolved, self._before
        if found.batch is given:
            return set()
        moved = found.batch.answers[IS_WORKER_RENAMED].to_numpy()
        new, table = found.answers.where(moved[found.answers.row]), before.answers
        old = self._renumbered(table.task, table.worker, table.value)
        earlier = find(found.key(new), found.key(old))
        new, earlier = new.where(earlier >= 0), earlier[earlier >= 0]
        apart = np.abs(found.batch.answers["time"].to_numpy()[new.row] - before.time[earlier]) > _SAME_MOMENT
        unlike = np.bincount(new.worker, apart | (new.value != old.value[earlier]))
        return {found.workers[k] for k in np.flatnonzero(unlike > _MOST_CORRECTED * np.bincount(new.worker))}

    def _lift_caps(self) -> None:
        """A new question whose tasks are mostly past the default cap could never be handed out."""
        questions, lifted = self.resolved.questions, []
        tasks = self.resolved.tasks
        for q, counts in enumerate(tasks.grid(np.bincount(self.resolved.answers.task, minlength=len(tasks))).T):
            is_open = q >= len(self._before.questions) and questions[q].max_answers == Question.max_answers
            if is_open and counts.any() and (usual := int(np.median(counts[counts > 0]))) > Question.max_answers:
                questions[q] = replace(questions[q], max_answers=min(usual + usual // 2, MOST_ANSWERS))
                lifted.append(questions[q].max_answers)
        if lifted:
            self.notes.append(
                f"Most tasks of {counted(len(lifted), 'question')} have over {Question.max_answers} answers, "
                f"so the cap per task is raised, to at most {max(lifted):,}."
            )

    def _present_items(self, described: int) -> int:
        found = self.resolved
        return int((found.item_of_key < self._before.answers.n_items).sum()) - described if self._has_only_items else 0

    def _renumbered(self, task: Ints, worker: Ints, value: Floats) -> Entries:
        """The project's own entries, as they will be numbered once the new questions and labels are in."""
        before, found = self._before.answers, self.resolved
        (item, question), moved = before.tasks.split(task), value.astype(float)
        for old, new, rows in zip(
            before.questions, found.questions, groups(question, before.n_questions), strict=False
        ):
            rows = rows[value[rows] != NOT_APPLICABLE]
            if old.codec.storage is Storage.DOCUMENT:
                moved[rows] = [found.documents.index(text) for text in before.documents[value[rows].astype(int)]]
            elif old.labels != new.labels[: len(old.labels)]:
                moved[rows] = np.array([new.labels.index(label) for label in old.labels])[value[rows].astype(int)]
        return Entries(found.tasks.task(item, question), worker, moved, task)

    def _older(self, corrects: Bools, earlier: Ints) -> Bools:
        """By its time or, without one, because the project has already replaced that very value."""
        before, found, older = self._before, self.resolved, np.zeros(len(corrects), bool)
        if found.batch.choices.replace_newer or not corrects.any():
            return older
        new, old = found.answers.where(corrects), earlier[corrects]
        time = found.batch.answers["time"].to_numpy()[new.row]
        stale, undated = time < before.time[old] - _SAME_MOMENT, np.flatnonzero(np.isnan(time))
        if len(undated):
            stale[undated] = self._among(answers.replaced(self._db), new.where(undated))
        older[corrects] = stale
        if stale.any():
            row = found.batch.answers.iloc[new.row[stale][0]]
            self.notes.append(
                f"The project keeps its newer value for {counted(stale.sum(), 'answer')}, such as the one in "
                f"{row['file'].place(row['line'])} (--replace-newer)."
            )
        return older

    def _set_aside(self, is_new: Bools) -> Bools:
        """An answer that the operator asked for again does not come back with the file that it came in."""
        found, table, aside = self.resolved, self._before.answers, np.zeros(len(is_new), bool)
        if found.batch.choices.replace_newer or not (past := past_answers.asked_again(self._db)):
            return aside
        item, question = found.tasks.split(found.answers.task)
        known = (
            is_new & (item < table.n_items) & (question < table.n_questions) & (found.answers.worker < table.n_workers)
        )
        entries = found.answers.where(known)
        aside[known] = self._match_whole_answers(past, entries, np.array(self._among(past, entries), bool))
        if aside.any():
            self.notes.append(
                f"Left out: {counted(int(aside.sum()), 'answer')} that you asked for again (--replace-newer)."
            )
        return aside

    def _match_whole_answers(self, past: set[tuple[int, int, int, float | str]], new: Entries, matches: Bools) -> Bools:
        """The options of a tick list are one answer, which was set aside if no option contradicts its history.
        An option that is new, or whose history has absorbed another option's, cannot contradict it."""
        before = self._before
        item, question = self.resolved.tasks.split(new.task)
        tick_sets = np.array([part.tick_set for part in before.questions], object)[question]
        if not (is_option := tick_sets.astype(bool)).any():
            return matches
        past_keys, text_keys = {row[:3] for row in past}, {row[:3] for row in past if isinstance(row[3], str)}
        keys = list(
            zip(before.items.ids[item], before.question_ids[question], before.worker_ids[new.worker], strict=True)
        )
        has_history, has_text = (np.array([key in known for key in keys], bool) for known in (past_keys, text_keys))
        flags = pd.DataFrame({"has_history": has_history, "contradicts": has_history & ~has_text & ~matches})
        whole = flags.groupby([item, new.worker, tick_sets]).transform("any")
        return np.where(is_option, whole["has_history"] & ~whole["contradicts"], matches)

    def _among(self, rows: Iterable[tuple[int, int, int, float | str]], new: Entries) -> list[bool]:
        """Whether each entry is one of these (item, question, worker, value) of the project file."""
        before, found, db = self._before, self.resolved, self._db
        tasks = before.answers.tasks.task(*found.tasks.split(new.task))
        past: dict[tuple[int, ...], list[float | str]] = {}
        for item, question, worker, value in rows:
            past.setdefault((item, question, worker), []).append(value)
        asked, texts = list(stored_questions(db).values()), found.documents.texts()
        keys = zip(*before.task_ids(tasks), before.worker_ids[new.worker], strict=True)

        def given(q: int, value: float) -> object:
            question = found.questions[q]
            if value == NOT_APPLICABLE:
                return NOT_APPLICABLE_TEXT
            return question.codec.export(question, question.stored(value, texts))

        return [
            any(past_answers.exported_or_text(db, asked[q], each) == given(q, value) for each in past.get(key, ()))
            for key, q, value in zip(keys, found.tasks.question(new.task), new.value, strict=True)
        ]

    def _check_models(self, batch: Batch) -> None:
        people = {worker.name.casefold() for worker in self._before.workers if worker.role is Role.PERSON}
        for name, role in batch.roles.items():
            if role is Role.MODEL and name.casefold() in people:
                raise InputError(f"The worker {quoted(name)} is a person; give the model another name (--worker).")
