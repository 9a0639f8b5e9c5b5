import pytest

from tcrowd_desktop import Question
from tcrowd_desktop.kinds.words import WORD

expect = pytest.importorskip("playwright.sync_api").expect
PHONE = {"viewport": {"width": 400, "height": 800}, "has_touch": True, "is_mobile": True}
LETTER = (
    "Dear 👨‍👩‍👧 Zoe\u0308 Smith,\r\nI met 𠮷田 at the Bank of Canada's office.\r\nשָׁלוֹם עולם יפה today, 東京タワー."
)
LABELS = ("person", "place", "<b>org")

# The middle of the first and of the last character of some words, on the screen.
ENDS = """(words) => {
  const node = document.querySelector(".spans-text").firstChild, start = node.data.indexOf(words);
  const letters = [...words];
  const ends = [[start, letters[0]], [start + words.length - letters.at(-1).length, letters.at(-1)]];
  return ends.map(([at, letter], last) => {
    const range = new Range();
    range.setStart(node, at), range.setEnd(node, at + letter.length);
    const { x, y, width, height } = range.getBoundingClientRect(), leftward = /\\p{sc=Hebrew}/u.test(letter);
    return [x + width * (Boolean(last) === leftward ? 0.2 : 0.8), y + height / 2];
  });
}"""
# Puts the field in review mode in place of the page's.
REVIEW = """async ([script, spec, text, review]) => {
  const { createField } = await import(`/web/kinds/${script}`);
  const labels = ["person", "place", "org"].map((name, k) => ({ name, key: `${k + 1}`, colour: "blue" }));
  const taken = document.querySelector(".taken");
  taken?.replaceChildren();
  const content = [{ name: "text", text }];
  window.field = createField({ title: "q", spec, labels, review, content, takeOver: () => taken, changed() {} });
  field.set(review.merged);
  document.querySelector(".field").replaceChildren(field.element);
}"""


def span(words, label="person"):
    return {"start": LETTER.index(words), "end": LETTER.index(words) + len(words), "label": label}


def in_order(*spans):
    return sorted(spans, key=lambda each: tuple(each.values()))


def drag(page, words, backwards=False):
    start, end = page.evaluate(ENDS, words)[:: -1 if backwards else 1]
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def touch(page, start, end):
    session = page.context.new_cdp_session(page)
    for event, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
        point = {"x": start[0] + share * (end[0] - start[0]), "y": start[1] + share * (end[1] - start[1])}
        session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [point]})
    page.wait_for_timeout(200)  # a finger that lifts while moving flings, and the next tap only stops that
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


@pytest.fixture
def ask(project, visit):
    def ask(kind, **options):
        project.add_items({"letter": {"text": LETTER}})
        project.add_question(Question("q", kind, LABELS if kind == "spans" else (), options=options))
        return visit(["letter"], ["q"])

    return ask


@pytest.fixture
def saved(project, page):
    def saved():
        page.keyboard.press("Enter")
        expect(page.locator("#why")).to_contain_text("finished")
        return project.answers().value.item()

    return saved


def test_the_mouse_marks_whole_words_in_code_points(ask, saved):
    page = ask("spans")
    drag(page, "oe\u0308 Smi")
    drag(page, "𠮷田", backwards=True)
    press(page, "3")
    drag(page, "ank of Cana")
    press(page, "2")
    drag(page, "anad")  # inside the last
    drag(page, "לוֹם עול")
    page.mouse.click(*page.evaluate(ENDS, "👨")[0])
    places = [span(words, "place") for words in ("Canada", "שָׁלוֹם עולם", "👨‍👩‍👧")]
    assert saved() == in_order(span("Zoe\u0308 Smith"), span("𠮷田"), span("Bank of Canada", "<b>org"), *places)


def test_without_snapping_a_span_still_keeps_a_letter_whole_and_drops_spaces(ask, saved):
    page = ask("spans", snap=False)
    drag(page, "oe")
    drag(page, "ith,\r\nI ")
    assert saved() == [span("oe\u0308"), span("ith,\r\nI")]


def test_a_span_is_relabelled_adjusted_deleted_and_brought_back(ask, saved):
    page = ask("spans")
    drag(page, "Bank")
    drag(page, "Dear")
    page.mouse.click(*page.evaluate(ENDS, "Bank")[0])
    press(page, "2")
    page.locator(".handle[data-edge=end]").hover()
    page.mouse.down()
    x, y = page.evaluate(ENDS, "Canada")[1]
    page.mouse.move(x, y + 15, steps=3)
    page.mouse.up()
    press(page, "Delete Control+z")
    page.locator(".spans-list li", has_text="Dear").get_by_text("Delete").click()
    assert saved() == [span("Bank of Canada", "place")]


def test_the_keyboard_alone_marks_spans(ask, saved):
    page = ask("spans")
    press(page, "ArrowRight ArrowRight ArrowRight Shift+ArrowRight 1")
    press(page, "ArrowRight ArrowRight 2 Shift+ArrowRight")  # past the comma and the line end
    press(page, "ArrowUp Space ] Delete")
    marked = saved()
    assert span("I met", "place") in marked
    assert len(marked) == 2


@pytest.mark.parametrize("context", [PHONE], indirect=True)
def test_a_finger_taps_a_word_or_drags_along_a_line(ask, saved):
    page = ask("spans")
    touch(page, *page.evaluate(ENDS, "Bank of Can"))
    page.get_by_role("radio", name="place").tap()
    page.touchscreen.tap(*page.evaluate(ENDS, "Smith")[0])
    assert saved() == [span("Smith", "place"), span("Bank of Canada")]


def test_no_spans_is_an_answer_only_when_it_is_said(ask, project):
    page = ask("spans")
    press(page, "Enter")
    expect(page.locator("#desk")).to_be_visible()
    assert project.answers().empty
    page.get_by_text("No spans").click()
    press(page, "Enter")
    expect(page.locator("#why")).to_contain_text("finished")
    assert project.answers().value.item() == []


def test_review_accepts_rejects_and_adjusts_spans_with_one_click(ask):
    page = ask("spans")
    ann = [span("Zoe\u0308 Smith"), span("𠮷田"), span("Bank of Canada", "org")]
    bob = [span("Smith"), span("Bank of Canada", "org"), span("東京タワー", "place")]
    answers = [{"worker": "ann", "value": ann}, {"worker": "bob", "value": bob}]
    review = {"answers": answers, "merged": ann, "confidences": [0.55, 0.7, 0.98]}
    page.evaluate(REVIEW, ["spans.js", {"snap": True, "most": 9}, LETTER, review])
    expect(page.locator(".spans-name")).to_contain_text(["55% sure", "70% sure", "98% sure", "left out"])
    expect(page.locator(".spans-layer .line")).to_have_count(6)
    page.locator(".bar.left-out").click()
    page.locator(".badge").nth(1).click()
    page.get_by_text("bob: “Smith”").click()
    assert page.evaluate("field.get()") == bob


def test_a_text_is_saved_as_it_was_typed(ask, saved):
    page = ask("text")
    page.keyboard.type("1 <b>Main</b> St")
    press(page, "Shift+Enter")
    page.keyboard.insert_text("東京 👍")
    assert saved() == "1 <b>Main</b> St\n東京 👍"


def test_review_shows_differences_and_takes_words_with_one_click(ask):
    page = ask("text")
    texts = {"ann": "we went to the old shop.", "bob": "We want to the shop, today", "cy": "we went to the old shop."}
    answers = [{"worker": worker, "value": text} for worker, text in texts.items()]
    review = {"answers": answers, "merged": "We went to the old shop.", "confidences": [1, 0.8, 1, 1, 0.5, 1]}
    page.evaluate(REVIEW, ["text.js", {"longest": 99}, "", review])
    expect(page.locator(".typed-answer .name")).to_have_text(["Merged", "ann, cy", "bob"])
    expect(page.locator(".doubt")).to_have_text(["went", "old"])
    expect(page.locator(".typed-answer :is(ins, del)")).to_have_text(["want", "old", "today"])
    page.locator("del").click()
    page.locator("ins", has_text="today").click()
    assert page.evaluate("field.get()") == "We went to the shop, today."
    page.get_by_label("Use this text: bob").click()
    assert page.evaluate("field.get()") == texts["bob"]


def test_the_page_and_the_model_find_the_same_words(ask):
    text = f"{LETTER} don't 'x' -3 a-3 (-2) 12.5, .5 1/2 $5 C++ a_b@c.com 👍🏽 🇫🇷 नमस्ते สวัสดีครับ می‌خواهم ٣.٥"
    script = "async (text) => (await import('/web/kinds/words.js')).findWords(text).map((at) => text.slice(...at))"
    assert ask("text").evaluate(script, text) == WORD.findall(text)
