"""CoNLL: a token and its tag on each line, and an empty line after each text."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.exchange.annotations.model import SPANS, Annotation, Annotations
from tcrowd_desktop.kinds.words import WORD

_TAG = re.compile(r"O|([BIESLU])-(\S+)")
_COMMENT = re.compile(r"#\s*([\w. ]+?)\s*=\s?(.*)|#\s(?!(?:.*\s)?(?:O|[BIESLU]-\S+)\s*$).*")
_NEW_DOCUMENT = "-DOCSTART-"


def recognises(start: str) -> bool:
    """By the tags that end its lines. A table of answers has a header, and no `O` among labels such as `B-PER`."""
    rows = [line.split() for line in start.splitlines()[:200] if line.strip() and not line.startswith("#")]
    tags = [row[-1] if len(row) > 1 else "" for row in rows]
    tagged = sum(bool(_TAG.fullmatch(tag)) for tag in tags)
    if not tags or not _TAG.fullmatch(tags[0]):
        return False
    return "O" in tags and any(tag[1:2] == "-" for tag in tags) and tagged >= 0.8 * len(tags)


def read(text: str, progress: Progress) -> Annotations:
    found = Annotations(SPANS, local_keys=True)
    for lines in _blocks(text):
        progress.update("Reading the tags")
        comments = {match[1]: match[2] for _, line in lines if (match := _COMMENT.fullmatch(line))}
        rows = [(number, _cells(line)) for number, line in lines if not _COMMENT.fullmatch(line)]
        if rows := [(number, cells) for number, cells in rows if cells[0] != _NEW_DOCUMENT]:
            key = comments.get("id") or comments.get("sent_id")
            found.local_keys &= not key
            found.items.append(_sentence(key or str(len(found.items) + 1), comments.get("text") or "", rows))
            if not found.notes and any(_TAG.fullmatch(cell) for _, cells in rows for cell in cells[1:-1]):
                found.notes.append("Only the last column of tags is read.")
    return found


def _blocks(text: str) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    for number, line in enumerate(io.StringIO(f"{text}\n\n\n", newline=None), 1):
        if line.strip():
            block.append((number, line.strip()))
        elif block:
            yield block
            block = []


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")] if "\t" in line else re.split(" +", line)


def _sentence(key: str, stated: str, rows: list[tuple[int, list[str]]]) -> Annotation:
    """Takes the BIO, IOB1, BIOES and BILOU schemes alike."""
    numbered = all(len(cells) > 2 and cells[0] == str(k) for k, (_, cells) in enumerate(rows, 1))
    tokens = [cells[numbered] for _, cells in rows]
    text = stated if "".join(stated.split()) == "".join(tokens) else " ".join(tokens)
    item, end, open_label = Annotation(key, text, [], rows[0][0]), 0, None
    for token, (number, cells) in zip(tokens, rows, strict=True):
        tag = _TAG.fullmatch(cells[-1]) if len(cells) > 1 else None
        if not tag:
            item.line, item.fault = number, "it needs a token and then a tag, such as O, B-PER or I-PER"
            break
        start = text.find(token, end)
        end, (prefix, label) = start + len(token), tag.groups()
        if label and label == open_label and prefix in "IEL":
            item.value[-1]["end"] = end
        elif label:
            item.value.append({"start": start, "end": end, "label": label})
        open_label = label if prefix in ("B", "I") else None
    return item


def write(annotations: Annotations, path: Path, progress: Progress) -> None:
    """BIO tags. Spans that overlap others get columns of their own, before the last."""
    layers = [_layers(item.value) for item in annotations.items]
    depth = max(map(len, layers), default=1)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for item, its_layers in zip(annotations.items, layers, strict=True):
            progress.update("Writing")
            tokens = _tokens(item)
            spare: list[list[dict[str, Any]]] = [[]] * (depth - len(its_layers))
            columns = [_tags(tokens, spans) for spans in spare + its_layers[::-1]]
            for (start, end), *tags in zip(tokens, *columns, strict=True):
                file.write("\t".join([item.subject[start:end], *tags]) + "\n")
            file.write("\n" * bool(tokens))


def _tokens(item: Annotation) -> list[tuple[int, int]]:
    """Words and what lies between them, also cut wherever a span starts or ends."""
    text = item.subject
    cuts = {edge for pattern in (WORD, re.compile(r"\S+")) for word in pattern.finditer(text) for edge in word.span()}
    cuts |= {span[edge] for span in item.value for edge in ("start", "end")}
    return [(start, end) for start, end in pairwise(sorted(cuts)) if text[start:end].strip()]


def _layers(spans: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Lists of spans that do not overlap, the outermost first."""
    layers: list[list[dict[str, Any]]] = [[]]
    for span in sorted(spans, key=lambda span: (span["start"], -span["end"])):
        layer = next((layer for layer in layers if not layer or layer[-1]["end"] <= span["start"]), None)
        if layer is None:
            layers.append([span])
        else:
            layer.append(span)
    return layers


def _tags(tokens: list[tuple[int, int]], spans: list[dict[str, Any]]) -> Iterator[str]:
    left, tagged = spans[::-1], None
    for start, _ in tokens:
        while left and left[-1]["end"] <= start:
            left.pop()
        if left and left[-1]["start"] <= start:
            yield f"{'I' if left[-1] is tagged else 'B'}-{'_'.join(left[-1]['label'].split())}"
            tagged = left[-1]
        else:
            yield "O"
