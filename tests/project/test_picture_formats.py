"""Every accepted picture format is measured, converted and reduced in the same upright frame."""

import base64
import io
import zipfile

import pandas as pd
import pytest
from PIL import Image

from tcrowd_desktop import Question
from tcrowd_desktop.domain.pictures import convert_picture, load_thumbnail, upright_size
from tcrowd_desktop.exchange.thumbnails import data_uri
from tests.pictures import MARK, NAMES, SIZE, find_mark, write_picture


@pytest.mark.parametrize("name", NAMES)
def test_size_conversion_and_thumbnail_agree(tmp_path, name):
    path = write_picture(tmp_path, name)
    converted = Image.open(io.BytesIO(convert_picture(path).data))
    thumbnail = Image.open(io.BytesIO(base64.b64decode(data_uri(path).partition(",")[2])))
    assert upright_size(path) == converted.size == SIZE
    assert converted.format in ("JPEG", "PNG", "WEBP") and not converted.getexif()
    assert find_mark(converted) == pytest.approx(MARK, abs=1)
    assert find_mark(thumbnail) == pytest.approx(MARK, abs=1)


def test_jpeg_with_exif_orientation_can_stay_unconverted(tmp_path):
    assert convert_picture(write_picture(tmp_path, "exif.jpg"), keep_exif_jpeg=True) is None
    assert convert_picture(write_picture(tmp_path, "xmp.jpg"), keep_exif_jpeg=True).suffix == ".jpg"


def test_transparency_is_kept(tmp_path):
    Image.new("RGBA", (20, 20), (255, 0, 0, 0)).save(tmp_path / "clear.avif")
    assert Image.open(io.BytesIO(convert_picture(tmp_path / "clear.avif").data)).getpixel((5, 5))[3] == 0


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("name", ["plain.tif", "plain.heic", "plain.avif"])
@pytest.mark.parametrize("kept_share", [0, 0.1, 0.9])
def test_truncated_file_is_unreadable(tmp_path, name, kept_share):
    data = (path := write_picture(tmp_path, name)).read_bytes()
    path.write_bytes(data[: int(kept_share * len(data))])
    assert convert_picture(path) is None and load_thumbnail(path, SIZE) is None


def test_directory_import_takes_every_format(project, tmp_path):
    (directory := tmp_path / "scans").mkdir()
    for name in NAMES:
        write_picture(directory, name)
    project.import_items(directory)
    assert {field.type for name in NAMES for field in project.item(name).shown_fields()} == {"image"}


def test_packet_shows_every_format(project, tmp_path):
    project.add_items({name: {"photo": write_picture(tmp_path, name).name} for name in NAMES})
    project.reserve("ann", pd.DataFrame({"item": NAMES, "question": "kind"}))
    assert project.export_packet("ann", tmp_path / "ann.xlsx").incomplete == 0
    with zipfile.ZipFile(tmp_path / "ann.xlsx") as archive:
        pictures = [archive.read(name) for name in archive.namelist() if name.startswith("xl/media/")]
    marks = [find_mark(Image.open(io.BytesIO(picture))) for picture in pictures]
    assert marks and all(mark == pytest.approx(MARK, abs=1) for mark in marks)


def test_yolo_export_holds_upright_portable_files(project, tmp_path):
    project.add_items({name: {"photo": write_picture(tmp_path, name).name} for name in NAMES})
    project.add_question(Question("cars", "boxes", ("car",)))
    for name in NAMES:
        project.submit("ann", name, {"cars": [{"x": 30, "y": 60, "width": 120, "height": 80, "label": "car"}]})
    project.export(tmp_path / "yolo.zip", "yolo")
    with zipfile.ZipFile(tmp_path / "yolo.zip") as archive:
        pictures = [Image.open(io.BytesIO(archive.read(name))) for name in archive.namelist() if "images/" in name]
        lines = {archive.read(name) for name in archive.namelist() if "labels/" in name}
    assert len(pictures) == len(NAMES) and {picture.format for picture in pictures} == {"JPEG", "PNG", "WEBP"}
    assert all(find_mark(picture) == pytest.approx(MARK, abs=1) for picture in pictures)
    assert lines == {b"0 0.30000000 0.20833333 0.40000000 0.16666667\n"}
