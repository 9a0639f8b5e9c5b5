"""Policies and methods, raced on the same crowds.

Every task starts with one answer. In each round the method is fitted, and workers come in turn for their best-ranked
tasks, until a quarter of an answer per task is spent. No task is handed out twice in a round.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tcrowd_desktop.analytics.charts.chart import Chart, Curve
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.policies import policy_named
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.domain.arrays import Floats, Ints, no_ints
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.likelihood import Parameters
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.methods import fit, method_named
from tcrowd_desktop.inference.metrics import error_rate, mnad
from tcrowd_desktop.simulation.cores import Map
from tcrowd_desktop.simulation.crowds import Crowd, CrowdSource, check_range

ROUNDS_PER_ANSWER = 4
MOST_REPEATS = 100
MOST_ANSWERS = 20
MEASURES = {"error_rate": "Error rate", "mnad": "MNAD", "accuracy": "Accuracy"}
_VISITS_PER_ROUND = 30
_ITERATIONS_PER_ROUND = 30  # each fit goes on from the one before


def check_repeats(repeats: int, seed: int) -> None:
    check_range("The number of repeats", repeats, 1, MOST_REPEATS)
    check_range("The seed", seed, 0, 2**31 - 1)


@dataclass(frozen=True)
class Entrant:
    policy: str | None = None
    method: str | None = None

    @property
    def title(self) -> str:
        policy = "Fixed overlap" if self == FIXED_OVERLAP else policy_named(self.policy).title
        return f"{policy} + {method_named(self.method).title}"


FIXED_OVERLAP = Entrant("looping", "majority")


@dataclass(frozen=True)
class Rules:
    entrants: Sequence[Entrant]
    most_answers: int = 5  # per task, on average
    repeats: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "entrants", tuple({entrant.title: entrant for entrant in self.entrants}.values()))
        if not self.entrants:
            raise InputError("Choose at least one policy to simulate.")
        check_range("The answers per task", self.most_answers, 1, MOST_ANSWERS)
        check_repeats(self.repeats, self.seed)


@dataclass(frozen=True, eq=False)
class Standings:
    entrants: Sequence[Entrant]
    scores: Floats  # entrants by repeats by rounds by (answers per task, *MEASURES)

    def curves(self, measure: str) -> dict[str, Curve]:
        column = 1 + list(MEASURES).index(measure)
        return {
            entrant.title: Curve.of(scores[..., 0].mean(axis=0), scores[..., column])
            for entrant, scores in zip(self.entrants, self.scores, strict=True)
        }

    def chart(self, measure: str, title: str = "") -> Chart:
        return Chart(title, "Answers per task", MEASURES[measure], self.curves(measure))

    def cost(self, accuracy: float) -> Floats:
        """Per entrant: the answers per task at which the mean, a lucky and an unlucky repeat first reach `accuracy`.
        NaN where they do not."""
        curves = self.curves("accuracy").values()
        return np.array([[_crossing(c.x, y, accuracy) for y in (c.y, c.high, c.low)] for c in curves])


def _crossing(x: Floats, y: Floats, level: float) -> float:
    for k in np.flatnonzero(y >= level)[:1].tolist():
        around = slice(max(k - 1, 0), k + 1)
        return float(np.interp(level, y[around], x[around]))
    return np.nan


@dataclass(frozen=True, eq=False)
class _Runner:
    """One entrant in one repeat, between rounds. It draws its crowd anew each round, so that it travels light."""

    source: CrowdSource
    entrant: Entrant
    seed: tuple[int, int]
    rounds: int = 0
    used: Ints | None = None  # positions in the pool
    parameters: Parameters = field(default_factory=dict)
    score: tuple[float, ...] = ()
    has_more: bool = True


def _first_answers(crowd: Crowd, rng: np.random.Generator) -> Ints:
    """One answer per task; an item's tasks go to one worker where the pool allows."""
    pool = crowd.pool
    visits, visit = np.unique(pool.item * pool.n_workers + pool.worker, return_inverse=True)
    # Workers who are in the pool more often than others are thereby chosen more often already.
    rate = crowd.presence / pool.answers_per_worker.clip(min=1)
    order = np.argsort(rng.exponential(size=len(visits))[visit] / rate[pool.worker], kind="stable")
    return order[np.unique(pool.task[order], return_index=True)[1]]


def _hand_out(crowd: Crowd, context: PolicyContext, policy: str | None, count: int, rng: np.random.Generator) -> Ints:
    """The positions in the pool of up to `count` further answers."""
    pool, presence = crowd.pool, crowd.presence.copy()
    taken, chosen, batch = np.zeros(pool.n_tasks, bool), [no_ints()], max(count // _VISITS_PER_ROUND, 1)
    queues: dict[int, Ints] = {}
    while count > 0 and presence.any():
        worker = int(rng.choice(len(presence), p=presence / presence.sum()))
        if worker not in queues:
            own, position = np.flatnonzero(pool.worker == worker), np.full(pool.n_tasks, -1)
            position[pool.task[own]] = own
            ranked = position[rank(context, worker, policy).tasks]
            queues[worker] = ranked[ranked >= 0]
        queue = queues[worker]
        chosen.append(queue[~taken[pool.task[queue]]][: min(batch, count)])
        taken[pool.task[chosen[-1]]] = True
        count -= len(chosen[-1])
        presence[worker] *= len(chosen[-1]) > 0
    return np.concatenate(chosen)


def _play_round(runner: _Runner) -> _Runner:
    """Score the answers so far, and collect those of the next round."""
    crowd = runner.source.draw(np.random.default_rng(runner.seed))
    pool, truth = crowd.pool, crowd.truth
    rng = np.random.default_rng([*runner.seed, runner.rounds + 1])
    used = _first_answers(crowd, rng) if runner.used is None else runner.used
    table, n_tasks = pool.where(used), np.count_nonzero(pool.answers_per_task)
    estimate = fit(table, runner.entrant.method, Run(runner.parameters, _ITERATIONS_PER_ROUND))
    value = estimate.value
    accuracy = 1 - (np.abs(value - truth) > pool.per_task(crowd.tolerance * pool.numeric))[~np.isnan(truth)].mean()
    score = (len(used) / n_tasks, error_rate(pool, value, truth), mnad(pool, value, truth), accuracy)

    due = round(n_tasks * (1 + (runner.rounds + 1) / ROUNDS_PER_ANSWER)) - len(used)
    context = PolicyContext(table, estimate, seed=int(rng.integers(2**31)))
    further = _hand_out(crowd, context, runner.entrant.policy, due, rng)
    return replace(
        runner,
        rounds=runner.rounds + 1,
        used=np.concatenate([used, further]),
        parameters=estimate.parameters,
        score=score,
        has_more=len(used) < len(pool),
    )


def race(source: CrowdSource, rules: Rules, spread: Map = map, progress: Progress | None = None) -> Iterator[Standings]:
    """The standings after each round, until the answers run out. They depend on the seed alone, not on `spread`."""
    progress = progress or Progress()
    runners = [_Runner(source, entrant, (rules.seed, k)) for entrant in rules.entrants for k in range(rules.repeats)]
    n_rounds, scores = 1 + (rules.most_answers - 1) * ROUNDS_PER_ANSWER, []
    for number in range(n_rounds):
        for place, runner in enumerate(spread(_play_round, runners.copy())):
            progress.update("Simulating", (number + place / len(runners)) / n_rounds)
            runners[place] = replace(runner, source=source)
        scores.append([runner.score for runner in runners])
        shape = (len(rules.entrants), rules.repeats, number + 1, -1)
        yield Standings(rules.entrants, np.stack(scores, axis=1).reshape(shape))
        if not any(runner.has_more for runner in runners):
            return
