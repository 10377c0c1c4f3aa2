"""`sayso archive` and `sayso restore`."""

from argparse import Namespace
from pathlib import Path

from sayso.commands.arguments import Parsers, add_project, bind
from sayso.commands.paths import check_files, prepare_output
from sayso.commands.terminal import client_with_progress, report
from sayso_core.figures import counted


def register(parsers: Parsers) -> None:
    parser = bind(parsers["archive"], archive)
    add_project(parser)
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="Such as support.sayso."
    )
    parser = bind(parsers["restore"], restore)
    parser.add_argument("file", metavar="FILE", type=Path, help="What `sayso archive` wrote.")
    add_project(parser)


def archive(options: Namespace) -> None:
    out: Path = options.out
    prepare_output(out)
    with client_with_progress() as client:
        made = client.project(options.project).archive(out)
    lines = [
        f"Wrote {counted(made.utterances, 'utterance')}, {counted(made.changes, 'change')} and "
        f"{counted(made.model_versions, 'model version')} to {out} ({made.size / 1e6:,.1f} MB).",
        "It holds the text as uploaded, personal details included.",
    ]
    report(options, {"file": out, **dict(made)}, lines)


def restore(options: Namespace) -> None:
    check_files([options.file])
    with client_with_progress() as client:
        project = client.restore_project(options.project, options.file)
        details, versions = project.details(), len(project.models())
    line = (
        f"Restored {details.name}: {counted(details.utterances, 'utterance')}, "
        f"{counted(details.revision, 'change')} and {counted(versions, 'model version')}."
    )
    report(options, {"project": details.id, **dict(details), "model_versions": versions}, [line])
