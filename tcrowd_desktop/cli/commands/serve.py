"""Let workers answer in a browser, and print their personal links as CSV."""

import signal
import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress
from pathlib import Path

from tcrowd_desktop.cli.names import as_listed
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.web import LOOPBACK, PORT


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument("--port", metavar="N", type=int, default=PORT, help=f"default {PORT}; 0 takes any free one")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--share", action="store_true", help="listen on the office network, not only this computer")
    where.add_argument("--host", metavar="ADDRESS", default=LOOPBACK, help="share on this one of several networks")
    parser.add_argument(
        "--refill",
        action=BooleanOptionalAction,
        help="whether an empty queue gets the next batch; the project keeps it",
    )
    parser.add_argument("--revoke", metavar="NAME", action="append", default=[], help="replace this worker's link")
    parser.add_argument(
        "--media", metavar="FOLDER", action="append", default=[], help="allow media from outside the project's folder"
    )


def run(options: Namespace) -> None:
    import pandas as pd

    from tcrowd_desktop import Project
    from tcrowd_desktop.domain.team import Role
    from tcrowd_desktop.project.exporting import write_csv
    from tcrowd_desktop.project.refitting import refitting
    from tcrowd_desktop.web.server import Server, network_addresses

    host = next(iter(network_addresses()), None) if options.share else options.host
    if host is None:
        raise InputError("This computer is on no network, so there is nothing to share on.")
    with Project.open(options.project) as project:
        people = [worker.name for worker in project.snapshot().workers if worker.role is Role.PERSON]
        if not people:
            raise InputError("This project has no workers; `tcrowd assign` adds one and hands out tasks.")
        for name in options.revoke:
            project.revoke_link(as_listed(name, people))
        if options.refill is not None:
            project.configure(auto_refill=options.refill)
        project.allow_media_folders(options.media)
        tokens = project.make_links(people)
        with refitting(project), Server(project, host, options.port) as server, suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            write_csv(pd.DataFrame({"worker": people, "link": [server.url(tokens[n]) for n in people]}), sys.stdout)
            sys.stdout.flush()
            reach = "this computer only; --share opens it to the network" if host == LOOPBACK else "the network"
            print(f"Serving {reach}. Ctrl+C stops.", file=sys.stderr)
            for folder in project.withheld_folders():
                print(f"Workers cannot see the media in {folder}; allow it with --media.", file=sys.stderr)
            while True:
                time.sleep(3600)
