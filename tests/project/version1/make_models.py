"""Writes models.tcrowd and models.json. Run it with the code of commit 2d8f093, which stored a model as a worker.

models.json holds the rows (item, question, worker, value) that this release has after each undo step, oldest first.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from tcrowd_desktop import Project, Question

OUTPUT_DIRECTORY = Path(__file__).resolve().parent
UNDONE_STEP_COUNT = 3


def list_actions(project, directory):
    def import_predictions(model, rows):
        path = directory / f"{model}.csv"
        path.write_text(
            "item,question,value\n" + "".join(f"pet{n},{question},{value}\n" for n, question, value in rows)
        )
        return lambda: project.import_predictions(path)

    def import_answers():
        (directory / "ann.csv").write_text("item,question,worker,value\npet0,kind,ann,cat\npet1,kind,ann,owl\n")
        project.import_answers(directory / "ann.csv")

    yield lambda: project.add_items({f"pet{n}": {"text": f"Pet number {n}"} for n in range(6)})
    yield lambda: project.add_question(Question("kind", labels=("cat", "dog", "fox", "owl")))
    yield lambda: project.add_question(Question("spare", labels=("x", "y")))
    yield import_answers
    yield import_predictions("tree", [(0, "kind", "owl"), (1, "kind", "dog"), (2, "kind", "fox"), (0, "spare", "x")])
    yield import_predictions("tree", [(1, "kind", "cat")])
    yield import_predictions("forest", [(3, "kind", "dog")])
    yield import_predictions("bob", [(4, "kind", "dog")])
    yield lambda: project.merge_labels("kind", "owl", into="cat")
    yield lambda: project.delete_question("spare")
    yield lambda: project.rename_worker("tree", "oak")
    yield lambda: project.merge_workers("forest", into="oak")
    yield lambda: project.merge_workers("bob", into="ann")
    yield lambda: project.exclude_worker("oak")
    yield lambda: project.delete_label("kind", "fox")
    yield import_predictions("net", [(5, "kind", "cat")])
    yield lambda: project.rename_worker("net", "deep")


def list_rows(project):
    return sorted(project.answers()[["item", "question", "worker", "value"]].astype(str).to_numpy().tolist())


if __name__ == "__main__":
    os.environ["LOGNAME"] = "operator"
    with tempfile.TemporaryDirectory() as scratch:
        with Project.create(Path(scratch) / "models.tcrowd") as project:
            states = [[]]
            for action in list_actions(project, Path(scratch)):
                action()
                states.append(list_rows(project))
            assert len(project.undo_steps()) == len(states) - 1
            for _ in range(UNDONE_STEP_COUNT):
                project.undo()
        shutil.copy(project.path, OUTPUT_DIRECTORY)
    (OUTPUT_DIRECTORY / "models.json").write_text("[\n" + ",\n".join(map(json.dumps, states)) + "\n]\n")
