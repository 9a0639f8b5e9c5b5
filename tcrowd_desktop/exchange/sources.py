"""From what the user named, dropped or pasted to the files in it."""

import io
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import charset_normalizer

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import Pasted
from tcrowd_desktop.domain.items import MEDIA_KINDS, media_kind
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.packet import is_packet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson", ".manifest")
CONLL = (".conll", ".iob", ".iob2", ".bio")
YOLO_LABELS = ("data.yaml", "dataset.yaml", "classes.txt", "obj.names")  # the file that lists them
TABLES = (".csv", ".tsv", ".zip", ".parquet", *WORKBOOKS, *JSON, *CONLL)
TEXTS = (".txt", ".md")
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError)
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Source:
    name: str  # tells it from the import's other files
    read: Callable[[], bytes]
    folder: Path | None = None  # where the media that it names are looked for
    owner: str = ""  # the worker, if each file is one
    encoding: str = ""  # where it is known
    parent: str = ""  # the name of its folder, also within a zip

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass(frozen=True)
class Gathered:
    tables: list[Source]
    items: list[tuple[str, Path]]  # the key and path of each file that is an item itself
    others: int  # files of no known type in folders
    name: str  # of the first file or folder


def gather(given: Sequence[Path | Pasted], as_items: bool) -> Gathered:
    pasted = [
        Source("Pasted table", each.text.encode, owner="pasted", encoding="utf_8")
        for each in given
        if isinstance(each, Pasted)
    ]
    paths = list(dict.fromkeys(each.absolute() for each in given if isinstance(each, Path)))
    folders = [path for path in paths if path.is_dir()]
    texts_are_items = as_items and sum(path.suffix.lower() in TEXTS for path in paths) > 1
    tables, items, others = [], [], 0
    for path in paths:
        if path in folders and not as_items and (labels := _yolo_labels(path)):
            tables.append(labels)
        elif path in folders:
            for file in files_in(path):
                if _is_table(file.name):
                    tables.append(file)
                elif file.suffix.lower() in (*MEDIA_KINDS, *TEXTS):
                    items.append((file.relative_to(path.parent if len(folders) > 1 else path).as_posix(), file))
                else:
                    others += 1
                limits.check(path.name, len(tables) + len(items) + others, limits.MAX_FILES, "files")
        elif path.is_file() and path.suffix.lower() in (*MEDIA_KINDS, *(TEXTS if texts_are_items else ())):
            items.append((path.name, path))
        else:
            tables.append(path)
    for path in tables:
        if is_packet(path):
            raise InputError(f"{path.name} is a worker's packet; take it in with Return packets, or `tcrowd return`.")
        if path.suffix.lower() == ".tcrowd":  # unread: closing a file would drop SQLite's locks on it
            raise InputError(f"{path.name} is a project, not a table; export its answers, and import those.")
    files = [Source(path.as_posix(), partial(read_bytes, path), path.parent) for path in dict.fromkeys(tables)]
    first = (paths[0] if len(paths) == 1 else paths[0].parent).stem if paths else "Pasted"
    name = first.encode(errors="replace").decode().strip() or "Import"
    return Gathered(pasted + _named([each for file in files for each in _unzipped(file)]), items, others, name)


def _is_table(name: str) -> bool:
    """Of the XML files in a folder or a zip, only CVAT's are read."""
    return name.lower().endswith((*TABLES, "annotations.xml"))


def _yolo_labels(folder: Path) -> Path | None:
    """The file that lists the labels, if the folder has YOLO's layout."""
    listing = [
        path for place in (folder, folder / "labels") for name in YOLO_LABELS if (path := place / name).is_file()
    ]
    return listing[0] if listing and any(media_kind(file.name) == "image" for file in files_in(folder)) else None


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")


def files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    for parent, children, names in os.walk(folder, onerror=refuse):
        children[:] = sorted(name for name in children if not _is_clutter(name))
        yield from (Path(parent, name) for name in sorted(names) if not _is_clutter(name))


def _named(files: list[Source]) -> list[Source]:
    """Each by its name or, where two share one, with as many folders as tell them apart."""
    parts = [PurePosixPath(file.name).parts for file in files]
    depth = 1
    while depth < max(map(len, parts), default=0) and len({each[-depth:] for each in parts}) < len(parts):
        depth += 1
    names = [PurePosixPath(*each[-depth:]) for each in parts]
    stems, folders = Counter(name.stem for name in names), Counter(name.parent for name in names)
    owners = [
        name.stem if stems[name.stem] == 1 else str(name.parent if folders[name.parent] == 1 else name)
        for name in names
    ]
    return [
        replace(file, name=str(name), owner=owner, parent=PurePosixPath(file.name).parent.name)
        for file, name, owner in zip(files, names, owners, strict=True)
    ]


def read_bytes(path: Path) -> bytes:
    try:
        limits.check(path.name, path.stat().st_size, limits.MAX_BYTES, "bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def open_zip(name: str, data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check(name, sum(member.file_size for member in archive.infolist()), limits.MAX_BYTES, "unpacked bytes")
    return archive


def _unzipped(file: Source) -> list[Source]:
    if file.suffix != ".zip":
        return [file]
    name = PurePosixPath(file.name).name
    try:
        with open_zip(name, file.read()) as archive:
            members = [
                Source(f"{file.name}/{member}", partial(bytes, archive.read(member)))
                for member in sorted(archive.namelist())
                if _is_table(member)
                and not member.lower().endswith(".zip")
                and not any(map(_is_clutter, member.split("/")))
            ]
    except ZIP_FAULTS as error:
        raise InputError(f"{name} is damaged, has a password or is no zip file.") from error
    if not members:
        raise InputError(f"{name} holds no table; unpack it to import pictures, texts or audio.")
    return members


def open_text(name: str, data: bytes, encoding: str | None) -> io.TextIOWrapper:
    if encoding is None:
        matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
        encoding = next((each for each in _ENCODINGS if any(each in m.could_be_from_charset for m in matches)), None)
    if encoding is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252; choose its encoding (--encoding).")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not the name of an encoding.") from None
