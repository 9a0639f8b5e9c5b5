"""Names for the array types, and the grouping and sorting that all packages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Objects = NDArray[Any]


def no_ints() -> Ints:
    return np.zeros(0, np.int64)


def no_floats() -> Floats:
    return np.zeros(0)


def sum_by(index: Ints, weights: Floats | Ints | Bools, size: int) -> NDArray[Any]:
    """The sum of `weights` for each index below `size`; floats even when there is nothing to sum."""
    return np.bincount(index, weights, size).astype(float, copy=False)


def distinct(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse for keys from 0 to below `size`, without a sort where they are dense."""
    if size > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(size, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def sort_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """Keys that are not negative, sorted, and the stable order that sorts them."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 62:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    packed = keys.astype(np.int64) << bits | np.arange(len(keys))  # `sort` is several times faster than `argsort`
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1


def groups(codes: Ints, size: int) -> list[Ints]:
    """For each code below `size`, the positions that hold it, ascending."""
    few = size <= np.iinfo(np.int16).max  # numpy sorts so narrow a type by radix
    order = np.argsort(codes.astype(np.int16), kind="stable") if few else sort_with_order(codes)[1]
    return list(np.split(order, np.cumsum(np.bincount(codes, minlength=size)))[:size])


def places_in(chosen: Ints, size: int) -> Ints:
    """For each index below `size`, its place in `chosen`, or -1."""
    places = np.full(size, -1)
    places[chosen] = np.arange(len(chosen))
    return places


def looked_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The entry of `values` under each wanted key, or zeros. `keys` ascend."""
    found = np.zeros((len(wanted), *values.shape[1:]), values.dtype)
    if len(keys):
        place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        there = keys[place] == wanted
        found[there] = values[place[there]]
    return found


def first_maximum(index: Ints, score: Floats, size: int) -> Ints:
    """For each index below `size`, the first position at which its `score` is highest, or -1."""
    top, first = np.full(size, -np.inf), np.full(size, -1)
    np.maximum.at(top, index, score)
    leaders = np.flatnonzero(score >= top[index])[::-1]
    first[index[leaders]] = leaders
    return first


def neighbours(index: Ints) -> tuple[Ints, Ints]:
    """Pairs of positions that hold the same index: each with the next such position."""
    ordered, order = sort_with_order(index)
    same = np.flatnonzero(ordered[1:] == ordered[:-1])
    return order[same], order[same + 1]
