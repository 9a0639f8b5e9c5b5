"""What the server sends for pictures and static files."""

import io
import json
import mimetypes

import pytest
from PIL import Image

from tcrowd_desktop import Question
from tcrowd_desktop.web.access import Access
from tcrowd_desktop.web.app import make_app
from tests.pictures import MARK, SIZE, find_mark, write_picture
from tests.web.test_boxes_field import Screen


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["exif.tiff", "16-bit.tif", "cmyk.tif", "exif.HEIC", "exif.avif", "xmp.jpg", "exif.jpg"]
)
def test_box_drawn_on_screen_is_exported_at_the_mark(project, visit, tmp_path, name):
    project.add_items({"street": {"photo": write_picture(tmp_path, name).name}})
    project.add_question(Question("cars", "boxes", ("car",)))
    screen = Screen(visit(["street"], ["cars"]), project, SIZE)
    screenshot = Image.open(io.BytesIO(screen.page.locator(".boxes-view img").screenshot()))
    mark = find_mark(screenshot.crop((0, 0, screenshot.width - 2, screenshot.height - 2)))
    screen.drag(mark[:2], mark[2:])
    screen.saved()
    project.export(tmp_path / "coco.json", "coco")
    coco = json.loads((tmp_path / "coco.json").read_text())
    x, y, width, height = coco["annotations"][0]["bbox"]
    assert (coco["images"][0]["width"], coco["images"][0]["height"]) == SIZE
    assert (x, y, x + width, y + height) == pytest.approx(MARK, abs=3)


def test_content_types_do_not_come_from_the_registry(project, give, tmp_path, monkeypatch):
    for function_name in ("guess_type", "guess_file_type"):
        monkeypatch.setattr(mimetypes, function_name, lambda *_, **__: ("text/plain", None))
    names = {"photo": write_picture(tmp_path, "plain.png"), "scan": write_picture(tmp_path, "plain.heic")}
    (tmp_path / "call.mp3").touch()
    project.add_items({"pet0": {field: path.name for field, path in names.items()} | {"sound": "call.mp3"}})
    link, client = f"/w/{give('ann', ['pet0'])}/", make_app(Access(project)).test_client()
    expected = {
        **{link: "text/html", "/web/panel.html": "text/html"},
        **dict.fromkeys(("/web/style.css", "/web/kinds/boxes.css"), "text/css"),
        **dict.fromkeys(("/web/page.js", "/web/kinds/boxes.js"), "text/javascript"),
        f"{link}media?item=1&field=photo": "image/png",
        f"{link}media?item=1&field=scan": "image/jpeg",
        f"{link}media?item=1&field=sound": "audio/mpeg",
    }
    for url, content_type in expected.items():
        with client.get(url) as response:
            assert (response.status_code, response.mimetype) == (200, content_type)


@pytest.mark.slow
def test_boxes_stay_on_the_png_beside_a_tiff(project, visit, tmp_path):
    fields = {"original": write_picture(tmp_path, "plain.tif").name, "copy": write_picture(tmp_path, "plain.png").name}
    project.add_items({"street": fields})
    project.add_question(question := Question("cars", "boxes", ("car",)))
    assert question.codec.marked_field(question, fields) == "copy"
    assert visit(["street"], ["cars"]).locator(".boxes-view img").get_attribute("src").endswith("field=copy")
