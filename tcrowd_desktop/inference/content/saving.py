"""Evidence as named arrays, so that a project can keep it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from tcrowd_desktop.inference.content.agreement import LearnedAgreement
from tcrowd_desktop.inference.content.evidence import Evidence
from tcrowd_desktop.inference.content.labels import LearnedLabels
from tcrowd_desktop.inference.content.numbers import LearnedNumbers
from tcrowd_desktop.inference.content.source import Learned

_CLASSES = {each.__name__: each for each in (Learned, LearnedAgreement, LearnedLabels, LearnedNumbers)}


def to_arrays(evidence: Evidence) -> dict[str, np.ndarray]:
    arrays = _arrays(evidence, "") | {"classes": np.array([type(each).__name__ for each in evidence.learned], str)}
    for q, learned in enumerate(evidence.learned):
        arrays |= _arrays(learned, f"{q}/")
    return arrays


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Evidence | None:
    """None unless they are what `to_arrays` gives."""
    try:
        classes = [_CLASSES[name] for name in arrays["classes"].tolist()]
        learned = tuple(each(**_values(each, arrays, f"{q}/")) for q, each in enumerate(classes))
        return Evidence(learned, **_values(Evidence, arrays, ""))
    except KeyError, TypeError:
        return None


def _arrays(part: Evidence | Learned, prefix: str) -> dict[str, np.ndarray]:
    values = {field.name: getattr(part, field.name) for field in fields(part) if field.name != "learned"}
    return {prefix + name: np.asarray(value) for name, value in values.items() if value is not None}


def _values(of: Any, arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, Any]:
    found = {field.name: arrays[key] for field in fields(of) if (key := prefix + field.name) in arrays}
    return {name: array if array.ndim else array.item() for name, array in found.items()}
