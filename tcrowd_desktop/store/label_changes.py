"""Carries the merge, split or deletion of a label through all of its `dependants`.

Each function takes the question as it was before the change. The labels that replace the removed one must exist.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, NOT_APPLICABLE_TEXT
from tcrowd_desktop.store import disclosures, documents, models, questions, successors
from tcrowd_desktop.store.database import Database, id_list
from tcrowd_desktop.store.dependants import CURRENT_VALUE_TABLES, MODEL_VALUE_TABLES, VALUE_TABLES
from tcrowd_desktop.store.values import StoredQuestion

_IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Option:
    """One option of a tick list: the ids of its yes/no question, and of that question's two labels."""

    id: int
    no: int
    yes: int

    @classmethod
    def from_part(cls, part: StoredQuestion) -> Option:
        return cls(part.id, *part.label_ids.tolist())


def merge_labels(db: Database, stored: StoredQuestion, targets: Mapping[int, int]) -> None:
    """`targets` maps each removed label id to the id that it is merged into."""
    if targets:
        _remove_labels(db, stored, targets)
        _replace_in_conditions(db, {source: [target] for source, target in targets.items()})
        _merge_probabilities(db, stored.id, targets)
        successors.record(db, "label", targets)


def split_label(db: Database, stored: StoredQuestion, label: int, targets: Sequence[int]) -> None:
    """The caller has set aside the answers with `label`, and released the operator's values with it.
    `label` may be one of `targets`."""
    values = list(_format_values(db, stored, [label]))
    for table in MODEL_VALUE_TABLES:
        db.execute(f"DELETE FROM {table.name} WHERE question = ? AND value {_IN_LIST}", stored.id, id_list(values))
    _replace_in_conditions(db, {label: targets})
    if label in targets:
        successors.record_narrowing(db, "label", label, set(targets).difference(stored.label_ids.tolist()))
    else:
        successors.record(db, "label", {label: None})
        delete_labels(db, stored, [label])


def delete_labels(db: Database, stored: StoredQuestion, labels: Collection[int]) -> None:
    """A value that is one of `labels` is deleted, and a document loses its entries with one of them."""
    if labels:
        _convert_history_to_text(db, stored.id, _format_values(db, stored, labels))
        _remove_labels(db, stored, dict.fromkeys(labels))
        _replace_in_conditions(db, dict.fromkeys(labels, ()))


def merge_option(db: Database, part: StoredQuestion, target: Option) -> None:
    """Afterwards, `target` is ticked wherever it or `part` was."""
    source = Option.from_part(part)
    ticked = f"question = {source.id} AND value = {source.yes}"
    unticked = f"question = {target.id} AND value = {target.no}"
    _release_overruled_results(db, source, target)
    _release_overruled_results(db, target, source)
    for table in CURRENT_VALUE_TABLES:
        name, key = table.name, table.key
        # The ticked row is moved and not copied, so that undo cannot bring back a tick that was corrected since.
        db.execute(
            f"DELETE FROM {name} WHERE question = {target.id} AND ({key}) IN (SELECT {key} FROM {name} WHERE {ticked})"
        )
        if column := table.probability_column:
            same_key = " AND ".join(f"other.{key_column} = {name}.{key_column}" for key_column in key.split(", "))
            factor = f"SELECT other.{column} FROM {name} other WHERE other.question = {source.id} AND {same_key}"
            db.execute(f"UPDATE {name} SET {column} = {column} * ifnull(({factor}), 1) WHERE {unticked}")
        db.execute(
            f"""UPDATE OR IGNORE {name} SET question = {target.id},
                value = CASE value WHEN {source.yes} THEN {target.yes} WHEN {source.no} THEN {target.no} ELSE value END
                WHERE question = {source.id}"""
        )
    db.execute(
        f"""UPDATE handout_task AS t SET question = {target.id} WHERE question = {source.id} AND NOT EXISTS (
                SELECT 1 FROM handout_task o CROSS JOIN handout h ON h.id = o.handout
                WHERE o.item = t.item AND o.question = {target.id} AND (o.handout = t.handout
                      OR h.state = 'open' AND h.worker = (SELECT worker FROM handout WHERE id = t.handout)))"""
    )
    db.execute(f"UPDATE OR IGNORE skip SET question = {target.id} WHERE question = {source.id}")
    disclosures.copy_question(db, source.id, target.id)
    _replace_in_conditions(db, {source.yes: [target.yes]})
    successors.record(db, "question", {source.id: target.id})
    delete_option(db, part, target.id)


def _release_overruled_results(db: Database, option: Option, other: Option) -> None:
    """A "no" that settles `option` alone also settles the merged option, unless half of the answers tick `other`."""
    ticked_items = (
        f"SELECT item FROM answer WHERE question = {other.id} GROUP BY item HAVING avg(value = {other.yes}) >= 0.5"
    )
    for name in (table.name for table in VALUE_TABLES if table.is_result):
        db.execute(
            f"""DELETE FROM {name} WHERE question = {option.id} AND value = {option.no} AND item IN ({ticked_items})
                AND item NOT IN (SELECT item FROM {name} WHERE question = {other.id})"""
        )


def split_option(db: Database, part: StoredQuestion, targets: Sequence[Option], new_ids: Collection[int]) -> None:
    """The caller has set aside the answers that tick `part`, and released the operator's values that do.
    Those of `targets` that are in `new_ids` become unticked wherever `part` is."""
    source = Option.from_part(part)
    for table in MODEL_VALUE_TABLES:
        db.execute(
            f"""DELETE FROM {table.name} WHERE question IN (SELECT id FROM question WHERE tick_set = ?)
                AND ({table.key}) IN (SELECT {table.key} FROM {table.name} WHERE question = ? AND value = ?)""",
            *(part.question.tick_set, source.id, source.yes),
        )
    for table in CURRENT_VALUE_TABLES:
        sql = "SELECT group_concat(name) FROM pragma_table_info(?) WHERE name NOT IN ('id', 'question', 'value')"
        columns = db.value(sql, table.name)
        db.execute_many(
            f"""INSERT INTO {table.name} (question, value, {columns})
                SELECT ?, iif(value = {source.no}, ?, value), {columns}
                FROM {table.name} WHERE question = {source.id}""",
            [(target.id, target.no) for target in targets if target.id in new_ids],
        )
    db.execute_many(  # whoever is still to be asked about `part` is asked about what replaces it
        f"""INSERT INTO handout_task (handout, item, question, gain, ruled_out)
            SELECT handout, item, ?, gain, ruled_out FROM handout_task WHERE question = {source.id}""",
        zip(new_ids),
    )
    db.execute_many(
        f"""INSERT INTO skip (item, question, worker, reason, time)
            SELECT item, ?, worker, reason, time FROM skip WHERE question = {source.id}""",
        zip(new_ids),
    )
    _replace_in_conditions(db, {source.yes: [target.yes for target in targets]})
    for new_id in new_ids:
        disclosures.copy_question(db, source.id, new_id)
    if source in targets:
        successors.record_narrowing(db, "question", source.id, new_ids)
    else:
        successors.record(db, "question", {source.id: None})
        delete_option(db, part, targets[0].id)


def delete_option(db: Database, part: StoredQuestion, history_question: int) -> None:
    """Its past answers are kept as text, under `history_question`, which is another option of the same tick list."""
    option, name = Option.from_part(part), part.question.tick_option
    texts = {option.yes: name, option.no: f"not {name}", NOT_APPLICABLE: NOT_APPLICABLE_TEXT}
    _convert_history_to_text(db, part.id, texts)
    db.execute("UPDATE past_answer SET question = ? WHERE question = ?", history_question, part.id)
    _replace_in_conditions(db, {option.yes: ()})
    questions.remove(db, part.id)


def _format_values(db: Database, stored: StoredQuestion, labels: Collection[int]) -> dict[int, str]:
    """Maps each stored value that is or contains one of `labels` to its display text."""
    question = stored.question
    if question.codec.storage is not Storage.DOCUMENT:
        names = dict(zip(stored.label_ids.tolist(), question.labels, strict=True))
        return {label: names[label] for label in labels}
    texts = {id_: text for label in labels for id_, text in documents.with_label(db, stored.id, label).items()}
    named_texts = documents.with_names(question, stored.label_ids, list(texts.values()))
    return {id_: question.show(0, [text]) for id_, text in zip(texts, named_texts, strict=True)}


def _convert_history_to_text(db: Database, question: int, texts: Mapping[int, str] | Mapping[float, str]) -> None:
    rows = db.execute("SELECT id, value FROM past_answer WHERE question = ? AND text ISNULL", question).fetchall()
    sql = "UPDATE past_answer SET text = ?, value = 0 WHERE id = ?"
    db.execute_many(sql, [(texts[value], id_) for id_, value in rows if value in texts])


def _remove_labels(db: Database, stored: StoredQuestion, targets: Mapping[int, int | None]) -> None:
    new_values = targets
    if stored.question.codec.storage is Storage.DOCUMENT:
        new_values = documents.replace_labels(db, stored.id, stored.question, targets)
    db.execute("CREATE TEMP TABLE value_map (old_value REAL PRIMARY KEY, new_value INTEGER) WITHOUT ROWID")
    db.execute_many("INSERT INTO value_map VALUES (?, ?)", new_values.items())
    mapped_rows = f"question = {stored.id} AND value IN (SELECT old_value FROM value_map)"
    for table in VALUE_TABLES:
        if None in new_values.values():
            db.execute(f"DELETE FROM {table.name} WHERE {mapped_rows}")
        else:
            new_value = "SELECT new_value FROM value_map WHERE old_value = value"
            db.execute(f"UPDATE {table.name} SET value = ({new_value}) WHERE {mapped_rows}")
    db.execute("DROP TABLE value_map")
    db.execute_many("DELETE FROM label WHERE id = ?", zip(targets))


def _merge_probabilities(db: Database, question: int, targets: Mapping[int, int]) -> None:
    """A model's probability of a merged label is the sum over the labels that it replaces."""
    sql = "SELECT id, value, score, probabilities FROM prediction WHERE question = ? AND probabilities NOTNULL"
    updates = []
    for id_, value, score, blob in db.execute(sql, question).fetchall():
        totals: dict[int, float] = {}
        for label, probability in np.frombuffer(blob, models.PROBABILITY).tolist():
            target = targets.get(label, label)
            totals[target] = totals.get(target, 0.0) + probability
        best_label = max(totals, key=totals.__getitem__)
        if best_label in targets.values() and totals[best_label] > totals.get(value, 1):
            value = best_label
        new_score = totals.get(value, score) if value in targets.values() else score
        updates.append((value, new_score, models.packed(totals), id_))
    db.execute_many("UPDATE prediction SET value = ?, score = ?, probabilities = ? WHERE id = ?", updates)


def _replace_in_conditions(db: Database, targets: Mapping[int, Sequence[int]]) -> None:
    for id_, only_if in db.execute("SELECT id, only_if FROM question WHERE only_if != '[]'").fetchall():
        labels = [target for label in json.loads(only_if) for target in targets.get(label, [label])]
        db.execute("UPDATE question SET only_if = ? WHERE id = ?", json.dumps(labels), id_)
