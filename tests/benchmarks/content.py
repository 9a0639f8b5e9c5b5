"""What the items' text is worth: python -m tests.benchmarks.content MEASURE [FOLDER] [--embeddings MODEL]

FOLDER is as for `accuracy`; its sets of labels that have an items.csv are used. `cleanlab` needs that package.
"""

import argparse
import resource
import tempfile
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from tcrowd_desktop import Project
from tcrowd_desktop.assignment.context import PolicyContext
from tcrowd_desktop.assignment.ranking import rank
from tcrowd_desktop.domain.table import AnswerTable
from tcrowd_desktop.inference.content.embedding import Embedder
from tcrowd_desktop.inference.content.features import Features, extract, text_of
from tcrowd_desktop.inference.content.learning import learn
from tcrowd_desktop.inference.methods import fit
from tcrowd_desktop.project.frames import to_table
from tcrowd_desktop.project.verbs.accepting import USUAL_CONFIDENCE

SEEDS = range(3)
STEP = 0.05  # answers per task in a round of the replay


@dataclass
class TextSet:
    name: str
    table: AnswerTable
    truth: np.ndarray
    features: Features

    def error(self, value, among=True):
        scored = ~np.isnan(self.truth) & among
        return 100 * np.mean(value[scored] != self.truth[scored])

    def shuffled(self, seed):
        """The table, and each answer's place in its task."""
        table = self.table.where(np.random.default_rng(seed).permutation(len(self.table)))
        return table, pd.Series(table.task).groupby(table.task).cumcount().to_numpy()

    def thinned(self, depth, seed):
        table, place = self.shuffled(seed)
        return table.where(place < depth)

    def aided(self, table):
        estimate = fit(table)
        return estimate.with_evidence(learn(estimate, self.features))

    @cached_property
    def matrix(self):
        """The same features, for another classifier."""
        return sparse.hstack([self.features.weighted_terms, *map(sparse.csr_array, self.features.blocks)], "csr")


def read_sets(folder, embed):
    for path in sorted(folder.glob("*/items.csv")):
        questions, answers, truth, items = (
            pd.read_csv(path.with_stem(name), dtype=str, keep_default_na=False)
            for name in ("questions", "answers", "truth", "items")
        )
        if list(questions.kind) == ["categorical"]:
            table, names = to_table(answers, {questions.question[0]: "categorical"}, items=items)
            known = truth.set_index("item").value.reindex(names.items)
            truth = known.map({label: k for k, label in enumerate(names.labels[0])}).to_numpy(float)
            content = table.content(np.arange(table.n_items))
            features = extract(content)
            if embed:
                features = features.with_vectors(embed([*map(text_of, content)]), of_media=False)
            yield TextSet(path.parent.name, table, truth, features)


def errors(data):
    """The error with text over that without, by answers per task; the error on unanswered items; and the error among
    the tasks that are settled at one or two answers, without text and with it. Errors are in percent."""
    line, settled = {}, {"settled_wrong_before": [], "settled_wrong": []}
    for depth in (1, 2, 3, 5):
        tables = [data.thinned(depth, seed) for seed in SEEDS]
        pairs = [(fit(table), data.aided(table)) for table in tables]
        before, after = (sum(data.error(pair[k].value) for pair in pairs) for k in (0, 1))
        line[depth] = after / before
        for pair in pairs if depth < 3 else ():
            for found, estimate in zip(settled.values(), pair, strict=True):
                found += list((estimate.value != data.truth)[(estimate.confidence >= 0.95) & ~np.isnan(data.truth)])
    answered = np.random.default_rng(0).random(data.table.n_items) < 0.3
    table = data.thinned(2, 0)
    line["unanswered"] = data.error(data.aided(table.where(answered[table.item])).predictions[0], ~answered)
    return line | {name: 100 * np.mean(found or [np.nan]) for name, found in settled.items()}


def cleanlab_inputs(data, table):
    """As its documentation advises: a classifier on the majority vote, with predictions out of sample."""
    from cleanlab.multiannotator import get_majority_vote_label
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    given = pd.DataFrame({"item": table.item, "worker": table.worker, "value": table.value})
    given = given.pivot(index="item", columns="worker", values="value")
    vote, classifier = get_majority_vote_label(given, verbose=False), LogisticRegression(C=3, max_iter=300)
    known = cross_val_predict(classifier, data.matrix[given.index], vote, cv=5, method="predict_proba")
    return given, known, classifier.fit(data.matrix[given.index], vote).predict_proba(data.matrix)


def crowdlab(given, known):
    from cleanlab.multiannotator import get_label_quality_multiannotator

    if given.count(axis=1).max() == 1:  # it refuses answers without any overlap
        return given.max(axis=1).to_numpy()
    stats = {"return_annotator_stats": False, "return_detailed_quality": False, "verbose": False}
    found = get_label_quality_multiannotator(given, known, **stats)
    return found["label_quality"]["consensus_label"].to_numpy(float)


def our_round(data, table):
    """The results, with predictions for unanswered tasks, and the tasks in the order in which they are handed out.
    Confident predictions are taken as accepted, and so come last."""
    estimate = data.aided(table)
    value, confidence = estimate.predictions
    order = rank(PolicyContext(table, estimate), table.n_workers).tasks
    accepted = np.isnan(estimate.value) & (confidence >= USUAL_CONFIDENCE)
    return np.where(np.isnan(estimate.value), value, estimate.value), order[np.argsort(accepted[order], kind="stable")]


def activelab_round(data, table):
    from cleanlab.multiannotator import get_active_learning_scores

    given, known, predicted = cleanlab_inputs(data, table)
    value, score = predicted.argmax(axis=1).astype(float), np.empty(table.n_items)
    unanswered = np.flatnonzero(table.answers_per_task == 0)
    value[given.index] = crowdlab(given, known)
    with redirect_stdout(None):
        scores = get_active_learning_scores(given, known, predicted[unanswered] if len(unanswered) else None)
    score[given.index], score[unanswered] = scores
    return value, np.argsort(score, kind="stable")


def replayed(data, seed, one_round, until, step=STEP):
    """The error by answers per task. A fifth of the items start with an answer, and each round the first tasks in
    the order get their next recorded one."""
    (table, place), found = data.shuffled(seed), {}
    depth = (np.random.default_rng(seed).random(table.n_items) < 0.2).astype(int)
    for spent in np.arange(0.2, until + step / 2, step).round(2):
        value, order = one_round(data, table.where(place < depth[table.item]))
        found[spent] = data.error(value)
        depth[order[(depth < table.answers_per_task)[order]][: round((spent + step) * len(depth)) - depth.sum()]] += 1
    return pd.Series(found)


def majority_of_three(data):
    return np.mean([data.error(fit(data.thinned(3, seed), "majority").value) for seed in range(20)])


def replay(data):
    curve = pd.concat([replayed(data, seed, our_round, 1.3) for seed in range(5)], axis=1).mean(axis=1)
    target = majority_of_three(data)
    return {"majority_of_three": target, "matched_at": curve.index[curve <= target].min(), **curve[::2]}


def cleanlab(data):
    """The error at a fixed number of answers per task, and when each method hands out up to 0.6, 1 and 1.6 per task."""
    line = {}
    for depth in (2, 3, 5):
        table = data.thinned(depth, 0)
        line[f"ours {depth}"] = data.error(data.aided(table).value)
        line[f"CROWDLAB {depth}"] = data.error(crowdlab(*cleanlab_inputs(data, table)[:2]))
    for name, one_round in (("ours, active", our_round), ("ActiveLab", activelab_round)):
        curve = replayed(data, 0, one_round, 1.6, 0.2)
        line |= {f"{name} {spent}": curve[spent] for spent in (0.6, 1.0, 1.6)}
    return line


def speed(size=100_000, n_labels=10):
    """Generated texts of about 60 words from a vocabulary of 50,000; half of them have two answers."""
    rng = np.random.default_rng(0)
    truth, words = rng.integers(n_labels, size=size), np.array([f"w{k:x}q" for k in range(50_000)], object)
    texts = [
        " ".join(
            [*words[rng.zipf(1.2, rng.integers(20, 100)) % len(words)], *words[100 + 50 * k + rng.integers(50, size=2)]]
        )
        for k in truth
    ]
    item = np.repeat(np.arange(size // 2), 2)
    value = np.where(rng.random(len(item)) < 0.85, truth[item], rng.integers(n_labels, size=len(item)))
    answers = pd.DataFrame(
        {"item": item, "worker": [f"w{k % 7}" for k in range(len(item))], "label": [f"l{k}" for k in value]}
    )
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder) / "texts.tcrowd") as project:
        project.import_items(pd.DataFrame({"item": range(size), "text": texts}))
        project.import_answers(answers)
        del texts
        steps = {
            "fit without the content model": project.fit,
            "first infer": project.infer,
            "later infer": lambda: (project.submit("w0", size - 1, {"label": "l0"}), project.infer()),
            "submit and hand-out": lambda: (
                project.submit("w1", size - 2, {"label": "l0"}),
                project.hand_out("w1", 20),
            ),
            "similar items": lambda: project.similar_items("1"),
        }
        for name, step in steps.items():
            started = time.process_time()
            step()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{name}: {time.process_time() - started:.2f} s of processor time; {peak:.2f} GB at most")


if __name__ == "__main__":
    measures = {each.__name__: each for each in (errors, replay, cleanlab)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=[*measures, "speed"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--embeddings", metavar="MODEL")
    parser.add_argument("--only", metavar="SET")
    options = parser.parse_args()
    if options.measure == "speed":
        speed()
    else:
        sets = read_sets(options.folder, options.embeddings and Embedder(options.embeddings, download=True))
        lines = {data.name: measures[options.measure](data) for data in sets if options.only in (None, data.name)}
        print(pd.DataFrame(lines).assign(mean=lambda table: table.mean(axis=1)).round(3).to_string())
