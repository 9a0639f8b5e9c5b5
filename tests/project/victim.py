"""Works on a project until it is killed, and says what it is about to do and what it has done."""

import itertools
import os
import random
from pathlib import Path

from tcrowd_desktop import Project

BATCH = 300


def work(path, seed, pipe):
    def say(line):
        os.write(pipe, f"{line}\n".encode())

    chance, file = random.Random(seed), Path(path).with_suffix(".csv")
    project = Project.open(path)
    project.file.db.execute("PRAGMA cache_size = 4")  # so that unfinished changes reach the file
    say(f"ready {project.read_only_reason}")
    for turn in itertools.count():
        name = f"{seed}-{turn}"
        verb = chance.choice(["submit", "submit", "import", "undo", "undo", "redo"])
        steps = {"undo": project.undo_steps, "redo": project.redo_steps}.get(verb, lambda: ["go"])()
        if not steps or steps[0] == "Set up":
            continue
        say(f"begin {verb} {name}")
        if verb == "submit":
            project.submit("ann", f"pet{turn % 6}", {"kind": "cat", "age": turn % 30}, comment=name)
        elif verb == "import":
            lines = (f"{name}:{k},kind,w{name},dog\n" for k in range(BATCH))
            file.write_text("item,question,worker,value\n" + "".join(lines))
            project.import_answers(file)
        else:
            getattr(project, verb)()
        say(f"done {verb} {name}")
