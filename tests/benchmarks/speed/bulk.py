"""Actions on 100,000 selected items with one question and two answers each, and undoing them."""

from functools import partial

import numpy as np

from tcrowd_desktop import Project, Question
from tcrowd_desktop.store import answers
from tests.benchmarks.speed.measuring import timed

N_ITEMS = 100_000


def build(path, rng):
    project = Project.create(path)
    with project.change("Set up"):
        project.add_items({f"ticket-{n}": {"text": f"The text of ticket {n}"} for n in range(N_ITEMS)})
        project.add_question(Question("intent", labels=tuple("abcd")))
        for name in ("ann", "bob", "cy"):
            project.add_worker(name)
    snapshot, size = project.snapshot(), 2 * N_ITEMS
    label = np.where(rng.random(size) < 0.85, np.arange(size) // 2 % 4, rng.integers(4, size=size))
    ids = (snapshot.items.ids.repeat(2), snapshot.question_ids.repeat(size), np.tile(snapshot.worker_ids[:2], N_ITEMS))
    rest = (np.full(size, each) for each in (0.0, np.nan, "simulation", ""))
    with project.change("Answered", new_epoch=True):
        answers.add_columns(project.file.db, [*ids, snapshot.label_ids[0][label], *rest])
    return project


def run(case):
    with build(case.scratch / "bulk.tcrowd", np.random.default_rng(0)) as project:
        keys = list(project.snapshot().items.keys)
        actions = {
            "remove": partial(project.remove_items, keys),
            "hand out": partial(project.hand_out_items, keys, "cy"),
            "accept the estimates": partial(project.decide_tasks, keys),
            "make gold": partial(project.make_gold, keys, "intent", "a"),
            "ask again": partial(project.ask_again, keys, note="Look again"),
            "move to a batch": partial(project.move_to_batch, keys, "week 2"),
            "edit": partial(project.edit_items, keys, {"source": "mail"}),
        }
        for name, action in actions.items():
            project.infer()  # as the window has
            timed(name, action, lambda count: f"{count:,}")
            timed("  undo", project.undo)
