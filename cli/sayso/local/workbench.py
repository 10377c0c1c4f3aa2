"""Keeping the local stack up for someone to use in a browser."""

from argparse import Namespace
from contextlib import suppress
from urllib.parse import urlencode

from sayso.client import Client
from sayso.commands.terminal import report
from sayso.local.home import Running
from sayso.local.stack import wait_for_end
from sayso_core.database import close_pool
from sayso_core.errors import ConflictError
from sayso_core.settings import configure
from sayso_gateway.access.sessions import Member, open_session
from sayso_gateway.access.tokens import caller_of


def hold_open(options: Namespace, stack: Running) -> None:
    """Print the link, and wait for Ctrl-C."""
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


def sign_in_link(stack: Running, path: str) -> str:
    """It is made in the database, so that no caller of the API can make one."""
    configure(database_url=stack.database_url)
    caller = caller_of(stack.token)
    if caller is None:
        raise ConflictError("The local user's token was revoked. Restart Sayso for a new one.")
    code = open_session(Member(None, caller.team, caller.name, caller.role), is_link=True)
    close_pool()
    return f"{stack.url}/sign-in/link?{urlencode({'code': code, 'next': path}, safe='/')}"
