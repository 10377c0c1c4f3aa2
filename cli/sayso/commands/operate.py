"""`sayso up`, `serve` and `migrate`, and the operator's way past REST to the database."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

from sayso.commands.arguments import Parsers, bind
from sayso.commands.terminal import report
from sayso.roles import ROLES
from sayso_core.errors import InvalidInputError
from sayso_core.settings import configure, settings

DEFAULT_PORT = 8000


def register(parsers: Parsers) -> None:
    parser = bind(parsers["up"], up)
    parser.add_argument(
        "--port", type=port, default=DEFAULT_PORT, help="On loopback; 0 finds a free one."
    )
    parser.add_argument("--project", metavar="NAME", help="Make the link open this project.")

    parser = bind(parsers["serve"], serve, reports=False)
    parser.add_argument("roles", metavar="ROLE", nargs="+", choices=ROLES, help=", ".join(ROLES))
    parser.add_argument("--host", default="127.0.0.1", help="The gateway's address.")
    parser.add_argument("--port", type=port, default=DEFAULT_PORT, help="The gateway's port.")
    parser.add_argument("--fd", type=int, help="A listening socket for the gateway to take over.")
    parser.add_argument(
        "--grpc", metavar="ADDRESS", default="127.0.0.1:50051", help="Where the services listen."
    )

    parser = bind(parsers["migrate"], migrate)
    parser.add_argument(
        "--wait", action="store_true", help="Change nothing: wait until another has migrated."
    )


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def up(options: Namespace) -> None:
    from sayso.client import Client
    from sayso.local.sign_in import sign_in_link
    from sayso.local.stack import local_stack, wait_for_end

    with local_stack(options.port) as stack:
        path = "/"
        if options.project:
            with Client(stack.url, stack.token) as client:
                path = f"/projects/{client.project(options.project).id}/overview"
        link = sign_in_link(stack, path)
        lines = [
            f"Sayso is running at {stack.url}, until Ctrl-C. This link signs you in:",
            f"  {link}",
            "For other programs, `sayso token create` makes a token.",
        ]
        with suppress(KeyboardInterrupt):
            report(options, {"url": stack.url, "link": link}, lines)
            wait_for_end()


def serve(options: Namespace) -> None:
    from sayso import roles

    roles.serve(
        set(options.roles), host=options.host, port=options.port, fd=options.fd, grpc=options.grpc
    )


def migrate(options: Namespace) -> None:
    from sayso_core import migrations

    if options.wait:
        migrations.await_migration()
    else:
        migrations.migrate()
    revision = migrations.revisions()[-1]
    report(options, {"revision": revision}, [f"The database is at revision {revision}."])


@contextmanager
def database() -> Iterator[None]:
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
