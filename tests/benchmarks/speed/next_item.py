"""From a worker's Enter in the window to the next item's picture painted, while inference follows the answers."""

import time

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tcrowd_desktop import Project
from tests.benchmarks.speed.driver import Driver
from tests.benchmarks.speed.measuring import line

ITEMS = 20
# Fills in the form, and reports the milliseconds from the next Enter to the end of the frame that has the next picture.
_ARM = """
for (const field of document.querySelectorAll(".field")) {
  const input = field.querySelector("input");
  if (input.type === "radio") input.checked = true;
  else input.value = input.role === "combobox" ? "c1" : "50";
  input.dispatchEvent(new Event("input"));
}
addEventListener("keydown", async ({ timeStamp }) => {
  await new Promise(requestAnimationFrame);
  const picture = document.querySelector("#item img");
  if (!picture.complete) await picture.decode().then(() => new Promise(requestAnimationFrame));
  setTimeout(() => console.info(`tcrowd ${performance.now() - timeStamp}`));
}, { once: true, capture: true });
"""


def run(case):
    if case.has_documents:
        print("  only labels and numbers are filled in here")
        return
    project = Project.open(case.copy("next_item"))
    keys = project.snapshot().items.keys[-ITEMS - 1 :]
    for key in keys:
        Image.radial_gradient("L").resize((1600, 1200)).convert("RGB").save(case.scratch / f"{key}.jpg")
    project.add_items({key: {"photo": f"{key}.jpg"} for key in keys})
    project.reserve("newcomer", project.infer().tasks.tail(len(keys) * len(case.questions))[["item", "question"]])
    driver, times = Driver(), []
    driver.window.show_project(project)
    driver.session.show("Answer", worker="newcomer")
    driver.wait()
    view = driver.window.workspace.show_page("Answer").view
    view.told.connect(lambda milliseconds: times.append(milliseconds / 1000))
    view.setFocus()
    for done in range(ITEMS):
        until = time.perf_counter() + (0.4 if done else 3)
        driver.wait(lambda until=until: time.perf_counter() > until)
        view.run(_ARM)
        driver.wait(lambda until=until: time.perf_counter() > until + 0.1)
        QTest.keyClick(view.view.focusProxy(), Qt.Key.Key_Return)
        driver.wait(lambda done=done, until=until: len(times) > done or time.perf_counter() > until + 60)
    driver.wait(lambda: not view.unsaved)
    assert len(project.queue("newcomer")) == 1, "some items were not answered"
    driver.window.close()
    line("next item, median", np.median(times), note=f"slowest of {ITEMS}: {1000 * max(times):.0f} ms")
