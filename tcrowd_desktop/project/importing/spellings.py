"""Values as files spell them: units, gaps, stray full stops, and decimal marks."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tcrowd_desktop.domain.arrays import Bools, Floats, Ints, Objects, groups
from tcrowd_desktop.domain.batch import Origin, factorize, objects
from tcrowd_desktop.domain.encoding import says_not_applicable
from tcrowd_desktop.domain.kinds import Storage
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import GAPS, decimal_mark, fold, needs_decimal_mark, to_number
from tcrowd_desktop.domain.wording import quoted

_WITH_UNIT = re.compile(r"([$€£¥₹]?)\s?([-+−]?\d[\d.,'\s]{0,30}?)\s?([$€£¥₹%]|°?[^\W\d]{0,12})")
_MOST_READ = 200


def gaps_among_numbers(texts: Objects, question: Question | None) -> Bools:
    """Per text: whether it is an `NA` or the like, where all else are numbers."""
    gaps = np.array([len(text) < 5 and text.casefold() in GAPS for text in texts], bool)
    if not gaps.any():
        return gaps
    if question:
        labels = set(map(fold, question.labels))
        gaps[gaps] = [fold(text) not in labels and not says_not_applicable(question, text) for text in texts[gaps]]
        if question.codec.storage is not Storage.LABEL:
            return gaps & (question.codec.storage is Storage.NUMBER)
    rest = [*texts[~gaps][:_MOST_READ], *(question.labels if question else ())]
    return gaps & (bool(rest) and not any(np.isnan(to_number(text, ".")) for text in rest))


def without_full_stops(texts: Objects, uses: Ints, question: Question) -> Objects:
    """`negative.` is `negative`, where that is a label already or is written more often."""
    if not any(text.endswith(".") for text in (*texts, *question.labels)):
        return texts
    known, counts = set(map(fold, question.labels)), Counter[str]()
    for text, count in zip(texts, uses.tolist(), strict=True):
        counts[fold(text)] += count

    def usual(text: str) -> str:
        other = text[:-1] if text.endswith(".") else f"{text}."
        ours, theirs = ((fold(each) in known, counts[fold(each)], -len(each)) for each in (text, other))
        return other if not ours[0] and theirs > ours and other else text

    return objects(map(usual, texts))


def without_unit(texts: Objects, question: Question | None) -> tuple[str, Objects]:
    """Such as `$4.50` or `12 kg`, where the question has that unit or all its numbers carry the same one."""
    if question and question.codec.storage is not Storage.NUMBER:
        return "", texts
    found = [_WITH_UNIT.fullmatch(text) for text in texts[:_MOST_READ]]
    units = Counter((match[1] + match[3]).casefold() for match in found if match and match[1] + match[3])
    unit = next(iter(units)) if len(units) == 1 else ""
    if question and question.unit:
        unit = question.unit.casefold() if question.unit.casefold() in units else ""
    elif units[unit] <= max(12, len(found) / 2):  # a few may be labels, such as `2 stars`
        unit = ""
    if not unit:
        return "", texts
    matches = ((text, _WITH_UNIT.fullmatch(text)) for text in texts)
    written = next(m[1] + m[3] for m in found if m and (m[1] + m[3]).casefold() == unit)
    return written, objects(m[2] if m and (m[1] + m[3]).casefold() == unit else text for text, m in matches)


class DecimalMarks:
    """Each file's other numbers say what `1,234` and `1.234` mean in it."""

    def __init__(self, cells: Objects, files: Objects, chosen: str | None, notes: list[str]) -> None:
        self._cells, self._files, self._chosen, self._notes = cells, files, chosen, notes
        self._marks: dict[Origin, str | None] = {}

    def settled(self, name: str, rows: Ints, codes: Ints, distinct: Objects) -> tuple[Ints, Objects]:
        """The question's codes and distinct values, with each doubtful text as a number where that can be told."""
        doubtful = np.array([needs_decimal_mark(text) for text in distinct], bool)
        if not doubtful.any():
            return codes, distinct
        files, origins = factorize(self._files[rows])
        codes, read = codes.copy(), list(distinct)
        for origin, here in zip(origins, groups(files, len(origins)), strict=True):
            used = np.flatnonzero(np.bincount(codes[here]))
            mark = self._chosen or decimal_mark(distinct[used]) or self._mark_of(origin)
            used, moved = used[doubtful[used]], np.arange(len(distinct))
            for code in used:
                text = distinct[code]
                moved[code] = len(read)
                read.append(to_number(text, mark) if mark and not (origin.typed and "." in text) else text)
            codes[here] = moved[codes[here]]
            if len(used) and not self._chosen:
                text, number = distinct[used[0]], to_number(read[moved[used[0]]])
                if not np.isnan(number) and ("," in text or not (mark == "." or origin.typed)):
                    self._notes.append(
                        f"{origin.name}: {quoted(text)} for {quoted(name)} is read as {number:g}; "
                        "choose the decimal mark if that is wrong (--decimal)."
                    )
        return codes, objects(read)

    def _mark_of(self, origin: Origin) -> str | None:
        if not self._marks:
            files, origins = factorize(self._files)
            for each, rows in zip(origins, groups(files, len(origins)), strict=True):
                texts = factorize(self._cells[rows[:100_000]])[1]
                self._marks[each] = decimal_mark(text for text in texts if isinstance(text, str))
        return self._marks[origin]


def odd_label_notes(before: Question, after: Question, values: Floats) -> Iterator[str]:
    """About new labels that may be slips."""
    if len(after.labels) > 100:
        return
    counts = np.bincount(values[values >= 0].astype(int), minlength=len(after.labels))
    uses = dict(zip(after.labels, counts, strict=True))
    name, words = quoted(after.name), [label for label in uses if np.isnan(to_number(label))]
    for label in (label for label in after.labels if label not in before.labels):
        common = [other for other, count in uses.items() if count >= 10 * uses[label] or other in before.labels]
        if label.casefold() in GAPS or label in ("-", "?"):
            yield f"{quoted(label)} is taken as a label of {name}, not as a gap (--missing)."
        elif words == [label] and len(uses) > 2:
            yield f"{quoted(label)} is the only label of {name} that is not a number."
        elif not re.search(r"\d", label) and (close := difflib.get_close_matches(label, common, 1, 0.85)):
            yield f"{quoted(label)} is a label of its own in {name}, beside {quoted(close[0])}."
