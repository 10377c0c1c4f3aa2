"""`sayso up`, `serve`, `migrate` and `token`: the commands that do not go through REST."""

from argparse import Namespace
from contextlib import ExitStack, suppress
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


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def up(options: Namespace) -> None:
    """Run the local stack until Ctrl-C."""
    from sayso.local.stack import local_stack, wait_for_end

    with local_stack(options.port) as stack, suppress(KeyboardInterrupt):
        line = f"Sayso is running at {stack.url}. `sayso token create` makes a token for it."
        report(options, {"url": stack.url}, [line])
        wait_for_end()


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
    from sayso.local.stack import local_stack
    from sayso_core.database import close_pool
    from sayso_core.migrations import check_schema
    from sayso_gateway.access import tokens

    with ExitStack() as use:
        if not settings().database_url:
            stack = use.enter_context(local_stack())
            if settings().url and urlsplit(settings().url).port != urlsplit(stack.url).port:
                raise InvalidInputError(
                    f"A token for {settings().url} is made in its database: set "
                    "SAYSO_DATABASE_URL. For the local stack, unset SAYSO_URL."
                )
            configure(database_url=stack.database_url)
        check_schema()
        use.callback(close_pool)
        token = tokens.create_token(options.team, options.name, predict_only=options.predict_only)
    report(options, {"token": token, "team": options.team}, [token])
