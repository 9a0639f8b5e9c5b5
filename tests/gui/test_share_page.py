import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from PIL import Image
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tcrowd_desktop import Project
from tcrowd_desktop.gui import leaving


def status_of(url):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=10)
    try:
        connection.request("GET", urlsplit(url).path)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.fixture
def page(project, show, settle):
    page = show(project).show_page("Share")
    settle()
    page.switch.port.setMinimum(0)
    page.switch.port.setValue(0)
    return page


def test_a_link_works_until_it_is_revoked(page, window, settle):
    assert page.switch.server is None
    page.switch.toggle.click()
    page.link_all.click()
    settle()
    url = page.link.address.text()
    assert url.startswith("http://127.0.0.1:") and not page.link.code.pixmap().isNull()
    assert status_of(url) == 200
    page.link.revoke.click()
    settle()
    assert status_of(url) == 404
    page.switch.toggle.click()
    settle()
    with pytest.raises(ConnectionRefusedError):
        status_of(url)


def test_links_outlast_the_projects_window_and_leaving_names_who_is_working(page, project, window, settle, tmp_path):
    def press(text):
        (box,) = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
        assert box.text().startswith("ann is working")
        next(button for button in box.buttons() if button.text() == text).click()

    page.switch.toggle.click()
    page.link_all.click()
    settle()
    url = page.link.address.text()
    window.show_project(Project.create(tmp_path / "other.tcrowd"))
    assert status_of(url) == 200
    window.open_project(project.path)
    settle()
    assert window.workspace.session.project is project
    leaving.close_project(window)
    press("Keep the links working")
    assert window.workspace is None and status_of(url) == 200
    assert not window.close()
    press("Quit anyway")
    with pytest.raises(ConnectionRefusedError):
        status_of(url)


def test_a_port_in_use_is_named(page, settle):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        page.switch.port.setValue(taken.getsockname()[1])
        page.switch.toggle.click()
        settle()
    assert "in use" in page.switch.problem.text()
    assert page.switch.server is None


def test_media_outside_the_folder_wait_for_the_operator(page, project, settle, tmp_path_factory):
    outside = tmp_path_factory.mktemp("photos")
    Image.new("RGB", (4, 4)).save(outside / "a.png")
    project.add_items({"pet0": {"photo": str(outside / "a.png")}})
    settle()
    assert page.allow.isVisible() and str(outside) in page.withheld.text()
    page.allow.click()
    settle()
    assert not page.allow.isVisible() and outside in project.media_folders()


def test_a_packet_goes_out_and_comes_back(page, project, settle, tmp_path, monkeypatch, write):
    path = str(tmp_path / "ann.xlsx")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (path, ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(write("notes.xlsx", "no")), path], ""))
    assert not page.pack.isEnabled()
    project.hand_out("ann", 4)
    settle()
    page.pack.click()
    settle()
    page.take_back.click()
    settle()
    told = page.findChild(QMessageBox).text()
    assert "ann: 0 new answers" in told and "notes.xlsx is not a workbook" in told
