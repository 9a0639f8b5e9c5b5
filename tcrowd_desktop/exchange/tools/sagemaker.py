"""SageMaker Ground Truth: workers' responses, consolidation requests, and manifests."""

from typing import Any

from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.grids import text_of
from tcrowd_desktop.exchange.tables import ITEM, SECONDS, TIME, WORKER, Builder, Cell, Key, Records, Table, ticked
from tcrowd_desktop.exchange.tools.common import answer_of, boxes_cell, sort_out_free_text, spans_cell


def recognises(records: Records) -> bool:
    names = records.names
    is_manifest = "source-ref" in names or ("source" in names and any(name.endswith("-metadata") for name in names))
    return is_manifest or "datasetObjectId" in names or {"answerContent", "workerId"} <= names


def read(records: Records, choices: ImportChoices) -> Table:
    """An item's key is its place in the manifest, which also names the folder of its responses."""
    built = Builder(records.origin)
    for place, (line, row) in enumerate(records.rows):
        if "answerContent" in row:
            built.add(line, {ITEM: records.folder} | _response(built, row, None))
            continue
        shown = row.get("dataObject") or {}
        text = row.get("source") or shown.get("content")
        item: dict[Key, Cell] = {ITEM: text_of(row.get("datasetObjectId", place)), (Use.CONTENT, "text"): text_of(text)}
        item[Use.CONTENT, "source"] = text_of(row.get("source-ref") or shown.get("s3Uri"))
        kept = [value for value in row.values() if isinstance(value, dict) and "annotationsFromAllWorkers" in value]
        responses = row.get("annotations") or [each for value in kept for each in value["annotationsFromAllWorkers"]]
        merged = {name: value for name, value in row.items() if name.endswith("-metadata") and "class-name" in value}
        if choices.content in ("gold", "predictions"):
            item |= {(Use.ANSWER, n.removesuffix("-metadata")): text_of(v["class-name"]) for n, v in merged.items()}
        else:
            built.left_out["consolidated label"] += len(merged) + ("consolidatedAnnotation" in row)
        built.add(line, item)
        for response in responses if choices.content not in ("gold", "predictions") else ():
            built.add(line, item | _response(built, response, text))
    return sort_out_free_text(built.table())


def _response(built: Builder, response: dict[str, Any], text: Any) -> dict[Key, Cell]:
    form = response.get("answerContent") or parsed(response["annotationData"].get("content")) or {}
    cells: dict[Key, Cell] = {WORKER: text_of(response["workerId"]), TIME: text_of(response.get("submissionTime"))}
    cells[SECONDS] = text_of(response.get("timeSpentInSeconds"))
    return cells | {(Use.ANSWER, name): _cell(built, name, value, text) for name, value in form.items()}


def _cell(built: Builder, name: str, value: Any, text: Any) -> Cell:
    if not isinstance(value, dict) or not value:
        return answer_of(value, built)
    if "boundingBoxes" in value:
        keys = ("left", "top", "width", "height", "label")
        return boxes_cell(built, name, ([*map(box.get, keys)] for box in value["boundingBoxes"]))
    if "entities" in value:
        return spans_cell(
            built, name, ((e["startOffset"], e["endOffset"], e["label"]) for e in value["entities"]), text
        )
    if all(isinstance(each, bool) for each in value.values()):
        return ticked((option for option, chosen in value.items() if chosen), multiple=not any(value.values()))
    if "labels" in value:
        return ticked(value["labels"], multiple=True)
    return answer_of(value.get("label", value), built)
