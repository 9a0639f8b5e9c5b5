"""A project's settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    method: str | None = None  # None: the default of the running release
    policy: str | None = None
    bundle: bool = True
    budget_answers: int | None = None
    budget_money: float | None = None
    fixed_overlap: int = 3  # what savings are measured against
    gold_rate: float = 0.05
    deadline_hours: float = 72.0
    auto_refill: bool = False  # a worker whose queue runs out gets the next batch
    guidelines: str = ""  # Markdown
    pass_mark: float | None = None  # the share of the practice round that a newcomer must get right
    learn_from_content: bool = True
    embedding_model: str | None = None  # a folder, or a name on the Hugging Face hub
    suggestions: bool = False  # fields start filled in with predictions
    demo_seed: int | None = None
