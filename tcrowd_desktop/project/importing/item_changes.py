"""What an import does to the items: their content, their batch, and which fields workers see."""

from collections.abc import Mapping
from functools import cache
from itertools import count, islice
from pathlib import Path, PureWindowsPath

import numpy as np

from tcrowd_desktop.domain.arrays import no_ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import Use
from tcrowd_desktop.domain.items import Item, media_kind
from tcrowd_desktop.domain.layout import FieldLayout
from tcrowd_desktop.domain.media_fields import SAMPLE_SIZE, MediaClassifier, is_media_field
from tcrowd_desktop.domain.paths import resolve_path, seen_from
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.keys import key_text
from tcrowd_desktop.project.importing.rows import Resolved
from tcrowd_desktop.project.verbs.hiding import fields_that_tell
from tcrowd_desktop.store import items
from tcrowd_desktop.store.database import Database


class ItemChanges:
    def __init__(self, found: Resolved, before: Snapshot, db: Database, progress: Progress) -> None:
        self._found, self._before, self._home = found, before, resolve_path(db.path.parent)
        self._classifier = MediaClassifier(self._home, before.fields, cache(self._is_media_field))
        self.added: dict[str, dict[str, str]] = {}  # the fields of new items, by key
        self.changed: dict[str, dict[str, str]] = {}  # those that change in existing items
        self.notes: list[str] = []
        self._compare(db, progress)
        names = {name: None for fields in (*self.added.values(), *self.changed.values()) for name in fields}
        self.columns = [name for name in names if name != "group"]
        self.batch, self.joining = "", no_ints()  # its name, and the existing items that join it
        self._choose_batch()
        self.visible = self._visibility()  # of the fields for which it changes
        self.example = self._example(db)

    def _compare(self, db: Database, progress: Progress) -> None:
        old, batch, found = self._before.items, self._found.batch, self._found
        answered = np.flatnonzero(np.bincount(found.tasks.question(np.append(found.answers.task, found.gold.task))))
        marks_text = any(found.questions[q].codec.marks_text for q in answered)
        described = found.item_of_key[np.fromiter(map(bool, batch.items.values()), bool, len(batch.items))]
        existing = np.unique(described[described < len(old.ids)])
        contents = dict(zip(existing.tolist(), items.content_of(db, old.ids[existing]), strict=True))
        for (key, given), index in zip(batch.items.items(), found.item_of_key.tolist(), strict=True):
            if not given:
                continue
            progress.update("Comparing the items")
            fields = {name: self._relative(name, text) for name, text in given.items()}
            if index >= len(old.ids):
                self.added[key] = fields
                continue
            stored = contents[index] | {"group": old.group_names[old.group[index]]}
            fields = _changed_fields(given, fields, stored)
            if not marks_text:  # only spans care how a text is spaced
                fields = {name: text for name, text in fields.items() if text_of(text) != text_of(stored.get(name))}
            clash = next((name for name in fields if stored.get(name) and fields[name] == given[name]), None)
            if clash and batch.local_keys:
                raise InputError(
                    f"The project's item {quoted(key)} has another {quoted(clash)}, so these ids come from "
                    "elsewhere; match the items by their content (--role COLUMN=item)."
                )
            if fields:
                self.changed[key] = fields

    def _is_media_field(self, name: str) -> bool:
        values = (fields[name] for fields in self._found.batch.items.values() if fields.get(name))
        return is_media_field(name, list(islice(values, SAMPLE_SIZE)), self._home)

    def _relative(self, name: str, text: str) -> str:
        is_file = media_kind(text) and Path(text).is_absolute() and self._classifier.is_media(name, text)
        return seen_from(self._home, Path(text)) if is_file else text

    def _choose_batch(self) -> None:
        before, found, wanted = self._before, self._found, self._found.batch.choices.batch.strip()
        n_new, existing = len(found.items) - before.answers.n_items, found.item_of_key
        taken = {batch.name.casefold(): batch for batch in before.batches}
        if wanted:
            existing = existing[existing < before.answers.n_items]
            theirs = before.items.batch[existing]
            self.joining = existing[theirs < 0]
            own = before.batch_index(wanted) if wanted.casefold() in taken else -1
            if staying := int(np.count_nonzero((theirs >= 0) & (theirs != own))):
                self.notes.append(f"The batch stays as it is for {counted(staying, 'item')} that the project has.")
        if not n_new and not len(self.joining):
            return
        names = (found.batch.name + f" ({number})" * (number > 1) for number in count(1))
        self.batch = wanted or next(name for name in names if name.casefold() not in taken)
        last = taken.get(self.batch.casefold()) or next((each for each in before.batches[::-1] if each.columns), None)
        if before.batches:
            self.notes.append(f"The batch {quoted(self.batch)} gets {counted(n_new + len(self.joining), 'item')}.")
        if last and last.columns and self.columns and set(last.columns) != set(self.columns):
            lacking, extra = (
                ", ".join(quoted(name) for name in ours if name not in others)
                for ours, others in ((last.columns, self.columns), (self.columns, last.columns))
            )
            ways = [f"it lacks {lacking}"] * bool(lacking) + [f"it adds {extra}"] * bool(extra)
            self.notes.append(f"Its columns differ from those of the batch {quoted(last.name)}: {' and '.join(ways)}.")

    def _visibility(self) -> dict[str, bool]:
        """A guess never overrules the layout that a field already has."""
        before, batch = self._before, self._found.batch
        today = {field.name: field.visible for field in before.fields}
        chosen = {fold(name): use for name, use in batch.choices.roles.items()}
        old, new = ([q for q, _ in whole_questions(each)] for each in (before.questions, self._found.questions))
        telling = fields_that_tell(before, [question for question in new if question not in old], old)
        if telling := [name for name in telling if chosen.get(fold(name)) is not Use.CONTENT]:
            names = ", ".join(map(quoted, telling))
            self.notes.append(f"Workers will no longer see {names}, which may give the answer away.")
        hidden = [n for n in batch.hidden if n not in today or chosen.get(fold(n)) is Use.HIDDEN]
        wanted = dict.fromkeys([*hidden, *telling], False)
        wanted |= {name: True for name in today if chosen.get(fold(name)) is Use.CONTENT}
        return {name: visible for name, visible in wanted.items() if visible != today.get(name, True)}

    def _example(self, db: Database) -> Item | None:
        """One of the import's items, as workers will see it."""
        key = next(iter(self.added or self.changed or self._found.batch.items), None)
        if key is None:
            return None
        fields = (items.content(db, key) or {}) | (self.added.get(key) or self.changed.get(key, {}))
        fields.pop("group", None)
        fields = self._classifier.mark_texts(fields)
        today = {field.name: field for field in self._before.fields}
        layout = [today.get(name) or FieldLayout(name) for name in {**today, **fields}]
        shown = tuple(field for field in layout if self.visible.get(field.name, field.visible))
        return Item(key, {f.name: fields[f.name] for f in shown if f.name in fields}, self._home, layout=shown)


def _changed_fields(given: Mapping[str, str], fields: dict[str, str], stored: dict[str, str]) -> dict[str, str]:
    """The bare name of a media file that was not found never replaces the project's path to it."""
    names = {_file_name(text) for text in stored.values() if isinstance(text, str) and media_kind(text)}
    return {
        name: text
        for name, text in fields.items()
        if text != stored.get(name) and not (names and given[name] == text and _file_name(text) in names)
    }


def _file_name(path: str) -> str:
    return key_text(PureWindowsPath(path).name)  # it takes both kinds of slash
