"""The tables of workers, flags, answers, questions and items."""

import math

import numpy as np

from tcrowd_desktop.analytics.figures import Insight, statuses
from tcrowd_desktop.analytics.questions import misses
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH
from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.domain.columns import TableColumn, percent
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.table import AnswerTable, Pairs

DISAGREEMENT = "The chance that two answers to one task differ by more than the question's tolerance."
RIGHT_ON_GOLD = "Of the single answers to gold tasks, those that are right."
_ACCURACY = "The share of results that are right, with its 95% interval, as spot checks measure it."
_CONFIDENCE = "The mean over its results that come from answers; gold, decisions and spot checks are left out."


def interval_text(low: float, high: float) -> str:
    """With a decimal where whole percentages would make the ends look alike."""
    if percent(low) == percent(high) and high < 0.9995:
        return f"{low:.1%} to {high:.1%}"
    return f"{percent(low)} to {percent(high)}"


def share_text(share: float, low: float, high: float) -> str:
    """With its interval in brackets, rounded outwards."""
    return f"{percent(share)} ({math.floor(100 * low + 1e-9)}–{math.ceil(100 * high - 1e-9)})"


def _share(values: np.ndarray) -> Floats:
    return values / (np.nanmax(values, initial=0) or 1)


def _padded(values: np.ndarray, count: int, blank: object = np.nan) -> np.ndarray:
    return np.concatenate([values, np.full(count - len(values), blank, values.dtype)])


def worker_columns(snapshot: Snapshot, insight: Insight | None) -> list[TableColumn]:
    """Quick once `insight.workers` is known. `insight` may be some answers and workers behind `snapshot`."""
    count, whole = len(snapshot.workers), WholeQuestions(snapshot.answers)

    def tally(of: AnswerTable | Pairs) -> Ints:
        return np.bincount(
            of.worker[whole.once(of.task, of.worker)] if whole.is_split.any() else of.worker, minlength=count
        )

    answers = tally(snapshot.answers)

    def figure(name: str, only_rated: bool = False) -> Floats:
        if insight is None:
            return np.full(count, np.nan)
        return _padded(np.where(insight.rated | (not only_rated), insight.workers[name], np.nan), count)

    quality, low, high = (figure(name, only_rated=True) for name in ("quality", "low", "high"))
    gold, n_gold, seconds, cost = map(figure, ("gold_accuracy", "n_gold", "seconds_per_item", "cost"))
    flags = _padded(insight.workers["flags"].to_numpy(object) if insight else np.zeros(0, object), count, "")
    thin = (figure("n_checked") < ENOUGH) & (answers > 0)
    firm_gold = np.where(n_gold >= ENOUGH, gold, np.nan)

    def interval(row: int) -> str:
        return "too early" if thin[row] else "" if np.isnan(low[row]) else interval_text(low[row], high[row])

    def on_gold(row: int) -> str:
        return f"{gold[row] * n_gold[row]:,.0f} of {n_gold[row]:,.0f}" if n_gold[row] > 0 else ""

    about = f"The chance that an answer is right. It is shown once {ENOUGH} answers could be compared."
    return [
        TableColumn("Worker", snapshot.worker_names if insight is None or insight.aliases is None else insight.aliases),
        TableColumn("Quality", quality, percent, about, bar=quality),
        TableColumn("Likely range", low, tooltip="Holds the true quality 19 times in 20.", text=interval),
        TableColumn("Right on gold", firm_gold, tooltip=RIGHT_ON_GOLD, bar=firm_gold, text=on_gold),
        TableColumn(
            "Flags",
            np.array([text or None for text in flags], object),
            tooltip="Likely faults.",
            shade=0.4 * (flags != ""),
        ),
        TableColumn("Answers", answers, bar=_share(answers)),
        TableColumn("Sec./item", seconds, "{:,.1f}".format, "The median time spent on an item."),
        TableColumn("Skips", tally(snapshot.skips), tooltip="Tasks that were skipped."),
        TableColumn("Cost", cost, "{:,.2f}".format, "The cost of the answers at the worker's rate of today."),
        TableColumn("Open", tally(snapshot.pending), tooltip="Tasks waiting for an answer."),
        TableColumn("Status", statuses(snapshot)),
    ]


def flag_columns(insight: Insight) -> list[TableColumn]:
    flags = insight.diagnostics.flags
    titles = [insight.flag_title(flag) for flag in flags]
    return [
        TableColumn("Worker", insight.worker_names[[flag.worker for flag in flags]]),
        TableColumn("Flag", np.array([title[0].upper() + title[1:] for title in titles], object)),
        TableColumn("Evidence", np.array([flag.reason for flag in flags], object)),
    ]


def likeliest_wrong_first(refs: References, rows: Ints) -> Ints:
    """Of these answers: the wrong ones by how sure the reference is and then by how far off, then the rest."""
    return rows[np.lexsort((-np.abs(misses(refs, rows)), -refs.sure[rows].round(2), ~refs.wrong[rows]))]


def answer_columns(insight: Insight, rows: Ints) -> list[TableColumn]:
    table, refs, keys = insight.table, insight.references, insight.snapshot.items.keys
    item, question, task = table.item[rows], refs.question[rows], table.task[rows]
    is_known, is_checked = ~np.isnan(table.fixed[task]), np.isin(task, table.spot_checks.task)
    sure, gold = np.where(refs.compared[rows], refs.sure[rows], np.nan), refs.on_gold[rows]

    contents = insight.whole.contents(task)

    def shown(row: int, reference: bool = False) -> str:
        return insight.answer_text(rows[row], contents[item[row]], reference)

    def source(row: int) -> str:
        if is_known[row]:
            return "gold" if gold[row] else "your spot check" if is_checked[row] else "your decision"
        return "" if np.isnan(sure[row]) else f"the others, {percent(min(sure[row], 0.999))} sure"

    judged_by = "The gold, decision or spot check or, without one, what the other workers' answers point to."
    return [
        TableColumn("Item", item, text=lambda row: keys[item[row]]),
        TableColumn("Question", question, text=lambda row: insight.whole.names[question[row]]),
        TableColumn("Answer", table.value[rows], text=shown, shade=0.4 * refs.wrong[rows]),
        TableColumn("Reference", refs.value[rows], tooltip=judged_by, text=lambda row: shown(row, reference=True)),
        TableColumn("From", sure, text=source),
    ]


def question_columns(snapshot: Snapshot, insight: Insight | None) -> list[TableColumn]:
    """Quick once `insight.questions` is known."""
    whole = WholeQuestions(snapshot.answers)
    count = len(whole)
    accuracy = [insight.accuracy(w) for w in range(len(insight.whole))] if insight else []
    disagreement, alpha, compared, confidence, gold, answers, skips = (
        _padded(insight.questions[name].to_numpy(float) if insight else np.zeros(0), count)
        for name in ("disagreement", "alpha", "n_compared", "confidence", "gold_accuracy", "n_answers", "skips")
    )

    def measured(row: int) -> str:
        if row >= len(accuracy) or not accuracy[row].n_checks:
            return "unchecked" if row < len(accuracy) else ""
        return share_text(accuracy[row].value, accuracy[row].low, accuracy[row].high)

    def agreement(row: int) -> str:
        if np.isnan(alpha[row]):
            return "" if np.isnan(compared[row]) else "undefined"
        verdict = "reliable" if alpha[row] >= 0.8 else "tentative" if alpha[row] >= 0.667 else "low"
        return f"{alpha[row]:z.2f}, {verdict if compared[row] >= ENOUGH else 'too early'}"

    about_alpha = (
        "Krippendorff's alpha: 1 is full agreement and 0 is chance. It is undefined until a task has two answers, "
        "and while all answers are the same."
    )
    return [
        TableColumn("Question", whole.names),
        TableColumn("Kind", np.array([str(question.kind) for question in whole.questions], object)),
        TableColumn(
            "Accuracy", _padded(np.array([each.value for each in accuracy]), count), tooltip=_ACCURACY, text=measured
        ),
        TableColumn("Answers", answers, "{:,.0f}".format),
        TableColumn("Disagreement", disagreement, percent, DISAGREEMENT, bar=disagreement),
        TableColumn("Agreement (alpha)", alpha, tooltip=about_alpha, text=agreement),
        TableColumn("Confidence", confidence, percent, _CONFIDENCE, bar=confidence),
        TableColumn("Right on gold", gold, percent, RIGHT_ON_GOLD, bar=gold),
        TableColumn("Skips", skips, "{:,.0f}".format),
    ]


def item_columns(insight: Insight) -> list[TableColumn]:
    items, figures = insight.snapshot.items, insight.items
    difficulty, confidence = figures["difficulty"].to_numpy(), figures["confidence"].to_numpy()
    about = f"{DISAGREEMENT} With few answers it stays near the project's average."
    groups = [TableColumn("Group", items.group, text=lambda row: items.group_names[items.group[row]])]
    return [
        TableColumn("Item", np.arange(len(items.keys)), text=lambda row: items.keys[row]),
        TableColumn("Difficulty", difficulty, percent, about, bar=difficulty),
        TableColumn("Confidence", confidence, percent, _CONFIDENCE, bar=confidence),
        TableColumn("Answers", figures["n_answers"].to_numpy()),
        TableColumn("Skips", figures["skips"].to_numpy()),
        *(groups if len(items.group_names) > 1 else []),
    ]
