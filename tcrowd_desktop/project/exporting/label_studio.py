"""Writing Label Studio's tasks: each worker's answers as an annotation, and the results as a prediction.

Label Studio refuses an author who is not one of its members, so the workers' names travel in each task's `meta`.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Bools, Ints, groups
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.layout import MEDIA_TYPES
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import whole_questions
from tcrowd_desktop.exchange.limits import MAX_CELL_LENGTH
from tcrowd_desktop.exchange.question_files import to_definition
from tcrowd_desktop.exchange.tools.label_studio import LOCAL_FILES, OWN
from tcrowd_desktop.exchange.tools.label_studio_config import Configuration, Result
from tcrowd_desktop.exchange.writing import replacing, write_json
from tcrowd_desktop.project.exporting.tables import Columns


def config_path(path: Path) -> Path:
    return path.with_suffix(".config.xml")


def write_label_studio(
    path: Path,
    analysis: Analysis,
    content: Sequence[Mapping[str, str]],
    wanted: Bools,
    presentation: Columns,
    home: Path,
    allowed_directories: tuple[Path, ...],
    progress: Progress,
) -> int:
    """With the labelling configuration beside it. `wanted` is per task. Returns the number of items."""
    snapshot = analysis.snapshot
    chosen = np.flatnonzero(snapshot.answers.tasks.grid(wanted).any(axis=1) | (not snapshot.questions)).tolist()
    items = {
        k: Item(snapshot.items.keys[k], content[k], home, allowed_directories, layout=snapshot.fields) for k in chosen
    }
    types: dict[str, str] = {}
    for item in items.values():
        if not types.keys() >= item.fields.keys() - {field.name for field in snapshot.fields if not field.visible}:
            types |= {field.name: field.type for field in item.shown_fields() if field.name not in types}
    writer = _Tasks(analysis, wanted, types, presentation)

    def tasks() -> Iterator[dict[str, Any]]:
        for done, (place, item) in enumerate(items.items()):
            progress.update("Writing", done / len(items))
            yield writer.task(place, item, with_questions=not done)

    with replacing(path) as scratch, replacing(config_path(path)) as beside:
        with scratch.open("w", encoding="utf-8", newline="") as file:
            write_json(tasks(), file, as_array=True)
        beside.write_text(writer.configuration.xml(), "utf-8")
    return len(items)


class _Tasks:
    def __init__(self, analysis: Analysis, wanted: Bools, types: dict[str, str], presentation: Columns) -> None:
        self.presentation = presentation
        self.analysis, self.snapshot, self.wanted, self.types = analysis, analysis.snapshot, wanted, types
        table, names = analysis.snapshot.answers, analysis.names
        self.wholes = whole_questions(table.questions)
        self.configuration = Configuration([question for question, _ in self.wholes], types)
        self.rows = np.flatnonzero(wanted[table.task])
        self.by_item = groups(table.item[self.rows], table.n_items)
        self.given = names.values(table.task[self.rows], table.value[self.rows])
        gold = table.known.where(table.known.is_gold & wanted[table.known.task])
        self.gold = dict(zip(gold.task.tolist(), names.values(gold.task, gold.value), strict=True))
        self.estimates, self.ids = analysis.tasks["value"].to_numpy(), count(1)

    def task(self, place: int, item: Item, with_questions: bool) -> dict[str, Any]:
        snapshot, table, estimate, keys = (
            self.snapshot,
            self.snapshot.answers,
            self.analysis.estimate,
            self.configuration.keys,
        )
        by_worker: dict[int, dict[int, int]] = {}
        for k in self.by_item[place].tolist():
            by_worker.setdefault(table.worker[self.rows[k]], {})[table.task[self.rows[k]]] = k
        annotations, authors = list[dict[str, Any]](), {}
        for worker, own in by_worker.items():
            last, id_ = self.rows[max(own.values())], next(self.ids)
            results, empty = self._results(place, item, {task: self.given[k] for task, k in own.items()})
            time = datetime.fromtimestamp(snapshot.time[last], UTC).isoformat()
            spent = None if np.isnan(snapshot.seconds[last]) else round(float(snapshot.seconds[last]), 3)
            annotations.append({"id": id_, "result": results, "ground_truth": False, "lead_time": spent})
            authors[id_] = {"worker": snapshot.workers[worker].name, "time": time, "empty": empty}
            authors[id_] |= self._describe_presentation(self.rows[list(own.values())])
        results, empty = self._results(place, item, self.gold)
        if results or empty:
            annotations.append({"id": (id_ := next(self.ids)), "result": results, "ground_truth": True})
            authors[id_] = {"worker": "", "empty": empty}
        tasks = table.tasks.of_items(np.array([place]))
        tasks = tasks[self.wanted[tasks] & ~np.isnan(estimate.value[tasks])]
        predicted = self._results(place, item, dict(zip(tasks.tolist(), self.estimates[tasks], strict=True)))[0]
        score = float(np.nan_to_num(estimate.confidence[tasks]).min(initial=1))
        meta: dict[str, Any] = {
            "annotations": authors,
            "fields": {key: name for name, key in keys.items() if key != name},
            "hidden": {name: text for name, text in item.fields.items() if name not in keys},
            "group": snapshot.items.group_names[snapshot.items.group[place]],
            "questions": with_questions
            and {q.name: to_definition(q, MAX_CELL_LENGTH, parts[0]) for q, parts in self.wholes},
        }
        return {
            "id": place + 1,
            "data": {key: self._shown(item, name) for name, key in keys.items()} | {"item": item.key},
            "meta": OWN | {name: value for name, value in meta.items() if value},
            "annotations": annotations,
            "predictions": [{"model_version": "T-Crowd", "result": predicted, "score": score}] * bool(len(tasks)),
        }

    def _describe_presentation(self, answer_indices: Ints) -> dict[str, Any]:
        """The presentation columns of these answers, each as a mapping by question, without false and blank values."""
        table = self.snapshot.answers
        questions = [table.questions[index] for index in table.question[answer_indices]]
        names = [question.whole_name for question in questions]
        return {
            column: {name: value for name, value in zip(names, values[answer_indices].tolist(), strict=True) if value}
            for column, values in self.presentation.items()
        }

    def _shown(self, item: Item, name: str) -> str:
        text = item.fields.get(name, "")
        return LOCAL_FILES + quote(text) if self.types[name] in MEDIA_TYPES and text and item.media_path(name) else text

    def _results(self, place: int, item: Item, values: Mapping[int, Any]) -> tuple[list[Result], list[str]]:
        """From values by task. Also the questions whose answer is that there is nothing to mark."""
        results, empty = [], []
        for question, parts in self.wholes:
            own = [values.get(self.snapshot.answers.tasks.task(place, q)) for q in parts]
            if any(value is not None for value in own):
                found = self.configuration.results(question, question.codec.join(question, own), item)
                results += found
                empty += [] if found else [question.name]
        return [{"id": f"r{k}"} | result for k, result in enumerate(results)], empty
