"""Predictions of a label: every source gives a score per label, and one softmax regression weighs them together."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp, softmax

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, looked_up, no_ints, sum_by
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.predictions import ModelPredictions
from tcrowd_desktop.inference.content import overruling
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.inference.content.learners import Learners
from tcrowd_desktop.inference.content.source import Answered, Learned, by_model, is_clear
from tcrowd_desktop.kinds.labels.posterior import LabelPosterior

_LEAST_COLUMNS, _MOST_COLUMNS = 30, 300


@dataclass(frozen=True, eq=False)
class LearnedLabels(Learned):
    """A column stands for a label, or for all the rarest labels of a long list."""

    column: Ints  # per label
    frequency: Floats  # per column
    log_ratio: Floats  # items by columns: the predicted probability over the frequency
    trust: Floats  # per item: the weight that the predictions have earned
    guessing: Floats  # per worker, as `overruling.guessing` gives it
    least_lead: Floats  # per column: the lead in `log_ratio` from which a lone answer with it may be overruled
    echoed: Ints  # the workers whose mistakes the predictions repeat

    def applied(self, answered: Answered, items: Ints) -> Posterior:
        posterior = answered.posterior
        if not self.trust.any() or not isinstance(posterior, LabelPosterior):
            return posterior
        log_ratio, weight = self.log_ratio[items], answered.weight * self.trust[items] * (items >= 0)
        weight[answered.item[np.isin(answered.worker, self.echoed)]] = 0
        may_change = np.isnan(answered.undisputed)
        may_change[self._overruled(answered, log_ratio)] = True
        prior = _per_listed(posterior.label, np.exp(log_ratio * weight[:, None]), self.column)
        return posterior.with_prior(answered.question, prior, ~may_change | (weight == 0))

    def _overruled(self, answered: Answered, log_ratio: Floats) -> Ints:
        """The items whose lone answer may give way."""
        lone = np.flatnonzero(answered.posterior.effective_n[answered.item] < 1.4)
        item, given = answered.item[lone], self.column[answered.value[lone].astype(int)]
        leads, worker = overruling.lead(log_ratio[item], given), answered.worker[lone]
        chances = looked_up(np.arange(len(self.guessing)), self.guessing, worker)
        guessed = overruling.chance_guessed(chances, np.exp(log_ratio[item, given])) > C.likely_guessed
        return item[(leads >= self.least_lead[given]) | (guessed & ~_rare(self.frequency)[given])]


def _per_listed(label: Ints, factor: Floats, column: Ints) -> Floats:
    listed = np.take_along_axis(factor, column[label], axis=1) * (label >= 0)
    rest = (factor @ np.bincount(column) - listed.sum(axis=1)) / (len(column) - (label >= 0).sum(axis=1)).clip(min=1)
    return np.column_stack([listed, rest.clip(min=1e-12)])


def learn_labels(
    answered: Answered, posterior: LabelPosterior, learners: Learners, models: ModelPredictions
) -> Learned:
    n_items, examples, calibrating = answered.table.n_items, answered.examples, answered.calibrating
    column, label_of = _columns(answered, posterior.n_options)
    targets = _targets(answered, posterior, column)
    frequency = (targets.sum(axis=0) + 0.5) / (len(targets) + 0.5 * len(label_of))
    scores = learners.scores(examples, targets) if len(calibrating) >= C.least_examples else []
    own = [each for model in by_model(models) for each in _model_scores(model, answered, targets, column)]
    if len(calibrating) < C.least_examples and own:
        return _uncalibrated(models, n_items)
    scores += own
    stack = _Stack([each[examples[calibrating]] for each in scores], targets[calibrating], frequency)
    probability = stack.probability(stack.fit(1.0)[0], scores, n_items)
    cautious, loss = stack.fit(C.answer_sharpness)
    gain = stack.fit(C.answer_sharpness, with_sources=False)[1] - loss
    prior = stack.probability(cautious, scores, n_items)
    usual = prior[examples].mean(axis=0) if len(examples) else frequency
    best = np.where(label_of >= 0, probability, 0).argmax(axis=1)
    learned = LearnedLabels(
        value=label_of[best] if len(examples) else np.full(n_items, np.nan),
        confidence=probability[np.arange(n_items), best].astype(float),
        column=column,
        frequency=frequency,
        log_ratio=np.log(prior / usual),
        trust=np.zeros(n_items),
        guessing=np.zeros((0, 0)),
        least_lead=np.full(len(label_of), np.inf),
        echoed=no_ints(),
    )
    if not is_clear(gain, len(calibrating), len(scores)):
        return learned
    learned = replace(learned, echoed=_echoed(answered, learned), selective=answered.is_selective(learned.value))
    doubt = (1 - learned.confidence) / (1 - 1 / len(label_of))
    interest = np.maximum(doubt, probability @ _rare(frequency) * 2).clip(0, 1)
    return _with_overruling(answered, replace(learned, interest=interest, trust=_trust(answered, posterior, learned)))


def _uncalibrated(models: ModelPredictions, n_items: int) -> Learned:
    """Before there are answers to go by: the word of the newest model that has one."""
    value, confidence = np.full((2, n_items), np.nan)
    for model in by_model(models):
        value[model.task], confidence[model.task] = model.value, model.score
    return Learned(value, confidence)


def _columns(answered: Answered, n_labels: int) -> tuple[Ints, Floats]:
    """Each label's column, and each column's label or -1."""
    room = int(np.clip(C.most_scores // max(answered.table.n_items, 1), _LEAST_COLUMNS, _MOST_COLUMNS))
    if n_labels <= room:
        return np.arange(n_labels), np.arange(n_labels, dtype=float)
    commonest = np.argsort(-np.bincount(answered.value.astype(int), minlength=n_labels), kind="stable")[: room - 1]
    column = np.full(n_labels, room - 1)
    column[commonest] = np.arange(room - 1)
    return column, np.append(commonest, -1.0)


def _targets(answered: Answered, posterior: LabelPosterior, column: Ints) -> Floats:
    """Examples by columns: the probabilities from the answers, or the known value."""
    examples, sizes = answered.examples, np.bincount(column)
    rest, label = posterior.rest(examples)[0], posterior.label[examples]
    targets, rows = rest[:, None] * sizes, np.arange(len(examples))
    for listed, probability in zip(label.T, posterior.probability[examples].T, strict=True):
        targets[rows, column[listed]] += (probability - rest) * (listed >= 0)
    known = np.flatnonzero(~np.isnan(answered.known[examples]))
    targets[known] = np.eye(len(sizes))[column[answered.known[examples[known]].astype(int)]]
    return targets.clip(min=0)


def _model_scores(model: ModelPredictions, answered: Answered, targets: Floats, column: Ints) -> list[Floats]:
    """What the model's label has meant on the other examples, and its own log probabilities if it gives any."""
    n_items, size = answered.table.n_items, targets.shape[1]
    said, own = column[model.value.astype(int)], np.zeros((n_items, size), np.float32)
    own[answered.examples] = targets
    own = own[model.task] * (~answered.suggested | ~np.isnan(answered.known))[model.task, None]
    counts = np.zeros((size, size))
    np.add.at(counts, said, own)
    frequency = (counts.sum(axis=0) + 0.5) / (counts.sum() + size / 2)
    right = (np.trace(counts) + 1) / (counts.sum() + 2)
    knows = np.clip((right - frequency @ frequency) / (1 - frequency @ frequency), 0, 0.99)
    expected = knows * np.eye(size) + (1 - knows) * frequency
    found = [np.log((counts[said] - own).clip(min=0) + C.word_smoothing * expected[said]) - np.log(frequency)]
    if not np.isnan(model.score).all():
        stated = np.zeros((len(model), size))
        np.add.at(stated, (model.row, column[model.label]), model.probability)
        stated[np.arange(len(model)), said] = np.fmax(stated[np.arange(len(model)), said], model.score)
        rest = (1 - stated.sum(axis=1, keepdims=True)).clip(min=0) / (stated == 0).sum(axis=1, keepdims=True).clip(
            min=1
        )
        found.append(np.log(np.where(stated > 0, stated, rest).clip(min=1e-4)))
    scores = np.zeros((len(found), n_items, size), np.float32)
    scores[:, model.task] = [each - each.mean(axis=1, keepdims=True) for each in found]
    return list(scores)


class _Stack:
    """Its parameters are a weight per source and a bias per column. No weight is negative, since a leave-one-out
    score leans away from its own target."""

    def __init__(self, scores: list[Floats], targets: Floats, frequency: Floats) -> None:
        self._frequency, self._base = frequency.astype(np.float32), np.log(frequency, dtype=np.float32)[:, None]
        self._spread = np.array([max(each.std(), 1e-6) for each in scores], np.float32)
        self._sources = np.zeros((len(scores), *targets.T.shape), np.float32)
        for k, each in enumerate(scores):
            self._sources[k] = each.T / self._spread[k]
        self._log_likelihood = np.log(targets.T + 1e-9) - self._base
        self._last = np.zeros(len(scores) + len(frequency))

    def fit(self, sharpness: float, with_sources: bool = True) -> tuple[Floats, float]:
        """The parameters under which the answers are likeliest, and the loss."""
        from scipy.optimize import minimize  # it takes a while to load

        sources = self._sources if with_sources else self._sources[:0]
        evidence = softmax(sharpness * self._log_likelihood, axis=0).astype(np.float32, order="C")

        def loss(parameters: Floats) -> tuple[float, Floats]:
            weights, bias = np.split(parameters.astype(np.float32), [len(sources)])
            predicted = softmax(np.tensordot(weights, sources, 1) + (bias[:, None] + self._base), axis=0)
            joint = predicted * evidence
            likelihood = joint.sum(axis=0) + 1e-30
            miss = predicted - joint / likelihood
            slope = np.append(np.tensordot(sources, miss, 2), miss.sum(axis=1))
            return parameters @ parameters / 8 - np.log(likelihood).sum(dtype=float), slope + parameters / 4

        bounds = [(0, None)] * len(sources) + [(None, None)] * len(self._base)
        start = self._last if with_sources else np.zeros(len(bounds))
        found = minimize(loss, start, (), "L-BFGS-B", True, bounds=bounds, options={"maxiter": 50}, tol=1e-6)
        self._last = found.x if with_sources else self._last
        return found.x, found.fun

    def probability(self, parameters: Floats, scores: list[Floats], n_items: int) -> Floats:
        weights, bias = np.split(parameters.astype(np.float32), [len(scores)])
        total = np.tile(bias + self._base[:, 0], (n_items, 1))
        for weight, each in zip(weights / self._spread, scores, strict=True):
            total += weight * each
        return softmax(total, axis=1) * (1 - C.floor) + C.floor * self._frequency


def _trust(answered: Answered, posterior: LabelPosterior, learned: LearnedLabels) -> Floats:
    """Per item: the weight that the spot checks leave. Only they can show a bias that predictions have learned from
    the whole team. A checked item gets the weight that the other checks give."""
    (items, truth), weights = answered.checks, np.array(C.weights)
    if not len(items):
        return np.ones(answered.table.n_items)
    label, (rest, unlisted) = posterior.label[items], posterior.rest(items)
    before = np.column_stack([posterior.probability[items], rest * unlisted])
    is_true = np.column_stack([label == truth[:, None], (label != truth[:, None]).all(axis=1)])
    each = np.empty((len(weights), len(items)))
    for k, weight in enumerate(weights):
        factor = np.exp(learned.log_ratio[items] * (weight * answered.weight[items])[:, None])
        odds = before * _per_listed(label, factor, learned.column)
        each[k] = np.log(posterior.with_shared_error((odds * is_true).sum(axis=1) / odds.sum(axis=1)) + 1e-9)
    total = each.sum(axis=1) + np.log(C.weight_prior)
    trust = np.full(answered.table.n_items, weights @ np.exp(total - logsumexp(total)))
    trust[items] = weights @ softmax(total[:, None] - each, axis=0)
    return trust


def _with_overruling(answered: Answered, learned: LearnedLabels) -> LearnedLabels:
    (item, given, opinion), column = answered.held_out_pairs(), learned.column
    pairs = learned.log_ratio[item], column[given.astype(int)], column[opinion.astype(int)]
    blind = ~answered.suggested[answered.item]
    ratio = np.exp(learned.log_ratio[answered.item[blind], column[answered.value[blind].astype(int)]])
    guessing = overruling.guessing(answered.worker[blind], ratio, answered.table.n_workers)
    return replace(learned, least_lead=overruling.least_leads(*pairs, _rare(learned.frequency)), guessing=guessing)


def _echoed(answered: Answered, learned: LearnedLabels) -> Ints:
    """Where these workers are outvoted, predictions clearly side with them, as a model does that was trained on their
    answers. Beside such a worker's answer a prediction is no second opinion."""
    posterior, item, size = answered.posterior, answered.item, answered.table.n_workers
    given, result = (learned.column[each.astype(int)] for each in (answered.value, posterior.value[item]))
    outvoted = np.flatnonzero((given != result) & (posterior.confidence[item] > C.clearly_outvoted))
    favoured = learned.log_ratio[item[outvoted]].argmax(axis=1)
    sided, opposed = (sum_by(answered.worker[outvoted], favoured == each[outvoted], size) for each in (given, result))
    return np.flatnonzero(sided - opposed > 2.5 * np.sqrt(sided + opposed))


def _rare(frequency: Floats) -> Bools:
    return frequency < C.rare / len(frequency)
