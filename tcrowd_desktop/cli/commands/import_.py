"""Add answers, items, gold or a model's predictions to a project, creating it if it is missing."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.import_options import add_import_options, import_choices, say
from tcrowd_desktop.cli.wildcards import ExpandWildcards
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import CONTENTS
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.project.process import without_collection


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument(
        "files", metavar="FILE", action=ExpandWildcards, nargs="+", help="tables, exports, zips or folders"
    )
    parser.add_argument("--as", dest="content", choices=CONTENTS, default="answers", help="what the files hold")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")
    parser.add_argument("--replace-newer", action="store_true", help="also replace answers that are newer")
    parser.add_argument("--batch", default="", metavar="NAME", help="the batch of the new items; else the file's name")
    add_import_options(parser)


@without_collection()
def run(options: Namespace) -> None:
    from contextlib import ExitStack
    from tempfile import TemporaryDirectory

    from tcrowd_desktop import Project
    from tcrowd_desktop.project.importing import removed_on_failure

    choices, path = (
        import_choices(options, options.content, replace_newer=options.replace_newer, batch=options.batch),
        options.project,
    )
    is_new = not path.exists()
    if is_new and path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"):
        raise InputError(f"{path.name} is no name for a project; the project comes first, as in 'team.tcrowd'.")
    with ExitStack() as stack:
        if is_new and options.dry_run:
            path = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)), path.name)
        project = stack.enter_context(Project(path, create=is_new))
        if is_new:
            stack.enter_context(removed_on_failure(project))
        batch = project.read_import(options.files, options.questions, choices)
        if options.dry_run:
            plan = project.plan_import(batch, Progress())
            say([*plan.counts.notes, *plan.resolved.refusal_texts(1000), f"Dry run. {plan.counts}"])
        else:
            done = project.import_batch(batch)
            say([*done.notes, done])
