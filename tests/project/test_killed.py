"""Kill a working process at random moments. TCROWD_KILLS sets how many."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from tcrowd_desktop import Project
from tests.project.victim import BATCH

# The libraries load once; each line of input forks a victim, whose id is printed, and "dead" once it is.
FORKER = """
import os, sys
from tests.project.victim import work
for seed in sys.stdin:
    if not (pid := os.fork()):
        os.write(1, f"{os.getpid()}\\n".encode())
        work(sys.argv[1], int(seed), 1)
    os.write(1, f"dead {os.waitpid(pid, 0)[1]}\\n".encode())
"""


def after(state, verb, name):
    """The submits, the imports that stand and those undone, once an action has gone through."""
    submits, standing, undone = state
    return {
        "submit": (submits | {name}, standing, undone),
        "import": (submits, [*standing, name], []),
        "undo": (submits, standing[:-1], undone + standing[-1:]),
        "redo": (submits, standing + undone[-1:], undone[:-1]),
    }[verb]


def found_in(project):
    """The same, from the file. Each submit is two answers, and each import a worker, items and answers."""

    def tally(sql):
        return Counter(name for (name,) in project.file.db.execute(sql))

    assert project.file.db.value("PRAGMA integrity_check") == "ok"
    assert project.file.db.value("PRAGMA foreign_key_check") is None
    both = "SELECT comment, origin FROM answer UNION ALL SELECT comment, origin FROM past_answer"
    submits = tally(f"SELECT comment FROM ({both}) WHERE origin = 'script'")
    assert set(submits.values()) <= {2}
    imports = [name[1:] for name in project.snapshot().worker_names[3:]]
    whole = dict.fromkeys(imports, BATCH)
    assert tally("SELECT substr(key, 1, instr(key, ':') - 1) FROM item WHERE instr(key, ':')") == whole
    assert tally("SELECT substr(name, 2) FROM answer JOIN worker w ON w.id = worker WHERE origin != 'script'") == whole
    return set(submits), imports, len(project.redo_steps())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_a_killed_process_loses_nothing_and_leaves_no_lock(project):
    project.close()
    chance, state, interrupted = random.Random(0), (set(), [], []), Counter()
    command, root = [sys.executable, "-c", FORKER, project.path], Path(__file__).parents[2]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=root) as forker:
        for seed in range(int(os.environ.get("TCROWD_KILLS", "8"))):
            print(seed, file=forker.stdin, flush=True)
            victim = int(forker.stdout.readline())
            try:
                assert forker.stdout.readline() == "ready None\n"
                said = []  # the first victim lives until a submit stands, however slow the disk
                while not state[0] and not any(line.startswith(("done submit", "dead")) for line in said):
                    said.append(forker.stdout.readline() or "dead 0")
                time.sleep(chance.uniform(0, 0.3))
            finally:
                os.kill(victim, signal.SIGKILL)
            possible, verb = [state], "between"
            while (words := (said.pop(0) if said else forker.stdout.readline()).split())[0] != "dead":
                moment, verb, name = words
                possible = [*possible, after(possible[0], verb, name)] if moment == "begin" else possible[1:]
            assert words[1] == str(signal.SIGKILL.value)
            interrupted[verb if len(possible) == 2 else "between"] += 1
            interrupted["with a journal to roll back"] += Path(f"{project.path}-journal").exists()
            with Project.open(project.path) as opened:
                assert opened.read_only_reason is None
                found = found_in(opened)
            matching = [each for each in possible if (each[0], each[1], len(each[2])) == found]
            assert matching, f"kill {seed} left neither the state before nor the state after the {verb}"
            state = matching[-1]
    print(dict(interrupted), len(state[0]), "submits")
    assert state[0]
