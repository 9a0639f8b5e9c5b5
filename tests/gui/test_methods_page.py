from tcrowd_desktop import Question
from tcrowd_desktop.inference.methods import METHODS


def pick(page, name):
    page.methods.select_rows([list(METHODS).index(name)])


def test_choosing_a_method_refits_the_project(demo, settle):
    page = demo.show_page("Methods")
    assert not page.use.isEnabled()
    pick(page, "zencrowd")
    page.use.click()
    settle()
    assert demo.session.analysis.snapshot.settings.method == "zencrowd"
    assert page.use.text() == "In use"


def test_a_disagreement_leads_to_its_task(demo, settle):
    page = demo.show_page("Methods")
    page.compare.click()
    settle()
    pick(page, "majority")
    item, question, ours, theirs = (column.text_of(0) for column in page.tasks.source.columns[:4])
    assert ours != theirs
    page.tasks.select_rows([0])
    page.open.click()
    settle()
    shown = demo.stack.currentWidget().list.source.rows
    assert shown.tolist() == [demo.session.snapshot.task_index(item, question)]


def test_a_comparison_goes_when_its_tasks_are_renumbered(demo, settle):
    page = demo.show_page("Methods")
    page.compare.click()
    settle()
    demo.session.project.add_question(Question("new", labels=("a", "b")))
    settle()
    assert page.comparison is None
    assert not page.open.isEnabled()


def test_without_answers_it_says_what_to_do(show, project):
    page = show(project).show_page("Methods")
    assert not page.compare.isEnabled()
    assert "Hand out the first items" in page.content.message.text()
