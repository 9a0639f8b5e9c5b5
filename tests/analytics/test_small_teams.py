import pytest

from tests.small_teams import FAULTY, SOUND, outcome


@pytest.mark.parametrize("make", FAULTY + SOUND)
@pytest.mark.slow
def test_the_faulty_are_named_and_the_sound_are_not_flagged(make):
    named, faulty, false, _ = sum(outcome(make, seed, 600) for seed in range(4))
    assert (named, false) == (faulty, 0)
