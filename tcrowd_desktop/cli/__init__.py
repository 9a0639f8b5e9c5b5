"""The `tcrowd` command. Each module in `commands` is one command; it imports heavy libraries only when it runs."""

import argparse
import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from tcrowd_desktop.cli import commands
from tcrowd_desktop.domain.errors import TCrowdError


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"T-Crowd Desktop {version('tcrowd-desktop')}")
        parser.exit()


def make_parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="tcrowd",
        description="Truth inference and task assignment for labelling teams.",
        epilog="With no command, `tcrowd [PROJECT]` opens the window.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(
            found.name.rstrip("_").replace("_", "-"), help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser, list(choices.choices)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser, names = make_parser()
    if not words or (words[0] not in names and (Path(words[0]).suffix or Path(words[0]).is_file())):
        words.insert(0, "open")
    options = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        options.run(options)
    except TCrowdError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        print(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.", file=sys.stderr)
        return 1
    return 0
