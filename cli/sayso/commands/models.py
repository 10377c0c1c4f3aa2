"""`sayso train`, `models`, `promote`, `rollback` and `predict`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.commands.arguments import Commands, add_command, add_fields, add_project, given_fields
from sayso.commands.importing import FILE_HELP, add_reading_options, check_files, skipped_facts
from sayso.commands.terminal import client_with_progress, report, table
from sayso_core.errors import InvalidInputError
from sayso_core.figures import counted, decimal, percent
from sayso_core.models.settings import TrainingSettings
from sayso_gateway.imports.reading.options import ImportOptions

if TYPE_CHECKING:
    from sayso_gateway.models.schemas import Promotion, TypeChanges


def register(commands: Commands) -> None:
    parser = add_command(commands, "train", train)
    add_project(parser)
    add_fields(parser, "training", TrainingSettings)

    parser = add_command(commands, "predict", predict)
    parser.add_argument("file", metavar="FILE", type=Path, help=FILE_HELP)
    add_project(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="The CSV to write.")
    add_version(parser, "the one in production")
    add_reading_options(parser)

    add_project(add_command(commands, "models", list_models))
    parser = add_command(commands, "promote", promote)
    parser.add_argument("version", metavar="VERSION", type=int)
    add_project(parser)
    add_project(add_command(commands, "rollback", roll_back))


def add_version(parser: ArgumentParser, default: str) -> None:
    parser.add_argument("--version", metavar="V", type=int, help=f"Default: {default}.")


def train(options: Namespace) -> None:
    """Train and test a new model version on the project's labels."""
    settings = given_fields(options, TrainingSettings)
    with client_with_progress() as client:
        project = client.project(options.project)
        model = project.train(**settings)
    lines = [
        f"Version {model.version} ({model.settings.kind}) learned "
        f"{counted(len(model.types), 'type')} from {counted(model.utterances, 'utterance')}.",
        f"On held-out labels: NLU metric {decimal(model.metric)}, {percent(model.accuracy)} right. "
        "`sayso metric` has the details.",
        "It is in production."
        if model.production
        else f"Production is unchanged until `sayso promote {model.version}`.",
    ]
    report(options, {"project": project.id, **dict(model)}, lines)


def predict(options: Namespace) -> None:
    """Write the best type of each row of a file."""
    reading = given_fields(options, ImportOptions)
    check_files([options.file])
    if options.out.is_dir() or (options.out.exists() and options.out.samefile(options.file)):
        raise InvalidInputError(f"{options.out} is a folder, or is the input; use another --out.")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with client_with_progress() as client:
        project = client.project(options.project)
        result = project.predict_file(options.file, options.out, version=options.version, **reading)
    done = result.predictions
    assert done
    facts = [f"{done.out_of_scope:,} out of scope", *skipped_facts(done.skipped)]
    line = f"Version {result.version} wrote {counted(done.rows, 'row')} to {options.out}"
    report(
        options,
        {"version": result.version, "file": options.out, **dict(done)},
        [f"{line}: {', '.join(facts)}."],
    )


def list_models(options: Namespace) -> None:
    """List the project's model versions, with their scores on held-out labels."""
    with client_with_progress() as client:
        models = client.project(options.project).models()
    rows = [
        (
            str(model.version),
            model.settings.kind,
            f"{len(model.types):,}",
            f"{model.utterances:,}",
            decimal(model.metric),
            percent(model.accuracy),
            f"{model.created_at:%Y-%m-%d %H:%M}",
            "production" if model.production else "",
        )
        for model in models
    ]
    headings = ["Version", "Kind", "Types", "Utterances", "Metric", "Right", "Trained", ""]
    report(
        options, {"models": models}, table(headings, rows, "Version Types Utterances Metric Right")
    )


def promote(options: Namespace) -> None:
    """Put a version into production."""
    with client_with_progress() as client:
        _report_promotion(options, client.project(options.project).promote(options.version))


def roll_back(options: Namespace) -> None:
    """Return production to the version that the present one replaced."""
    with client_with_progress() as client:
        _report_promotion(options, client.project(options.project).roll_back())


def type_change_lines(changes: "TypeChanges") -> Iterator[str]:
    yield from (f"  added    {each.name}" for each in changes.added)
    yield from (f"  removed  {each.name}" for each in changes.removed)
    yield from (f"  renamed  {each.before} to {each.after}" for each in changes.renamed)


def _report_promotion(options: Namespace, promotion: "Promotion") -> None:
    line = f"Version {promotion.version} is in production; before, it was {promotion.previous}."
    report(options, promotion, [line, *type_change_lines(promotion.types)])
