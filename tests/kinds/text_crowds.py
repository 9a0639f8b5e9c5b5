"""Simulated teams that type texts and mark spans. Each worker errs independently of the others."""

import json
import random
import string

import pandas as pd

LABELS = ("person", "place", "date")
TYPISTS = {"ann": 0.02, "bo": 0.04, "cy": 0.05, "di": 0.08, "ed": 0.2}  # the share of words that each gets wrong
# The shares of spans that each misses, invents, and gives a wrong edge or label.
MARKERS = {
    "ann": (0.03, 0.01, 0.02),
    "bo": (0.05, 0.03, 0.03),
    "misser": (0.3, 0.01, 0.03),
    "inventor": (0.03, 0.4, 0.03),
    "ed": (0.08, 0.05, 0.08),
}


def _vocabulary(rng, size, lengths):
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.choice(lengths))) for _ in range(size)]


def _frame(rows):
    return pd.DataFrame(rows, columns=["item", "worker", "value"]).assign(question="q")


def typed(n_items, depths, words=(2, 5), team=TYPISTS, vocabulary=2000, seed=0):
    """The answers, and the true text by item."""
    rng = random.Random(seed)
    known = _vocabulary(rng, vocabulary, range(3, 8))

    def slip(word):
        at = rng.randrange(len(word))
        typo = word[:at] + rng.choice(string.ascii_lowercase) + word[at + 1 :]
        return rng.choices(["", f"{word} {rng.choice(known)}", rng.choice(known), typo], [2, 1, 2, 5])[0]

    truth = {f"i{k}": " ".join(rng.choices(known, k=rng.randint(*words))) for k in range(n_items)}
    rows = [
        (item, worker, " ".join(slip(word) if rng.random() < team[worker] else word for word in text.split()))
        for item, text in truth.items()
        for worker in rng.sample(list(team), rng.choice(depths))
    ]
    return _frame([(item, worker, " ".join(text.split()) or "x") for item, worker, text in rows]), pd.Series(truth)


def marked(n_items, depths, per_text=3, team=MARKERS, nested=0.0, seed=0):
    """The answers, the true spans by item, and the items. A text is 80 words of five letters."""
    rng = random.Random(seed)
    known, rows, truth = _vocabulary(rng, 300, [5]), [], {}

    def as_json(spans):
        return json.dumps([{"start": 6 * a, "end": 6 * b - 1, "label": LABELS[k]} for a, b, k in sorted(set(spans))])

    for item in (f"i{k}" for k in range(n_items)):
        starts = [5 * k + 1 for k in range(16) if rng.random() < per_text / 16]
        real = [(a, a + rng.randint(1, 3), rng.choices(range(3), [70, 27, 3])[0]) for a in starts]
        real += [(a, a + 1, (k + 1) % 3) for a, b, k in real if b - a > 1 and rng.random() < nested]
        truth[item] = as_json(real)
        for worker in rng.sample(list(team), rng.choice(depths)):
            miss, invent, slip = team[worker]
            spans = [
                (a, b + (rng.random() < slip), (k + rng.randint(1, 2)) % 3 if rng.random() < slip else k)
                for a, b, k in real
                if rng.random() > miss
            ]
            spans += [
                (a, a + 1, rng.randrange(3)) for a in rng.sample(range(80), 10) if rng.random() < invent * per_text / 10
            ]
            rows.append((item, worker, as_json(spans)))
    items = pd.DataFrame({"item": list(truth), "text": [" ".join(rng.choices(known, k=80)) for _ in truth]})
    return _frame(rows), pd.Series(truth), items


def span_set(value):
    return {tuple(span.values()) for span in (json.loads(value) if isinstance(value, str) else value)}


def span_f1(values, truths):
    pairs = list(zip(map(span_set, values), map(span_set, truths), strict=True))
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
