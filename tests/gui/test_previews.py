import pytest
from PIL import ImageQt

from tcrowd_desktop.gui import previews
from tests.pictures import MARK, NAMES, find_mark, write_picture


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_preview_is_upright(project, tmp_path, name):
    project.add_items({"pet0": {"photo": write_picture(tmp_path, name).name}})
    picture = previews._read(project, "pet0").picture
    assert picture.height() == previews.THUMBNAIL
    assert find_mark(ImageQt.fromqimage(picture)) == pytest.approx(MARK, abs=3)
