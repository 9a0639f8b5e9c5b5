"""Fields that could give the answer away. They are imported, and hidden from workers."""

from collections.abc import Collection, Mapping, Sequence

from tcrowd_desktop.domain.batch import objects
from tcrowd_desktop.domain.import_choices import ImportChoices, Use
from tcrowd_desktop.domain.questions import Question
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.guessing.model import holds_labels
from tcrowd_desktop.exchange.guessing.samples import Sample
from tcrowd_desktop.exchange.guessing.vocabulary import meaning, name_parts, names_gold
from tcrowd_desktop.exchange.tables import Column, Table, split_ticks

_PREDICTIONS = {"prediction", "predictions", "predicted", "pred", "preds", "suggestion", "suggested", "guess"}
_SOLUTIONS = {"correct", "solution", "majority", "consensus", "adjudicated", "aggregated", "expected", "gt"}
_SOLUTIONS |= {"gold", "golden", "truth", *_PREDICTIONS}
_SUMMARIES = {"final", "mean", "average", "avg", "median", "agreement", "aggregate", "true", "actual"}
# These are content where they hold sentences: the `answer` that is to be judged, the `target` of a translation.
_VERDICTS = {"label", "labels", "class", "target", "y", "verdict", "winner", "outcome", "vote", "votes", "score"}
_VERDICTS |= {"scores", "confidence", "probability", "prob", "proba", "logit", "logits", "stars", *_SUMMARIES}
_VERDICTS |= {"answer", "rating", "category"}


def names_a_prediction(name: str) -> bool:
    return not _PREDICTIONS.isdisjoint(name_parts(name))


def names_a_solution(name: str) -> bool:
    """Such as `correct_label`, `majority` or `predicted_intent`."""
    words = name_parts(name)
    is_summary = bool(words) and words[0] in _SUMMARIES and all(word in _VERDICTS for word in words)
    return is_summary or not _SOLUTIONS.isdisjoint(words) or names_gold(name)


def tells_by_name(sample: Sample) -> bool:
    words = name_parts(sample.name)
    is_verdict = not _VERDICTS.isdisjoint(words) or meaning(sample.name)[0] is Use.ANSWER
    is_verdict |= "model" in words and len(words) > 1
    is_chance = len(words) > 1 and words[0] == "p" and sample.is_numeric
    return names_a_solution(sample.name) or is_chance or (is_verdict and not sample.is_content and sample.words < 3)


def tells_about(sample: Sample, name: str, labels: Collection[str]) -> bool:
    """Whether a field holds the labels of the question `name`, or short values under a header that mentions it."""
    if not sample.texts or sample.is_media or meaning(sample.name)[0] is Use.CONTENT:
        return False
    own = set(name_parts(name))
    if own and own <= set(name_parts(sample.name)) and not sample.is_content and sample.words < 3:
        return True
    parts = {fold(part) for text in sample.texts if len(text) < 200 for part in split_ticks(text)}
    return holds_labels(sample.labels, labels) or holds_labels(parts, labels)


def may_leak_answer(name: str, texts: Sequence[str], questions: Sequence[Question]) -> bool:
    """Whether a field with these values could give an answer away, by its name or by its values."""
    sample = Sample([Column(name, objects(texts))])
    return tells_by_name(sample) or any(tells_about(sample, question.name, question.labels) for question in questions)


def telling_fields(content: Sequence[Mapping[str, str]], questions: Sequence[Question]) -> list[str]:
    """Among these items' fields. The only field is never one: it is what the question is about."""
    names = dict.fromkeys(name for fields in content for name in fields)
    samples = [Sample([Column(name, objects(fields.get(name, "") for fields in content))]) for name in names]
    return [s.name for s in samples if len(samples) > 1 and any(tells_about(s, q.name, q.labels) for q in questions)]


def hide_telling_columns(tables: Sequence[Table], questions: Sequence[Question], choices: ImportChoices) -> None:
    asked: dict[str, Collection[str]] = {question.name: question.labels for question in questions}
    for table in tables[:20]:
        for column in table.having(Use.ANSWER, Use.TICKS, Use.GOLD)[:50]:
            cells = column.coded[1]
            if len(cells) <= 1000:
                labels = [each for cell in cells for each in ((cell,) if isinstance(cell, str) else cell)]
                asked[column.name] = [*asked.get(column.name, ()), *labels]
    chosen, hidden = set(map(fold, choices.roles)), {}
    for table in tables:
        for column in table.having(Use.CONTENT):
            if fold(column.name) not in chosen and column.name not in table.stated:
                sample = Sample([column])
                if tells_by_name(sample) or any(tells_about(sample, *question) for question in asked.items()):
                    hidden[column.name] = table
    for table in tables:
        for column in table.having(Use.CONTENT):
            if column.name in hidden:
                column.use, column.reason = Use.HIDDEN, "it may give the answer away"
    if hidden:
        next(iter(hidden.values())).notes.append(
            f"Workers will not see {', '.join(map(quoted, hidden))}, which may give the answer away "
            "(--role COLUMN=content shows a column)."
        )
