import signal
import subprocess
import sys
import threading
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tcrowd_desktop.domain.items import Item
from tcrowd_desktop.web.access import Access
from tcrowd_desktop.web.app import make_app
from tests.benchmarks import workers_page


@pytest.fixture
def client(project):
    return make_app(Access(project)).test_client()


def number(key):
    """What the browser knows one of the fixture's pets by."""
    return int(key[3:]) + 1 if key.startswith("pet") else 99


def sync(*replies):
    return {"replies": replies, "setup": "", "items": {}, "since": None}


def reply(item, kind, **more):
    answers = [{"parts": [1], "value": kind, "labels": {}, "notApplicable": False}]
    fixed = {"visit": item, "revision": 1, "tasks": [1], "comment": "", "skip": None, "seconds": 1.5, "version": 0}
    return {"item": number(item), "answers": answers, "suggested": [], "practice": False} | fixed | more


def media(client, token, item, field="photo"):
    with client.get(f"/w/{token}/media", query_string={"item": number(item), "field": field}) as response:
        return response.data if response.status_code == 200 else response.status_code


def test_without_a_link_nothing_about_the_project_is_shown(project, client, give):
    revoked = give("ann", ["pet0"])
    project.revoke_link("ann")
    assert project.make_links(["ann"])["ann"] != revoked
    paths = [f"/w/{token}/{rest}" for token in (revoked, "0" * 32) for rest in ("", "media?item=1")]
    responses = [
        client.get(path) for path in ["/", "/w/", "/web/../__init__.py", "/web/%2e%2e/icon.svg", "/files/1", *paths]
    ]
    responses += [client.post(f"/w/{revoked}/{rest}", json=sync(reply("pet0", "cat"))) for rest in ("sync", "more")]
    assert {(response.status_code, response.text) for response in responses} == {(404, responses[0].text)}
    assert "pet" not in responses[0].text and not len(project.snapshot().answers)


def test_a_link_reaches_no_other_workers_tasks(project, client, give, write):
    project.add_items({f"pet{n}": {"photo": write(f"cat-{n}.png", f"picture {n}").name} for n in range(3)})
    ann, bob = give("ann", ["pet0"]), give("bob", ["pet1"])
    queue = client.post(f"/w/{ann}/sync", json=sync())
    assert [form["item"] for form in queue.json["forms"]] == [number("pet0")]
    assert "pet0" not in queue.text and "bob" not in queue.text and "cat-0" not in queue.text
    assert [media(client, ann, item) for item in ("pet0", "pet1", "pet2", "none")] == [b"picture 0", 404, 404, 404]
    assert media(client, ann, "pet0", "text") == 404
    answer = client.post(f"/w/{ann}/sync", json=sync(reply("pet1", "cat", worker="bob"), reply("x", "cat"))).json
    assert answer["outcomes"] == [{"problem": "This item is not handed out to you, or no longer."}] * 2
    answer = client.post(f"/w/{ann}/sync", json=sync(reply("pet1", "", skip="no")) | {"items": {"2": ""}}).json
    assert answer["items"]["2"]["content"] is None
    assert media(client, ann, "pet1") == 404
    assert client.post(f"/w/{bob}/sync", json=sync()).json["total"] == 1 and not len(project.snapshot().answers)


def test_gold_and_other_peoples_answers_leave_no_trace(project, client, give, write):
    token = give("ann", ["pet0", "pet1"])
    before = client.post(f"/w/{token}/sync", json=sync()).text
    project.submit("bob", "pet0", {"kind": "fox"}, comment="surely")
    project.import_gold(write("gold.csv", "item,question,value\npet1,kind,dog\n"))
    assert client.post(f"/w/{token}/sync", json=sync()).text == before
    assert client.post(f"/w/{token}/sync", json=sync(reply("pet1", "cat"))).json["outcomes"][0].keys() == {"version"}


def test_a_hidden_field_is_never_sent(project, client, give, write):
    project.add_items({"pet0": {"breed": "a secret", "photo": write("a.png", "picture").name}})
    token = give("ann", ["pet0"])
    for name in ("breed", "photo"):
        project.edit_field(name, visible=False)
    text = client.post(f"/w/{token}/sync", json=sync()).text
    assert "Pet number 0" in text and "secret" not in text and "breed" not in text
    assert media(client, token, "pet0") == 404


def test_a_late_copy_of_a_skip_does_not_undo_its_correction(project, client, give):
    token, first = give("ann", ["pet0"]), reply("pet0", "", skip="first")
    for sent in (first, reply("pet0", "", skip="second", revision=2), first):
        client.post(f"/w/{token}/sync", json=sync(sent))
    assert project.file.db.value("SELECT reason FROM skip") == "second"


def test_an_imported_path_exposes_no_other_file(project, client, give, tmp_path, tmp_path_factory):
    private = tmp_path_factory.mktemp("private") / "me.png"
    private.write_text("private")
    (tmp_path / "out.png").symlink_to(private)
    (tmp_path / "file.png").symlink_to(project.path)
    (tmp_path / "folder.png").mkdir()
    paths = [str(private), f"../{private.parent.name}/me.png", "out.png", "file.png", "folder.png", project.path.name]
    project.add_items({"pet0": {str(k): path for k, path in enumerate([*paths, "nul\0.png", "x" * 500 + ".png"])}})
    token = give("ann", ["pet0"])
    assert [media(client, token, "pet0", str(k)) for k in range(8)] == [404] * 8
    assert project.withheld_folders() == [private.parent]
    project.allow_media_folders([private.parent])
    assert [media(client, token, "pet0", str(k)) for k in range(8)] == [b"private"] * 3 + [404] * 5


def test_sound_can_be_sought_and_keeps_its_name_to_itself(project, client, give, write):
    project.add_items({"pet0": {"sound": write("bark.wav", "0123456789").name}})
    with client.get(f"/w/{give('ann', ['pet0'])}/media?item=1&field=sound", headers={"Range": "bytes=2-4"}) as part:
        assert (part.status_code, part.data) == (206, b"234") and "bark" not in str(part.headers)


@pytest.mark.parametrize("wrong", [{"seconds": -1}, {"item": 10**30}, {"answers": ["cat"]}, {"tasks": [None]}])
def test_a_malformed_request_is_refused(project, client, give, wrong):
    for body in ([], {}, sync(reply("pet0", "cat") | wrong)):
        assert client.post(f"/w/{give('ann', ['pet0'])}/sync", json=body).status_code == 422
    assert not len(project.snapshot().answers)


def test_the_server_stops_at_once_while_a_video_is_paused(project, server, give, tmp_path):
    (tmp_path / "long.webm").write_bytes(bytes(60_000_000))
    project.add_items({"pet0": {"clip": "long.webm"}})
    connection = HTTPConnection(server.host, server.port)
    connection.request("GET", f"/w/{give('ann', ['pet0'])}/media?item=1&field=clip", headers={"Range": "bytes=1-"})
    with connection.getresponse() as response:
        assert response.status == 206
        server.stop()
        assert not [thread for thread in threading.enumerate() if thread.name.startswith("waitress")]
    connection.close()


@pytest.mark.slow
def test_fifty_simulated_workers_lose_nothing_and_exceed_no_cap(tmp_path):
    outcome = workers_page.run(tmp_path, answers=300, seconds=2, think=0.1)
    assert outcome.acknowledged >= 50
    assert (outcome.lost, outcome.doubled, outcome.over_cap, outcome.errors) == (0, 0, 0, 0)


@pytest.mark.slow
def test_serve_prints_links_and_listens_on_loopback(project):
    project.close()
    command = [sys.executable, "-m", "tcrowd_desktop", "serve", project.path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as serving:
        try:
            assert serving.stdout.readline() == "worker,link\n"
            link = urlsplit(serving.stdout.readline().strip().removeprefix("ann,"))
            assert link.hostname == "127.0.0.1"
            connection = HTTPConnection(link.netloc, timeout=30)
            connection.request("POST", f"{link.path}more")
            assert b"Nothing has been handed out" in connection.getresponse().read()
            connection.close()
        finally:
            serving.send_signal(signal.SIGTERM)
        assert serving.wait(60) == 0


def test_consent_to_a_folder_stays_on_this_computer(project, tmp_path_factory, monkeypatch):
    private = tmp_path_factory.mktemp("private")
    project.allow_media_folders([private])
    assert private in project.media_folders() and private.name.encode() not in project.path.read_bytes()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("platformdirs.user_data_path", lambda *_, **__: private / "another computer")
        assert private not in project.media_folders()
    project.withhold_media_folders()
    assert private not in project.media_folders()


@pytest.mark.parametrize("text", ["//host/share/a.png", r"\\host\share\a.png", r"\??\UNC\host\share\a.png"])
def test_a_path_on_the_network_is_not_followed_unasked(project, text):
    project.add_items({"pet0": {"photo": text}})
    assert project.item("pet0").media_path("photo") is None


def test_an_allowed_folder_on_the_network_is_followed(tmp_path):
    item = Item("a", {"in": "//host/share/in/a.png", "out": "//host/share/in/../a.png"}, tmp_path)
    item = replace(item, allowed=(Path("//host/share/in"),))
    assert [item.media_path(field) for field in item.fields] == [Path("//host/share/in/a.png"), None]


def test_after_a_restore_an_unsent_answer_to_a_later_hand_out_still_arrives(project, client, give):
    backup = project.back_up()
    token = give("ann", ["pet0"])
    project.restore(backup.path)
    assert client.post(f"/w/{token}/sync", json=sync(reply("pet0", "cat"))).json["outcomes"][0].keys() == {"version"}
    assert "cat" in set(project.answers()["value"])
