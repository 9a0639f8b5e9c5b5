"""YOLO: a text file for each picture, with a line for each box, and one file that lists the labels."""

import math
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import media_kind
from tcrowd_desktop.domain.pictures import convert_picture
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import to_number
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange import sources
from tcrowd_desktop.exchange.annotations.model import BOXES, Annotation, Annotations, Size, box, corners

_SPLIT_DIRECTORIES = {"train": "train", "validation": "val", "test": "test"}


def read(name: str, text: str, folder: Path, progress: Progress) -> Annotations:
    """`text` is that of the file that lists the labels, and `folder` is the one that it is in."""
    stated = _stated(name, text)
    labels, keys = stated["names"], stated["items"]
    folder = folder.parent if folder.name == "labels" else folder
    found = Annotations(
        BOXES, [], tuple(labels.values()), str(stated.get("question", "")), str(stated.get("field", ""))
    )
    found.folder, found.unit = folder, "picture"
    pictures = [path.relative_to(folder) for path in sources.files_in(folder) if media_kind(path.name) == "image"]
    for number, picture in enumerate(pictures, 1):
        progress.update("Reading the boxes", number / len(pictures))
        key = picture.as_posix().removeprefix("images/")
        item = Annotation(str(keys.get(key, key)), picture.as_posix(), [], number)
        beside = picture.with_suffix(".txt")
        apart = Path(*("labels" if part == "images" else part for part in beside.parts))
        file = next((each for each in (apart, beside, "labels" / beside) if (folder / each).is_file()), None)
        item.answered = file is not None
        try:
            item.value = list(_boxes(folder, file, labels, found.size(item))) if file else []
        except InputError as fault:
            item.fault = str(fault).removesuffix(".")
        found.items.append(item)
    if not pictures:
        raise InputError(f"There is no picture in the folder of {name}; YOLO's boxes need their pictures' sizes.")
    if without := sum(not item.answered for item in found.items):
        found.notes.append(f"There is no file of boxes, and so no answer, for {counted(without, 'picture')}.")
    return found


def _stated(name: str, text: str) -> dict[str, Any]:
    """With the labels, by their number, under `names`."""
    import yaml

    stated: Any = {"names": [line.strip() for line in text.strip().splitlines()]}
    if name.lower().endswith((".yaml", ".yml")):
        try:
            stated = yaml.load(text, yaml.BaseLoader)  # all as text: `no` and `007` are labels
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise InputError(f"{name}{f', line {mark.line + 1}' if mark else ''}: this is not valid YAML.") from error
    names = stated.get("names") if isinstance(stated, dict) else None
    names = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(names, dict) or not all(isinstance(label, str) for label in names.values()):
        raise InputError(f"{name} does not list YOLO's labels under `names`.")
    plain = {key: value for key, value in stated.items() if isinstance(value, str)}
    listed = stated.get("items") if isinstance(stated.get("items"), dict) else {}
    items = {file: key for file, key in listed.items() if isinstance(key, str)}
    return plain | {"items": items, "names": {to_number(number): label for number, label in names.items() if label}}


def _boxes(folder: Path, file: Path, labels: dict[float, str], size: Size) -> Iterator[dict[str, Any]]:
    """An outline becomes the box around it, and a confidence after a box is ignored."""
    data = sources.read_bytes(folder / file)
    text = sources.open_text(file.name, data, None).read().lstrip("\ufeff") if data else ""
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip(" \t\x1a"):
            continue
        place = f"{file.as_posix()}, line {number}"
        label, *shares = (to_number(cell, "," if "," in cell else ".") for cell in line.split())
        if len(shares) in (4, 5):
            x, y, width, height = shares[:4]
            shares = [x - width / 2, y - height / 2, x + width / 2, y + height / 2] if min(width, height) > 0 else []
        if len(shares) < 4 or len(shares) % 2 or not all(-0.5 <= share <= 1.5 for share in shares):
            raise InputError(f"{place} needs a label's number, and a box's centre, width and height from 0 to 1.")
        if label not in labels:
            raise InputError(f"{place} has the label {quoted(line.split()[0])}, which is not listed.")
        xs, ys = [share * size[0] for share in shares[::2]], [share * size[1] for share in shares[1::2]]
        # Six decimals, as tools write them, are good for hundredths of a pixel.
        x, y, width, height = (round(each, 2) for each in (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)))
        yield box(x, y, width, height, labels[label])


def write(annotations: Annotations, path: Path, progress: Progress) -> None:
    """A zip file with images/SPLIT/, labels/SPLIT/ and data.yaml, whose `items` maps each picture to its item's key.
    The pictures are upright, and in a format that training tools read."""
    import yaml

    label_indices = {label: index for index, label in enumerate(annotations.labels)}
    key_by_file, used_stems = {}, set[str]()
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for index, item in enumerate(annotations.items):
            progress.update("Writing", index / len(annotations.items))
            size, picture = annotations.size(item), annotations.picture(item) or Path()
            stem = f"{_SPLIT_DIRECTORIES[annotations.splits[index]]}/{_free_name(item.key, used_stems)}"
            converted = convert_picture(picture)
            file_name = stem + (converted or picture).suffix
            key_by_file[file_name] = item.key
            if converted:
                archive.writestr(f"images/{file_name}", converted.data)
            else:
                archive.write(picture, f"images/{file_name}")
            lines = (_line(label_indices[entry["label"]], entry, size) for entry in item.value)
            archive.writestr(f"labels/{stem}.txt", "".join(lines))
        directories = [directory for split, directory in _SPLIT_DIRECTORIES.items() if split in annotations.splits]
        configuration = {
            **{directory: f"images/{directory}" for directory in directories},
            "names": dict(enumerate(annotations.labels)),
            "question": annotations.question,
            "field": annotations.subject_field,
            "items": key_by_file,
        }
        archive.writestr("data.yaml", yaml.safe_dump(configuration, allow_unicode=True, sort_keys=False))


def _free_name(key: str, taken: set[str]) -> str:
    """A file name without its extension that every system can unpack."""
    stem = key.removesuffix(PurePosixPath(key).suffix) if media_kind(key) else key
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.~]', "_", stem).encode()[-200:].decode(errors="ignore")
    name = f"{stem}-{len(taken)}" if stem.casefold() in taken else stem
    while name.casefold() in taken:
        name += "_"
    taken.add(name.casefold())
    return name


def _line(label: int, each: dict[str, Any], size: Size) -> str:
    """Training tools refuse a box that leaves its picture, so it is cut to it."""
    left, top, right, bottom = (min(max(edge / side, 0), 1) for edge, side in zip(corners(each), size * 2, strict=True))
    shares = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    return f"{label} {' '.join(f'{share:.8f}' for share in shares)}\n" if math.prod(shares[2:]) else ""
