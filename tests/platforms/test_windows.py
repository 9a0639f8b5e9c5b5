"""Conditions of Windows, simulated."""

import errno
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from tcrowd_desktop import Project, TCrowdError
from tcrowd_desktop.cli import main, make_parser
from tcrowd_desktop.domain import filesystem
from tcrowd_desktop.project import process

ERROR_SHARING_VIOLATION = 32


@pytest.fixture
def simulate_scanner(monkeypatch):
    """Makes each rename or deletion of an existing file fail `failure_count` times before it succeeds."""

    def install(failure_count, winerror=ERROR_SHARING_VIOLATION):
        failures = Counter()

        def wrap_operation(operation):
            def run_operation(path, *args, **kwargs):
                if path.exists() and failures[path] < failure_count:
                    failures[path] += 1
                    error = PermissionError(errno.EACCES, "The file is being used by another process")
                    error.winerror = winerror
                    raise error
                del failures[path]
                return operation(path, *args, **kwargs)

            return run_operation

        for name in ("replace", "rename", "unlink"):
            monkeypatch.setattr(Path, name, wrap_operation(getattr(Path, name)))
        monkeypatch.setattr(filesystem, "_RETRY_DELAYS_SECONDS", [0] * len(filesystem._RETRY_DELAYS_SECONDS))
        return failures

    return install


def test_export_retries_while_a_scanner_holds_the_file(project, simulate_scanner, tmp_path):
    project.submit("ann", "pet0", {"kind": "fox"})
    simulate_scanner(3)
    project.export(tmp_path / "answers.csv", "answers")
    assert list(pd.read_csv(tmp_path / "answers.csv")["value"]) == ["fox"]
    assert not list(tmp_path.glob(".*.csv"))


def test_backup_and_copy_retry_while_a_scanner_holds_the_file(project, simulate_scanner, tmp_path):
    project.submit("ann", "pet0", {"kind": "fox"})
    simulate_scanner(3)
    project.save_copy(tmp_path / "copy.tcrowd")
    for path in (tmp_path / "copy.tcrowd", project.services.backups.make().path):
        with Project.open(path) as copy:
            assert list(copy.answers()["value"]) == ["fox"]
    assert not list(tmp_path.rglob("*unfinished"))
    assert not (tmp_path / ".copy.tcrowd.who").exists()


def test_export_over_a_file_that_stays_open_fails_and_keeps_it(project, simulate_scanner, write):
    path = write("answers.csv", "previous export")
    simulate_scanner(1000)
    with pytest.raises(TCrowdError, match="used by another process"):
        project.export(path, "answers")
    assert path.read_text() == "previous export"


def test_other_errors_are_not_retried(simulate_scanner, write):
    path = write("a.txt", "")
    failures = simulate_scanner(3, winerror=None)
    with pytest.raises(PermissionError):
        filesystem.delete_file(path)
    assert failures[path] == 1


@pytest.mark.parametrize(("platform", "expected_microseconds"), [("win32", 1000), ("linux", 200), ("darwin", 200)])
def test_switch_interval_is_at_least_one_millisecond_on_windows(monkeypatch, platform, expected_microseconds):
    intervals = []
    with monkeypatch.context() as patch:
        patch.setattr(process, "_glibc", lambda: None)
        patch.setattr(sys, "setswitchinterval", intervals.append)
        patch.setattr(sys, "platform", platform)
        process.suit_threads()
    assert [int(1e6 * seconds) for seconds in intervals] == [expected_microseconds]


def test_aggregate_expands_a_wildcard(write, tmp_path):
    for worker in ("ann", "bob"):
        write(f"{worker}.csv", f"item,question,worker,value\na,kind,{worker},cat\nb,kind,{worker},dog\n")
    assert main(["aggregate", str(tmp_path / "*.csv"), "-o", str(tmp_path / "results.tsv")]) == 0
    results = pd.read_csv(tmp_path / "results.tsv", sep="\t")
    assert results[["item", "value", "n_answers"]].to_numpy().tolist() == [["a", "cat", 2], ["b", "dog", 2]]


@pytest.mark.parametrize(("command", "attribute"), [("import", "files"), ("return", "packets")])
def test_wildcards_keep_brackets_literal_and_skip_excel_lock_files(tmp_path, monkeypatch, command, attribute):
    monkeypatch.chdir(tmp_path)
    Path("week [2]").mkdir()
    for name in ("b.xlsx", "a.xlsx", "~$a.xlsx", ".hidden.xlsx", "c.csv"):
        Path("week [2]", name).touch()
    options = make_parser()[0].parse_args([command, "p.tcrowd", "week [2]/*.xlsx", "week [2]/?.csv", "missing.csv"])
    expected = ["week [2]/a.xlsx", "week [2]/b.xlsx", "week [2]/c.csv", "missing.csv"]
    assert getattr(options, attribute) == list(map(Path, expected))


def test_wildcard_without_a_match_is_an_error(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["aggregate", str(tmp_path / "*.csv")])
    assert f"no file matches {tmp_path / '*.csv'}" in capsys.readouterr().err
