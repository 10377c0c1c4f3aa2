"""`sayso team`: members, limits and the audit log."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import get_args

from sayso.commands.arguments import (
    Parsers,
    add_command,
    add_fields,
    add_group,
    given_fields,
)
from sayso.commands.operate import database
from sayso.commands.terminal import client_with_progress, report, table
from sayso_gateway.access.roles import MemberRole
from sayso_gateway.teams.schemas import NewLimits, Team


def register(parsers: Parsers) -> None:
    team = add_group(parsers["team"])
    add_command(team, "show", show)
    for name, run in [("invite", invite), ("role", set_role)]:
        parser = add_command(team, name, run)
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("role", choices=get_args(MemberRole))
    add_command(team, "remove", remove).add_argument("name", metavar="NAME")

    parser = add_command(team, "log", read_log)
    parser.add_argument("--actor", metavar="NAME", help="Only this user's or token's entries.")
    parser.add_argument("--action", help="Only these, such as sign_in.")
    parser.add_argument("--last", metavar="N", type=int, default=50, help="0 for all. Default: 50.")

    parser = add_command(team, "limit", limit)
    parser.add_argument("team", metavar="TEAM")
    add_fields(parser, "limits", NewLimits)


def show(options: Namespace) -> None:
    """Show the team's limits and members."""
    with client_with_progress() as client:
        team, members = client.team.details(), list(client.team.members())
    rows = [(member.role, member.name) for member in members]
    lines = [*_usage(team), *(["", *table(["Role", "Member"], rows)] if rows else [])]
    report(options, dict(team) | {"members": members}, lines)


def invite(options: Namespace) -> None:
    """Print a link with which one person can join the team, within a week."""
    with client_with_progress() as client:
        invitation = client.team.invite(options.name, options.role)
    report(options, invitation, [invitation.link])


def set_role(options: Namespace) -> None:
    """Change a member's role."""
    with client_with_progress() as client:
        member = client.team.set_role(options.name, options.role)
    report(options, member, [f"{member.name} now has the role {member.role}."])


def remove(options: Namespace) -> None:
    """Remove a member, or withdraw an invitation."""
    with client_with_progress() as client:
        client.team.remove(options.name)
    report(options, {"name": options.name}, [f"Removed {options.name}."])


def read_log(options: Namespace) -> None:
    """Print the audit log, newest first."""
    with client_with_progress() as client:
        log = client.team.audit_log(actor=options.actor, action=options.action)
        entries = list(islice(log, options.last if options.last > 0 else None))
    rows = [
        (
            f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}",
            entry.actor,
            entry.action + " (refused)" * entry.refused,
            str(entry.project or ""),
            entry.detail,
        )
        for entry in entries
    ]
    lines = table(["When", "Who", "Action", "Project", "Detail"], rows, figures="Project")
    report(options, {"entries": entries}, lines)


def limit(options: Namespace) -> None:
    """As the operator, set any team's limits, in SAYSO_DATABASE_URL or else in the local stack."""
    from sayso_gateway.access.teams import operating_on
    from sayso_gateway.teams.limits import set_limits

    limits = NewLimits(**given_fields(options, NewLimits))
    with database(), operating_on(options.team) as db:
        team = set_limits(db, limits)
    report(options, team, _usage(team))


def _usage(team: Team) -> Iterator[str]:
    yield f"Team {team.name}"
    yield f"Stored utterances: {team.utterances:,} of {team.limits.utterances:,}"
    yield f"Running jobs: {team.running_jobs:,} of {team.limits.running_jobs:,}"
    yield f"Requests a minute: at most {team.limits.requests_a_minute:,}"
