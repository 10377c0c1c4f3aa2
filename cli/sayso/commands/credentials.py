"""`sayso token` and `sayso user`."""

import sys
from argparse import Namespace
from datetime import datetime
from getpass import getpass
from typing import get_args

from sayso.commands.arguments import Parsers, add_command, add_group
from sayso.commands.operate import database
from sayso.commands.terminal import client_with_progress, report, table
from sayso_core.settings import settings
from sayso_gateway.access.roles import MemberRole, Role
from sayso_gateway.teams.schemas import NewToken


def register(parsers: Parsers) -> None:
    tokens = add_group(parsers["token"])
    parser = add_command(tokens, "create", create_token)
    parser.add_argument("--team", help="For the operator: any team, which is created if need be.")
    parser.add_argument(
        "--name", help="Shown as the author of its changes. By default, a unique one."
    )
    role = parser.add_mutually_exclusive_group()
    role.add_argument("--role", choices=get_args(Role), default="admin", help="Default: admin.")
    role.add_argument(
        "--predict-only",
        dest="role",
        action="store_const",
        const="predictor",
        help="For a system that only routes: the role predictor.",
    )
    parser.add_argument("--project", metavar="NAME", help="The only project that it may reach.")
    parser.add_argument("--days", type=float, help="Until it expires. Default: never.")
    add_command(tokens, "list", list_tokens)
    add_command(tokens, "revoke", revoke_token).add_argument("id", metavar="ID", type=int)

    users = add_group(parsers["user"])
    parser = add_command(users, "create", create_user)
    parser.add_argument(
        "name", metavar="NAME", help="The password is asked for, or read from input."
    )
    parser.add_argument("--team", help="Default: their present team, or for a new user, default.")
    parser.add_argument(
        "--role",
        choices=get_args(MemberRole),
        help="Default: their present role; else admin for a team's first member, then analyst.",
    )


def create_token(options: Namespace) -> None:
    """Make a token, which is shown only once."""
    new = NewToken(name=options.name, role=options.role, days=options.days)
    if settings().url and settings().token and not (settings().database_url or options.team):
        with client_with_progress() as client:
            project = None if options.project is None else client.project(options.project).id
            issued = client.team.create_token(
                new.name, role=new.role, project=project, days=new.days
            )
            token, team = issued.token, client.me().team_name
    else:
        from sayso_gateway.access import tokens

        team = options.team or tokens.DEFAULT_TEAM
        with database():
            token = tokens.create_token(
                team, new.name, role=new.role, project=options.project, expires_at=new.expiry()
            )
    report(options, {"token": token, "team": team}, [token])


def list_tokens(options: Namespace) -> None:
    """List the team's tokens."""
    with client_with_progress() as client:
        tokens = list(client.team.tokens())
    rows = [
        (str(t.id), t.role, t.project_name or "all", _day(t.expires_at), _day(t.used_at), t.name)
        for t in tokens
    ]
    lines = table(["Id", "Role", "Project", "Expires", "Used", "Name"], rows, figures="Id")
    report(options, {"tokens": tokens}, lines)


def revoke_token(options: Namespace) -> None:
    """Revoke a token, at once."""
    with client_with_progress() as client:
        client.team.revoke_token(options.id)
    report(options, {"id": options.id}, [f"Revoked token {options.id}."])


def create_user(options: Namespace) -> None:
    """Make a user who can sign in to the workbench, or give one a new password."""
    from sayso_gateway.access.users import set_user

    password = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    with database():
        team = set_user(options.name, password, options.team, options.role)
    line = f"{options.name} can sign in to the team {team.name}, with the role {team.role}."
    report(options, {"name": options.name, "team": team.name, "role": team.role}, [line])


def _day(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d}" if moment else "never"
