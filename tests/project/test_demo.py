import numpy as np
import pytest

from tcrowd_desktop import Project
from tcrowd_desktop.cli import main
from tcrowd_desktop.project.demo import DEMOS, play_round
from tcrowd_desktop.simulation import cards
from tcrowd_desktop.simulation.demo_team import TEAM


@pytest.mark.parametrize("name", DEMOS)
@pytest.mark.slow
def test_the_simulated_team_finishes_its_hand_outs_and_gains_confidence(name, tmp_path, capsys):
    assert main(["demo", name, "--no-window", "--folder", str(tmp_path)]) == 0
    with Project.open(capsys.readouterr().out.strip()) as project:
        before = project.results().confidence.mean()
        assert all(play_round(project) for _ in range(3))
        assert not any(project.queue(worker.name) for worker in TEAM)
        results = project.results()
        assert results.confidence.mean() > before
        assert all(float(value).is_integer() for value in results.value[results.question == "dots"])
        assert project.workers().set_index("worker").quality.idxmin() == "Simulated careless"


def test_a_cards_boxes_fit_its_stickers():
    for card in cards.generate(3, 8).values():
        inked = np.abs(np.asarray(cards.draw(card), int) - (0xFB, 0xF8, 0xF1)).sum(axis=2) > 20
        inked[:395] = False
        for box in card.truth["stickers"]:
            inside = inked[box["y"] : box["y"] + box["height"] + 1, box["x"] : box["x"] + box["width"] + 1]
            assert all(edge.any() for edge in (inside[:2], inside[-3:], inside[:, :2], inside[:, -3:]))
            inside[:] = False
        assert not inked.any()
