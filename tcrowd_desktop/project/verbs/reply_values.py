"""Translates a reply, which was made on a form of some earlier time, to today's questions and labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.kinds import Content
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, whole_questions
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.project.forms import FormQuestion, Given, Reply
from tcrowd_desktop.project.verbs.marked_texts import find_target, matches_fingerprint
from tcrowd_desktop.store import successors
from tcrowd_desktop.store.database import Database
from tcrowd_desktop.store.values import StoredQuestion


@dataclass(frozen=True)
class TranslatedReply:
    values: dict[str, object]  # by whole question
    part_ids: set[int]  # the stored questions that `values` answer; an option that was added since is not among them


def load_form_questions(db: Database, stored: Mapping[str, StoredQuestion]) -> list[FormQuestion]:
    parts, form_questions = list(stored.values()), []
    new_ids = {table: successors.load(db, table) for table in successors.ID_TABLES}
    narrowed_ids = {table: successors.load_narrowed(db, table) for table in successors.ID_TABLES}
    for whole, indices in whole_questions([part.question for part in parts]):
        first, part_ids = parts[indices[0]], [parts[index].id for index in indices]
        is_whole = first.question is whole
        label_ids = first.label_ids.tolist() if is_whole else part_ids
        current_ids, table = set(label_ids), successors.ID_TABLES[0 if is_whole else 1]
        merged_ids = {
            old_id: new_id for old_id, new_id in new_ids[table].items() if new_id is not None and new_id in current_ids
        }
        form_questions.append(FormQuestion(whole, part_ids, label_ids, merged_ids, narrowed_ids[table]))
    return form_questions


def translate_reply(reply: Reply, questions: Sequence[FormQuestion], content: Content | None) -> TranslatedReply:
    """An answer to a question that is not among `questions`, such as a deleted one, is left out.
    Raises `InputError` for an answer that would no longer mean what the worker entered."""
    translated = TranslatedReply({}, set())
    for form_question in questions:
        for answer in reply.answers:
            if part_ids := form_question.find_parts(answer.parts):
                translated.values[form_question.question.name] = _translate_value(form_question, answer, content)
                translated.part_ids.update(part_ids)
    return translated


def _translate_value(form_question: FormQuestion, answer: Given, content: Content | None) -> object:
    question = form_question.question
    if answer.not_applicable:
        if not question.optional:
            raise InputError(f"The question {quoted(question.name)} now needs an answer.")
        return NOT_APPLICABLE_TEXT
    if answer.fingerprint and not matches_fingerprint(find_target(question, content or {}), answer.fingerprint):
        raise InputError(f"The item has been edited since you answered {quoted(question.name)}; mark it again.")
    names = dict(zip(form_question.label_ids, question.labels, strict=True)) if answer.labels else {}

    def rename_label(name: str) -> str:
        if name not in answer.labels:
            return name
        id_ = form_question.merged_ids.get(answer.labels[name], answer.labels[name])
        first_new_id = form_question.narrowed_ids.get(id_) or form_question.narrowed_ids.get(answer.labels[name])
        if id_ not in names or successors.predates_split(first_new_id, answer.labels.values(), names):
            raise InputError(f"The label {quoted(name)} has been removed or split; choose again.")
        return names[id_]

    def rename_entry(entry: object) -> object:
        """An entry holds its label as the page's field.js describes."""
        match entry:
            case str():
                return rename_label(entry)
            case {"label": str(label)} if isinstance(entry, dict):
                return entry | {"label": rename_label(label)}
        return entry

    return list(map(rename_entry, answer.value)) if isinstance(answer.value, list) else rename_entry(answer.value)
