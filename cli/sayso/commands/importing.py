"""`sayso import`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.commands.arguments import (
    Parsers,
    add_fields,
    add_project,
    bind,
    given_fields,
)
from sayso.commands.paths import check_files
from sayso.commands.terminal import client_with_progress, remark, report
from sayso_core.figures import counted
from sayso_gateway.imports.reading.options import ImportOptions

if TYPE_CHECKING:
    from sayso.client import ProjectClient
    from sayso_gateway.imports.schemas import ImportOutcome

FILE_HELP = (
    "CSV, TSV, plain lines, JSON, JSON Lines or xlsx, perhaps gzipped, or a bot platform's file, "
    "zip or folder."
)


def register(parsers: Parsers) -> None:
    parser = bind(parsers["import"], import_files)
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help=FILE_HELP)
    add_project(parser)
    add_import_options(parser)


def add_import_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language", metavar="CODE", help="Picks the rules and encoder. A new project has en."
    )
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="auto, english, multilingual, or a sentence-transformers model as owner/name.",
    )
    parser.add_argument(
        "--mask-imports",
        action="store_true",
        help="Make a new project store no personal details, from this or any later file.",
    )
    add_reading_options(parser)


def add_reading_options(parser: ArgumentParser) -> None:
    add_fields(parser, "reading the files (needed only where a file is ambiguous)", ImportOptions)


def import_files(options: Namespace) -> None:
    reading = given_fields(options, ImportOptions)
    check_files(options.files)
    with client_with_progress() as client:
        project = client.project(options.project, create=True, language=options.language)
        imports = import_into(project, options, reading)
        reduction, language = project.reduction(), project.details().language
    total = (
        f"The project {project.name} holds {counted(reduction.utterances, 'utterance')} in "
        f"{counted(reduction.families, 'clone family', 'clone families')}."
    )
    summary = {"project": project.id, "name": project.name, **import_summary(imports)}
    report(options, summary | {"reduction": reduction}, [*import_lines(imports), total])
    remark(reduction.encoder_note(language))


def import_into(
    project: "ProjectClient", options: Namespace, reading: dict[str, object]
) -> list["ImportOutcome"]:
    """The language changes last, so that a refused file leaves the rules as they were."""
    if options.mask_imports:
        project.update(mask_imports=True)
    if options.encoder:  # first, so that the files are encoded only once
        project.set_encoder(options.encoder)
    imports = project.import_files(*options.files, **reading) if options.files else []
    if options.language:
        project.set_language(options.language)
    return imports


def import_summary(imports: list["ImportOutcome"]) -> dict[str, object]:
    added = [file for file in imports if not file.repeated]
    return {
        "rows": sum(file.rows for file in added),
        "skipped": sum(sum(file.skipped.values()) for file in added),
        "imports": imports,
    }


def import_lines(imports: list["ImportOutcome"]) -> Iterator[str]:
    for file in imports:
        if file.repeated:
            yield f"{file.name}: already imported, so nothing was added."
            continue
        layout = file.layout
        if layout.platform:
            facts = [f"{counted(file.rows, 'example')} of a bot for {layout.platform}"]
        else:
            facts = [f"{counted(file.rows, 'utterance')} from the column {layout.text_column!r}"]
            facts += [f"labels from {layout.label_column!r}"] if layout.label_column else []
        if file.conversations:
            facts.append(counted(file.conversations, "call"))
        if file.other_turns:
            facts.append(f"{counted(file.other_turns, 'turn')} of agents kept but not mined")
        facts += skipped_facts(file.skipped)
        yield f"{file.name}: {', '.join(facts)}."


def skipped_facts(skipped: dict[str, int]) -> list[str]:
    return [f"{counted(rows, 'row')} skipped ({why})" for why, rows in skipped.items()]
