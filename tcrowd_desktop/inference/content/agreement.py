"""Predictions of a value that is either right or wrong, such as a copied number, a text, spans or boxes.
A model can only back the team's value or contradict it, so it changes the confidence and never the value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.predictions import ModelPredictions
from tcrowd_desktop.inference.content.constants import CONSTANTS as C
from tcrowd_desktop.inference.content.source import Answered, Learned, by_model, is_clear


@dataclass(frozen=True, eq=False)
class LearnedAgreement(Learned):
    predicted: Floats | Objects  # models by items, as the kind stores values
    given: Bools  # models by items
    weights: Floats  # on the log odds: of each model's backing, and then of each model's contradiction

    def applied(self, answered: Answered, items: Ints) -> Posterior:
        weight = answered.weight * (items >= 0)
        given = self.given[:, items] & (weight > 0)
        signs = _signs(answered, self.predicted[:, items], given, answered.posterior.value)
        return answered.posterior.with_prior(answered.question, signs @ self.weights * weight, weight >= 0)


def learn_agreement(answered: Answered, models: ModelPredictions) -> Learned:
    each = by_model(models)
    values, scores = np.full((2, len(each), answered.table.n_items), np.nan)
    for k, model in enumerate(each):
        values[k, model.task], scores[k, model.task] = model.value, model.score
    predicted, given = _stored(answered, values), ~np.isnan(values)
    value, confidence = _best(answered, values, scores, predicted, given)
    item, answer, opinion = answered.held_out_pairs()
    answer = _stored(answered, answer)
    upheld = _equal(answered, answer, _stored(answered, opinion))
    weights, gain = _logistic(_signs(answered, predicted[:, item], given[:, item], answer), upheld)
    if not is_clear(gain / 2, len(item) // 2, len(weights)):  # most items are there twice
        return Learned(value, confidence)
    return LearnedAgreement(value, confidence, predicted, given, weights, interest=1 - np.nan_to_num(confidence))


def _stored(answered: Answered, values: Floats) -> Floats | Objects:
    is_document = answered.posterior.value.dtype == object
    return answered.table.documents[np.nan_to_num(values).astype(int)] if is_document else values


def _equal(answered: Answered, first: Floats | Objects, second: Floats | Objects) -> Bools:
    equal = np.asarray(first == second, bool)
    distance = answered.question.codec.distance(answered.question, first[~equal], second[~equal])
    equal[~equal] = distance <= answered.posterior.tolerance.absolute * (1 + 1e-9)
    return equal


def _signs(answered: Answered, predicted: Floats | Objects, given: Bools, values: Floats | Objects) -> Floats:
    """Values by twice the models: 1 where a model backs the value, and in the second half -1 where it differs."""
    backs = np.zeros(given.shape, bool)
    for k, own in enumerate(given):
        backs[k, own] = _equal(answered, predicted[k, own], values[own])
    return np.vstack([backs, -1.0 * (given & ~backs)]).T


def _best(
    answered: Answered, values: Floats, scores: Floats, predicted: Floats | Objects, given: Bools
) -> tuple[Floats, Floats]:
    """Per item: the value of the model that is likeliest to be right, by its record and its own score."""
    rows = answered.examples[answered.calibrating]
    known = answered.known[rows]
    results = np.where(np.isnan(known), answered.posterior.value[rows], _stored(answered, known))
    backs = _signs(answered, predicted[:, rows], given[:, rows], results).T[: len(values)] > 0
    chance = np.zeros(values.shape)
    for k, score in enumerate(np.nan_to_num(scores, nan=0.5).clip(0.01, 0.99)):
        seen, log_odds = given[k, rows], np.log(score / (1 - score))
        (slope, intercept), _ = _logistic(log_odds[rows[seen], None], backs[k, seen], with_intercept=True)
        chance[k] = expit(slope * log_odds + intercept) if seen.sum() >= C.least_examples else score
    best = np.where(given, chance, -1).argmax(axis=0), np.arange(values.shape[1])
    return values[best], np.where(given[best], chance[best], np.nan)


def _logistic(inputs: Floats, outcome: Bools, with_intercept: bool = False) -> tuple[Floats, float]:
    """Weights that are not negative, and the log likelihood that they gain over an intercept alone.
    Without `with_intercept`, the weights are what the inputs add to the overall log odds."""
    from scipy.optimize import minimize  # it takes a while to load

    overall = np.log((outcome.sum() + 1) / ((~outcome).sum() + 1))
    design = np.column_stack([inputs, np.ones(len(inputs))]) if with_intercept else inputs

    def loss(weights: Floats) -> tuple[float, Floats]:
        score = design @ weights + overall
        total = (np.logaddexp(0, score) - score * outcome).sum() + weights @ weights / 8
        return total, design.T @ (expit(score) - outcome) + weights / 4

    bounds, start = [(0, None)] * inputs.shape[1] + [(None, None)] * with_intercept, np.zeros(design.shape[1])
    found = minimize(loss, start, method="L-BFGS-B", jac=True, bounds=bounds)
    found.x[inputs.shape[1] :] += overall
    return found.x, loss(start)[0] - found.fun
