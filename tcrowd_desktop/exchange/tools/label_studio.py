"""Label Studio: the full JSON, and the flat CSV, TSV and JSON_MIN."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.guessing.samples import Sample, count, joint
from tcrowd_desktop.exchange.guessing.vocabulary import meaning, names_gold, squashed
from tcrowd_desktop.exchange.question_files import from_definition
from tcrowd_desktop.exchange.tables import (
    ITEM,
    SECONDS,
    SKIP,
    TIME,
    WORKER,
    Builder,
    Cell,
    Key,
    Records,
    Table,
    cell_of,
)
from tcrowd_desktop.exchange.tools.common import NO_ENTRIES, fixed, sort_out_free_text, squashed_names
from tcrowd_desktop.exchange.tools.label_studio_results import Results, is_region

OWN = {"exported_by": "T-Crowd"}  # in a task's `meta`, beside what Label Studio has no place for
LOCAL_FILES = "/data/local-files/?d="
_UPLOAD = re.compile(r"(?:.*/)?upload/\d+/[0-9a-f]{8}-(.+)")
_FLAT = {"annotationid", "annotator", "createdat", "updatedat", "id", "leadtime", "agreement", "history"}
_UNANIMOUS = 8  # repeated cells that are all equal, beside a column that annotators differ on, are the task's data


def recognises(records: Records) -> bool:
    return _is_full(records) or {"annotationid", "annotator", "leadtime"} <= squashed_names(records)


def _is_full(records: Records) -> bool:
    tasks = "data" in records.names and {"annotations", "completions", "predictions"} & records.names
    return bool(tasks) or {"task", "result", "completed_by"} <= records.names


def read(records: Records, choices: ImportChoices) -> Table:
    reader = _TaskReader(records, choices)
    table = reader.full() if _is_full(records) else reader.flat()
    for column in table.having(Use.ITEM):
        if (reader.uploads and reader.names_differ) or not column.filled.any():
            column.use = Use.IGNORE
    for name, found in reader.results.quotes.items():
        if len(found) > 2 and not any(found):  # the task only links to its text
            table.columns = [c for c in table.columns if c.use is Use.CONTENT or c.name not in (name, f"gold: {name}")]
            table.left_out["span of a text that the export lacks"] += len(found)
    for column in table.having(Use.ANSWER):
        if column.name in reader.results.marked:  # an annotation without regions says that there are none
            column.values[reader.answered] = [cell or NO_ENTRIES for cell in column.values[reader.answered]]
    return sort_out_free_text(table, reader.results.typed)


class _TaskReader:
    def __init__(self, records: Records, choices: ImportChoices) -> None:
        self.records, self.choices, self.built = records, choices, Builder(records.origin)
        self.results = Results(self.built)
        self.uploads: dict[str, str] = {}  # the task that each uploaded file name belongs to
        self.names_differ = True
        self.emails: dict[str, str] = {}
        self.answered: list[int] = []  # the rows that are somebody's whole annotation
        self.truths: list[bool] = []  # for each annotation that has an author

    def _item(self, task: str, data: Mapping[str, Any], is_own: bool = False) -> dict[Key, Cell]:
        cells: dict[Key, Cell] = {ITEM: task}
        for name, value in data.items():
            text = text_of(value)
            if (upload := _UPLOAD.fullmatch(text)) or text.startswith(LOCAL_FILES):
                text = unquote(upload[1] if upload else text.removeprefix(LOCAL_FILES))
                self.names_differ &= not is_own and self.uploads.setdefault(text, task) == task
            cells[Use.CONTENT, name.removeprefix("_data_")] = text
        return cells

    def full(self) -> Table:
        is_own = False
        for line, record in self.records.rows:
            task = _as_task(record)
            data, meta = {**(task.get("data") or {})}, task.get("meta") or {}
            own = meta if OWN.items() <= meta.items() and "item" in data else {}
            key, is_own = text_of(data.pop("item") if own else task.get("id")), is_own or bool(own)
            item = self._item(key, {own.get("fields", {}).get(name, name): v for name, v in data.items()}, bool(own))
            item |= {(Use.HIDDEN, name): text_of(value) for name, value in own.get("hidden", {}).items()}
            item |= {(Use.GROUP, "group"): text_of(own["group"])} if "group" in own else {}
            for name, definition in own.get("questions", {}).items():
                self.built.hints[name] = from_definition(name, definition, self.records.origin.place(line))
            self.built.add(line, item)
            if self.choices.content == "predictions":
                self._predictions(line, item, task, data)
                continue
            self.built.left_out["draft"] += len(task.get("drafts") or [])
            self.built.left_out["prediction"] += len(task.get("predictions") or []) * (not own)
            for annotation in task.get("annotations") or task.get("completions") or []:
                self.built.add(line, item | self._annotation(annotation, data, own))
        table = self.built.table(local_keys=not is_own)
        for column in table.having(Use.WORKER):
            column.values = objects(self.emails.get(worker, worker) for worker in column.values)
        if len(self.truths) > 1 and all(self.truths) and self.choices.content != "gold":
            chosen = set(map(fold, self.choices.roles))
            table.columns = [c for c in table.columns if c.use is not Use.GOLD or fold(c.name) in chosen]
            table.notes.append(
                f"Every annotation in {table.origin.name} is marked as ground truth, as Label Studio marks all that it "
                "imports, so they are taken as answers and not as gold (--as gold)."
            )
        return table

    def _predictions(self, line: int, item: dict[Key, Cell], task: dict[str, Any], data: dict[str, Any]) -> None:
        self.built.left_out["annotation"] += len(task.get("annotations") or task.get("completions") or [])
        for each in task.get("predictions") or []:
            if isinstance(each, dict):
                model: dict[Key, Cell] = {WORKER: text_of(each.get("model_version")) or "model"}
                model[Use.IGNORE, "score"] = text_of(each.get("score"))
                self.built.add(line, item | model | self.results.cells(each.get("result") or [], data))

    def _annotation(self, annotation: dict[str, Any], data: dict[str, Any], own: dict[str, Any]) -> dict[Key, Cell]:
        who = annotation.get("completed_by")
        ours = own.get("annotations", {}).get(text_of(annotation.get("import_id" if who else "id")))
        if ours:
            who = ours["worker"]
        elif isinstance(who, dict):
            email, who = text_of(who.get("email")), text_of(who.get("id")) or text_of(who.get("email"))
            self.emails[who] = email or who
        cells: dict[Key, Cell] = {WORKER: text_of(who), SECONDS: text_of(annotation.get("lead_time"))}
        time = annotation.get("updated_at") or annotation.get("created_at")
        is_edited = bool(annotation.get("updated_by"))
        cells[TIME] = text_of(ours.get("time") if ours and not is_edited else time)
        reviews = sorted(annotation.get("reviews") or [], key=lambda review: text_of(review.get("created_at")))
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            return cells | {SKIP: "yes"}
        if reviews and reviews[-1].get("accepted") is False:
            self.built.left_out["rejected annotation"] += 1
            return cells
        answers = self.results.cells(annotation.get("result") or [], data)
        if ours:
            answers = {(Use.ANSWER, name): NO_ENTRIES for name in ours.get("empty", ())} | answers
        if annotation.get("ground_truth"):
            cells |= {(Use.GOLD, name): cell for (_, name), cell in answers.items()}
        if not cells[WORKER] and annotation.get("ground_truth"):
            return cells
        self.truths.append(bool(annotation.get("ground_truth")))
        self.answered += [] if ours else [len(self.built)]
        return cells | answers

    def flat(self) -> Table:
        rows = list(self.records.rows)
        inputs, has_ids = _inputs(rows, self.records) if rows else ([], True)
        per_region: set[str] = set()
        region_counts: set[int] = set()
        for line, row in rows:
            facts, data = fixed(row), {name: row[name] for name in inputs if name in row}
            cells = self._item(facts.get("id", "") * has_ids, data)
            if facts.get("annotationid"):
                self.answered.append(len(self.built))
                cells |= {WORKER: facts.get("annotator", ""), SECONDS: facts.get("leadtime", "")}
                cells[TIME] = facts.get("updatedat") or facts.get("createdat", "")
                given = {n: parsed(v) for n, v in row.items() if squashed(n) not in _FLAT and n not in inputs}
                results: list[dict[str, Any]] = [
                    {"from_name": n, "value": part} for n, value in given.items() for part in _objects(value)
                ]
                region_counts.add(regions := sum(is_region(result["value"]) for result in results))
                per_region |= {n for n, value in given.items() if regions and _plain_list(value)}
                cells |= {(Use.ANSWER, n): cell_of(value) for n, value in given.items() if not _objects(value)}
                cells |= self.results.cells(results, data)
            self.built.add(line, cells)
        table = self.built.table(local_keys=True)
        for column in table.having(Use.ANSWER):
            if column.name in per_region:
                column.use, column.reason = Use.IGNORE, "it is answered for each region, not for the item"
        plain = [quoted(c.name) for c in table.having(Use.ANSWER) if c.name not in self.results.marked]
        if region_counts == {1} and plain:
            table.notes.append(
                f"Each annotation has one region, and this export does not say whether {' or '.join(plain)} is about "
                "that region or the whole item. The full JSON export does; or leave one out (--role COLUMN=ignore)."
            )
        return table


def _as_task(record: dict[str, Any]) -> dict[str, Any]:
    """A target storage, like the API, keeps each annotation apart, with its task or that task's id inside."""
    if "data" in record or "result" not in record:
        return record
    return (record["task"] if isinstance(record["task"], dict) else {"id": record["task"]}) | {"annotations": [record]}


def _objects(value: Any) -> list[dict[str, Any]]:
    parts = value if isinstance(value, list) else [value]
    return parts if all(isinstance(part, dict) for part in parts) else []


def _plain_list(value: Any) -> bool:
    """Several choices about the item come as an object; a bare list has one for each region."""
    return isinstance(value, list) and len(value) > 1 and any(isinstance(part, str) for part in value)


def _inputs(rows: list[tuple[int, dict[str, Any]]], records: Records) -> tuple[list[str], bool]:
    """Nothing marks which columns are the task's data: they are those that its annotators never differ on. Also
    returns whether `id` tells the tasks apart, which it may not where a data field of that name has replaced it."""
    built = Builder(records.origin)
    for line, row in rows[:2_000]:
        facts = fixed(row)
        cells = {(Use.IGNORE, name): text_of(value) for name, value in row.items() if squashed(name) not in _FLAT}
        who = {WORKER: facts.get("annotator", ""), TIME: facts.get("annotationid", "")}
        built.add(line, cells | {ITEM: facts.get("id", "")} | who)
    ids, annotator, annotation, *others = (Sample([column]) for column in built.table().columns)
    task = ids.codes
    if count(joint(task, annotator.codes)) < 0.9 * len(task):
        shown = [s for s in others if (s.is_content or s.words >= 5) and s.share_filled == 1 and not s.follows(task)]
        task = next((s.codes for s in shown if count(joint(s.codes, annotator.codes)) > 0.9 * len(task)), task)
    is_result = re.compile(r'\[\{"|\{"(choices|text)').match
    steady = [sample for sample in others if sample.follows(task) and not any(map(is_result, sample.texts))]
    inputs = [
        sample
        for sample in steady
        if sample.is_content
        or sample.name.startswith("_data_")
        or meaning(sample.name)[0] in (Use.CONTENT, Use.ITEM)
        or names_gold(sample.name)
        or (sample.filled & ~annotation.filled).any()
        or (sample.n_distinct == count(task) and (count(task) > 8 or (sample.words >= 3 and count(task) > 1)))
    ]
    if len(steady) < len(others):
        inputs += [s for s in steady if s not in inputs and s.share_filled == 1 and s.repeats(task) >= _UNANIMOUS]
    return [sample.name for sample in inputs], task is ids.codes
