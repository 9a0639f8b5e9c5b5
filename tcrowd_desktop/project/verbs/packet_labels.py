"""Translates a filled packet, which was written at some earlier time, to today's labels and options."""

from collections.abc import Mapping
from dataclasses import replace

from tcrowd_desktop.domain.values import MARKS, fold
from tcrowd_desktop.exchange.packet.blinding import make_alias
from tcrowd_desktop.exchange.packet.reading import FilledPacket, FilledRow
from tcrowd_desktop.project.importing import renaming
from tcrowd_desktop.store import former_names, successors
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.values import StoredQuestion

SPLIT_LABEL = 0  # in place of the id of a label that was split after the packet was written


def translate_packet(db: Database, packet: FilledPacket, questions: Mapping[int, StoredQuestion]) -> FilledPacket:
    """`questions` are by id."""
    new_ids = successors.load(db, "label")
    labels, compared_labels = (
        {key: new_ids.get(id_, id_) or SPLIT_LABEL for key, id_ in label_ids.items()}
        for label_ids in (packet.labels, packet.compared_labels)
    )
    for id_, stored in questions.items():  # merges that were made before format version 3 are known by name only
        ids = dict(zip(stored.question.labels, stored.label_ids.tolist(), strict=True))
        valid_ids = {*ids.values(), SPLIT_LABEL}
        for former, name in renaming.successors(db, former_names.labels(id_), ids).items():
            if labels.get((id_, former)) not in valid_ids:
                labels[id_, former] = ids[name]
            if compared_labels.get(key := (id_, make_alias(former)), SPLIT_LABEL) not in valid_ids:
                compared_labels[key] = ids[name]
    labels |= dict.fromkeys(_find_narrowed_labels(db, packet, labels, questions), SPLIT_LABEL)
    option_ids = successors.load(db, "question")
    rows = [_follow_merged_options(row, option_ids) for row in packet.rows] if option_ids else packet.rows
    return replace(packet, labels=labels, compared_labels=compared_labels, rows=rows)


def _find_narrowed_labels(
    db: Database, packet: FilledPacket, labels: Mapping[tuple[int, str], int], questions: Mapping[int, StoredQuestion]
) -> list[tuple[int, str]]:
    """The keys of the labels and ticks that kept their names through a split which the packet predates."""
    narrowed_labels, keys = successors.load_narrowed(db, "label"), []
    for key, label in labels.items():
        if label in narrowed_labels and key[0] in questions:
            packet_ids = [id_ for (question, _), id_ in packet.labels.items() if question == key[0]]
            if successors.predates_split(narrowed_labels[label], packet_ids, questions[key[0]].label_ids):
                keys.append(key)
    for option, first_new_id in successors.load_narrowed(db, "question").items():
        if option in questions:
            tick_set = questions[option].question.tick_set
            current_ids = [id_ for id_, stored in questions.items() if stored.question.tick_set == tick_set]
            if successors.predates_split(first_new_id, (question for question, _ in packet.labels), current_ids):
                keys.append((option, "yes"))
    return keys


def _follow_merged_options(row: FilledRow, new_ids: Mapping[int, int | None]) -> FilledRow:
    """A merged option is ticked if any of the cells that it replaces is."""
    cells = {question: cell for question, cell in row.cells.items() if not new_ids.get(question)}
    for question, cell in row.cells.items():
        if (target := new_ids.get(question)) and (fold(cell) in MARKS or target not in cells):
            cells[target] = cell
    blank = {new_ids.get(question) or question for question in row.blank} - cells.keys()
    return replace(row, cells=cells, blank=sorted(blank))
