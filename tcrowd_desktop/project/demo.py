"""Ready-made projects, and their simulated team at work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.file import SUFFIX
from tcrowd_desktop.project.verbs.handing_out import why_barred
from tcrowd_desktop.simulation import cards, tickets
from tcrowd_desktop.simulation.demo_team import TEAM, DemoItem, SimulatedWorker

_GOLD_SHARE = 0.2  # the last items
_BATCH = 4


@dataclass(frozen=True)
class Demo:
    title: str
    size: int
    questions: Sequence[Question]
    generate: Callable[[int, int], Mapping[str, DemoItem]]
    fields: Callable[[Path, str, Any], dict[str, str]]  # of an item, given the project's folder and the item's key


def _card_fields(folder: Path, key: str, card: cards.DemoCard) -> dict[str, str]:
    (folder / "cards").mkdir(exist_ok=True)
    cards.draw(card).save(folder / "cards" / f"{key}.png", compress_level=1)
    return {"picture": f"cards/{key}.png"}


DEMOS = {
    "cards": Demo("Demo", 80, cards.QUESTIONS, cards.generate, _card_fields),
    "tickets": Demo("Tickets demo", 120, tickets.QUESTIONS, tickets.generate, lambda _, __, each: {"text": each.text}),
}


def create_demo(folder: Path | None = None, seed: int = 7, name: str = "cards") -> Project:
    """Each demo gets a folder of its own, so that work done in an earlier one stays."""
    if name not in DEMOS:
        raise InputError(f"There is no demo called {quoted(name)}; choose {' or '.join(DEMOS)}.")
    if folder is None:
        home = platformdirs.user_data_path("tcrowd", appauthor=False)
        folder = next(path for n in count(1) if not (path := home / f"demo-{n}").exists())
    folder.mkdir(parents=True, exist_ok=True)
    demo, rng = DEMOS[name], np.random.default_rng(seed)
    project, items = Project.create(folder / f"{demo.title}{SUFFIX}"), demo.generate(seed, demo.size)
    fields = {key: demo.fields(folder, key, item) for key, item in items.items()}
    with project.change("Made the demo", new_epoch=True):
        project.configure(demo_seed=seed)
        project.add_items(fields)
        for question in demo.questions:
            project.add_question(question)
        project.add_worker("You")
        for worker in TEAM:
            project.add_worker(worker.name, Role.SIMULATED)
        gold = list(items)[-round(_GOLD_SHARE * demo.size) :]
        for key, item in items.items():
            for index in rng.choice(len(TEAM), 3 if key in gold else rng.choice([1, 1, 2, 2]), replace=False):
                _submit(project, TEAM[index], key, item.answers(TEAM[index], rng), rng)
        for key in gold:
            for question_name, value in items[key].truth.items():
                project.set_gold(key, question_name, value)
    return project


def play_round(project: Project, progress: Progress | None = None) -> int:
    """Each simulated worker takes a hand-out and answers it. Returns the number of answers."""
    snapshot = project.snapshot()
    seed = snapshot.settings.demo_seed
    if seed is None:
        return 0
    items = {key: item for demo in DEMOS.values() for key, item in demo.generate(seed, demo.size).items()}
    rng = np.random.default_rng([seed, len(snapshot.answers)])
    present = {worker.name for worker in snapshot.workers if not why_barred(worker)}
    given = 0
    for worker in TEAM:
        if worker.name not in present or (progress and progress.cancelled):
            continue
        project.hand_out(worker.name, _BATCH)
        with project.change("Answered a hand-out", worker.name):
            for queued in project.queue(worker.name):
                if queued.key in items:
                    asked = {question.whole_name for question in queued.questions}
                    values = items[queued.key].answers(worker, rng)
                    if values := {name: value for name, value in values.items() if name in asked}:
                        given += _submit(project, worker, queued.key, values, rng)
                    project.skip(worker.name, queued.key)  # what does not apply in this worker's eyes
    return given


def _submit(
    project: Project, worker: SimulatedWorker, key: str, values: dict[str, Any], rng: np.random.Generator
) -> int:
    return project.submit(worker.name, key, values, worker.seconds * rng.lognormal(0, 0.3), "simulation")
