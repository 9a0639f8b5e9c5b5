"""Sums by key, as arrays that one merger can hand to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, no_floats, no_ints, sum_by


class Keys:
    """Keys that are summed over and looked up many times, so they are sorted once."""

    def __init__(self, keys: Ints) -> None:
        self.distinct, self.inverse = np.unique(keys, return_inverse=True)

    def tally(self, values: Floats) -> Tally:
        return Tally(self.distinct, sum_by(self.inverse, values, len(self.distinct)))


@dataclass(frozen=True, eq=False)
class Tally:
    keys: Ints = field(default_factory=no_ints)  # ascending
    sums: Floats = field(default_factory=no_floats)

    def __getitem__(self, wanted: Keys) -> Floats:
        """0 for a key that it does not have."""
        if wanted.distinct is self.keys:
            return self.sums[wanted.inverse]
        if not len(self.keys):
            return np.zeros(len(wanted.inverse))
        at = np.minimum(np.searchsorted(self.keys, wanted.distinct), len(self.keys) - 1)
        return np.where(self.keys[at] == wanted.distinct, self.sums[at], 0)[wanted.inverse]


def packed(tallies: Mapping[str, Tally]) -> dict[str, np.ndarray]:
    return {f"{name}.{part}": getattr(tally, part) for name, tally in tallies.items() for part in ("keys", "sums")}


def unpacked(arrays: Mapping[str, np.ndarray], name: str) -> Tally:
    return Tally(arrays[f"{name}.keys"], arrays[f"{name}.sums"]) if f"{name}.keys" in arrays else Tally()
