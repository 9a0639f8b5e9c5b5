"""The main path in Firefox, driven through its own Marionette protocol."""

import json
import shutil
import socket
import subprocess
import time

import pytest
from PIL import Image

from tcrowd_desktop import Question
from tests.web.test_boxes_field import SIZE
from tests.web.test_text_fields import ENDS, LETTER, span

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER, ALT = "\ue007", "\ue00a"
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.captive-portal-service.enabled": False}
pytestmark = pytest.mark.skipif(not FIREFOX, reason="there is no Firefox on PATH")


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.read()
        self.ask("NewSession")

    def read(self):
        return json.loads(self.stream.read(int(b"".join(iter(lambda: self.stream.read(1), b":")))))

    def ask(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments])
        self.stream.write(f"{len(message)}:{message}".encode())
        self.stream.flush()
        _, _, error, result = self.read()
        assert not error
        return result.get("value")

    def shows(self, text):
        wait_for(lambda: text in self.ask("ExecuteScript", script="return document.body.innerText", args=[]))

    def type(self, keys, held=""):
        presses = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        presses = [*(("keyDown", key) for key in held), *presses, *(("keyUp", key) for key in held)]
        actions = [{"type": kind, "value": key} for kind, key in presses]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, start, end):
        first, last = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
        steps = [first, {"type": "pointerDown", "button": 0}, last, {"type": "pointerUp", "button": 0}]
        mouse = {"type": "pointer", "id": "mouse", "parameters": {"pointerType": "mouse"}, "actions": steps}
        self.ask("PerformActions", actions=[mouse])

    def get_bounds(self, selector):
        script = "return document.querySelector(arguments[0])?.getBoundingClientRect().toJSON()"
        return wait_for(lambda: self.ask("ExecuteScript", script=script, args=[selector]))


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = wait_for(lambda: (file := profile / "MarionetteActivePort").exists() and file.read_text())
            with (
                socket.create_connection(("127.0.0.1", int(port)), 90) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()


@pytest.mark.slow
def test_answering_correcting_and_skipping_in_firefox(project, server, give, firefox):
    project.add_question(Question("marks", "ticks", ("spots", "scar")))
    firefox.ask("Navigate", url=server.url(give("ann", ["pet0", "pet1", "pet2"], ["kind", "age", "marks"])))
    firefox.shows("Pet number 0")
    firefox.type(f"24{ENTER}2{ENTER}11,5{ENTER}0{ENTER}")
    firefox.shows("All saved")
    firefox.ask("Refresh")
    firefox.shows("Pet number 2")
    firefox.type("b", ALT)
    firefox.shows("Pet number 1")
    firefox.type(f"3{ENTER}")
    firefox.type("s", ALT)
    firefox.type("1")
    firefox.shows("You have finished")
    assert list(project.answers()["value"]) == ["dog", 4, "no", "yes", 1.5, "no", "no", "fox"]
    assert len(project.snapshot().skips.task) == 4


@pytest.mark.slow
def test_marking_spans_and_typing_a_text_in_firefox(project, server, give, firefox):
    project.add_items({"letter": {"text": LETTER}})
    project.add_question(Question("names", "spans", ("person", "place")))
    project.add_question(Question("reply", "text"))
    firefox.ask("Navigate", url=server.url(give("ann", ["letter"], ["names", "reply"])))
    firefox.shows("Bank of Canada")
    for words in ("ank of Cana", "לוֹם עול"):
        firefox.drag(*firefox.ask("ExecuteScript", script=f"return ({ENDS})(arguments[0])", args=[words]))
    _, (x, y) = firefox.ask("ExecuteScript", script=f"return ({ENDS})(arguments[0])", args=["I met"])
    firefox.drag((firefox.get_bounds(".spans-text")["left"] - 20, y), (x, y))
    firefox.type(f"{ENTER}Thanks{ENTER}")
    firefox.shows("finished")
    assert project.answers().value.tolist() == [[span("I met"), span("Bank of Canada"), span("שָׁלוֹם עולם")], "Thanks"]


@pytest.mark.slow
def test_drawing_boxes_and_typing_a_rating_in_firefox(project, server, give, firefox, tmp_path):
    Image.new("RGB", SIZE).save(tmp_path / "street.png")
    project.add_items({"street": {"photo": "street.png"}})
    project.add_question(Question("cars", "boxes", ("car", "bus")))
    project.add_question(Question("rating", "ordinal", [str(number) for number in range(1, 11)]))
    firefox.ask("Navigate", url=server.url(give("ann", ["street"], ["cars", "rating"])))
    picture = firefox.get_bounds(".boxes-view img[style]")
    corners = [(picture["x"] + offset, picture["y"] + offset) for offset in (20, 120)]
    firefox.drag(*corners)
    time.sleep(0.4)  # old Marionette reports the next click as a double click, which the page ignores on a new item
    delete_button = firefox.get_bounds(".boxes-list li > :nth-child(2)")
    firefox.drag(*[(delete_button["x"] + 10, delete_button["y"] + 10)] * 2)
    firefox.drag(*corners)
    firefox.type(f"]2{ENTER}10{ENTER}")
    firefox.shows("finished")
    (drawn_box,), rating = project.answers().value
    assert (drawn_box["label"], rating) == ("bus", "10")
    assert drawn_box["width"] == pytest.approx(100 * SIZE[0] / picture["width"], abs=2)
