"""The verbs of `Project`."""

from functools import partial

from tcrowd_desktop import Project
from tests.benchmarks.speed.cases import valid_values
from tests.benchmarks.speed.measuring import timed


def run(case):
    with timed("open", partial(Project.open, case.copy("api"))) as project:
        timed("read the answers", project.snapshot)
        timed("result from the stored fit", project.fit)
        _work(case, project)
        _read(case, project)
        _revise(case, project)


def _work(case, project):
    values, keys = valid_values(case.questions), iter(project.snapshot().items.keys[::-1])

    one, other = project.snapshot().worker_names[:2]

    def submit_then(work):
        project.submit("newcomer", next(keys), values)
        return work()

    for name, work in {
        "submit": lambda: None,
        "submit, then a snapshot": project.snapshot,
        "submit, then a ranking": lambda: project.latest().rank(one),
        "submit, then a hand-out of 20": lambda: project.hand_out(other, 20),
    }.items():
        timed(name, partial(submit_then, work), repeats=5)
    timed("inference, warm", project.fit)
    timed("learn from the items' text", project.infer)
    print(f"  {len(project.queue(other))} items were handed out")
    if project.queue(other) and case.questions[0].codec.fits_a_cell:
        timed("write a packet", partial(project.export_packet, other, case.scratch / "packet.xlsx"))
    plan = timed("plan a shift of 2,000", partial(project.plan, answers=2000))
    timed("hand out the plan", partial(project.hand_out_plan, plan), lambda count: f"{count:,} tasks")
    timed("list the hand-outs", project.handouts)
    if len(plan.tasks):
        project.undo()


def _read(case, project):
    timed("status", project.status)
    checks = timed("draw 20 spot checks", partial(project.draw_spot_checks, 20, "q00"))
    timed("a spot check", partial(project.spot_check, checks["item"][0], "q00", valid_values(case.questions)["q00"]))
    timed("accuracy", project.accuracy)
    timed("review queue", project.review_queue)
    timed("search the items", partial(project.search_items, "ITEM-77"))
    timed("workers' figures and flags", project.workers)
    timed("questions' figures", lambda: project.insight().questions)
    timed("report", partial(project.report, case.scratch / "report.html"))
    for what in ("results.csv", "results.jsonl", "answers.csv", *["probabilities.csv"] * (not case.has_documents)):
        timed(f"export {what}", partial(project.export, case.scratch / what, what.partition(".")[0]))
        (case.scratch / what).unlink()


def _revise(case, project):
    one, other = project.snapshot().worker_names[:2]
    verbs = {
        "decide a task": partial(project.decide, "item-39", "q00", valid_values(case.questions)["q00"]),
        "exclude a worker": partial(project.exclude_worker, one),
        "merge two workers": partial(project.merge_workers, one, other),
    }
    if labels := case.questions[0].labels:
        verbs["rename a label"] = partial(project.rename_label, "q00", labels[0], "other")
    for name, verb in verbs.items():
        timed(name, verb)
        timed("  undo it, and read the project", lambda: (project.undo(), project.snapshot()))
    timed("import the same answers again", partial(project.import_answers, case.folder / "answers.csv"))
    timed("look for missing media", project.missing_media)
    timed("restore", partial(project.restore, timed("back up", project.back_up).path))
    timed("undo every step, with the imports", lambda: [project.undo() for _ in project.undo_steps()])
    timed("redo them", lambda: [project.redo() for _ in project.redo_steps()])
