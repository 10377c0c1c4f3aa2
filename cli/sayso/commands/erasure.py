"""`sayso erase`, `erasures` and `delete-model`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sayso.commands.arguments import Parsers, add_project, bind
from sayso.commands.terminal import client_with_progress, report, table
from sayso_core.errors import NotFoundError
from sayso_core.figures import counted
from sayso_gateway.erasure.schemas import HOLDINGS

if TYPE_CHECKING:
    from sayso_gateway.erasure.schemas import ErasureOutcome


def register(parsers: Parsers) -> None:
    parser = bind(parsers["erase"], erase)
    parser.add_argument("ids", metavar="ID", nargs="+", help="A person's id, as it was imported.")
    add_project(parser)
    parser.add_argument("--column", help="The ids' column. Default: the one given as --id-column.")
    parser.add_argument("--yes", action="store_true", help="Erase. Without it, this is a dry run.")

    add_project(bind(parsers["erasures"], list_erasures))
    parser = bind(parsers["delete-model"], delete_model)
    parser.add_argument("version", metavar="VERSION", type=int)
    add_project(parser)


def erase(options: Namespace) -> None:
    with client_with_progress() as client:
        project = client.project(options.project)
        outcome = project.erase(*options.ids, column=options.column, dry_run=not options.yes)
    if not outcome.utterances + outcome.other_turns:
        raise NotFoundError(" ".join([*_doubts(outcome), "Nothing was erased."]))
    report(options, outcome, _lines(outcome))


def list_erasures(options: Namespace) -> None:
    with client_with_progress() as client:
        erasures = list(client.project(options.project).erasures())
    rows = [
        (
            f"{each.created_at:%Y-%m-%d %H:%M}",
            each.author,
            f"{each.utterances:,}",
            f"{each.other_turns:,}",
            ", ".join(str(held.version) for held in each.versions) or "none",
        )
        for each in erasures
    ]
    headings = ["Erased", "By", "Utterances", "Others", "Held by versions"]
    report(options, {"erasures": erasures}, table(headings, rows, "Utterances Others"))


def delete_model(options: Namespace) -> None:
    with client_with_progress() as client:
        client.project(options.project).delete_model(options.version)
    report(options, {"version": options.version}, [f"Deleted version {options.version}."])


def _lines(outcome: "ErasureOutcome") -> Iterator[str]:
    parts = [counted(outcome.utterances, "utterance")]
    if outcome.conversations:
        parts[0] += (
            f" and {counted(outcome.other_turns, 'other turn')}"
            f" in {counted(outcome.conversations, 'conversation')}"
        )
    parts.append(counted(outcome.files, "upload or download", "uploads and downloads"))
    yield f"{'Erased' if outcome.id else 'This would erase'} {', and '.join(parts)}."
    yield from (f"  {text}" for text in outcome.examples)
    if outcome.replaced:
        yield f"Also from names, notes, rules and tests: {'; '.join(outcome.replaced)}."
    yield from _doubts(outcome)
    for held in outcome.versions:
        live = ", in production" if held.production else ""
        yield f"Version {held.version} ({held.kind}{live}) still holds {HOLDINGS[held.holds]}."
    if outcome.versions:
        yield "To remove that: `sayso train`, `sayso promote`, and `sayso delete-model` for each."
    else:
        yield "No model version has learned from them."
    if not outcome.id:
        yield "Nothing has changed. Add --yes to erase; it cannot be undone."


def _doubts(outcome: "ErasureOutcome") -> Iterator[str]:
    if outcome.unmatched:
        yield f"No utterance has the id {' or '.join(map(repr, outcome.unmatched))}."
    if outcome.other_case:
        yield f"Left alone, with the id in other capitals: {counted(outcome.other_case, 'row')}."
