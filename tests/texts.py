"""Simulated teams whose items have text."""

import numpy as np
import pandas as pd


def texts(rng, topic, cues=4):
    """A few words of each item's topic, among words that mean nothing."""
    words = (
        [f"t{k}w{w}" for w in rng.integers(15, size=cues)] + [f"x{w}" for w in rng.integers(200, size=6)] for k in topic
    )
    return pd.DataFrame({"item": np.arange(len(topic)), "text": [" ".join(each) for each in words]})


def spoiled(rng, truth, share, count):
    return np.where(rng.random(truth.shape) < share, (truth + rng.integers(1, count, truth.shape)) % count, truth)


def answers(rng, given, overlap):
    worker, item = np.nonzero(rng.random(given.shape).argsort(axis=0) < overlap)
    return pd.DataFrame({"item": item, "question": "q", "worker": worker, "value": given[worker, item]})


def team(seed, error, overlap, size=800, count=3):
    rng = np.random.default_rng(seed)
    truth = rng.integers(count, size=size)
    depth = rng.choice(overlap, size)
    return rng, truth, answers(rng, spoiled(rng, np.tile(truth, (5, 1)), error, count), depth)
