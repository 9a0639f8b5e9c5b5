"""From tables whose columns have roles to a `Batch`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from types import MappingProxyType
from typing import Any

import numpy as np

from tcrowd_desktop.domain import batch
from tcrowd_desktop.domain.arrays import Bools, Ints, Objects
from tcrowd_desktop.domain.batch import Batch, factorize, stacked
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import LONG, PLAIN_LAYOUTS, WORKER_COLUMNS, ImportChoices, Use
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.values import fold, to_number
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange.grids import as_written
from tcrowd_desktop.exchange.guessing.headers import refuse_twin_columns
from tcrowd_desktop.exchange.guessing.keys import flat, item_keys, located, mapped
from tcrowd_desktop.exchange.guessing.leaks import names_a_solution
from tcrowd_desktop.exchange.guessing.model import Familiar
from tcrowd_desktop.exchange.guessing.samples import Sample
from tcrowd_desktop.exchange.guessing.vocabulary import EXCLUDED, FIELD_PREFIX, HIDDEN_PREFIX, gold_question, meaning
from tcrowd_desktop.exchange.question_files import from_definition, position_in
from tcrowd_desktop.exchange.scores import with_scores
from tcrowd_desktop.exchange.tables import Cell, Column, Table, split_ticks
from tcrowd_desktop.exchange.times import to_seconds

NO_FIELDS: Mapping[str, str] = MappingProxyType({})
_UNNAMED = "label"


class NoWorker(InputError):
    """Nothing says whose answers these are."""


class Collector:
    def __init__(self, choices: ImportChoices, familiar: Familiar) -> None:
        self.choices, self.familiar = choices, familiar
        self.questions = [
            question.name for question in familiar.questions
        ]  # the names that gold or predictions without one may belong to
        self.parts: dict[str, list[dict[str, Any]]] = {"answers": [], "gold": [], "skips": [], "refusals": []}
        self.items: dict[str, Mapping[str, str]] = {}
        self.hints: dict[str, Question] = {}
        self.roles: dict[str, Role] = {}
        self.excluded: set[str] = set()
        self.hidden: set[str] = set()
        self.left_out: Counter[str] = Counter()
        self.notes: list[str] = []

    def add(self, table: Table, worker: str) -> None:
        """`worker` is the name for all its answers, or empty if the table names them."""
        is_model = table.content == "predictions"
        noted = len(table.notes)
        table, scores = (
            with_scores(table, self.familiar.questions, self.familiar.former_labels) if is_model else (table, {})
        )
        self.notes += table.notes[noted:]
        _Rows(
            self, table, worker or (table.source.owner if scores and not table.having(Use.WORKER) else ""), scores
        ).collect()
        self.hints |= table.hints
        self.left_out += table.left_out

    def batch(self, declared: Sequence[Question], local_keys: bool) -> Batch:
        types = {"answers": batch.ANSWERS, "gold": batch.GOLD, "skips": batch.SKIPS, "refusals": batch.REFUSALS}
        if any("scores" in part for part in self.parts["answers"]):
            types["answers"] = batch.ANSWERS | {"scores": object}
            self.parts["answers"] = [{"scores": None} | part for part in self.parts["answers"]]
        return Batch(
            **{name: stacked(types[name], parts) for name, parts in self.parts.items()},
            items=self.items,
            choices=self.choices,
            questions=tuple(declared),
            hints=self.hints,
            roles=self.roles,
            excluded=frozenset(self.excluded),
            hidden=frozenset(self.hidden),
            left_out=+self.left_out,
            notes=tuple(dict.fromkeys(self.notes)),
            local_keys=local_keys,
        )


class _Rows:
    """One table on its way into a collector."""

    def __init__(self, into: Collector, table: Table, worker: str, scores: Mapping[Column, Objects]) -> None:
        self.into, self.table, self.choices, self.scores = into, table, into.choices, scores
        self.asked = table.having(Use.ANSWER, Use.TICKS)
        self.by_header = table.layout == WORKER_COLUMNS and table.content != "gold"
        self.question = table.first(Use.QUESTION)
        self.worker = None if worker or self.by_header else table.first(Use.WORKER)
        self.workers: Objects | str = self._texts(self.worker) if self.worker else worker
        self.codes, self.keys = item_keys(table)
        self.good = np.ones(len(table.lines), bool)

    def collect(self) -> None:
        table = self.table
        self._check_columns()
        for line, reason in table.refused.items():
            self.into.parts["refusals"].append({"file": table.origin, "line": [line], "reason": reason})
        cells = {column: self._cells(column) for column in [*self.asked, *table.having(Use.GOLD)]}
        answered = self._any([cells[column] for column in self.asked])
        valued = answered | self._any([cells[column] for column in table.having(Use.GOLD)])
        marks = [Column(c.name, mapped(c.values, _is_mark)) for c in table.having(Use.SKIP)]
        skipped = self._any(marks)
        described = self._any(table.having(Use.CONTENT, Use.HIDDEN)) | (table.content == "items")
        has_key = self.keys.astype(bool)[self.codes]
        self._refuse((valued | described) & ~has_key, "the item is missing")
        if self.question:
            self._refuse(valued & ~self.question.filled, "the question is missing")
        if self.worker and table.content != "gold":
            self._refuse(answered & ~self.worker.filled, "the worker is missing")
        self.good &= has_key
        if self.worker and not table.local_keys:  # a note under the table fills one cell
            stray = ~(valued | described | self.worker.filled | any(c.shown for c in table.columns))
            self.into.left_out["row with no worker and no answer"] += int((stray & self.good).sum())
            self.good &= ~stray
        self._items()
        self._values(cells)
        if self.worker:
            skipped &= self.worker.filled
        for column in self.asked if skipped.any() else ():
            rows = np.flatnonzero(skipped & self.good)
            self.into.parts["skips"].append(self._part(rows, column) | self._facts(rows, column))
        self._own_columns()

    def _check_columns(self) -> None:
        table, name = self.table, self.table.origin.name
        refuse_twin_columns(table, self.asked)
        if table.layout in PLAIN_LAYOUTS:
            used = {fold(column.name) for column in table.columns if column.use is not Use.IGNORE}
            refuse_twin_columns(table, [column for column in table.columns if fold(column.name) in used])
        for use in (Use.WORKER, Use.QUESTION):
            if len(table.having(use)) > 1:
                raise InputError(f"{name} has two columns with the role {use}; give one another role (--role).")
        if self.asked and table.content != "gold" and not self.by_header and not self.worker and not self.workers:
            raise NoWorker(
                f"{name} has no worker column; say whose answers these are, or what else it holds "
                "(--worker NAME, --worker-from file, --role COLUMN=worker, --layout worker-columns or --as)."
            )
        if self.worker and not table.having(Use.ITEM):
            raise InputError(f"{name} has no item column; say which one names the items (--role COLUMN=item).")
        self.times = self._times()
        spent = table.first(Use.SECONDS)
        self.seconds = mapped(spent.values, lambda cell: to_number(cell, ".")).astype(float) if spent else np.nan

    def _times(self) -> Any:
        column = self.table.first(Use.TIME)
        if column is None:
            return np.nan
        times = to_seconds(column.values)
        if unread := int((column.filled & np.isnan(times)).sum()):
            self.into.notes.append(
                f"{self.table.origin.name}: {counted(unread, 'time')} in {quoted(column.name)} cannot be read for "
                "sure, so those answers are dated now; write times as 2025-03-01 14:30."
            )
        return times

    def _texts(self, column: Column) -> Objects:
        return mapped(column.values, flat) if self.table.origin.typed else column.values

    def _any(self, columns: Sequence[Column]) -> Bools:
        found = np.zeros(len(self.good), bool)
        for column in columns:
            found |= column.filled
        return found

    def _cells(self, column: Column) -> Column:
        missing = set(map(fold, self.choices.missing))

        def read(cell: Cell) -> Cell:
            if isinstance(cell, str) and fold(cell) in missing:
                return ""
            split = column.use is Use.TICKS and isinstance(cell, str) and cell
            return split_ticks(flat(cell)) if split else cell

        return Column(column.name, mapped(column.values, read)) if missing or column.use is Use.TICKS else column

    def _refuse(self, rows: Bools, reason: str) -> None:
        lines = self.table.lines[rows & self.good]
        self.into.parts["refusals"].append({"file": self.table.origin, "line": lines, "reason": reason})
        self.good &= ~rows

    def _items(self) -> None:
        table, items = self.table, self.into.items
        keys = self.keys[np.bincount(self.codes[self.good], minlength=len(self.keys)) > 0]
        for part in batch.slices(len(keys)):
            items |= dict.fromkeys(filterfalse(items.__contains__, keys[part]), NO_FIELDS)
        for column in table.columns:
            if column.use in (Use.CONTENT, Use.HIDDEN, Use.GROUP) or (column.use is Use.ITEM and column.shown):
                name = "group" if column.use is Use.GROUP else column.name.removeprefix(FIELD_PREFIX)
                name = name.removeprefix(HIDDEN_PREFIX)
                self.into.hidden |= {name} if column.use is Use.HIDDEN else set()
                rows = np.flatnonzero(self.good & column.filled)
                _, first, place = np.unique(self.codes[rows], return_index=True, return_inverse=True)
                if table.content == "items":
                    differs = np.zeros(len(self.good), bool)
                    differs[rows] = column.values[rows] != column.values[rows[first]][place]
                    self._refuse(differs, f"an earlier line gives this item another {quoted(column.name)}")
                for key, cell in zip(self.keys[self.codes[rows[first]]], column.values[rows[first]], strict=True):
                    text = flat(cell)
                    is_text = column.use is not Use.GROUP and not media_kind(text)
                    text = as_written(text) if is_text else located(text, table.source.folder)
                    items[key] = {**items[key], name: text}

    def _values(self, cells: dict[Column, Column]) -> None:
        parts = self.into.parts
        for column, read in cells.items():
            rows = np.flatnonzero(read.filled & self.good)
            part = self._part(rows, column) | {"value": read.values[rows]}
            if column.use is Use.GOLD or self.table.content == "gold":
                parts["gold"].append(part)
                continue
            parts["answers"].append(part := part | self._facts(rows, column))
            if column in self.scores:
                part["scores"] = self.scores[column][rows]
            if self.table.content == "predictions":
                self.into.roles |= dict.fromkeys(_names(part["worker"]), Role.MODEL)
            elif len(rows):
                self.into.questions += _names(part["question"])

    def _part(self, rows: Ints, column: Column) -> dict[str, Any]:
        question = self._texts(self.question)[rows] if self.question else self._question_name(column)
        place = {"file": self.table.origin, "line": self.table.lines[rows]}
        return {"item": self.keys[self.codes[rows]], "question": question} | place

    def _facts(self, rows: Ints, column: Column) -> dict[str, Any]:
        facts = {
            "worker": (column.worker or column.name) if self.by_header else self.workers,
            "time": self.times,
            "seconds": self.seconds,
        }
        for name, use, otherwise in (("comment", Use.COMMENT, ""), ("origin", Use.ORIGIN, "import")):
            facts[name] = self._texts(found) if (found := self.table.first(use)) else otherwise
        return {name: fact[rows] if isinstance(fact, np.ndarray) else fact for name, fact in facts.items()}

    def _question_name(self, column: Column) -> str:
        table, single = self.table, self.by_header or len(self.asked) <= 1
        if self.by_header and column.question:
            return column.question
        if self.choices.question and single:
            return self.choices.question
        if question := self._familiar_question(column):
            self.into.notes.append(
                f"{quoted(column.name)} holds the labels of {quoted(question)}, so it is about that."
            )
            return question
        known = list({fold(name): name for name in self.into.questions}.values()) if single else []
        if column.use is Use.GOLD:
            if self.asked and single and not self.asked[0].question:
                return self._question_name(self.asked[0])
            name = gold_question(column.name)
            if not name and (self.asked or len(known) > 1):
                raise InputError(
                    f"{table.origin.name} does not say which question {quoted(column.name)} is the gold of; "
                    "name the column as in 'gold: colour'."
                )
        else:
            name = "" if self.by_header or (not column.named and table.layout == LONG) else column.name
        vague = not name or (table.content != "answers" and meaning(name)[0] is Use.ANSWER)
        if vague and len(known) == 1:
            if fold(known[0]) != fold(name or _UNNAMED):
                self.into.notes.append(f"{table.origin.name} is taken to be about {quoted(known[0])} (--question).")
            return known[0]
        return name or _UNNAMED

    def _familiar_question(self, column: Column) -> str:
        """The project's question whose labels fill a column of another name, such as `predicted_intent`."""
        table, familiar = self.table, self.into.familiar
        names = {fold(each.name) for each in table.columns}
        is_own = fold(gold_question(column.name) or column.name) in map(fold, self.into.questions)
        if not familiar.questions or is_own or table.tool or (column.use is Use.GOLD and self.asked):
            return ""
        sample = Sample(self.asked if self.by_header and column in self.asked else [column])
        # People's answers under a new header are a new question, even on a familiar scale.
        is_vague = self.by_header or not column.named or meaning(column.name)[0] is Use.ANSWER
        alone = len(self.asked) <= 1 or self.by_header
        is_answer = table.content == "answers"
        by_labels = alone and (not is_answer or (is_vague and not sample.is_numeric))
        found = familiar.question_of(column.name, sample.labels, by_labels)
        if not found or (is_answer and not is_vague and not names_a_solution(column.name)):
            return ""
        return "" if fold(found.name) in names else found.name

    def _own_columns(self) -> None:
        """What an export of answers says about its questions and workers."""
        if self.question and (column := self.table.first(Use.DEFINITION)):
            texts = {row: flat(column.values[row]) for row in np.flatnonzero(column.filled & self.good).tolist()}
            for row, text in sorted(texts.items(), key=lambda each: position_in(each[1])):
                name, place = flat(self.question.values[row]), self.table.origin.place(self.table.lines[row])
                self.into.hints[name] = from_definition(name, text, place)
        if self.worker and (column := self.table.first(Use.WORKER_ROLE)):
            for role in Role:
                excluded = _names(self.worker.values[column.values == role + EXCLUDED])
                self.into.excluded.update(excluded)
                if role is not Role.PERSON:
                    counted_in = _names(self.worker.values[column.values == role.value])
                    self.into.roles |= dict.fromkeys([*counted_in, *excluded], role)


def _is_mark(cell: Cell) -> bool:
    return fold(cell) not in ("", "false", "no", "0")


def _names(names: Objects | str) -> list[str]:
    return [names] if isinstance(names, str) else list(factorize(names)[1])
