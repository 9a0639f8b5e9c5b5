"""The likelihood of a number that is copied or counted: an answer is exactly right, or a slip. The result is always
one of the answers."""

from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from tcrowd_desktop.domain.arrays import Floats, Ints, first_maximum, looked_up, neighbours, sort_with_order, sum_by
from tcrowd_desktop.domain.likelihood import Iteration, Parameters, PerPair, Posterior, QuestionData
from tcrowd_desktop.domain.tolerance import Tolerance
from tcrowd_desktop.kinds.calibration import corrected, mean_correction
from tcrowd_desktop.kinds.discrete import DiscretePosterior, binomial_score, redundancy_of, tempering
from tcrowd_desktop.kinds.numbers.profile import Profile

_OCTAVES = 64
_OPTIONS = 10  # for look-ahead: two slips are seldom the same
_MOST_CANDIDATES = 8  # per task
_MOST_COMMON = 1000
_NAMES = {"sizes", "slips", "common", "shares", "mode_ease", "correction"}


class ExactLikelihood:
    """A candidate is an item with a value that may be its truth: its answers, and the question's commonest value.
    A pair is an answer with one of its item's candidates."""

    chance = 0.0

    def __init__(self, data: QuestionData, profile: Profile) -> None:
        self.data, self.profile = data, profile
        self._learned = {name: data.start[name] for name in data.start.keys() & _NAMES} or self._histograms()
        self._mode = float(self._learned["common"][self._learned["shares"].argmax()])
        self._item, self._value, self._named = self._candidates()
        count = np.bincount(self._item, minlength=data.n_items)[data.item]
        self._answer = np.repeat(np.arange(len(count)), count)
        first = np.searchsorted(self._item, data.item) - (np.cumsum(count) - count)
        self._candidate = np.repeat(first, count) + np.arange(count.sum())
        gap = np.abs(data.value[self._answer] - self._value[self._candidate])
        self._equal = gap == 0
        self._log_slip = np.log(self._density(self._learned["slips"], gap))
        self._log_prior = np.log(self._prior(self._value))
        self._is_mode = self._value == self._mode
        self._case = data.unit[self._answer] + len(data.unit_worker) * self._is_mode[self._candidate]
        self._right: Floats | None = None

    def _octave(self, size: Floats) -> Ints:
        return np.log2(np.abs(size) / self.profile.resolution + 0.5).clip(0, _OCTAVES - 1).astype(int)

    def _histogram(self, sizes: Floats) -> Floats:
        counts = np.bincount(self._octave(sizes), minlength=_OCTAVES)
        smooth = np.convolve(counts, [0.2, 0.6, 0.2], "same") + 0.1
        return smooth / smooth.sum()

    def _density(self, histogram: Floats, sizes: Floats) -> Floats:
        """The chance of one value of this size, of the two signs and all the values in its octave."""
        octave = self._octave(sizes)
        return histogram[octave] / 2.0 ** (octave + 1)

    def _histograms(self) -> dict[str, np.ndarray]:
        """Of the sizes of values and of slips, and the values that recur from task to task."""
        data = self.data
        one_each = data.value[np.unique(data.item, return_index=True)[1]]
        values, counts = np.unique(one_each, return_counts=True)
        common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_COMMON])
        gaps = np.subtract(*(data.value[side] for side in neighbours(data.item)))
        return {
            "sizes": self._histogram(values),
            "slips": self._histogram(gaps[gaps != 0]),
            "common": values[common] if len(values) else np.zeros(1),
            "shares": (counts[common] - 1) / (len(one_each) + 10) if len(values) else np.zeros(1),
            "mode_ease": np.zeros(1),
            "correction": np.zeros(2),
        }

    def _prior(self, values: Floats) -> Floats:
        common, shares = self._learned["common"], self._learned["shares"]
        return looked_up(common, shares, values) + (1 - shares.sum()) * 2 * self._density(
            self._learned["sizes"], values
        )

    def _candidates(self) -> tuple[Ints, Floats, Floats]:
        """Their items and values, sorted, and the weight of the answers that name them."""
        data = self.data
        phantom = np.unique(data.item) if self._learned["shares"].max() > 0.2 else data.item[:0]
        values, code = np.unique(np.append(data.value, np.full(len(phantom), self._mode)), return_inverse=True)
        keys, order = sort_with_order(np.append(data.item, phantom) * len(values) + code)
        new = np.diff(keys, prepend=-1) > 0
        named = sum_by(np.cumsum(new) - 1, np.append(data.weight, np.zeros(len(phantom)))[order], 0)
        item, code = keys[new] // max(len(values), 1), keys[new] % max(len(values), 1)
        place = np.arange(len(item)) - np.searchsorted(item, item)
        kept = np.sort(np.lexsort((-named, item))[place < _MOST_CANDIDATES])
        return item[kept], values[code[kept]], named[kept]

    def _log_odds(self, level: Floats) -> tuple[Floats, Floats]:
        """Equation 8: of each candidate, and per item of a value that nobody gave."""
        data = self.data
        levels = np.concatenate([level, level + self._learned["mode_ease"]])
        right, wrong = -np.logaddexp(0, -levels), -np.logaddexp(0, levels)
        evidence = np.where(self._equal, right[self._case], wrong[self._case] + self._log_slip)
        score = self._log_prior + sum_by(self._candidate, evidence * data.weight[self._answer], len(self._item))
        rest = self._all_slipped - data.per_item(np.logaddexp(0, level)[data.unit] * data.weight)
        return score, np.where(data.effective_n > 0, rest, 0)

    @cached_property
    def _all_slipped(self) -> Floats:
        """Per item: the log odds of the slips that a value given by nobody needs. That value is taken to lie next to
        a candidate, which makes one slip as likely as any and the others small."""
        slips = sum_by(self._candidate, self._log_slip * self.data.weight[self._answer], len(self._item))
        beside = np.log(self._prior(self._value + self.profile.resolution) / (self._learned["slips"][0] / 2)) + slips
        likeliest = np.full(self.data.n_items, -np.inf)
        np.maximum.at(likeliest, self._item, np.where(self._named > 0, beside, -np.inf))
        return likeliest

    def _normalised(self, score: Floats, rest: Floats) -> tuple[Floats, float]:
        top = rest.copy()
        np.maximum.at(top, self._item, score)
        odds = np.exp(score - top[self._item])
        total = sum_by(self._item, odds, len(top)) + np.exp(rest - top)
        return odds / total[self._item], float((top + np.log(total)).sum())

    def e_step(self, level: Floats) -> Iteration:
        data, before = self.data, self._right
        probability, objective = self._normalised(*self._log_odds(level))
        known = data.known[data.item]
        right = sum_by(self._answer, probability[self._candidate] * self._equal, len(data.item))
        self._right = right = np.where(np.isnan(known), right, known == data.value) * data.compared
        self._on_mode = sum_by(self._item, probability * self._is_mode, data.n_items)[data.item] * data.compared
        # The commonest value, such as a count of none, may be far easier to get right than the others.
        right_on_mode = (right * (data.value == self._mode)).sum()
        rates = [
            (right_on_mode, self._on_mode.sum()),
            (right.sum() - right_on_mode, (data.compared - self._on_mode).sum()),
        ]
        usual = (right.sum() + 1) / (data.compared.sum() + 2)
        on_mode, elsewhere = (logit((min(hits, count) + 20 * usual) / (count + 20)) for hits, count in rates)
        self._learned["mode_ease"] = np.array([max(on_mode - elsewhere, 0) * (self._learned["shares"].max() > 0.2)])
        moved = 1.0 if before is None else np.abs(right - before).sum() / max(data.compared.sum(), 1)
        return Iteration(objective, float(moved))

    def score(self, level: Floats) -> tuple[Floats, Floats]:
        data = self.data
        if self._right is None:
            return np.zeros(len(level)), np.zeros(len(level))
        on_mode, ease = data.per_unit(data.weight * self._on_mode), self._learned["mode_ease"]
        elsewhere = (data.per_unit(data.weight * data.compared) - on_mode).clip(min=0)
        slope, information = binomial_score(level, data.per_unit(data.weight * self._right), elsewhere)
        mode_slope, mode_information = binomial_score(level + ease, np.zeros(len(level)), on_mode)
        return slope + mode_slope, information + mode_information

    def accuracy(self, level: Floats) -> Floats:
        share = self._learned["shares"].max()
        return (1 - share) * expit(level) + share * expit(level + self._learned["mode_ease"])

    def posterior(self, level: Floats, level_of: PerPair) -> Posterior:
        data, item, tolerance = self.data, self._item, Tolerance(self.data.question.tolerance or 0.0)
        score, rest = self._log_odds(level)
        factor = tempering(data.effective_n, redundancy_of(data))
        probability, _ = self._normalised(score * factor[item], rest * factor)
        best = first_maximum(item, np.where(self._named > 0, probability, -1), data.n_items)
        value = np.append(self._value, self.profile.centre)[best]
        near = np.abs(self._value - value[item]) <= tolerance.absolute * (1 + 1e-9)
        first, second = sum_by(item, probability * near, data.n_items).clip(max=1), np.zeros(data.n_items)
        np.maximum.at(second, item, probability * ~near)
        tied = (second > 0) & np.isclose(first, second)
        first[(data.effective_n < 1.4) & self.profile.far_out(value)] *= 0.05
        if self._right is not None or len(data.checked):
            right = np.abs(value[data.checked] - data.checked_value) <= tolerance.absolute * (1 + 1e-9)
            self._learned["correction"] = mean_correction(first[data.checked], right)
        shift, shared_error = self._learned["correction"]
        first = np.where(best >= 0, corrected(first, shift, 0), 0)
        low, high = value.copy(), value.copy()
        np.minimum.at(low, item[probability > 0.025], self._value[probability > 0.025])
        np.maximum.at(high, item[probability > 0.025], self._value[probability > 0.025])
        second = np.clip(second, (1 - first) / (_OPTIONS - 1), 1 - first)
        return DiscretePosterior(
            value=value,
            confidence=first * (1 - shared_error),
            low=low,
            high=high,
            tied=tied,
            effective_n=data.effective_n,
            tolerance=tolerance,
            first=np.maximum(first, second),
            second=np.maximum(np.minimum(first, second), (1 - np.maximum(first, second)) / (_OPTIONS - 1)),
            n_options=_OPTIONS,
            answer_accuracy=lambda workers, items: expit(level_of(workers, items)),
            redundancy=redundancy_of(data),
            shared_error=float(shared_error),
        )

    def parameters(self) -> Parameters:
        return self._learned | {"profile": self.profile.as_array()}
