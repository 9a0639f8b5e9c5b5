"""A reply from the page, for a worker with a short queue and for one with a very long queue."""

from itertools import count

from tcrowd_desktop import Project, Question
from tcrowd_desktop.web.access import Access
from tcrowd_desktop.web.app import make_app
from tests.benchmarks.speed.measuring import timed

ITEM_COUNT, REPEAT_COUNT = 40_000, 15


def run(case):
    for queue_length in (20, ITEM_COUNT):
        with Project.create(case.scratch / f"queue-{queue_length}.tcrowd") as project:
            project.add_items({f"ticket-{n}": {"text": f"The text of ticket {n}"} for n in range(ITEM_COUNT)})
            project.add_question(Question("intent", labels=tuple("abcd")))
            project.add_worker("ann")
            project.hand_out_items(project.snapshot().items.keys[:queue_length], "ann")
            time_replies(project, f"{queue_length:,} items in the queue")


def time_replies(project, title):
    client, url = make_app(Access(project)).test_client(), f"/w/{project.make_links(['ann'])['ann']}/sync"
    request, item_ids = {"replies": [], "setup": "", "items": {}, "since": None}, count(1)
    answers = [{"parts": [1], "value": "a", "labels": {"a": 1}, "notApplicable": False}]
    reply = {"revision": 1, "tasks": [1], "answers": answers, "comment": "", "skip": None, "seconds": 1, "version": 0}

    def send_reply():
        item_id = next(item_ids)
        replies = [reply | {"item": item_id, "visit": str(item_id), "suggested": [], "practice": False}]
        assert "problem" not in client.post(url, json=request | {"replies": replies}).json["outcomes"][0]

    timed(f"first request, {title}", lambda: client.post(url, json=request))
    timed(f"reply, {title}", send_reply, repeats=REPEAT_COUNT)
    timed(f"submit, {title}", lambda: project.submit("ann", f"ticket-{next(item_ids)}", {"intent": "a"}), repeats=3)
