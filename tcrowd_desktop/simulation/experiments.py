"""The experiments of the T-Crowd paper (section 6) and of the reputation slides, as charts.

The paper's Celebrity and Restaurant answers are not public, so generated tables of their shapes stand in.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tcrowd_desktop.analytics.charts.chart import Chart, Curve
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.methods import DEFAULT_METHOD, METHODS, fit
from tcrowd_desktop.inference.metrics import error_rate, mnad
from tcrowd_desktop.simulation import slides
from tcrowd_desktop.simulation.cores import Map
from tcrowd_desktop.simulation.crowds import CrowdSource, Generated, Replay
from tcrowd_desktop.simulation.race import Entrant, Rules, check_repeats, race

CELEBRITY = Generated(174, 7, 3 / 7)
RESTAURANT = Generated(203, 5, 3 / 5)
TABLES_PER_REPEAT = 4  # a table is far cheaper than a race
SLIDE_DRAWS_PER_REPEAT = 20
_SYSTEMS = (
    Entrant("structure_aware", "tcrowd"),
    Entrant("cdas", "majority"),
    Entrant("askit", "majority"),
    Entrant("random", "crh"),
    Entrant("random", "catd"),
    Entrant(),
)
_HEURISTICS = tuple(Entrant(name, "tcrowd") for name in ("structure_aware", "inherent", "entropy", "looping", "random"))
_SWEPT_METHODS = tuple(dict.fromkeys(("tcrowd", "crh", "glad", "gtm", DEFAULT_METHOD)))
_TABLE_METHODS = [name for name in METHODS if name not in ("map", "lra")]  # those two belong to the slides


def _scores(names: Sequence[str], table: AnswerTable, truth: Floats) -> Floats:
    """Methods by (error rate, MNAD); NaN on the kind that a method is not for."""
    scores = np.full((len(names), 2), np.nan)
    for row, name in zip(scores, names, strict=True):
        value, own = fit(table, name).value, [METHODS[name].labels, METHODS[name].numbers]
        row[:] = np.where(own, [error_rate(table, value, truth), mnad(table, value, truth)], np.nan)
    return scores


def _generated_scores(names: Sequence[str], shape: Generated, overlap: int, seed: tuple[int, int]) -> Floats:
    return _scores(names, *shape.answered(overlap, np.random.default_rng(seed)))


def _cpu_seconds(work: Callable[[], object]) -> float:
    """The mean over enough calls for the coarse clock of Windows."""
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < 0.05:
        work()
        calls += 1
    return spent / calls


def _slide_curves(repeats: int, seed: int, case: tuple[int, bool]) -> dict[str, Curve]:
    simulated = slides.curves(*case, repeats=repeats, seed=seed)
    exact = {f"{name}, exact": errors for name, errors in slides.exact_curves(case[0]).items()}
    return {name: Curve.of(slides.ANSWERS_PER_TASK, [errors]) for name, errors in (simulated | exact).items()}


@dataclass(frozen=True, eq=False)
class Experiments:
    emotion: tuple[AnswerTable, Floats] | None  # its answers and truth
    repeats: int = 5
    seed: int = 0
    spread: Map = map

    def __post_init__(self) -> None:
        check_repeats(self.repeats, self.seed)

    def table_7(self) -> dict[str, dict[str, float]]:
        """Per column, per method."""
        columns = {}
        for name, shape, overlap in (("Celebrity", CELEBRITY, 5), ("Restaurant", RESTAURANT, 4)):
            scores = self._repeated(_TABLE_METHODS, shape, overlap).mean(axis=0)
            columns[f"{name} shape, error rate"], columns[f"{name} shape, MNAD"] = scores.T
        if self.emotion:
            columns["Emotion, MNAD"] = _scores(_TABLE_METHODS, *self.emotion)[:, 1]
        titles = [METHODS[name].title for name in _TABLE_METHODS]
        return {column: dict(zip(titles, scores.tolist(), strict=True)) for column, scores in columns.items()}

    def figures(self) -> Mapping[str, Callable[[], list[Chart]]]:
        usual, shares = Generated(), [0, 0.25, 0.5, 0.75, 1]
        return {
            "figure-2": lambda: [
                *self._races(_SYSTEMS, {"Celebrity shape": CELEBRITY, "Restaurant shape": RESTAURANT})
            ],
            "figure-5": lambda: [*self._races(_HEURISTICS, {"Restaurant shape": RESTAURANT})],
            "figure-7": partial(self._sweep, usual, "n_questions", "Questions", [5, 10, 20, 35, 50]),
            "figure-8": partial(self._sweep, usual, "share_categorical", "Share of label questions", shares),
            "figure-9": partial(self._sweep, usual, "difficulty", "Mean difficulty", [0.5, 1, 1.5, 2, 2.5, 3]),
            "figure-10": partial(self._sweep, CELEBRITY, "noise", "Share of spoiled answers", [0.1, 0.2, 0.3, 0.4]),
            "figure-11": self._ranking_time,
            "figure-12": self._inference_cost,
            "slides": self._slides,
        }

    def _repeated(self, names: Sequence[str], shape: Generated, overlap: int) -> Floats:
        seeds = [(self.seed, k) for k in range(self.repeats * TABLES_PER_REPEAT)]
        return np.array(list(self.spread(partial(_generated_scores, names, shape, overlap), seeds)))

    def _races(self, entrants: Sequence[Entrant], shapes: Mapping[str, Generated]) -> Iterator[Chart]:
        stages: dict[str, tuple[CrowdSource, int]] = {name: (shape, 5) for name, shape in shapes.items()}
        if self.emotion:
            stages["Emotion, replayed"] = Replay.of(*self.emotion, np.random.default_rng(self.seed)), 10
        for name, (source, most) in stages.items():
            *_, standings = race(source, Rules(entrants, most, self.repeats, self.seed), self.spread)
            yield from (standings.chart(measure, name) for measure in ("error_rate", "mnad"))

    def _sweep(self, shape: Generated, field: str, x_title: str, values: list) -> list[Chart]:
        scores = np.stack([self._repeated(_SWEPT_METHODS, replace(shape, **{field: x}), 5) for x in values], axis=-1)
        titles = [METHODS[name].title for name in _SWEPT_METHODS]
        return [
            Chart(
                "",
                x_title,
                measure,
                {t: Curve.of(values, [scores[:, k, m].mean(axis=0)]) for k, t in enumerate(titles)},
            )
            for m, measure in enumerate(("Error rate", "MNAD"))
        ]

    def _ranking_time(self) -> list[Chart]:
        rng, depths = np.random.default_rng(self.seed), [1, 2, 3, 4, 5]

        def milliseconds(depth: int) -> float:
            # Items are left half done, which is when the structure-aware gain has work to do.
            table = CELEBRITY.answered(2 * depth, rng)[0]
            table = table.where(rng.random(len(table)) < 0.5)
            estimate = fit(table, "tcrowd")
            return 1000 * _cpu_seconds(lambda: rank(PolicyContext(table, estimate), 0, "structure_aware"))

        times = [[milliseconds(depth) for depth in depths] for _ in range(self.repeats)]
        return [
            Chart("", "Answers per task", "Milliseconds to rank", {"Structure-aware gain": Curve.of(depths, times)})
        ]

    def _inference_cost(self) -> list[Chart]:
        rng = np.random.default_rng(self.seed)
        objective = [step.objective for step in fit(CELEBRITY.answered(5, rng)[0], "tcrowd").trace.steps]
        sizes = np.array([100, 500, 1000, 1500, 2000])
        times = [
            [_cpu_seconds(partial(fit, Generated(n_items).answered(5, rng)[0], "tcrowd")) for n_items in sizes.tolist()]
            for _ in range(self.repeats)
        ]
        return [
            Chart("", "Iteration", "Objective", {"T-Crowd": Curve.of(np.arange(len(objective)) + 1, [objective])}),
            Chart("", "Answers", "Seconds", {"T-Crowd": Curve.of(sizes * Generated.n_questions * 5, times)}),
        ]

    def _slides(self) -> list[Chart]:
        cases = [(scenario, hammer_spammer) for scenario in slides.SCENARIOS for hammer_spammer in (False, True)]
        found = self.spread(partial(_slide_curves, self.repeats * SLIDE_DRAWS_PER_REPEAT, self.seed), cases)
        return [
            Chart(
                f"Scenario {n}, {'hammer-spammer' if mixed else 'full knowledge'}",
                "Answers per task",
                "Error rate",
                curves,
            )
            for (n, mixed), curves in zip(cases, found, strict=True)
        ]
