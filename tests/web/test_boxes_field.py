import io

import pytest
from PIL import Image, ImageDraw, ImageOps

from tcrowd_desktop import Question
from tcrowd_desktop.domain.pictures import upright_size

expect = pytest.importorskip("playwright.sync_api").expect
SIZE = (800, 500)
PHONE = {"viewport": {"width": 400, "height": 800}, "has_touch": True, "is_mobile": True}


def box(x, y, width, height, label="car"):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def near(*boxes, pixels=2):
    return [each | {k: pytest.approx(v, abs=pixels) for k, v in each.items() if k != "label"} for each in boxes]


class Screen:
    """Acts at points of the picture, wherever it is displayed."""

    def __init__(self, page, project, size=SIZE):
        self.page, self.project, self.size = page, project, size
        page.wait_for_selector(".boxes-view img[style]")

    def at(self, x, y):
        shown = self.page.locator(".boxes-view img").bounding_box()
        return shown["x"] + x / self.size[0] * shown["width"], shown["y"] + y / self.size[1] * shown["height"]

    def drag(self, start, end, button="left"):
        start, end = self.at(*start), self.at(*end)
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up(button=button)

    def click(self, x, y):
        self.page.mouse.click(*self.at(x, y))

    def touch(self, *strokes):
        """A finger for each pair of points."""
        session = self.page.context.new_cdp_session(self.page)
        strokes = [(self.at(*start), self.at(*end)) for start, end in strokes]
        for event, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
            points = [{"x": a[0] + share * (b[0] - a[0]), "y": a[1] + share * (b[1] - a[1])} for a, b in strokes]
            session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def saved(self, by_next=True):
        if by_next:
            self.page.click("#next")
        expect(self.page.locator("#why")).to_contain_text("finished")
        return self.project.answers().value.item()


@pytest.fixture
def street(project, visit, tmp_path):
    def street(name="street.png", orientation=1):
        picture, exif = Image.new("RGB", SIZE, "#9ab"), Image.Exif()
        ImageDraw.Draw(picture).rectangle((0, 0, 200, 100), "red")
        exif[0x0112] = orientation
        picture.save(tmp_path / name, exif=exif)
        project.add_items({"street": {"photo": name}})
        project.add_question(Question("cars", "boxes", ("car", "<b>bus")))
        return Screen(visit(["street"], ["cars"]), project, upright_size(tmp_path / name))

    return street


def test_draw_move_resize_relabel_delete_and_undo(street):
    screen = street()
    keys = screen.page.keyboard
    screen.drag((300, 200), (100, 100))
    screen.drag((150, 120), (180, 160))  # inside the first
    screen.drag((700, 400), (900, 600))  # past the edge
    screen.click(250, 180)
    screen.drag((250, 180), (260, 220))
    screen.drag((310, 240), (410, 300))
    keys.press("2")
    screen.click(160, 130)
    keys.press("Delete")
    expect(screen.page.locator(".boxes-list li")).to_have_count(2)
    keys.press("Control+z")
    keys.press("Control+z")
    keys.press("Control+y")
    expect(screen.page.locator(".boxes-name").first).to_have_text("1. <b>bus")
    assert screen.saved() == near(box(110, 140, 300, 160, "<b>bus"), box(150, 120, 30, 40), box(700, 400, 100, 100))


def test_coordinates_hold_under_zoom_and_pan(street):
    screen = street()
    screen.page.mouse.move(*(before := screen.at(600, 300)))
    for _ in range(4):
        screen.page.mouse.wheel(0, -200)
    screen.page.wait_for_function("document.querySelector('.boxes-view img').width > 4000")
    assert screen.at(600, 300) == pytest.approx(before, abs=8)
    screen.drag((600, 300), (590, 295), "right")
    assert screen.at(600, 300)[0] < before[0] - 40
    screen.drag((595, 296), (612, 309))
    assert screen.saved() == near(box(595, 296, 17, 13), pixels=0.3)


@pytest.mark.parametrize("context", [PHONE], indirect=True)
def test_one_finger_draws_and_two_zoom(street):
    screen = street()
    screen.touch(((100, 100), (300, 250)))
    width = screen.at(800, 0)[0] - screen.at(0, 0)[0]
    screen.touch(((350, 250), (300, 250)), ((450, 250), (500, 250)))
    assert screen.at(800, 0)[0] - screen.at(0, 0)[0] == pytest.approx(2 * width, rel=0.05)
    screen.page.touchscreen.tap(*screen.at(260, 180))
    screen.touch(((300, 250), (400, 300)))
    assert screen.saved() == near(box(100, 100, 300, 200), pixels=3)


def test_no_answer_is_saved_until_there_is_a_box_or_the_worker_says_there_is_none(street, project):
    screen = street()
    screen.page.get_by_text("Add a box").click()
    screen.page.keyboard.press("Delete")
    screen.page.click("#next")
    expect(screen.page.get_by_text("needs an answer")).to_be_visible()
    screen.page.get_by_text("No boxes").click()
    assert screen.saved(by_next=False) == []


@pytest.mark.parametrize("name", ["street.jpg", "street.png", "street.webp"])
def test_a_rotated_picture_is_shown_and_measured_upright(street, tmp_path, name):
    screen = street(name, orientation=6)
    with Image.open(tmp_path / name) as stored:
        assert ImageOps.exif_transpose(stored).getpixel((450, 100))[0] > 200
    with Image.open(io.BytesIO(screen.page.screenshot())) as shown:
        assert shown.getpixel(tuple(map(round, screen.at(450, 100))))[0] > 200
    screen.drag((400, 0), (500, 200))
    assert screen.saved() == near(box(400, 0, 100, 200), pixels=3)


REVIEW = """async review => {
  const { createField } = await import("/web/kinds/boxes.js");
  const url = document.querySelector(".boxes-view img").src, taken = document.querySelector(".taken");
  window.field = createField({
    title: "cars", spec: { most: 9 }, labels: [{ name: "car", key: "1", colour: "red" }], review,
    content: [{ name: "photo", type: "image", url }], takeOver: () => (taken.replaceChildren(), taken), changed() {},
  });
  field.set(review.merged);
  document.querySelector(".boxes").replaceWith(field.element);
}"""


def test_review_accepts_rejects_and_adjusts_with_one_click(street):
    screen = street()
    ann, bob = [box(100, 100, 100, 100), box(300, 100, 80, 80)], [box(110, 100, 100, 100), box(500, 300, 90, 90)]
    answers = [{"worker": "ann", "value": ann}, {"worker": "bob", "value": bob}]
    merged, page = [box(105, 100, 100, 100), ann[1]], screen.page
    page.evaluate(REVIEW, {"answers": answers, "merged": merged, "confidences": [0.98, 0.6]})
    expect(page.locator("rect.theirs")).to_have_count(4)
    expect(page.locator(".boxes-name")).to_have_text(["1. car · 98% sure", "2. car · 60% sure", "car · left out"])
    page.locator(".badge.accept").click()
    page.locator(".badge.reject").nth(1).click()
    page.locator("li .boxes-drawn").first.get_by_text("bob").click()
    assert page.evaluate("field.get()") == bob
    screen.drag((590, 345), (620, 345))
    page.get_by_text("Accept").click()
    assert page.evaluate("field.get()") == near(bob[0], box(500, 300, 120, 90), ann[1])
