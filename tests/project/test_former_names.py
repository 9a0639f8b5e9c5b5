import pytest

ANSWERS = "item,worker,kind\npet0,1,cat\npet1,1,kitten\npet2,1,dog\n"


@pytest.fixture
def renamed(project, write):
    project.import_answers(write("a.csv", ANSWERS))
    project.rename_worker("1", "Anna")
    project.merge_workers("Anna", "ann")
    project.merge_labels("kind", "kitten", "cat")
    project.rename_label("kind", "cat", "feline")
    project.edit_question("kind", name="species")
    return project


def test_a_grown_file_follows_renames_and_merges(renamed, write):
    done = renamed.import_answers(write("a.csv", f"{ANSWERS}pet3,1,Kitten\n"))
    assert (done.answers, done.present, done.changed, done.workers, done.questions) == (1, 3, 0, 0, 0)
    assert list(renamed.answers().iloc[-1][["question", "worker", "value"]]) == ["species", "ann", "feline"]
    assert "'1' is now 'ann'" in " ".join(done.notes)


def test_another_person_under_a_former_name_stays_apart(renamed, write):
    done = renamed.import_answers(write("b.csv", ANSWERS.replace("dog", "fox")))
    assert (done.answers, done.changed, done.workers) == (3, 0, 1)


def test_an_undone_rename_is_forgotten(project, write):
    project.rename_worker("ann", "Anna")
    project.undo()
    assert project.import_answers(write("a.csv", "item,worker,kind\npet0,ann,cat\n")).workers == 0
