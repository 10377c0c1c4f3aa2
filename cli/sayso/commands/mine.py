"""`sayso mine` and `sayso small-talk`."""

import random
import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.commands import importing
from sayso.commands.arguments import (
    Parsers,
    add_fields,
    add_project,
    bind,
    given_fields,
)
from sayso.commands.paths import check_files, prepare_output
from sayso.commands.terminal import client_with_progress, remark, report
from sayso_core.clustering import ClusteringSettings
from sayso_core.errors import InvalidInputError, SaysoError
from sayso_core.settings import settings as environment
from sayso_gateway.imports.reading.options import ImportOptions

if TYPE_CHECKING:
    from sayso.client import Client, ProjectClient


def register(parsers: Parsers) -> None:
    parser = bind(parsers["mine"], mine)
    parser.add_argument("files", metavar="FILE", nargs="*", type=Path, help=importing.FILE_HELP)
    parser.add_argument(
        "--project",
        metavar="NAME",
        help="Add the files to this project, and mine all of it. Otherwise they get their own.",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="Write the CSV files and the report here."
    )
    add_fields(parser, "clustering", ClusteringSettings)
    importing.add_import_options(parser)

    parser = bind(parsers["small-talk"], mark_small_talk)
    parser.add_argument("clusters", metavar="CLUSTER", nargs="+", type=int, help="A cluster's id.")
    add_project(parser)
    parser.add_argument("--unmark", action="store_true", help="List them as reasons for contact.")


def mine(options: Namespace) -> None:
    from sayso.commands.mine_summary import summary_lines

    reading = given_fields(options, ImportOptions)
    settings = given_fields(options, ClusteringSettings)
    masked = settings.get("mask", True)
    _check_paths(options)
    with client_with_progress() as client:
        with _project(client, options) as project:
            imports = importing.import_into(project, options, reading)
        clustering = project.cluster(**settings)
        clusters, purity = project.clusters(clustering), project.purity(clustering)
        language = project.details().language
        files = project.save_results(options.out, clustering, mask=masked) if options.out else []

    def lines() -> Iterator[str]:
        yield from importing.import_lines(imports)
        yield from summary_lines(clustering, clusters, purity, masked=masked)
        again = f"sayso mine --project {shlex.quote(project.name)}"
        if files:
            yield f"Wrote {', '.join(map(str, files))}."
        else:
            yield f"For the CSV files and the report: {again} --out out/"
        yield f"For another granularity: {again} --clusters K"
        yield f"To open it in the workbench: {_way_to_open(project)}"

    result = {
        "project": project.id,
        "name": project.name,
        **importing.import_summary(imports),
        "reduction": clustering.reduction,
        "clustering": clustering,
        "purity": purity,
        "clusters": clusters,
        "files": files,
    }
    report(options, result, lines())
    remark(clustering.reduction.encoder_note(language))


def mark_small_talk(options: Namespace) -> None:
    with client_with_progress() as client:
        project = client.project(options.project)
        clusters = [project.mark_small_talk(id_, not options.unmark) for id_ in options.clusters]
    listed_as = "a reason for contact" if options.unmark else "small talk"
    lines = [f"Cluster {each.id} ({each.name}) is listed as {listed_as}." for each in clusters]
    report(options, {"clusters": clusters}, lines)


def _way_to_open(project: "ProjectClient") -> str:
    if url := environment().url:
        return f"{url.rstrip('/')}/projects/{project.id}/overview"
    return f"sayso up --project {shlex.quote(project.name)}"


def _check_paths(options: Namespace) -> None:
    from sayso.client.project import RESULT_FILES

    if not (options.files or options.project):
        raise InvalidInputError("Name the files to mine, or give --project.")
    check_files(options.files)
    if options.out:
        for name in RESULT_FILES:
            prepare_output(options.out / name, inputs=options.files)


@contextmanager
def _project(client: "Client", options: Namespace) -> Iterator["ProjectClient"]:
    """The named project, or a new one that is removed again if the block fails."""
    if options.project:
        yield client.project(options.project, create=bool(options.files), language=options.language)
        return
    stem = "".join(filter(str.isprintable, options.files[0].name.partition(".")[0][:100]))
    name = f"{stem or 'project'}-{''.join(random.choices('bcdfghjkmnpqrstvwxz', k=5))}"
    project = client.create_project(name, language=options.language or "en")
    try:
        yield project
    except BaseException:
        with suppress(SaysoError):
            project.delete()
        raise
