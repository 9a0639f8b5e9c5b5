import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QMenu

from tcrowd_desktop import Question
from tcrowd_desktop.gui.widgets.chart import ChartPlot
from tests.gui.driving import cells


@pytest.fixture
def page(project, show, operator):
    project.add_question(Question("has", "ticks", ("fur", "tail")))
    project.add_items({f"pet{number}": {"text": f"Pet <b>{number}</b>", "secret": "x"} for number in range(6)})
    project.edit_field("secret", visible=False)
    project.submit("ann", "pet0", {"kind": "cat", "age": 14.06, "has": ["fur", "tail"]})
    project.submit("bob", "pet1", {"kind": "dog", "has": []}, comment="Hard to see")
    project.move_to_batch(["pet1", "pet2"], "week 2")
    show(project)
    return operator.visit("Tasks")


def test_items_show_their_text_and_whole_values(page, operator):
    operator.wait(lambda: cells(page.grid)[0]["Text"])
    assert cells(page.grid)[0] == {
        "Item": "pet0",
        "Text": "Pet <b>0</b>",
        "kind": "cat",
        "age": "14.06 years",
        "has": "fur, tail",
    }
    page.select(tasks=page.session.snapshot.table.tasks.of_items(page.grid.source.rows[:1]))
    operator.settle()
    assert [line["Question"] for line in cells(page.list)] == ["kind", "age", "has"]
    page.list.selectAll()
    page.list.copy()
    assert len(QApplication.clipboard().text().splitlines()) == 4


@pytest.mark.parametrize(
    ("picker", "name", "items"),
    [("label", "dog (kind)", "1"), ("label", "tail (has)", "0"), ("worker", "ann", "0"), ("batch", "week 2", "12")],
)
def test_filters(page, operator, picker, name, items):
    getattr(page, picker).choose(name)
    getattr(page, picker).activated.emit(0)
    operator.settle()
    assert [line["Item"] for line in cells(page.grid)] == [f"pet{number}" for number in items]
    operator.press("Clear filters")
    operator.press("With a comment")
    assert [line["Item"] for line in cells(page.grid)] == ["pet1"]


def hand_out(dialog):
    dialog.workers.tick(["cy"])


def edit(dialog):
    dialog.field.setCurrentText("text")
    dialog.text.setPlainText("New")


def move(dialog):
    dialog.batch.setCurrentText("later")


@pytest.mark.parametrize(
    ("action", "fill", "outcome", "expected"),
    [
        ("Hand out", hand_out, lambda project: [item.key for item in project.queue("cy")], ["pet0", "pet1"]),
        ("Ask again", None, lambda project: len(project.answers()), 0),
        ("Decide", None, lambda project: project.snapshot().table.known.is_gold.tolist(), [False] * 7),
        ("Make gold", None, lambda project: project.snapshot().table.known.is_gold.tolist(), [True] * 7),
        ("Move", move, lambda project: project.snapshot().items.batch.tolist()[:3], [1, 1, 0]),
        ("Edit", edit, lambda project: project.item("pet1").fields["text"], "New"),
    ],
)
def test_each_action_on_a_selection_is_one_step_of_undo(page, project, operator, action, fill, outcome, expected):
    before = outcome(project)
    page.grid.select_rows([0, 1])
    dialog = operator.act(action)
    assert dialog.heading.text().endswith(": 2 items")
    if fill:
        fill(dialog)
    operator.save()
    assert outcome(project) == expected != before
    operator.menu("Edit", "Undo")
    assert outcome(project) == before


def test_one_value_is_given_to_many_items_in_the_workers_field(page, project, operator):
    page.grid.select_rows([3, 4])
    dialog = operator.act("Decide")
    dialog.source.setCurrentIndex(1)
    operator.read(dialog.panel, "pet3")
    dialog.panel.chosen.emit("pet3", "kind", "fox")
    operator.settle()
    assert [line["kind"] for line in cells(page.grid)][3:] == ["fox", "fox", ""]


def test_removing_asks_first_and_leaves_no_other_item_selected(page, project, operator):
    page.grid.select_rows([0, 1])
    assert "Remove 2 items" in operator.act("Remove").text()
    operator.press("Remove")
    assert (project.snapshot().table.n_items, page.selected()) == (4, None)


def test_pictures_get_thumbnails_and_a_gallery(demo, operator):
    page = operator.visit("Tasks")
    operator.wait(lambda: page.grid.source.picture and page.grid.source.picture(0))
    page.tabs.setCurrentWidget(page.gallery)
    page.search.setText("CARD-07")
    operator.settle()
    operator.press("Select all")
    assert page.selected().keys.tolist() == [f"card-07{number}" for number in range(10)]


def test_a_chart_mark_offers_the_actions(demo, operator):
    plot = next(each for each in operator.visit("Questions").findChildren(ChartPlot) if each.isVisible())
    places = (QPoint(x, y) for x in range(0, plot.width(), 8) for y in range(0, plot.height(), 8))
    place = next(each for each in places if (found := plot.selection_at(each)) and len(found.tasks))
    plot.view.customContextMenuRequested.emit(place)
    (menu,) = (each for each in plot.findChildren(QMenu) if each.isVisible())
    assert {"&Ask again…", "Copy picture"} <= {action.text() for action in menu.actions()}
    menu.close()
