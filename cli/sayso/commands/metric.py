"""`sayso metric` and `sayso compare`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sayso.commands.arguments import (
    Parsers,
    add_project,
    add_version,
    bind,
    given_fields,
)
from sayso.commands.importing import add_reading_options
from sayso.commands.paths import check_files
from sayso.commands.terminal import client_with_progress, report
from sayso_core.errors import ConflictError
from sayso_gateway.imports.reading.options import ImportOptions

SUSPECTS_SHOWN = 10


def register(parsers: Parsers) -> None:
    parser = bind(parsers["metric"], metric)
    add_project(parser)
    add_version(parser, "the newest")
    parser.add_argument(
        "--log", metavar="N", type=count, default=0, help="Also show the test log's N worst lines."
    )
    _add_file(parser)

    parser = bind(parsers["compare"], compare)
    parser.add_argument("versions", metavar="VERSION", type=int, nargs=2)
    add_project(parser)
    _add_file(parser)


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def _add_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--file", type=Path, help="Test on this labelled file, not on held-out labels."
    )
    add_reading_options(parser)


def metric(options: Namespace) -> None:
    from sayso.commands.metric_summary import evaluation_lines

    reading = given_fields(options, ImportOptions)
    check_files([options.file] if options.file else [])
    with client_with_progress() as client:
        project = client.project(options.project)
        evaluation = project.evaluate(options.version, options.file, **reading)
        suspects = list(islice(project.test_log(evaluation, suspects=True), SUSPECTS_SHOWN))
        log = list(islice(project.test_log(evaluation), options.log))
        audit = None
        for latest in [each for each in project.audits() if each.answered][-1:]:
            with suppress(ConflictError):  # a version that learned from the audit has no score
                audit = project.audit_score(latest.id, evaluation.version)
    result = {**dict(evaluation), "first_suspects": suspects, "log": log, "audit": audit}
    report(options, result, evaluation_lines(evaluation, suspects, log, audit))


def compare(options: Namespace) -> None:
    from sayso.commands.metric_summary import comparison_lines

    reading = given_fields(options, ImportOptions)
    check_files([options.file] if options.file else [])
    first, second = options.versions
    with client_with_progress() as client:
        comparison = client.project(options.project).compare(first, second, options.file, **reading)
    report(options, comparison, comparison_lines(comparison))
