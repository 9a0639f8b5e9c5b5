"""Random sequences of verbs against what must always hold. TCROWD_EXAMPLES sets how many."""

import os
import random
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tcrowd_desktop import Project, Question
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, whole_questions
from tcrowd_desktop.project.verbs.replying import Outdated
from tcrowd_desktop.store.snapshots import SnapshotReader
from tcrowd_desktop.store.undo_rules import RULES
from tests.project import meanings
from tests.project.test_dependants import accept_value
from tests.replies import build_reply, send_reply

TABLES = [table for table in RULES if table != "document"]  # a document may stay behind, unused
SELECTION_VERBS = """give pilot adopt accept gold release again move urgent unbatch edit hide remove note practice
    optional""".split()  # noqa: SIM905
pick = st.integers(0, 11)
label_names = st.sampled_from(["cat", "dog", "fox", "Fox", "owl"])
worker_names = st.sampled_from(["ann", "bob", "cy", "di"])


def one(things, number):
    if not len(things):
        raise InputError("There is none to pick.")
    return things[number % len(things)]


def value_for(question, number):
    if question.optional and number == 11:
        return "not applicable"
    if question.kind == "spans":
        return [{"start": k, "end": k + 2, "label": one(question.labels, number + k)} for k in range(number % 3)]
    if question.kind == "ticks":
        return [label for k, label in enumerate(question.labels) if number >> k & 1]
    return one(question.labels, number) if question.labels else number * 4


class Verbs(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.project = project = Project.create(self.folder / "p.tcrowd")
        project.file.db.execute("PRAGMA synchronous = OFF")
        self.serial = count()
        self.revoked = set()
        # The content that each undo and redo must bring back or, once workers have acted since, their answers.
        self.before, self.after = [], []
        self.oracle = meanings.MeaningOracle()
        self.waiting_replies = []  # each with its worker and its meaning
        self.operate(lambda: project.add_items({"a": {"text": "Alice", "title": "Ms"}, "b": {"text": "Bob"}}))
        self.operate(lambda: project.add_worker("ann"))
        self.operate(lambda: project.add_question(Question("kind", labels=("cat", "dog", "fox"))))
        self.operate(lambda: project.add_question(Question("age", "continuous", low=0, high=30)))
        self.operate(
            lambda: project.add_question(Question("words", "spans", ("cat", "dog"), only_if={"kind": ["cat"]}))
        )
        self.operate(lambda: project.add_question(Question("marks", "ticks", ("cat", "dog"), optional=True)))
        for question in (0, 2, 3):
            self.enter_reply(worker=0, item=0, question=question, value=2)
            self.accept_prediction(item=1, question=question, value=2)

    def teardown(self):
        try:
            for _ in list(self.waiting_replies):
                self.deliver_reply(0, is_confirmed=True, is_kept=False)
        finally:
            self.project.close()
            shutil.rmtree(self.folder)

    @property
    def now(self):
        return self.project.snapshot()

    def rows(self, sql):
        return self.project.file.db.execute(sql).fetchall()

    def content(self):
        """An undone hand-out stays on file, as recalled."""
        live = "WHERE state != 'recalled'"
        parts = {"handout": live, "handout_task": f"WHERE handout IN (SELECT id FROM handout {live})"}
        return {table: self.rows(f"SELECT * FROM {table} {parts.get(table, '')} ORDER BY id") for table in TABLES}

    def by_workers(self):
        """Each submit has a comment of its own."""
        return {comment for (comment,) in self.rows("SELECT comment FROM answer WHERE origin IN ('script', 'browser')")}

    def operate(self, verb):
        content, steps = self.content(), self.rows("SELECT * FROM undo_step")
        try:
            verb()
        except InputError:
            assert self.content() == content
        if self.rows("SELECT * FROM undo_step") != steps:
            self.before.append(content)
            self.after.clear()
        else:
            assert self.content() == content

    def task(self, item, question, value):
        asked = one(self.now.questions, question)
        return one(self.now.items.keys, item), asked.name, value_for(asked, value)

    @rule(worker=pick, item=pick, question=pick, value=pick)
    def submit(self, worker, item, question, value):
        with suppress(InputError):
            key, name, given = self.task(item, question, value)
            comment = f"submit {next(self.serial)}"
            self.project.submit(one(self.now.worker_names, worker), key, {name: given}, comment=comment)
            assert comment in self.by_workers()
            self.note_workers_action(comment)

    @rule(worker=pick)
    def skip(self, worker):
        with suppress(InputError):
            name = one(self.now.worker_names, worker)
            if self.project.skip(name, one(self.project.queue(name), 0).key):
                self.note_workers_action("a skip")

    def pick_whole_task(self, item, question, value):
        whole_question = one(whole_questions(self.now.questions), question)[0]
        return one(self.now.items.keys, item), whole_question, value_for(whole_question, value)

    @rule(worker=pick, item=pick, question=pick, value=pick)
    def enter_reply(self, worker, item, question, value):
        with suppress(InputError, StopIteration):  # the worker may have no form for the item
            name, (key, whole_question, given) = (
                one(self.now.worker_names, worker),
                self.pick_whole_task(item, question, value),
            )
            self.operate(lambda: self.project.hand_out_items(key, name, whole_question.name))
            reply = build_reply(self.project, name, key, {whole_question.name: given})
            if set(reply.tasks) & set(reply.answers[0].parts):
                meaning = meanings.compute_entered_meaning(self.project, key, whole_question, given)
                reply = replace(reply, tasks=reply.answers[0].parts, comment=f"reply {next(self.serial)}")
                self.waiting_replies.append((name, reply, meaning))

    @precondition(lambda self: self.waiting_replies)
    @rule(number=pick, is_confirmed=st.booleans(), is_kept=st.booleans())
    def deliver_reply(self, number, is_confirmed, is_kept):
        """With `is_kept`, the acknowledgement is lost, so the reply will be sent again."""
        name, reply, meaning = waiting_reply = one(self.waiting_replies, number)
        if not is_kept:
            self.waiting_replies.remove(waiting_reply)
        rows_before = meanings.read_meanings(self.project)
        was_set_aside = self.rows(f"SELECT 1 FROM past_answer WHERE comment = '{reply.comment}' AND version")
        try:
            try:
                send_reply(self.project, name, reply)
            except Outdated as refusal:
                if not is_confirmed or was_set_aside:
                    raise
                send_reply(self.project, name, replace(reply, version=refusal.version))
        except InputError:
            assert meanings.read_meanings(self.project) == rows_before
            return
        rows = meanings.read_meanings(self.project)
        if was_set_aside:
            assert rows == rows_before
            return
        stored_meaning = set().union(
            *(row_meaning for (*_, comment), row_meaning in rows.values() if comment == reply.comment)
        )
        assert stored_meaning == self.oracle.resolve(self.project, meaning)
        assert len({words for _, words in meaning}) == len({words for _, words in stored_meaning}), "an entry is lost"
        assert bool(stored_meaning) == bool(meaning), "a tick is lost"
        self.note_workers_action(reply.comment)

    @rule(item=pick, question=pick, value=pick)
    def accept_prediction(self, item, question, value):
        def run():
            key, whole_question, given = self.pick_whole_task(item, question, value)
            with self.project.change("Accept"):
                self.project.withdraw_predictions(whole_question.name)
                accept_value(self.project, key, whole_question.name, given)

        self.operate(run)

    @rule(verb=st.sampled_from(["import", "add", "edit"]), key=st.sampled_from("abcd"))
    def add_hidden_field(self, verb, key):
        (self.folder / "items.csv").write_text(f"item,text,correct_label\n{key},Item {key} in a few words,secret\n")
        self.operate(
            {
                "import": lambda: self.project.import_items(self.folder / "items.csv"),
                "add": lambda: self.project.add_items({key: {"correct_label": "secret"}}),
                "edit": lambda: self.project.edit_items(key, {"correct_label": "secret"}),
            }[verb]
        )

    @rule(verb=st.sampled_from(["prepend", "append", "remove", "reorder", "hide", "point"]), item=pick)
    def change_marked_text(self, verb, item):
        def run():
            project, key = self.project, one(self.now.items.keys, item)
            text = project.item(key).fields.get("text", "")
            {
                "prepend": lambda: project.edit_items(key, {"text": f"RE: {text}"}),
                "append": lambda: project.add_items({key: {"text": f"{text}!"}}),
                "remove": lambda: project.edit_items(key, {"text": None}),
                "reorder": lambda: project.set_layout(project.layout()[::-1]),
                "hide": lambda: project.edit_field("text", visible=bool(item % 2)),
                "point": lambda: project.edit_question("words", options={"field": one(["title", "text", ""], item)}),
            }[verb]()

        self.operate(run)

    def note_workers_action(self, comment):
        self.before = [each | {comment} if isinstance(each, set) else {comment} for each in self.before]
        self.after = [each | {comment} if isinstance(each, set) else {comment} for each in self.after]

    @rule(rows=st.lists(st.tuples(st.sampled_from("abcd"), worker_names, label_names), min_size=1, max_size=4))
    def import_answers(self, rows):
        frame = pd.DataFrame(rows, columns=["item", "worker", "value"]).drop_duplicates(["item", "worker"])
        frame.assign(question="kind").to_csv(self.folder / "answers.csv", index=False)
        self.operate(lambda: self.project.import_answers(self.folder / "answers.csv"))

    @rule(verb=st.sampled_from(["add", "rename", "merge", "pause", "exclude"]), worker=pick, name=worker_names)
    def change_the_team(self, verb, worker, name):
        def run():
            chosen = (one(self.now.worker_names, worker),) if verb != "add" else ()
            named = (name,) if verb in ("add", "rename", "merge") else ()
            getattr(self.project, "merge_workers" if verb == "merge" else f"{verb}_worker")(*chosen, *named)

        self.operate(run)

    @rule(
        verb=st.sampled_from(["add", "rename", "merge", "delete", "reverse", "swap", "split"]),
        label=pick,
        name=label_names,
        question=st.sampled_from(["kind", "words", "marks"]),
    )
    def change_labels(self, verb, label, name, question):
        def run():
            project, labels = self.project, self.now.whole_question(question)[0].labels
            chosen, swapped = one(labels, label), [(new, [old]) for new, old in zip(labels[::-1], labels, strict=True)]
            keys, meanings_before = meanings.get_label_keys(project, question), meanings.collect_meanings(project)
            {
                "add": lambda: project.add_label(question, name),
                "rename": lambda: project.rename_label(question, chosen, name),
                "merge": lambda: project.merge_labels(question, chosen, name),
                "delete": lambda: project.delete_label(question, chosen),
                "reverse": lambda: project.reorder_labels(question, labels[::-1]),
                "swap": lambda: project.revise_labels(question, swapped),
                "split": lambda: project.split_label(question, chosen, [name, "bat"]),
            }[verb]()
            self.oracle.successors[keys[chosen]] = {"merge": keys.get(name), "split": meanings.SPLIT}.get(verb)
            if verb != "split":  # which sets answers aside
                meanings_after = meanings.collect_meanings(project)
                for owner, meaning in meanings_before.items():
                    assert meanings_after.get(owner, set()) == self.oracle.resolve(project, meaning)

        self.operate(run)

    @rule(verb=st.sampled_from(["add", "ticks", "delete", "range", "rename", "items", "setting"]), number=pick)
    def change_the_project(self, verb, number):
        project = self.project
        self.operate(
            {
                "add": lambda: project.add_question(Question("kind", labels=("cat", "owl"))),
                "ticks": lambda: project.revise_tick_set(None, "has", [("fur", []), ("tail", [])]),
                "delete": lambda: project.delete_question(one(self.now.question_names, number)),
                "range": lambda: project.edit_question("age", high=number * 5.0),
                "rename": lambda: project.edit_question(one(self.now.question_names, number), name="other"),
                "items": lambda: project.add_items({"bcde"[number % 4]: {"text": str(number)}}),
                "setting": lambda: project.configure(fixed_overlap=number),
            }[verb]
        )

    @rule(verb=st.sampled_from(["decide", "set_gold", "release"]), item=pick, question=pick, value=pick)
    def review(self, verb, item, question, value):
        length = 2 if verb == "release" else 3
        self.operate(lambda: getattr(self.project, verb)(*self.task(item, question, value)[:length]))

    @rule(worker=pick, item=pick, question=pick)
    def hand_out(self, worker, item, question):
        def run():
            tasks = pd.DataFrame([self.task(item, question, 0)[:2]], columns=["item", "question"])
            self.project.reserve(one(self.now.worker_names, worker), tasks)

        self.operate(run)

    @rule(verb=st.sampled_from(SELECTION_VERBS), item=pick, count=st.integers(1, 3), question=pick, worker=pick)
    def act_on_a_selection(self, verb, item, count, question, worker):
        def run():
            project, (key, name, value) = self.project, self.task(item, question, worker)
            keys = [key, *self.now.items.keys[: count - 1]]
            {
                "give": lambda: project.hand_out_items(keys, one(self.now.worker_names, worker), name),
                "pilot": lambda: project.pilot(keys),
                "adopt": project.adopt_pilot,
                "accept": lambda: project.decide_tasks(keys),
                "gold": lambda: project.make_gold(keys, name, value),
                "release": lambda: project.release_tasks(keys),
                "again": lambda: project.ask_again(keys, name, "Look again"),
                "move": lambda: project.move_to_batch(keys, one(["one", "two", None], worker)),
                "urgent": lambda: project.edit_batch("one", priority=worker),
                "unbatch": lambda: project.delete_batch("one"),
                "edit": lambda: project.edit_items(keys, {"source": str(worker)}),
                "hide": lambda: project.edit_field("source", visible=bool(worker % 2)),
                "remove": lambda: project.remove_items(key),
                "note": lambda: project.send_note(one(self.now.worker_names, worker), key, "Thanks"),
                "practice": lambda: project.set_practice(key, 0.5),
                "optional": lambda: project.edit_question(name, optional=bool(worker % 2)),
            }[verb]()

        self.operate(run)

    @rule()
    def renew_links(self):
        self.revoked.update(self.rows("SELECT token FROM link"))
        for name in self.project.links():
            self.project.revoke_link(name)
        self.project.make_links(self.now.worker_names)

    def list_fields(self, visible):
        """The names of the fields that some item has, and that workers see or do not see."""
        items = [self.project.item(key) for key in self.now.items.keys]
        visible_names = {field.name for item in items for field in item.shown_fields()}
        return visible_names if visible else {name for item in items for name in item.fields} - visible_names

    def revert(self, verb, source, target):
        content, answers, hidden_names = self.content(), self.by_workers(), self.list_fields(visible=False)
        try:
            action = verb()
        except InputError:
            assert isinstance(source[-1], set), "only workers' actions can stand in the way"
            assert self.content() == content
            return
        assert (
            "Changed the layout" in action
            or "and showed" in action
            or not hidden_names & self.list_fields(visible=True)
        )
        expected = source.pop()
        if isinstance(expected, set):
            assert answers & expected <= self.by_workers()
        else:
            assert self.content() == expected
        target.append(content)

    @precondition(lambda self: self.before)
    @rule(times=st.integers(1, 5))
    def undo(self, times):
        for _ in range(min(times, len(self.before))):
            self.revert(self.project.undo, self.before, self.after)

    @precondition(lambda self: self.after)
    @rule(times=st.integers(1, 5))
    def redo(self, times):
        for _ in range(min(times, len(self.after))):
            self.revert(self.project.redo, self.after, self.before)

    @rule()
    def reopen(self):
        self.project.close()
        self.project = Project.open(self.folder / "p.tcrowd")
        self.project.file.db.execute("PRAGMA synchronous = OFF")

    @invariant()
    def the_file_is_whole(self):
        assert not self.rows("PRAGMA foreign_key_check")
        assert not self.revoked & set(self.rows("SELECT token FROM link"))
        assert (len(self.project.undo_steps()), len(self.project.redo_steps())) == (len(self.before), len(self.after))

    @invariant()
    def the_running_snapshot_is_a_fresh_one(self):
        running, fresh = self.now, SnapshotReader(self.project.file.db).read()
        assert (running.questions, running.workers, running.settings) == (
            fresh.questions,
            fresh.workers,
            fresh.settings,
        )
        np.testing.assert_array_equal(running.items.keys, fresh.items.keys)
        assert (running.batches, running.fields) == (fresh.batches, fresh.fields)
        for name in ("task", "worker", "value", "documents"):
            np.testing.assert_array_equal(getattr(running.answers, name), getattr(fresh.answers, name))
        np.testing.assert_array_equal(running.answers.known.value, fresh.answers.known.value)
        np.testing.assert_array_equal(running.items.batch, fresh.items.batch)
        np.testing.assert_array_equal(running.practice_tasks, fresh.practice_tasks)

    @invariant()
    def no_worker_holds_a_task_twice(self):
        held = list(zip(self.now.pending.task, self.now.pending.worker, strict=True))
        assert len(held) == len(set(held))

    @invariant()
    def every_answer_fits_its_question(self):
        table = self.now.answers
        for question, rows in zip(table.questions, table.by_question, strict=True):
            for value in table.value[rows]:
                if value == NOT_APPLICABLE:
                    assert question.optional
                else:
                    stored = question.stored(value, table.documents)
                    assert question.codec.parse(question, question.codec.export(question, stored)) == stored

    @invariant()
    def no_value_changes_its_meaning(self):
        self.oracle.check_rows(self.project)

    @invariant()
    def the_answer_key_is_never_visible(self):
        assert "correct_label" not in self.list_fields(visible=True)

    @invariant()
    def the_history_can_be_read(self):
        self.project.earlier_answers()


TestVerbs = pytest.mark.slow(Verbs.TestCase)
TestVerbs.settings = settings(
    max_examples=int(os.environ.get("TCROWD_EXAMPLES", "20")),
    stateful_step_count=40,
    derandomize=True,
    deadline=None,
    database=None,
)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_work_on_one_item_around_an_edit_and_its_undo(seed):
    """Hypothesis seldom aims an answer, an edit and an undo at the same item, so this drives the machine that way."""
    generator, machine = random.Random(seed), Verbs()
    invariants = [getattr(machine, invariant_rule.function.__name__) for invariant_rule in machine.invariants]

    def run(step, *arguments):
        step(*arguments)
        for check in invariants:
            check()

    try:
        for _ in range(4):
            item, question_name = generator.randrange(3), generator.choice(["kind", "words", "words", "marks"])
            question = [question.name for question, _ in whole_questions(machine.now.questions)].index(question_name)
            run(machine.accept_prediction, generator.randrange(2), question, generator.randrange(1, 11))
            run(machine.enter_reply, 0, item, question, generator.randrange(1, 11))
            label_edit = generator.choice(["merge", "merge", "delete", "split", "swap"])
            edits = [
                (
                    machine.change_labels,
                    label_edit,
                    generator.randrange(3),
                    generator.choice(["cat", "dog"]),
                    question_name,
                ),
                (
                    machine.change_marked_text,
                    generator.choice(["prepend", "prepend", "append", "reorder", "point"]),
                    item,
                ),
                (machine.add_hidden_field, generator.choice(["import", "add", "edit"]), "abc"[item]),
            ]
            run(*generator.choice(edits))
            if machine.waiting_replies:
                run(machine.deliver_reply, -1, True, False)
            run(machine.submit, 0, item, question, generator.choice([1, 2]))
            run(machine.undo, generator.randint(1, 2))
            run(machine.redo, generator.randint(0, 2))
    finally:
        machine.teardown()
