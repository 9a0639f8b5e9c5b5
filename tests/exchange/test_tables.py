import json
import zipfile
from itertools import count

import numpy as np
import pytest
import xlsxwriter

from tcrowd_desktop import Question, TCrowdError
from tcrowd_desktop.domain.errors import Cancelled
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.project.importing import read_batch

HEAD = "item,question,worker,value\n"
CLEAN = HEAD + "007,kind,Jürg,cat\n007,kind,bob,cat\n007,size,Jürg,1.5\n008,size,bob,1200\n"
MEANT = {("007", "kind", "Jürg", "cat"), ("007", "kind", "bob", "cat"), ("007", "size", "Jürg", 1.5)}
MEANT |= {("008", "size", "bob", 1200)}
VOTES = {("a", "label", "ann", "cat"), ("a", "label", "bob", "cat"), ("b", "label", "ann", "dog")}


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for k, row in enumerate(rows):
                sheet.write_row(k, 0, row)
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN, "cp1252"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", "\r\n\r\n"), "utf-8"),
        (CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1200", "1.200"), "utf-8"),
        (CLEAN.replace("1200", '"1,200"'), "utf-8"),
        (CLEAN.replace("1200", "1\u202f200"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        ("Our pets,,,\nMarch\n,,,\n" + CLEAN + ",,,\n", "utf-8"),
        ("".join(f",{line},,\n" for line in CLEAN.splitlines()), "utf-8"),
        (CLEAN.replace(HEAD, "Item ID,QUESTION, Annotator ,Answer\n").replace("bob,cat", "bob,cat "), "utf-8"),
        (CLEAN.replace(HEAD, "Объект,Вопрос,Исполнитель,Ответ\n"), "utf-8"),
        (CLEAN + HEAD + "007,Kind,BOB,Cat\n007,size,bob,\n", "utf-8"),
    ],
)
@pytest.mark.slow
def test_a_file_as_people_save_it_equals_a_clean_one(empty, write, rows, text, encoding):
    path = write("a.csv", text, encoding)
    empty.import_answers(path)
    assert rows(empty) == MEANT
    revision = empty.snapshot().revision
    assert not empty.import_answers(path).changes_something
    assert empty.snapshot().revision == revision


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "task,worker,label\na,ann,cat\na,bob,cat\nb,ann,dog\n"),
        ("a.csv", ",task,performer,label\n0,a,ann,cat\n1,a,bob,cat\n2,b,ann,dog\n"),
        ("a.csv", "id,ann,bob\na,cat,cat\nb,dog,\n"),
        ("a.csv", ",ann,bob\na,cat,cat\nb,dog,\n"),
        ("a.json", '{"a": {"ann": "cat", "bob": "cat"}, "b": {"ann": "dog"}}'),
        ("a.json", '{"task": ["a", "a", "b"], "worker": ["ann", "bob", "ann"], "label": ["cat", "cat", "dog"]}'),
        ("a.json", '[["task","worker","label"], ["a","ann","cat"], ["a","bob","cat"], ["b","ann","dog"]]'),
        (
            "a.jsonl",
            '{"id":"a","votes":[{"rater":"ann","label":"cat"},{"rater":"bob","label":"cat"}]}\n\n'
            '{"id":"b","votes":[{"rater":"ann","label":"dog"}]}\n',
        ),
    ],
)
def test_layouts_are_recognised(empty, write, rows, name, text):
    empty.import_answers(write(name, text))
    assert rows(empty) == VOTES


def test_headers_in_unknown_words_are_told_apart_by_their_values(empty, write):
    lines = "".join(f"k{item},{who},{'xy'[item % 2]}\n" for item in range(6) for who in ("ann", "bob"))
    empty.import_answers(write("a.csv", "εικόνα,κριτής,είδος\n" + lines))
    assert [empty.status()[key] for key in ("items", "workers", "answers")] == [6, 2, 12]
    assert list(empty.snapshot().question_names) == ["είδος"]


def test_a_matrix_of_class_numbers(empty, write):
    empty.import_answers(write("a.csv", ",ann,bob,cy\n0,1.0,,1\n1,0.0,2.0,0\n"))
    assert (empty.snapshot().questions[0].labels, len(empty.answers())) == (("0", "1", "2"), 5)


def test_a_matrix_without_header_or_ids_counts_blank_lines_as_rows(empty, write, rows):
    empty.import_answers(write("a.csv", "cat,cat,\n\n,dog,cat\ndog,dog,dog\n"))
    assert ("3", "label", "column 2", "dog") in rows(empty)
    assert len(rows(empty)) == 7
    assert empty.import_gold(write("g.csv", "dog\n\ncat\ndog\n")).gold == 3
    assert list(empty.results().query("source == 'gold'")["item"]) == ["1", "3", "4"]


def test_a_sheet_per_worker_with_instructions(empty, rows, tmp_path):
    top = [["Label each pet"], [], ["Text", "label", "Comment"]]
    ann, bob = [*top, ["a", "cat", "sure"], ["b", "dog"]], [*top, ["b"], ["a", "cat"]]
    path = workbook(tmp_path / "w.xlsx", Help=[["Read this"], ["Be careful"], ["Thanks"]], ann=ann, bob=bob)
    done = empty.import_answers(path)
    assert rows(empty) == VOTES
    assert any("Help" in note and "left out" in note for note in done.notes)
    assert "sure" in set(empty.answers()["comment"])


def test_workbooks_keep_whole_numbers_merged_cells_and_decimal_points(empty, rows, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "w.xlsx") as book:
        sheet = book.add_worksheet()
        for k, row in enumerate([["item", "worker", "size"], [None, 1, 1.234], [None, 2, "1,5"]]):
            sheet.write_row(k + 2, 2, row)
        sheet.merge_range(3, 2, 4, 2, "007")
    empty.import_answers(tmp_path / "w.xlsx")
    assert rows(empty) == {("007", "size", "1", 1.234), ("007", "size", "2", 1.5)}


def test_none_na_and_zero_are_answers_unless_named_as_gaps(empty, write):
    path = write("a.csv", "task,worker,label\nt1,w1,None\nt1,w2,\nt2,w1,NA\nt2,w2,0\n")
    assert empty.import_answers(path, missing=("NA",)).answers == 2
    assert empty.import_answers(path).answers == 1


def test_a_number_that_could_be_two_is_refused_until_the_mark_is_chosen(empty, write):
    path = write("a.csv", HEAD + 'a,size,ann,"1,234"\n')
    with pytest.raises(TCrowdError, match=r"line 2.*1234 or 1\.234.*--decimal"):
        empty.import_answers(path)
    empty.import_answers(path, decimal=",")
    assert list(empty.answers()["value"]) == [1.234]


def test_numbers_survive_every_way_of_grouping(rng):
    for number in (rng.normal(size=300) * 10.0 ** rng.integers(0, 9, 300)).round(2):
        for thousands, decimal in (",.", ".,", " ,", "'."):
            assert to_number(f"{number:,.2f}".translate({44: thousands, 46: decimal})) == number


def test_refused_lines_stop_the_import_unless_skipped(project, write):
    path = write("a.csv", HEAD + 'pet0,age,"a\nnn",3\npet0,age,bob,old\n,age,bob,3\npet1,age,,3\npet1,age,cy,1,5\n')
    with pytest.raises(TCrowdError, match=r"line 4.*the 4 refused lines"):
        project.import_answers(path)
    assert project.answers().empty
    done = project.import_answers(path, skip_refused=True)
    assert (done.answers, done.refused) == (1, 4)
    assert [note.split(":")[0][-1] for note in done.notes if note.startswith("Skipped")] == list("4567")


def test_answers_that_overwrite_one_another_need_a_choice(empty, write, rows):
    paths = [write(f"{who}.csv", f"item,annotator,label\na,1,{label}\n") for who, label in (("x", "cat"), ("y", "dog"))]
    with pytest.raises(TCrowdError, match="--worker-from file"):
        empty.import_answers(paths)
    assert empty.import_answers(paths, skip_refused=True).answers == 0
    assert empty.import_answers(paths, worker_from="file").answers == 2
    empty.import_answers(paths, repeats="last")
    assert ("a", "label", "1", "dog") in rows(empty)


def test_a_correction_replaces_an_answer_but_an_older_one_does_not(project, write, rows):
    first = write("a.csv", HEAD + "pet0,kind,ann,cat\n")
    project.import_answers(first)
    assert project.import_answers(write("b.csv", HEAD + "pet0,kind,ann,dog\n")).changed == 1
    dated = write("c.csv", "item,worker,kind,time\npet0,ann,fox,2020-01-31 10:00\n")
    assert [project.import_answers(path).older for path in (first, dated)] == [1, 1]
    assert rows(project) == {("pet0", "kind", "ann", "dog")}
    assert project.import_answers(dated, replace_newer=True).changed == 1
    assert list(project.earlier_answers()["value"]) == ["cat", "dog"]


def test_a_new_ordinal_label_does_not_shift_what_is_present(empty, write):
    empty.import_answers(write("a.csv", HEAD + "a,q,ann,2\nb,q,ann,5\n"), [Question("q", "ordinal")])
    done = empty.import_answers(write("b.csv", HEAD + "a,q,ann,2\nb,q,ann,5\nc,q,ann,1\n"))
    assert (done.answers, done.present, done.changed) == (1, 2, 0)
    assert empty.snapshot().questions[0].labels == ("1", "2", "5")


def test_several_labels_in_a_cell(empty, write, rows):
    empty.import_answers(write("a.csv", "item,worker,tags\na,ann,red|big\na,bob,Red\n"), roles={"tags": Use.TICKS})
    assert {row[1:] for row in rows(empty) if row[2] == "bob"} == {
        ("tags: big", "bob", "no"),
        ("tags: red", "bob", "yes"),
    }


def test_gold_and_predictions_join_the_only_question(empty, write):
    empty.import_answers(write("a.csv", "item,worker,kind\na,ann,cat\nb,ann,dog\n"))
    assert empty.import_gold(write("g.csv", "item,truth\na,dog\n")).gold == 1
    empty.import_predictions(write("resnet.csv", "item,label,confidence\na,cat,0.9\nb,cat,0.6\n"))
    assert list(empty.snapshot().question_names) == ["kind"]
    assert empty.model_predictions()[["model", "score"]].values.tolist() == [["resnet", 0.9], ["resnet", 0.6]]
    with pytest.raises(TCrowdError, match="is a person"):
        empty.import_predictions(write("ann.csv", "item,label\na,dog\n"))


def test_items_from_a_folder(empty, write, tmp_path):
    (tmp_path / "pets" / "day 1").mkdir(parents=True)
    for name in ("écran 1.png", "day 1/bark.wav", "story.txt", ".hidden.png", "notes.pdf"):
        write(f"pets/{name}", "Grüße", "cp1252")
    assert empty.import_items(tmp_path / "pets").items == 3
    assert empty.item("écran 1.png").fields == {"image": "pets/écran 1.png"}
    assert empty.item("story.txt").fields == {"text": "Grüße"}
    assert "day 1" in empty.snapshot().items.group_names
    assert not empty.import_items(tmp_path / "pets").changes_something
    assert empty.import_answers(write("a.csv", "image,worker,label\ne\u0301cran 1.png,ann,cat\n")).items == 0
    assert empty.item("écran 1.png").fields == {"image": "pets/écran 1.png"}


def test_a_folder_of_answers_items_truth_and_questions(empty, write, tmp_path):
    (tmp_path / "set").mkdir()
    write("set/answers.csv", HEAD + "a,size,ann,2\n")
    write("set/items.csv", "item,text,year\na,Purrs,2020\nb,Barks,2021\n")
    write("set/truth.csv", "item,question,value\nb,size,3\n")
    write("set/questions.csv", "Question,Kind,unit\nsize,continuous,kg\n")
    done = empty.import_files(tmp_path / "set", None, ImportChoices())
    assert (done.items, done.answers, done.gold, empty.snapshot().questions[0].unit) == (2, 1, 1, "kg")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", HEAD, "nothing under it"),
        ("a.csv", HEAD + 'a,q,ann,"cat\nb,q,ann,dog\n', "line 2: a quotation mark"),
        ("a.csv", "item,worker,kind,Kind\na,ann,cat,dog\n", "two columns named"),
        ("a.csv", "item,text\na,Purrs\n", "holds no answers"),
        ("a.csv", "," * limits.MAX_COLUMNS + "x\n", "columns"),
        ("a.csv", HEAD + "a,q,ann," + "x" * (limits.MAX_CELL_LENGTH + 1), "characters"),
        ("a.json", "[" * 200 + "]" * 200, "nesting"),
        ("a.json", "[" * 100_000, "nesting"),
        ("a.json", '[{"data": {}, "annotations": [3]}]', "record 1: this is not what Label Studio writes"),
        ("a.jsonl", '{"item": 1}\n{"item": }\n', "line 2"),
        ("a.xlsx", "PK\x03\x04 cut short", "damaged"),
        ("a.zip", "no zip", "zip"),
    ],
    ids=range(12),
)
def test_bad_files_are_refused_by_their_cause(empty, write, name, text, cause):
    with pytest.raises(TCrowdError, match=cause):
        empty.import_answers(write(name, text))


def test_sizes_are_refused_before_they_are_read(empty, write, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "item")
        sheet.write("XFD1000000", "stray")
    with pytest.raises(TCrowdError, match="cells"):
        empty.import_answers(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", json.dumps([0] * 5_000))
    for path in (tmp_path / "a.zip", write("a.csv", HEAD * 100)):
        with pytest.raises(TCrowdError, match="limit of 2,000"):
            empty.import_answers(path)


def filled(header, line, workers=("ann", "bob", "cy")):
    """Twelve items. In `line`, {i} is the item, {w} the worker, {n} the row, and {a} to {c} are labels."""
    labels = np.random.default_rng(0).choice(["cat", "dog", "fox"], (36, 3))
    rows = enumerate((i, w) for i in range(12) for w in workers)
    return "\n".join(
        [header, *(line.format(i=i, w=w, n=n, **dict(zip("abc", labels[n], strict=True))) for n, (i, w) in rows)]
    )


@pytest.mark.parametrize(
    ("text", "workers", "questions"),
    [
        (filled("question,user_id,answer", "q{i},{w},{a}"), 3, ["answer"]),
        (filled("judgment_id,tweet_id,rater,label", "{n},t{i},{w},{a}"), 3, ["label"]),
        (filled("_unit_id,_id,_trust,_worker_id,kind", "{i},{n},0.{n},{w},{a}"), 3, ["kind"]),
        (filled("Timestamp,Name,Photo,Kind", "2025/03/14 10:11,{w},p{i},{a}"), 3, ["Kind"]),
        (filled("item,worker,title,Note", "{i},{w},{a},{n}.5"), 3, ["title", "Note"]),
        (filled("", "{w},t{i},{a}"), 3, ["label"]),
        (filled("id,source,Ann,Bob,Cy", "{i},web,{a},{b},{c}", "w"), 3, ["label"]),
        (filled("id,ann_kind,bob_kind,ann_size,bob_size", "{i},{a},{b},{i}.5,{i}.25", "w"), 2, ["kind", "size"]),
    ],
    ids=range(8),
)
def test_roles_are_guessed_from_names_and_values(empty, write, text, workers, questions):
    done = empty.import_answers(write("a.csv", text))
    assert (done.items, done.workers, done.answers) == (12, workers, 12 * workers * len(questions))
    assert list(empty.snapshot().question_names) == questions


def test_a_unit_that_every_number_carries_is_the_questions(empty, write):
    empty.import_answers(write("a.csv", filled("item,worker,price", "{i},{w},${n}.50")))
    assert (empty.snapshot().questions[0].unit, empty.answers()["value"].min()) == ("$", 0.5)


def test_totals_and_formula_errors_are_no_answers(empty, write):
    done = empty.import_answers(write("a.csv", "id,ann,bob\na,1,1\nb,2,#REF!\nc,2,2\nTotal,5,3\n"), skip_refused=True)
    assert (done.items, done.answers, done.refused) == (3, 5, 1)


def test_a_stray_unit_is_never_dropped(project, write):
    with pytest.raises(TCrowdError, match="line 3: '3 months'"):
        project.import_answers(write("a.csv", "item,worker,age\npet0,ann,2 years\npet0,bob,3 months\n"))


def test_half_an_emoji_does_not_stop_an_import(empty, write):
    empty.import_items(write("a.json", json.dumps([{"id": 1, "text": "😀 \ud83d"}])))
    assert empty.item(1).fields == {"text": "😀 \ufffd"}


def test_cancelling_at_any_step_changes_nothing(project, write):
    class Impatient(Progress):
        def update(self, message, fraction=None):
            self.cancelled = next(steps) == stop
            super().update(message, fraction)

    batch, revision = read_batch(write("a.csv", CLEAN)), project.snapshot().revision
    for stop in count():  # noqa: B007
        steps = count()
        try:
            project.import_batch(batch, Impatient())
            break
        except Cancelled:
            assert (project.snapshot().revision, project.status()["items"]) == (revision, 6)
    assert stop > 5 and len(project.answers()) == 4


def test_one_column_of_texts_keeps_its_commas(empty, write):
    empty.import_items(write("a.csv", "text\nSmall, grey\nLarge, loud\n"))
    assert empty.item("Small, grey").fields == {"text": "Small, grey"}


def test_an_opendocument_sheet(empty, rows, tmp_path):
    def row(*cells):
        inner = (f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>' for c in cells)
        return f"<table:table-row>{''.join(inner)}</table:table-row>"

    table = row("id", "ann", "bob") + row("a", "cat", "cat") + row("b", "dog")
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Pets">{table}</table:table>')
    empty.import_answers(tmp_path / "a.ods")
    assert rows(empty) == VOTES
