import pytest

from tcrowd_desktop import Question
from tcrowd_desktop.domain.kinds import KINDS
from tests.kinds.examples import TOY

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_kind_brings_its_own_field(project, visit, monkeypatch):
    monkeypatch.setitem(KINDS, "colour", TOY["colour"])
    project.add_question(Question("fur", "colour"))
    page = visit(["pet0"], ["fur"])
    page.get_by_label("fur").fill("FF8800")
    page.click("#next")
    expect(page.locator("#why")).to_contain_text("finished")
    assert list(project.answers().value) == ["#ff8800"]
