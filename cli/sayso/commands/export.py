"""`sayso export`."""

from argparse import Namespace
from pathlib import Path
from typing import get_args

from sayso.commands.arguments import Commands, add_command, add_project
from sayso.commands.terminal import client_with_progress, report
from sayso_core.errors import InvalidInputError
from sayso_core.figures import counted
from sayso_gateway.exports.schemas import Format, Unit

FORMATS: tuple[Format, ...] = get_args(Format)


def register(commands: Commands) -> None:
    parser = add_command(commands, "export", export)
    add_project(parser)
    parser.add_argument(
        "--out", metavar="PATH", type=Path, required=True, help="The file to write."
    )
    parser.add_argument("--format", choices=FORMATS, help="Default: the ending of PATH.")
    parser.add_argument(
        "--per", choices=get_args(Unit), help="Default: call, if the project holds conversations."
    )


def export(options: Namespace) -> None:
    """Write each utterance or call with its types, as people or the model gave them."""
    out: Path = options.out
    kind = options.format or next((each for each in FORMATS if out.suffix == f".{each}"), None)
    if out.is_dir():
        raise InvalidInputError(f"{out} is a folder; give --out the name of a file.")
    if kind is None:
        raise InvalidInputError(f"Give --format, or end {out} in one of {', '.join(FORMATS)}.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with client_with_progress() as client:
        made = client.project(options.project).export(out, format=kind, per=options.per)
    outcomes = ", ".join(f"{count:,} {name}" for name, count in made.utterances.items() if count)
    lines = [
        f"Wrote {counted(made.rows, made.per)} to {out}.",
        f"Utterances: {outcomes or 'none'}.",
        f"Predictions are those of version {made.version}."
        if made.version
        else "There is no model, so only labels were written. `sayso train` makes one.",
    ]
    if made.shortened_cells:
        lines.append(
            f"Cut at Excel's limit: {counted(made.shortened_cells, 'cell')}. CSV cuts none."
        )
    report(options, {"file": out, **dict(made)}, lines)
