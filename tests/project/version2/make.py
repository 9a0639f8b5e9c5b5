"""Writes the files beside it. Run it with the code of commit 4abd791, which writes format version 2."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from tcrowd_desktop import Project, Question

OUTPUT_DIRECTORY = Path(__file__).resolve().parent
READERS = ("answers", "earlier_answers", "model_predictions", "inbox", "practice_results", "history")


def describe_project(project):
    """The stored content, as JSON values that do not depend on the inference model."""
    content = {
        name: json.loads(getattr(project, name)().to_json(orient="records", date_format="iso")) for name in READERS
    }
    snapshot = project.snapshot()
    return content | {
        "items": {key: dict(project.item(key).fields) for key in snapshot.items.keys},
        "questions": [repr(question) for question in snapshot.questions],
        "layout": [repr(field) for field in project.layout()],
        "batches": [repr(batch) for batch in snapshot.batches],
        "fixed_values": [str(value) for value in snapshot.answers.fixed.tolist()],
        "queues": {name: [queued.key for queued in project.queue(name)] for name in snapshot.worker_names},
        "links": sorted(project.links()),
        "undo_steps": project.undo_steps(),
        "redo_steps": project.redo_steps(),
    }


def fill_project(project, directory):
    rows = "".join(f"pet{n},Alice feeds pet number {n},pet{n}.png,{('cat', 'dog')[n % 2]}\n" for n in range(10))
    (directory / "items.csv").write_text("item,text,photo,correct_label\n" + rows)
    project.import_items(directory / "items.csv")
    with project.change("Set up"):
        project.add_question(Question("kind", labels=("cat", "dog", "fox", "owl")))
        project.add_question(Question("age", "continuous", low=0, high=30, optional=True, only_if={"kind": ["cat"]}))
        project.add_question(Question("marks", "ticks", ("spots", "scar", "collar")))
        project.add_question(Question("caption", "text"))
        project.add_question(Question("names", "spans", ("person", "animal")))
        project.add_question(Question("parts", "boxes", ("head", "tail")))
        project.describe_label("kind", "fox", definition="Red, with a white tip.", key="f")
        for name in ("ann", "bob", "cy", "di"):
            project.add_worker(name)
        project.configure(guidelines="Look closely.", deadline_hours=876_000)
    for n in range(4):
        values = {
            "kind": ("cat", "owl")[n % 2],
            "marks": [["spots"], ["scar"], [], ["spots", "collar"]][n],
            "caption": f"Pet {n} at home",
            "names": [{"start": 0, "end": 5, "label": "person"}],
            "parts": [{"x": n, "y": 2, "width": 10, "height": 20, "label": "head"}],
        }
        if n % 2 == 0:
            values["age"] = "not applicable" if n else 3.5
        for worker in ("ann", "bob"):
            project.submit(worker, f"pet{n}", values, seconds=5, comment="blurred" * (n == 0))
    project.submit("ann", "pet3", {"kind": "fox"})
    project.make_links(["ann", "bob"])
    project.back_up()
    (directory / "tree.csv").write_text("item,question,value,score\npet4,kind,owl,0.9\npet5,kind,dog,0.6\n")
    project.import_predictions(directory / "tree.csv")
    project.set_gold("pet9", "kind", "dog", explanation="See the ears.")
    project.set_practice(["pet9"], pass_mark=0.5)
    project.practise("di", "pet9", {"kind": "dog"})
    project.decide("pet0", "age", 4)
    project.spot_check("pet2", "kind", "cat")
    project.move_to_batch(["pet7", "pet8"], "later")
    project.send_note("ann", "pet0", "Thanks.")
    project.ask_again(["pet2"], "caption", note="Say more.")
    project.hand_out_items(["pet5", "pet6"], "cy", ["kind", "marks"])
    project.skip("cy", "pet6", "I cannot tell")
    project.export_packet("cy", directory / "cy.xlsx")
    project.merge_labels("kind", "owl", into="cat")
    project.split_label("marks", "collar", ["tag", "bell"])
    project.rename_worker("bob", "Robert")
    project.undo()


if __name__ == "__main__":
    os.environ["LOGNAME"] = "operator"
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        with Project.create(directory / "pets.tcrowd") as project:
            fill_project(project, directory)
            project.infer()
            (OUTPUT_DIRECTORY / "content.json").write_text(json.dumps(describe_project(project), indent=1) + "\n")
        for name in ("pets.tcrowd", "cy.xlsx"):
            shutil.copy(directory / name, OUTPUT_DIRECTORY)
        shutil.copytree(directory / "pets backups", OUTPUT_DIRECTORY / "pets backups")
        # A version 1 file with models, as this release upgrades it.
        with Project.open(shutil.copy(OUTPUT_DIRECTORY.with_name("version1") / "models.tcrowd", directory)) as project:
            pass
        shutil.copy(project.path, OUTPUT_DIRECTORY)
