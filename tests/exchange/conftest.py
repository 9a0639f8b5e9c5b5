import json

import pytest

from tcrowd_desktop import Project


@pytest.fixture
def empty(tmp_path):
    with Project.create(tmp_path / "empty.tcrowd") as made:
        yield made


@pytest.fixture
def rows():
    """A project's answers as a set of (item, question, worker, value), with lists as JSON."""

    def of(project):
        found = project.answers()[["item", "question", "worker", "value"]].to_numpy()
        return {(*row[:3], json.dumps(row[3]) if isinstance(row[3], list) else row[3]) for row in found}

    return of
