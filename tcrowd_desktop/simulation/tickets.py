"""Generated support tickets that a person can really label, and how simulated workers answer them."""

import re
from dataclasses import dataclass
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.kinds import CONTINUOUS, TICKS
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, LabelGuide, Question
from tcrowd_desktop.simulation import ticket_phrases as phrases
from tcrowd_desktop.simulation.demo_team import TEAM, SimulatedWorker, pick

_MONEY_INTENTS = ("refund", "billing")
_SPAN_LABELS = {"product": "product", "other": "product", "order": "order number", "date": "date"}  # by placeholder
_DETAILS = tuple(dict.fromkeys(_SPAN_LABELS.values()))
QUESTIONS = (
    Question(
        "intent",
        labels=tuple(phrases.INTENTS),
        fixed_labels=True,
        guidelines="What does the customer want?",
        label_guides={intent: LabelGuide(definition) for intent, (definition, _, _) in phrases.INTENTS.items()},
    ),
    Question(
        "amount",
        CONTINUOUS,
        low=0,
        unit="€",
        tolerance=0.005,
        optional=True,
        only_if={"intent": _MONEY_INTENTS},
        guidelines="The sum that the ticket names. Choose *Not applicable* if it names none.",
    ),
    Question("flags", TICKS, tuple(phrases.FLAGS), guidelines="Tick what the ticket says."),
    Question(
        "details",
        "spans",
        _DETAILS,
        fixed_labels=True,
        options={"field": "text"},
        guidelines="Mark each product (without *the*), order number, and date or weekday.",
    ),
    Question("address", "text", guidelines="Copy the postal address from the last line."),
)


@dataclass(frozen=True)
class Ticket:
    text: str
    truth: dict[str, Any]  # "amount" only where it applies
    difficulty: float

    def answers(self, worker: SimulatedWorker, rng: np.random.Generator) -> dict[str, Any]:
        truth, hard = self.truth, self.difficulty
        mistaken = [phrases.INTENTS[truth["intent"]][1]] * 12 + list(phrases.INTENTS)
        flags = [flag for flag in phrases.FLAGS if flag in truth["flags"] and not worker.errs(0.1 * hard, rng)]
        values: dict[str, Any] = {
            "intent": worker.label(truth["intent"], mistaken, 0.1 * hard, rng),
            "flags": [flag for flag in phrases.FLAGS if flag in flags or worker.errs(0.008 * hard, rng)],
            "details": self._spans(worker, rng),
            "address": " ".join(_typed(word, worker, rng) for word in truth["address"].split()),
        }
        if values["intent"] in _MONEY_INTENTS:
            amount = truth.get("amount", NOT_APPLICABLE_TEXT)
            slips = amount != NOT_APPLICABLE_TEXT and worker.errs(0.03, rng)
            values["amount"] = (
                round(float(rng.choice([amount * 100, amount + 10, amount + 0.9])), 2) if slips else amount
            )
        return values

    def _spans(self, worker: SimulatedWorker, rng: np.random.Generator) -> list[dict[str, Any]]:
        words = [word.span() for word in re.finditer(r"\w+", self.text)]
        spans = []
        for span in self.truth["details"]:
            if not worker.errs(0.1 * self.difficulty * (1 - worker.invents), rng):
                before = [start for start, _ in words if start < span["start"]]
                spans.append(span | {"start": before[-1]} if before and worker.errs(0.025, rng) else span)
        if worker.errs(0.25 * worker.invents, rng):
            start, end = words[rng.integers(len(words))]
            spans.append({"start": start, "end": end, "label": pick(_DETAILS, rng)})
        return spans


def _typed(word: str, worker: SimulatedWorker, rng: np.random.Generator) -> str:
    if len(word) > 1 and worker.errs(0.02, rng):
        at = rng.integers(len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return word.lower().rstrip(",") if worker.errs(0.05, rng) else word


def generate(seed: int, count: int) -> dict[str, Ticket]:
    """By item key. Some intents are commoner than others."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(4, 4 + len(phrases.INTENTS))
    return {
        f"ticket-{number:04}": _ticket(str(rng.choice(list(phrases.INTENTS), p=shares / shares.sum())), rng)
        for number in range(1, count + 1)
    }


def _ticket(intent: str, rng: np.random.Generator) -> Ticket:
    flags = [flag for flag in phrases.FLAGS if intent != "praise" and rng.random() < 0.2]
    request = pick(phrases.INTENTS[intent][2], rng)
    opening = [pick(phrases.ASIDES, rng)] if rng.random() < 0.5 else []
    body = " ".join([*opening, request, *(pick(phrases.FLAGS[flag], rng) for flag in flags)])
    street = f"{rng.integers(1, 240)} {pick(phrases.STREETS, rng)} {pick(phrases.STREET_KINDS, rng)}"
    address = f"{street}, {pick(phrases.TOWNS, rng)}"
    amount = round(float(rng.lognormal(4, 0.7)), 2)
    product, other = map(str, rng.choice(phrases.PRODUCTS, 2, replace=False))
    day, month = rng.integers(1, 29), pick(phrases.MONTHS, rng)
    words = {
        "product": product,
        "other": other,
        "order": f"{pick('ABKT', rng)}{rng.integers(10_000, 100_000)}",
        "date": pick([f"{day} {month}", f"{month} {day}", pick(phrases.WEEKDAYS, rng)], rng),
        "amount": pick([f"€{amount:.2f}", f"{amount:.2f} euros"], rng),
    }
    text, spans = pick(phrases.GREETINGS, rng), []
    for literal, name, _, _ in Formatter().parse(body):
        text += literal
        if name in _SPAN_LABELS:
            spans.append({"start": len(text), "end": len(text) + len(words[name]), "label": _SPAN_LABELS[name]})
        text += words.get(name or "", "")
    text += f"\n\n{pick(phrases.CLOSINGS, rng)}\n{pick(phrases.NAMES, rng)}\n{address}"
    truth: dict[str, Any] = {"intent": intent, "flags": flags, "details": spans, "address": address}
    if intent in _MONEY_INTENTS:
        truth["amount"] = amount if "{amount}" in request else NOT_APPLICABLE_TEXT
    return Ticket(text, truth, float(rng.lognormal(0, 0.4)))


def frames(count: int, answers_per_item: int = 2, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Items (item, text), the simulated team's answers (item, question, worker, value) and the true values (item,
    question, value)."""
    tickets, rng = generate(seed, count), np.random.default_rng([seed, 1])
    answers = [
        (key, question, TEAM[w].name, value)
        for key, ticket in tickets.items()
        for w in rng.choice(len(TEAM), answers_per_item, replace=False)
        for question, value in ticket.answers(TEAM[w], rng).items()
    ]
    truth = [(key, question, value) for key, ticket in tickets.items() for question, value in ticket.truth.items()]
    return (
        pd.DataFrame({"item": list(tickets), "text": [ticket.text for ticket in tickets.values()]}),
        pd.DataFrame(answers, columns=["item", "question", "worker", "value"]),
        pd.DataFrame(truth, columns=["item", "question", "value"]),
    )
