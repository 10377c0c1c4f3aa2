"""`sayso export`."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from sayso.commands.arguments import Parsers, add_project, bind
from sayso.commands.paths import prepare_output
from sayso.commands.terminal import client_with_progress, report
from sayso_core.errors import InvalidInputError
from sayso_core.figures import counted
from sayso_gateway.exports.schemas import ExportedFile, ExportRequest, Format, Unit

ENDINGS: dict[str, Format] = {
    ".xlsx": "xlsx",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".yml": "rasa",
    ".yaml": "rasa",
}


def register(parsers: Parsers) -> None:
    parser = bind(parsers["export"], export)
    add_project(parser)
    parser.add_argument(
        "--out", metavar="PATH", type=Path, required=True, help="The file to write."
    )
    parser.add_argument("--format", choices=get_args(Format), help="Default: the ending of PATH.")
    parser.add_argument(
        "--per", choices=get_args(Unit), help="Default: call, if the project holds conversations."
    )
    parser.add_argument(
        "--mask",
        action=BooleanOptionalAction,
        help="Hide personal details in a bot's examples, as is the default.",
    )


def export(options: Namespace) -> None:
    out: Path = options.out
    prepare_output(out)
    kind = options.format or ENDINGS.get(out.suffix.lower())
    if kind is None:
        raise InvalidInputError(f"Give --format, or end {out} in one of {', '.join(ENDINGS)}.")
    request = ExportRequest(format=kind, per=options.per, mask=options.mask)
    with client_with_progress() as client:
        made = client.project(options.project).export(out, **dict(request))
    lines = _table_lines(made, out) if made.intents is None else _bot_lines(made, out)
    report(options, {"file": out, **dict(made)}, list(lines))


def _table_lines(made: ExportedFile, out: Path) -> Iterator[str]:
    outcomes = ", ".join(f"{count:,} {name}" for name, count in made.utterances.items() if count)
    yield f"Wrote {counted(made.rows, made.per)} to {out}."
    yield f"Utterances: {outcomes or 'none'}."
    if made.version:
        yield f"Predictions are those of version {made.version}."
    else:
        yield "There is no model, so only labels were written. `sayso train` makes one."
    if made.shortened_cells:
        yield f"Cut at Excel's limit: {counted(made.shortened_cells, 'cell')}. CSV cuts none."


def _bot_lines(made: ExportedFile, out: Path) -> Iterator[str]:
    size = f"{counted(made.rows, 'example')} of {counted(made.intents or 0, 'intent')}"
    yield f"Wrote {size} to {out}, {'masked' if made.masked else 'not masked'}."
    for old, new in made.renamed.items():
        yield f"Renamed {old!r} to {new}."
    if made.types_left_out:
        yield f"Types with no example in the file: {', '.join(map(repr, made.types_left_out))}."
    for reason, count in made.left_out.items():
        yield f"Left out {counted(count, 'utterance')}: {reason}."
    for how, count in made.changed.items():
        yield f"Changed {counted(count, 'example')}: {how}."
