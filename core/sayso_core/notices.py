"""Hearing PostgreSQL's notices for as long as the process lives, through any outage."""

import logging
import threading
import time
from collections.abc import Callable

from psycopg import Connection, sql

from sayso_core.database import connect
from sayso_core.errors import UnavailableError
from sayso_core.settings import settings

CHECK_SECONDS = 10
RECONNECT_SECONDS = 0.5

log = logging.getLogger(__name__)


def listen(
    channel: str,
    on_notice: Callable[[Connection, str], None],
    *,
    on_connect: Callable[[Connection], None] = lambda _: None,
    on_return: Callable[[], None] = lambda: None,
) -> None:
    """Hand each notice's payload to `on_notice`, on a thread and a connection of their own.

    `on_connect` runs whenever listening has begun. The notices sent during an outage are lost, so
    after one `on_return` runs first.
    """

    def follow() -> None:
        outage = False
        while True:
            try:
                with connect(settings().require("database_url")) as connection:
                    connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
                    if outage:
                        on_return()
                    on_connect(connection)
                    outage = False
                    while True:
                        for payload in _next_payloads(connection):
                            on_notice(connection, payload)
            except UnavailableError as error:
                if not outage:
                    log.warning("Not listening for %s: %s", channel, error)
                outage = True
                time.sleep(RECONNECT_SECONDS)

    threading.Thread(target=follow, name=channel, daemon=True).start()


def _next_payloads(connection: Connection) -> list[str]:
    """As a list, since the connection can run nothing else while its notices are being read."""
    notices = list(connection.notifies(timeout=CHECK_SECONDS, stop_after=1))
    if not notices:
        connection.execute("SELECT")  # a broken connection can be merely silent
    return [notice.payload for notice in notices]
