"""Installing from a wheel and from a git URL, and running the result outside the checkout."""

import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
WINDOW_TIMEOUT_SECONDS = 300


def copy_sources(destination):
    """A build writes into its source directory, so it gets a copy."""
    for name in ("tcrowd_desktop", "resources"):
        shutil.copytree(ROOT / name, destination / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, destination)


def build_wheel(uv, source_directory):
    subprocess.run([uv, "build", "--quiet", "--wheel", "--python", PYTHON_VERSION], cwd=source_directory, check=True)
    (wheel,) = source_directory.glob("dist/*.whl")
    return str(wheel)


def create_repository(source_directory):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Add the sources"]):
        subprocess.run([*git, *arguments], cwd=source_directory, env=environment, check=True)
    return f"git+{source_directory.as_uri()}"


# Module scope also runs this before `private_home`, which would hide uv's cache and Python installations.
@pytest.fixture(scope="module", params=["wheel", "git"])
def executable(request, tmp_path_factory):
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        pytest.skip("uv is not installed")
    source_directory, install_directory = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("install")
    copy_sources(source_directory)
    requirement = build_wheel(uv, source_directory) if request.param == "wheel" else create_repository(source_directory)
    directories = {"UV_TOOL_DIR": str(install_directory / "tools"), "UV_TOOL_BIN_DIR": str(install_directory / "bin")}
    command = [uv, "tool", "install", "--quiet", "--python", PYTHON_VERSION, requirement]
    subprocess.run(command, cwd=install_directory, env=os.environ | directories, check=True)
    shutil.rmtree(source_directory, ignore_errors=True)
    yield shutil.which("tcrowd", path=install_directory / "bin")
    shutil.rmtree(install_directory, ignore_errors=True)


@pytest.fixture(autouse=True)
def leave_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


def test_aggregate_runs(executable, write):
    write("answers.csv", "item,question,worker,value\n" + "".join(f"a,kind,{w},cat\nb,kind,{w},dog\n" for w in "xyz"))
    subprocess.run([executable, "aggregate", "answers.csv", "-o", "results.csv"], check=True)
    rows = csv.DictReader(Path("results.csv").read_text("utf-8").splitlines())
    assert {row["item"]: row["value"] for row in rows} == {"a": "cat", "b": "dog"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads Qt's settings from XDG_CONFIG_HOME")
def test_demo_opens_in_the_window(executable, tmp_path):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path / "config")}
    settings_path, log_path = tmp_path / "config/tcrowd/tcrowd.conf", tmp_path / "output.log"
    command = [executable, "demo", "--folder", tmp_path / "demo"]
    with log_path.open("w") as log, subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + WINDOW_TIMEOUT_SECONDS
            # The window adds a project to the recent ones once it shows it.
            while not (settings_path.exists() and ".tcrowd" in settings_path.read_text("utf-8")):
                assert process.poll() is None and time.monotonic() < deadline, log_path.read_text()
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(WINDOW_TIMEOUT_SECONDS) == 0, log_path.read_text()
        finally:
            process.kill()
    assert "Traceback" not in log_path.read_text()
