"""The kinds text and spans: python -m tests.benchmarks.text_and_spans accuracy|replay|rover FOLDER, or scale KIND

FOLDER has a folder per set with answers.csv, truth.csv, questions.csv and, for spans, items.csv. `replay` and `rover`
use its set `transcripts`, and `rover` needs crowd-kit.
"""

import re
import resource
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from tcrowd_desktop import infer
from tests.kinds.text_crowds import marked, span_f1, span_set, typed

BANDS = (0, 0.5, 0.8, 0.95, 1.01)


def words(text):
    return re.findall(r"[\w']+", text.lower().replace("’", "'"))


def word_errors(values, truth):
    pairs = zip(map(words, values.reindex(truth.index)), map(words, truth), strict=True)
    return np.array([Levenshtein.distance(said, real) / max(1, len(real)) for said, real in pairs])


def read(folder):
    """Its answers, the true value by item, and its items if it has any."""
    answers, truth, items = (
        pd.read_csv(file, dtype=str, keep_default_na=False) if file.exists() else None
        for file in (folder / f"{name}.csv" for name in ("answers", "truth", "items"))
    )
    return answers.assign(question="q"), truth.set_index("item").value, items


def thinned(answers, depth, seed=0):
    return answers.sample(frac=1, random_state=seed).groupby("item").head(depth)


def merge(kind, answers, items=None):
    return infer(answers, kinds={"q": kind}, items=items).tasks.set_index("item")


def accuracy(folder):
    """The word error or F1, and by band of confidence: its share of the tasks, the confidence, and the share right."""
    sets = {
        ("text", "simulated names, 1 to 3"): (*typed(1500, (1, 2, 3), vocabulary=30_000), None),
        ("text", "simulated sentences, 1 to 3"): (*typed(1500, (1, 2, 3), words=(10, 25)), None),
        ("spans", "simulated, 1 to 3"): marked(1500, (1, 2, 3)),
        ("spans", "simulated, 3"): marked(1000, (3,)),
    }
    for file in sorted(Path(folder).glob("*/questions.csv")):
        if (kind := pd.read_csv(file).kind[0]) in ("text", "spans"):
            answers, truth, items = read(file.parent)
            sets[kind, file.parent.name] = answers, truth, items
            sets[kind, f"{file.parent.name}, 3"] = thinned(answers, 3), truth, items
    for (kind, name), (answers, truth, items) in sets.items():
        tasks = merge(kind, answers, items).reindex(truth.index)
        if kind == "text":
            errors = word_errors(tasks.value, truth)
            figure, right = f"word error {errors.mean():.2%}", errors == 0
        else:
            figure, right = f"F1 {span_f1(tasks.value, truth):.1%}", tasks.value.map(span_set) == truth.map(span_set)
        bands = tasks.assign(right=right).groupby(pd.cut(tasks.confidence, BANDS, right=False), observed=True)
        lines = (f"{len(b) / len(tasks):.0%}: {b.confidence.mean():.2f} -> {b.right.mean():.2f}" for _, b in bands)
        print(f"{kind} {name}: {figure} |", " | ".join(lines))


def replay(folder, step=0.25, most=4):
    """From one answer per task. In a round, workers arrive as often as they really worked, and each gives their
    recorded answer to their best-ranked task that nobody has taken in that round."""
    answers, truth, _ = read(Path(folder) / "transcripts")
    rng = np.random.default_rng(0)
    pool = answers.sample(frac=1, random_state=0).reset_index(drop=True)
    used, item = ~pool.duplicated("item").to_numpy(), pool["item"].to_numpy()
    recorded = pool.groupby("worker").indices
    for spent in count(1, step):
        result = infer(pool[used], kinds={"q": "text"})
        error = word_errors(result.tasks.set_index("item").value, truth).mean()
        print(f"{used.sum() / len(truth):.2f} answers per task: word error {error:.2%}", flush=True)
        if spent >= most:
            return
        queues, taken = {}, set()
        for worker in rng.permutation(pool.worker.to_numpy()):
            if worker not in queues:
                left = recorded[worker][~used[recorded[worker]]]
                queues[worker] = iter(left[np.argsort(pd.Index(result.rank(worker)["item"]).get_indexer(item[left]))])
            if (pick := next((k for k in queues[worker] if item[k] not in taken), None)) is not None:
                used[pick] = True
                taken.add(item[pick])
            if len(taken) == round(step * len(truth)):
                break


def timed(job):
    start = time.process_time()
    return job(), time.process_time() - start


def rover(folder):
    from crowdkit.aggregation import ROVER

    answers, truth, _ = read(Path(folder) / "transcripts")
    merge("text", answers.head(50))  # loads the modules
    ours = min(timed(lambda: merge("text", answers))[1] for _ in range(3))
    for name, given in (("all answers", answers), ("five per task", thinned(answers, 5))):
        theirs = given.rename(columns={"item": "task", "value": "text"})
        merged, seconds = timed(lambda theirs=theirs: ROVER(words, " ".join).fit_predict(theirs))
        print(f"ROVER, {name}: word error {word_errors(merged, truth).mean():.2%} in {seconds:.1f} s")
        if given is answers:
            print(f"T-Crowd, {name}: {ours:.2f} s, {seconds / ours:.0f} times as fast")


def scale(kind):
    """100,000 answers, each of about 18 words or 8 spans."""
    answers, _, *items = typed(33_334, (3,), words=(10, 25)) if kind == "text" else marked(33_334, (3,), per_text=8)
    _, seconds = timed(lambda: merge(kind, answers, *items))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(answers):,} answers: {seconds:.1f} s of processor time, {peak:,.0f} MB at most")


if __name__ == "__main__":
    {job.__name__: job for job in (accuracy, replay, rover, scale)}[sys.argv[1]](sys.argv[2])
