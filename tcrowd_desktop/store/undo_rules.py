"""What undo does with each table. The aim throughout: what workers have sent stays, with all that it needs."""

from collections.abc import Iterable

from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.store.dependants import MODEL_VALUE_TABLES, VALUE_TABLES, Source, ValueTable
from tcrowd_desktop.store.documents import HAS_LABEL
from tcrowd_desktop.store.schema import BLOCK_BITS, DELETED, EVENTS, INSERTED, UPDATED
from tcrowd_desktop.store.undo import UndoRule, inserted, logged

_WORK = ("answer", "past_answer", "skip")


def _referred(column: str, *tables: str) -> tuple[str, ...]:
    return tuple(f"SELECT {column} FROM {table} WHERE {column} NOTNULL" for table in tables)


def _values(of_questions: str, tables: Iterable[ValueTable] = VALUE_TABLES) -> tuple[str, ...]:
    return tuple(
        f"SELECT CAST(value AS INTEGER) FROM {table.name} WHERE value NOTNULL AND +question IN ({of_questions})"
        for table in tables
    )


# A hand-out is recalled, not erased: its answers may be on their way, in a packet or a browser.
_RECALL = f"UPDATE handout SET state = 'recalled' WHERE state = 'open' AND id IN ({inserted('handout')})"
_DROP_ADDED_TASKS = f"""DELETE FROM handout_task
    WHERE id IN ({inserted("handout_task")}) AND handout NOT IN ({inserted("handout")})"""

# A hand-out that opens again gives up tasks that went out since, where they would pass the cap or go to one
# worker twice.
_SAME = "(o.item, o.question) = (t.item, t.question)"
_HELD = f"FROM unanswered_task o WHERE {_SAME} AND o.id != t.id AND o.deadline > :now"
_DROP_TASKS_PASSED_ON = f"""DELETE FROM handout_task WHERE id IN (
    SELECT t.id FROM unanswered_task t JOIN question q ON q.id = t.question
    WHERE t.handout IN (SELECT row {logged("handout", UPDATED)}) AND t.deadline > :now
    AND EXISTS (SELECT 1 FROM handout_task o WHERE {_SAME} AND o.id > t.id)
    AND (EXISTS (SELECT 1 {_HELD} AND o.worker = t.worker)
         OR NOT EXISTS (SELECT 1 FROM known o WHERE {_SAME})
         AND q.max_answers <= (SELECT count(*) {_HELD}) + (SELECT count(*) FROM answer o WHERE {_SAME})))"""

# A question that is changed back must still allow the answers that were given meanwhile.
_EDITED = f"id IN (SELECT row {logged('question', UPDATED)})"
_GIVEN = "FROM answer WHERE answer.question = question.id AND value"
_ALLOW_ANSWERS = (
    *(
        f"""UPDATE question
            SET {end} = {extreme}({end}, ifnull((SELECT {extreme}(value) {_GIVEN} != {NOT_APPLICABLE}), {end}))
            WHERE {end} NOTNULL AND {_EDITED}"""
        for end, extreme in (("low", "min"), ("high", "max"))
    ),
    f"""UPDATE question SET optional = 1
        WHERE NOT optional AND {_EDITED} AND EXISTS (SELECT 1 {_GIVEN} = {NOT_APPLICABLE})""",
)

# Only undo brings old ids back, and a trigger on inserts would slow every import.
_DROP_STALE_BLOCKS = f"DELETE FROM answer_block WHERE id IN (SELECT row >> {BLOCK_BITS} {logged('answer', DELETED)})"

_DROP_LINKS = "DELETE FROM link WHERE worker NOT IN (SELECT id FROM worker)"

_LABEL_QUESTIONS = "SELECT question FROM label EXCEPT SELECT question FROM document"
# A model's value does not keep its label, and is withdrawn with it.
_WITHDRAW_MODEL_VALUES = tuple(
    f"""DELETE FROM {table.name} WHERE +question IN ({_LABEL_QUESTIONS}) AND value != {NOT_APPLICABLE}
        AND CAST(value AS INTEGER) NOT IN (SELECT id FROM label)"""
    for table in MODEL_VALUE_TABLES
)
_LABELS_IN_USE = (
    *_values(_LABEL_QUESTIONS, [table for table in VALUE_TABLES if table.source is not Source.MODEL]),
    f"""SELECT l.id FROM label l WHERE l.id IN ({inserted("label")}) AND EXISTS (
        SELECT 1 FROM document d WHERE d.question = l.question AND {HAS_LABEL.format(document="d", label="l")})""",
    f"SELECT id FROM label WHERE question IN ({inserted('question')})",  # a question stays whole
)

_OF_TASK = ("item", "question")
# A table comes after those that decide which of its rows are needed.
RULES = {
    "handout_task": UndoRule(removal=_DROP_ADDED_TASKS, parents=("handout", *_OF_TASK)),
    "handout": UndoRule(removal=_RECALL, parents=("worker",), after={UPDATED: (_DROP_TASKS_PASSED_ON,)}),
    "note": UndoRule(parents=("worker", *_OF_TASK)),
    "practice_answer": UndoRule(parents=("worker", *_OF_TASK), yields=True),
    "prediction": UndoRule(parents=("model", *_OF_TASK), shifts=EVENTS),
    "accepted": UndoRule(parents=_OF_TASK),
    "suggestion": UndoRule(parents=("worker", *_OF_TASK), yields=True),
    "feature": UndoRule(parents=("item",), shifts=EVENTS),
    "model": UndoRule(_referred("model", "prediction"), shifts=EVENTS),
    "spot_check": UndoRule(),
    "known": UndoRule(),
    # A worker who has answered or skipped the task since has the last word.
    "skip": UndoRule(yields=True),
    "past_answer": UndoRule(shifts=EVENTS),
    "answer": UndoRule(yields=True, displaced_to="past_answer", after={DELETED: (_DROP_STALE_BLOCKS,)}, shifts=EVENTS),
    "document": UndoRule(_values("SELECT question FROM document"), parents=("question",), shifts=EVENTS),
    "worker": UndoRule(_referred("worker", *_WORK), after={INSERTED: (_DROP_LINKS,)}, shifts=(INSERTED, DELETED)),
    "reputation": UndoRule(_referred("reputation", "worker")),
    "question": UndoRule(
        _referred("question", *_WORK, "known", "spot_check"), after={UPDATED: _ALLOW_ANSWERS}, shifts=EVENTS
    ),
    "label": UndoRule(_LABELS_IN_USE, parents=("question",), after={INSERTED: _WITHDRAW_MODEL_VALUES}, shifts=EVENTS),
    "item": UndoRule(_referred("item", *_WORK, "known", "spot_check"), shifts=EVENTS),
    "batch": UndoRule(_referred("batch", "item"), shifts=(INSERTED, DELETED)),
    "field": UndoRule(yields=True, shifts=EVENTS),
    "successor": UndoRule(),
    "narrowed_label": UndoRule(),
    "setting": UndoRule(),
    "import_layout": UndoRule(),
    # `link` and `disclosure` are left out: a revoked link stays revoked, and a disclosed value stays disclosed.
}
