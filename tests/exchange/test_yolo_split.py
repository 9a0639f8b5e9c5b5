"""The split of a YOLO export."""

import zipfile
from collections import Counter
from pathlib import PurePosixPath

import pytest
import yaml
from PIL import Image

from tcrowd_desktop import Project, Question, TCrowdError
from tcrowd_desktop.cli import main


@pytest.fixture
def street(tmp_path):
    with Project.create(tmp_path / "street.tcrowd") as project:
        project.add_question(Question("cars", "boxes", ("car",)))
        project.add_worker("ann")
        yield project


def add_pictures(project, indices, get_fields=lambda index: {}, get_label=lambda index: "car"):
    with project.change("Add pictures", new_epoch=True):
        items = {f"p{index}": {"photo": f"{index}.png"} | get_fields(index) for index in indices}
        for fields in items.values():
            Image.new("RGB", (200, 100)).save(project.path.parent / fields["photo"])
        project.add_items(items)
        for index in indices:
            project.submit(
                "ann",
                f"p{index}",
                {"cars": [{"x": index, "y": 5, "width": 20, "height": 10, "label": get_label(index)}]},
            )


def read_splits(path):
    """By item key, the entry of data.yaml whose directory holds the picture."""
    with zipfile.ZipFile(path) as archive:
        configuration, names = yaml.safe_load(archive.read("data.yaml")), archive.namelist()
    split_by_directory = {configuration[split]: split for split in ("train", "val", "test") if split in configuration}
    pictures = [PurePosixPath(name) for name in names if name.startswith("images/")]
    assert {str(picture.parent) for picture in pictures} == set(split_by_directory)
    assert all(str("labels" / picture.relative_to("images").with_suffix(".txt")) in names for picture in pictures)
    splits = {picture.stem: split_by_directory[str(picture.parent)] for picture in pictures}
    assert len(splits) == len(pictures)
    return splits


def export_splits(project, **options):
    project.export(path := project.path.with_suffix(".zip"), "yolo", **options)
    return read_splits(path)


def test_default_split_is_disjoint_and_imports_whole(street, empty, rows, tmp_path):
    add_pictures(street, range(20))
    assert Counter(export_splits(street).values()) == {"train": 16, "val": 2, "test": 2}
    with zipfile.ZipFile(tmp_path / "street.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    empty.import_answers(tmp_path / "unpacked", worker="ann")
    assert rows(empty) == rows(street)


def test_split_equals_that_of_the_training_export(street, tmp_path):
    add_pictures(street, range(30), lambda index: {"camera": f"c{index // 3}"})
    options = ["--what", "yolo", "--split", "60/20/20", "--seed", "7", "--group-by", "camera"]
    assert main(["export", str(street.path), str(tmp_path / "out.zip"), *options]) == 0
    table = street.training_data(split=(60, 20, 20), seed=7, group_by="camera", settled_only=False)
    expected = dict(zip(table["item"], table["split"].replace("validation", "val"), strict=True))
    assert read_splits(tmp_path / "out.zip") == expected


@pytest.mark.slow
def test_no_picture_changes_its_split_when_items_are_added(street):
    add_pictures(street, range(100))
    before = export_splits(street)
    add_pictures(street, range(100, 150))
    assert before.items() <= export_splits(street).items()


def test_items_with_the_same_picture_share_a_split(street):
    add_pictures(street, range(30), lambda index: {"photo": f"{index % 10}.png", "prompt": f"Prompt {index}"})
    splits = export_splits(street)
    assert all(splits[f"p{index}"] == splits[f"p{index % 10}"] for index in range(30))


@pytest.mark.parametrize(("count", "expected"), [(1, ["train"]), (2, ["train", "val"]), (3, ["test", "train", "val"])])
def test_few_pictures_fill_the_splits_in_order(street, count, expected):
    add_pictures(street, range(count))
    assert sorted(export_splits(street).values()) == expected


@pytest.mark.parametrize("shares", [None, (80, 10, 10)])
@pytest.mark.parametrize("group_count", [1, 2, 3, 5])
def test_too_few_groups_are_split_by_item(street, group_count, shares):
    add_pictures(street, range(20), lambda index: {"group": f"g{index % group_count}"})
    assert Counter(export_splits(street, split=shares).values()) == {"train": 16, "val": 2, "test": 2}


def test_a_split_by_item_keeps_the_same_picture_together(street):
    add_pictures(street, range(20), lambda index: {"photo": f"{index // 2}.png", "group": f"g{index % 2}"})
    splits = export_splits(street)
    assert Counter(splits.values()) == {"train": 16, "val": 2, "test": 2}
    assert all(splits[f"p{index}"] == splits[f"p{index + 1}"] for index in range(0, 20, 2))


@pytest.mark.parametrize("group_count", [8, 10, 20])
def test_enough_groups_stay_together(street, group_count):
    add_pictures(street, range(40), lambda index: {"group": f"g{index % group_count}"})
    for seed in range(3):
        splits = export_splits(street, seed=seed)
        assert all(splits[f"p{index}"] == splits[f"p{index % group_count}"] for index in range(40))


def test_groups_that_are_classes_are_split_by_item(empty):
    labels = [f"class {index}" for index in range(10)]
    empty.add_question(Question("cars", "boxes", labels))
    empty.add_worker("ann")
    add_pictures(empty, range(50), lambda index: {"group": labels[index % 10]}, lambda index: labels[index % 10])
    splits = export_splits(empty)
    assert {labels[index % 10] for index in range(50) if splits[f"p{index}"] == "train"} == set(labels)


def test_a_named_field_with_a_single_value_is_rejected_with_the_remedy(street):
    add_pictures(street, range(5), lambda _: {"camera": "one"})
    with pytest.raises(TCrowdError, match="--group-by item"):
        export_splits(street, group_by="camera")


def test_the_training_export_keeps_few_groups_together(street):
    add_pictures(street, range(12), lambda index: {"group": f"g{index % 3}"})
    table = street.training_data(["group"], split=(80, 10, 10), settled_only=False)
    assert table.groupby("group")["split"].nunique().tolist() == [1, 1, 1]


def test_formats_without_splits_reject_one(street, tmp_path):
    with pytest.raises(TCrowdError, match="have a split"):
        street.export(tmp_path / "out.json", "coco", split=(8, 1, 1))
