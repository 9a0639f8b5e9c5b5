"""The sentences that open the report."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.stats import ENOUGH
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.wording import counted, quoted

_MOST_NAMED = 6


def summary(insight: Insight, status: Mapping[str, float], labels: pd.DataFrame) -> list[str]:
    """Paragraphs on progress, accuracy, the team, and what is hardest."""
    if not len(insight.table):
        return ["There are no answers yet."]
    parts = (_progress(insight, status), _accuracy(insight), _team(insight), _hardest(insight, labels))
    return [text for sentences in parts if (text := " ".join(sentences))]


def finished_tasks(insight: Insight) -> np.ndarray:
    """Items by questions: whether the task is settled or does not apply."""
    return insight.whole.per_item(insight.analysis.context.settled, np.logical_and)


def _listed(texts: Sequence[str], separator: str = ", ") -> str:
    more = len(texts) - _MOST_NAMED
    texts = [*texts[:_MOST_NAMED], f"{more:,} more"] if more > 0 else texts
    return " and ".join(filter(None, [separator.join(texts[:-1]), texts[-1]]))


def _progress(insight: Insight, status: Mapping[str, float]) -> Iterator[str]:
    answers, n_items = insight.workers["n_answers"], insight.table.n_items
    yield (
        f"{counted(int(np.count_nonzero(answers)), 'worker')} gave {counted(answers.sum(), 'answer')} to "
        f"{counted(len(insight.whole), 'question')} about {counted(n_items, 'item')}."
    )
    finished = int(finished_tasks(insight).all(axis=1).sum())
    yield "Every item is finished." if finished == n_items else f"Finished items: {finished:,} of {n_items:,}."
    if status["answers_needed"]:
        yield f"The rest will take about {counted(int(status['answers_needed']), 'more answer')}."
    if status["review_tasks"]:
        yield f"A decision is needed on {counted(int(status['review_tasks']), 'task')}."


def _accuracy(insight: Insight) -> Iterator[str]:
    whole = insight.whole
    checked = [w for w in range(len(whole)) if insight.accuracy(w).n_checks]
    for w in checked[:_MOST_NAMED]:
        yield f"The results for {quoted(whole.names[w])} are {insight.accuracy(w).text}."
    if len(checked) > _MOST_NAMED:
        yield "The table of questions gives the others."
    if not checked:
        yield "The accuracy of the results is unchecked: nobody has made spot checks yet."
    elif unchecked := [quoted(name) for name in np.delete(whole.names, checked)]:
        yield f"The accuracy of {_listed(unchecked)} is unchecked."


def _team(insight: Insight) -> Iterator[str]:
    quality = insight.analysis.estimate.quality.value[insight.rated]
    if len(quality) > 1:
        low, high = percent(float(quality.min())), percent(float(quality.max()))
        span = f"is {low} for everybody" if low == high else f"runs from {low} to {high}"
        yield f"The workers' quality, which is the chance that an answer is right, {span}."
    flags = insight.diagnostics.flags
    faults = dict.fromkeys(f"{insight.worker_names[flag.worker]} ({flag.name})" for flag in flags)
    yield f"Look at the flags of {_listed(list(faults))}." if flags else "Nobody is flagged."


def _hardest(insight: Insight, labels: pd.DataFrame) -> Iterator[str]:
    share = insight.questions["disagreement"]
    if share.max() > 0:
        name, most = quoted(insight.whole.names[int(share.idxmax())]), percent(share.max())
        remark = ", more than on any other question" if len(share) > 1 else ""
        yield f"Two answers to {name} differ {most} of the time{remark}."
    recall = labels["expected_recall"].where(labels["n_results"] >= ENOUGH)
    if recall.min() < 0.9:
        worst = labels.loc[recall.idxmin()]
        yield (
            f"The label most often missed is {quoted(worst['label'])} of {quoted(worst['question'])}: "
            f"the model expects that {percent(recall.min())} of its tasks were found."
        )
