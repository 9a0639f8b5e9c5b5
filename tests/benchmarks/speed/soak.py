"""Simulated work at full speed, while the operator goes through the pages. Nothing may pile up."""

import gc
from pathlib import Path

from PySide6.QtCore import QObject

from tests.benchmarks.speed.cases import Case, valid_values
from tests.benchmarks.speed.driver import Driver
from tests.benchmarks.speed.importing import run as make_project
from tests.benchmarks.speed.measuring import megabytes

# Eight workers at eight seconds an item give 3,600 answers in an hour.
WORKERS, QUARTERS, ROUNDS_PER_QUARTER, BATCH = 8, 4, 39, 23


def run(case):
    case = Case("plain", case.answers, case.scratch / "soak", case.scratch)
    make_project(case)
    driver, values, counts = Driver(), valid_values(case.questions), []
    driver.window.open_project(case.project)
    driver.wait()
    workspace, project = driver.window.workspace, driver.session.project
    project.set_stop_rule("q00", min_answers=8, max_answers=12)

    def work(worker):
        for item in project.hand_out(worker, BATCH)["item"]:
            project.submit(worker, item, values, seconds=8)

    for quarter in range(QUARTERS + 1):  # the first two build the pages and fill the caches
        for turn in range(ROUNDS_PER_QUARTER):
            workspace.show_page(workspace.titles[turn % len(workspace.titles)])
            driver.session.act(lambda _, turn=turn: work(f"w{turn % WORKERS}"))
            driver.wait()
        gc.collect()
        counts.append(
            {
                "answers": len(driver.session.snapshot.answers),
                "MB": round(megabytes("VmRSS")),
                "Python objects": len(gc.get_objects()),
                "threads": len(list(Path("/proc/self/task").iterdir())),
                "widgets": len(driver.app.allWidgets()),
                "Qt objects": len(driver.window.findChildren(QObject)),
            }
        )
        print(f"  {15 * quarter} minutes:", ", ".join(f"{n:,} {name}" for name, n in counts[-1].items()), flush=True)
    driver.window.close()
    assert all(counts[-1][name] <= 1.1 * counts[1][name] for name in counts[0] if name != "answers"), "something leaks"
