"""`sayso projects` and `sayso delete`."""

from argparse import Namespace

from sayso.commands.arguments import Parsers, add_project, bind
from sayso.commands.terminal import client_with_progress, report, table


def register(parsers: Parsers) -> None:
    bind(parsers["projects"], list_projects)
    add_project(bind(parsers["delete"], delete_project))


def list_projects(options: Namespace) -> None:
    with client_with_progress() as client:
        projects = list(client.projects())
    lines = table(
        ["Id", "Utterances", "Language", "Created", "Name"],
        [
            (str(p.id), f"{p.utterances:,}", p.language, f"{p.created_at:%Y-%m-%d}", p.name)
            for p in projects
        ],
        figures="Id Utterances",
    )
    report(options, {"projects": projects}, lines)


def delete_project(options: Namespace) -> None:
    with client_with_progress() as client:
        project = client.project(options.project)
        project.delete()
    line = f"Deleted {project.name}, with its model versions."
    report(options, {"project": project.id, "name": project.name}, [line])
