"""Qualtrics: a row per response, under up to three rows of headers."""

from tcrowd_desktop.domain.import_choices import SURVEY, ImportChoices, Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.guessing.vocabulary import meaning, squashed
from tcrowd_desktop.exchange.tables import Builder, Records, Table, cell_of
from tcrowd_desktop.exchange.tools.common import fixed, squashed_names

_WHO = ("recipientemail", "externalreference", "externaldatareference", "responseid")  # the first that is filled
_RECORDED = {*_WHO, "startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds", "finished"}
_RECORDED |= {"recordeddate", "recipientlastname", "recipientfirstname", "locationlatitude", "locationlongitude"}
_RECORDED |= {"distributionchannel", "userlanguage"}
_TIMERS = ("First Click", "Last Click", "Page Submit", "Click Count", "_DO")


def recognises(records: Records) -> bool:
    names = squashed_names(records)
    return ("distributionchannel" in names and not names.isdisjoint(_WHO)) or {"responseid", "recordeddate"} <= names


def read(records: Records, choices: ImportChoices) -> Table:
    built = Builder(records.origin)
    for count, (line, row) in enumerate(records.rows):
        facts = fixed(row)
        repeats_header = any(squashed(facts.get(name, "")) == name for name in _RECORDED)
        if count < 2 and (repeats_header or any(text.startswith('{"ImportId"') for text in facts.values())):
            continue
        if fold(facts.get("distributionchannel", "")) in ("preview", "test") or fold(facts.get("status", "")) == "spam":
            built.left_out["preview, test or spam"] += 1
        else:
            built.add(line, {(Use.IGNORE, name): cell_of(value) for name, value in row.items()})
    table = built.table(layout=SURVEY)
    columns = {squashed(column.name): column for column in table.columns}
    table.stated = {c.name: Use.IGNORE for n, c in columns.items() if n in _RECORDED or c.name.endswith(_TIMERS)}
    if "recordeddate" in columns:
        table.stated[columns["recordeddate"].name] = Use.TIME
    named = [column for column in table.columns if meaning(column.name)[0] is Use.WORKER]
    who = [column for column in [*named, *map(columns.get, _WHO)] if column and column.filled.all()]
    table.stated |= {column.name: Use.WORKER for column in who[:1]}
    return table
