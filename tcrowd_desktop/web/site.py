"""One project, as the workers' page uses it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.project.forms import SKIP_REASONS, FormQuestion, Reply
from tcrowd_desktop.project.guidelines import guidelines_html
from tcrowd_desktop.web.batching import Batcher
from tcrowd_desktop.web.describing import Json, describe_question, digest

_MOST_REVISIONS = 20_000
_REFILL_LINGER = 0.05  # seconds; a team that starts together is served in one go


@dataclass(frozen=True)
class Sent:
    """A reply from the page. `revision` counts the replies of one visit to an item."""

    worker: str
    reply: Reply
    visit: str
    revision: int
    is_practice: bool


class Site:
    """Saves and refills are batched, because waiting for the disk and for the estimates is most of their cost."""

    def __init__(self, project: Project, origin: str) -> None:
        self.project, self.origin = project, origin
        self.save = Batcher(self._save)
        self.refill = Batcher(self._refill, _REFILL_LINGER)
        # A request that the page gave up on may still arrive, after its correction. It cannot outlive the server.
        self._revisions: dict[tuple[str, str], int] = {}
        self._setup: tuple[object, Json] = (None, {})

    def setup(self, guidelines: str, questions: Sequence[FormQuestion]) -> Json:
        """What all items have in common. The last one is kept, since it may list thousands of labels."""
        source, setup = self._setup
        if source != (guidelines, questions):
            described = [
                describe_question(form.question, form.part_ids, form.label_ids) | {"mergedIds": form.merged_ids}
                for form in questions
            ]
            setup = {"guidelines": guidelines_html(guidelines), "questions": described, "reasons": SKIP_REASONS}
            setup["digest"] = digest(setup)
            self._setup = (guidelines, questions), setup
        return setup

    def _refill(self, requests: list[tuple[str, set[int]]]) -> list[int]:
        """Each request is a worker, with the ids of the items whose replies were refused."""
        return self.project.refill_all([worker for worker, _ in requests], dict(requests))

    def _save(self, requests: list[list[Sent]]) -> list[list[int | InputError]]:
        fresh = []
        for sent in (sent for request in requests for sent in request):
            if sent.revision >= self._revisions.get((sent.worker, sent.visit), 0):
                self._revisions[sent.worker, sent.visit] = sent.revision
                fresh.append(sent)
        if len(self._revisions) > _MOST_REVISIONS:
            self._revisions = dict(list(self._revisions.items())[_MOST_REVISIONS // 2 :])
        taken = self.project.replies([(sent.worker, sent.reply) for sent in fresh], self.origin)
        outcomes = dict(zip(map(id, fresh), taken, strict=True))
        late = InputError("A later change to this item was saved already.")
        return [[outcomes.get(id(sent), late) for sent in request] for request in requests]
