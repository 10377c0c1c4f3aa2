"""`sayso guide` and `sayso batch`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from pathlib import Path

from sayso.commands.arguments import (
    Commands,
    Parsers,
    Run,
    add_command,
    add_fields,
    add_group,
    add_project,
    given_fields,
)
from sayso.commands.paths import prepare_output
from sayso.commands.terminal import client_with_progress, report, table
from sayso_core.figures import counted, decimal
from sayso_gateway.labelling.schemas import Agreement, BatchProgress, BatchSettings

LOWEST_TYPES = 20


def register(parsers: Parsers) -> None:
    guide = add_group(parsers["guide"])
    _add(guide, "draft", draft)
    parser = _add(guide, "publish", publish)
    parser.add_argument("--title", help="Default: the last version's, or the project's name.")
    parser.add_argument("--note", default="", help="What has changed, for the labellers.")
    _add(guide, "versions", versions)
    parser = _add(guide, "save", save)
    parser.add_argument(
        "--out", metavar="PATH", type=Path, required=True, help="A file ending in .html or .md."
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--version", type=int, help="Default: the latest.")
    which.add_argument(
        "--draft", dest="version", action="store_const", const="draft", help="Save the draft."
    )
    parser.add_argument(
        "--mask", action=BooleanOptionalAction, default=True, help="Hide personal details."
    )

    batch = add_group(parsers["batch"])
    add_fields(_add(batch, "plan", plan), "the batch", BatchSettings)
    _add(batch, "list", list_batches)
    for name, run in [("status", status), ("settle", settle), ("close", close)]:
        _add(batch, name, run).add_argument("batch", type=int, metavar="ID", help="The batch.")
    parser = _add(batch, "agreement", agreement)
    parser.add_argument("batch", type=int, nargs="?", metavar="ID", help="Default: all batches.")


def draft(options: Namespace) -> None:
    """Choose the guide's examples and contrasts afresh from the labels. Edits stay."""
    with client_with_progress() as client:
        guide = client.project(options.project).draft_guide()
    lines = [f"Drafted the guide to {counted(len(guide.entries), 'type')}."]
    if bare := sum(not entry.description for entry in guide.entries):
        lines.append(f"Without a description: {counted(bare, 'type')}.")
    report(options, guide, lines)


def publish(options: Namespace) -> None:
    """Fix the draft as the next version, which labellers then follow."""
    with client_with_progress() as client:
        made = client.project(options.project).publish_guide(title=options.title, note=options.note)
    report(options, made, [f"Published version {made.version} of the guide."])


def versions(options: Namespace) -> None:
    """List the published versions."""
    with client_with_progress() as client:
        found = list(client.project(options.project).guide_versions())
    rows = [(str(v.version), f"{v.created_at:%Y-%m-%d}", v.author, v.note) for v in found]
    report(options, found, table(["Version", "Published", "By", "Note"], rows, "Version"))


def save(options: Namespace) -> None:
    """Write the guide as printable HTML or as Markdown."""
    out: Path = options.out
    prepare_output(out)
    with client_with_progress() as client:
        client.project(options.project).save_guide(out, options.version, mask=options.mask)
    report(options, {"file": out}, [f"Wrote {out}."])


def plan(options: Namespace) -> None:
    """Put utterances in the labellers' queue."""
    fields = given_fields(options, BatchSettings)
    with client_with_progress() as client:
        batch = client.project(options.project).plan_batch(**fields)
    report(options, batch, _progress(batch))


def list_batches(options: Namespace) -> None:
    """List the batches, the newest first."""
    with client_with_progress() as client:
        found = list(client.project(options.project).batches())
    rows = [
        (str(b.id), b.name, b.state, *map("{:,}".format, (b.items, b.waiting, b.settled)))
        for b in found
    ]
    headings = ["Id", "Name", "State", "Items", "Waiting", "Settled"]
    report(options, found, table(headings, rows, "Id Items Waiting Settled"))


def status(options: Namespace) -> None:
    """Show how far a batch has come."""
    with client_with_progress() as client:
        batch = client.project(options.project).batch(options.batch)
    report(options, batch, _progress(batch))


def settle(options: Namespace) -> None:
    """Make labels of the answers to every agreed item, as one change that can be undone."""
    with client_with_progress() as client:
        project = client.project(options.project)
        change, batch = project.settle_agreed(options.batch), project.batch(options.batch)
    report(options, {"change": change, "batch": batch}, [f"{change.summary}.", *_progress(batch)])


def close(options: Namespace) -> None:
    """Withdraw a batch's unanswered items, and keep its answers."""
    with client_with_progress() as client:
        batch = client.project(options.project).set_batch_state(options.batch, "closed")
    report(options, batch, _progress(batch))


def agreement(options: Namespace) -> None:
    """Show Krippendorff's alpha: in all, by labeller and by type."""
    with client_with_progress() as client:
        found = client.project(options.project).agreement(options.batch)
    report(options, found, _agreement(found))


def _add(commands: Commands, name: str, run: Run) -> ArgumentParser:
    parser = add_command(commands, name, run)
    add_project(parser)
    return parser


def _progress(batch: BatchProgress) -> Iterator[str]:
    yield (
        f"Batch {batch.id} is {batch.state}: {counted(batch.items, 'item')}, with "
        f"{batch.answers:,} of {counted(batch.planned_answers, 'answer')}."
    )
    yield (
        f"Items: {batch.waiting:,} waiting, {batch.agreed:,} agreed, {batch.disputed:,} disputed, "
        f"{batch.settled:,} settled."
    )


def _agreement(found: Agreement) -> Iterator[str]:
    if not found.items:
        yield "No item has two answers yet. `sayso batch plan --overlap 2` plans some."
        return
    yield f"Alpha is {decimal(found.alpha)} over {counted(found.items, 'shared item')}."
    yield ""
    people = [
        (p.labeller, *map("{:,}".format, (p.answers, p.unsure, p.shared)), decimal(p.alpha))
        for p in found.labellers
    ]
    headings = ["Labeller", "Answers", "Unsure", "Shared", "Alpha"]
    yield from table(headings, people, " ".join(headings[1:]))
    yield ""
    types = [(t.name, f"{t.items:,}", decimal(t.alpha)) for t in found.types[:LOWEST_TYPES]]
    yield from table(["Type, lowest first", "Items", "Alpha"], types, "Items Alpha")
