"""From an estimate that rests on the answers alone to the evidence of content and models."""

from dataclasses import replace

import numpy as np

from tcrowd_desktop.domain.predictions import ModelPredictions
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.questions import NOT_APPLICABLE
from tcrowd_desktop.inference.content.agreement import learn_agreement
from tcrowd_desktop.inference.content.evidence import Evidence, origins, questions_of
from tcrowd_desktop.inference.content.features import Features
from tcrowd_desktop.inference.content.labels import learn_labels
from tcrowd_desktop.inference.content.learners import Learners
from tcrowd_desktop.inference.content.numbers import learn_numbers
from tcrowd_desktop.inference.content.similarity import novelty
from tcrowd_desktop.inference.content.source import Answered, Learned
from tcrowd_desktop.inference.estimate import Estimate
from tcrowd_desktop.inference.methods import DEFAULT_METHOD
from tcrowd_desktop.kinds.labels.posterior import LabelPosterior
from tcrowd_desktop.kinds.numbers.posterior import NormalPosterior


def learn(
    estimate: Estimate,
    features: Features,
    method: str | None = None,
    models: ModelPredictions | None = None,
    progress: Progress | None = None,
) -> Evidence | None:
    """None if there is nothing to learn from. Only the default `method` weighs it; the others stay as published."""
    table, models, progress = estimate.table, models or ModelPredictions(), progress or Progress()
    if not (features or len(models)):
        return None
    learners, learned = Learners(features), []
    item, question = table.tasks.split(models.task)
    for answered, origin in zip(questions_of(table, estimate.posteriors), origins(table), strict=True):
        progress.check()
        if answered.q == origin:
            rows = np.flatnonzero((question == origin) & (models.value != NOT_APPLICABLE))
            own = models.where(rows, item[rows])
        else:
            rows = np.flatnonzero(question == origin)
            applies = (models.value[rows] != NOT_APPLICABLE).astype(float)
            own = replace(
                ModelPredictions(models.models, models.model[rows], item[rows], applies), score=applies * np.nan
            )
        learned.append(_learn(answered, learners, own, bool(features)))
    seen = table.tasks.grid((table.answers_per_task > 0) | ~np.isnan(table.fixed)).any(axis=1)
    twin = np.arange(table.n_items) if features.twin is None else features.twin
    new = novelty(features, seen) if any(each.interest is not None for each in learned) else np.zeros(len(seen))
    return Evidence(tuple(learned), np.arange(table.n_items), new, twin, method in (None, DEFAULT_METHOD))


def _learn(answered: Answered, learners: Learners, models: ModelPredictions, has_content: bool) -> Learned:
    posterior = answered.posterior
    if not (has_content or len(models)):
        return Learned(*np.full((2, answered.table.n_items), np.nan))
    if isinstance(posterior, LabelPosterior):
        return learn_labels(answered, posterior, learners, models)
    if len(models) and not (isinstance(posterior, NormalPosterior) and len(answered.calibrating)):
        return learn_agreement(answered, models)
    if answered.table.numeric[answered.q]:
        return learn_numbers(answered, learners, models)
    return Learned(*np.full((2, answered.table.n_items), np.nan))
