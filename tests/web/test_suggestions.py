import pytest

from tcrowd_desktop.store import marks
from tests.project.test_predictions import ANSWERED, bare, project, world  # noqa: F401
from tests.web.test_browser import saved


@pytest.mark.parametrize("is_on", [False, True])
def test_a_suggestion_fills_the_field_and_marks_the_answer_even_if_corrected(project, visit, is_on):  # noqa: F811
    project.add_worker("ann")
    project.configure(suggestions=is_on)
    project.infer()
    keys = [str(k) for k in range(ANSWERED, ANSWERED + 8)]
    page, filled = visit(keys, ["q"]), []
    suggested = project.suggestions("ann", keys)
    for key in keys:
        filled.append(page.locator(".choice:has(:checked) .choice-text").all_inner_texts())
        assert ("filled in by a model" in page.inner_text("#actions")) == (key in suggested)
        page.keyboard.press("Enter" if key in suggested else "1")
    saved(page)
    assert filled == [[*suggested.get(key, {}).values()] for key in keys] and bool(suggested) == is_on
    for _ in keys:
        page.keyboard.press("Alt+b")
    page.fill("#comment", "On second thought")
    page.keyboard.press("Enter")
    saved(page)
    with project.file.read() as tx:
        assert len(marks.suggested_answers(tx.db)[0]) == len(suggested)
