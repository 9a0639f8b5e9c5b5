import io
import json
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

import pytest
from PIL import Image

from tcrowd_desktop import Project, Question
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.errors import InputError


def box(x, y, width, height, label):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def span(start, end, label):
    return {"start": start, "end": end, "label": label}


BOXES = {
    "one": [box(10, 20, 30.5, 40, "car"), box(50, 0, 50, 25, "no")],
    "écran/2": [box(5, 150, 90, 50, "car")],
    "3": [],
}
TEXT = "😀 Ada Lovelace, of the Bank of England."
SPANS = {"a": [span(2, 14, "full name"), span(23, 38, "org"), span(31, 38, "place")], "b": []}


def picture(path, size=(200, 100), orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path, exif=exif)
    return path.name


@pytest.fixture
def done(tmp_path):
    """One picture lies on its side, and one item of each question has no answer."""
    names = [picture(tmp_path / "a.png"), picture(tmp_path / "é b.webp", orientation=6), picture(tmp_path / "c.jpg")]
    with Project.create(tmp_path / "done.tcrowd") as made:
        made.add_items({key: {"photo": name} for key, name in zip(BOXES, names, strict=True)})
        made.add_items({"a": {"text": TEXT}, "b": {"text": "Nothing\nhere"}})
        made.add_question(Question("cars", "boxes", ("car", "no")))
        made.add_question(Question("names", "spans", ("full name", "org", "place")))
        made.add_worker("ann")
        for question, values in (("cars", BOXES), ("names", SPANS)):
            for key, value in values.items():
                made.submit("ann", key, {question: value})
        yield made


@pytest.fixture
def empty(tmp_path):
    with Project.create(tmp_path / "empty.tcrowd") as made:
        yield made


def imported(project, *paths, **choices):
    project.import_answers(*paths, **choices)
    answers = project.answers()
    return dict(zip(answers["item"], answers.value, strict=True))


@pytest.mark.parametrize(("what", "name"), [("coco", "out.json"), ("cvat", "out.xml"), ("yolo", "out.zip")])
def test_boxes_come_back_as_they_went(done, empty, tmp_path, what, name):
    path = tmp_path / "exports" / name
    path.parent.mkdir()
    assert done.export(path, what) == 3
    if what == "yolo":
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := tmp_path / "unpacked")
    assert imported(empty, path) == BOXES
    assert [(q.name, q.kind, q.labels) for q in empty.snapshot().table.questions] == [("cars", "boxes", ("car", "no"))]
    assert all(empty.item(key).media_path("photo").is_file() for key in BOXES)


def test_exports_hold_upright_sizes_and_each_formats_coordinates(done, tmp_path):
    for what, name in (("coco", "out.json"), ("cvat", "out.xml"), ("yolo", "out.zip")):
        done.export(tmp_path / name, what)
    coco = json.loads((tmp_path / "out.json").read_text())
    assert [(each["file_name"], each["width"]) for each in coco["images"]] == [
        ("a.png", 200),
        ("é b.webp", 100),
        ("c.jpg", 200),
    ]
    assert coco["annotations"][0]["bbox"] == [10, 20, 30.5, 40]
    first = ElementTree.parse(tmp_path / "out.xml").find("image/box")
    assert [first.get(edge) for edge in ("xtl", "ytl", "xbr", "ybr")] == ["10", "20", "40.5", "60"]
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        members = {PurePosixPath(name).name: archive.read(name) for name in archive.namelist()}
        assert list(map(float, members["écran_2.txt"].split())) == [0, 0.5, 0.875, 0.9, 0.25]
        assert Image.open(io.BytesIO(members["écran_2.webp"])).size == (100, 200)


def test_spans_come_back_as_they_went(done, empty, tmp_path):
    assert done.export(tmp_path / "out.jsonl", "spans") == 2
    assert imported(empty, tmp_path / "out.jsonl") == SPANS
    assert empty.item("a").fields["text"] == TEXT


def test_conll_gives_nested_spans_a_column_of_their_own(done, tmp_path):
    assert main(["export", str(done.path), str(tmp_path / "out.conll"), "--what", "conll"]) == 0
    assert (tmp_path / "out.conll").read_text("utf-8").replace("\t", " ").split("\n") == [
        *("😀 O O", "Ada O B-full_name", "Lovelace O I-full_name", ", O O", "of O O", "the O O"),
        *("Bank O B-org", "of O I-org", "England B-place I-org", ". O O", "", "Nothing O O", "here O O", "", ""),
    ]


def test_a_wrong_export_is_refused_and_writes_nothing(done, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.zip"):
        done.export(tmp_path / "out.txt", "yolo")
    (tmp_path / "a.png").unlink()
    with pytest.raises(InputError, match="picture of the item 'one'"):
        done.export(tmp_path / "out.zip", "yolo")
    done.add_question(Question("more", "boxes", ("x",)))
    with pytest.raises(InputError, match="choose 'cars' or 'more'"):
        done.export(tmp_path / "out.json", "coco")
    assert not list(tmp_path.glob("out.*"))
    assert done.export(tmp_path / "out.json", "coco", question="cars") == 3


@pytest.mark.parametrize(
    "text",
    [
        "Ada B-PER\nKing I-PER\nBo B-PER\nsaw O\n# O\nRome B-LOC\n",
        "-DOCSTART- -X- -X- O\r\n\r\nAda N I-NP I-PER\r\nKing N I-NP I-PER\r\n"
        "Bo N I-NP B-PER\r\nsaw V I-VP O\r\n# # O O\r\nRome N I-NP I-LOC",
        "\ufeff# a comment\n1\tAda\tB-PER\n2\tKing\tE-PER\n3\tBo\tS-PER\n4\tsaw\tO\n5\t#\tO\n6\tRome\tS-LOC\n\n\n",
    ],
    ids=["BIO", "IOB1", "BIOES"],
)
@pytest.mark.parametrize("name", ["ann.conll", "ann.txt", "ann.tsv"])
def test_conll_is_read_in_any_scheme(empty, write, text, name):
    ((key, value),) = imported(empty, write(name, text)).items()
    assert value == [span(0, 8, "PER"), span(9, 11, "PER"), span(18, 22, "LOC")]
    assert empty.item(key).fields["text"] == "Ada King Bo saw # Rome"


def test_two_workers_conll_files_meet_on_their_texts(empty, write):
    empty.import_answers(write("ann.conll", "Ada B-PER\nran O\n\nRome B-LOC\n"))
    empty.import_answers(write("bob.conll", "Rome O\n\nAda B-PER\nran O\n"))
    assert empty.answers().groupby("item").worker.apply(sorted).tolist() == [["ann", "bob"]] * 2


def test_span_offsets_follow_a_text_that_is_trimmed(empty, write):
    record = {"id": "a", "text": "  Hi\r\nAda", "entities": [[6, 9, "PER"]], "annotator": "cy"}
    ((found,),) = imported(empty, write("x.jsonl", json.dumps(record))).values()
    assert empty.item("a").fields["text"][found["start"] : found["end"]] == "Ada"
    assert list(empty.answers().worker) == ["cy"]


def coco(bbox=(1, 2, 3, 4), width=200, **more):
    image = {"id": 7, "file_name": "a.png", "width": width, "height": 100}
    annotation = {"id": 1, "image_id": 7, "category_id": 3, "bbox": bbox} | more
    return json.dumps({"images": [image], "annotations": [annotation], "categories": [{"id": 3, "name": "car"}]})


def cvat(shape):
    return f'<annotations>\n<image id="0" name="a.png" width="200" height="100">\n{shape}\n</image></annotations>'


def test_a_folder_in_cocos_layout_gives_each_picture_once(empty, tmp_path, write):
    picture(tmp_path / "set" / "train" / "a.png")
    (tmp_path / "set" / "annotations").mkdir()
    write("set/annotations/instances_train.json", coco())
    assert imported(empty, tmp_path / "set") == {"a.png": [box(1, 2, 3, 4, "car")]}
    assert list(empty.snapshot().items.keys) == ["a.png"]
    assert empty.item("a.png").media_path("image").is_file()


def test_a_rotated_cvat_box_becomes_the_box_around_it(empty, write):
    text = cvat('<box label="car" xtl="10" ytl="40" xbr="50" ybr="60" rotation="90"/><polygon label="car"/>')
    assert imported(empty, write("a.xml", text)) == {"a.png": [box(20, 30, 20, 40, "car")]}


def test_a_yolo_picture_without_a_file_of_boxes_has_no_answer(empty, tmp_path, write):
    for name in ("a.png", "b.png"):
        picture(tmp_path / "set" / name)
    write("set/classes.txt", "car\r\nbus\r\n")
    write("set/a.txt", "1 0.5 0.5 0.1 0.2\r\n0 0.1 0.1 0.2 0.1 0.2 0.3\r\n")
    assert imported(empty, tmp_path / "set") == {"a.png": [box(20, 10, 20, 20, "car"), box(90, 40, 20, 20, "bus")]}
    assert list(empty.snapshot().items.keys) == ["a.png", "b.png"]
    write("set/b.txt", "\n1 100 50 20 20\n")
    with pytest.raises(InputError, match=r"b\.txt, line 2 needs"):
        empty.import_answers(tmp_path / "set")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.conll", "Ada B-PER\nKing\n", "line 2: it needs a token and then a tag"),
        ("a.jsonl", '{"text": "Hi", "spans": []}\n{"text": "Ada", "spans": [[0, 9, "P"]]}', "line 2.*outside its text"),
        ("a.jsonl", '{"text": "Hi", "spans": []}\n{"text": "Ada", "spans": [', "line 2.*not valid JSON"),
        ("a.jsonl", '{"id": 1, "text": " ", "spans": [[0, 1, "P"]]}', "needs a text"),
        ("a.jsonl", '{"id": 1, "text": "😀 Al.", "spans": [{"start": 3, "end": 5, "text": "Al"}]}', "code points"),
        ("a.json", coco((1, 2, 0, 4)), "image 1.*is empty"),
        ("a.json", coco(None), "needs a bbox"),
        ("a.json", coco(category_id=4), "category '4'"),
        ("a.json", coco(image_id=4), "no image has the id '4'"),
        ("a.json", coco(width=400), "200 by 100 pixels when upright"),
        ("a.xml", cvat('<box label="car" xtl="1" ytl="1" xbr="1" ybr="9"/>'), "line 3: the box is empty"),
        ("a.xml", cvat("<box"), "line 4: this is not valid XML"),
        ("a.xml", "<annotations><track/></annotations>", "video's tracks"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "declares no entities"),
        ("a.xml", "<annotation><object/></annotation>", "holds no pictures in the format CVAT"),
        ("data.yaml", "names: [car", "not valid YAML"),
    ],
    ids=range(16),
)
def test_a_bad_file_gets_a_sentence_and_changes_nothing(empty, tmp_path, write, name, text, message):
    picture(tmp_path / "a.png")
    with pytest.raises(InputError, match=message):
        empty.import_answers(write(name, text))
    assert not len(empty.snapshot().items.keys)


def test_a_file_that_comes_without_its_pictures_leaves_the_items_pictures_alone(empty, tmp_path, write):
    picture(tmp_path / "photos" / "a.png")
    empty.import_items(tmp_path / "photos")
    assert imported(empty, write("ann.json", coco())) == {"a.png": [box(1, 2, 3, 4, "car")]}
    assert empty.item("a.png").media_path("image").is_file()
