import shutil
import subprocess
import time
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
import xlsxwriter
from PIL import Image
from python_calamine import CalamineWorkbook

from tcrowd_desktop import Project, Question
from tcrowd_desktop.cli import main
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.project.verbs.packets import is_packet
from tests.ticks import tick_questions

MARKS = ["marks: spots", "marks: scar"]


@pytest.fixture
def packet(project, tmp_path):
    """Rows 1 to 4 are pet0 to pet3; the last is asked only its kind."""
    Image.new("RGB", (50, 40), "red").save(tmp_path / "écran 1.png")
    project.add_items({"pet0": {"text": "=1+1", "photo": "écran 1.png"}})
    project.configure(guidelines="Look at the ears.")
    for question in [
        *tick_questions("marks", ["spots", "scar"]),
        Question("wet", "continuous", low=0, high=100, unit="%"),
    ]:
        project.add_question(question)
    tasks = [(f"pet{n}", q) for n in range(3) for q in ("kind", "age", "wet", *MARKS)] + [("pet3", "kind")]
    project.reserve("ann", pd.DataFrame(tasks, columns=["item", "question"]))
    return project.export_packet("ann", tmp_path / "ann.xlsx").path


def sheets_of(path):
    with CalamineWorkbook.from_path(path) as book:
        return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def filled(path, cells, rearrange=list, name="filled.xlsx"):
    """A copy, with `cells` by row number and header."""
    sheets = sheets_of(path)
    rows = sheets["Tasks"]
    for number, values in cells.items():
        for title, value in values.items():
            rows[number][rows[0].index(title)] = value
    sheets["Tasks"] = rearrange(rows)
    with xlsxwriter.Workbook(path.with_name(name), {"strings_to_formulas": False}) as book:
        for title, table in sheets.items():
            sheet = book.add_worksheet(title)
            for line, row in enumerate(table):
                sheet.write_row(line, 0, row)
    return path.with_name(name)


def stored(project):
    return {(row.item, row.question): row.value for row in project.answers().itertuples()}


CELLS = {1: {"kind": "Dog ", "age": "1,5", "wet": "45%", MARKS[1]: "x"}, 4: {"kind": "fox", "Your comment": "shy"}}
EXPECTED = {("pet0", q): v for q, v in zip(["kind", "age", "wet", *MARKS], ["dog", 1.5, 45, "no", "yes"], strict=True)}
EXPECTED["pet3", "kind"] = "fox"


def test_a_packet_has_the_items_pictures_guidelines_and_lists(packet, write):
    sheets = sheets_of(packet)
    assert sheets["Tasks"][1][1] == "=1+1" and "(not asked)" in sheets["Tasks"][4]
    assert ["Look at the ears."] in sheets["Guidelines"]
    with zipfile.ZipFile(packet) as archive:
        assert "xl/media/image1.jpeg" in archive.namelist()
        tasks = archive.read("xl/worksheets/sheet1.xml").decode()
    assert 'type="list"' in tasks and "<f>" not in tasks
    assert is_packet(packet) and not is_packet(write("other.xlsx", "a,b")) and not is_packet(write("a.csv", "a,b"))


@pytest.mark.parametrize(
    "rearrange",
    [
        list,
        lambda rows: [rows[0], *rows[:0:-1]],
        lambda rows: [row[::-1] for row in rows],
        lambda rows: [["My work"], [], rows[0], rows[1], [], rows[4], rows[1]],
    ],
)
def test_a_half_filled_packet_is_read_however_it_is_arranged_and_only_once(project, packet, rearrange):
    path = filled(packet, CELLS, rearrange)
    returned = project.return_packet(path)
    assert (returned.answers, returned.problems, stored(project)) == (6, [], EXPECTED)
    revision = project.snapshot().revision
    assert project.return_packet(path).present == 6
    assert project.snapshot().revision == revision
    assert [queued.key for queued in project.queue("ann")] == ["pet1", "pet2"]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed")
@pytest.mark.slow
def test_a_packet_is_read_after_libreoffice_saved_it(project, packet, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved"]
    subprocess.run([*command, packet, filled(packet, CELLS)], check=True, capture_output=True, timeout=300)
    again = tmp_path / "saved" / packet.name
    assert is_packet(again) and project.return_packet(again).answers == 0
    assert project.return_packet(tmp_path / "saved" / "filled.xlsx").answers == 6
    assert project.return_packet(filled(again, CELLS)).present == 6
    assert stored(project) == EXPECTED


def test_bad_cells_are_named_and_the_rest_is_stored(project, packet):
    cells = {1: {"kind": "cow", "age": 4}, 2: {"Skip: reason": "dark"}, 3: {"No.": 99, "age": 1}, 4: {"age": 2}}
    returned = project.return_packet(filled(packet, cells))
    assert stored(project) == {("pet0", "age"): 4} and returned.skipped == 5
    assert [problem[:6] for problem in returned.problems] == ["Row 2:", "Row 4:", "Row 5:"]


def test_copies_of_a_row_that_disagree_are_left_out(project, packet):
    returned = project.return_packet(filled(packet, {1: {"kind": "cat"}, 2: {"No.": 1, "kind": "dog"}}))
    assert not stored(project) and "Rows 2 and 3" in returned.problems[0]


def test_an_old_packet_does_not_undo_a_correction(project, packet):
    old = filled(packet, {1: {"kind": "cat", "age": 1}})
    project.return_packet(old)
    assert project.return_packet(filled(packet, {1: {"kind": "dog"}}, name="new.xlsx")).changed == 1
    project.submit("ann", "pet0", {"age": 2}, origin="window")
    assert len(project.return_packet(old).problems) == 2
    assert stored(project) == {("pet0", "kind"): "dog", ("pet0", "age"): 2}


def test_a_late_return_is_accepted_after_names_changed(project, packet, monkeypatch):
    project.merge_workers("ann", "bob")
    project.rename_worker("bob", "Anna")
    project.rename_label("kind", "dog", "hound")
    later = time.time() + 1e7
    monkeypatch.setattr(time, "time", lambda: later)
    assert project.return_packet(filled(packet, CELLS)).worker == "Anna"
    assert stored(project) == EXPECTED | {("pet0", "kind"): "hound"}


def test_what_is_no_packet_of_this_project_is_refused(project, packet, tmp_path, write):
    with Project.create(tmp_path / "other.tcrowd") as other, pytest.raises(InputError, match="another project"):
        other.return_packet(packet)
    with pytest.raises(InputError, match="not a workbook"):
        project.return_packet(write("text.xlsx", "hello"))
    project.export(tmp_path / "results.xlsx")
    with pytest.raises(InputError, match="is not a packet"):
        project.return_packet(tmp_path / "results.xlsx")
    with pytest.raises(InputError, match="lost its column"):
        project.return_packet(filled(packet, CELLS, lambda rows: [row[1:] for row in rows]))


def test_a_picture_from_elsewhere_is_packed_only_once_its_folder_is_allowed(project, packet, tmp_path_factory):
    outside = tmp_path_factory.mktemp("private")
    Image.new("RGB", (4, 4)).save(outside / "a.png")
    project.add_items({"pet1": {"photo": str(outside / "a.png")}})
    assert project.export_packet("ann", packet).incomplete == 1
    project.allow_media_folders([outside])
    assert project.export_packet("ann", packet).incomplete == 0


def test_the_commands_write_and_return_a_packet(project, packet, capsys):
    path, out = str(project.path), packet.with_name("out.xlsx")
    project.close()
    assert main(["packet", path, str(out), "--worker", "bob"]) == 1
    assert main(["packet", path, str(out), "--worker", "ann"]) == 0
    assert main(["return", path, str(filled(out, CELLS))]) == 0
    assert "ann: 6 new answers" in capsys.readouterr().err
    assert main(["return", path, str(filled(out, {2: {"age": 77}}))]) == 1
    assert "Row 3: '77' is outside the range" in capsys.readouterr().err


def test_a_packet_that_repeats_an_import_outlasts_its_undo(project, packet, write):
    project.import_answers(write("a.csv", "item,worker,kind,origin\npet0,ann,cat,packet\n"), roles={"origin": "origin"})
    path = filled(packet, {1: {"kind": "cat"}})
    assert [project.return_packet(path).answers, project.return_packet(path).present] == [1, 1]
    project.undo()
    assert list(project.answers()["value"]) == ["cat"]


def test_a_packet_whose_import_was_undone_is_taken_after_redo(project, write, tmp_path):
    project.import_answers(write("a.csv", "item,worker,kind\nnew,dee,cat\n"))
    project.reserve("dee", pd.DataFrame({"item": ["new"], "question": ["age"]}))
    path = filled(project.export_packet("dee", tmp_path / "dee.xlsx").path, {1: {"age": 4}})
    project.undo()
    project.undo()
    with pytest.raises(InputError, match="redo it first"):
        project.return_packet(path)
    project.redo()
    assert project.return_packet(path).answers == 1


def test_a_packet_is_not_imported_as_a_table(project, packet):
    with pytest.raises(InputError, match="tcrowd return"):
        project.import_answers(filled(packet, CELLS), worker="ann")


def test_a_label_that_was_merged_meanwhile_follows(project, packet):
    project.merge_labels("kind", "fox", "dog")
    assert not project.return_packet(filled(packet, {1: {"kind": "fox"}})).problems
    assert list(project.answers()["value"]) == ["dog"]


def test_a_field_that_reads_like_a_question_does_not_spoil_the_return(project, tmp_path):
    project.add_items({"pet0": {"1.0": "Is it asleep?"}})
    project.add_question(Question("1", labels=("no", "yes")))
    project.reserve("ann", pd.DataFrame({"item": ["pet0"], "question": ["1"]}))
    packet = project.export_packet("ann", tmp_path / "ann.xlsx").path
    assert project.return_packet(filled(packet, {1: {"1": "yes"}})).answers == 1


def test_a_filled_packet_is_overwritten_only_once_it_is_returned(project, packet):
    path = filled(packet, CELLS | {2: {"Skip: reason": "dark"}})
    before = path.read_bytes()
    for write in (lambda: project.export_packet("ann", path), lambda: project.export(path)):
        with pytest.raises(InputError, match="packet"):
            write()
    assert path.read_bytes() == before
    project.return_packet(path)
    assert project.export_packet("ann", path).items == 1


def test_the_sheet_survives_a_sort_emoji_and_control_characters(project, packet):
    project.edit_question("kind", guidelines="\v" + "😀" * 200)
    project.add_items({"pet1": {"text": "word " * 5000}})
    assert project.export_packet("ann", packet).incomplete == 1
    with zipfile.ZipFile(packet) as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
    rules = sheet.findall(".//{*}dataValidation")
    assert len(rules) == 6 and all(len(rule.get("prompt", "").encode("utf-16-le")) <= 510 for rule in rules)
    assert len({row.get("ht") for row in sheet.findall(".//{*}row")[1:]}) == 1
    assert ["choice", "x", "0", "0"] in sheets_of(packet)["T-Crowd packet"]


def test_conditions_optional_questions_text_and_hidden_fields(project, tmp_path):
    project.add_items({"pet0": {"owner": "Lee"}})
    project.edit_field("owner", visible=False)
    project.edit_question("age", optional=True, only_if={"kind": ["cat"]})
    project.add_question(Question("name", "text"))
    project.add_question(Question("marks", "spans", ["spot"]))
    project.hand_out_items(["pet0", "pet1", "pet2"], ["ann"])
    packed = project.export_packet("ann", tmp_path / "ann.xlsx")
    assert "leaves out 'marks'" in str(packed) and "Lee" not in str(sheets_of(packed.path))
    cells = {1: {"kind": "cat", "age": "n/a", "name": "Tom"}, 2: {"kind": "dog"}, 3: {"kind": "dog", "age": 3}}
    returned = project.return_packet(filled(packed.path, cells))
    assert returned.problems == ["Row 4: the question 'age' is asked only if kind is cat; leave it blank."]
    assert [stored(project).get(("pet0", q)) for q in ("age", "name")] == ["not applicable", "Tom"]
    assert ("pet2", "age") not in stored(project)
    assert "age" not in {question.name for queued in project.queue("ann") for question in queued.questions}


def test_an_old_packet_does_not_answer_what_was_asked_again(project, packet):
    path = filled(packet, {1: {"kind": "cat"}})
    project.return_packet(path)
    project.ask_again("pet0", question="kind")
    assert project.return_packet(path).answers == 0
