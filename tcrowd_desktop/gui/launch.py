"""Starting the window. Qt aborts the process when it cannot, so the causes are checked first."""

import ctypes
import os
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from tcrowd_desktop.domain.errors import TCrowdError

_NO_WINDOW = "`tcrowd aggregate`, `import`, `status`, `assign` and `export` need no window"


def _apt_command() -> str:
    """The command that installs what Qt needs. `install` refuses a name that a later release keeps only as an alias."""
    lines = files("tcrowd_desktop.resources").joinpath("debian-packages.txt").read_text("utf-8").splitlines()
    return "sudo apt-get satisfy " + " ".join(line for line in lines if not line.startswith("#"))


def missing_library(for_x11: bool) -> str | None:
    """The loader's words for the first system library that Qt needs and does not find."""
    spec = find_spec("PySide6")
    if sys.platform != "linux" or spec is None or spec.origin is None:
        return None
    plugins = Path(spec.origin).parent / "Qt" / "plugins" / "platforms"
    plugin = plugins / ("libqxcb.so" if for_x11 else "libqoffscreen.so")
    try:
        if plugin.exists():  # a distribution's own Qt lives elsewhere, and brings its libraries
            ctypes.CDLL(str(plugin))
    except OSError as error:
        return str(error).partition(":")[0]
    return None


def engine_problem(error: ImportError) -> str:
    """The web engine is loaded later than the window, and needs more of the system."""
    remedy = f" On Debian or Ubuntu, run `{_apt_command()}`." * (sys.platform == "linux")
    return f"Items cannot be shown, because the web engine does not load: {error}.{remedy}"


def check_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if library := missing_library(platform == "xcb"):
        raise TCrowdError(
            f"The window needs the system library {library}; on Debian or Ubuntu run `{_apt_command()}` ({_NO_WINDOW})."
        )
    if platform == "xcb" and not _x_server_answers():
        raise TCrowdError(f"There is no display to open the window on; {_NO_WINDOW}.")


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    if failed:  # a good connection stays open: a server with no other client resets when it closes
        xcb.xcb_disconnect(connection)
    return not failed


def launch(path: Path | None) -> None:
    check_display()
    from tcrowd_desktop.gui.application import run

    run(path)
