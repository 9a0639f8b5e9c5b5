"""Open a ready-made project with a simulated team."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    about = "drawn cards with labels, numbers and boxes (the default), or support tickets with spans and text"
    parser.add_argument("name", nargs="?", choices=["cards", "tickets"], default="cards", help=about)
    parser.add_argument("--folder", type=Path, help="where to make it (default: your application data folder)")
    parser.add_argument("--no-window", action="store_true", help="only make the project, and print its path")


def run(options: Namespace) -> None:
    from tcrowd_desktop.gui.launch import check_display, launch
    from tcrowd_desktop.project.demo import create_demo

    if not options.no_window:
        check_display()
    with create_demo(options.folder, name=options.name) as project:
        path = project.path
    if options.no_window:
        print(path)
    else:
        launch(path)
