import csv
import json
import zipfile
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.team import Role
from tcrowd_desktop.project.aggregating import aggregate
from tcrowd_desktop.project.importing import read_batch
from tcrowd_desktop.project.importing.rows import Resolved
from tests.ticks import tick_questions

ODD = ["=1+1", "+49 30", "-x", "@me", "'=q", "007", "NA", "None", "-1", 'a "b", c', "x;y", "two\nlines", "écran", "猫"]
ODD += ["<r>x</r>", "1,234", "true", "[1]"]


@pytest.fixture
def answered(project):
    for worker in ("ann", "bob", "cy"):
        project.submit(worker, "pet0", {"kind": "cat", "age": 3})
    project.submit("ann", "pet1", {"kind": "dog"})
    project.submit("bob", "pet1", {"kind": "fox"})
    return project


def random_project(path, rng):
    def some(count):
        return [str(text) for text in rng.choice(ODD, count, replace=False)]

    project = Project.create(path)
    labels, steps, workers = some(4), some(3), some(3)
    asked = [Question(f"{some(1)[0]}?".replace("\n", " "), labels=labels), Question("step", "ordinal", steps)]
    asked += [Question("size", "continuous", unit="cm"), Question("count", "continuous", low=0)]
    asked += tick_questions("tags", ["big", "red"])
    with project.change("Set up"):
        project.add_items({key: {"text": some(1)[0], "value": "v", "group": some(1)[0]} for key in some(5)})
        for question in asked:
            project.add_question(question)
        for name, role in zip(workers, cycle(role for role in Role if role is not Role.MODEL)):
            project.add_worker(name, role)
        for key in project.snapshot().items.keys:
            for worker in workers:
                values = [rng.choice(labels), rng.choice(steps), round(rng.normal() * 9, rng.integers(1, 12))]
                values += [rng.integers(4), *rng.choice(["yes", "no"], 2)]
                given = dict(zip([question.name for question in asked], values, strict=True))
                project.submit(worker, key, given, seconds=rng.integers(90) / 10, comment=some(1)[0])
    return project


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_exported_answers_import_again_without_loss(empty, tmp_path, suffix, seed):
    def facts(project):
        snapshot, items = project.snapshot(), project.snapshot().items
        described = {
            key: (project.item(key).fields, items.group_names[g])
            for key, g in zip(items.keys, items.group, strict=True)
        }
        return set(snapshot.questions), set(snapshot.workers), described

    def ordered(project):
        return project.answers().sort_values(["item", "question", "worker"], ignore_index=True)

    with random_project(tmp_path / "p.tcrowd", np.random.default_rng(seed)) as project:
        project.export(path := tmp_path / f"out{suffix}", "answers")
        empty.import_answers(path)
        pd.testing.assert_frame_equal(ordered(empty), ordered(project), check_exact=True)
        assert facts(empty) == facts(project)
        assert not project.import_answers(path).changes_something


def test_label_studio_json_imports_again(empty, tmp_path, rows, rng):
    with random_project(tmp_path / "p.tcrowd", rng) as project:
        project.export(tmp_path / "out.json")
        empty.import_answers(tmp_path / "out.json")
        assert rows(empty) == rows(project)
    assert json.loads((tmp_path / "out.json").read_text("utf-8"))[0]["predictions"][0]["result"]


def test_results_say_where_each_value_came_from(answered, write):
    answered.import_gold(write("g.csv", "item,kind\npet2,fox\n"))
    long = answered.results().set_index(["item", "question"])
    assert list(long["source"].xs("kind", level=1)[:4]) == ["inferred", "inferred", "gold", None]
    assert long.loc[("pet0", "age"), "text"] == "Pet number 0"
    wide = answered.results(wide=True).set_index("item")
    assert list(wide.loc["pet2", ["kind", "kind confidence", "kind source", "text"]]) == [
        "fox",
        1,
        "gold",
        "Pet number 2",
    ]
    assert wide.loc["pet0", "age low"] <= 3 <= wide.loc["pet0", "age high"]
    assert len(answered.results(settled_only=True)) == long["settled"].sum() > 0
    assert "pet1" not in set(answered.results(wide=True, settled_only=True)["item"])


def test_probabilities_sum_to_one(answered):
    answered.add_question(Question("breed", labels=[f"b{k}" for k in range(300)]))
    answered.submit("ann", "pet0", {"breed": "b7"})
    long = answered.probabilities()
    np.testing.assert_allclose(long.groupby(["item", "question"])["probability"].sum(), [1, 1, 1])
    wide = answered.probabilities(wide=True).set_index("item")
    assert wide.loc["pet0", "kind: cat"] == long.query("item == 'pet0' and label == 'cat'")["probability"].item() > 0.5


def test_text_stays_text_and_negative_numbers_stay_numbers(empty, write, tmp_path):
    empty.import_answers(write("a.csv", "item,worker,size,=note\n=1+1,@ann,-2.5,+1\n"), [Question("=note")])
    for suffix in ("csv", "xlsx"):
        empty.export(tmp_path / f"out.{suffix}", "answers")
    with (tmp_path / "out.csv").open() as file:
        cells = {cell for row in csv.reader(file) for cell in row[:4]}
    assert {"'=1+1", "'@ann", "'=note", "'+1", "-2.5"} < cells
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    with CalamineWorkbook.from_path(tmp_path / "out.xlsx") as book:
        sheet = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert ["=1+1", "size", "@ann", -2.5] in [row[:4] for row in sheet]


@pytest.mark.parametrize("what", ["results", "probabilities", "answers", "workers", "history"])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".json"])
@pytest.mark.slow
def test_every_table_in_every_format(answered, tmp_path, what, suffix):
    assert answered.export(tmp_path / f"out{suffix}", what) > 0 < (tmp_path / f"out{suffix}").stat().st_size


def test_an_empty_project_exports_its_headers(empty, tmp_path):
    for what in ("results", "answers", "workers"):
        assert empty.export(tmp_path / "out.csv", what) == len(pd.read_csv(tmp_path / "out.csv")) == 0
    assert empty.export(tmp_path / "out.csv", wide=True) == empty.export(tmp_path / "out.json") == 0


def test_a_failed_or_cancelled_export_leaves_the_earlier_file(answered, write, tmp_path):
    path, progress = write("out.xlsx", "earlier"), Progress()
    answered.add_items({"pet0": {"text": "x" * 40_000}})
    with pytest.raises(TCrowdError, match="too long for Excel"):
        answered.export(path)
    progress.cancel()
    with pytest.raises(TCrowdError, match="Cancelled"):
        answered.export(path, progress=progress)
    assert path.read_text() == "earlier"
    assert list(tmp_path.glob("*.xlsx")) == [path]


def test_an_export_never_overwrites_a_project(answered, tmp_path):
    Project.create(tmp_path / "other.csv").close()
    for path in (answered.path, tmp_path / "other.csv"):
        with pytest.raises(TCrowdError, match="project"):
            answered.export(path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_skips_and_exclusions_import_again(answered, empty, tmp_path, suffix):
    answered.reserve("cy", pd.DataFrame({"item": ["pet4"], "question": ["kind"]}))
    answered.skip("cy", "pet4", "Too dark")
    answered.exclude_worker("bob")
    answered.export(path := tmp_path / f"out{suffix}", "answers")
    assert empty.import_answers(path).skips == 1
    assert set(empty.snapshot().workers) == set(answered.snapshot().workers)
    empty.export(again := tmp_path / "again.csv", "answers")
    assert list(pd.read_csv(again).iloc[-1][["item", "worker", "comment"]]) == ["pet4", "cy", "Too dark"]
    assert not answered.import_answers(path).changes_something
    assert set(aggregate(Resolved(read_batch(path, "answers"), Progress())).workers["worker"]) == {"ann", "cy"}


def test_a_long_list_of_labels_imports_again(answered, empty, tmp_path):
    answered.add_question(question := Question("rank", "ordinal", [f"level {k}" for k in range(5000, 0, -1)]))
    answered.submit("ann", "pet0", {"rank": "level 7"})
    answered.export(tmp_path / "out.csv", "answers")
    empty.import_answers(tmp_path / "out.csv")
    assert question in empty.snapshot().questions
