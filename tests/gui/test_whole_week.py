from tests.gui.week import Week


def test_a_lead_gets_from_an_empty_project_to_the_next_one(operator, tmp_path):
    assert list(Week(operator, tmp_path).run())[-1] == "next"
