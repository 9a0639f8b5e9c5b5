"""Simulated workers who draw boxes on simulated scenes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.questions import Question

QUESTION = Question("things", "boxes", ("car", "bus", "person"))


@dataclass(frozen=True)
class Drawer:
    miss: float = 0.03
    invent: float = 0.01  # boxes per object
    mislabel: float = 0.015
    noise: float = 0.03  # of an edge, as a share of the side
    margin: float = 0.0

    def draw(self, scene, rng):
        boxes = []
        for box, hardness in scene:
            if rng.random() < self.miss * hardness:
                continue
            size = np.array([box["width"], box["height"]] * 2)
            edges = np.array([0, 0, *size[:2]]) + [box["x"], box["y"]] * 2
            errors = (self.noise * rng.standard_t(5, 4)).clip(-0.4, 0.4) + self.margin * np.array([-1, -1, 1, 1])
            label = rng.choice(QUESTION.labels) if rng.random() < 1.5 * self.mislabel else box["label"]
            boxes.append(_box(*(edges + size * errors), label))
        return boxes + [_random_box(rng) for _ in range(rng.poisson(self.invent * max(1, len(scene))))]


CAREFUL = Drawer()
MISSING = replace(CAREFUL, miss=0.4)
INVENTING = replace(CAREFUL, invent=0.5)
LOOSE = replace(CAREFUL, noise=0.1, margin=0.08)


def _box(left, top, right, bottom, label):
    numbers = (round(float(number), 1) for number in (left, top, right - left, bottom - top))
    return dict(zip(("x", "y", "width", "height"), numbers, strict=True)) | {"label": str(label)}


def _random_box(rng):
    corner = rng.uniform(20, 700, 2)
    return _box(*corner, *(corner + rng.lognormal(4.4, 0.4, 2)), QUESTION.labels[rng.integers(3)])


def simulate(team, n_items, depth, mean_count=4, seed=0):
    """The answers, by workers named w0, w1 and so on, and the true values by item."""
    rng = np.random.default_rng(seed)
    rows, truth = [], {}
    for item in map(str, range(n_items)):
        scene = [(_random_box(rng), rng.lognormal(-0.3, 0.8)) for _ in range(rng.poisson(mean_count))]
        truth[item] = [box for box, _ in scene]
        for w in rng.choice(len(team), depth, replace=False):
            rows.append((item, QUESTION.name, f"w{w}", team[w].draw(scene, rng)))
    return pd.DataFrame(rows, columns=["item", "question", "worker", "value"]), pd.Series(truth)
