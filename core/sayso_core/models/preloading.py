"""Having every replica load a model before that model, or that replica, takes predictions.

A gRPC call reaches one replica, whichever the balancer picks. So a version is announced through
PostgreSQL, where each replica listens, and answers once it has loaded what it needs of it.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import psycopg
from psycopg.rows import TupleRow

from sayso_core.database import NO_TEAM, Scope, Transaction, connect, transaction
from sayso_core.errors import NotFoundError, UnavailableError
from sayso_core.models.schemas import Version
from sayso_core.models.versions import find_version
from sayso_core.notices import listen
from sayso_core.settings import settings

REPLICA = "sayso replica"  # the application name of a connection that answers announcements
# Past these, a stuck replica holds up neither a rollback nor its own start.
ANSWER_SECONDS = 20
START_SECONDS = 60
POLL_SECONDS = 0.5
CACHE_SHARE = 0.8  # to fill at the start, so that the last model loaded does not evict the first

# For each of a team's projects, the version promoted last or else the oldest.
IN_PRODUCTION = """
    SELECT DISTINCT ON (project_id) created_at, team_id, project_id, version FROM (
        SELECT created_at, team_id, project_id, version, id FROM promotions
        UNION ALL
        SELECT created_at, team_id, project_id, version, 0 FROM model_versions
    ) moves
    ORDER BY project_id, id DESC, version
"""

Preload = Callable[[Scope, Version], int]
"""Loads what one service needs of a version, and returns the bytes of cache that this takes."""

log = logging.getLogger(__name__)


def announce(db: Transaction, version: int) -> None:
    """Have the replicas start to load a version, once this transaction commits."""
    db.execute("SELECT pg_notify('load_model', %(text)s)", text=_announcement(db.scope, version))


def load_everywhere(scope: Scope, version: int) -> None:
    """Return when every replica has loaded a version, or has gone."""
    text, deadline = _announcement(scope, version), time.monotonic() + ANSWER_SECONDS
    with connect(settings().require("database_url")) as connection:
        connection.execute("LISTEN model_loaded")
        awaited = _replicas(connection)
        connection.execute("SELECT pg_notify('load_model', %s)", [text])
        while awaited and time.monotonic() < deadline:
            answers = connection.notifies(timeout=POLL_SECONDS, stop_after=1)
            awaited -= {answer.pid for answer in answers if answer.payload == text}
            awaited &= _replicas(connection)
    if awaited:
        log.warning("%d replicas did not load version %d in time.", len(awaited), version)


class Replica:
    """A process that loads each announced version, for the services in it."""

    def __init__(self, preloads: Sequence[Preload]) -> None:
        self._preloads = preloads
        self._listening = threading.Event()

    def start(self, *, load_production: bool) -> None:
        """With `load_production`, return once the versions now in production are loaded."""
        listen("load_model", self._answer, on_connect=partial(self._join, load_production))
        if load_production and not self._listening.wait(START_SECONDS):
            log.warning("Serving before all the models in production are loaded.")

    def _join(self, load_production: bool, connection: psycopg.Connection) -> None:
        if load_production and not self._listening.is_set():
            self._load_production()
        connection.execute("SELECT set_config('application_name', %s, false)", [REPLICA])
        self._listening.set()

    def _answer(self, connection: psycopg.Connection, announcement: str) -> None:
        team, project, version = map(int, announcement.split())
        with suppress(UnavailableError):  # then it loads when it is first called
            self._load(Scope(team, project), version)
        connection.execute("SELECT pg_notify('model_loaded', %s)", [announcement])

    def _load_production(self) -> None:
        """Those that went live last come first, for as long as the cache has room."""
        with transaction(NO_TEAM) as db:
            teams = [team for (team,) in db.execute("SELECT id FROM teams")]
        live: list[TupleRow] = []
        for team in teams:
            with transaction(Scope(team)) as db:
                live += db.execute(IN_PRODUCTION)
        room = CACHE_SHARE * (settings().cache_megabytes << 20)
        for _, team, project, version in sorted(live, reverse=True):
            room -= self._load(Scope(team, project), version)
            if room <= 0:
                break

    def _load(self, scope: Scope, number: int) -> int:
        try:
            with transaction(scope) as db:
                version = find_version(db, number)
            return sum(preload(scope, version) for preload in self._preloads)
        except UnavailableError:
            raise
        except NotFoundError:  # it has just been deleted
            return 0
        except Exception:  # one bad version must not keep the others from loading
            log.exception("Could not load version %d of project %d.", number, scope.project)
            return 0


def _announcement(scope: Scope, version: int) -> str:
    return f"{scope.team} {scope.project} {version}"


def _replicas(connection: psycopg.Connection) -> set[int]:
    rows = connection.execute(
        "SELECT pid FROM pg_stat_activity"
        " WHERE application_name = %s AND datname = current_database()",
        [REPLICA],
    )
    return {pid for (pid,) in rows}
