"""`sayso trees`, `interpret` and `metarules`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.commands.arguments import (
    Parsers,
    add_project,
    add_version,
    bind,
    read_json,
)
from sayso.commands.terminal import client_with_progress, plain, print_json, report
from sayso_core.errors import ConflictError

if TYPE_CHECKING:
    from sayso_gateway.trees.schemas import TreeFormat


def register(parsers: Parsers) -> None:
    parser = bind(parsers["trees"], show_trees)
    add_project(parser)
    add_version(parser, "the newest with trees")
    parser.add_argument("--format", choices=["text", "json", "svg", "regex"], default="text")
    parser.add_argument("--matcher", action="store_true", help="The matcher's trees.")

    parser = bind(parsers["interpret"], interpret)
    parser.add_argument("n_best", metavar="TEXT", nargs="+", help="Several are an N-best list.")
    add_project(parser)
    add_version(parser, "the one in production")
    parser.add_argument(
        "--previous", metavar="FILE", type=Path, help="The frame before, as --json printed it."
    )

    parser = bind(parsers["metarules"], metarules)
    add_project(parser)
    parser.add_argument("--set", metavar="FILE", type=Path, help="Replace them with these first.")


def show_trees(options: Namespace) -> None:
    with client_with_progress() as client:
        project = client.project(options.project)
        grown = [model.version for model in project.models() if model.settings.service == "sct"]
        if not (options.version or grown):
            raise ConflictError("The project has no trees. `sayso train --kind sct` grows some.")
        form: TreeFormat = "json" if options.json and options.format == "text" else options.format
        content = project.trees(options.version or grown[-1], form, matcher=options.matcher)
    if sys.stdout.isatty():
        content = "\n".join(map(plain, content.splitlines()))
    sys.stdout.buffer.write(content.rstrip("\n").encode() + b"\n")


def interpret(options: Namespace) -> None:
    from sayso_gateway.trees.schemas import Frame

    previous = read_json(options.previous, Frame) if options.previous else None
    with client_with_progress() as client:
        project = client.project(options.project)
        frame = project.interpret(options.n_best, previous=previous, version=options.version)
    report(options, frame, [frame.summary])


def metarules(options: Namespace) -> None:
    from sayso_core.metarules import Metarules

    new = read_json(options.set, Metarules) if options.set else None
    with client_with_progress() as client:
        project = client.project(options.project)
        print_json(project.set_metarules(new) if new else project.metarules())
