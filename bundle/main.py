"""What the bundle's executables run."""

import multiprocessing
import os
import sys

from tcrowd_desktop.cli import main


def restore_library_path() -> None:
    """A browser or a spreadsheet program that the window opens must load the system's libraries, not the bundle's."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that our own child processes set the path again


if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.platform == "linux":
        restore_library_path()
    if sys.stdout is None:  # a Windows program without a console
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115, PTH123
    raise SystemExit(main())
