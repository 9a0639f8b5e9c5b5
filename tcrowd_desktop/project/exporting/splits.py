"""The assignment of items to training, validation and test, which all exports share."""

import hashlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects
from tcrowd_desktop.domain.batch import factorize, objects
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.project.exporting.tables import Content, field_columns

SPLITS = ("train", "validation", "test")
_DEFAULT_SHARES = (80, 10, 10)
# With fewer groups than this, fixed hash thresholds would often miss the shares by far.
_MIN_GROUPS_FOR_FIXED_THRESHOLDS = 100
_MAX_SHARE_ERROR = 0.1


@dataclass(frozen=True)
class SplitOptions:
    shares: Sequence[float] | None = None  # None is 80/10/10, without the splits that there are too few groups for
    seed: int = 0
    group_by: str = "group"


def assign_splits(
    snapshot: Snapshot,
    content: Content,
    options: SplitOptions,
    item_indices: Ints,
    item_labels: Sequence[Set[str]] | None = None,
) -> Objects:
    """The name of the split for each of `item_indices`.

    An export of annotations passes `item_labels`, the labels drawn on each item. Its default grouping then falls back
    to "item" if the groups give no usable split, as when they are the class directories of an import."""
    group_codes, group_keys = factorize(objects(_compute_group_keys(snapshot, content, options.group_by)))
    if item_labels is None or options.group_by != "group" or not len(item_indices):
        return _split_groups(group_codes, group_keys, options, item_indices)
    shares = _validate_shares(options.shares, len(SPLITS), len(item_indices))
    group_sizes = np.unique_counts(group_codes[item_indices]).counts
    if len(group_sizes) >= np.count_nonzero(shares):
        splits = _split_groups(group_codes, group_keys, options, item_indices)
        if _meets_shares(splits, shares / shares.sum(), group_sizes) and _trains_held_out_labels(splits, item_labels):
            return splits
    return assign_splits(snapshot, content, replace(options, group_by="item"), item_indices)


def _meets_shares(splits: Objects, fractions: Floats, group_sizes: Ints) -> bool:
    """Whether `splits` is near `fractions`, or the groups are so small that only the hash's variance is to blame."""
    if group_sizes.max() / len(splits) <= fractions[fractions > 0].min() / 2:
        return True
    errors = np.abs([np.mean(splits == name) for name in SPLITS] - fractions)
    return bool(np.all(errors <= np.minimum(fractions / 2, _MAX_SHARE_ERROR) + 1e-9))


def _trains_held_out_labels(splits: Objects, item_labels: Sequence[Set[str]]) -> bool:
    """Whether at least half of the labelled items outside "train" have only labels that also occur in "train"."""
    pairs = list(zip(splits, item_labels, strict=True))
    training_labels = {label for split, labels in pairs if split == "train" for label in labels}
    is_covered = [labels <= training_labels for split, labels in pairs if split != "train" and labels]
    return "train" not in splits or 2 * sum(is_covered) >= len(is_covered)


def _split_groups(group_codes: Ints, group_keys: Objects, options: SplitOptions, item_indices: Ints) -> Objects:
    """The project's groups are sorted by a seeded hash, and each split is a range of that order. The boundaries come
    from all items, so that exports of different subsets agree. They move only to keep a split from being empty."""
    hashes = np.array([_hash_to_unit_interval(f"{options.seed} {key}") for key in group_keys])
    positions = hashes if len(hashes) >= _MIN_GROUPS_FOR_FIXED_THRESHOLDS else _compute_quantiles(hashes, group_codes)
    sorted_positions, ranks = np.unique(positions[group_codes[item_indices]], return_inverse=True)
    group_count = len(sorted_positions)
    shares = _validate_shares(options.shares, group_count, len(item_indices))
    split_indices = np.flatnonzero(shares)[:group_count]
    ends = sorted_positions.searchsorted(np.cumsum(shares)[split_indices] / shares.sum())
    ends[-1:] = group_count
    for index in range(len(ends) - 1):
        ends[index] = np.clip(ends[index], ends[index - 1] + 1 if index else 1, group_count - len(ends) + index + 1)
    return objects(SPLITS)[split_indices[ends.searchsorted(ranks, "right")]]


def _validate_shares(shares: Sequence[float] | None, group_count: int, item_count: int) -> Floats:
    if shares is None:
        shares, min_group_count = _DEFAULT_SHARES, min(item_count, 2)
    elif len(shares) == len(SPLITS) and all(0 <= share < np.inf for share in shares) and any(shares):
        min_group_count = int(np.count_nonzero(shares))
    else:
        raise InputError("A split is three shares, for training, validation and test, such as 80, 10 and 10.")
    if group_count < min_group_count:
        raise InputError(
            f"The exported items are in {counted(group_count, 'group')}, too few for {min_group_count} splits; "
            "keep something else together (--group-by item), or give a split the share 0 (--split)."
        )
    return np.array(shares, float)


def _hash_to_unit_interval(text: str) -> float:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 2**48


def _compute_quantiles(hashes: Floats, group_codes: Ints) -> Floats:
    """Per group: the fraction of all items that precede its midpoint, in the order of `hashes`."""
    order = np.argsort(hashes)
    sizes = np.bincount(group_codes)[order]
    return ((np.cumsum(sizes) - sizes / 2) / len(group_codes))[np.argsort(order)]


def _compute_group_keys(snapshot: Snapshot, content: Content, group_by: str) -> list[str]:
    """Per item: its value of `group_by` or, without one, its visible content, so that duplicates share a split.
    An item without a group joins the first item that has the same picture to draw on."""
    columns = field_columns(snapshot, content)
    if group_by not in (*columns, "group", "item"):
        raise InputError(f"The items have no field {quoted(group_by)} to keep together in a split.")
    hidden_names = {"group", *(field.name for field in snapshot.fields if not field.visible)}
    visible_names = [name for name in columns if name not in hidden_names]
    group_names = columns.get(group_by, [None] * len(content))
    picture_questions = [question for question in snapshot.questions if not question.codec.marks_text]
    group_keys, key_by_picture = [], dict[str, str]()
    for item_key, group_name, fields in zip(snapshot.items.keys, group_names, content, strict=True):
        values = tuple(fields[name] for name in visible_names if name in fields)
        group_key = group_name or (repr(values) if any(values) else item_key)
        if picture := _find_marked_picture(picture_questions, fields):
            first_key = key_by_picture.setdefault(picture, group_key)
            group_key = group_name or first_key
        group_keys.append(group_key)
    return group_keys


def _find_marked_picture(questions: Sequence[Question], fields: Mapping[str, str]) -> str | None:
    return next(
        filter(None, (fields.get(question.codec.marked_field(question, fields)) for question in questions)), None
    )
