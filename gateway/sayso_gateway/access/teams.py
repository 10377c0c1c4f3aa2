"""How an operator's command reaches a team."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import TypeAdapter

from sayso_core.database import NO_TEAM, Scope, Transaction, transaction
from sayso_core.errors import NotFoundError
from sayso_gateway.wire import Name


@contextmanager
def operating_on(team: str, *, create: bool = False) -> Iterator[Transaction]:
    with transaction(NO_TEAM) as db:
        if create:
            team = TypeAdapter(Name).validate_python(team)
            db.execute(
                "INSERT INTO teams (name) VALUES (%(name)s) ON CONFLICT DO NOTHING", name=team
            )
        found = db.value("SELECT id FROM teams WHERE name = %(name)s", name=team)
    if found is None:
        raise NotFoundError(f"There is no team named {team!r}.")
    with transaction(Scope(found)) as db:
        yield db
