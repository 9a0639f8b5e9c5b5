"""PyInstaller's recipe for a bundle that needs no Python. docs/install.md has the command."""

import sys
from importlib.metadata import version

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

TITLE = "T-Crowd Desktop"
# Python's own modules link these. Other system libraries stay out: copies clash with a newer system's graphics drivers.
PYTHON_LIBRARIES = ("bz2", "crypto", "expat", "ffi", "lzma", "mpdec", "sqlite3", "ssl", "uuid", "zstd")

analysis = Analysis(
    ["main.py"],
    # Kinds, pages and commands are imported by name, which PyInstaller cannot follow.
    # pillow-heif imports its extension module inside a `try`, so a bundle without it would fail only on a HEIC file.
    hiddenimports=[*collect_submodules("tcrowd_desktop", on_error="raise"), "pillow_heif", "_pillow_heif"],
    datas=[*collect_data_files("tcrowd_desktop"), *copy_metadata("tcrowd-desktop")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    excludes=["tkinter"],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries([f"lib{name}.so*" for name in PYTHON_LIBRARIES])

modules = PYZ(analysis.pure)


def executable(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False)


# On Windows and macOS, a program has either a console or none, so the window gets an executable of its own.
executables = [executable("tcrowd", console=True)]
if sys.platform != "linux":
    executables.insert(0, executable(TITLE, console=False))

folder = COLLECT(*executables, analysis.binaries, analysis.datas, name="tcrowd", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{TITLE}.app",
        version=version("tcrowd-desktop"),
        info_plist={
            "CFBundleExecutable": TITLE,
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
        },
    )
