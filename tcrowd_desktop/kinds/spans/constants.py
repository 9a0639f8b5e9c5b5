"""The constants of the model of spans. Priors are in spans."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SpanConstants:
    # How errors divide before the answers say otherwise: missed, invented, each edge short or long, mislabelled.
    error_shares: tuple[float, ...] = (0.45, 0.25, 0.05, 0.05, 0.1)
    team_prior: float = 10.0
    least_errors: float = 1.0  # in the team's prior, and half in a worker's: a short run without one proves nothing
    worker_prior: float = 5.0
    span_correlation: float = 0.05  # between errors in one answer

    decoys: float = 5.0  # places per real span that tempt a worker, and where invented spans therefore coincide
    partial_mark: float = 0.3  # a rival counts as a mark by its overlap to this power
    edge_coincidence: float = 0.3  # the chance that two wrong edges on one side are the same
    edge_weight: float = 0.25  # below 1, because workers misplace edges alike
    padding: float = 3.0  # the log odds against a span that begins or ends with a space
    # The chance that all mistake a span alike is this, times the best answer's error rate, times the team's squared.
    shared_error: float = 2.5
    most_shared_error: float = 0.15
    temper: float = 2.0  # times the squared error rate: how much less than their sum the votes count
    keep: float = 0.4  # the chance at which keeping a span raises the expected F1

    context_prior: float = 2.0
    context_penalty: float = 5.0  # on its fitted slope, so that a small project does not fit noise
    context_weight: float = 2.5  # above 1, because the slope is fitted on noisy votes
    word_weight: float = 0.3  # of each of a span's text, its first and last word, its ending, and the words beside it
    shape_weight: float = 0.6  # of the capitals, digits and punctuation across each edge
    clustering: float = 3.0  # the gamma shape of tasks' error rates, and of their numbers of spans


CONSTANTS = SpanConstants()
