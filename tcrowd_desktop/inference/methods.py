"""The methods by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.table import AnswerTable, SpotChecks
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.inference import optional, plus, tcrowd
from tcrowd_desktop.inference.baselines import (
    dawid_skene,
    glad,
    gtm,
    lra,
    one_kind,
    plain,
    reputation,
    reweighting,
    zencrowd,
)
from tcrowd_desktop.inference.em import Run
from tcrowd_desktop.inference.estimate import Estimate


@dataclass(frozen=True)
class Method:
    title: str
    fit: Callable[[AnswerTable, Run], Estimate]
    summary: str
    labels: bool = True  # else it leaves label questions to majority vote
    numbers: bool = True  # else it leaves numeric questions to the median


METHODS = {
    "tcrowd_plus": Method(
        "T-Crowd Plus",
        plus.fit,
        "T-Crowd, also learning which labels workers confuse, their offsets and their typing errors.",
    ),
    "tcrowd": Method(
        "T-Crowd", tcrowd.fit, "One quality per worker for all questions, with item and question difficulty."
    ),
    "crh": Method("CRH", reweighting.crh, "A vote and a median that favour workers who are close to the estimates."),
    "catd": Method("CATD", reweighting.catd, "A weighted vote and mean, wary of workers with few answers."),
    "majority": Method("Majority vote", plain.majority_and_median, "The label given most often.", numbers=False),
    "dawid_skene": Method("Dawid-Skene", dawid_skene.fit, "Learns which labels each worker confuses.", numbers=False),
    "glad": Method("GLAD", glad.fit, "Learns each worker's ability and each task's difficulty.", numbers=False),
    "zencrowd": Method("ZenCrowd", zencrowd.fit, "Learns one accuracy per worker.", numbers=False),
    "map": Method(
        "MAP",
        reputation.fit,
        "A vote weighted by reputation class; majority vote if there are no classes.",
        numbers=False,
    ),
    "lra": Method(
        "LRA",
        lra.fit,
        "A vote weighted by the main pattern in the answers. It needs workers with many answers each, in like numbers.",
        numbers=False,
    ),
    "tcrowd_categorical": Method(
        "T-Crowd, labels alone", one_kind.categorical, "T-Crowd, learning from labels only.", numbers=False
    ),
    "mean": Method("Mean", plain.mean, "The average of the answers.", labels=False),
    "median": Method("Median", plain.majority_and_median, "The middle answer.", labels=False),
    "gtm": Method("GTM", gtm.fit, "Learns how widely each worker's numbers scatter.", labels=False),
    "tcrowd_continuous": Method(
        "T-Crowd, numbers alone", one_kind.continuous, "T-Crowd, learning from numbers only.", labels=False
    ),
}
DEFAULT_METHOD = "tcrowd_plus"


def method_named(name: str | None) -> Method:
    if (name or DEFAULT_METHOD) not in METHODS:
        raise InputError(f"{quoted(name)} is not an inference method; use one of {', '.join(METHODS)}.")
    return METHODS[name or DEFAULT_METHOD]


def fit(table: AnswerTable, method: str | None = None, run: Run | None = None) -> Estimate:
    chosen, run = method_named(method), run or Run()
    if any(question.optional for question in table.questions):
        wider = fit(optional.expanded(table), method, run)
        return wider.with_posteriors(table, optional.collapsed(table, wider.posteriors))
    simple = table.numeric | table.labelled
    if chosen.fit is plus.fit or simple.all():
        return chosen.fit(table, run)
    # The other methods know only labels and numbers, and leave the other kinds to the default.
    blanks = tuple(
        question if ok else Question(question.name) for question, ok in zip(table.questions, simple, strict=True)
    )
    known = table.known.where(simple[table.tasks.question(table.known.task)])
    own = replace(table.where(simple[table.question]), questions=blanks, known=known, spot_checks=SpotChecks())
    first, rest = chosen.fit(own, run), plus.fit(table.where(~simple[table.question]), Run(progress=run.progress))
    posteriors = tuple((first if ok else rest).posteriors[q] for q, ok in enumerate(simple))
    return (first if len(own) else rest).with_posteriors(table, posteriors)


def updated(estimate: Estimate, table: AnswerTable, method: str | None = None) -> Estimate:
    """The estimate of `table`, which is the estimate's own with further answers, under the parameters as they stand.
    The default model works out only the items that those answers touch."""
    run = Run(estimate.parameters, max_iterations=0)
    if method_named(method).fit is not plus.fit:
        return replace(fit(table, method, run), trace=estimate.trace).with_evidence(estimate.evidence)
    items = np.unique(table.item[len(estimate.table) :])
    part = fit(table.of_items(items), method, run).with_evidence(
        estimate.evidence and estimate.evidence.of_items(items)
    )
    triples = list(zip(estimate.posteriors, part.posteriors, part.table.by_question, strict=True))
    if any(len(rows) and not old.effective_n.any() for old, _, rows in triples):  # a question's first answers
        return replace(fit(table, method, run), trace=estimate.trace).with_evidence(estimate.evidence)
    return estimate.with_posteriors(
        table, tuple(old.updated(items, new) if len(rows) else old for old, new, rows in triples)
    )
