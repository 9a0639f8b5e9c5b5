"""Matching missing media paths to files by their trailing components."""

import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

type Components = tuple[str, ...]


@dataclass
class Matches:
    files: dict[str, Path] = field(default_factory=dict)  # by missing path
    ambiguous_paths: set[str] = field(default_factory=set)


def normalize_path(path: str) -> str:
    """Return one spelling for the ways that operating systems write `path`. Letter case is kept."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))


def split_path(path: str | Path) -> Components:
    return tuple(part for part in normalize_path(str(path)).casefold().split("/") if part not in ("", ".", ".."))


def match_paths(
    missing_paths: Collection[str],
    project_paths: Iterable[str],
    files: Sequence[Path],
    used_files: Collection[Path],
    moved_directories: Mapping[str, Path],
) -> Matches:
    """Give each of `missing_paths` the one of `files` with which it shares the most trailing components.

    The components before the shared ones may differ, as they do after a directory is renamed. A file is rejected if:

    - it is in `used_files`, which items already show;
    - another missing path matches it equally well or better;
    - its directory matches the directory of another of `project_paths` better, unless the missing path has none;
    - the missing path's directory matches the directory of another of `files` better; or
    - its directory is contested: a file in it matches a path from another source directory equally well, or is one
      of several matches for a missing path.

    The last three rules do not apply where an earlier run established the move: `moved_directories` holds the
    directory for such a missing path."""
    project_components = list(map(split_path, project_paths))
    sources_by_suffix: dict[Components, set[Components]] = defaultdict(set)  # the directories of `project_paths`
    for parts in project_components:
        for suffix in _list_suffixes(parts):
            sources_by_suffix[suffix].add(parts[:-1])
    project_directories = _index_directories(project_components)
    file_components = {file: split_path(file) for file in files}
    disk_directories = _index_directories(file_components.values())
    files_by_directory = defaultdict(list)
    for file in files:
        files_by_directory[file.parent].append(file)
    names = {split_path(path)[-1] for path in missing_paths}
    files_by_suffix = defaultdict(list)
    for file, parts in file_components.items():
        for suffix in _list_suffixes(parts) if parts[-1] in names else ():
            files_by_suffix[suffix].append(file)

    @cache
    def list_candidates(suffix: Components, check_directory: bool) -> list[Path]:
        candidates = []
        for file in files_by_suffix[suffix]:
            longer_suffix = file_components[file][-len(suffix) - 1 :]
            has_better_match = longer_suffix != suffix and (
                longer_suffix in sources_by_suffix or (check_directory and longer_suffix[:-1] in project_directories)
            )
            if file not in used_files and not has_better_match:
                candidates.append(file)
        return candidates

    matches = Matches()
    ambiguous_suffixes: set[Components] = set()
    match_lengths: dict[str, int] = {}  # the number of shared components, by path that no recorded move has matched
    for path in missing_paths:
        parts = split_path(path)
        suffix = next(filter(files_by_suffix.get, _list_suffixes(parts)), ())
        if not suffix:
            continue
        candidates = (
            [file for file in list_candidates(suffix, False) if file.parent == moved_directories[path]]
            if path in moved_directories
            else []
        )
        if not candidates and not (suffix != parts and parts[-len(suffix) - 1 : -1] in disk_directories):
            candidates = list_candidates(suffix, len(parts) > 1)
            match_lengths[path] = len(suffix)
        if len(candidates) == 1:
            matches.files[path] = candidates[0]
        elif len(files_by_suffix[suffix]) > 1:
            matches.ambiguous_paths.add(path)
        if len(candidates) > 1:
            ambiguous_suffixes.add(suffix)

    @cache
    def is_contested(directory: Path, match_length: int) -> bool:
        suffixes = {file_components[file][-match_length:] for file in files_by_directory[directory]}
        if not suffixes.isdisjoint(ambiguous_suffixes):
            return True
        if split_path(directory)[-match_length:] in project_directories:
            return False  # one source matches it better, so only a path without a directory can have a candidate here
        return len({source for suffix in suffixes for source in islice(sources_by_suffix.get(suffix, ()), 2)}) > 1

    claim_counts = Counter(matches.files.values())
    contested_paths = {
        path
        for path, file in matches.files.items()
        if claim_counts[file] > 1 or (path in match_lengths and is_contested(file.parent, match_lengths[path]))
    }
    uncontested = {path: file for path, file in matches.files.items() if path not in contested_paths}
    return Matches(uncontested, matches.ambiguous_paths | contested_paths)


def _list_suffixes(parts: Components) -> list[Components]:
    """Longest first."""
    return [parts[start:] for start in range(len(parts))]


def _index_directories(paths: Iterable[Components]) -> set[Components]:
    """Return every suffix of the directory of each of `paths`."""
    return {suffix for directory in {parts[:-1] for parts in paths} for suffix in _list_suffixes(directory)}
