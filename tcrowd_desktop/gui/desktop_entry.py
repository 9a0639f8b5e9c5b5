"""Putting the application in a Linux desktop's menu, for this user only."""

import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import platformdirs

from tcrowd_desktop.domain.errors import StorageError, TCrowdError

_PLACES = {
    "tcrowd.desktop": "applications/tcrowd.desktop",
    "icon.svg": "icons/hicolor/scalable/apps/tcrowd.svg",
    "tcrowd-mime.xml": "mime/packages/tcrowd.xml",
}


def install(remove: bool = False) -> Path:
    """The entry starts this very installation, and opens `.tcrowd` files. Returns its path."""
    if sys.platform != "linux":
        raise TCrowdError("A desktop entry works only on Linux.")
    home = platformdirs.user_data_path()
    is_bundle = getattr(sys, "frozen", False)  # its executable is the application, not a Python
    command = f"Exec={_quoted(sys.executable)}{'' if is_bundle else ' -P -m tcrowd_desktop'}"
    try:
        for name, place in _PLACES.items():
            if remove:
                (home / place).unlink(missing_ok=True)
                continue
            text = (files("tcrowd_desktop.resources") / name).read_text("utf-8")
            (home / place).parent.mkdir(parents=True, exist_ok=True)
            (home / place).write_text(text.replace("Exec=tcrowd", command), "utf-8")
    except OSError as error:
        raise StorageError(f"{error.filename} cannot be written: {error.strerror}.") from error
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, home / folder], capture_output=True, check=False)
    return home / _PLACES["tcrowd.desktop"]


def _quoted(argument: str) -> str:
    """The Exec key is escaped twice: once as a command line, once as a string."""
    return '"' + re.sub(r'(["`$\\])', r"\\\1", argument).replace("\\", "\\\\").replace("%", "%%") + '"'
