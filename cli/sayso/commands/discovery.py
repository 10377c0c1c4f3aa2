"""`sayso new-intents` and `sayso adopt`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.commands.arguments import (
    Parsers,
    add_project,
    bind,
    given_fields,
)
from sayso.commands.importing import add_reading_options
from sayso.commands.paths import check_files
from sayso.commands.terminal import client_with_progress, report, table
from sayso_core.errors import InvalidInputError
from sayso_core.figures import counted, percent
from sayso_core.taxonomy import name_key
from sayso_gateway.imports.reading.options import ImportOptions

if TYPE_CHECKING:
    from sayso_gateway.discovery.schemas import Discovery, Group, ImportedFile, Trend

GROUPS_SHOWN = 15
FILES_NAMED = 3


def register(parsers: Parsers) -> None:
    parser = bind(parsers["new-intents"], new_intents)
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        type=Path,
        help="Traffic to append. Default: what was appended since the training or the last look.",
    )
    add_project(parser)
    for option, explanation in [
        ("--imports", "Look at these imported files, by their ids."),
        ("--earlier-imports", "Compare with these. Default: the traffic of the previous look."),
    ]:
        parser.add_argument(option, metavar="ID", type=int, nargs="+", default=[], help=explanation)
    parser.add_argument("--version", type=int, help="Default: the one in production.")
    parser.add_argument("--last", action="store_true", help="Only show the last look again.")
    add_reading_options(parser)

    parser = bind(parsers["adopt"], adopt)
    parser.add_argument("groups", metavar="GROUP", type=int, nargs="+", help="From new-intents.")
    add_project(parser)
    parser.add_argument(
        "--type", metavar="NAME", help="A new or existing type. Default: the first group's name."
    )


def new_intents(options: Namespace) -> None:
    reading = given_fields(options, ImportOptions)
    choice = {name: getattr(options, name) for name in ("imports", "earlier_imports", "version")}
    if options.last and (options.files or reading or any(choice.values())):
        raise InvalidInputError(
            "--last shows a look that was made, so it takes no files or choices."
        )
    check_files(options.files)
    with client_with_progress() as client:
        project = client.project(options.project)
        if options.last:
            found = project.discovery()
        else:
            found = project.discover(*options.files, **choice, **reading)
        groups, trends = project.groups(found), project.trends(found)
        small_talk = project.groups(found, small_talk=True)
    report(
        options,
        {"discovery": found, "groups": groups, "small_talk": small_talk, "trends": trends},
        [*_group_lines(found, groups), "", *_trend_lines(found, trends)],
    )


def adopt(options: Namespace) -> None:
    with client_with_progress() as client:
        project = client.project(options.project)
        name = options.type or project.group(options.groups[0]).name
        accept = {"groups": options.groups}
        ids = {name_key(each.name): each.id for each in project.types()}
        if type_id := ids.get(name_key(name.strip())):
            change = project.label(type_id, accept=accept)
        else:
            created = project.create_type(name, accept=accept)
            type_id, change = created.id, created.change
    verb = "Created the type" if change.effect.new_types else "Added to the type"
    line = f"{verb} {name}: {counted(change.effect.utterances, 'utterance')} labelled."
    report(options, {"type": type_id, "change": change}, [line])


def _group_lines(found: "Discovery", groups: list["Group"]) -> Iterator[str]:
    yield (
        f"Version {found.version} does not cover {found.uncovered:,} of the "
        f"{counted(found.utterances, 'utterance')} in {_named(found.imports)} "
        f"({percent(found.uncovered / found.utterances)})."
    )
    if found.uncovered:
        yield (
            f"In {counted(found.groups, 'group')}: {found.grouped:,}. Small talk: "
            f"{found.small_talk:,}. One-offs: {found.one_offs:,}."
        )
    if not groups:
        return
    yield ""
    yield from table(
        ["Group", "Utterances", "Share", "Declined", "Name", "Example"],
        (
            [
                str(group.id),
                f"{group.utterances:,}",
                percent(group.share),
                f"{group.declined_share:.0%}",
                group.name,
                group.examples[0].text if group.examples else "",
            ]
            for group in groups[:GROUPS_SHOWN]
        ),
        figures="Group Utterances Share Declined",
    )
    if len(groups) > GROUPS_SHOWN:
        yield f"And {len(groups) - GROUPS_SHOWN:,} more, which --json lists."
    yield "`sayso adopt GROUP` makes a type of one."


def _trend_lines(found: "Discovery", trends: list["Trend"]) -> Iterator[str]:
    if not found.earlier_utterances:
        yield "There is no earlier traffic to compare with."
        return
    moved, earlier = [trend for trend in trends if trend.change], _named(found.earlier_imports)
    if not moved:
        yield f"Against {earlier}, no type rose or fell by more than chance explains."
        return
    yield f"Against {earlier}, as shares of the routed utterances:"
    yield ""
    yield from table(
        ["Change", "Earlier", "Now", "Utterances", "Type"],
        (
            [str(t.change), percent(t.earlier_share), percent(t.share), f"{t.utterances:,}", t.name]
            for t in moved
        ),
        figures="Earlier Now Utterances",
    )


def _named(files: list["ImportedFile"]) -> str:
    if len(files) > FILES_NAMED:
        return f"{files[0].name} and {len(files) - 1:,} other files"
    return ", ".join(file.name for file in files)
