"""A text that ends in a file name is text, and a missing picture is still a picture."""

import json

import numpy as np
import pytest
from PIL import Image

from tcrowd_desktop import Question
from tcrowd_desktop.inference.content.features import readable

TEXTS = ["截图见附件error.png", "/home is blank, see error.png", "error.png", "The sound is in call.mp3"]


def get_type(project, key, name):
    return {field.name: field.type for field in project.item(key).shown_fields()}[name]


@pytest.mark.parametrize("name", ["text", "内容"])
@pytest.mark.parametrize("text", TEXTS)
def test_text_among_texts_is_text(project, name, text):
    project.add_items({f"pet{index}": {name: "Plain" if index else text} for index in range(6)})
    assert get_type(project, "pet0", name) == "text"
    assert project.missing_media() == []


def add_values(project, name, values):
    project.add_items({f"pet{index}": {name: value} for index, value in enumerate(values)})


@pytest.mark.parametrize("name", ["content", "内容", "log file"])
@pytest.mark.parametrize(
    "values",
    [
        TEXTS[:1],
        TEXTS[:2],
        ["Alice sent shot.png"],
        [*TEXTS[:2], *(f"Login fails, see shot{index}.png" for index in range(10)), *["Plain"] * 38],
    ],
)
@pytest.mark.slow
def test_texts_that_end_in_file_names_are_texts(project, name, values):
    add_values(project, name, values)
    assert get_type(project, "pet0", name) == "text"
    assert project.missing_media() == []


@pytest.mark.parametrize("text", [TEXTS[1], "See logs/error.png", "It broke. Look at a/b.png", "打不开\uff0c见a/b.png"])
def test_prose_is_text_in_a_media_field(project, text):
    add_values(project, "photo", [text, *(f"cats/{index}.png" for index in range(20))])
    assert get_type(project, "pet0", "photo") == "text"


@pytest.mark.parametrize("path", ["猫/1.png", "my cats/1.png", r"C:\My Pictures\cats\1.png", "St. Bernard/1.png"])
def test_path_with_a_directory_is_a_picture_in_a_text_field(project, path):
    add_values(project, "question", [path, "Hello, how are you?", "Plain"])
    assert project.missing_media() == [("pet0", "question", path)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("prompt", ["cat(1).png"]),
        ("内容", ["cat.png"]),
        ("内容", ["金毛寻回犬1.png"]),
        ("image_file", ["big black cat.png"]),
        ("photo", ["cat.png", "none"]),
        ("content", ["cat.png", "exists.png", "Hello, how are you?", "Plain", "Plain"]),
    ],
)
def test_bare_name_in_a_media_field_is_a_missing_picture(project, tmp_path, name, values):
    (tmp_path / "exists.png").touch()
    add_values(project, name, values)
    assert project.missing_media() == [("pet0", name, values[0])]


def test_existing_file_outranks_prose(project, tmp_path):
    (tmp_path / (name := "Cat, black and white.png")).touch()
    add_values(project, "text", [name, "Plain"])
    assert get_type(project, "pet0", "text") == "image"


@pytest.mark.parametrize("is_import", [False, True])
@pytest.mark.parametrize(
    ("kind", "value", "mark", "new_value", "expected_type"),
    [
        ("spans", "Alice sent shot.png", {"start": 0, "end": 5}, "cat{}.png", "text"),
        ("boxes", "cat.png", {"x": 0.1, "y": 0.1, "width": 0.5, "height": 0.5}, "Plain {}", "image"),
    ],
)
def test_marked_value_keeps_its_type(project, write, is_import, kind, value, mark, new_value, expected_type):
    project.add_items({"marked": {"content": value}})
    project.add_question(Question("marks", kind, ("label",)))
    project.submit("ann", "marked", {"marks": [mark | {"label": "label"}]})
    new_values = {f"new{index}": new_value.format(index) for index in range(20)}
    if is_import:
        project.import_items(write("items.csv", "\n".join(["item,content", *map(",".join, new_values.items())])))
    else:
        project.add_items({key: {"content": text} for key, text in new_values.items()})
    assert project.item("new0").fields["content"] == new_values["new0"]
    assert get_type(project, "marked", "content") == expected_type
    for change_history in (project.undo, project.redo):
        change_history()
        assert get_type(project, "marked", "content") == expected_type


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("photo", "Cat, {}.png"), ("内容", "my cats/猫 {}.png"), ("内容", "Cat, {}.png"), ("text", "cat{}.png")],
)
def test_missing_pictures_are_pictures(project, name, pattern):
    project.add_items({f"pet{index}": {name: pattern.format(index)} for index in range(6)})
    assert get_type(project, "pet0", name) == "image"
    assert len(project.missing_media()) == 6


def test_existing_file_or_plain_path_among_texts_is_a_picture(project, tmp_path):
    (tmp_path / "my 猫.png").touch()
    project.add_items({"pet0": {"text": "my 猫.png"}, "pet1": {"text": "cats/1.png"}})
    assert [get_type(project, key, "text") for key in ("pet0", "pet1")] == ["image", "image"]
    assert project.missing_media() == [("pet1", "text", "cats/1.png")]


def test_declared_type_decides(project):
    project.add_items({"pet0": {"text": TEXTS[0], "photo": "cats/1.png"}})
    project.edit_field("text", type="image")
    project.edit_field("photo", type="text")
    assert [get_type(project, "pet0", name) for name in ("text", "photo")] == ["image", "text"]
    assert project.missing_media() == [("pet0", "text", TEXTS[0])]


def test_inferred_type_follows_new_items(project):
    project.add_items({"pet0": {"内容": "error.png"}})
    assert get_type(project, "pet0", "内容") == "image"
    project.add_items({"pet1": {"内容": "你好"}, "pet2": {"内容": "谢谢"}})
    assert get_type(project, "pet0", "内容") == "text"


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.slow
def test_marked_fields_content_model_and_export_agree(project, tmp_path, text):
    Image.new("RGB", (9, 9)).save(tmp_path / "a b c d e f.png")
    project.add_items({"pet0": {"text": ""}, "ticket": {"body": text, "photo": "a b c d e f.png"}})
    project.add_items({f"pet{index}": {"body": "Plain"} for index in range(6)})
    (content,) = project.snapshot().answers.content(np.array([6]))
    questions = [Question("marks", kind, ("label",)) for kind in ("spans", "boxes")]
    assert [question.codec.marked_field(question, content) for question in questions] == ["body", "photo"]
    assert readable(content) == {"body": text}
    project.export(tmp_path / "tasks.json")
    assert json.loads((tmp_path / "tasks.json").read_bytes())[6]["data"]["body"] == text


def test_import_keeps_a_text_that_looks_like_an_absolute_path(project, write):
    project.import_items(write("items.csv", f'item,body\nticket,"{TEXTS[1]}"\nother,Plain\n'))
    assert project.item("ticket").fields["body"] == TEXTS[1]
