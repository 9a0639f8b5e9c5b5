"""The accuracy of inference: python -m tests.benchmarks.accuracy FOLDER [sets|checks|teams|parts]

FOLDER holds one folder per public answer set, each with answers.csv, truth.csv and questions.csv.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from tcrowd_desktop import infer
from tcrowd_desktop.kinds.constants import CONSTANTS
from tests import ordinary

TASK = ["item", "question"]
NEVER = 1e9
WITHOUT = {  # each part of the default model, and the constants that switch it off
    "confusion matrices": {"confusion_strengths": (NEVER,), "confusion_strength": NEVER},
    "a strength per worker": {"confusion_strengths": (CONSTANTS.confusion_strength,)},
    "the start from pairs": {"moment_prior": NEVER},
    "the share of a plain vote": {"vote_share": 0},
    "standing answers": {"least_standing": 1},
    "shared votes for copiers": {"copier_ratio": 0},
    "tempering": {"redundancy": (0, 0), "redundancy_per_label": 0},
    "shared error": {"most_shared_error": 1e-3, "shared_variance": 0},
    "copied numbers": {"exact_agreement": NEVER},
    "proportional errors": {"proportional_slope": NEVER},
    "offsets": {"likely_offset": NEVER},
    "gross errors": {"gross_error": NEVER, "heavy_tails": NEVER},
    "shrunk variances": {"variance_shrinkage": (0, 0)},
    "the prior from other numbers": {"prior_answers": 1e-3},
}


def read_sets(folder):
    return {
        path.parent.name: [
            pd.read_csv(path.with_stem(name), dtype=str, keep_default_na=False)
            for name in ("answers", "truth", "questions")
        ]
        for path in sorted(Path(folder).glob("*/truth.csv"))
    }


def of_kind(sets, kind):
    """Each set's answers, truth and kinds. A set of labels must have one question and 100 known tasks."""
    for name, (answers, truth, questions) in sets.items():
        kinds = dict(zip(questions["question"], questions["kind"], strict=True))
        truth = truth[truth["question"].map(kinds) == kind].merge(answers[TASK].drop_duplicates())
        if len(truth) >= 100 and (kind == "continuous" or len(kinds) == 1):
            yield name, answers, truth.set_index(TASK)["value"], kinds


def thinned(answers, depth, seed=0):
    return answers.sample(frac=1, random_state=seed).groupby(TASK).head(depth)


def label_figures(tasks, truth):
    tasks = tasks.set_index(TASK).reindex(truth.index)
    right, confidence = tasks["value"] == truth, tasks["confidence"]
    gaps, settled = (confidence - right).groupby((10 * confidence).astype(int).clip(upper=9)).sum(), confidence >= 0.95
    found = {"error": 1 - right.mean(), "calibration": gaps.abs().sum() / len(truth), "settled": settled.mean()}
    return 100 * pd.Series(found | {"overclaimed": max((settled & ~right).mean() - 0.05 * settled.mean(), 0)})


def number_figures(answers, truth, kinds):
    truth, tasks = truth.astype(float), infer(answers, kinds).tasks.set_index(TASK).reindex(truth.index)
    given = answers[answers["question"].isin(truth.index.unique("question"))].astype({"value": float})
    spread, by_task = given.groupby("question")["value"].std(ddof=0), given.groupby(TASK)["value"]
    ours, *plain = (
        (((values.reindex(truth.index) - truth) ** 2).groupby("question").mean() ** 0.5 / spread).mean()
        for values in (tasks["value"].astype(float), by_task.mean(), by_task.median())
    )
    covered = truth.between(tasks["low"].astype(float), tasks["high"].astype(float)).mean()
    return pd.Series({"mnad": ours, "ratio": ours / min(plain), "covered": 100 * covered})


def labels(sets, method=None):
    cases = of_kind(sets, "categorical")
    return pd.DataFrame(
        {name: label_figures(infer(a, kinds, method).tasks, truth) for name, a, truth, kinds in cases}
    ).T


def numbers(sets, depth=1000):
    cases = of_kind(sets, "continuous")
    return pd.DataFrame({name: number_figures(thinned(a, depth), truth, kinds) for name, a, truth, kinds in cases}).T


def whole_sets(sets):
    table = labels(sets).assign(
        **{method: labels(sets, method)["error"] for method in ("majority", "dawid_skene", "tcrowd")}
    )
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1).to_string())
    return numbers(sets)


def checks(sets):
    """Five answers per task, before and after 60 spot checks, on the other tasks; means of five draws."""
    lines = []
    for name, answers, truth, kinds in of_kind(sets, "categorical"):
        for seed in range(5) if len(truth) >= 250 else ():
            given = thinned(answers, 5, seed).merge(truth.index.to_frame(index=False))
            drawn = truth[truth.isin(given["value"])].sample(60, random_state=seed)
            after, rest = infer(given, kinds, spot_checks=drawn.reset_index()), truth.drop(drawn.index)
            line, (stated,) = label_figures(after.tasks, rest), after.accuracy.itertuples()
            real = 1 - line["error"] / 100 * len(rest) / len(truth)
            line["held"], line["width"] = 100 * (stated.low <= real <= stated.high), 100 * (stated.high - stated.low)
            lines.append(
                pd.concat([label_figures(infer(given, kinds).tasks, rest).add_suffix(" before"), line]).rename(name)
            )
    table = pd.DataFrame(lines).groupby(level=0).mean()
    return pd.concat([table, table.mean().to_frame("mean").T])


def teams(sets=None, n_items=600, seeds=range(100, 108)):
    return pd.DataFrame({make.__name__: ordinary.score(make, n_items, seeds).mean() for make in ordinary.MAKERS}).T


def parts(sets):
    """The default model without one part at a time."""
    lines = {}
    for name, constants in {"nothing": {}, **WITHOUT}.items():
        with patch.dict(vars(CONSTANTS), constants):
            public, small = labels(sets).mean(), teams(n_items=300, seeds=range(100, 104))
            deep, shallow = numbers(sets), numbers(sets, 2)
        lines[name] = {
            **public[["error", "calibration"]],
            "ratio": np.exp(np.log(deep["ratio"].clip(lower=0.6)).mean()),
            "ratio at two": np.exp(np.log(shallow["ratio"].clip(lower=0.6)).mean()),
            "covered": deep["covered"].mean(),
            "teams' error": small["error"].mean(),
            "worst excess": small["excess"].max(),
        }
    return pd.DataFrame(lines).T


if __name__ == "__main__":
    measures = {"sets": whole_sets, "checks": checks, "teams": teams, "parts": parts}
    print(measures[sys.argv[2] if sys.argv[2:] else "sets"](read_sets(sys.argv[1])).round(3).to_string())
