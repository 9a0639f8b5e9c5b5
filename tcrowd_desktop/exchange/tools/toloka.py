"""Toloka's assignments from a pool."""

from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.exchange.formats.records import parsed
from tcrowd_desktop.exchange.tables import SKIP, TIME, WORKER, Builder, Cell, Key, Records, Table, content_cells
from tcrowd_desktop.exchange.tools.common import answer_of, fixed, has_prefix, prefixed, sort_out_free_text

_NO_ANSWER = {"rejected": "rejected answer", "expired": "expired task", "active": "unfinished task"}


def recognises(records: Records) -> bool:
    return has_prefix(records, "input:", "assignment:") and has_prefix(records, "output:", "golden:")


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    for line, row in records.rows:
        facts = fixed(prefixed(row, "assignment:"))
        status = facts.get("status", "").lower() or next(
            (s for s in ("rejected", "expired", "skipped") if facts.get(s)), ""
        )
        cells: dict[Key, Cell] = content_cells(prefixed(row, "input:"))
        cells |= {(Use.ITEM, "task_id"): facts.get("taskid", ""), WORKER: facts.get("workerid", "")}
        cells |= {TIME: facts.get("submitted") or facts.get("started", ""), SKIP: "yes" * (status == "skipped")}
        cells |= {(Use.GOLD, name): answer_of(parsed(v), built) for name, v in prefixed(row, "golden:").items()}
        if status in _NO_ANSWER:
            built.left_out[_NO_ANSWER[status]] += 1
        elif status != "skipped":
            cells |= {(Use.ANSWER, name): answer_of(parsed(v), built) for name, v in prefixed(row, "output:").items()}
        built.add(line, cells)
    return sort_out_free_text(built.table(local_keys=True))
