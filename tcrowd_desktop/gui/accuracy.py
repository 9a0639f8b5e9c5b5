"""Measured accuracy in words, and how many more spot checks it needs."""

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.accuracy import Accuracy
from tcrowd_desktop.project.verbs.spot_checks import next_checks

ROUGH_MARGIN = 0.1  # a project is not called finished until each question's accuracy is known this closely


def accuracy_text(accuracy: Accuracy) -> str:
    """Such as "94% right, between 91 and 96"."""
    return accuracy.text.partition(" (")[0] if accuracy.n_checks else "Unchecked"


def checks_wanted(analysis: Analysis, margin: float = ROUGH_MARGIN) -> dict[str, int]:
    """By question. It never asks for more than can be drawn. Not for the window's thread."""
    more = {str(name): each.more_checks(margin) for name, each in analysis.accuracies.items()}
    left = next_checks(analysis, max(more.values(), default=0))["question"].value_counts()
    return {name: max(min(count, int(left.get(name, 0))), 0) for name, count in more.items()}
