"""Giving a plain table the reading that explains it best, and noting a rival that does nearly as well."""

import shlex
from collections.abc import Sequence

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import (
    LONG,
    QUESTION_COLUMNS,
    SURVEY,
    WORKER_COLUMNS,
    Alternative,
    ImportChoices,
    Use,
)
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange.guessing.column_rules import OWN_COLUMNS, SAME_FOR_EVERY_WORKER
from tcrowd_desktop.exchange.guessing.key_rules import header_strength
from tcrowd_desktop.exchange.guessing.matrices import counts_votes
from tcrowd_desktop.exchange.guessing.model import Familiar, Reading, Shape, TableProfile
from tcrowd_desktop.exchange.guessing.readings import ranked
from tcrowd_desktop.exchange.guessing.samples import count, joint
from tcrowd_desktop.exchange.guessing.vocabulary import HIDDEN_PREFIX, PRESENTATION_COLUMNS, meaning
from tcrowd_desktop.exchange.tables import Table

_CLOSE = 2  # in the rules' strengths: a lead of less than one hint
_LAYOUTS = {Shape.COLUMN_PER_WORKER: WORKER_COLUMNS, Shape.ROW_PER_WORKER: SURVEY}


def guess(tables: Sequence[Table], choices: ImportChoices, familiar: Familiar) -> None:
    """Fill in the content, layout and roles of tables that share a header."""
    if not tables[0].columns:
        raise InputError(f"{tables[0].origin.name} has no columns.")
    _state_own_export(tables[0], choices)
    profile = TableProfile(tables, choices, familiar)
    readings = ranked(profile)
    if not readings:
        raise InputError(f"{tables[0].origin.name} does not fit that layout and those roles (--layout, --role).")
    best, keys = readings[0], readings[0].keys
    if best.shape is Shape.COLUMN_PER_WORKER and not profile.layout and counts_votes(best.having(Use.ANSWER)):
        raise InputError(
            f"The numbers in each row of {tables[0].origin.name} add up to the same total, so they count votes and do "
            "not say who gave them. Import the single answers, or say that the columns are workers (--layout "
            "worker-columns)."
        )
    for table in tables:
        table.content, table.layout = best.content, profile.layout or _layout(best)
        for column, sample in zip(table.columns, profile.samples, strict=True):
            found = best.roles.get(sample)
            column.use, column.reason = (found.use, found.reason) if found else (keys[sample], "")
            column.worker, column.question = best.crossed.get(sample, ("", ""))
            is_shown = meaning(sample.name)[0] is Use.CONTENT or sample.is_content or sample.words >= 5
            column.shown = column.use is Use.ITEM and is_shown
    if steady := [quoted(s.name) for s, found in best.roles.items() if found.reason == SAME_FOR_EVERY_WORKER]:
        tables[0].notes.append(
            f"Workers never differ on {', '.join(steady[:20])}, so that is taken as the items' content and not as "
            "answers (--role COLUMN=answer)."
        )
    if rival := _rival(profile, readings):
        tables[0].alternatives = [_alternative(profile, best), _alternative(profile, rival)]


def _state_own_export(table: Table, choices: ImportChoices) -> None:
    headers = {column.name: fold(column.name) for column in table.columns}
    exact_headers = set(headers.values())  # beside `worker_role`, a column "Worker role" is an item's field
    for name, header in headers.items():
        if header.replace(" ", "_") not in exact_headers:
            headers[name] = header.replace(" ", "_")
    if {"origin", "worker_role", "definition"} <= set(headers.values()):
        for column in table.columns:
            field = Use.HIDDEN if column.name.startswith(HIDDEN_PREFIX) else Use.CONTENT
            use = OWN_COLUMNS.get(headers[column.name], field)
            is_wanted = choices.content != "items" or use in (Use.ITEM, Use.GROUP, field)
            table.stated[column.name] = use if is_wanted else Use.IGNORE
    # Also where the table is `project.answers()`, or an export whose other columns were deleted.
    table.stated |= {name: Use.IGNORE for name, header in headers.items() if header in PRESENTATION_COLUMNS}


def _layout(reading: Reading) -> str:
    is_long = reading.question or len(reading.having(Use.ANSWER)) == 1
    return _LAYOUTS.get(reading.shape, LONG if is_long else QUESTION_COLUMNS)


def _rival(profile: TableProfile, readings: list[Reading]) -> Reading | None:
    best = readings[0]
    others = [each for each in readings[1:] if each.having(Use.ANSWER, Use.TICKS) and _differ(profile, best, each)]
    if best.content != "answers" or not others:
        return None
    # Workers' habits can look like agreement, so only a header or the user can make the rows workers, or make the
    # workers outnumber the items.
    unnamed = all(key not in profile.given and header_strength(key, use) <= 0 for key, use in best.keys.items())
    is_crowded = best.worker and best.items and best.worker.n_distinct > best.items[0].n_distinct
    is_bold = (
        best.worker
        and unnamed
        and (is_crowded or (best.shape is Shape.ROW_PER_WORKER and not (profile.layout or profile.is_form)))
    )
    return others[0] if is_bold or best.score - others[0].score < _CLOSE else None


def _differ(profile: TableProfile, first: Reading, second: Reading) -> bool:
    """Two names for the same items or workers, such as an id and an address, are one reading."""
    if first.shape is not second.shape:
        return second.shape is not Shape.NO_WORKER
    if first.shape is not Shape.WORKER_IN_A_COLUMN:
        return False
    pairs = [(profile.item(first), profile.item(second)), (profile.group(first.worker), profile.group(second.worker))]
    return any(count(joint(a, b)) > 1.05 * min(count(a), count(b)) for a, b in pairs)


def _alternative(profile: TableProfile, reading: Reading) -> Alternative:
    answers, rows = reading.having(Use.ANSWER, Use.TICKS), max(len(table.lines) for table in profile.tables)
    items = reading.items[0].n_distinct if reading.items else rows
    workers = reading.worker.n_distinct if reading.worker else len(profile.tables)
    if reading.shape is Shape.COLUMN_PER_WORKER:
        workers = len({reading.crossed.get(sample, (sample,))[0] for sample in answers})
    elif reading.shape is Shape.ROW_PER_WORKER:
        items, workers = len(answers), workers if reading.worker else rows
    counts = {"item": items, "worker": workers, "answer": sum(sample.n_filled for sample in answers)}
    roles, layout = {sample.name: use for sample, use in reading.keys.items()}, _layout(reading)
    ways = [f"{quoted(name)} as the {use}" for name, use in roles.items()]
    ways += {WORKER_COLUMNS: ["a column per worker"], SURVEY: ["a column per item"]}.get(layout, [])
    options = [f"--layout {layout}", *(f"--role {shlex.quote(f'{name}={use}')}" for name, use in roles.items())]
    summary = f"{', '.join(counted(n, noun) for noun, n in counts.items())}, with {' and '.join(ways) or 'no keys'}"
    return Alternative(summary, layout, roles, " ".join(options))
