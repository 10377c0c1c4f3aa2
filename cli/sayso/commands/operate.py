"""`sayso up`, `serve`, `migrate`, `token` and `user`: the commands that do not go through REST."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from getpass import getpass
from urllib.parse import urlsplit

from sayso.commands.arguments import Commands, add_command, add_group
from sayso.commands.terminal import report
from sayso.roles import ROLES
from sayso_core.errors import InvalidInputError
from sayso_core.settings import configure, settings

DEFAULT_PORT = 8000


def register(commands: Commands) -> None:
    parser = add_command(commands, "up", up)
    parser.add_argument(
        "--port", type=port, default=DEFAULT_PORT, help="On loopback; 0 finds a free one."
    )
    parser.add_argument("--project", metavar="NAME", help="Make the link open this project.")

    parser = add_command(commands, "serve", serve, reports=False)
    parser.add_argument("roles", metavar="ROLE", nargs="+", choices=ROLES, help=", ".join(ROLES))
    parser.add_argument("--host", default="127.0.0.1", help="The gateway's address.")
    parser.add_argument("--port", type=port, default=DEFAULT_PORT, help="The gateway's port.")
    parser.add_argument("--fd", type=int, help="A listening socket for the gateway to take over.")
    parser.add_argument(
        "--grpc", metavar="ADDRESS", default="127.0.0.1:50051", help="Where the services listen."
    )

    add_command(commands, "migrate", migrate)

    tokens = add_group(commands, "token", "Make tokens for the REST API.")
    parser = add_command(tokens, "create", create_token)
    parser.add_argument("--team", default="default", help="It is created if need be.")
    parser.add_argument(
        "--name", help="Shown as the author of its changes. By default, a unique one."
    )
    parser.add_argument(
        "--predict-only", action="store_true", help="For a system that only routes."
    )

    users = add_group(commands, "user", "Make users of the workbench.")
    parser = add_command(users, "create", create_user)
    parser.add_argument(
        "name", metavar="NAME", help="The password is asked for, or read from input."
    )
    parser.add_argument("--team", help="Default: their present team, or for a new user, default.")


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def up(options: Namespace) -> None:
    """Run the local stack until Ctrl-C, and print a link that signs you in to the workbench."""
    from sayso.local.stack import local_stack
    from sayso.local.workbench import hold_open

    with local_stack(options.port) as stack:
        hold_open(options, stack)


def serve(options: Namespace) -> None:
    """Run one role of a deployment, or the gateway and services together."""
    from sayso import roles

    roles.serve(
        set(options.roles), host=options.host, port=options.port, fd=options.fd, grpc=options.grpc
    )


def migrate(options: Namespace) -> None:
    """Bring a deployment's database up to date."""
    from sayso_core import migrations

    migrations.migrate()
    revision = migrations.revisions()[-1]
    report(options, {"revision": revision}, [f"The database is at revision {revision}."])


def create_token(options: Namespace) -> None:
    """Make a token, in SAYSO_DATABASE_URL or else in the local stack. It is shown only once."""
    from sayso_gateway.access import tokens

    with _database():
        token = tokens.create_token(
            options.team, options.name, role="predictor" if options.predict_only else "admin"
        )
    report(options, {"token": token, "team": options.team}, [token])


def create_user(options: Namespace) -> None:
    """Make a user who can sign in to the workbench, or give one a new password."""
    from sayso_gateway.access.users import set_user

    password = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    with _database():
        team = set_user(options.name, password, options.team)
    line = f"{options.name} can sign in to the team {team}."
    report(options, {"name": options.name, "team": team}, [line])


@contextmanager
def _database() -> Iterator[None]:
    from sayso.local.stack import local_stack
    from sayso_core.database import close_pool
    from sayso_core.migrations import check_schema

    with ExitStack() as use:
        if not settings().database_url:
            stack = use.enter_context(local_stack())
            if settings().url and urlsplit(settings().url).port != urlsplit(stack.url).port:
                raise InvalidInputError(
                    f"For {settings().url}, this is done in its database: set SAYSO_DATABASE_URL. "
                    "For the local stack, unset SAYSO_URL."
                )
            configure(database_url=stack.database_url)
        check_schema()
        use.callback(close_pool)
        yield
