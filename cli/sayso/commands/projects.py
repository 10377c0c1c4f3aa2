"""`sayso projects` and `sayso delete`."""

from argparse import Namespace

from sayso.commands.arguments import Commands, add_command, add_project
from sayso.commands.terminal import client_with_progress, report, table


def register(commands: Commands) -> None:
    add_command(commands, "projects", list_projects)
    add_project(add_command(commands, "delete", delete_project))


def list_projects(options: Namespace) -> None:
    """List the team's projects."""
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
    """Erase a project and everything in it, for good."""
    with client_with_progress() as client:
        project = client.project(options.project)
        project.delete()
    line = f"Deleted {project.name}, with its model versions."
    report(options, {"project": project.id, "name": project.name}, [line])
