"""The practice round: a newcomer answers some gold items first, and is told at once what is right."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Stored
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.selection import Items, selected_items
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.answering import disclose_values, item_id_of, worker_id_of
from tcrowd_desktop.project.verbs.editing import configure
from tcrowd_desktop.project.verbs.team import pause_worker
from tcrowd_desktop.store import handouts, practice, queues, state
from tcrowd_desktop.store import items as item_rows
from tcrowd_desktop.store.values import parse_values, stored_questions


@dataclass(frozen=True)
class Practice:
    """One worker's round. It counts questions, and "tick all that apply" is right only if every option is."""

    left: list[tuple[str, list[str]]]  # each item that is still to do, with the names of its questions
    answered: int
    correct: int
    total: int
    passed: bool | None  # None until the round is finished


@dataclass(frozen=True)
class Feedback:
    question: str
    correct: bool
    given: str
    right: str
    explanation: str


def set_practice(tx: Transaction, items: Items, pass_mark: float | None = None) -> None:
    """Make these gold items the practice round of everybody who has no answers yet; no items end it. They are no
    longer handed out. A worker who gets less than the share `pass_mark` right is paused."""
    snapshot, known = tx.snapshot(), tx.snapshot().table.known
    chosen = selected_items(snapshot, items)
    for item in np.setdiff1d(chosen, snapshot.table.tasks.item(known.task[known.is_gold]))[:1]:
        raise InputError(f"The item {quoted(snapshot.items.keys[item])} has no gold, so it cannot be practised on.")
    configure(tx, pass_mark=pass_mark)
    if practice.choose(tx.db, snapshot.items.ids[chosen]):
        practice.exempt(tx.db, snapshot.worker_ids[snapshot.answers.answers_per_worker > 0])
        tx.record(
            f"Set a practice round of {counted(len(chosen), 'item')}" if len(chosen) else "Ended the practice round"
        )


def practice_of(tx: Transaction, worker: str) -> Practice:
    """It takes no snapshot, so the answering page can ask before every queue."""
    worker_id = worker_id_of(tx, worker)
    tasks = practice.tasks(tx.db, worker_id)
    names = {each.id: each.question.whole_name for each in stored_questions(tx.db).values()} if tasks else {}
    place = {id_: k for k, id_ in enumerate(names)}
    tries: dict[str, dict[str, list[bool | None]]] = {key: {} for key, _, _ in tasks}
    for key, question, correct in sorted(tasks, key=lambda task: place[task[1]]):
        tries[key].setdefault(names[question], []).append(correct)
    marks = [all(parts) for own in tries.values() for parts in own.values() if None not in parts]
    # An item is tried once: a question that the worker's own answers ruled out is not asked afterwards.
    left = [(key, list(own)) for key, own in tries.items() if all(set(parts) == {None} for parts in own.values())]
    total = len(marks) + sum(len(questions) for _, questions in left)
    passed = None if left or not marks else sum(marks) / len(marks) >= (state.settings(tx.db).pass_mark or 0) - 1e-9
    return Practice(
        [] if left and practice.is_exempt(tx.db, worker_id) else left, len(marks), sum(marks), total, passed
    )


def is_practice_item(tx: Transaction, key: str) -> bool:
    return bool(practice.explanations(tx.db, queues.item_id(tx.db, key) or 0))


def practise(services: Services, worker: str, item: object, values: Mapping[str, object]) -> list[Feedback]:
    """Mark a worker's values for a practice item. They are no answers, and only the first try counts."""
    analysis = services.fits.latest()
    with services.file.write(undo=False) as tx:
        if analysis.snapshot.model_key != tx.snapshot().model_key:
            analysis = services.fits.latest()
        worker_id, item_id = worker_id_of(tx, worker), item_id_of(tx, item)
        explanations = practice.explanations(tx.db, item_id)
        parsed = parse_values(stored_questions(tx.db), values, item_rows.visible_content(tx.db, str(item)))
        given = {asked.id: value for asked, value in parsed.items() if asked.id in explanations}
        if not given:
            raise InputError("This item is not in the practice round, or no longer.")
        feedback, marks = _marked(analysis, item, given, explanations)
        is_new = disclose_values(tx, worker_id, [(item_id, id_) for id_ in given])
        first_try = str(item) in dict(practice_of(tx, worker).left)
        if first_try and practice.add_answers(tx.db, [(item_id, id_, worker_id, mark) for id_, mark in marks.items()]):
            _conclude(tx, worker, item)
        elif is_new:
            tx.record(f"Practised on the item {item}", worker=worker)
    return feedback


def _marked(
    analysis: Analysis, item: object, given: Mapping[int, Stored], explanations: Mapping[int, str]
) -> tuple[list[Feedback], dict[int, bool]]:
    """The feedback, and whether each value is right. Both mappings are by question id."""
    snapshot, table, whole = analysis.snapshot, analysis.table, WholeQuestions(analysis.table)
    values, documents = np.full(table.n_questions, np.nan), table.documents
    for q, id_ in enumerate(snapshot.question_ids.tolist()):
        if isinstance(value := given.get(id_, np.nan), str):
            value, documents = len(documents), np.append(documents, np.array([value], object))
        values[q] = value
    place = snapshot.item_index(item)
    right, content = table.tasks.grid(table.fixed)[place], table.content(np.array([place]))[0]
    correct = ~table.differ(np.arange(table.n_questions), values, right, analysis.estimate.tolerances, documents)
    feedback = [
        Feedback(
            whole.names[w],
            bool(correct[parts].all()),
            whole.show(w, values[parts], documents, content),
            whole.show(w, right[parts], documents, content),
            next(filter(None, map(explanations.get, snapshot.question_ids[parts].tolist())), ""),
        )
        for w, parts in enumerate(whole.parts)
        if not np.isnan(values[parts]).all()
    ]
    return feedback, {id_: bool(correct[q]) for q, id_ in enumerate(snapshot.question_ids.tolist()) if id_ in given}


def _conclude(tx: Transaction, worker: str, item: object) -> None:
    done = practice_of(tx, worker)
    action = f"Practised on the item {item}"
    if done.passed is not None:
        action = (
            f"{'Finished' if done.passed else 'Failed'} the practice round, with {done.correct} of {done.total} right"
        )
    if done.passed is False:
        pause_worker(tx, worker)
        handouts.recall_all(tx.db, worker_id_of(tx, worker))
    tx.record(action, worker=worker)


def restart_practice(tx: Transaction, worker: str) -> None:
    """Give a worker the round anew, newcomer or not. One who had failed it is resumed."""
    if practice_of(tx, worker).passed is False:
        pause_worker(tx, worker, False)
    practice.restart(tx.db, worker_id_of(tx, worker))
    tx.record(f"Restarted the practice round of {worker}")


def practice_results(tx: Transaction) -> pd.DataFrame:
    """One line per worker who has the round to do or has begun it: worker, answered, correct, total and passed."""
    rounds = {w.name: practice_of(tx, w.name) for w in tx.snapshot().workers if w.role is not Role.MODEL}
    lines = [(name, p.answered, p.correct, p.total, p.passed) for name, p in rounds.items() if p.left or p.answered]
    return pd.DataFrame(lines, columns=["worker", "answered", "correct", "total", "passed"])
