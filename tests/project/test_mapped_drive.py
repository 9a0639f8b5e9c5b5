"""A Windows mapped drive, simulated: POSIX treats `//tmp` as `/tmp`, and pathlib gives it an anchor of its own."""

import json
import os
from pathlib import Path

import pytest

from tcrowd_desktop import Project, Question
from tcrowd_desktop.domain.errors import InputError
from tests.pictures import SIZE, write_picture

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the simulation needs POSIX paths")
EXPORTS = {"coco": "out.json", "cvat": "out.xml", "yolo": "out.zip", "results": "tasks.json"}


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """A directory under which `realpath`, and therefore `Path.resolve`, returns UNC paths."""
    (drive := tmp_path / "Z").joinpath("photos").mkdir(parents=True)
    write_picture(drive / "photos", "plain.png")
    original_realpath = os.path.realpath

    def resolve_to_unc(path, **options):
        real_path = original_realpath(path, **options)
        return f"/{real_path}" if Path(real_path).is_relative_to(drive) else real_path

    monkeypatch.setattr(os.path, "realpath", resolve_to_unc)
    assert drive.resolve().anchor == "//"
    return drive


@pytest.fixture(params=["local", "Z"])
def project(request, drive):
    """On the local disk, or on the drive."""
    (directory := drive.with_name(request.param) / "work").mkdir(parents=True)
    with Project.create(directory / "boxes.tcrowd") as project:
        project.add_question(Question("cars", "boxes", ("car",)))
        project.add_worker("ann")
        yield project


def assert_picture_is_usable(project, drive):
    (key,) = project.snapshot().items.keys
    project.submit("ann", key, {"cars": [{"x": 1, "y": 2, "width": 30, "height": 40, "label": "car"}]})
    assert project.missing_media() == []
    assert project.media_for("ann", 1, "image").samefile(drive / "photos/plain.png")
    assert project.withheld_folders() == []
    for format_name, file_name in EXPORTS.items():
        project.export(drive / file_name, format_name)
    (image,) = json.loads((drive / EXPORTS["coco"]).read_bytes())["images"]
    assert (image["width"], image["height"]) == SIZE


@pytest.mark.parametrize("source", ["directory", "table", "relink"])
def test_picture_on_the_drive_gets_no_unc_path(project, drive, source):
    if source == "relink":
        project.add_items({"plain.png": {"image": "old/plain.png"}})
        project.relink_media(drive)
    else:
        (drive / "items.csv").write_text("item,image\nstreet,photos/plain.png\n")
        project.import_items(drive / ("photos" if source == "directory" else "items.csv"))
    assert project.item(project.snapshot().items.keys[0]).fields["image"].startswith("../")
    project.allow_media_folders(project.withheld_folders())
    assert_picture_is_usable(project, drive)


def test_stored_unc_path_is_exported_only_after_consent(project, drive):
    """Earlier releases stored such a path for every picture on a mapped drive."""
    project.add_items({"street": {"image": f"/{drive}/photos/plain.png"}})
    project.submit("ann", "street", {"cars": []})
    with pytest.raises(InputError, match="cannot be read"):
        project.export(drive / "out.zip", "yolo")
    project.allow_media_folders([drive / "photos"])
    assert_picture_is_usable(project, drive)
