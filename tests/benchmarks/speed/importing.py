"""Importing and the first inference, through `Project`. This makes the project that the other parts use."""

import multiprocessing

from tcrowd_desktop import Project
from tests.benchmarks.speed.measuring import timed


def run(case):
    writer = multiprocessing.get_context("spawn").Process(target=case.write_files)  # its memory is not the import's
    writer.start()
    writer.join()
    case.project.unlink(missing_ok=True)
    with Project.create(case.project) as project:
        timed("import answers", lambda: project.import_answers(case.folder / "answers.csv", case.questions))
        timed("import items", lambda: project.import_items(case.folder / "items.csv"))
        timed("import gold", lambda: project.import_gold(case.folder / "gold.csv"))
        assert len(project.snapshot().answers) > case.answers - 3
        project.add_worker("newcomer")
        timed("first inference", project.fit, lambda analysis: f"{len(analysis.estimate.trace.steps)} iterations")
        timed("learn from the items' text", project.infer)
