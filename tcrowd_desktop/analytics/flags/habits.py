"""Faults on one question: a favourite answer, and two labels swapped."""

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.flags.flag import P_VALUE, Fault, Flag
from tcrowd_desktop.analytics.references import References
from tcrowd_desktop.analytics.stats import ENOUGH, binomial_p, codes
from tcrowd_desktop.domain.arrays import Bools, sum_by
from tcrowd_desktop.domain.wording import quoted

_LEAST_SWAPS = 5
_LEAST_FAVOURED = 0.4  # of the tasks whose reference is another value
_ALWAYS = 0.85


def favourite_answer(refs: References, usable: Bools) -> list[Flag]:
    """One value is given on many tasks whose reference is another, far more often than colleagues do so."""
    table, (cell, size) = refs.table, refs.cells
    mistakes = np.flatnonzero(usable & refs.wrong)
    habit, n_habits = codes(cell[mistakes], table.value[mistakes])
    example = np.zeros(n_habits, int)
    example[habit] = mistakes
    hits = np.bincount(habit, minlength=n_habits)
    # A guesser's mistakes fall on all values; these fall mostly on one.
    likely = example[(hits >= 6) & (hits >= 0.7 * np.bincount(cell[mistakes], minlength=size)[cell[example]])]
    suspects = pd.Series(table.worker[likely]).groupby([table.question[likely], table.value[likely]]).agg(list)
    return [flag for (q, value), workers in suspects.items() for flag in _favouring(refs, q, value, workers)]


def _favouring(refs: References, q: int, value: float, suspects: list[int]) -> list[Flag]:
    table, question = refs.table, refs.table.questions[q]
    rows = table.by_question[q]
    given = table.value[rows] == value
    away = table.distance(table.question[rows], np.full(len(rows), value), refs.value[rows])
    telling = away > refs.tolerances[q].at(refs.value[rows]) if table.numeric[q] else away > refs.tolerances[q].absolute
    if table.labelled[q] and question.codec.ordered and len(question.labels) > 3:
        telling = away > 1  # the next step on a scale is a rating bias
    parts = (telling, telling & given, given, np.ones(len(rows), bool))
    tries, hits, uses, total = (sum_by(table.worker[rows], part, table.n_workers) for part in parts)
    rate, flags = (hits + 0.5) / (tries + 2), []
    for k in suspects:
        if not (tries[k] and hits[k] >= _LEAST_FAVOURED * tries[k]):
            continue
        # Against the better colleagues, so that two lazy workers of three do not excuse each other. Rare labels are
        # often missed by everybody, and that is no habit of this worker's.
        peers = np.flatnonzero((tries >= min(ENOUGH, tries[k] / 4)) & (np.arange(table.n_workers) != k))
        usual = float(np.quantile(rate[peers], 0.4, method="lower")) if len(peers) else 0.25
        always = uses[k] >= _ALWAYS * total[k] and hits[k] >= 0.8 * tries[k]
        expected = max(usual, 0.25) if always else min(max(usual + 0.15, 0.25), 1)
        if binomial_p(hits[k], tries[k], expected) < P_VALUE and (always or rate[k] >= usual + 0.3):
            shown, name = quoted(question.show(value, table.documents)), quoted(question.name)
            reason = (
                f"Answered {shown} to {name} {uses[k]:,.0f} times of {total[k]:,.0f}, also on {hits[k]:,.0f} of the "
                f"{tries[k]:,.0f} tasks where the reference is another answer."
            )
            habit = f"On {name} you often answer {shown} where another answer is right."
            evidence = rows[telling & given & (table.worker[rows] == k)]
            flags.append(Flag(k, Fault.SAME_ANSWER if always else Fault.ONE_SIDED, reason, evidence, q, habit=habit))
    return flags


def swapped(refs: References, usable: Bools) -> list[Flag]:
    """Each of two labels is mostly answered as the other."""
    table, rows = refs.table, np.flatnonzero(usable & refs.on_scale & refs.table.labelled[refs.question])
    keys = ["worker", "q", "truth", "given"]
    columns = (table.worker[rows], table.question[rows], refs.value[rows].astype(int), table.value[rows].astype(int))
    entry, size = codes(refs.cells[0][rows], *columns[2:])
    example = np.zeros(size, int)
    example[entry] = np.arange(len(rows))
    counts = pd.DataFrame({key: column[example] for key, column in zip(keys, columns, strict=True)})
    counts["n"] = np.bincount(entry, minlength=size)
    counts["tries"] = counts.groupby(keys[:3])["n"].transform("sum")
    team = counts.groupby(keys[1:])["n"].transform("sum") - counts["n"]
    counts["usual"] = (team + 0.5) / (counts.groupby(keys[1:3])["n"].transform("sum") - counts["tries"] + 2)
    mostly = counts[(counts["truth"] != counts["given"]) & (counts["n"] >= 0.4 * counts["tries"])]
    both = mostly.merge(mostly, left_on=keys, right_on=["worker", "q", "given", "truth"], suffixes=("", "_back"))
    both = both[both["truth"] < both["given"]]
    hits, tries = (both[name] + both[f"{name}_back"] for name in ("n", "tries"))
    usual = ((both["usual"] * both["tries"] + both["usual_back"] * both["tries_back"]) / tries).to_numpy()
    by_guessing = 1 / table.n_labels[both["q"].to_numpy()]
    sound, guessed = binomial_p(hits, tries, np.maximum(usual, by_guessing / 2)), binomial_p(hits, tries, by_guessing)
    flags = []
    often = (hits >= _LEAST_SWAPS) & (hits >= 0.55 * tries)
    found = both.assign(hits=hits, tries=tries)[often & (sound < P_VALUE) & (guessed < 0.01)]
    for worker, q, one, other, n, of in found[[*keys, "hits", "tries"]].to_numpy().tolist():
        own, question = refs.by_worker[worker], table.questions[q]
        between = np.isin(table.value[own], (one, other)) & np.isin(refs.value[own], (one, other))
        reason = (
            f"Gave {quoted(question.labels[one])} for {quoted(question.labels[other])}, or the reverse, "
            f"on {n:,} of {of:,} such tasks of {quoted(question.name)}."
        )
        shown = own[(table.question[own] == q) & between & refs.wrong[own]]
        habit = (
            f"On {quoted(question.name)} you often give {quoted(question.labels[one])} for "
            f"{quoted(question.labels[other])}, and the reverse."
        )
        flags.append(Flag(worker, Fault.SWAPPED, reason, shown, q, habit=habit))
    return flags
