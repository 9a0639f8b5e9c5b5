"""Simulated projects of small teams, each with the workers who should be flagged."""

import numpy as np

from tcrowd_desktop.analytics.diagnostics import Diagnostics
from tcrowd_desktop.analytics.flags.flag import Fault
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.methods import fit

LAZY = {Fault.ONE_SIDED, Fault.SAME_ANSWER}
AMOUNT = Question("amount", "continuous")


def diagnose(table, counted=None):
    counted, no_times = np.ones(len(table), bool) if counted is None else counted, np.full(len(table), np.nan)
    people = np.zeros(table.n_workers, bool)
    return Diagnostics(table, fit(table.where(counted)), counted, np.zeros(len(table)), no_times, people)


def _table(rng, question, given, overlap):
    """`given` is items by workers; each item keeps `overlap` of its answers."""
    item, worker = np.nonzero(rng.random(given.shape).argsort(axis=1) < np.reshape(overlap, (-1, 1)))
    return AnswerTable((question,), *given.shape, item, worker, given[item, worker].astype(float))


def _choice(count, kind="categorical"):
    return Question("label", kind, tuple(map(str, range(count))))


def _labels(rng, n_items, count, accuracies, shares=None):
    truth = rng.choice(count, (n_items, 1), p=shares)
    shape = (n_items, len(accuracies))
    return np.where(rng.random(shape) < accuracies, truth, (truth + rng.integers(1, count, shape)) % count)


def _ratings(rng, n_items, n_workers, steps):
    slips = rng.uniform(0.05, 0.15, n_workers)
    drawn = rng.random((n_items, n_workers))
    return rng.integers(steps, size=(n_items, 1)) + (drawn < slips) - 1 * (drawn > 1 - slips)


def lazy_two_of_three(rng, n):
    count = rng.integers(3, 7)
    given = _labels(rng, n, count, [0.9, 0.9, 0.95])
    given[:, :2][rng.random((n, 2)) < rng.uniform(0.55, 0.85)] = 0
    return _table(rng, _choice(count), given, 3), {0: LAZY, 1: LAZY}


def lazy_one_of_two(rng, n):
    given = _labels(rng, n, 4, [0.9, 0.92])
    given[rng.random(n) < rng.uniform(0.55, 0.85), 0] = 0
    return _table(rng, _choice(4), given, 2), {0: LAZY}


def one_sided_yes(rng, n):
    given = _labels(rng, n, 2, rng.uniform(0.85, 0.97, 5), [0.65, 0.35])
    given[rng.random(n) < rng.uniform(0.5, 0.8), 0] = 1
    return _table(rng, _choice(2), given, rng.integers(2, 4, n)), {0: LAZY}


def rating_bias(rng, n):
    given = _ratings(rng, n, 4, 5)
    given[:, 0] += rng.choice([-1, 1]) * (rng.random(n) < rng.uniform(0.6, 0.9))
    return _table(rng, _choice(5, "ordinal"), given.clip(0, 4), 2), {0: {Fault.RATING_BIAS}}


def copier(rng, n):
    given = _labels(rng, n, 3, [0.72, 0.72, 0.9, 0.9])
    given[:, 1] = np.where(rng.random(n) < rng.uniform(0.85, 1), given[:, 0], given[:, 1])
    return _table(rng, _choice(3), given, 4), {0: {Fault.SHARED}, 1: {Fault.SHARED}}


def sound_labels(rng, n):
    count, size = rng.choice([2, 3, 6, 12, 60]), rng.integers(2, 9)
    shares = rng.dirichlet(np.full(count, 2.0))
    given = _labels(rng, n, count, rng.uniform(0.72, 0.98, size), shares)
    return _table(rng, _choice(count), given, rng.integers(1, 4, n)), {}


def sound_rare_label(rng, n):
    truth = rng.random((n, 1)) < rng.uniform(0.02, 0.1)
    given = rng.random((n, 4)) < np.where(truth, rng.uniform(0.7, 0.9, 4), 0.01)
    return _table(rng, _choice(2), given, rng.integers(1, 4, n)), {}


def sound_ratings(rng, n):
    steps = rng.choice([3, 5, 7])
    given = _ratings(rng, n, rng.integers(2, 7), steps).clip(0, steps - 1)
    return _table(rng, _choice(steps, "ordinal"), given, rng.integers(2, 4)), {}


def sound_copied_amounts(rng, n):
    truth = rng.lognormal(4, 1.5, (n, 1)).round(2)
    typos = rng.choice([0.01, 0.9, 10, 200], (n, 5)) * (rng.random((n, 5)) < rng.uniform(0.02, 0.1, 5))
    return _table(rng, AMOUNT, (truth + typos).round(2), rng.integers(1, 4, n)), {}


def sound_estimates(rng, n):
    given = rng.lognormal(4, 2, (n, 1)) * rng.lognormal(0, rng.uniform(0.06, 0.15, 5), (n, 5))
    return _table(rng, AMOUNT, given.round(2), 3), {}


def sound_counts(rng, n):
    truth = rng.poisson(5, (n, 1)) * (rng.random((n, 1)) < 0.12)
    slips = rng.choice([-1, 1], (n, 5)) * (rng.random((n, 5)) < np.where(truth, 0.15, 0.02))
    return _table(rng, AMOUNT, (truth + slips).clip(0), 3), {}


FAULTY = [lazy_two_of_three, lazy_one_of_two, one_sided_yes, rating_bias, copier]
SOUND = [sound_labels, sound_rare_label, sound_ratings, sound_copied_amounts, sound_estimates, sound_counts]


def outcome(make, seed, n_items):
    """How many workers have their own fault named, of those who have one; how many sound ones are flagged, of all."""
    table, faults = make(np.random.default_rng(seed), n_items)
    flags = diagnose(table).flags
    named = {flag.worker for flag in flags if flag.fault in faults.get(flag.worker, ())}
    false = {flag.worker for flag in flags} - set(faults)
    return np.array([len(named), len(faults), len(false), table.n_workers - len(faults)])
