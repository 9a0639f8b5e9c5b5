"""Hand a worker the most useful tasks, and print them as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tcrowd_desktop.cli.names import as_listed
from tcrowd_desktop.cli.selection import add_selection, selected_keys
from tcrowd_desktop.domain.wording import counted
from tcrowd_desktop.project.process import without_collection


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("--worker", metavar="NAME", required=True, help="a new name is added to the team")
    parser.add_argument("--count", metavar="K", type=int, required=True)
    parser.add_argument("--whole-items", action="store_true", help="count items, each with all that it still needs")
    add_selection(parser, required=False)
    parser.add_argument("--max-answers", metavar="N", type=int, help="set every question's cap; the project keeps it")


@without_collection()
def run(options: Namespace) -> None:
    from tcrowd_desktop import Project
    from tcrowd_desktop.assignment.stopping import room
    from tcrowd_desktop.project.exporting import write_csv

    with Project.open(options.project) as project:
        if options.max_answers is not None:
            project.set_stopping({q: {"max_answers": options.max_answers} for q in project.snapshot().question_names})
        keys = selected_keys(project, options)
        names = project.snapshot().worker_names
        worker = as_listed(options.worker, names)
        if options.count > 0 and worker not in names:
            project.add_worker(worker)
            print(f"Added the worker {worker}.", file=sys.stderr)
        given = project.hand_out(worker, options.count, items=keys, whole_items=options.whole_items)
        if given.empty and keys is not None:
            print(f"None of these items needs an answer from {worker} now.", file=sys.stderr)
        elif given.empty:
            print(f"No task for {worker}: {project.why_no_tasks(worker)}", file=sys.stderr)
            analysis = project.latest()
            if capped := int(
                (analysis.live_context.needs_review & (room(analysis.table, analysis.context.pending) <= 0)).sum()
            ):
                print(f"Unsettled at their cap: {counted(capped, 'task')} (--max-answers raises it).", file=sys.stderr)
        write_csv(given[["item", "question", "gain"]], sys.stdout)
