"""The policies that the T-Crowd paper compares itself with (sections 6.3 and 6.4.2). None looks at the worker."""

import numpy as np
from scipy.special import entr

from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.domain.arrays import Floats, Ints, sum_by
from tcrowd_desktop.inference.standard_scores import StandardScores
from tcrowd_desktop.inference.votes import Votes


def at_random(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    draw = [context.seed, worker, len(context.table), len(context.pending.task)]
    return np.random.default_rng(draw).random(len(tasks))


def looping(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    """Round robin: the fewest answers first, in the table's order."""
    return 1 / (1 + context.table.answers_per_task[tasks] + context.on_the_way[tasks])


def entropy(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    """A number's entropy depends on its unit, which is why this policy favours numbers in the paper."""
    entropy = context.estimate.by_question(lambda posterior, items: posterior.entropy(items), tasks)
    return np.where(np.isnan(context.table.fixed[tasks]), entropy, entropy.min(initial=0))


def cdas(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    """At random among the tasks that are not settled."""
    return (at_random(context, worker, tasks) + ~context.settled[tasks]) / 2


def askit(context: PolicyContext, worker: int, tasks: Ints) -> Floats:
    """The most uncertain task by a plain count of its answers. One imagined answer, spread over all that is
    possible, keeps a lone answer from looking certain."""
    table = context.table.applicable
    table = table.where((table.numeric | table.labelled)[table.question])
    votes, scores, count = Votes(table), StandardScores(table), table.answers_per_task
    imagined = 1 / table.per_task(table.n_labels)
    share = (votes.tally(np.ones(len(votes.rows))) + imagined[votes.candidate_task]) / (count[votes.candidate_task] + 1)
    unnamed = votes.labels_per_task - np.bincount(votes.candidate_task, minlength=table.n_tasks)
    of_labels = sum_by(votes.candidate_task, entr(share), table.n_tasks) + unnamed * entr(imagined / (count + 1))
    mean = scores.per_task(scores.z) / count.clip(min=1)
    scatter = (scores.per_task((scores.z - mean[scores.task]) ** 2) + 1) / (count + 1)
    variance = scores.in_units(mean, scatter / (count + 1)).variance
    of_numbers = np.log(2 * np.pi * np.e * variance.clip(min=1e-300)) / 2
    of_others = 1 / (1 + context.table.answers_per_task)
    return np.select([table.per_task(table.numeric), votes.labels_per_task > 0], [of_numbers, of_labels], of_others)[
        tasks
    ]
