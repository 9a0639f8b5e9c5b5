"""T-Crowd fitted to one kind of question alone: the paper's TC-onlyCate and TC-onlyCont."""

from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference import tcrowd
from tcrowd_desktop.inference.baselines.completion import complete
from tcrowd_desktop.inference.baselines.residuals import of_kind
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.estimate import Estimate


def categorical(table: AnswerTable, run: Run) -> Estimate:
    model, labels, _, trace = tcrowd.fitted(of_kind(table, numeric=False), run)
    return complete(table, labels, None, model.factors, trace)


def continuous(table: AnswerTable, run: Run) -> Estimate:
    model, _, numbers, trace = tcrowd.fitted(of_kind(table, numeric=True), run)
    return complete(table, None, numbers, model.factors, trace)
