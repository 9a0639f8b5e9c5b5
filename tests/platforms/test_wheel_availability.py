"""Installing needs no compiler: uv.lock has the wheels, and the documented commands select the Python that they fit."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

ROOT = Path(__file__).parents[2]
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
PACKAGES = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
(APPLICATION,) = (package for package in PACKAGES if package["name"] == "tcrowd-desktop")


def list_manylinux_tags(machine, glibc_minor):
    versions = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, glibc_minor + 1))]
    return [f"manylinux{version}_{machine}" for version in versions]


# The oldest systems that docs/install.md names, as sys_platform, platform_machine and wheel platform tags.
PLATFORMS = {
    "linux-x86_64": ("linux", "x86_64", list_manylinux_tags("x86_64", 34)),
    "linux-arm": ("linux", "aarch64", list_manylinux_tags("aarch64", 39)),
    "macos-arm": ("darwin", "arm64", list(tags.mac_platforms((14, 0), "arm64"))),
    "macos-intel": ("darwin", "x86_64", list(tags.mac_platforms((14, 0), "x86_64"))),
    "windows-x86_64": ("win32", "AMD64", ["win_amd64"]),
    "windows-arm": ("win32", "ARM64", ["win_arm64"]),
}


def find_packages_without_wheel(dependencies, platform_name):
    """The names of those among `dependencies` and their transitive dependencies that have no wheel."""
    sys_platform, machine, platform_tags = PLATFORMS[platform_name]
    version = tuple(map(int, PYTHON_VERSION.split(".")))
    interpreter = "cp{}{}".format(*version)
    supported_tags = {
        *tags.cpython_tags(version, [interpreter], platform_tags),
        *tags.compatible_tags(version, interpreter, platform_tags),
    }
    environment = {
        "sys_platform": sys_platform,
        "os_name": "nt" if sys_platform == "win32" else "posix",
        "platform_machine": machine,
        "python_version": PYTHON_VERSION,
        "python_full_version": f"{PYTHON_VERSION}.0",
    }
    pending, visited, missing = list(dependencies), set(), set()
    while pending:
        dependency = pending.pop()
        key = dependency["name"], dependency.get("version"), *dependency.get("extra", ())
        if key in visited or ("marker" in dependency and not Marker(dependency["marker"]).evaluate(environment)):
            continue
        visited.add(key)
        (package,) = (entry for entry in PACKAGES if entry["name"] == key[0] and key[1] in (None, entry["version"]))
        filenames = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", ()))
        if not any(parse_wheel_filename(filename)[3] & supported_tags for filename in filenames):
            missing.add(package["name"])
        pending += package.get("dependencies", ())
        pending += [entry for extra in key[2:] for entry in package["optional-dependencies"][extra]]
    return missing


@pytest.mark.parametrize("platform_name", PLATFORMS)
def test_runtime_dependencies_have_wheels(platform_name):
    documented_gaps = {"pyarrow", "clevercsv"} if platform_name == "windows-arm" else set()
    assert find_packages_without_wheel(APPLICATION["dependencies"], platform_name) == documented_gaps


@pytest.mark.parametrize("platform_name", PLATFORMS)
def test_embedding_dependencies_have_wheels(platform_name):
    dependencies = APPLICATION["optional-dependencies"]["embeddings"]
    documented_gaps = {"onnxruntime"} if platform_name == "macos-intel" else set()
    assert find_packages_without_wheel(dependencies, platform_name) == documented_gaps


@pytest.mark.parametrize("group", ["dev", "bundle"])
@pytest.mark.parametrize("platform_name", PLATFORMS)
def test_dependency_groups_have_wheels(platform_name, group):
    assert find_packages_without_wheel(APPLICATION["dev-dependencies"][group], platform_name) == set()


def test_documented_commands_select_the_python_version():
    text = "\n".join(path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    commands = re.findall(r"\b(?:uvx|uv tool install|pipx install) [^`\n]+", text)
    commands = [command for command in commands if command != "pipx install uv"]
    assert len(commands) > 5
    assert [command for command in commands if f"--python {PYTHON_VERSION} " not in command] == []
    assert set(re.findall(r"(?:python|py -|cpython-)(3\.\d+)", text)) == {PYTHON_VERSION}
