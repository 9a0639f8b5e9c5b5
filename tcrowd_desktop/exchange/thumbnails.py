"""Pictures small enough to stand inside an HTML page."""

import base64
import io
from pathlib import Path

from tcrowd_desktop.domain.pictures import load_thumbnail

_SIZE = (640, 480)


def data_uri(path: Path) -> str:
    """Empty if the picture cannot be read."""
    if (thumbnail := load_thumbnail(path, _SIZE)) is None:
        return ""
    thumbnail.save(output := io.BytesIO(), "WEBP")
    return f"data:image/webp;base64,{base64.b64encode(output.getvalue()).decode()}"
