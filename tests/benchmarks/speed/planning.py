"""Planning 10,000 tasks for 50 workers through `Project`."""

from functools import partial

import numpy as np

from tcrowd_desktop import Project, Question
from tcrowd_desktop.domain.team import Reputation
from tests.benchmarks.speed.measuring import timed

N_ITEMS, N_WORKERS = 2500, 50
QUESTIONS = (
    Question("yes or no", labels=("no", "yes")),
    Question("five labels", labels=tuple("abcde")),
    Question("length", "continuous"),
    Question("weight", "continuous"),
)


def build(path, rng):
    """A fifth of the items have two answers from simulated workers, so that quality is partly learned."""
    project, names = Project.create(path), [f"worker {n}" for n in range(N_WORKERS)]
    with project.change("Set up"):
        project.add_items({str(n): {"group": "ab"[n % 2]} for n in range(N_ITEMS)})
        for question in QUESTIONS:
            project.add_question(question)
        for name, error in (("expert", 0.08), ("regular", 0.2), ("trainee", 0.35)):
            project.put_reputation(Reputation(name, error, {"b": error * 1.3}))
        classes = project.snapshot().reputations
        for n, name in enumerate(names):
            project.add_worker(name)
            project.set_terms(name, reputation=classes[n % 3].name, cost=round(rng.uniform(0.05, 0.3), 2))
        for item in range(N_ITEMS // 5):
            for n in rng.choice(N_WORKERS, 2, replace=False):
                error = classes[n % 3].error
                values = [q.labels[(item + (rng.random() < error)) % len(q.labels)] for q in QUESTIONS[:2]]
                values += rng.normal(item % 10, 6 * error, 2).tolist()
                project.submit(names[n], str(item), {q.name: v for q, v in zip(QUESTIONS, values, strict=True)})
    project.infer()
    return project


def run(case):
    with build(case.scratch / "planning.tcrowd", np.random.default_rng(0)) as project:
        for objective, money in (("P3", 2000), ("P1", None), ("P2", None), ("P3", None)):
            name, work = objective + ", where money runs out" * bool(money), partial(project.plan, capacity=600)
            plan = timed(name, partial(work, objective, money=money), lambda plan: f"{len(plan.tasks):,} answers")
        timed("hand out the last plan", partial(project.hand_out_plan, plan))
