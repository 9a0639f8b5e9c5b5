"""Merges spans. Each proposed span is judged twice: whether anything is there, from who marked the place and who did
not, and whether it is the right reading among its rivals, from the marks' edges and labels."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, sum_by
from tcrowd_desktop.kinds.documents import Agreement, DocumentAnswers, Merged
from tcrowd_desktop.kinds.spans import SPANS, marked_text
from tcrowd_desktop.kinds.spans.candidates import INSIDE, OUTSIDE, Candidates
from tcrowd_desktop.kinds.spans.constants import CONSTANTS as C
from tcrowd_desktop.kinds.spans.context import ContextPrior
from tcrowd_desktop.kinds.spans.labelling import LabelConfusion
from tcrowd_desktop.kinds.spans.rates import INVENT, LONG, MISLABEL, MISS, SHORT, SpanRates
from tcrowd_desktop.kinds.whole_value import at_most


@dataclass(frozen=True, eq=False)
class SpanPosterior:
    exists: Floats  # per candidate: that a span belongs about here
    chance: Floats  # that it is this one, if it is any of those proposed
    by_votes: Floats  # the same without the prior from the text
    rates: Floats  # by sort of error and answer


class SpanMerger:
    def __init__(self, answers: DocumentAnswers, start: Mapping[str, np.ndarray]) -> None:
        self._answers, self._n_tasks = answers, len(answers.known)
        question = answers.question
        self._spans = spans = Candidates(answers.task, map(SPANS.entries, answers.text), question.labels)
        texts = [marked_text(question, content or {}) or "" for content in answers.content]
        self._context = ContextPrior(spans, texts, start)
        self._size = np.bincount(answers.task)
        self._strength = spans.mark_overlap**C.partial_mark
        self._markers = np.bincount(spans.mark_candidate, minlength=len(spans))
        self._rates = SpanRates.start(answers.n_workers, start)
        self._mean_count = np.asarray(start.get("mean_count", (spans.count.sum() + 1) / (len(spans.count) + 1)))
        self._labelling = LabelConfusion(spans, answers.worker, len(question.labels), start)
        self._kept = np.zeros(len(spans), bool)

    def parameters(self) -> Mapping[str, np.ndarray]:
        shared = {"mean_count": self._mean_count}
        return asdict(self._rates) | self._context.parameters() | self._labelling.parameters() | shared

    def e_step(self, accuracy: Floats, weight: Floats) -> Agreement:
        answers, spans, n = self._answers, self._spans, len(accuracy)
        accuracy = np.clip(accuracy, 0.01, 0.999)
        posterior = self._posterior(accuracy, weight)
        chance, checked = posterior.chance.copy(), (self._size > 1)
        # A mark says something of its worker only where another answer marks the place too.
        shared = (chance * (self._markers > 1))[spans.mark_candidate] * self._strength
        matched = sum_by(spans.mark_answer, shared, n)
        total = sum_by(spans.task, chance, self._n_tasks)[answers.task]
        by_others = self._found_by_others(chance)
        invented = sum_by(spans.span_answer, 1 - posterior.exists[spans.span_candidate], n)
        wrong = [
            (spans.mark_edges == INSIDE).sum(axis=0),
            (spans.mark_edges == OUTSIDE).sum(axis=0),
            ~self._labelling.agrees,
        ]
        errors = np.array([by_others - matched, invented, *(sum_by(spans.mark_answer, shared * w, n) for w in wrong)])
        chances = np.array([by_others, total, 2 * matched, 2 * matched, matched])
        right = sum_by(spans.span_answer, chance[spans.span_candidate], n)
        compared = spans.count + errors[MISS]
        for counts in (errors, chances, right, compared):
            counts *= checked[answers.task]
        self._count_known(errors, chances, right, compared, chance)
        known = np.array([value is not None for value in answers.known])
        checked |= known

        self._rates = SpanRates.count(errors.clip(0), chances, answers.worker, answers.n_workers, accuracy)
        self._context.learn(chance, np.where(known[spans.task], chance, posterior.by_votes), checked[spans.task])
        exists = np.where(known[spans.task], chance, posterior.exists)
        real, spurious = (side[spans.mark_candidate] for side in np.array([chance, 1 - exists]) * checked[spans.task])
        self._labelling.learn(real * self._strength, spurious * (spans.mark_span == spans.mark_candidate))
        kept = posterior.chance > C.keep
        changed = sum_by(spans.task, kept != self._kept, self._n_tasks) > 0
        self._kept = kept
        return Agreement(np.minimum(right, compared), compared, float(changed.mean()))

    def merged(self, accuracy: Floats, weight: Floats) -> Merged:
        answers, spans = self._answers, self._spans
        accuracy = np.clip(accuracy, 0.01, 0.999)
        posterior = self._posterior(accuracy, weight)
        unanimous = spans.voters == self._size[spans.task]
        chosen = spans.choose(posterior.chance, unanimous | (posterior.chance > C.keep))
        least_error = np.minimum.reduceat(_error(posterior.rates), np.cumsum(self._size) - self._size)
        shared_error = C.shared_error * least_error * self._rates.usual_error(accuracy) ** 2
        shared_error = np.minimum(shared_error, C.most_shared_error)
        chance = posterior.chance * self._reading_proposed(posterior.rates, weight)
        chance = (1 - np.hypot(1 - chance, shared_error[spans.task])).clip(min=0)  # a soft ceiling, which keeps order

        # The whole is right if each kept span is, nothing belongs in the other places, and nobody missed the same span.
        kept = np.isin(np.arange(len(spans)), chosen)
        replaced = sum_by(spans.one, kept[spans.rival], len(spans)) > 0
        surprise = -np.log(np.maximum(np.where(kept, chance, 1 - posterior.chance * ~replaced), 1e-9))
        unseen = np.exp(np.bincount(answers.task, weight * np.log(posterior.rates[MISS])))
        unseen = np.maximum(unseen, shared_error / 2)
        found = sum_by(spans.task, posterior.chance, self._n_tasks)
        unseen *= (C.clustering + found) / (C.clustering / self._mean_count + 1 - unseen)
        counts = np.bincount(spans.task[chosen], minlength=self._n_tasks)
        # A missed span adds 1 to the distance's count and a misplaced one 2, out of twice the number of spans.
        allowed = np.floor((answers.question.tolerance or 0) * 1.5 * counts + 1e-9)
        parts = np.concatenate([spans.task, np.arange(self._n_tasks)]), np.concatenate([surprise, unseen])
        confidence = at_most(allowed, *parts, C.clustering)
        texts, part_confidence = self._values(chosen, counts, chance)
        return Merged(texts, confidence, part_confidence)

    def _values(self, chosen: Ints, counts: Ints, chance: Floats) -> tuple[Objects, list[list[float]]]:
        spans, labels = self._spans, self._answers.question.labels
        names = [labels[k] for k in spans.label[chosen].tolist()]
        rows = list(
            zip(spans.start[chosen].tolist(), spans.end[chosen].tolist(), names, chance[chosen].tolist(), strict=True)
        )
        values = [sorted(rows[first:last]) for first, last in pairwise([0, *np.cumsum(counts).tolist()])]
        texts = np.array([SPANS.canonical(row[:3] for row in value) for value in values], object)
        return texts, [[row[3] for row in value] for value in values]

    def _posterior(self, accuracy: Floats, weight: Floats) -> SpanPosterior:
        rates = self._rates.of(self._answers.worker, accuracy)
        prior, readings = C.context_weight * self._context.log_odds, self._reading_scores(rates, weight)
        share = self._share_among_rivals(readings + prior)
        votes = self._existence_votes(rates, weight)
        exists = expit(votes + prior)
        return SpanPosterior(exists, exists * share, expit(votes) * self._share_among_rivals(readings), rates)

    def _found_by_others(self, chance: Floats) -> Floats:
        """Per answer: the expected number of real spans that another answer marks."""
        spans, task = self._spans, self._answers.task
        alone = sum_by(spans.mark_answer, (chance * (self._markers == 1))[spans.mark_candidate], len(task))
        return np.maximum(sum_by(spans.task, chance, self._n_tasks)[task] - alone, 0)

    def _existence_votes(self, rates: Floats, weight: Floats) -> Floats:
        """Dawid-Skene's model, on whether each answer marks the place."""
        spans = self._spans
        found = 1 - rates[MISS]
        tempted = np.minimum(rates[INVENT] / C.decoys, 0.8 * found)
        absent, present = weight * np.log(rates[MISS] / (1 - tempted)), weight * np.log(found / tempted)
        votes = np.bincount(self._answers.task, absent)[spans.task] - np.log(C.decoys)
        votes += spans.over_marks(
            self._strength
            * ((present - absent)[spans.mark_answer] - weight[spans.mark_answer] * self._labelling.suspicion())
        )
        # The more workers err, the more they err together, and the less their votes add up to.
        error = np.bincount(self._answers.task, _error(rates)) / self._size
        return votes / (1 + C.temper * error**2 * (1 - 1 / self._size))[spans.task]

    def _reading_scores(self, rates: Floats, weight: Floats) -> Floats:
        spans, answer = self._spans, self._spans.mark_answer
        off = (rates[SHORT] + rates[LONG]) / 2
        edge_odds = np.log([(1 - 2 * off) / C.edge_coincidence, rates[SHORT], rates[LONG]] / off)
        evidence = C.edge_weight * edge_odds[spans.mark_edges, answer].sum(axis=0)
        evidence += self._labelling.evidence(rates[MISLABEL][answer])
        score = self._labelling.prior() - C.padding * self._context.padded
        return score + spans.over_marks(self._strength * weight[answer] * evidence)

    def _share_among_rivals(self, score: Floats) -> Floats:
        spans = self._spans
        return 1 / (1 + sum_by(spans.one, np.exp(np.minimum(score[spans.rival] - score[spans.one], 30)), len(spans)))

    def _reading_proposed(self, rates: Floats, weight: Floats) -> Floats:
        """Per candidate: the chance that not all who give it have a wrong edge or label."""
        spans = self._spans
        log_wrong = (weight * np.log1p(-_reading_right(rates)))[spans.span_answer]
        return -np.expm1(sum_by(spans.span_candidate, log_wrong, len(spans)))

    def _count_known(self, errors: Floats, chances: Floats, right: Floats, compared: Floats, chance: Floats) -> None:
        """Replaces the expected counts and chances by the real ones where the value is known."""
        answers, spans = self._answers, self._spans
        for task in (task for task, known in enumerate(answers.known) if known is not None):
            known = SPANS.entries(answers.known[task])
            for k in range(*np.searchsorted(answers.task, (task, task + 1))):
                pairs = SPANS.pairs(answers.question, SPANS.entries(answers.text[k]), known)
                missed, invented = len(known) - len(pairs), spans.count[k] - len(pairs)
                inward = np.array([(given[0] - real[0], real[1] - given[1]) for given, real in pairs])
                mislabelled = sum(given[2] != real[2] for given, real in pairs)
                errors[:, k] = missed, invented, np.sum(inward > 0), np.sum(inward < 0), mislabelled
                chances[:, k] = len(known), len(known), 2 * len(pairs), 2 * len(pairs), len(pairs)
                right[k], compared[k] = sum(given == real for given, real in pairs), len(known) + invented
            real = set(known)
            for k in range(*np.searchsorted(spans.task, (task, task + 1))):
                chance[k] = (spans.start[k], spans.end[k], answers.question.labels[spans.label[k]]) in real


def _reading_right(rates: Floats) -> Floats:
    return (1 - rates[SHORT] - rates[LONG]) ** 2 * (1 - rates[MISLABEL])


def _error(rates: Floats) -> Floats:
    """Per answer: the chance of getting a span wrong in any way."""
    return 1 - (1 - rates[MISS]) / (1 + rates[INVENT]) * _reading_right(rates)
