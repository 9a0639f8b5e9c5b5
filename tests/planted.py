"""A project whose simulated team has planted faults."""

import numpy as np

from tcrowd_desktop import Project
from tcrowd_desktop.simulation import tickets
from tcrowd_desktop.store import answers, workers
from tcrowd_desktop.store.values import arrays_to_file


def project_of(path, team, first_name="w0"):
    """The items have three groups; workers are w0, w1 and so on."""
    table, project = team.table, Project.create(path)
    with project.change("Set up", new_epoch=True):
        project.add_items({f"i{k}": {"text": f"Item {k}"} for k in range(table.n_items)})
        for question in table.questions:
            project.add_question(question)
        workers.add(project.file.db, [first_name, *(f"w{k}" for k in range(1, table.n_workers))])
        project.file.db.execute("UPDATE item SET item_group = 'group ' || (id % 3)")
    snapshot = project.snapshot()

    def stored(tasks, values):
        return *snapshot.task_ids(tasks), arrays_to_file(
            project.file.db, table.tasks.question(tasks), values, table.documents
        )

    item, question, value = stored(table.task, table.value)
    columns = (item, question, snapshot.worker_ids[table.worker], value, team.time, team.seconds)
    with project.change("Answered", new_epoch=True):
        answers.add(
            project.file.db, ((*row, "simulation", "") for row in zip(*map(np.ndarray.tolist, columns), strict=True))
        )
        gold = map(np.ndarray.tolist, stored(table.known.task, table.known.value))
        answers.put_known(project.file.db, zip(*gold, strict=True), is_gold=True)
    return project


def ticket_project(path, count):
    """Generated tickets, each answered by three simulated workers."""
    items, given, _ = tickets.frames(count, answers_per_item=3)
    project = Project.create(path)
    with project.change("Set up", new_epoch=True):
        project.add_items({key: {"text": text} for key, text in items.to_numpy()})
        for question in tickets.QUESTIONS:
            project.add_question(question)
        for worker in given["worker"].unique():
            project.add_worker(worker)
    with project.change("Answered"):
        for (item, worker), own in given.groupby(["item", "worker"], sort=False):
            project.submit(worker, item, dict(zip(own["question"], own["value"], strict=True)))
    return project
