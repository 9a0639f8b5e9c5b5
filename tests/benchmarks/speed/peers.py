"""`infer` beside crowd-kit on the same frame, each method to its own default convergence."""

from functools import partial
from importlib.util import find_spec

import numpy as np

from tcrowd_desktop import infer
from tests.benchmarks.speed.measuring import timed

_MOST_FOR_GLAD = 100_000  # crowd-kit's takes minutes past it


def run(case):
    if case.has_documents or case.shape == "optional":
        print("  only labels and numbers are compared here")
        return
    (answers, truth), questions = case.generate(), case.questions
    kinds = {q: question.kind for q, question in enumerate(questions)}
    is_label = np.resize([bool(question.labels) for question in questions], len(truth))

    def error(values):
        return f"{(values.sort_index().to_numpy(float) != truth)[is_label].mean():.2%} of labels wrong"

    def ours(method):
        return infer(answers, kinds, method).tasks["value"]

    for method in (None, "majority", "dawid_skene", "glad") if is_label.all() else (None,):
        timed(method or "default", partial(ours, method), error, repeats=3)
    if len(questions) > 1 or len(questions[0].labels) > 100:
        print("  crowd-kit takes one question, and its tables grow with the square of the labels")
    elif find_spec("crowdkit") is None:
        print("  crowd-kit is not installed; `uv run --group benchmark` adds it")
    else:
        from crowdkit.aggregation import GLAD, DawidSkene

        frame = answers.rename(columns={"item": "task", "value": "label"})
        timed("crowd-kit's Dawid-Skene", lambda: DawidSkene().fit_predict(frame), error, repeats=3)
        if case.answers <= _MOST_FOR_GLAD:
            timed("crowd-kit's GLAD", lambda: GLAD().fit_predict(frame), error)
