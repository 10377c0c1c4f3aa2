"""`sayso metric` and `sayso compare`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sayso.commands.arguments import Commands, add_command, add_project, given_fields
from sayso.commands.importing import add_reading_options, check_files
from sayso.commands.models import add_version
from sayso.commands.terminal import client_with_progress, report
from sayso_core.errors import ConflictError
from sayso_gateway.imports.reading.options import ImportOptions

SUSPECTS_SHOWN = 10


def register(commands: Commands) -> None:
    parser = add_command(commands, "metric", metric)
    add_project(parser)
    add_version(parser, "the newest")
    parser.add_argument(
        "--log", metavar="N", type=count, default=0, help="Also show the test log's N worst lines."
    )
    _add_file(parser)

    parser = add_command(commands, "compare", compare)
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
    """Show a version's NLU metric by type, and what to do about the weak ones."""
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
            with suppress(
                ConflictError
            ):  # the version is older than the audit, and learned from it
                audit = project.audit_score(latest.id, evaluation.version)
    result = {**dict(evaluation), "first_suspects": suspects, "log": log, "audit": audit}
    report(options, result, evaluation_lines(evaluation, suspects, log, audit))


def compare(options: Namespace) -> None:
    """Compare two versions type by type, with the utterances whose answer changed."""
    from sayso.commands.metric_summary import comparison_lines

    reading = given_fields(options, ImportOptions)
    check_files([options.file] if options.file else [])
    first, second = options.versions
    with client_with_progress() as client:
        comparison = client.project(options.project).compare(first, second, options.file, **reading)
    report(options, comparison, comparison_lines(comparison))
