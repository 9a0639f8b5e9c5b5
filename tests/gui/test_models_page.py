import numpy as np
import pandas as pd
import pytest

from tcrowd_desktop import Project
from tcrowd_desktop.gui.dialogs.import_wizard import ImportWizard
from tests.gui.driving import cells
from tests.texts import spoiled, team, texts

LABELS = np.array(["cat", "dog", "owl"])


@pytest.fixture
def truth(show, tmp_path):
    rng, truth, given = team(0, 0.1, [2], size=400)
    project = Project.create(tmp_path / "texts.tcrowd")
    project.import_items(texts(rng, truth))
    project.import_answers(given[given["item"] < 250].assign(value=lambda frame: LABELS[frame.value]))
    said = pd.DataFrame(
        {"item": range(400), "q": LABELS[spoiled(rng, truth, 0.1, 3)], "score": rng.uniform(0.5, 1, 400)}
    )
    said.to_csv(tmp_path / "bert.csv", index=False)
    show(project)
    return LABELS[truth]


def test_a_model_is_imported_judged_and_excluded(truth, operator, tmp_path):
    page = operator.visit("Models")
    assert [(line["Model"], line["In use"]) for line in cells(page.accuracy.models)] == [("Combined prediction", "Yes")]
    wizard = ImportWizard(page, page.session, [tmp_path / "bert.csv"], content="predictions")
    wizard.form.texts["model_version"].setText("2")
    wizard.open()
    operator.wait(lambda: wizard.preview and wizard.preview.choices.model_version)
    wizard.run()
    operator.settle()
    page.accuracy.models.select_rows([1])
    operator.settle()
    assert [*cells(page.accuracy.models)[1].values()][:4] == ["bert 2", "q", "Yes", "400"]
    assert all(line["Settled as"] != line["Predicted"] for line in cells(page.accuracy.tasks)) and cells(
        page.accuracy.tasks
    )
    operator.press("Exclude")
    assert cells(page.accuracy.models)[1]["In use"] == "Excluded"


def test_predictions_are_accepted_after_blind_checks(truth, operator):
    page, project = operator.visit("Models"), operator.project
    page.tabs.setCurrentWidget(tab := page.accepting)
    operator.settle()
    assert not tab.accept.isEnabled()
    assert "It takes 30 spot checks" in tab.verdict.text()
    with project.change("Check"):
        for item in project.draw_prediction_checks(29)["item"]:
            project.spot_check(item, "q", truth[int(item)])
    operator.settle()
    operator.read(tab.panel, item := tab.task[0])
    operator.type(tab.panel, str(list(LABELS).index(truth[int(item)]) + 1))
    operator.wait(tab.accept.isEnabled)
    operator.settle()
    operator.press(tab.accept.text())
    count = (project.results().source == "predicted").sum()
    assert count > 80
    operator.press(f"Take back {count} accepted")
    assert "predicted" not in set(project.results().source)


def test_settings_switch_learning_off(truth, operator):
    page = operator.visit("Models")
    page.tabs.setCurrentWidget(page.settings)
    operator.settle()
    page.settings.switches["learn_from_content"].click()
    operator.settle()
    page.tabs.setCurrentIndex(0)
    operator.settle()
    assert "no predictions yet" in page.accuracy.content.message.text()


def test_similar_items_are_shown_on_tasks(truth, operator):
    page = operator.visit("Tasks")
    page.select(tasks=np.array([5]))
    operator.settle()
    operator.act("Similar items")
    assert sum(truth[int(line["Item"])] == truth[5] for line in cells(page.list)) > 14
    assert len(cells(page.list)) == 21
