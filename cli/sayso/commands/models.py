"""`sayso train`, `models`, `promote`, `rollback` and `predict`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.commands.arguments import (
    Parsers,
    add_fields,
    add_project,
    add_version,
    bind,
    given_fields,
)
from sayso.commands.importing import FILE_HELP, add_reading_options, skipped_facts
from sayso.commands.paths import check_files, prepare_output
from sayso.commands.terminal import client_with_progress, report, table
from sayso_core.figures import counted, decimal, percent
from sayso_core.models.settings import TrainingSettings
from sayso_gateway.imports.reading.options import ImportOptions

if TYPE_CHECKING:
    from sayso_gateway.models.schemas import Promotion, TypeChanges


def register(parsers: Parsers) -> None:
    parser = bind(parsers["train"], train)
    add_project(parser)
    add_fields(parser, "training", TrainingSettings)

    parser = bind(parsers["predict"], predict)
    parser.add_argument("file", metavar="FILE", type=Path, help=FILE_HELP)
    add_project(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="The CSV to write.")
    add_version(parser, "the one in production")
    add_reading_options(parser)

    add_project(bind(parsers["models"], list_models))
    parser = bind(parsers["promote"], promote)
    parser.add_argument("version", metavar="VERSION", type=int)
    add_project(parser)
    add_project(bind(parsers["rollback"], roll_back))


def train(options: Namespace) -> None:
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
    reading = given_fields(options, ImportOptions)
    check_files([options.file])
    prepare_output(options.out, inputs=[options.file])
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
    with client_with_progress() as client:
        _report_promotion(options, client.project(options.project).promote(options.version))


def roll_back(options: Namespace) -> None:
    with client_with_progress() as client:
        _report_promotion(options, client.project(options.project).roll_back())


def type_change_lines(changes: "TypeChanges") -> Iterator[str]:
    yield from (f"  added    {each.name}" for each in changes.added)
    yield from (f"  removed  {each.name}" for each in changes.removed)
    yield from (f"  renamed  {each.before} to {each.after}" for each in changes.renamed)


def _report_promotion(options: Namespace, promotion: "Promotion") -> None:
    line = f"Version {promotion.version} is in production; before, it was {promotion.previous}."
    report(options, promotion, [line, *type_change_lines(promotion.types)])
