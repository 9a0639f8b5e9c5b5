"""The default model: each question's likelihood comes from its kind, and all share the workers' skills.
docs/model.md numbers the equations."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from tcrowd_desktop.domain.arrays import Floats, Ints, distinct, no_ints, sum_by
from tcrowd_desktop.domain.likelihood import Iteration, Likelihood, Parameters, QuestionData
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.dependence import copy_matrix, find_copies, vote_shares
from tcrowd_desktop.inference.em import Run, iterate
from tcrowd_desktop.inference.estimate import Estimate, Quality, conclude
from tcrowd_desktop.inference.skill import Skills
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.numbers.posterior import Z95
from tcrowd_desktop.kinds.numbers.prior import with_related_priors


def fit(table: AnswerTable, run: Run) -> Estimate:
    sizes = np.bincount(table.question, minlength=table.n_questions)
    started_with = run.start.get("answers_at_start")
    # A start from far fewer answers can hold on to a reading that today's answers would not give.
    if started_with is None or (run.max_iterations and (sizes > C.growth_for_fresh_start * started_with).any()):
        run, started_with = replace(run, start={}), sizes
    model = _Model(table, run)
    trace = iterate(model.advance, run, C.convergence)
    levels = model.levels()
    posteriors = tuple(
        likelihood.posterior(level, partial(_level_of, model.skills, table.item_group, q))
        for q, (likelihood, level) in enumerate(zip(model.likelihoods, levels, strict=True))
    )
    frozen = {} if run.max_iterations else _by_prefix(run.start).get("related", {})
    posteriors, related = with_related_priors(model.data, posteriors, frozen)
    parameters = model.parameters() | {f"related/{name}": array for name, array in related.items()}
    parameters["answers_at_start"] = started_with
    return conclude(table, posteriors, model.quality(levels), parameters, trace, model.copying)


class _Model:
    def __init__(self, table: AnswerTable, run: Run) -> None:
        self._table = table
        self._copies = run.start["copies"] if run.start and not run.max_iterations else find_copies(table)
        self.copying = copy_matrix(self._copies, table.n_workers)
        weight = vote_shares(table, self.copying)
        starts = _by_prefix(run.start)
        parts = [_question_data(table, q, weight, starts.get(str(q), {})) for q in range(table.n_questions)]
        self.data = [data for data, _ in parts]
        self.likelihoods: list[Likelihood] = [data.question.codec.likelihood(data) for data in self.data]
        counts = [len(data.unit_worker) for data in self.data]
        self._ends = np.cumsum(counts, dtype=int)
        self._unit_worker = np.concatenate([no_ints(), *(data.workers[data.unit_worker] for data in self.data)])
        groups = np.concatenate([no_ints(), *(group for _, group in parts)])
        units = (self._unit_worker, np.repeat(np.arange(table.n_questions), counts), groups)
        self.skills = Skills(
            table, units, np.array([each.chance for each in self.likelihoods]), starts.get("skill", {})
        )
        self._size = np.array([len(data.item) for data in self.data])

    def levels(self) -> list[Floats]:
        """Per question and unit."""
        return np.split(self.skills.levels(), self._ends)[:-1]

    def advance(self) -> Iteration:
        if not self._size.any():
            return Iteration(0.0, 0.0)
        pairs = list(zip(self.likelihoods, self.levels(), strict=True))
        steps = [likelihood.e_step(level) for likelihood, level in pairs]
        before = self.skills.levels()
        self.skills.m_step([likelihood.score(level) for likelihood, level in pairs])
        answers = self._table.answers_per_worker[self._unit_worker]
        drift = np.abs(self.skills.levels() - before) @ answers / answers.sum()
        change = np.array([step.change for step in steps]) @ self._size / self._size.sum()
        return Iteration(sum(step.objective for step in steps), float(max(change, drift / 10)))

    def quality(self, levels: list[Floats]) -> Quality:
        """The chance that a worker's answer is right, over the tasks that they answered."""
        table, size = self._table, self._table.n_workers
        accuracy = [each.accuracy(level) for each, level in zip(self.likelihoods, levels, strict=True)]
        counts = np.concatenate([no_ints(), *(np.bincount(data.unit) for data in self.data)])
        right = sum_by(self._unit_worker, np.concatenate([np.zeros(0), *accuracy]) * counts, size)
        usual = right.sum() / len(table) if len(table) else expit(C.usual_level)
        unseen = expit(logit(np.clip(usual, 0.01, 0.99)) + self.skills.worker)
        value = np.where(table.answers_per_worker > 0, right / table.answers_per_worker.clip(min=1), unseen)
        value = value.clip(1e-3, 1 - 1e-3)
        return Quality(value, *(expit(logit(value) + z * self.skills.worker_deviation()) for z in (-Z95, Z95)))

    def parameters(self) -> dict[str, np.ndarray]:
        parameters = {f"skill/{name}": array for name, array in self.skills.parameters().items()}
        for q, (data, likelihood) in enumerate(zip(self.data, self.likelihoods, strict=True)):
            if len(data.item):
                own = {**likelihood.parameters(), "workers": data.workers}
                parameters |= {f"{q}/{name}": array for name, array in own.items()}
        return parameters | {"copies": self._copies}


def _by_prefix(parameters: Parameters) -> dict[str, dict[str, np.ndarray]]:
    found: dict[str, dict[str, np.ndarray]] = {}
    for key, array in parameters.items():
        prefix, _, name = key.partition("/")
        found.setdefault(prefix, {})[name] = array
    return found


def _question_data(table: AnswerTable, q: int, weight: Floats, start: Parameters) -> tuple[QuestionData, Ints]:
    """Also returns each unit's group."""
    rows = table.by_question[q] if table.n_questions > 1 else slice(None)
    item = table.item[rows]
    workers, worker = distinct(table.worker[rows], table.n_workers)
    unit, unit_worker, group = worker, np.arange(len(workers)), np.zeros(len(workers), np.int64)
    if table.item_group is not None:
        n_groups = int(table.item_group.max(initial=0)) + 1
        units, unit = distinct(worker * n_groups + table.item_group[item], len(workers) * n_groups)
        unit_worker, group = np.divmod(units, n_groups)
    checked, question = table.tasks.split(table.sampled_checks)
    checked, known = checked[question == q], table.fixed[table.tasks.of_question(q)].copy()
    checked_value = known[checked]
    if len(workers) > C.team_and_crowd[0]:  # a worker with few answers would learn a check, and then predict it
        known[checked] = np.nan
    data = QuestionData(
        question=table.questions[q],
        n_items=table.n_items,
        item=item,
        worker=worker,
        unit=unit,
        value=table.value[rows],
        weight=weight[rows],
        workers=workers,
        unit_worker=unit_worker,
        known=known,
        checked=checked,
        checked_value=checked_value,
        documents=table.documents,
        content=table.content,
        start=start,
    )
    return data, group


def _level_of(skills: Skills, item_group: Ints | None, q: int, workers: Ints, items: Ints) -> Floats:
    if item_group is None and len(workers) > len(skills.worker):  # few workers, many items
        everyone = np.arange(len(skills.worker) + 1)
        return skills.level_of(everyone, np.full(len(everyone), q), 0 * everyone)[workers]
    group = np.zeros(len(items), np.int64) if item_group is None else item_group[items]
    return skills.level_of(workers, np.full(len(items), q), group)
