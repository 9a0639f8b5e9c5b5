"""The constants of the model of texts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextConstants:
    coincidence: float = 3.0  # the odds of being right below which a second vote adds little more than its weight
    sharpness: float = 1.8  # the power of skill in a crowd, whose weak workers share their errors
    crowd: int = 7  # answers; with up to three, the power is 1
    own_answer: float = 0.3  # the power of how well an answer agrees with the others on its task

    omission: float = 0.5  # the odds of an empty slot against a word: people drop more words than they add
    capital: float = 1.5  # the odds of a word with its capital against one without, for the same reason
    # Weights on a word's log odds.
    likeness: float = 1.5  # of near spellings in the same slot
    length: float = 0.2  # of its letters against its rivals': people drop more letters than they add
    familiarity: float = 0.4  # of whether other tasks use it; below 1, as disputed words are rare ones anyway
    record: float = 0.8  # of how often it has won
    familiarity_prior: float = 30.0  # words
    record_prior: float = 5.0  # slots

    shared_error: float = 1.0  # times the best answer's squared error rate: the chance that all mistake a word alike
    task_prior: float = 1.0  # disagreements that it takes to tell an easy task from a hard one
    clustering: float = 3.0  # the gamma shape of tasks' error rates


CONSTANTS = TextConstants()
