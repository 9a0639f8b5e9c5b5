"""Made the files beside it. It must be run with the code of commit 2d8f093, which writes format version 1."""

import os
import shutil
import tempfile
from pathlib import Path

from tcrowd_desktop import Project, Question

HERE = Path(__file__).resolve().parent


def fill(project, folder):
    with project.change("Set up"):
        project.add_items({f"pet{n}": {"text": f"Pet number {n}", "group": "ab"[n % 2]} for n in range(8)})
        project.add_question(Question("kind", labels=("cat", "dog", "fox", "owl")))
        project.add_question(Question("age", "continuous", low=0, high=30, unit="years"))
        project.add_question(Question("spare", labels=("x", "y")))
        project.revise_tick_set(None, "marks", [("spots", []), ("scar", [])])
        for name in ("ann", "bob", "cy"):
            project.add_worker(name)
        project.configure(guidelines="Look closely.", deadline_hours=876_000)
    for n in range(4):
        values = {
            "kind": ("cat", "dog")[n % 2],
            "age": n + 0.1,
            "spare": "x",
            "marks: spots": "yes",
            "marks: scar": "no",
        }
        project.submit("ann", f"pet{n}", values, seconds=5, comment="blurred" if n == 0 else "")
    project.submit("ann", "pet3", {"kind": "fox"})
    project.make_links(["ann", "bob"])
    project.back_up()
    (folder / "more.csv").write_text("item,question,worker,value\npet0,kind,bob,owl\npet1,kind,bob,dog\n")
    project.import_answers(folder / "more.csv")
    project.set_gold("pet0", "kind", "cat")
    project.decide("pet1", "age", 1.5)
    project.delete_question("spare")
    project.reserve("cy", project.propose("cy", 100).query("item in ('pet5', 'pet6')"))
    project.skip("cy", "pet6", "I cannot tell")
    project.export_packet("cy", folder / "cy.xlsx")
    project.merge_labels("kind", "owl", into="cat")
    project.rename_worker("bob", "Robert")
    project.undo()


if __name__ == "__main__":
    os.environ["LOGNAME"] = "operator"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Project.create(folder / "pets.tcrowd") as project:
            fill(project, folder)
            project.infer()
            project.answers().to_csv(HERE / "answers.csv", index=False)
        for name in ("pets.tcrowd", "cy.xlsx"):
            shutil.copy(folder / name, HERE)
        shutil.copytree(folder / "pets backups", HERE / "pets backups")
