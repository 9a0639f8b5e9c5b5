"""Turning a verb into a method of `Project`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any, Concatenate

from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services


def reads[**P, R](verb: Callable[Concatenate[Transaction, P], R]) -> Callable[Concatenate[Any, P], R]:
    return _bound(verb, lambda services: services.file.read())


def changes[**P, R](verb: Callable[Concatenate[Transaction, P], R]) -> Callable[Concatenate[Any, P], R]:
    """For the operator's changes: each is one step of undo."""
    return _bound(verb, lambda services: services.file.write())


def worker_changes[**P, R](verb: Callable[Concatenate[Transaction, P], R]) -> Callable[Concatenate[Any, P], R]:
    """For what workers send, which undo never takes back."""
    return _bound(verb, lambda services: services.file.write(undo=False))


def uses[**P, R](verb: Callable[Concatenate[Services, P], R]) -> Callable[Concatenate[Any, P], R]:
    """For a verb that opens its own transactions."""
    return _bound(verb, nullcontext)


def _bound[First, **P, R](
    verb: Callable[Concatenate[First, P], R], context: Callable[[Services], AbstractContextManager[First]]
) -> Callable[Concatenate[Any, P], R]:
    @wraps(verb)
    def method(project: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with context(project.services) as first:
            return verb(first, *args, **kwargs)

    return method
