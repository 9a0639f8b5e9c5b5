"""How large a project may be. docs/performance.md states these limits."""

from tcrowd_desktop.domain.errors import InputError

MOST = {
    "answers": 20_000_000,
    "tasks": 20_000_000,
    "items": 10_000_000,
    "workers": 100_000,
    "questions": 2_000,
    "labels": 50_000,  # of one question
}


def check_count(what: str, count: int) -> None:
    if count > MOST[what]:
        raise InputError(f"There are {count:,} {what}, and the limit is {MOST[what]:,}.")


def check_size(n_items: int, n_questions: int) -> None:
    check_count("questions", n_questions)
    check_count("items", n_items)
    if n_items * n_questions > MOST["tasks"]:
        raise InputError(
            f"{n_items:,} items by {n_questions:,} questions is past the limit of {MOST['tasks']:,} tasks."
        )
