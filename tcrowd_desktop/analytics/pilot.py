"""What a pilot shows: how far the team agrees on some chosen items, and where it does not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.agreement import AnswerPairs, alphas, answer_pairs
from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.label_quality import LabelIndex
from tcrowd_desktop.analytics.stats import mean_by, ratio
from tcrowd_desktop.domain.arrays import Floats, Ints, groups
from tcrowd_desktop.domain.columns import percent
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.domain.wording import counted, quoted

MOST_ANSWERS = 200_000


@dataclass(frozen=True, eq=False)
class PilotResult:
    """Questions are whole ones. A task with fewer than two answers is neither agreed nor disputed."""

    questions: pd.DataFrame  # question, n_agreed, n_disputed, agreement, alpha
    labels: pd.DataFrame  # question, label, n_answers, agreement, confused_with
    disputed: pd.DataFrame  # by item and question, most disputed first: each worker's answer as text, or ""
    agreed: pd.DataFrame  # item, question, value, text, n_answers; `set_gold` takes the value
    disputed_tasks: list[Ints]  # per line of `disputed`: its stored tasks
    agreed_tasks: list[Ints]

    @property
    def summary(self) -> str:
        agreed, total = len(self.agreed), len(self.agreed) + len(self.disputed)
        if not total:
            return "None of these items has two answers to a question yet."
        text = f"All answers agree on {agreed:,} of {counted(total, 'task')}."
        if len(self.disputed) and len(self.questions) > 1:
            worst = self.questions.loc[self.questions["agreement"].idxmin()]
            text += f" Agreement is lowest on {quoted(worst['question'])}, at {percent(worst['agreement'])}."
        return text


def pilot_result(insight: Insight, items: Ints) -> PilotResult:
    whole, tolerances = insight.whole, insight.analysis.estimate.tolerances
    # Unlike elsewhere, a task that the estimate rules out keeps its answers: a pilot is there to show them.
    table = insight.table.where(insight.diagnostics.counted & np.isin(insight.table.item, items))
    if len(table) > MOST_ANSWERS:
        raise InputError(f"A pilot can have {MOST_ANSWERS:,} answers at most; these items have {len(table):,}.")
    everyone, head = np.ones(len(table), bool), whole.heads(table.task, table.worker)
    part_pairs = answer_pairs(table, everyone, tolerances)
    pairs, question = part_pairs.joined(head), whole.of[table.question]
    keys, task = np.unique(table.tasks.task(table.item, whole.first[question]), return_inverse=True)
    item, w = table.tasks.item(keys), whole.of[table.tasks.question(keys)]
    differing = mean_by(task[pairs.first], pairs.differ, len(keys))
    disputed = np.argsort(-np.nan_to_num(differing), kind="stable")[: np.count_nonzero(differing > 0)]
    agreed, rows = np.flatnonzero(differing == 0), groups(task, len(keys))

    contents = whole.contents(keys[np.concatenate([disputed, agreed])])

    def by_worker(k: int) -> dict[int, Floats]:
        """Each worker's value of each part."""
        parts, values = whole.parts[w[k]].tolist(), dict[int, Floats]()
        for row in rows[k].tolist():
            own = values.setdefault(int(table.worker[row]), np.full(len(parts), np.nan))
            own[parts.index(table.question[row])] = table.value[row]
        return values

    def text(k: int, values: Floats) -> str:
        return whole.show(w[k], values, table.documents, contents[item[k]])

    def agreed_line(k: int) -> tuple[object, ...]:
        given = np.array(list(by_worker(k).values()))
        middle = np.sort(given, axis=0)[(np.isfinite(given).sum(axis=0) - 1) // 2, np.arange(given.shape[1])]
        value = whole.export(w[k], middle, table.documents)
        return insight.snapshot.items.keys[item[k]], whole.names[w[k]], value, text(k, middle), len(given)

    workers = np.unique(table.worker)
    answers = [{worker: text(k, values) for worker, values in by_worker(k).items()} for k in disputed.tolist()]
    index = [insight.snapshot.items.keys[item[disputed]], whole.names[w[disputed]]]
    return PilotResult(
        pd.DataFrame(
            {
                "question": whole.names,
                "n_agreed": np.bincount(w[agreed], minlength=len(whole)),
                "n_disputed": np.bincount(w[disputed], minlength=len(whole)),
                "agreement": 1 - pairs.disagreement(question, len(whole)),
                "alpha": alphas(table, everyone, tolerances, whole),
            }
        ),
        _labels(insight, table, part_pairs),
        pd.DataFrame(
            [[line.get(worker, "") for worker in workers.tolist()] for line in answers],
            pd.MultiIndex.from_arrays(index, names=["item", "question"]),
            insight.worker_names[workers],
        ),
        pd.DataFrame(map(agreed_line, agreed.tolist()), columns=["item", "question", "value", "text", "n_answers"]),
        [whole.tasks(item[[k]], w[k]) for k in disputed],
        [whole.tasks(item[[k]], w[k]) for k in agreed],
    )


def _labels(insight: Insight, table: AnswerTable, pairs: AnswerPairs) -> pd.DataFrame:
    """A label's agreement is the chance that a second worker gives it where one has."""
    index = LabelIndex(insight)
    label = index.of(table.task, table.value)
    one, other = (label[np.concatenate(rows)] for rows in ((pairs.first, pairs.second), (pairs.second, pairs.first)))
    weight, differ = np.tile(pairs.weight, 2), np.tile(pairs.differ, 2)
    names = np.full(index.size + 1, "", object)
    names[index.shown] = index.names["label"]
    couples = pd.DataFrame({"one": one[differ], "other": other[differ]}).value_counts().reset_index()
    commonest, confused = couples.drop_duplicates("one"), np.full(index.size + 1, "", object)
    confused[commonest["one"]] = names[commonest["other"]]
    return pd.DataFrame(
        {
            **index.names,
            "n_answers": index.total(label).astype(int),
            "agreement": ratio(index.total(one, weight * ~differ), index.total(one, weight)),
            "confused_with": confused[index.shown],
        }
    )
