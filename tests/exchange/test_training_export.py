"""Which items the training export holds, and the split that it gives them."""

import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Question, TCrowdError
from tcrowd_desktop.cli import main

SHARES = (80, 10, 10)


def add_gold_items(project, indices, **extra_fields):
    with project.change("Add items", new_epoch=True):
        project.add_items({f"t{index}": {"text": f"Text {index}", **extra_fields} for index in indices})
        for index in indices:
            project.set_gold(f"t{index}", "kind", "cat")


def get_splits(project, **options):
    table = project.training_data(["item", "kind"], SHARES, **options)
    return dict(zip(table["item"], table["split"], strict=True))


@pytest.fixture
def labelled_project(empty):
    empty.add_question(Question("kind", labels=("cat", "dog")))
    return empty


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_line_count_equals_the_count_of_finished_items(empty, tmp_path, seed):
    rng, workers = np.random.default_rng(seed), ["ann", "bob", "cy", "dee"]
    with empty.change("Set up", new_epoch=True):
        empty.add_items({f"t{index}": {"text": f"Text {index}"} for index in range(40)})
        empty.add_question(Question("intent", labels=("refund", "other")))
        empty.add_question(Question("tags", "ticks", ("late", "rude"), only_if={"intent": ["refund"]}))
        for worker in workers:
            empty.add_worker(worker)
    with empty.change("Answer"):
        for index in range(40):
            for worker in rng.permutation(workers)[: rng.integers(5)]:
                is_refund = (index % 2 == 0) != (rng.random() < 0.1)
                values = {"intent": "refund", "tags": ["late"]} if is_refund else {"intent": "other"}
                empty.submit(str(worker), f"t{index}", values)
    results = empty.results()
    is_finished = (results["settled"] | ~results["applies"]).groupby(results["item"]).all()

    line_count = empty.export(tmp_path / "train.jsonl", "training")

    assert line_count == empty.batches()["finished_items"].sum() == len(empty.training_data())
    assert set(pd.read_json(tmp_path / "train.jsonl", lines=True)["item"]) == set(is_finished.index[is_finished])
    assert 0 < line_count < len(empty.training_data(settled_only=False))


def test_unsettled_results_are_exported_only_on_request(project, tmp_path, capsys):
    project.submit("ann", "pet0", {"kind": "cat", "age": 3})
    project.submit("bob", "pet0", {"kind": "dog", "age": 9})
    path = tmp_path / "train.jsonl"
    assert main(["export", str(project.path), str(path), "--what", "training"]) == 1
    assert "--no-settled" in capsys.readouterr().err and not path.exists()
    assert main(["export", str(project.path), str(path), "--what", "training", "--no-settled"]) == 0
    assert list(pd.read_json(path, lines=True)["item"]) == ["pet0"]


@pytest.mark.slow
def test_no_item_changes_its_split_when_items_and_fields_are_added(labelled_project):
    add_gold_items(labelled_project, range(100))
    before = get_splits(labelled_project)
    add_gold_items(labelled_project, range(100, 400), source="mail")
    after = get_splits(labelled_project)
    assert before.items() <= after.items()
    assert pd.Series(after).value_counts(normalize=True).to_dict() == pytest.approx(
        {"train": 0.8, "validation": 0.1, "test": 0.1}, abs=0.05
    )


@pytest.mark.parametrize("item_count", [40, 120])
def test_a_selection_has_the_splits_of_the_whole_project(labelled_project, item_count):
    add_gold_items(labelled_project, range(item_count))
    splits = get_splits(labelled_project)
    held_out = [key for key, split in splits.items() if split != "train"]
    selection = [*held_out, next(key for key in splits if key not in held_out)]
    assert get_splits(labelled_project, items=selection) == {key: splits[key] for key in selection}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_every_requested_split_gets_an_item(labelled_project, seed):
    add_gold_items(labelled_project, range(10))
    splits = get_splits(labelled_project, seed=seed, items=["t0", "t1", "t2"])
    assert sorted(splits.values()) == ["test", "train", "validation"]
    assert set(labelled_project.training_data(split=(1, 0, 1), seed=seed)["split"]) == {"train", "test"}


@pytest.mark.parametrize("shares", [(1, 1), (0, 0, 0), (1, -1, 1), (1, np.nan, 1)])
def test_invalid_shares_are_rejected(labelled_project, shares):
    add_gold_items(labelled_project, range(3))
    with pytest.raises(TCrowdError, match="three shares"):
        labelled_project.training_data(split=shares)
