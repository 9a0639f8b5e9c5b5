"""Replies as the answering page builds them, without a browser."""

from dataclasses import replace

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.layout import visible_fields
from tcrowd_desktop.project.forms import Given, Reply
from tcrowd_desktop.project.verbs.marked_texts import compute_fingerprint, find_target


def build_reply(project, worker, key, values):
    """A reply to the form that the worker has for the item `key` now. `values` are by question name."""
    forms = project.forms(worker, 1000)
    form = next(form for form in forms.forms if forms.items[form.item].key == key)
    return Reply(form.item, form.tasks, build_answers(forms, form.item, values), version=form.version)


def build_answers(forms, item_id, values):
    item, answers = forms.items[item_id], []
    for form_question in forms.questions:
        question = form_question.question
        if question.name in values:
            target = find_target(question, visible_fields(item.layout, item.fields))
            fingerprint = compute_fingerprint(target) if question.field_option else ""
            label_ids = dict(zip(question.labels, form_question.label_ids, strict=True))
            answers.append(Given(form_question.part_ids, values[question.name], label_ids, fingerprint=fingerprint))
    return answers


def send_reply(project, worker, reply):
    """Returns the reply with the acknowledged version, or raises its refusal."""
    (outcome,) = project.replies([(worker, reply)], "browser")
    if isinstance(outcome, InputError):
        raise outcome
    return replace(reply, version=outcome)


def get_values(project, worker="ann"):
    """The worker's current answers, by (item, stored question)."""
    rows = project.answers().query("worker == @worker")
    return dict(zip(zip(rows["item"], rows["question"], strict=True), rows["value"], strict=True))
