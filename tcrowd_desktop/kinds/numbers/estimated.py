"""The likelihood of an estimated number: answer = truth + offset + normal error, or a gross error. Where errors are
proportional, that holds for the logarithms."""

import numpy as np
from scipy.special import ndtr, softmax

from tcrowd_desktop.domain.arrays import Floats, Ints, first_maximum
from tcrowd_desktop.domain.likelihood import Iteration, Parameters, PerPair, Posterior, QuestionData
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.kinds.constants import CONSTANTS as C
from tcrowd_desktop.kinds.numbers.posterior import normal_posterior, rounded
from tcrowd_desktop.kinds.numbers.profile import Profile

_SHARED_VARIANCES = np.geomspace(0.01, 1000, 50)
_LEAST_FOR_OFFSET = 8  # compared answers


class EstimatedLikelihood:
    """Errors are measured from each task's median answer, in usual errors, so that no unit is too large."""

    chance = 0.0

    def __init__(self, data: QuestionData, profile: Profile) -> None:
        self.data, self.profile = data, profile
        self._median = self._medians()
        size = np.hypot(self._median, profile.resolution) if profile.proportional else np.ones(data.n_items)
        self._scale = size * profile.error
        self._answer = self._standard(data.value, data.item)
        self._known = self._standard(data.known, slice(None))
        self.offset, self.established, self.inattention = (
            data.started(name) if data.start else np.zeros(len(data.workers))
            for name in ("offset", "established", "inattention")
        )
        self._correction = data.start.get("correction", np.array([0, C.shared_variance]))
        self._depth = np.bincount(data.item)[data.item]
        self._usual_variance = float(data.start.get("usual_variance", 1))
        self._has_copies = bool(data.start.get("has_copies", data.weight.sum() < 0.95 * len(data.weight)))
        self._shrinkage = C.variance_shrinkage[self._has_copies] * (self._depth - 1)
        self._mean: Floats | None = None
        self._squares, self._freedom = np.zeros((2, len(data.unit_worker)))

    def _standard(self, values: Floats, items: Ints | slice) -> Floats:
        return ((self._scaled(values) - self._scaled(self._median[items])) / self.profile.error).clip(-1e30, 1e30)

    def _scaled(self, values: Floats) -> Floats:
        """On the scale where errors are alike for all sizes. It is a logarithm that also takes zero and below."""
        return np.arcsinh(values / self.profile.resolution) if self.profile.proportional else values

    def _in_units(self, standard: Floats) -> Floats:
        scaled = self._scaled(self._median) + standard * self.profile.error
        return np.sinh(scaled.clip(-250, 250)) * self.profile.resolution if self.profile.proportional else scaled

    def _medians(self) -> Floats:
        """Of two middle answers it takes the one nearer to the question's centre, so that it is never absurd."""
        data, centre = self.data, self.profile.centre
        ordered = np.append(data.value[np.lexsort((data.value, data.item))], centre)
        count = np.bincount(data.item, minlength=data.n_items)
        start = np.cumsum(count) - count
        low, high = (ordered[np.where(count > 0, start + half // 2, -1)] for half in (count - 1, count))
        if self.profile.proportional:
            low_off, high_off = (
                np.abs(np.log((np.abs(each) + 1e-100) / (abs(centre) + 1e-100))) for each in (low, high)
            )
            return np.where(low_off <= high_off + 1, low, high)  # a typing error more often adds a digit than drops one
        return np.where(np.abs(low - centre) <= np.abs(high - centre), low, high)

    @staticmethod
    def _variance(level: Floats) -> Floats:
        return np.exp(((C.usual_level - level) / C.level_per_log_variance).clip(-20, 20))

    def _weigh(self, level: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Equation 9: per answer its value less its worker's offset, its variance and its inlier weight, and per item
        the weighted mean."""
        data = self.data
        answer, variance = self._answer - self.offset[data.worker], self._variance(level)[data.unit]
        mean: Floats = np.zeros(data.n_items)
        widest = np.maximum(variance, self._usual_variance)
        weight = data.weight / self._shrunk(variance)
        for _ in range(3):
            inlier = self._inlier_weight((answer - mean[data.item]) ** 2 / widest)
            mean = data.per_item(inlier * weight * answer) / data.per_item(inlier * weight).clip(min=1e-300)
        return answer, variance, inlier, mean

    def _shrunk(self, variance: Floats) -> Floats:
        """Workers who err alike look precise, so variances are drawn toward the usual one."""
        return (
            (variance + self._shrinkage * self._usual_variance)
            / (1 + self._shrinkage)
            * (1 + self.inattention)[self.data.worker]
        )

    def _inlier_weight(self, squares: Floats) -> Floats:
        if self.profile.heavy_tails:
            return 1 / (1 + squares / 2) ** 1.5
        return 1 / (1 + (squares / C.gross_error**2).clip(max=1e10) ** 4)

    def e_step(self, level: Floats) -> Iteration:
        data, before = self.data, self._mean
        if not len(data.unit):
            return Iteration(0.0, 0.0)
        self._usual_variance = float(np.median(self._variance(level)[data.unit[:: len(data.unit) // 1000 + 1]]))
        answer, variance, inlier, mean = self._weigh(level)
        weight, is_known = inlier * data.weight / self._shrunk(variance), ~np.isnan(self._known)[data.item]
        # Each answer is held against the others alone: a mean that it has pulled toward itself would flatter it.
        vote = weight / data.weight  # with its copies
        others = (data.per_item(weight)[data.item] - vote).clip(min=1e-9 * vote + 1e-300)
        doubt = (data.per_item(weight * vote * variance)[data.item] - vote**2 * variance).clip(min=0) / others**2
        doubt = np.where(is_known, 0, np.where(others > 1e-3 * vote, doubt, 1e9 * variance))
        miss = np.where(is_known, answer - self._known[data.item], (answer - mean[data.item]) * (1 + vote / others))
        share = variance / (variance + doubt) * data.compared * data.weight
        surprise = (miss**2 / (variance + doubt)).clip(max=C.gross_error**2 / (9 if self.profile.heavy_tails else 2))
        # Errors with heavier tails than normal ones say less about a variance.
        trust = (
            share / max(float(share @ (surprise - 1) ** 2 + 20) / float(share.sum() + 10) / 2, 1.0) ** C.tail_discount
        )
        self._squares, self._freedom = data.per_unit(trust * surprise * variance), data.per_unit(trust)
        self._learn_offsets(miss, trust * inlier / variance, bool(is_known.any()))
        if not self.profile.proportional:
            self._learn_inattention(answer - miss, miss, share * inlier / variance)
        self._mean, self._correction = mean, np.array([0, C.shared_variance])
        moved = len(mean) if before is None else np.abs(mean - before).clip(max=1).sum()
        objective = -(share * (surprise + np.log(variance))).sum() / 2
        return Iteration(float(objective), float(moved) / max(int(np.count_nonzero(data.effective_n)), 1))

    def _learn_inattention(self, reference: Floats, miss: Floats, precision: Floats) -> None:
        """A worker whose answers hardly follow the others', such as one who always types 5, tells next to nothing,
        however near that usually is."""
        data, profile = self.data, self.profile
        reference = (self._median[data.item] + reference * profile.error - profile.centre) / profile.spread
        precision = precision * (np.abs(reference) < C.far_out)
        reference = reference.clip(-C.far_out, C.far_out) * profile.spread / profile.error
        reference -= (data.per_worker(precision * reference) / (data.per_worker(precision) + 1e-9))[data.worker]
        information = data.per_worker(precision * reference**2)
        response = 1 + data.per_worker(precision * reference * miss) / (information + 1e-9)
        typical = np.average(response, weights=information + 1e-12).clip(min=0.1)
        at_most = (response + 2 / np.sqrt(information + 1e-9)) / typical
        self.inattention = (self.inattention + (0.5 / at_most.clip(0.1, 0.5)) ** 2 - 1) / 2

    def _learn_offsets(self, miss: Floats, precision: Floats, anchored: bool) -> None:
        """The typical worker has no offset, unless known values say so.
        Small ones cancel out among many answers, where correcting them would only move the whole team's level."""
        data = self.data
        information, seen = data.per_worker(precision), data.per_worker(data.compared) >= _LEAST_FOR_OFFSET
        offset = self.offset + data.per_worker(precision * miss.clip(-1e3, 1e3)) / (information + 1e-9)
        if seen.any() and not anchored:
            offset -= np.median(offset[seen])
        depth = data.per_worker(self._depth) / np.bincount(data.worker)
        least = self._usual_variance * (depth / C.cancelling_offsets) ** 8 + C.likely_offset**2 / (information + 1e-9)
        if self.profile.proportional:  # a few answers that are far too high are no habit
            least += 3 * data.per_worker(data.compared) / (information + 1e-9)
        evidence, kept = offset**2 * information, seen * offset**4 / (offset**4 + least**2)
        self.offset = (self.offset + kept * offset) / 2
        self.established = (evidence > C.established_offset**2) & (4 * self.offset**2 > self._usual_variance)

    def score(self, level: Floats) -> tuple[Floats, Floats]:
        surprise = self._squares / self._variance(level)
        slope = (self._freedom - surprise) / (2 * C.level_per_log_variance)
        return slope, (self._freedom + surprise) / (4 * C.level_per_log_variance**2)

    def _tolerance(self) -> Tolerance:
        profile = self.profile
        if self.data.question.tolerance:
            return Tolerance(self.data.question.tolerance)
        if profile.proportional:
            return Tolerance(profile.resolution, C.relative_tolerance)
        usual = min(C.tolerance_in_spreads * profile.spread, C.tolerance_in_errors * profile.error)
        return Tolerance(float(f"{max(usual, profile.resolution):.2g}"))

    def accuracy(self, level: Floats) -> Floats:
        data = self.data
        allowed = (self._tolerance().at(self._median) / self._scale)[data.item]
        allowed = data.per_unit(allowed.clip(max=1e6)) / np.bincount(data.unit)
        offset, deviation = self.offset[data.unit_worker], np.sqrt(self._variance(level))
        return ndtr((allowed - offset) / deviation) - ndtr((-allowed - offset) / deviation)

    def posterior(self, level: Floats, level_of: PerPair) -> Posterior:
        data, profile, n = self.data, self.profile, self.data.effective_n
        answer, variance, inlier, mean = self._weigh(level)
        variance = self._shrunk(variance)
        own = 1 / data.per_item(inlier * data.weight / variance).clip(min=1e-30)
        squares = (answer - mean[data.item]) ** 2
        scatter = data.per_item(inlier * data.weight * squares / variance)
        own *= (scatter + C.scatter_prior) / ((n - 1).clip(min=0) + C.scatter_prior)
        doubt = self._doubt(inlier, squares)
        mean *= data.per_item((self._answer != 0) + self.established[data.worker]) > 0
        if len(data.checked):
            self._correction = self._corrected(
                self._standard(data.checked_value, data.checked) - mean[data.checked],
                own[data.checked],
                n[data.checked],
            )
        bias, shared = self._correction
        deviation = np.sqrt(own * (1 + n * shared) + doubt) * self._scale
        # Values have the digits that workers type, and one more where whole numbers would be too coarse.
        coarse = profile.resolution == 1 and not data.question.option("whole")
        decimals = round(-np.log10(profile.resolution)) + (coarse & (self._scale < 3))
        value = np.where(mean + bias == 0, self._median, rounded(self._in_units(mean + bias), decimals))
        suspect = (n < 1.4) & profile.far_out(value)
        deviation = np.where(suspect, np.maximum(deviation, np.abs(value - profile.centre)), deviation)
        deviation[n == 0] = np.maximum(profile.spread, self._scale[n == 0])
        to_variance = self._variance
        return normal_posterior(
            data.question,
            value,
            deviation,
            self._tolerance(),
            n,
            self._scale,
            lambda workers, items: to_variance(level_of(workers, items)),
            float(shared),
            decimals,
        )

    def _doubt(self, inlier: Floats, squares: Floats) -> Floats:
        """The variance that comes of not knowing whether the answers set aside were the right ones."""
        data = self.data
        farthest = first_maximum(data.item, (1 - inlier) * squares.clip(max=1e30), data.n_items)
        # Under heavy tails no answer has its full weight, and one that is near the mean still counts as a whole vote.
        kept = data.per_item((inlier > 0.05 if self.profile.heavy_tails else inlier) * data.weight)
        chance = 1 / (1 + 100.0 ** (2 * kept - data.effective_n).clip(-1, 8))
        doubt = chance * np.append((1 - inlier) ** 2 * squares, 0)[farthest]
        return np.where(chance > 0.05, doubt, 0)

    def _corrected(self, miss: Floats, own: Floats, n: Floats) -> Floats:
        """Equation 14: the bias of the whole team, where the spot checks establish one, and its shared variance."""
        usual = C.shared_variance
        weight = 1 / (own * (1 + n * usual))
        limit = 4 * np.median(np.abs(miss))
        bias = weight @ miss.clip(-limit, limit) / weight.sum()
        error = np.sqrt(((weight * (miss.clip(-limit, limit) - bias)) ** 2).sum()) / weight.sum()
        bias *= len(miss) >= 8 and abs(bias) > C.established_offset * error
        expected = own * (1 + n * _SHARED_VARIANCES[:, None])
        evidence = (-np.log(expected) / 2 - 4 * np.log1p((miss - bias) ** 2 / expected / 7)).sum(axis=1)
        prior = -2 * np.log1p(np.log(_SHARED_VARIANCES / usual) ** 2 / 3)
        return np.array([bias, np.exp(softmax(evidence + prior) @ np.log(_SHARED_VARIANCES))])

    def parameters(self) -> Parameters:
        learned = {"usual_variance": np.array(self._usual_variance), "has_copies": np.array(self._has_copies)}
        return learned | {
            "offset": self.offset,
            "established": self.established,
            "inattention": self.inattention,
            "correction": self._correction,
            "profile": self.profile.as_array(),
        }
