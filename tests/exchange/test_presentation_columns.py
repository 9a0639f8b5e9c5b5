"""The columns `was_suggested` and `shown_field_order`."""

import json

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from tcrowd_desktop import Project, Question
from tcrowd_desktop.project.forms import Given, Reply
from tcrowd_desktop.web.describing import describe_for_worker

COLUMNS = ["was_suggested", "shown_field_order"]
FIELDS = ("alpha", "beta", "gamma")
ITEM_KEYS = [f"p{index}" for index in range(8)]


@pytest.fixture
def comparison(tmp_path):
    with Project.create(tmp_path / "comparison.tcrowd") as project:
        project.add_items({key: {name: f"{name} on {key}" for name in FIELDS} for key in ITEM_KEYS})
        project.add_question(Question("best", labels=(*FIELDS, "tie"), options={"compare": True}))
        project.add_question(Question("tags", "ticks", ("long", "rude")))
        for worker in ("ann", "bob", "cy"):
            project.add_worker(worker)
        yield project


def answer_in_browser(project, worker):
    """Returns the order of the fields on the worker's page, by item key. Ann gets a suggestion for `best` on p0."""
    project.hand_out_items(ITEM_KEYS, [worker])
    forms, orders = project.forms(worker, len(ITEM_KEYS)), {}
    best, tags = forms.questions
    for form in forms.forms:
        key = forms.items[form.item].key
        orders[key] = [part["text"].split()[0] for part in describe_for_worker(forms, form.item)]
        answers = [Given(best.part_ids, orders[key][0], field_order=orders[key]), Given(tags.part_ids, ["long"])]
        suggested = best.part_ids if (worker, key) == ("ann", "p0") else ()
        (version,) = project.replies([(worker, Reply(form.item, form.tasks, answers, suggested=suggested))], "browser")
        assert isinstance(version, int)
    return orders


@pytest.fixture
def expected_orders(comparison):
    orders = {worker: answer_in_browser(comparison, worker) for worker in ("ann", "bob")}
    comparison.submit("cy", "p0", {"best": "tie"})
    comparison.hand_out_items(["p1"], ["cy"])
    comparison.skip("cy", "p1", "I cannot tell")
    return {(key, "best", worker): order for worker in orders for key, order in orders[worker].items()}


def get_orders(table):
    rows = table.dropna(subset="shown_field_order").itertuples()
    decode = json.loads if table["shown_field_order"].map(type).eq(str).any() else list
    return {(row.item, row.question, row.worker): decode(row.shown_field_order) for row in rows}


def read_workbook(path):
    with CalamineWorkbook.from_path(path) as workbook:
        header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return pd.DataFrame([[None if cell == "" else cell for cell in row] for row in rows], columns=header)


READERS = {
    "csv": pd.read_csv,
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "parquet": pd.read_parquet,
    "xlsx": read_workbook,
}


@pytest.mark.parametrize("extension", [None, *READERS])
def test_columns_match_what_the_page_showed(comparison, expected_orders, tmp_path, extension):
    if extension:
        comparison.export(path := tmp_path / f"answers.{extension}", "answers")
    table = READERS[extension](path) if extension else comparison.answers()
    assert list(table.columns[-2:]) == COLUMNS
    assert get_orders(table) == expected_orders
    assert len(set(map(tuple, expected_orders.values()))) > 2
    assert table["was_suggested"].dtype == bool
    assert table.loc[table["was_suggested"], ["item", "question", "worker"]].to_numpy().tolist() == [
        ["p0", "best", "ann"]
    ]


def test_label_studio_export_has_both_in_its_metadata(comparison, expected_orders, tmp_path):
    comparison.export(tmp_path / "tasks.json", "answers")
    task = json.loads((tmp_path / "tasks.json").read_text())[0]
    actual = {entry["worker"]: [entry[name] for name in COLUMNS] for entry in task["meta"]["annotations"].values()}
    assert actual == {
        "ann": [{"best": True}, {"best": expected_orders["p0", "best", "ann"]}],
        "bob": [{}, {"best": expected_orders["p0", "best", "bob"]}],
        "cy": [{}, {}],
    }


@pytest.mark.parametrize("extension", [*READERS, "json"])
@pytest.mark.slow
def test_import_gives_the_same_answers_and_no_extra_field(
    comparison, expected_orders, empty, rows, tmp_path, extension
):
    comparison.export(path := tmp_path / f"answers.{extension}", "answers")
    empty.import_answers(path)
    assert rows(empty) == rows(comparison)
    assert empty.snapshot().questions == comparison.snapshot().questions
    assert all(empty.item(key).fields == comparison.item(key).fields for key in ITEM_KEYS)
    assert get_orders(empty.answers()) == {}  # this project's ids would give other orders than the workers saw
    assert not comparison.import_answers(path).changes_something


def test_saved_answers_frame_imports_without_these_columns(comparison, expected_orders, empty, tmp_path):
    comparison.answers().query("question == 'best'").to_csv(tmp_path / "frame.csv", index=False)
    assert empty.import_answers(tmp_path / "frame.csv").answers == len(expected_orders) + 1
    assert list(empty.snapshot().question_names) == ["best"]
    assert not {field.name for field in empty.layout()} & set(COLUMNS)


def test_headers_rewritten_as_words_add_no_field(comparison, expected_orders, empty, rows, tmp_path):
    comparison.export(path := tmp_path / "answers.csv", "answers")
    header, body = path.read_text().split("\n", 1)
    path.write_text(f"{header.replace('_', ' ').title()}\n{body}")
    empty.import_answers(path)
    assert rows(empty) == rows(comparison)
    assert {field.name for field in empty.layout()} == {"Alpha", "Beta", "Gamma"}


@pytest.mark.parametrize("name", ["was_suggested", "Was suggested", "Worker role"])
def test_item_field_with_the_same_name_survives_a_round_trip(project, empty, tmp_path, name):
    project.add_items({"pet0": {name: "by a friend"}})
    project.submit("ann", "pet0", {"kind": "cat"})
    project.export(tmp_path / "answers.csv", "answers")
    empty.import_answers(tmp_path / "answers.csv")
    assert empty.item("pet0").fields == project.item("pet0").fields


def test_order_survives_a_rename_and_a_merge(comparison):
    orders = answer_in_browser(comparison, "ann")
    comparison.rename_worker("ann", "anna")
    expected = {(key, "best", "anna"): order for key, order in orders.items()}
    assert get_orders(comparison.answers()) == expected
    comparison.merge_workers("anna", "bob")
    assert get_orders(comparison.answers()) == {(key, "best", "bob"): order for key, order in orders.items()}
    comparison.undo()
    assert get_orders(comparison.answers()) == expected


def test_order_is_the_one_shown_whatever_the_question_becomes(comparison):
    expected = {(key, "best", "ann"): order for key, order in answer_in_browser(comparison, "ann").items()}
    comparison.edit_items(ITEM_KEYS, {"another": "another reply"})
    comparison.add_label("best", "another")
    assert get_orders(comparison.answers()) == expected
    comparison.edit_question("best", options={})
    assert get_orders(comparison.answers()) == expected
