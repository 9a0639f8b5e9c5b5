"""A typed number, in a number field or on a scale of labels, is stored as typed or is questioned."""

import pytest

from tcrowd_desktop import Question
from tests.web.test_browser import expect, saved, shows, stored

pytestmark = pytest.mark.slow
ITEMS = [f"pet{index}" for index in range(6)]
ONE_TO_TEN = [str(number) for number in range(1, 11)]
WORDS = [f"grade {letter}" for letter in "abcdefghijk"]

FILL_AND_READ = """async (number) => {
  const { createField } = await import("/web/kinds/numbers.js");
  const field = createField({ title: "n", spec: { low: null, high: null, unit: "" }, changed() {} });
  field.set(number);
  const unedited = [field.element.value, field.get(), field.fault()];
  field.element.dispatchEvent(new Event("input"));
  return [unedited, field.fault()];
}"""


def test_an_ambiguous_point_is_questioned_and_both_readings_can_be_typed(project, visit):
    project.add_question(Question("price", "continuous"))
    page = visit(ITEMS, ["price"])
    page.keyboard.type("12.500\n")
    expect(page.locator(".field .error")).to_have_text("'12.500' may mean 12500 or 12.5. Type one of those.")
    page.keyboard.type("12500\n12.345\n")
    expect(page.locator(".field .error")).to_have_text("'12.345' may mean 12345 or 12.345. Type 12345 or 12.3450.")
    page.keyboard.type("12.3450\n0.125\n")
    page.keyboard.press("Alt+b")
    page.keyboard.press("Alt+b")
    page.keyboard.press("Enter")
    shows(page, 3)
    saved(page)
    assert list(stored(project).values()) == [12500, 12.345, 0.125]


def test_a_number_from_the_project_is_unambiguous_until_it_is_edited(visit):
    page = visit(["pet0"])
    unedited, fault_after_edit = page.evaluate(FILL_AND_READ, 1.234)
    assert unedited == ["1.234", 1.234, ""]
    assert "may mean 1234 or 1.234" in fault_after_edit
    assert page.evaluate(FILL_AND_READ, 0) == [["0", 0, ""], ""]


@pytest.mark.parametrize(
    ("labels", "keys", "expected"),
    [
        (ONE_TO_TEN, "101\n701\n", ["10", "1", "7", "10", "1"]),
        (["0", *ONE_TO_TEN], "1001\n9", ["10", "0", "1", "9"]),
        (range(1, 21), "122\n20319", ["12", "2", "20", "3", "19"]),
        (range(101), "10\n1\n100\n", ["10", "1", "100"]),
        (range(-2, 3), "-11-20", ["-1", "1", "-2", "0"]),
        ([5, 10, 15, 20], "1520510", ["15", "20", "5", "10"]),
        (["1", "1.5", "2", "2.5"], "1.52,52\n", ["1.5", "2.5", "2"]),
        (["1 - worst", *ONE_TO_TEN[1:-1], "10 - best", "unsure"], "101\nq", ["10 - best", "1 - worst", "unsure"]),
        (range(1, 6), "115", ["1", "1", "5"]),
        (["18-24", "25-34", "35-44"], "2518", ["25-34", "18-24"]),
        (["0-none", "1-mild", "2-severe"], "102", ["1-mild", "0-none", "2-severe"]),
        (WORDS[:10], "101\n03", ["grade j", "grade a", "grade j", "grade c"]),
        (WORDS, "1011q", ["grade j", "grade k", "grade k"]),
        (WORDS[:9], "19", ["grade a", "grade i"]),
        (["0-worst", *WORDS[:9], "10-best"], "1001\n", ["10-best", "0-worst", "grade a"]),
        *[
            ([f"{number}{suffix}" for number in ONE_TO_TEN], "101\n", [f"10{suffix}", f"1{suffix}"])
            for suffix in ("-step", ". Poor", "(worst)", "/10", "★", "分", ".")
        ],
    ],
)
def test_a_lone_rating_stores_the_typed_label(project, visit, labels, keys, expected):
    project.add_question(Question("rating", "ordinal", [str(label) for label in labels]))
    page = visit(ITEMS, ["rating"])
    page.keyboard.type(keys)
    shows(page, len(expected))
    saved(page)
    assert list(stored(project).values()) == expected


def test_a_scale_of_words_shows_its_step_numbers(project, visit):
    project.add_question(Question("rating", "ordinal", WORDS[:10]))
    expect(visit(ITEMS, ["rating"]).locator(".choice kbd")).to_have_text(ONE_TO_TEN)


def test_unordered_labels_take_one_key_each(project, visit):
    project.add_question(Question("topic", labels=WORDS))
    page = visit(ITEMS, ["topic"])
    page.keyboard.type("10q")
    shows(page, 3)
    saved(page)
    assert list(stored(project).values()) == ["grade a", "grade j", "grade k"]


def test_a_prefix_waits_and_a_number_off_the_scale_stores_nothing(project, visit):
    project.add_question(Question("rating", "ordinal", ONE_TO_TEN))
    page = visit(ITEMS, ["rating"])
    page.keyboard.type("1")
    expect(page.locator("#fields")).to_contain_text("Press Enter for 1")
    page.keyboard.type("5\n")
    expect(page.locator(".field .error")).to_have_text("No label has the number 15.")
    shows(page, 0)
    page.keyboard.press("Backspace")
    page.keyboard.type("0155")
    shows(page, 2)
    saved(page)
    assert list(stored(project).values()) == ["10", "5"]


def test_ratings_on_one_item_each_get_their_own_number(project, visit):
    names = ["taste", "price", "service"]
    for name in names:
        project.add_question(Question(name, "ordinal", ONE_TO_TEN))
    page = visit(ITEMS, names)
    page.keyboard.type("101\n10\n" + "7101\n")
    shows(page, 2)
    saved(page)
    assert [stored(project)[item, name] for item in ITEMS[:2] for name in names] == ["10", "1", "10", "7", "10", "1"]


def test_digit_keys_set_by_the_operator_take_precedence(project, visit):
    project.add_question(Question("year", labels=("2019", "2020")))
    project.describe_label("year", "2020", key="2")
    page = visit(ITEMS, ["year"])
    page.keyboard.type("21")
    saved(page)
    assert list(stored(project).values()) == ["2020", "2019"]
