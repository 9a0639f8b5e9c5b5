"""Fifty simulated workers answer through the workers' page, on loopback, while inference runs.

The workers are threads of another process. Each makes the requests that the page makes, takes its next
batch by auto refill, and sends one reply in ten twice.
"""

import json
import multiprocessing
import random
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

WORKERS, LABELS, CAP = 50, "abcde", 4
LEAST_ANSWERS = 5  # of each worker who gets tasks, however slow the machine is


@dataclass
class Outcome:
    acknowledged: int
    lost: int
    doubled: int
    over_cap: int
    errors: int
    times: dict[str, list[float]]  # the median, the 95th percentile and the longest, in seconds


def make_project(folder, answers):
    """Two answers to each task."""
    import numpy as np
    import pandas as pd

    from tcrowd_desktop import Project, Question

    rng, item = np.random.default_rng(0), np.arange(answers) // 2
    label = np.where(rng.random(answers) < 0.7, item % 5, rng.integers(0, 5, answers))
    worker = (rng.integers(0, WORKERS, answers)[item] + np.arange(answers) % 2) % WORKERS
    rows = {"item": item, "question": "kind", "worker": [f"w{k}" for k in worker], "value": np.array([*LABELS])[label]}
    pd.DataFrame(rows).to_csv(folder / "answers.csv", index=False)
    project = Project.create(folder / "load.tcrowd")
    project.import_answers(folder / "answers.csv", [Question("kind", labels=LABELS, min_answers=CAP, max_answers=CAP)])
    project.configure(auto_refill=True)
    return project


def _as_text(value):
    return json.dumps(value) if isinstance(value, list) else value


def work(port, token, until, think, start, documents):
    rng, given, submits, refills, errors = random.Random(token), [], [], [], []

    def ask(method, path, body=None, times=None):
        started = time.perf_counter()
        connection.request(
            method, f"/w/{token}/{path}", body and json.dumps(body), {"Content-Type": "application/json"}
        )
        response = connection.getresponse()
        answer = json.load(response)
        if times is not None:
            times.append(time.perf_counter() - started)
        if response.status != 200:
            errors.append(answer)
        return answer

    def sync(*replies, times=None):
        state = ask("POST", "sync", {"replies": replies, "setup": setup["digest"], "items": held, "since": None}, times)
        setup.update(state["setup"] or {})
        held.update({item: each["digest"] for item, each in state["items"].items()})
        for item in held.keys() - {str(form["item"]) for form in state["forms"]}:
            del held[item]
        errors.extend(outcome for outcome in state["outcomes"] if "problem" in outcome)
        return state["forms"]

    setup, held = {"digest": ""}, {}
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        forms = sync()
        start.wait()  # so that all ask for their first batch at the same moment
        while len(given) < LEAST_ANSWERS or time.time() < until:
            if not forms:
                if ask("POST", "more", times=refills)["why"]:
                    break
                forms = sync()
                continue
            time.sleep(rng.uniform(0, 2 * think))
            form, answers = forms[0], []
            for question in (each for each in setup["questions"] if each["parts"][0] in form["tasks"]):
                value = rng.choice([label["name"] for label in question["labels"]] or range(100))
                value = _as_text(documents.get(question["title"], value))
                answers.append({"parts": question["parts"], "value": str(value), "labels": {}, "notApplicable": False})
                given.append((form["item"], question["title"], value))
            reply = form | {"visit": str(len(given)), "revision": 1, "comment": "", "skip": None, "seconds": 1}
            for _ in range(1 + (rng.random() < 0.1)):
                forms = sync(reply | {"answers": answers, "suggested": []}, times=submits)
    return given, submits, refills, errors


def team(port, tokens, seconds, think, documents):
    until, start = time.time() + seconds, threading.Barrier(len(tokens))
    with ThreadPoolExecutor(len(tokens)) as threads:
        return list(threads.map(lambda token: work(port, token, until, think, start, documents), tokens))


def serve(project, seconds, think, documents=None):
    """`think` is a worker's mean time per item. `documents` has the answer to each text, spans or boxes question."""
    import numpy as np

    from tcrowd_desktop.project.refitting import refitting
    from tcrowd_desktop.web.server import Server

    tokens = project.make_links(project.snapshot().worker_names[:WORKERS])
    project.infer()
    other = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with refitting(project, least_pause=0.02), Server(project, port=0) as server, other:
        worked = other.submit(team, server.port, list(tokens.values()), seconds, think, documents or {}).result()
    given, submits, refills, errors = zip(*worked, strict=True)
    sent = {(name, *answer) for name, own in zip(tokens, given, strict=True) for answer in own}
    new = project.answers().query("origin == 'browser'")
    items = project.snapshot().items
    kept = set(
        zip(
            new["worker"],
            items.ids[items.index.get_indexer(new["item"])],
            new["question"],
            map(_as_text, new["value"]),
            strict=True,
        )
    )
    with project.file.db.transaction():
        doubled = len(new) - len(sent & kept) + project.file.db.value("SELECT count(*) FROM past_answer")
    snapshot = project.snapshot()
    load = np.bincount(np.concatenate([snapshot.answers.task, snapshot.pending.task]))
    over_cap = int((load > snapshot.questions[0].max_answers).sum())
    times = {"a reply": np.concatenate(submits), "the wait for a refill": np.concatenate(refills)}
    times["the wait when all ask at once"] = [each[0] for each in refills if each]
    times = {name: np.percentile(each, [50, 95, 100]).tolist() for name, each in times.items()}
    return Outcome(len(sent), len(sent - kept), doubled, over_cap, sum(map(len, errors)), times)


def run(folder, answers, seconds, think):
    with make_project(folder, answers) as project:
        return serve(project, seconds, think)


if __name__ == "__main__":
    for size in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{size:,} answers:", run(Path(scratch), size, seconds=4, think=1.0))
