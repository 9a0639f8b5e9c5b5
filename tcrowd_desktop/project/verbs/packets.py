"""Hand-outs as workbooks, for workers with no network."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from tcrowd_desktop.domain.encoding import parse, says_not_applicable
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.kinds import Storage, Stored
from tcrowd_desktop.domain.layout import MEDIA_TYPES
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.domain.values import MARKS, fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange.packet import MOST_ITEMS, is_packet
from tcrowd_desktop.exchange.packet.blinding import Blinding, make_alias
from tcrowd_desktop.exchange.packet.reading import FilledPacket, FilledRow, read_packet
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.forms import SKIP_REASONS
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.answering import (
    close_ruled_out,
    find_disclosed_changes,
    guidelines,
    item_id_of,
    open_queue,
    ruled_out,
    store_answers,
    store_field_order,
    store_skips,
    worker_id_of,
)
from tcrowd_desktop.project.verbs.media import load_item, media_folders, shared_media
from tcrowd_desktop.project.verbs.notes import item_notes
from tcrowd_desktop.project.verbs.packet_labels import SPLIT_LABEL, translate_packet
from tcrowd_desktop.store import (
    answers,
    field_index,
    handouts,
    past_answers,
    provenance,
    queues,
    state,
)
from tcrowd_desktop.store.values import StoredQuestion, from_file, stored_questions, to_file

__all__ = ["Packed", "Returned", "export_packet", "is_packet", "return_packet"]

_ORIGIN = "packet"
_LACKS = "sound, video, text that is too long for a row, or pictures that are missing or outside the allowed folders"
_UNDONE = "; if an import was undone since, redo it first"


@dataclass(frozen=True)
class Packed:
    path: Path
    items: int
    incomplete: int  # fields that the packet cannot show whole
    left_out: tuple[str, ...] = ()  # questions that cannot be answered in a workbook

    def __str__(self) -> str:
        lacks = f" It lacks {counted(self.incomplete, 'field')}, whole or in part: {_LACKS}." if self.incomplete else ""
        left_out = f" It leaves out {_only_on_the_page(self.left_out)}." if self.left_out else ""
        return f"Wrote {counted(self.items, 'item')} to {self.path.name}.{lacks}{left_out}"


def _only_on_the_page(questions: Sequence[str]) -> str:
    return f"{' and '.join(map(quoted, questions))}: spans and boxes can be given only on the answering page"


@dataclass
class Returned:
    worker: str
    answers: int = 0
    changed: int = 0
    present: int = 0
    skipped: int = 0  # tasks
    problems: list[str] = field(default_factory=list)  # all that was left out, and why

    def __str__(self) -> str:
        added = f"{counted(self.answers, 'new answer')}, {self.changed:,} changed, {self.present:,} already present"
        rest = f"; {counted(len(self.problems), 'problem')}" if self.problems else ""
        return f"{self.worker}: {added}, {self.skipped:,} skipped{rest}."


def export_packet(services: Services, worker: str, path: str | Path, progress: Progress | None = None) -> Packed:
    """Write the worker's open tasks as an Excel workbook."""
    from tcrowd_desktop.exchange.packet.writing import Packet, Row, SheetColumn, write_packet

    path = Path(path)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path.name} must end in .xlsx.")
    with services.file.read() as tx:
        queue, asked = open_queue(tx, worker), stored_questions(tx.db)
        if not queue:
            raise InputError(f"Nothing is handed out to {quoted(worker)}; hand out tasks first.")
        left_out = tuple({q.name: q for queued in queue for q in queued.questions if not q.codec.fits_a_cell})
        if not (queue := [queued for queued in queue if any(q.codec.fits_a_cell for q in queued.questions)]):
            raise InputError(f"{quoted(worker)} is only asked {_only_on_the_page(left_out)}.")
        if len(queue) > MOST_ITEMS:
            raise InputError(f"A packet holds up to {MOST_ITEMS:,} items, and {quoted(worker)} has {len(queue):,}.")
        _keep_unreturned(tx, path)
        items = [(item_id_of(tx, q.key), load_item(tx, q.key), item_notes(tx, worker, q.key)) for q in queue]
        project_id, worker_id = state.project_id(tx.db), worker_id_of(tx, worker)
        handout = queues.open_handout(tx.db, worker_id)
        folders, project_guidelines = media_folders(tx), guidelines(tx)
        blinding = _load_blinding(tx, asked.values())
    rows, incomplete = [], 0
    for queued, (item_id, item, notes) in zip(queue, items, strict=True):
        fields, lacking = _shown(item, folders)
        letters = blinding.assign_letters(item_id, worker_id)
        fields = blinding.blind_fields(fields, letters) | blinding.describe_subsets(queued.questions, letters)
        fields |= {"Note for you": "\n".join(notes)} if notes else {}
        question_ids = frozenset(asked[q.name].id for q in queued.questions if q.codec.fits_a_cell)
        rows.append(Row(item_id, fields, question_ids, letters))
        incomplete += lacking
    used, stored = frozenset().union(*(row.asked for row in rows)), list(asked.values())
    ordered = [stored[q] for _, parts in whole_questions([each.question for each in stored]) for q in parts]
    columns = []
    for column in (column for column in ordered if column.id in used):
        question = blinding.blind_conditions(column.question)
        choices, compared = blinding.list_choices(question, question.labels), blinding.list_labels(question)
        columns.append(SheetColumn(column.id, question, column.label_ids.tolist(), _hint(question), choices, compared))
    due = datetime.fromtimestamp(min(queued.deadline for queued in queue))
    heading = f"{services.file.path.stem}: tasks for {worker}, due {due:%a %d %b %Y, %H:%M}"
    advice = f"This workbook leaves out {_only_on_the_page(left_out)}.\n" * bool(left_out) + project_guidelines
    packet = Packet(project_id, worker_id, worker, handout, heading, advice, SKIP_REASONS, columns, rows)
    return Packed(path, len(rows), incomplete + write_packet(packet, path, progress or Progress()), left_out)


def _load_blinding(tx: Transaction, questions: Iterable[StoredQuestion]) -> Blinding:
    return Blinding([stored.question for stored in questions], field_index.list_comparable_fields(tx.db))


def _keep_unreturned(tx: Transaction, path: Path) -> None:
    if not is_packet(path):
        return
    try:
        packet = read_packet(path)
        worker = queues.name_today(tx.db, packet.worker_id, packet.handout)
        is_safe = not packet.rows
        if packet.rows and worker and packet.project_id == state.project_id(tx.db):
            packet, asked = _as_of_today(tx, packet, worker)
            is_safe = all(_was_returned(tx, packet, row, asked) for row in packet.rows)
    except InputError:
        is_safe = False
    if not is_safe:
        raise InputError(
            f"{path.name} is a filled packet with answers that the project does not have; return it first, or choose "
            "another name."
        )


def _was_returned(tx: Transaction, packet: FilledPacket, row: FilledRow, asked: Mapping[int, StoredQuestion]) -> bool:
    item, worker = row.item or 0, packet.worker_id
    known = [(q, value) for q, (value, _) in answers.current(tx.db, item, worker).items()]
    known += [(q, value) for q, value, _ in queues.corrected(tx.db, item, worker)]
    given = {(q, from_file(tx.db, asked[q], value)) for q, value in known}
    if not row.cells:
        return bool(row.skip) and queues.has_skipped(tx.db, item, worker)
    return all(q in asked and (q, _parsed(asked[q], cell, packet, row)) in given for q, cell in row.cells.items())


def return_packet(services: Services, path: str | Path) -> Returned:
    """Store all that is usable in a filled packet, however late, and list the rest."""
    path = Path(path)
    packet = read_packet(path)
    with services.file.read() as tx:
        if packet.project_id != state.project_id(tx.db):
            raise InputError(f"{path.name} is a packet from another project.")
        worker = queues.name_today(tx.db, packet.worker_id, packet.handout)
    if worker is None:
        raise InputError(f"{path.name} was made for {quoted(packet.worker)}, who is not in this project{_UNDONE}.")
    returned = Returned(worker, problems=[f"The column {quoted(title)} is missing." for title in packet.lost_headers])
    with services.file.write(undo=False) as tx:
        packet, asked = _as_of_today(tx, packet, worker)
        field_names = {make_alias(name): name for name in field_index.list_comparable_fields(tx.db)}
        for row in _unambiguous(packet.rows, returned):
            try:
                field_order = [field_names[alias] for alias in row.aliases.values() if alias in field_names]
                _take(tx, packet, row, asked, field_order, returned)
            except InputError as error:
                returned.problems.append(f"Row {row.line}: {error}")
        if returned.answers or returned.changed or returned.skipped:
            handouts.close_finished(tx.db, packet.worker_id)
            stored = counted(returned.answers + returned.changed, "answer")
            tx.record(f"Returned a packet with {stored}", worker=worker)
    return returned


def _as_of_today(tx: Transaction, packet: FilledPacket, worker: str) -> tuple[FilledPacket, dict[int, StoredQuestion]]:
    """The packet, with a worker and labels that were merged leading to their successors; and the questions by id."""
    questions_by_id = {stored.id: stored for stored in stored_questions(tx.db).values()}
    return replace(
        translate_packet(tx.db, packet, questions_by_id), worker_id=worker_id_of(tx, worker)
    ), questions_by_id


def _take(
    tx: Transaction,
    packet: FilledPacket,
    row: FilledRow,
    questions_by_id: Mapping[int, StoredQuestion],
    field_order: Sequence[str],
    returned: Returned,
) -> None:
    item, worker = row.item or 0, packet.worker_id
    handed = queues.handed(tx.db, item, worker)
    if not handed:
        raise InputError(f"its number is not that of an item handed to this worker{_UNDONE}.")
    if not row.cells and not row.skip:
        raise InputError("it has a comment, but no answer and no reason to skip.")
    current, stamps = answers.current(tx.db, item, worker), queues.stamps(tx.db, item, worker)
    corrected, imported = queues.corrected(tx.db, item, worker), provenance.undoable(tx.db, item, worker)
    set_aside = past_answers.find_set_aside(tx.db, item, worker)
    again = {question for question, old in set_aside.items() if packet.handout <= old.newest_handout}
    elsewhere = {q for q, (_, source) in stamps.items() if source != _ORIGIN}
    values, new, problems = {}, {}, []
    for question, cell in _with_unticked(row, questions_by_id, handed - elsewhere).items():
        try:
            if question not in questions_by_id:
                raise InputError(f"{quoted(cell)} answers a question or an option that has been removed or split.")
            if question not in handed:
                raise InputError(f"{quoted(cell)} answers a question that was not asked.")
            if question not in again:
                values[question] = to_file(
                    tx.db, questions_by_id[question], _parsed(questions_by_id[question], cell, packet, row)
                )
        except InputError as error:
            problems.append(str(error))
    for question in find_disclosed_changes(tx, item, worker, values):
        del values[question]
        problems.append(
            f"the right answer to {quoted(questions_by_id[question].question.name)} has been shown to this worker."
        )
    by_name = {each.question.name: each for each in questions_by_id.values()}
    for question in (out := ruled_out(tx, by_name, values)) & values.keys() & row.cells.keys():
        child = questions_by_id[question].question
        # The worker cannot know which letter satisfies a condition, so such a value is dropped without a problem.
        parent_ids = [by_name[name].id for name in child.only_if if name in by_name]
        depends_on_letter = any(_is_letter(packet, row, parent_id) for parent_id in parent_ids)
        if values[question] != NOT_APPLICABLE and not depends_on_letter:
            problems.append(f"the question {quoted(child.name)} is asked only if {_condition(child)}; leave it blank.")
    for question, value in (values := {q: value for q, value in values.items() if q not in out}).items():
        if question not in current or (question in imported and current[question][0] == value):
            new[question] = value
        elif current[question][0] == value and row.comment in ("", current[question][1]):
            returned.present += 1
        elif question in imported or question in elsewhere or (question, value, row.comment) in corrected:
            name = quoted(questions_by_id[question].question.name)
            problems.append(f"the question {name} has another answer from this worker since, which is kept.")
        else:
            new[question] = value
    returned.problems += [f"Row {row.line}: {problem}" for problem in problems]
    if store_answers(tx, item, worker, new, None, _ORIGIN, row.comment):
        for question in new:
            store_field_order(tx, item, worker, question, questions_by_id[question].question, field_order)
        standing = {q: value for q, value in values.items() if q in new or current[q][0] == value}
        close_ruled_out(tx, item, worker, by_name, standing, handed)
    changed = sum(question in current and question not in imported for question in new)
    returned.answers += len(new) - changed
    returned.changed += changed
    if row.skip:
        blank = [question for question in row.blank if question not in out | again]
        returned.skipped += store_skips(tx, item, worker, blank, ": ".join(filter(None, (row.skip, row.comment))))


def _with_unticked(row: FilledRow, asked: Mapping[int, StoredQuestion], open_: Collection[int]) -> dict[int, str]:
    """An option left blank beside a filled one means no, or shares its "not applicable"."""
    rest: dict[str, str] = {}
    for question, cell in ((asked[q].question, cell) for q, cell in row.cells.items() if q in asked):
        if question.tick_set and rest.get(question.tick_set) != "no":
            rest[question.tick_set] = cell if says_not_applicable(question, cell) else "no"
    sets = {q: asked[q].question.tick_set for q in row.blank if q in open_}
    return {q: rest[name] for q, name in sets.items() if name in rest} | row.cells


def _is_blind(packet: FilledPacket, question_id: int) -> bool:
    return any(question_id == compared_id for compared_id, _ in packet.compared_labels)


def _is_letter(packet: FilledPacket, row: FilledRow, question_id: int) -> bool:
    return _is_blind(packet, question_id) and fold(row.cells.get(question_id, "")) in row.aliases


def _parsed(stored: StoredQuestion, cell: str, packet: FilledPacket, row: FilledRow) -> Stored:
    if is_letter := _is_letter(packet, row, stored.id):
        label = packet.compared_labels.get((stored.id, row.aliases[fold(cell)]))
    else:
        cell = "yes" if stored.question.tick_set and fold(cell) in MARKS else cell
        label = packet.labels.get((stored.id, fold(cell)))
    if label == SPLIT_LABEL:
        raise InputError(f"{quoted(cell)} has been split into several labels since; the task stays open.")
    if label is not None and label in stored.label_ids:
        return float(stored.label_ids.tolist().index(label))  # whatever it has been renamed to
    # A compared field may itself be named "A", so a blind question is never parsed by label name.
    if is_letter or (_is_blind(packet, stored.id) and not says_not_applicable(stored.question, cell)):
        raise InputError(f"{quoted(cell)} is not a choice of the question {quoted(stored.question.name)} in this row.")
    return parse(stored.question, cell)


def _unambiguous(rows: Sequence[FilledRow], returned: Returned) -> list[FilledRow]:
    """One row per item. Copies of a row that disagree are all left out."""
    by_item: dict[int, list[FilledRow]] = {}
    for row in rows:
        by_item.setdefault(row.item or -row.line, []).append(row)
    kept = []
    for first, *copies in by_item.values():
        if all((copy.cells, copy.skip) == (first.cells, first.skip) for copy in copies):
            kept.append(first)
        else:
            lines = " and ".join(str(row.line) for row in (first, *copies))
            returned.problems.append(f"Rows {lines} have one number but different answers.")
    return kept


def _shown(item: Item, folders: Sequence[Path]) -> tuple[dict[str, str | Path], int]:
    """An item's fields for a packet, and how many of them it has to do without."""
    shown: dict[str, str | Path] = {}
    lacking = 0
    for each in item.shown_fields():
        shown[each.name] = item.fields[each.name]
        if each.type in MEDIA_TYPES:
            picture = shared_media(item, each.name, folders) if each.type == "image" else None
            shown[each.name] = picture or f"(This {each.type} is not in the packet.)"
            lacking += picture is None
    return shown or {"item": item.key}, lacking


def _condition(question: Question) -> str:
    return " and ".join(f"{name} is {' or '.join(labels)}" for name, labels in question.only_if.items())


def _hint(question: Question) -> str:
    ways = {
        Storage.NUMBER: f"A number {question.range_text}".strip() + f" ({question.unit})" * bool(question.unit),
        Storage.LABEL: "Type x if it applies" if question.tick_set else "Choose from the list",
        Storage.DOCUMENT: "Type the text",
    }
    hint = f"Only if {_condition(question)}. " * bool(question.only_if) + ways[question.codec.storage]
    return hint + f', or "{NOT_APPLICABLE_TEXT}"' * question.optional + "."
