"""Drawn cards that a person can really label, and how simulated workers answer them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from tcrowd_desktop.domain.kinds import CONTINUOUS
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.simulation.demo_team import SimulatedWorker, pick

CORNERS = {"triangle": 3, "square": 4, "pentagon": 5, "hexagon": 6}
COLOURS = {"blue": "#0072b2", "orange": "#e69f00", "pink": "#e9a3cb"}
STICKERS = ("star", "ring")
QUESTIONS = (
    Question("shape", labels=tuple(CORNERS), fixed_labels=True, guidelines="The large figure: count its corners."),
    Question("colour", labels=tuple(COLOURS), fixed_labels=True, guidelines="The colour of the large figure."),
    Question("dots", CONTINUOUS, low=0, high=40, options={"whole": True}, guidelines="Count the black dots."),
    Question("bar", CONTINUOUS, low=0, high=100, unit="%", tolerance=6, guidelines="How full is the bar?"),
    Question(
        "stickers", "boxes", STICKERS, fixed_labels=True, guidelines="Draw a tight box around each star and ring."
    ),
)
_SIZE = (560, 520)
_STICKER_SLOTS = 5  # side by side, under the bar
_STICKER_TOP, _SLOT_SIDE = 404, 104
_ERROR_ODDS, _BAR_ERROR, _EDGE_ERROR = 0.13, 4.5, 1.6  # of a typical worker; the last in pixels


@dataclass(frozen=True)
class DemoCard:
    truth: dict[str, Any]
    difficulty: float  # harder cards have a smaller figure
    seed: int

    def answers(self, worker: SimulatedWorker, rng: np.random.Generator) -> dict[str, Any]:
        truth, odds = self.truth, _ERROR_ODDS * self.difficulty
        miscount = int(rng.choice([-2, -1, -1, 1, 1, 2])) if worker.errs(odds * truth["dots"] / 12, rng) else 0
        bar = truth["bar"] + _BAR_ERROR * rng.normal(worker.offset, math.sqrt(worker.clumsiness * self.difficulty))
        stickers = [box for box in truth["stickers"] if not worker.errs(0.6 * odds * (1 - worker.invents), rng)]
        if worker.errs(odds * worker.invents, rng):
            stickers.append(_sticker(rng.integers(_STICKER_SLOTS), rng) | {"y": int(rng.integers(20, 300))})
        return {
            "shape": worker.label(truth["shape"], tuple(CORNERS), odds, rng),
            "colour": worker.label(truth["colour"], tuple(COLOURS), odds, rng),
            "dots": truth["dots"] + miscount,
            "bar": int(np.clip(round(bar), 0, 100)),
            "stickers": [_as_drawn(box, worker, rng) for box in stickers],
        }


def _as_drawn(box: dict[str, Any], worker: SimulatedWorker, rng: np.random.Generator) -> dict[str, Any]:
    margins = _EDGE_ERROR * rng.normal(worker.offset, math.sqrt(worker.clumsiness), 4)
    left, top, right, bottom = margins.clip(-12, 12).round().astype(int).tolist()
    place = {"x": box["x"] - left, "y": box["y"] - top}
    size = {"width": box["width"] + left + right, "height": box["height"] + top + bottom}
    return place | size | {"label": worker.label(box["label"], STICKERS, 0.02, rng)}


def _sticker(slot: int | np.integer, rng: np.random.Generator) -> dict[str, Any]:
    side = int(rng.integers(44, 88))
    x, y = rng.integers(_SLOT_SIDE - side, size=2).tolist()
    place = {"x": 20 + int(slot) * _SLOT_SIDE + x, "y": _STICKER_TOP + y}
    return place | {"width": side, "height": side, "label": pick(STICKERS, rng)}


def generate(seed: int, count: int) -> dict[str, DemoCard]:
    """By item key."""
    rng, sticker_rng = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    cards = {}
    for number in range(1, count + 1):
        truth: dict[str, Any] = {"shape": str(rng.choice([*CORNERS])), "colour": str(rng.choice([*COLOURS]))}
        truth |= {"dots": int(rng.integers(4, 25)), "bar": int(rng.integers(8, 93))}
        slots = sticker_rng.choice(_STICKER_SLOTS, sticker_rng.binomial(4, 0.45), replace=False)
        truth["stickers"] = [_sticker(slot, sticker_rng) for slot in sorted(slots)]
        cards[f"card-{number:03}"] = DemoCard(truth, float(rng.lognormal(0, 0.3)), int(rng.integers(2**31)))
    return cards


def draw(card: DemoCard) -> Image.Image:
    rng = np.random.default_rng(card.seed)
    image = Image.new("RGB", (2 * _SIZE[0], 2 * _SIZE[1]), "#fbf8f1")  # drawn at twice the size, to smooth the edges
    pen = ImageDraw.Draw(image)
    figure = (300, 350, min(250, 170 / card.difficulty))
    colour = COLOURS[card.truth["colour"]]
    pen.regular_polygon(figure, CORNERS[card.truth["shape"]], rng.uniform(0, 360), colour, "#2b2f36", 5)
    for cell in rng.choice(42, card.truth["dots"], replace=False):
        x, y = 660 + cell % 6 * 76 + rng.uniform(-18, 18), 110 + cell // 6 * 80 + rng.uniform(-18, 18)
        pen.circle((x, y), 15, "#2b2f36")
    pen.rectangle((70, 710, 70 + 9.8 * card.truth["bar"], 770), "#5b6675")
    pen.rectangle((70, 710, 1050, 770), outline="#2b2f36", width=5)
    for box in card.truth["stickers"]:
        _draw_sticker(pen, 2 * np.array([box["x"], box["y"]]), 2 * box["width"], box["label"])
    return image.reduce(2)


def _draw_sticker(pen: ImageDraw.ImageDraw, corner: np.ndarray, side: int, label: str) -> None:
    if label == "ring":
        pen.ellipse([*corner, *(corner + side)], outline="#009e73", width=side // 6)
        return
    turns = np.arange(10) * np.pi / 5
    points = np.column_stack([np.sin(turns), -np.cos(turns)]) * np.tile([1, 0.45], 5)[:, None]
    pen.polygon((corner + side * (points - points.min(0)) / np.ptp(points, axis=0)).ravel().tolist(), "#d55e00")
