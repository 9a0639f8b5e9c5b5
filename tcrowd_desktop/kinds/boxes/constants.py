"""The constants of the model of boxes. One set serves every project."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BoxConstants:
    # A worker's four rates are the odds of missing an object, the boxes invented per object, the odds of a wrong
    # label, and the variance of an edge relative to the box's size.
    rates: tuple[float, ...] = (0.5, 0.1, 0.15, 0.004)  # before any evidence, for a worker who is right half the time
    rate_powers: tuple[float, ...] = (1, 1, 1, 0.5)  # of the worker's odds of an error, which scale the rates
    worker_prior: tuple[float, ...] = (3, 1.5, 2, 3)  # how many events the rate that skill implies is worth
    team_prior: tuple[float, ...] = (6, 6, 4, 20)  # the same for `rates`

    # Objects are plain, ordinary or hard to see.
    object_shares: tuple[float, ...] = (0.35, 0.45, 0.2)
    miss_factors: tuple[float, ...] = (0.2, 1, 6)  # on the odds of a miss
    # A few more are all but hidden. They lower the confidence that a value is complete, but argue for no box.
    hidden_share: float = 0.04
    hidden_miss_factor: float = 30
    # An invented box is on a lookalike, which tempts others too, or is a slip.
    decoys_per_object: tuple[float, ...] = (0.2, 20)
    invention_shares: tuple[float, ...] = (0.3, 0.7)
    least_support: float = 0.1  # the share of a task's answers that must have drawn a box for it to be kept
    error_clustering: float = 5  # the lower, the more a picture's wrong boxes come together
    count_shape: float = 1.5  # of the gamma distribution of objects per picture

    degrees_of_freedom: float = 4  # of the Student-t error of an edge
    shared_variance: float = 0.3  # of a worker's: the error that all share, as where an outline is unclear
    iou_log_sd: float = 0.5  # the spread of ln(-ln IoU), for edges of a given variance

    same_label_iou: float = 0.2  # the least at which two boxes can be one object
    other_label_iou: float = 0.5
    same_label_bonus: float = 0.25  # in IoU, so that a rider and a bicycle each find their own partner


CONSTANTS = BoxConstants()
