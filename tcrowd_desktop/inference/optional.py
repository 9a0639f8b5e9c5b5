"""Optional questions, for any method: whether the question applies is inferred as a yes/no question of its own, and
its value from the answers that give one."""

from dataclasses import dataclass, replace

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, no_ints, places_in
from tcrowd_desktop.domain.likelihood import Posterior
from tcrowd_desktop.domain.questions import NOT_APPLICABLE, Question
from tcrowd_desktop.domain.table import Accepted, AnswerTable, Known, SpotChecks
from tcrowd_desktop.domain.tasks import TaskIndex
from tcrowd_desktop.kinds.discrete import DiscretePosterior

_OPTIONS = 3  # for look-ahead: the value, "not applicable", and any other


@dataclass(frozen=True, eq=False, kw_only=True)
class OptionalPosterior(DiscretePosterior):
    applicable: Floats  # per item: the chance that the question applies
    if_applicable: Posterior
    gate: Posterior  # of the yes/no question whether it applies

    def updated(self, items: Ints, newer: OptionalPosterior) -> OptionalPosterior:
        inner = self.if_applicable.updated(items, newer.if_applicable)
        return replace(super().updated(items, newer), if_applicable=inner, gate=self.gate.updated(items, newer.gate))


def expanded(table: AnswerTable) -> AnswerTable:
    """The table without "not applicable", and with a further yes/no question for each optional one."""
    optional = np.flatnonzero([question.optional for question in table.questions])
    gates = [Question(f"{table.questions[q].name} applies", labels=("no", "yes")) for q in optional]
    questions = (*(replace(question, optional=False, only_if={}) for question in table.questions), *gates)
    wider, gate = TaskIndex(table.n_items, len(questions)), places_in(optional, table.n_questions)

    def split(task: Ints, value: Floats, other: np.ndarray) -> tuple[Ints, Floats, np.ndarray]:
        item, question = table.tasks.split(task)
        valued, gated = value != NOT_APPLICABLE, gate[question] >= 0
        tasks = wider.task(item[valued], question[valued]), wider.task(item, table.n_questions + gate[question])[gated]
        return np.concatenate(tasks), np.append(value[valued], valued[gated]), np.append(other[valued], other[gated])

    task, value, worker = split(table.task, table.value, table.worker)
    known, checks = table.known, table.spot_checks
    return replace(
        table,
        questions=questions,
        task=task,
        worker=worker,
        value=value,
        known=Known(*split(known.task, known.value, known.is_gold)),
        spot_checks=SpotChecks(*split(checks.task, checks.value, checks.in_sample)),
        suggested=no_ints(),
        accepted=Accepted(),
    )


def expanded_posteriors(posteriors: tuple[Posterior, ...]) -> tuple[Posterior, ...]:
    """The reverse of `collapsed`."""
    gates = [each.gate for each in posteriors if isinstance(each, OptionalPosterior)]
    return (*(each.if_applicable if isinstance(each, OptionalPosterior) else each for each in posteriors), *gates)


def collapsed(table: AnswerTable, posteriors: tuple[Posterior, ...]) -> tuple[Posterior, ...]:
    """The posteriors of `table`, from those of its expanded form."""
    gates = iter(posteriors[table.n_questions :])
    pairs = zip(table.questions, posteriors, strict=False)
    return tuple(_combined(posterior, next(gates)) if question.optional else posterior for question, posterior in pairs)


def _combined(inner: Posterior, gate: Posterior) -> OptionalPosterior:
    applicable = np.where(gate.value == 1, gate.confidence, 1 - gate.confidence)
    absent = (gate.value == 0) | (inner.effective_n == 0)
    with_value = applicable * inner.confidence
    confidence = np.where(absent, 1 - applicable, with_value) * (gate.effective_n > 0)
    first = np.maximum(np.maximum(with_value, 1 - applicable), 1 / _OPTIONS)

    def accuracy(workers: Ints, items: Ints) -> Floats:
        of_value = np.where(absent[items], 1, inner.accuracy(workers, items))
        return (gate.accuracy(workers, items) * of_value).clip(min=0.5)

    return OptionalPosterior(
        value=np.where(absent, NOT_APPLICABLE, inner.value),
        confidence=confidence,
        low=np.where(absent, np.nan, inner.low),
        high=np.where(absent, np.nan, inner.high),
        tied=gate.tied | (inner.tied & ~absent),
        effective_n=gate.effective_n,
        tolerance=inner.tolerance,
        first=first,
        second=np.clip(np.minimum(with_value, 1 - applicable), (1 - first) / (_OPTIONS - 1), 1 - first),
        n_options=_OPTIONS,
        answer_accuracy=accuracy,
        applicable=applicable,
        if_applicable=inner,
        gate=gate,
    )
