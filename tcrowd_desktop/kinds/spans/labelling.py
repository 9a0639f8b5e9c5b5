"""What labels say: which ones each worker confuses, and under which ones they invent spans."""

from collections.abc import Mapping

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.kinds.spans.candidates import Candidates
from tcrowd_desktop.kinds.spans.constants import CONSTANTS as C
from tcrowd_desktop.kinds.spans.tally import Keys, packed, unpacked

_LABELS = 2**16  # above any label's index


class LabelConfusion:
    """Expected counts of marks. A worker's shares shrink to the team's, and the team's to a plain guess."""

    def __init__(self, spans: Candidates, worker: Ints, n_labels: int, start: Mapping[str, np.ndarray]) -> None:
        true, said = spans.label[spans.mark_candidate], spans.label[spans.mark_span]
        by, everyone = worker[spans.mark_answer].astype(np.int64) * _LABELS, np.zeros(len(true), np.int64)
        self.agrees, self._n_labels = true == said, n_labels
        self._candidates = Keys(spans.label)
        self._real_keys = {
            "worker said": Keys((by + true) * _LABELS + said),
            "worker saw": Keys(by + true),
            "team said": Keys(true * _LABELS + said),
            "team saw": Keys(true),
            "all seen": Keys(everyone),
        }
        self._invented_keys = {
            "worker invented as": Keys(by + said),
            "worker invented": Keys(by),
            "team invented as": Keys(said),
            "team invented": self._real_keys["all seen"],
        }
        self._tallies = {name: unpacked(start, name) for name in self._real_keys | self._invented_keys}

    def parameters(self) -> dict[str, np.ndarray]:
        return packed(self._tallies)

    def learn(self, real: Floats, invented: Floats) -> None:
        """Per mark: how far it counts as a mark of a real span, and as an invention."""
        for keys, counts in ((self._real_keys, real), (self._invented_keys, invented)):
            self._tallies |= {name: each.tally(counts) for name, each in keys.items()}

    def prior(self) -> Floats:
        """Per candidate: the logarithm of how common its label is, up to a constant."""
        return np.log(self._tallies["team saw"][self._candidates] + C.team_prior)

    def evidence(self, mislabel: Floats) -> Floats:
        """Per mark: the log odds that its label gives its candidate, against a label chosen by mistake."""
        others = self._n_labels - 1
        if others < 1:
            return np.zeros(len(mislabel))
        said, saw, team_said, team_saw, _ = (self._tallies[name][keys] for name, keys in self._real_keys.items())
        usual = np.where(self.agrees, 1 - mislabel, mislabel / others)
        return np.log(_shrunk(said, saw, team_said, team_saw, usual) * others / mislabel)

    def suspicion(self) -> Floats:
        """Per mark: the logarithm of how much commoner its label is among its worker's inventions than among real
        spans. Most inventions tend to get one vague label."""
        counts = (self._tallies[name][keys] for name, keys in self._invented_keys.items())
        as_said = self._tallies["team saw"][self._invented_keys["team invented as"]]
        in_all = self._tallies["all seen"][self._real_keys["all seen"]]
        real = (as_said + C.team_prior) / (in_all + C.team_prior * self._n_labels)
        return np.log(_shrunk(next(counts), next(counts), next(counts), next(counts), real) / real)


def _shrunk(own: Floats, own_total: Floats, team: Floats, team_total: Floats, guess: Floats) -> Floats:
    share = (team + C.team_prior * guess) / (team_total + C.team_prior)
    return (own + C.worker_prior * share) / (own_total + C.worker_prior)
