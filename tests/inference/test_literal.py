"""The default model against docs/model.md, worked out one answer at a time from the fitted parameters."""

import math
from collections import defaultdict

import numpy as np
import pytest

from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tests.ordinary import noisy, sometimes


def table_of(question, given, rng):
    worker, task = np.nonzero(rng.random(given.shape) < 0.65)
    return AnswerTable((question,), given.shape[1], len(given), task, worker, given[worker, task].astype(float))


def fitted(table):
    estimate = fit(table)
    found = {name.removeprefix("0/"): value for name, value in estimate.parameters.items()}
    by_task = defaultdict(list)
    for task, worker, value in zip(table.task.tolist(), table.worker.tolist(), table.value.tolist(), strict=True):
        by_task[task].append((worker, value))
    return estimate, found, found["skill/question"][0] + found["skill/worker"], by_task  # equation 1


def normalised(log_odds):
    odds = np.exp(np.array(log_odds) - max(log_odds))
    return odds / odds.sum()


@pytest.mark.parametrize(("size", "kind"), [(2, "categorical"), (4, "categorical"), (5, "ordinal")])
def test_labels(rng, size, kind):
    truth, labels = rng.integers(size, size=120), range(size)
    table = table_of(Question("q", kind, labels), noisy(rng, truth, [0.95, 0.9, 0.8, 0.7, 0.6], size), rng)
    estimate, found, level, by_task = fitted(table)

    def guess(a, z):  # equation 2
        def unscaled(b):
            return found["given"][b] * (C.ordinal_decay ** max(abs(b - z) - 1, 0) if kind == "ordinal" else 1)

        return unscaled(a) / sum(map(unscaled, labels))

    def confusion(w, a, z, leave_out=True):  # equations 3 and 4
        knows, seen = 1 / (1 + math.exp(-level[w])), found["counts"][w, :, z].sum()
        expected = knows * (a == z) + (1 - knows) * guess(a, z)
        own, strength = found["own"][w, a, z] * leave_out, found["strength"][w] * (1 + seen / C.most_counts)
        return (found["counts"][w, a, z] - own + strength * expected) / (seen - own + strength)

    accuracy = [sum(found["frequency"][z] * confusion(w, z, z, False) for z in labels) for w in range(5)]
    shared = min(C.shared_error * (1 - np.mean([accuracy[w] for w in table.worker])), C.most_shared_error)
    for task, answers in by_task.items():
        evidence = [[math.log(confusion(w, int(a), z)) for z in labels] for w, a in answers]
        odds = [math.log(found["frequency"][z]) + sum(each[z] for each in evidence) for z in labels]  # equation 5
        hedge = C.vote_share / (size - 1) * max(1 - C.few_answers / len(answers), 0)
        for z in labels:  # equation 7
            backing = [min(max(accuracy[w], 1 / size), 0.995) for w, a in answers if a == z]
            vote = math.log(found["given"][z]) + sum(math.log(each / (1 - each) * (size - 1)) for each in backing)
            odds[z] = (1 - hedge) * odds[z] + hedge * vote
        telling = [(max(each) - np.mean(each) + 1e-3) ** 1.5 for each in evidence]
        count = sum(telling) ** 2 / sum(each**2 for each in telling)
        chances = normalised([each * count ** -C.redundancy[0] for each in odds])  # equations 10 and 11
        expected = chances * (1 - shared) + (1 - chances) * shared / (size - 1)
        np.testing.assert_allclose(estimate.labels.of(task), expected, atol=1e-4)
    np.testing.assert_allclose(estimate.quality.value, accuracy, atol=1e-6)


def test_copied_numbers(rng):
    truth = rng.integers(100, 100_000, 150)
    given = sometimes(rng, 0.15, truth + rng.integers(1, 900, (4, 150)), np.tile(truth, (4, 1)))
    estimate, found, level, by_task = fitted(table_of(Question("q", "continuous"), given, rng))

    def density(name, size):
        octave = max(int(math.log2(abs(size) + 0.5)), 0)
        return found[name][octave] / 2 ** (octave + 1)

    def prior(z):
        return found["shares"][found["common"] == z].sum() + (1 - found["shares"].sum()) * 2 * density("sizes", z)

    for task, answers in by_task.items():
        right = {w: 1 / (1 + math.exp(-level[w])) for w, _ in answers}
        values = sorted({a for _, a in answers})
        chances = [  # equation 8
            prior(z) * math.prod(right[w] if a == z else (1 - right[w]) * density("slips", a - z) for w, a in answers)
            for z in values
        ]
        slipped = [math.prod((1 - right[w]) * density("slips", a - z) for w, a in answers) for z in values]
        other = max(prior(z + 1) * each / density("slips", 1) for z, each in zip(values, slipped, strict=True))
        tempered = normalised([math.log(each) * len(answers) ** -C.redundancy[0] for each in (*chances, other)])
        assert estimate.value[task] == values[tempered[:-1].argmax()]
        assert estimate.confidence[task] == pytest.approx(tempered[:-1].max(), abs=1e-6)


def test_estimated_numbers(rng):
    truth = rng.uniform(0, 2000, 200)
    given = (truth + rng.normal([[6], [0], [0], [0]], [[1], [1], [2], [4]], (4, 200))).round(3)
    estimate, found, level, by_task = fitted(table_of(Question("q", "continuous"), given, rng))
    unit, usual = found["profile"][6], found["usual_variance"]
    assert found["offset"][0] * unit == pytest.approx(6, abs=1)
    for task, answers in by_task.items():  # equation 9; no answer here is a gross error
        n, shrinkage = len(answers), C.variance_shrinkage[0] * (len(answers) - 1)
        own = [math.exp((C.usual_level - level[w]) / C.level_per_log_variance) for w, _ in answers]
        weights = np.array([(1 + shrinkage) / (each + shrinkage * usual) / unit**2 for each in own])
        values = np.array([a - found["offset"][w] * unit for w, a in answers])
        mean = weights @ values / weights.sum()
        scatter = (weights @ (values - mean) ** 2 + C.scatter_prior) / (n - 1 + C.scatter_prior)
        deviation = math.sqrt(scatter / weights.sum() * (1 + n * C.shared_variance))
        if n > 1:
            assert estimate.value[task] == pytest.approx(mean, abs=0.05)
        assert estimate.high[task] - estimate.value[task] == pytest.approx(1.96 * deviation, rel=0.02)
