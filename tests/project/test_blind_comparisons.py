"""A comparison reveals no field name to a worker, and a packet's letters map back to the right fields."""

import json
import zipfile
from dataclasses import asdict

import pandas as pd
import pytest

from tcrowd_desktop import Question
from tcrowd_desktop.domain.comparison import shown_places
from tcrowd_desktop.domain.questions import LabelGuide
from tcrowd_desktop.exchange.packet import INDEX
from tcrowd_desktop.project.verbs import packets
from tcrowd_desktop.web.describing import describe_for_worker
from tests.project.test_packets import filled, sheets_of, stored

FIELDS = ("alpaca", "vicuna")
KEYS = [f"pair{index}" for index in range(40)]


def add_comparison(project, fields=FIELDS, other_labels=("tie",), **options):
    """The text of each field is its index in `fields`. The first item lacks the last field."""
    items = {key: {name: f"reply {index}" for index, name in enumerate(fields)} for key in KEYS}
    del items[KEYS[0]][fields[-1]]
    project.add_items(items)
    project.add_question(Question("better", labels=(*fields, *other_labels), options={"compare": True}, **options))


def export_packet(project, questions=("better",)):
    tasks = [(key, question) for key in KEYS for question in questions]
    project.reserve("ann", pd.DataFrame(tasks, columns=["item", "question"]))
    return project.export_packet("ann", project.path.with_name("ann.xlsx")).path


def find_letters(path, text):
    """Return the header of the cell that holds `text`, by row number."""
    header, *rows = sheets_of(path)["Tasks"]
    return {number: header[row.index(text)] for number, row in enumerate(rows, 1) if text in row}


def choose_text(path, text):
    return filled(path, {number: {"better": letter} for number, letter in find_letters(path, text).items()})


def count_positions(project):
    (choices,) = project.insight().diagnostics.shown().choices.values()
    return [int((choices.place == index).sum()) for index in range(choices.n_places)]


def test_packet_contains_no_compared_name(project):
    add_comparison(project, label_guides={"alpaca": LabelGuide("The alpaca model")})
    project.add_question(Question("margin", "continuous", only_if={"better": ["vicuna"]}))
    path = export_packet(project, ["better", "margin"])
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"alpaca" not in content and b"vicuna" not in content
    sheets = sheets_of(path)
    assert sheets["Tasks"][0][:5] == ["No.", "A", "B", "better", "margin"]
    assert sorted(sheets["Tasks"][1][1:3]) == ["(empty)", "reply 0"]
    assert [text for kind, text, *_ in sheets[INDEX] if kind in ("choice", "label")] == ["A", "B", "tie"]
    expected = ["AB"[index] for index in shown_places(range(7, 47), 1, FIELDS)[:, 0]]
    assert list(find_letters(path, "reply 0").values()) == expected


@pytest.mark.parametrize(
    ("fields", "other_labels"), [(FIELDS, ["tie"]), (("B", "A"), []), (("b", "c", "a"), []), (FIELDS, ["a"])]
)
def test_letters_map_back_to_fields(project, fields, other_labels):
    add_comparison(project, fields, other_labels)
    path = choose_text(export_packet(project), "reply 0")
    assert project.return_packet(path).problems == []
    assert stored(project) == {(key, "better"): fields[0] for key in KEYS}
    assert project.return_packet(path).present == len(KEYS)
    assert project.return_packet(choose_text(path, "reply 1")).changed == len(KEYS) - (len(fields) == 2)


def test_only_listed_choices_are_accepted(project):
    add_comparison(project, ("B", "C"), optional=True)
    cells = {number: {"better": text} for number, text in enumerate(["C", "Tie", "n/a"], 1)}
    returned = project.return_packet(filled(export_packet(project), cells))
    assert returned.problems == ["Row 2: 'C' is not a choice of the question 'better' in this row."]
    assert stored(project) == {("pair1", "better"): "tie", ("pair2", "better"): "not applicable"}


def test_position_statistics_count_a_blind_packet(project):
    add_comparison(project)
    project.return_packet(filled(export_packet(project), {number: {"better": "a"} for number in range(1, 41)}))
    assert count_positions(project) == [40, 0]


def test_packet_with_field_names_is_returned_and_not_counted_by_position(project, monkeypatch):
    add_comparison(project, ("B", "A"))
    with monkeypatch.context() as patch:  # earlier releases wrote every packet as if nothing were compared
        patch.setattr(packets.field_index, "list_comparable_fields", lambda db: ())
        path = export_packet(project)
    assert sheets_of(path)["Tasks"][0][1:3] == ["B", "A"]
    project.return_packet(choose_text(path, "reply 0"))
    assert set(stored(project).values()) == {"B"} and count_positions(project) == [0, 0]


def test_letters_survive_a_worker_merge(project):
    add_comparison(project)
    path = export_packet(project)
    expected = {
        (KEYS[number - 1], "better"): FIELDS[letter != "A"] for number, letter in find_letters(path, "reply 0").items()
    }
    project.merge_workers("ann", "bob")
    project.return_packet(filled(path, {number: {"better": "A"} for number in range(1, 41)}))
    assert stored(project) == expected
    assert count_positions(project)[1] == 0


def test_letters_follow_a_merged_label(project):
    add_comparison(project)
    path = choose_text(export_packet(project), "reply 0")
    project.merge_labels("better", "alpaca", "tie")
    assert project.return_packet(path).problems == []
    assert set(stored(project).values()) == {"tie"}


def test_condition_on_a_letter_keeps_only_applicable_values(project):
    add_comparison(project)
    project.add_question(Question("margin", "continuous", only_if={"better": ["alpaca"]}))
    path = export_packet(project, ["better", "margin"])
    assert ["Only if better is A or B. A number."] in sheets_of(path)["Guidelines"]
    returned = project.return_packet(filled(path, {number: {"better": "A", "margin": 2} for number in range(1, 41)}))
    values = stored(project)
    assert returned.problems == []
    assert [(key, "margin") in values for key in KEYS] == [values[key, "better"] == "alpaca" for key in KEYS]


def test_comparison_of_a_subset_lists_its_letters(project):
    add_comparison(project, ("llama", *FIELDS))
    project.add_question(Question("shorter", labels=FIELDS, options={"compare": True}))
    path = export_packet(project, ["better", "shorter"])
    header, _, row, *_ = sheets_of(path)["Tasks"]
    excluded = find_letters(path, "reply 0")[2]
    assert row[header.index("To compare for shorter")].split(", ") == sorted({"A", "B", "C"} - {excluded})
    assert len(project.return_packet(filled(path, {2: {"shorter": excluded}})).problems) == 1


@pytest.mark.parametrize("is_hidden", [False, True])
def test_page_gives_a_letter_to_an_absent_field(project, is_hidden):
    add_comparison(project)
    key = KEYS[is_hidden]
    project.edit_field("vicuna", visible=not is_hidden)
    project.reserve("ann", pd.DataFrame({"item": [key], "question": ["better"]}))
    forms = project.forms("ann", 1)
    content = describe_for_worker(forms, forms.forms[0].item)
    assert [part["title"] for part in content] == ["A", "B"]
    assert {part["name"]: part["text"] for part in content} == {"alpaca": "reply 0", "vicuna": "(empty)"}


def test_coaching_sheet_shows_letters(project, tmp_path):
    add_comparison(project, label_guides={"alpaca": LabelGuide("The first model")})
    with project.change("Answer"):
        for key in KEYS:
            project.submit("ann", key, {"better": "vicuna"})
            project.decide(key, "better", "alpaca")
    sheet = project.coaching_sheet("ann")
    texts = json.dumps([sheet.habit, *(asdict(mistake)["why"] for mistake in sheet.mistakes)])
    project.save_coaching_sheet("ann", tmp_path / "sheet.html")
    html = (tmp_path / "sheet.html").read_text(encoding="utf-8")
    assert not any(name in texts + html for name in FIELDS)
    figures = html.split("<figure")[1:]
    assert len(figures) == len(KEYS) and "(empty)" in figures[-1]
    for figure in figures:
        letter = "AB"[figure.index("reply 0") > figure.index(">B</div>")]
        assert f"<strong>{letter}</strong>" in figure


def test_page_gets_no_guide_of_a_compared_label(project):
    add_comparison(project, label_guides={"alpaca": LabelGuide("The first model"), "tie": LabelGuide("Equally good")})
    assert list(project.forms("ann", 0).questions[-1].question.label_guides) == ["tie"]
