"""COCO's JSON for object detection."""

import json
import re
from pathlib import Path
from typing import Any

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange.annotations.model import BOXES, Annotation, Annotations, box
from tcrowd_desktop.exchange.grids import text_of


def recognises(text: str) -> bool:
    lists = all(re.search(rf'"{name}"\s*:\s*\[', text) for name in ("images", "categories"))
    return lists and '"file_name"' in text


def read(name: str, document: dict[str, Any]) -> Annotations:
    try:
        return _read(name, document)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{name} is not a COCO file: an image, annotation or category has no {error}.") from error
    except (TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{name} is not a COCO file: an image, annotation or category has another form.") from error


def _read(name: str, document: dict[str, Any]) -> Annotations:
    labels = {text_of(each["id"]): text_of(each["name"]) for each in document["categories"]}
    info: Any = document.get("info") if isinstance(document.get("info"), dict) else {}
    found = Annotations(BOXES, [], tuple(labels.values()), text_of(info.get("question")), text_of(info.get("field")))
    found.unit, found.stated_folder = "image", text_of(info.get("folder"))
    images: dict[str, Annotation] = {}
    for number, image in enumerate(document["images"], 1):
        file = text_of(image["file_name"]).replace("\\", "/")
        size = (round(float(image["width"])), round(float(image["height"]))) if image.get("width") else None
        item = Annotation(
            text_of(image.get("item")) or file, file, [], number, size, answered="annotations" in document
        )
        if images.setdefault(text_of(image["id"]), item) is not item:
            raise InputError(f"{name}, image {number}: another image has the id {quoted(image['id'])} too.")
    for number, each in enumerate(document.get("annotations", ()), 1):
        owner, label = images.get(text_of(each["image_id"])), labels.get(text_of(each["category_id"]))
        if owner is None:
            raise InputError(f"{name}, annotation {number}: no image has the id {quoted(each['image_id'])}.")
        if text_of(each.get("iscrowd")).lower() in ("1", "true"):
            found.left_out["crowd region"] += 1
        elif label is None:
            owner.fault = f"annotation {number} has the category {quoted(each['category_id'])}, which is not listed"
        elif not isinstance(each.get("bbox"), list) or len(each["bbox"]) != 4:
            owner.fault = f"annotation {number} needs a bbox of four numbers"
        else:
            x, y, width, height = each["bbox"]
            owner.value.append(box(x, y, width, height, label))
    found.items = list(images.values())
    return found


def write(annotations: Annotations, path: Path, progress: Progress) -> None:
    folder, files = annotations.file_names(path)
    category = {label: number for number, label in enumerate(annotations.labels, 1)}
    images, boxes = [], list[dict[str, Any]]()
    for number, item in enumerate(annotations.items, 1):
        progress.update("Writing", number / len(annotations.items))
        file, size = files[number - 1], annotations.measure(item)
        images.append(
            {"id": number, "file_name": file, "item": item.key}
            | dict(zip(("width", "height"), size or (), strict=False))
        )
        for each in item.value:
            boxes.append(
                {
                    "id": len(boxes) + 1,
                    "image_id": number,
                    "category_id": category[each["label"]],
                    "bbox": [each["x"], each["y"], each["width"], each["height"]],
                    "area": round(each["width"] * each["height"], 4),
                    "segmentation": [],
                    "iscrowd": 0,
                }
            )
    document = {
        "info": {"question": annotations.question, "field": annotations.subject_field, "folder": folder},
        "licenses": [],
        "categories": [{"id": number, "name": label, "supercategory": ""} for label, number in category.items()],
        "images": images,
        "annotations": boxes,
    }
    path.write_text(json.dumps(document), encoding="ascii")  # pycocotools reads in the system's code page
