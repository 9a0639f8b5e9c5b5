"""The default model's constants. docs/model.md has the equations that they appear in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # The loop
    convergence: float = 5e-4  # the mean change per task
    growth_for_fresh_start: float = 1.2

    # Skill, on the log-odds scale
    usual_level: float = 1.2
    worker_variance: float = 0.8  # assumed until the answers say otherwise, like the next two
    interaction_variance: float = 0.1
    group_variance: float = 0.5
    variance_prior_effects: float = 10.0
    question_variance: float = 1.0
    level_per_log_variance: float = 1.5
    trials_per_answer: float = 5.0  # the most that the words, spans or boxes of one answer count for

    # Workers who copy
    copier_ratio: float = 0.6  # they differ at most this share as much as independent workers would
    copier_evidence: float = 10.0  # disagreements that would have been expected between them
    outright_copy: float = 0.85

    # Labels
    most_confused_labels: int = 30  # past it, a worker has one accuracy and no confusion matrix
    confusion_strengths: tuple[float, ...] = (0.5, 1.5, 5.0, 15.0)  # in answers per label
    confusion_strength: float = 3.0  # the likeliest of them, before any answer
    most_counts: float = 15.0  # per worker and true label: further answers to the same question teach less and less
    moment_prior: float = 3.0  # pairs of answers
    vote_share: float = 0.85
    few_answers: float = 1.5
    ordinal_decay: float = 0.4  # of a mistake's chance, per step
    frequency_prior: float = 5.0  # tasks per label
    lone_per_compared: float = 5.0
    rare_share: float = 0.06  # of the answers, where one label has most of them
    rare_doubt: float = 0.1
    least_standing: float = 0.15  # the probability above which the label prior cannot overrule an undisputed answer

    # Confidence
    team_and_crowd: tuple[int, int] = (12, 25)  # workers: the most in a team, and the least in a crowd
    redundancy: tuple[float, float] = (0.45, 0.83)  # in each, n answers count as n ** (1 - redundancy)
    redundancy_per_label: float = 0.32  # less in a crowd, over the number of labels
    most_shared_error: float = 0.03
    shared_error: float = 0.1  # of the team's error rate
    shared_variance: float = 0.6  # of a number, beside that of one answer's own error
    caution: float = 0.15  # of the temperature before any check, which checks take back
    temperature_deviation: float = 0.3  # these are the priors of what spot checks correct
    bias_deviation: float = 0.7
    shared_error_deviation: float = 1.2

    # Numbers
    exact_agreement: float = 0.33  # above chance, from which values are taken as copied or counted
    proportional_slope: float = 0.5
    heavy_tails: float = 5.0  # the ninth decile of differences over their median; 2.4 for normal errors
    gross_error: float = 5.0  # standard deviations
    likely_offset: float = 3.0  # standard errors, from which an offset counts where answers differ
    established_offset: float = 4.0  # and from which it also changes an undisputed answer
    cancelling_offsets: float = 6.7  # answers per task, at which an offset must exceed one usual error
    variance_shrinkage: tuple[float, float] = (0.2, 5.0)  # per further answer: without and with copiers
    prior_answers: float = 10.0  # at which the prior from other numbers has faded out
    least_prior_variance: float = 0.1  # of the variance between items
    scatter_prior: float = 12.0  # answers
    tail_discount: float = 1.6
    far_out: float = 4.0  # spreads, past which a lone number is doubted
    relative_tolerance: float = 0.2
    tolerance_in_spreads: float = 0.5
    tolerance_in_errors: float = 4.0


CONSTANTS = Constants()
