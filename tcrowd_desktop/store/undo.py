"""Undo and redo for any change, learnt by watching the rows that it touches.

Triggers copy a row to `undo_row` before it is updated or deleted. Inserts cost nothing: ids only rise, so one range
per table names them. Reverting a step is itself recorded, and that record is the step's redo.
What is particular to a table is in `undo_rules`.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.schema import DELETED, EVENTS, INSERTED, UPDATED

MOST_STEPS = 100
NAME_CLASH = "it would give two things one name, and workers have used the newer one"


@dataclass(frozen=True)
class UndoRule:
    """How one table is reverted. Its SQL may use the parameters `:step` and `:now`."""

    needed: tuple[str, ...] = ()  # a row that the step added stays if one of these queries gives its id
    removal: str = ""  # runs in place of deleting the rows that the step added
    parents: tuple[str, ...] = ()  # a row goes with the row that one of these columns refers to
    displaced_to: str = ""  # a table that takes a deleted row whose place has been taken, with its id first
    yields: bool = False  # a deleted row does not come back if its place has been taken
    after: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by event: runs once all tables are reverted
    shifts: tuple[str, ...] = ()  # the events that start a new epoch


@dataclass(frozen=True)
class UndoStep:
    id: int
    action: str


@dataclass(frozen=True)
class Reverted:
    kept: dict[str, int]  # per table: rows that the step added, and that workers' answers need
    shifts_indices: bool


def logged(table: str, event: str) -> str:
    """The FROM and WHERE clauses for the step's rows of the log, as `u`."""
    return f"FROM undo_row u WHERE u.step = :step AND u.name = '{table}' AND u.event = '{event}'"


def inserted(table: str) -> str:
    """A query for the ids of the rows that the step added."""
    return f"""SELECT t.id FROM undo_row u JOIN {table} t ON t.id BETWEEN u.row AND u.last
               WHERE u.step = :step AND u.name = '{table}' AND u.event = '{INSERTED}'"""


class UndoLog:
    """Tables are reverted in the order of `rules`. Every method runs inside the caller's transaction."""

    def __init__(self, db: Database, rules: Mapping[str, UndoRule]) -> None:
        self._db, self._rules = db, rules
        self._columns: dict[str, list[str]] = {}
        self._saved: dict[str, str] = {}  # SQL for a logged row's values
        with db.transaction():
            db.execute("CREATE TEMP TABLE recording (name TEXT PRIMARY KEY, step INTEGER, mark INTEGER) WITHOUT ROWID")
            for table in rules:
                described = [row for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "id"]
                self._columns[table] = [row[1] for row in described]
                # A row that was logged before an upgrade lacks the newer columns, and gets their defaults.
                self._saved[table] = ", ".join(f"ifnull(v{k}, {row[4] or 'NULL'})" for k, row in enumerate(described))
                self._watch(table, self._columns[table])

    def _watch(self, table: str, columns: list[str]) -> None:
        changed = " | ".join(f"((OLD.{column} IS NOT NEW.{column}) * {_bit(k)})" for k, column in enumerate(columns))
        slots = ", ".join(f"v{k}" for k in range(len(columns)))
        for verb, event, mask in (("UPDATE", UPDATED, changed), ("DELETE", DELETED, "-1")):
            self._db.execute(
                f"""CREATE TEMP TRIGGER {table}_{event} AFTER {verb} ON main.{table}
                    WHEN OLD.id <= (SELECT mark FROM recording WHERE name = '{table}') AND {mask} BEGIN
                    INSERT INTO undo_row (step, name, row, event, changed, {slots})
                    SELECT step, name, OLD.id, '{event}', {mask}, {", ".join(f"OLD.{c}" for c in columns)}
                    FROM recording WHERE name = '{table}'
                    ON CONFLICT DO UPDATE SET event = excluded.event, changed = changed | excluded.changed
                    WHERE event != '{INSERTED}'; END"""
            )

    def steps(self, undone: bool) -> list[UndoStep]:
        """What can be undone, or what can be redone; the next one first."""
        rows = self._db.execute("SELECT id, action FROM undo_step WHERE undone = ? ORDER BY id DESC", undone)
        return [UndoStep(id_, str(action)) for id_, action in rows]

    def start(self) -> int:
        """Record from here on. Returns the id of the step to be."""
        step = self._db.value("SELECT coalesce(max(id), 0) + 1 FROM undo_step")
        marks = dict(self._db.execute("SELECT name, seq FROM sqlite_sequence"))
        self._db.execute_many(
            "INSERT INTO recording VALUES (?, ?, ?)", [(t, step, marks.get(t, 0)) for t in self._rules]
        )
        return step

    def finish(self, step: int, action: str | None) -> None:
        """Make what was recorded the next step to undo. With no action, or no row touched, there is no step."""
        self._stop(step)
        if action is None:
            self._db.execute("DELETE FROM undo_row WHERE step = ?", step)
        elif self._db.value("SELECT 1 FROM undo_row WHERE step = ?", step):
            self._db.execute("INSERT INTO undo_step VALUES (?, ?, 0)", step, action)
            self._forget([*self.steps(undone=True), *self.steps(undone=False)[MOST_STEPS:]])

    def clear(self) -> None:
        self._forget([*self.steps(undone=True), *self.steps(undone=False)])

    def list_events(self, step: UndoStep) -> list[tuple[str, str]]:
        """The (table, event) pairs that `step` has logged, in the order in which they are reverted."""
        logged_events = set(self._db.execute("SELECT DISTINCT name, event FROM undo_row WHERE step = ?", step.id))
        return [(table, event) for table in self._rules for event in EVENTS if (table, event) in logged_events]

    def list_updated_ids(self, step: UndoStep, table: str, column: str) -> list[int]:
        """The rows of `table` whose `column` the step changed."""
        sql = f"SELECT row {logged(table, UPDATED)} AND changed & {_bit(self._columns[table].index(column))}"
        return [row for (row,) in self._db.execute(sql, step=step.id)]

    def find_first_inserted_id(self, step: UndoStep, table: str) -> int | None:
        return self._db.value(f"SELECT min(row) {logged(table, INSERTED)}", step=step.id)

    @contextmanager
    def record_opposite(self, step: UndoStep, undone: bool) -> Iterator[int]:
        """Replace `step` by a step on the other list, made of the block's changes. Yields the new step's id."""
        opposite = self.start()
        yield opposite
        self._stop(opposite)
        self._db.execute("INSERT INTO undo_step VALUES (?, ?, ?)", opposite, step.action, not undone)
        self._forget([step])

    def revert(self, step: UndoStep, opposite: int) -> Reverted:
        """Take back the rows of `step`. Needs `record_opposite` and `Database.unchecked`."""
        db, events, kept = self._db, self.list_events(step), {}
        try:
            for table, event in events:
                if event == INSERTED:
                    kept[table] = self._remove_inserted(step.id, table)
                elif event == UPDATED:
                    self._reset_updated(step.id, table)
                else:
                    self._restore_deleted(step.id, table, opposite)
        except sqlite3.IntegrityError:
            raise InputError(NAME_CLASH) from None
        self._remove_orphans(list(kept))
        for table, event in events:
            for sql in self._rules[table].after.get(event, ()):
                db.execute(sql, step=step.id, now=time.time())
        for table in {table for table, event in events if event != INSERTED}:
            if db.value(f"PRAGMA foreign_key_check({table})"):
                raise InputError("something that it needs has gone since")
        shifts = any(event in self._rules[table].shifts for table, event in events)
        return Reverted({table: count for table, count in kept.items() if count}, shifts)

    def _remove_inserted(self, step: int, table: str) -> int:
        """Returns how many had to stay."""
        db, rule = self._db, self._rules[table]
        if rule.removal:
            db.execute(rule.removal, step=step)
            return 0
        unneeded = "".join(f" AND id NOT IN ({query})" for query in rule.needed)
        db.execute(f"DELETE FROM {table} WHERE id IN ({inserted(table)}){unneeded}", step=step)
        return db.value(f"SELECT count(*) FROM ({inserted(table)})", step=step)

    def _remove_orphans(self, thinned: list[str]) -> None:
        while thinned:
            parent = thinned.pop()
            for table in (table for table, rule in self._rules.items() if parent in rule.parents):
                orphans = f"{parent} NOTNULL AND {parent} NOT IN (SELECT id FROM {parent})"
                if self._db.execute(f"DELETE FROM {table} WHERE {orphans}").rowcount:
                    thinned.append(table)

    def _reset_updated(self, step: int, table: str) -> None:
        """Only the columns that the step changed: a worker may have changed others since."""
        columns, rows = self._columns[table], logged(table, UPDATED)
        if "name" in columns:  # two rows may have swapped names
            renamed = f"SELECT row {rows} AND changed & {_bit(columns.index('name'))}"
            self._db.execute(f"UPDATE {table} SET name = CAST(id AS BLOB) WHERE id IN ({renamed})", step=step)
        values = ", ".join(f"{c} = iif(u.changed & {_bit(k)}, u.v{k}, {table}.{c})" for k, c in enumerate(columns))
        self._db.execute(f"UPDATE {table} SET {values} {rows} AND u.row = {table}.id", step=step)

    def _restore_deleted(self, step: int, table: str, opposite: int) -> None:
        db, rule, rows = self._db, self._rules[table], logged(table, DELETED)
        copy = f"{', '.join(self._columns[table])}) SELECT row, {self._saved[table]} {rows}"
        is_back = f"EXISTS (SELECT 1 FROM {table} t WHERE t.id = u.row)"
        db.execute(f"INSERT INTO {table} (id, {copy} {'ON CONFLICT DO NOTHING' if rule.yields else ''}", step=step)
        db.execute(
            f"""INSERT INTO undo_row (step, name, row, event, last)
                SELECT :opposite, name, row, '{INSERTED}', row {rows} AND {is_back}""",
            step=step,
            opposite=opposite,
        )
        if rule.displaced_to:
            db.execute(f"INSERT INTO {rule.displaced_to} ({table}, {copy} AND NOT {is_back}", step=step)

    def _stop(self, step: int) -> None:
        for table, mark in self._db.execute("DELETE FROM recording RETURNING name, mark").fetchall():
            self._db.execute(
                f"""INSERT INTO undo_row (step, name, row, event, last)
                    SELECT ?, '{table}', id, '{INSERTED}', (SELECT max(id) FROM {table})
                    FROM {table} WHERE id > ? ORDER BY id LIMIT 1""",
                step,
                mark,
            )

    def _forget(self, steps: Iterable[UndoStep]) -> None:
        for step in steps:
            self._db.execute("DELETE FROM undo_row WHERE step = ?", step.id)
            self._db.execute("DELETE FROM undo_step WHERE id = ?", step.id)


def _bit(column: int) -> int:
    """A column's bit in `undo_row.changed`. Past the integer's width, columns share the last one."""
    return 1 << min(column, 62)
