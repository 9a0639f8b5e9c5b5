"""Appen, once Figure Eight and CrowdFlower: the full report, and the JSON report."""

from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.tables import ITEM, TIME, WORKER, Builder, Cell, Key, Records, Table, content_cells
from tcrowd_desktop.exchange.tools.common import answer_of, sort_out_free_text

_STATED = {"_unit_id": Use.ITEM, "_worker_id": Use.WORKER, "_created_at": Use.TIME}
_UNTRUSTED = "untrusted judgment"


def recognises(records: Records) -> bool:
    names = records.names
    is_report = "_unit_id" in names and bool({"_worker_id", "_trusted_judgments"} & names)
    return is_report or {"results", "data", "job_id"} <= names


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    if "results" in records.names and "_unit_id" not in records.names:
        for line, unit in records.rows:
            _add_unit(built, line, unit)
        return sort_out_free_text(built.table())
    if "_worker_id" not in records.names and choices.content == "answers" and not choices.worker:
        raise InputError(
            f"{records.origin.name} is Appen's aggregated report, which names no workers; download the full report, "
            "or import this one as something else (--as items, gold or predictions)."
        )
    for line, row in records.rows:
        if fold(row.get("_tainted", "")) == "true":
            built.left_out[_UNTRUSTED] += 1
        else:
            built.add(line, {(Use.IGNORE, name): answer_of(value, built) for name, value in row.items()})
    stated = {name: Use.IGNORE for name in records.names if name.endswith(("_gold_reason", ":confidence"))}
    stated |= {name: Use.HIDDEN for name in records.names if name.removeprefix("orig_") in records.names - {name}}
    stated |= {
        name: Use.ANSWER for name in records.names if f"{name}_gold" in records.names and "_worker_id" in records.names
    }
    return built.table(stated=stated | _STATED)  # nothing else marks which columns are inputs


def _add_unit(built: Builder, line: int, unit: dict[str, Any]) -> None:
    data = unit["data"]
    gold = [name for name in data if name.endswith("_gold")]
    own = [name for name in data if name.startswith("_") or name.endswith(("_gold", "_gold_reason"))]
    item: dict[Key, Cell] = {ITEM: str(unit["id"])} | content_cells(data, but=own)
    built.add(line, item | {(Use.GOLD, name.removesuffix("_gold")): answer_of(data[name], built) for name in gold})
    for judgment in unit["results"].get("judgments") or []:
        if judgment.get("tainted") or judgment.get("rejected"):
            built.left_out[_UNTRUSTED] += 1
            continue
        cells = {(Use.ANSWER, name): answer_of(value, built) for name, value in judgment["data"].items()}
        built.add(line, item | cells | {WORKER: str(judgment["worker_id"]), TIME: judgment.get("created_at") or ""})
