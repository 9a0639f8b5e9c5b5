"""Questions and items as the page shows them."""

import json
import wave
from pathlib import Path

import pytest
from PIL import Image

from tcrowd_desktop import Question
from tcrowd_desktop.domain.comparison import shown_places
from tcrowd_desktop.domain.encoding import parse
from tcrowd_desktop.domain.errors import InputError
from tests.web.test_browser import expect, saved, shows, stored

PHONE = {"viewport": {"width": 390, "height": 1100}, "is_mobile": True, "has_touch": True}
NUMBERS = json.loads((Path(__file__).parent / "numbers.json").read_text("utf-8"))


def parsed(question, text):
    try:
        return parse(question, text)
    except InputError:
        return None


def test_page_and_server_read_numbers_alike(visit, rng):
    page = visit(["pet0"])
    read = """async ([texts, spec]) => {
        const { readNumber } = await import("/web/kinds/numbers.js");
        return texts.map((text) => readNumber(text, spec).number ?? null);
    }"""
    pieces = [*"0123456789,,..", "000", "12", " ", "'", "-", "e", "$", "usd", "kg", "%"]
    for case in NUMBERS:
        question = Question("n", "continuous", **case["question"])
        expected = case["accepted"] | dict.fromkeys(case["refused"])
        assert {text: parsed(question, text) for text in expected} == expected
        texts = [*expected, *("".join(rng.choice(pieces, rng.integers(1, 7))) for _ in range(1500))]
        on_page = page.evaluate(read, [texts, question.codec.field(question)])
        assert dict(zip(texts, on_page, strict=True)) == {text: parsed(question, text) for text in texts}


def test_conditions_follow_the_workers_own_answer_and_an_optional_question_can_be_passed(project, visit):
    project.edit_question("age", optional=True, only_if={"kind": ["dog"]})
    page = visit(["pet0", "pet1", "pet2"])
    expect(page.get_by_role("textbox", name="age")).to_be_hidden()
    page.keyboard.type("1\n2\n")
    expect(page.locator("#problem")).to_contain_text("'age' needs an answer")
    page.keyboard.press("Alt+n")
    page.keyboard.type("\n25\n")
    expect(page.locator("#why")).to_contain_text("finished")
    assert list(stored(project).values()) == ["cat", "dog", "not applicable", "dog", 5]
    assert not len(project.snapshot().skips.task) and not len(project.snapshot().pending.task)
    page.keyboard.press("Alt+b")
    page.keyboard.type("3\n")
    for _ in range(3):
        page.keyboard.press("Alt+b")
    shows(page, 0)
    page.keyboard.type("29\n")
    saved(page)
    assert stored(project)["pet0", "age"] == 9 and ("pet2", "age") not in stored(project)


def test_twelve_labels_are_in_view_with_a_key_each_and_one_key_moves_on(project, visit):
    project.add_question(Question("intent", labels=[f"intent {letter}" for letter in "abcdefghijk"] + ["3"]))
    project.describe_label("intent", "intent b", definition="The second one.", example="Like this", key="x")
    page = visit(["pet0", "pet1", "pet2", "pet3"], ["intent"])
    for radio in page.get_by_role("radio").all():
        expect(radio).to_be_in_viewport()
    expect(page.locator("#fields")).to_contain_text("The second one.")
    page.keyboard.type("x3q")
    saved(page)
    assert list(stored(project).values()) == ["intent b", "3", "intent k"]


def test_a_double_click_answers_one_item(project, visit):
    page = visit(["pet0", "pet1"], ["kind"])
    page.get_by_text("dog").dblclick()
    saved(page)
    assert stored(project) == {("pet0", "kind"): "dog"}


def test_media_ticks_search_skip_and_refill(project, visit, tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "écran 1.png")
    with wave.open(str(tmp_path / "bark.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2000))
    project.add_items({"pet0": {"photo": "écran 1.png", "sound": "bark.wav", "note": "It says error.png"}})
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    project.add_question(Question("place", labels=[f"place {n}" for n in range(40)] + ["Old café", "Café"]))
    project.configure(auto_refill=True)
    page = visit(["pet0", "pet1"], ["marks", "place"])
    expect(page.locator("#item img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator("#item")).to_contain_text("It says error.png")
    page.keyboard.press("Alt+p")
    expect(page.locator("audio")).to_have_js_property("ended", True)
    page.keyboard.type("2\ncafe")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.keyboard.press("Alt+s")
    page.keyboard.press("3")
    expect(page.locator("#left")).to_have_text("6 items left")
    assert list(stored(project).values()) == ["no", "yes", "Old café"]
    assert len(project.snapshot().skips.task) == 3


@pytest.mark.parametrize("context", [PHONE], indirect=True)
def test_nothing_moves_under_a_finger(project, visit):
    project.add_question(Question("marks", "ticks", ("spots", "a long scar", "one white ear", "no tail", "limps")))
    project.add_question(Question("breed", labels=[f"breed {n}" for n in range(40)]))
    page = visit(["pet0"], ["kind", "marks", "breed"])
    places = "[...document.querySelectorAll('.choice, .matches *')].map((e) => e.getBoundingClientRect().toJSON())"
    before = page.evaluate(places)
    for text in ("dog", "a long scar", "limps", "breed 2"):
        page.get_by_text(text, exact=True).tap()
        assert page.evaluate(places) == before
    page.tap("#next")
    saved(page)
    assert list(stored(project).values()) == ["dog", "no", "yes", "no", "no", "yes", "breed 2"]


def test_compared_fields_are_shuffled_per_worker_and_stored_unshuffled(project, visit):
    project.add_items({f"pet{n}": {"old": "An old reply", "new": "A new reply"} for n in range(6)})
    project.add_question(Question("better", labels=("old", "new", "tie"), options={"compare": True}))
    page, left = visit([f"pet{n}" for n in range(6)], ["better"]), []
    for _ in range(6):
        first, second = (part.bounding_box() for part in page.locator(".boxed").all())
        assert first["y"] == second["y"] and "old" not in page.inner_text("#form")
        left.append(page.locator(".boxed .text").first.inner_text().split()[1])
        page.keyboard.type("1")
    saved(page)
    assert list(stored(project).values()) == left and set(left) == {"old", "new"}
    assert list(shown_places(range(1, 7), 1, ["old", "new"])[:, 0] == 0) == [name == "old" for name in left]


def test_fields_are_shown_by_their_type_and_a_huge_word_is_whole(project, visit):
    chat = json.dumps([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "<b>Hello</b>"}])
    project.add_items(
        {"pet0": {"talk": chat, "notes": "**Shy** ![x](http://example.invalid/x.png)", "dna": "g" * 200_000}}
    )
    project.edit_field("talk", type="chat")
    project.edit_field("notes", type="markdown")
    page = visit(["pet0"])
    expect(page.locator(".turn .text")).to_have_text(["Hi", "<b>Hello</b>"])
    expect(page.locator("#item strong")).to_have_text("Shy")
    assert page.locator("#item .text").last.text_content() == "g" * 200_000


def test_on_a_mac_option_types_and_control_commands(context, visit):
    context.add_init_script("Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})")
    page = visit(["pet0"])
    page.focus("#comment")
    assert page.evaluate("""document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", {key: "ß", code: "KeyS", altKey: true, bubbles: true, cancelable: true}))""")
    page.keyboard.press("Control+s")
    expect(page.locator("#reasons")).to_be_visible()


def test_an_old_browser_is_told_so(context, page, server, give):
    context.add_init_script("delete AbortSignal.timeout")
    page.goto(server.url(give("ann", ["pet0"])))
    assert page.inner_text("body").startswith("This browser is too old") and "connection" not in page.inner_text("body")
