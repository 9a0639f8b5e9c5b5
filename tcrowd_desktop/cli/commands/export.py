"""Write a project's results, training data, answers, workers or history in the format that the extension names."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path

from tcrowd_desktop.domain.wording import counted

_WHAT = [
    "results",
    "probabilities",
    "training",
    "answers",
    "workers",
    "history",
    "conll",
    "spans",
    "coco",
    "yolo",
    "cvat",
]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument(
        "out", metavar="OUT", type=Path, help=".csv, .tsv, .xlsx, .jsonl, .parquet, or .json for Label Studio"
    )
    parser.add_argument("--what", choices=_WHAT, default="results")
    parser.add_argument("--question", help="which question's spans or boxes, if the project has several")
    parser.add_argument("--wide", action="store_true", help="results or probabilities with one line per item")
    parser.add_argument(
        "--settled",
        action=BooleanOptionalAction,
        help="only the tasks that need no more answers (the default for training)",
    )
    parser.add_argument("--batch", metavar="NAME", help="only the items of this batch")
    add = parser.add_argument_group("for --what training, where OUT may also be a folder").add_argument
    add("--column", action="append", metavar="NAME", help="a field or question to include; may be repeated")
    add = parser.add_argument_group("for --what training and --what yolo, which is always split").add_argument
    add("--split", type=_shares, metavar="80/10/10", help="the shares for training, validation and test")
    add("--seed", type=int, default=0, metavar="N", help="another number gives another split")
    add("--group-by", default="group", metavar="FIELD", help="items with one value of it stay in one split")


def _shares(text: str) -> list[float]:
    try:
        return [float(share) for share in re.split("[/,:]", text)]
    except ValueError:
        raise ArgumentTypeError("write three shares, as in 80/10/10") from None


def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.project.exporting import config_path

    out, same = (
        options.out,
        {name: getattr(options, name) for name in ("batch", "question", "split", "seed", "group_by")},
    )
    with Project.open(options.project) as project:
        count = project.export(out, options.what, options.wide, options.settled, columns=options.column, **same)
    is_label_studio = out.suffix.lower() == ".json" and options.what in ("results", "answers")
    beside = f", and Label Studio's labelling configuration to {config_path(out)}" if is_label_studio else ""
    print(f"Wrote {counted(count, 'record')} to {out}{beside}.", file=sys.stderr)
