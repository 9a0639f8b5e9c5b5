"""Rules that treat all workers alike."""

from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.baselines.averaging import Averages
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.estimate import Estimate


def majority_and_median(table: AnswerTable, run: Run) -> Estimate:
    return complete(table)


def mean(table: AnswerTable, run: Run) -> Estimate:
    averages = Averages(table)
    return complete(table, numbers=averages.estimates(averages.mean(averages.equal), averages.equal))
