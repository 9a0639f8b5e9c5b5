"""An oracle for the stateful test: what each stored value meant when it was first seen, and must still mean.

A meaning is a set of (label, words). A label is ("label", id), or ("option", id) for a ticked option; `words` is the
text that a span covers. The oracle learns of merges and splits from the test, not from the project.
"""

import json

from tcrowd_desktop.domain.questions import NOT_APPLICABLE

SPLIT = ("split", 0)


class MeaningOracle:
    def __init__(self):
        self.successors = {}  # by removed label: its merge target, SPLIT, or None if it was deleted
        self.first_meanings = {}  # by (table, row id)

    def resolve(self, project, meaning):
        """`meaning` after the label edits that are in effect. A label exists again once its removal is undone."""
        execute = project.file.db.execute
        existing_labels = {*execute("SELECT 'label', id FROM label"), *execute("SELECT 'option', id FROM question")}

        def follow(label):
            return label if label in (*existing_labels, SPLIT, None) else follow(self.successors.get(label))

        return {(follow(label), words) for label, words in meaning if follow(label)}

    def check_rows(self, project):
        for row, (_, meaning) in read_meanings(project).items():
            if row not in self.first_meanings and any(words is None for _, words in meaning):
                continue  # a script has given offsets before the item has a text
            assert meaning == self.resolve(project, self.first_meanings.setdefault(row, meaning)), row


def get_label_keys(project, question_name):
    """The oracle's key of each label of a whole question, by name."""
    snapshot = project.snapshot()
    question, indices = snapshot.whole_question(question_name)
    if question.kind == "ticks":
        keys = [("option", int(snapshot.question_ids[index])) for index in indices]
    else:
        keys = [("label", int(id_)) for id_ in snapshot.label_ids[indices[0]]]
    return dict(zip(question.labels, keys, strict=True))


def get_marked_text(project, key, question):
    item = project.item(key)
    content = {field.name: item.fields[field.name] for field in item.shown_fields()}
    return content.get(question.codec.marked_field(question, content), "")


def compute_entered_meaning(project, key, question, value):
    """The meaning of a value that a worker enters now."""
    labels = get_label_keys(project, question.name)
    if value == "not applicable" or not labels:
        return set()
    if question.kind == "spans":
        text = get_marked_text(project, key, question)
        return {(labels[span["label"]], text[span["start"] : span["end"]] if text else None) for span in value}
    return {(labels[name], "") for name in (value if isinstance(value, list) else [value])}


def read_meanings(project):
    """Maps (table, row id) of each answer and accepted prediction to ((item, worker, comment), meaning)."""
    snapshot, db, meanings = project.snapshot(), project.file.db, {}
    questions = dict(
        zip(snapshot.question_ids.tolist(), zip(snapshot.questions, snapshot.label_ids, strict=True), strict=True)
    )
    for table, owner_columns in (("answer", "worker, comment"), ("accepted", "NULL, NULL")):
        sql = f"SELECT t.id, question, value, key, {owner_columns} FROM {table} t JOIN item ON item.id = t.item"
        for id_, question_id, value, *owner in db.execute(sql).fetchall():
            question, label_ids = questions[question_id]
            if value == NOT_APPLICABLE or not question.labels:
                meaning = set()
            elif question.tick_set:
                meaning = {(("option", question_id), "")} if value == label_ids[1] else set()
            elif question.kind == "spans":
                spans = json.loads(db.value("SELECT text FROM document WHERE id = ?", value))
                text = get_marked_text(project, owner[0], question)
                meaning = {
                    (("label", int(s["label"].strip("#"))), text[s["start"] : s["end"]] if text else None)
                    for s in spans
                }
            else:
                meaning = {(("label", int(value)), "")}
            meanings[table, id_] = tuple(owner), meaning
    return meanings


def collect_meanings(project):
    """All that each worker, or the accepted predictions, say about each item."""
    meanings = {}
    for (key, worker, _), meaning in read_meanings(project).values():
        meanings.setdefault((key, worker), set()).update(meaning)
    return meanings
