"""The window: the time until each action's result is painted, and the longest freeze on the way."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from tcrowd_desktop.gui import theme
from tcrowd_desktop.gui.selection import dialogs
from tests.benchmarks.speed.cases import valid_values
from tests.benchmarks.speed.driver import Driver


def run(case):
    driver, path = Driver(), case.copy("window")
    window = driver.window

    def has_tables():
        return window.workspace and window.workspace.show_page("Tasks").grid.source.rowCount()

    driver.timed("open to usable tables, with no code loaded", partial(window.open_project, path), has_tables)
    driver.wait()
    window.close_project()
    driver.wait()
    driver.timed("open to usable tables", partial(window.open_project, path), has_tables)
    driver.wait()
    _tables(driver)
    _pages(driver)
    _actions(driver)
    _background(case, driver)
    window.close()


def _tables(driver):
    page = driver.window.workspace.show_page("Tasks")

    def choose_filter(text):
        page.state.setCurrentText(text)
        page.state.activated.emit(page.state.currentIndex())

    driver.timed("sort the grid", partial(page.grid.sort_by, 2))
    driver.timed("show the list", partial(page.tabs.setCurrentWidget, page.list))
    driver.timed("sort the list", partial(page.list.sort_by, 4))
    driver.timed("filter", partial(choose_filter, "Doubtful"))
    driver.timed("lift the filter", partial(choose_filter, "Any state"))
    driver.timed("select a task", partial(page.list.select_rows, [7]), lambda: page.detail.panel.item)
    driver.wait()
    driver.timed("select all", page.list.selectAll)
    driver.timed("sort with all selected", partial(page.list.sort_by, 4, True))
    driver.timed("scroll to the end", page.list.scrollToBottom)
    driver.timed("search", partial(page.search.setText, "item-7"))
    page.search.clear()


def _pages(driver):
    workspace = driver.window.workspace
    for title in workspace.titles:
        driver.timed(f"first visit: {title}", partial(workspace.show_page, title))
        if isinstance(tabs := getattr(workspace.show_page(title), "tabs", None), QTabWidget):
            for k in filter(tabs.isTabVisible, range(1, tabs.count())):
                driver.timed(f"  tab {tabs.tabText(k)}", partial(tabs.setCurrentIndex, k))
            tabs.setCurrentIndex(0)
            driver.wait()
    for title in ("Tasks", "Workers", "Review", "Overview"):
        driver.timed(f"switch to {title}", partial(workspace.show_page, title), lambda: True)
        driver.wait()
    driver.timed("switch the theme", partial(theme.apply, driver.app, True))


def _actions(driver):
    """On 100,000 items, or all."""
    workspace, session = driver.window.workspace, driver.session
    page = workspace.show_page("Tasks")
    page.tabs.setCurrentWidget(page.grid)
    page.grid.sort_by(-1)
    driver.wait()
    page.grid.select_rows(page.grid.source.rows[:100_000])
    driver.timed("open the actions on 100,000 items", page.act.menu().aboutToShow.emit)

    def run(dialog, fill=lambda dialog: None):
        made = dialog(page, session, page.selected())
        made.open()
        fill(made)
        made.ok.click()

    for name, action in {
        "decide them": partial(run, dialogs.DecideDialog),
        "ask again": partial(run, dialogs.AskAgainDialog),
        "move them to a batch": partial(run, dialogs.MoveDialog, lambda dialog: dialog.batch.setCurrentText("b")),
    }.items():
        driver.timed(name, action, lambda: not session.verbs.current)
        driver.timed("  the new estimates", lambda: None)
        driver.timed("  undo", partial(session.act, lambda _: session.project.undo()))
    checks = workspace.show_page("Spot checks")
    driver.wait(lambda: checks.panel.is_current)
    driver.timed("a spot check, to the next task", checks.cannot_tell.click, lambda: checks.panel.is_current)
    driver.wait()


def _background(case, driver):
    project, act = driver.session.project, driver.session.act
    values = valid_values(case.questions)
    for k, title in enumerate(("Overview", "Tasks")):
        driver.window.workspace.show_page(title)
        driver.wait()
        submit = partial(project.submit, "newcomer", f"item-{k}", values)
        driver.timed(f"an answer and inference, on {title}", partial(act, lambda _, submit=submit: submit()))
    driver.timed(
        "export the answers", partial(act, lambda p: project.export(case.scratch / "a.csv", "answers", progress=p))
    )
    driver.window.show_project(type(project).create(case.scratch / "new.tcrowd"))
    driver.wait()
    project = driver.session.project
    driver.timed(
        "import and first inference",
        partial(driver.session.act, lambda _: project.import_answers(case.folder / "answers.csv", case.questions)),
        lambda: driver.idle() and len(driver.session.snapshot.answers),
    )
