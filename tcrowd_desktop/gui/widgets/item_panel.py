"""An item with its questions, drawn by the components of the workers' page."""

import json
from collections.abc import Sequence
from itertools import count
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.domain.questions import NOT_APPLICABLE_TEXT, Question, whole_questions
from tcrowd_desktop.gui.session import Session
from tcrowd_desktop.gui.widgets.web_view import WebView
from tcrowd_desktop.web.describing import Json
from tcrowd_desktop.web.panel import describe_hidden, describe_item, describe_reviews

_NO_REQUEST = 0  # the request id of a preview, and of an empty panel


class ItemPanel(WebView):
    """Each question gets a button named `verb`, which emits `chosen`, as Enter does for the current question.
    With `quick`, so does a label's key or a click on it. Without a verb, nothing can be chosen.

    Drawing is asynchronous, so the page draws the heading together with the content, and `chosen` names the task that
    was on the screen. A `quick` panel drops a value that is entered while another task is pending: the key was
    probably meant for that one."""

    chosen = Signal(str, str, object)  # the item, the whole question, and a value that `Project.decide` takes
    drawn = Signal()

    def __init__(self, session: Session, verb: str = "", quick: bool = False) -> None:
        super().__init__("Item")
        self.verb, self.quick = verb, quick
        self.item: str | None = None  # the key of the item on the screen
        self.question = ""  # the current one
        self._session, self._executor = session, session.executor()
        self._state: Json | None = None
        self._request: tuple[str, str, bool] | None = None  # the item, question and `blind` of the last `show_item`
        self._request_ids = count(1)
        self._request_id = self._drawn_request_id = _NO_REQUEST
        self._is_ready = False
        self.told.connect(self._hear, Qt.ConnectionType.QueuedConnection)

    @property
    def is_current(self) -> bool:
        """Whether the task of the last `show_item` is on the screen."""
        return self.item is not None and self._drawn_request_id == self._request_id

    def show_item(self, key: str, question: str = "", blind: bool = False, heading: str = "") -> None:
        """With all answers and the estimates of the session's analysis; call it again for a new one, which keeps an
        edit that is under way. `question` becomes the current one. `blind` shows it alone, with nobody's answer."""
        project, analysis = self._session.project, self._session.analysis
        snapshot = analysis.snapshot if analysis else self._session.snapshot
        current = next((each.tick_set for each in snapshot.questions if each.name == question), "") or question
        questions = [each for each, _ in whole_questions(snapshot.questions) if not blind or current in ("", each.name)]
        verb = "" if project.read_only_reason else self.verb
        request_id = self._set_request((key, question, blind))

        def describe(_: object) -> Json | None:
            try:
                item = project.item(key)
                state = describe_item(item, questions, self.access.file_url, snapshot.settings.guidelines)
                reviews = describe_reviews(project, analysis, key) if analysis and not blind else {}
            except InputError:  # an undo took it
                return None
            state["hidden"] = [] if blind else describe_hidden(item)
            state |= {"heading": heading, "requestId": request_id}
            return state | {"reviews": reviews, "current": current, "verb": verb, "quick": self.quick}

        self._executor.latest(describe, lambda state: self._show(state) if self._request_id == request_id else None)

    def preview(self, item: Item, questions: Sequence[Question] = (), guidelines: str = "") -> None:
        """As a worker would see it. Neither the item nor the questions need be in the project."""
        whole = [question for question, _ in whole_questions(questions)]
        state = describe_item(item, whole, self.access.file_url, guidelines, shuffled=True)
        self._show(state | {"heading": "", "requestId": self._set_request(None)})

    def clear(self) -> None:
        self._set_request(None)
        self._show(None)

    def choose(self) -> None:
        """As Enter does."""
        self.run("window.panel?.choose()")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show(self._state)

    def _set_request(self, request: tuple[str, str, bool] | None) -> int:
        """Return the id of `request`. A repeated request keeps its id, so that a stream of new analyses cannot
        supersede every description before it is drawn."""
        if request != self._request:
            self._request, self._request_id = request, next(self._request_ids) if request else _NO_REQUEST
            self._announce_request()
        return self._request_id

    def _announce_request(self) -> None:
        self.run(f"window.panel?.expectRequest({self._request_id})")

    def _show(self, state: Json | None) -> None:
        self._state = state
        if self._is_ready:
            self.run(f"void panel.show({json.dumps(state)})")
        elif state and self.view is None and self.isVisible():
            self.load("/web/panel.html")

    def _hear(self, message: dict[str, Any]) -> None:
        match message:
            case {"ready": _}:
                self._is_ready = True
                self._announce_request()
                self._show(self._state)
            case {"drawn": key, "requestId": request_id}:
                self.item, self._drawn_request_id = key, request_id
                self.drawn.emit()
            case {"current": question}:
                self.question = question
            case {"chosen": [item, question, value, is_absent]} if self.is_current or not self.quick:
                self.chosen.emit(item, question, NOT_APPLICABLE_TEXT if is_absent else value)
