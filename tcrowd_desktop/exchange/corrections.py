"""How the operator corrected the reading of a table, kept by its header for the next file like it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.exchange.guessing.vocabulary import meaning

# Not a worker's name, nor permission to skip or replace answers: those are about one file.
_KEPT = ("layout", "worker_from", "decimal")
Header = Collection[str]


def _key(header: Header, content: str | None) -> str:
    names = "\n".join([content or "", *sorted(map(fold, header))])
    return hashlib.sha256(names.encode(errors="replace")).hexdigest()


def _earlier(header: Header, content: str | None, remembered: Mapping[str, Mapping[str, Any]]) -> Mapping[str, Any]:
    """The window leaves open what a file holds, and the command says "answers" unless told otherwise."""
    others: dict[str | None, list[str | None]] = {None: ["answers", "items"], "answers": [None]}
    contents = [content, *others.get(content, [])]
    return next((remembered[key] for each in contents if (key := _key(header, each)) in remembered), {})


def recalled(headers: Sequence[Header], choices: ImportChoices, remembered: Mapping[str, Any]) -> ImportChoices:
    """What the user chooses now comes first."""
    for header in set(map(frozenset, headers)) if remembered else ():
        earlier = _earlier(header, choices.content, remembered)
        if not earlier or choices.layout not in (None, earlier.get("layout", choices.layout)):
            continue
        names, keys = set(map(fold, choices.roles)), set(choices.roles.values()) & {Use.ITEM, Use.WORKER, Use.QUESTION}
        roles = {n: Use(use) for n, use in earlier.get("roles", {}).items() if fold(n) not in names and use not in keys}
        kept = {name: earlier[name] for name in (*_KEPT, "content") if name in earlier and not getattr(choices, name)}
        choices = replace(choices, roles={**roles, **choices.roles}, **kept)
    return choices


def to_remember(headers: Sequence[Header], chosen: ImportChoices, applied: ImportChoices) -> dict[str, dict[str, Any]]:
    """Nothing unless the user chose something now, for tables that all have one header."""
    distinct = {frozenset(map(fold, header)) for header in headers}
    if len(distinct) != 1 or not headers[0] or not any(getattr(chosen, name) for name in (*_KEPT, "roles")):
        return {}
    kept = {name: value for name in (*_KEPT, "content") if (value := getattr(applied, name))}
    if any(meaning(name)[0] is Use.WORKER for name in headers[0]):  # the next file's column may name real people
        kept.pop("worker_from", None)
    if not applied.roles and kept.keys() <= {"content"}:
        return {}
    return {_key(headers[0], applied.content): kept | {"roles": dict(applied.roles)}}
