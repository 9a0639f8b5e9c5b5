import pytest


@pytest.fixture
def page(project, show, operator):
    for number in range(6):
        project.submit("ann", f"pet{number}", {"kind": "cat"})
    show(project)
    return operator.visit("Spot checks")


def checks(project):
    snapshot = project.snapshot()
    table, found = snapshot.table, snapshot.table.spot_checks
    return {
        snapshot.items.keys[table.tasks.item(t)]: table.questions[0].show(v)
        for t, v in zip(found.task, found.value, strict=True)
    }


def give(operator, page, key):
    """Returns the item that got it."""
    operator.read(page.panel, item := page.task[0])
    operator.type(page.panel, key)
    operator.wait(lambda: not page.task or page.task[0] != item)
    operator.settle()
    return item


def test_checks_are_blind_and_can_be_passed_corrected_and_undone(page, project, operator):
    shown = operator.read(page.panel, page.task[0])
    assert "cat" in shown and not any(word in shown for word in ("ann", "Estimate", "%"))
    assert not operator.js(page.panel, "document.querySelector('input:checked, [aria-checked=true]') !== null")
    assert page.cards["kind"].verdict.text() == "Unchecked"

    first = give(operator, page, "2")
    operator.read(page.panel, passed := page.task[0])
    operator.press("Cannot tell")
    assert checks(project) == {first: "dog"}
    assert "% right, between" in page.cards["kind"].verdict.text()

    third = page.task
    operator.press("Back")
    operator.press("Back")
    assert [give(operator, page, "1"), give(operator, page, "3")] == [first, passed]
    assert (checks(project), page.task) == ({first: "cat", passed: "fox"}, third)

    give(operator, page, "1")
    operator.menu("Edit", "Undo")
    assert page.task == third


def test_the_overview_asks_for_checks_before_it_calls_a_project_finished(page, project, operator):
    project.delete_question("age")
    project.set_stop_rule("kind", target=0.4)
    project.decide("pet0", "kind", "cat")
    overview = operator.visit("Overview")
    assert overview.figures["accuracy"].value.text() == "Unchecked"
    assert overview.figures["finish"].value.text() != "Finished"
    assert "about 5 spot checks" in overview.next_step.message.text()
    for item, question in project.draw_spot_checks(10).itertuples(index=False):
        project.spot_check(item, question, "cat")
    operator.settle()
    assert (overview.figures["accuracy"].value.text(), overview.figures["finish"].value.text()) == (
        "100% right",
        "Finished",
    )
