import numpy as np
import pytest

from tcrowd_desktop import Question


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_a_plan_in_whole_items_keeps_every_limit_and_leaves_no_open_question_out(project, seed):
    rng, team = np.random.default_rng(seed), ["ann", "bob", "cy"]
    project.add_question(Question("has", "ticks", ("fur", "tail")))
    project.add_items({f"more{number}": {} for number in range(30)})
    for key in rng.choice(project.snapshot().items.keys, 20):
        project.submit(str(rng.choice(team)), key, {"kind": str(rng.choice(["cat", "dog"]))})
    project.set_gold("pet0", "kind", "cat")
    project.set_terms(team, cost=0.1)
    count, answers, money = int(rng.integers(1, 12)), [None, 30, None][seed % 3], [None, None, 2.5][seed % 3]
    plan = project.plan(capacity=count, answers=answers, money=money, whole_items=True, workers=team[:2])

    assert 0 < (plan.tasks["question"] != "has: tail").sum() <= (answers or (25 if money else np.inf))
    assert (
        plan.workers["items"].tolist() == [count, count, 0] if seed % 3 == 0 else plan.workers["items"].max() <= count
    )
    snapshot, context = plan.analysis.snapshot, plan.analysis.live_context
    for (worker, item), own in plan.tasks.groupby(["worker", "item"]):
        unmet = set(context.unseen_by(snapshot.worker_index(worker)).tolist())
        needed = {
            name
            for name in snapshot.question_names
            if context.open[t := snapshot.task_index(item, name)] and t in unmet
        }
        assert needed <= set(own["question"])
    assert project.hand_out_plan(plan) == len(plan.tasks)
