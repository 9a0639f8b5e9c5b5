import numpy as np
import pytest

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.assignment.ranking import best_first
from tcrowd_desktop.domain.arrays import groups


@pytest.mark.parametrize("size", [0, 1, 7, 32_767, 40_000])
def test_groups_hold_the_positions_of_each_code_in_order(rng, size):
    codes = rng.integers(max(size - 5, 0), max(size, 1), 200 * bool(size))
    assert [rows.tolist() for rows in groups(codes, size)] == [np.flatnonzero(codes == k).tolist() for k in range(size)]


def test_best_first_keeps_ties_in_their_order(rng):
    score = rng.normal(size=500).round(1)
    assert best_first(score).tolist() == np.argsort(-score, kind="stable").tolist()


def test_a_heat_map_writes_no_negative_zero():
    assert Chart("", "", "", values=np.array([[-0.001]]), unit="").cell_text(0, 0) == "0.00"
