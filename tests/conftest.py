import os
from pathlib import Path

import numpy as np
import pytest

from tcrowd_desktop import Project, Question
from tests.leaks import no_leaks  # noqa: F401 (a fixture that every test uses)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The parallel test processes fill the cores, and inherit this from the controlling one.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.hookimpl(tryfirst=True)  # before `-m` deselects
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "window"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def project(tmp_path):
    """Six pets, a label and a number question, three workers, and no answers."""
    with Project.create(tmp_path / "pets.tcrowd") as made:
        with made.change("Set up"):
            made.add_items({f"pet{n}": {"text": f"Pet number {n}"} for n in range(6)})
            made.add_question(Question("kind", labels=("cat", "dog", "fox")))
            made.add_question(Question("age", "continuous", low=0, high=30, unit="years"))
            for name in ("ann", "bob", "cy"):
                made.add_worker(name)
        yield made


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def reference():
    """The folder of public answer sets (`data/`) and real exports (`exports/`), which do not ship with the project."""
    folder = os.environ.get("TCROWD_REFERENCE")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TCROWD_REFERENCE does not name the folder of public data")
    return Path(folder)
