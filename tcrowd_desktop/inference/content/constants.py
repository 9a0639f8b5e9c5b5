"""The constants of the content model and of the weight that predictions get."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ContentConstants:
    # Features
    longest_text: int = 2000  # characters of a field that are read
    most_text: int = 40_000_000  # characters in all; past it, texts are cut shorter
    most_text_for_spelling: int = 5_000_000  # past it, words alone say enough
    most_fields: int = 8
    components: int = 256
    most_dimensions: int = 384  # longer vectors are reduced to it
    most_rows: int = 10_000  # that a decomposition or a calibration is fitted on

    # Learning
    least_examples: int = 20
    word_smoothing: float = 5.0  # in items
    penalties: tuple[float, ...] = (0.03, 0.3, 1.0, 3.0, 30.0)  # per squared length of a feature vector
    most_scores: int = 4_000_000  # items by labels; past it, the rarest labels are predicted as one

    # Weight
    answer_sharpness: float = 2.0  # a prior is calibrated as if answers were surer than they are, so it claims less
    clear_evidence: float = 10.0  # in nats, besides one for each fitted weight
    least_gain: float = 0.005  # in nats per task
    floor: float = 0.01  # the share of a prediction that is left to the labels' frequencies
    fading: float = 0.5  # a prior's weight on a task with n answers is n ** -fading
    weights: tuple[float, ...] = (0.0, 0.5, 1.0, 1.5)  # among which spot checks choose
    weight_prior: tuple[float, ...] = (0.05, 0.1, 0.65, 0.2)
    overruling_odds: float = 1.5  # by which held-out answers must side with predictions against lone answers
    clearly_outvoted: float = 0.8  # the confidence in another label
    likely_guessed: float = 0.6  # the chance from which a lone answer may be overruled without second opinions
    rare: float = 0.3  # of an even share, below which a label is rare
    least_explained: float = 0.1  # of a number's variance


CONSTANTS = ContentConstants()
