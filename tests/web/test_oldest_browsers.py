"""The page uses nothing that Chrome 103, Firefox 100 or Safari 16 lacks."""

import re
from pathlib import Path

import pytest
from PIL import Image

from tcrowd_desktop import Question
from tcrowd_desktop.kinds.words import WORD
from tests.web.test_boxes_field import SIZE, Screen, box, near
from tests.web.test_browser import saved, stored
from tests.web.test_text_fields import LETTER, drag, press, span

WEB_DIRECTORY = Path(__file__).parents[2] / "resources" / "web"

# By owner, the built-ins that at least one of the three browsers lacks.
NEWER_BUILT_INS = {
    "Array.prototype": "findLast findLastIndex toReversed toSorted toSpliced with",
    "Array": "fromAsync",
    "Object": "groupBy",
    "Map": "groupBy",
    "Map.prototype": "getOrInsert getOrInsertComputed",
    "Set.prototype": "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom",
    "String.prototype": "isWellFormed toWellFormed",
    "Iterator.prototype": "map filter take drop flatMap reduce toArray forEach some every find",
    "Promise": "withResolvers try",
    "RegExp": "escape",
    "Math": "sumPrecise",
    "Intl": "Segmenter DurationFormat",
    "AbortSignal": "any",
    "URL": "canParse parse",
    "Element.prototype": "checkVisibility setHTMLUnsafe",
    "HTMLElement.prototype": "inert showPopover hidePopover togglePopover",
    "Document.prototype": "caretPositionFromPoint startViewTransition",
    "window": "Temporal Highlight requestIdleCallback",
}
NEWER_SYNTAX = {
    ".js": {
        "lookbehind": r"\(\?<[=!]",
        "regular expression modifier": r"\(\?[ims-]+:",
        "regular expression flag v": r'/[dgimsy]*v[dgimsy]*[.,;)]|RegExp\(.*, "[dgimsy]*v[dgimsy]*"\)',
        "static block": r"\bstatic\s*\{",
        "import attribute": r"\bimport\b.*\bwith\s*\{",
        "using declaration": r"\busing \w+ =",
    },
    ".css": {
        "colour function": r"\b(color-mix|light-dark|oklch|oklab)\(",
        "at-rule": r"@(container|scope|property|starting-style)\b",
        "nesting": r"&",
        "viewport unit": r"\d[dsl]v[hw]\b",
        "media range": r"@media[^{]*[<>]",
        ":has() in a selector list": r"(?m)^[^{\n]*(:has\([^{\n]*\),|,[^{\n]*:has\()[^{\n]*\{",
    },
}


@pytest.fixture
def old_browser(context):
    deletions = (f"delete {owner}.{name};" for owner, names in NEWER_BUILT_INS.items() for name in names.split())
    context.add_init_script("".join(deletions))


def test_no_script_or_style_sheet_uses_newer_syntax():
    # The panel runs only in the application's own Chromium.
    paths = [path for path in WEB_DIRECTORY.rglob("*") if path.suffix in NEWER_SYNTAX and path.stem != "panel"]
    assert len(paths) > 20
    violations = [
        (path.name, feature)
        for path in paths
        for feature, pattern in NEWER_SYNTAX[path.suffix].items()
        if re.search(pattern, re.sub(r"(?s)/\*.*?\*/", "", path.read_text("utf-8")))
    ]
    assert violations == []


@pytest.mark.slow
@pytest.mark.usefixtures("old_browser")
def test_boxes_are_drawn_moved_relabelled_and_deleted(project, visit, tmp_path):
    Image.new("RGB", SIZE).save(tmp_path / "street.png")
    project.add_items({"street": {"photo": "street.png"}})
    project.add_question(Question("cars", "boxes", ("car", "bus")))
    screen = Screen(visit(["street"], ["cars"]), project)
    screen.drag((100, 100), (300, 200))
    screen.drag((400, 300), (500, 400))
    screen.click(200, 150)
    screen.drag((200, 150), (220, 170))
    press(screen.page, "2 ] Delete")
    assert screen.saved() == near(box(120, 120, 200, 100, "bus"))


@pytest.mark.slow
@pytest.mark.usefixtures("old_browser")
def test_spans_and_a_text_are_saved(project, visit):
    project.add_items({"letter": {"text": LETTER}})
    project.add_question(Question("names", "spans", ("person", "place")))
    project.add_question(Question("reply", "text"))
    page = visit(["letter"], ["names", "reply"])
    press(page, "ArrowRight Space ArrowRight ArrowLeft Delete")
    drag(page, "anad")
    drag(page, "👨")
    page.keyboard.type("\nThanks\n")
    saved(page)
    assert list(stored(project).values()) == [[span("👨‍👩‍👧"), span("Canada")], "Thanks"]


@pytest.mark.slow
@pytest.mark.usefixtures("old_browser")
def test_words_match_the_models_without_a_segmenter(visit, rng):
    pieces = [*"ab19-−.,:/'’ ($%๓東٣", "e\u0308", "👍🏽", "🇫🇷", "👨‍👩‍👧", "\r\n", "น้ำ", "क्षि", "한"]
    texts = ["".join(rng.choice(pieces, rng.integers(1, 9))) for _ in range(3000)]
    script = """async (texts) => {
      const { findWords } = await import("/web/kinds/words.js");
      return texts.map((text) => findWords(text).map((range) => text.slice(...range)));
    }"""
    assert visit(["pet0"]).evaluate(script, texts) == [WORD.findall(text) for text in texts]
