"""Each team's limit on requests a minute, over all replicas of the gateway.

A replica draws a hundredth of the minute's allowance from PostgreSQL at a time, so most requests
cost no query. The limit is never passed; a team can be refused up to 1% early for each replica.
"""

import threading
import time
from dataclasses import dataclass, field

from sayso_core.database import Scope, transaction
from sayso_core.errors import TooManyRequestsError
from sayso_gateway.access.roles import Caller

DRAWS_A_MINUTE = 100


@dataclass
class Allowance:
    """What this replica has drawn of one team's."""

    team: int
    terms: tuple[int, int] = (0, 0)  # the minute, and the limit at the time
    left: int = 0
    is_spent: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    def take(self, minute: int, limit: int) -> bool:
        with self.lock:
            if self.terms != (minute, limit):
                self.terms, self.left, self.is_spent = (minute, limit), 0, False
            if not (self.left or self.is_spent):
                self.left = self._draw(minute, limit)
                self.is_spent = not self.left
            self.left = max(self.left - 1, 0)
            return not self.is_spent

    def _draw(self, minute: int, limit: int) -> int:
        wanted = max(limit // DRAWS_A_MINUTE, 1)
        with transaction(Scope(self.team)) as db:
            # A replica whose clock is behind draws on the newer minute.
            granted: int = db.value(
                """
                INSERT INTO request_counts AS held VALUES (%(team)s, %(minute)s, %(wanted)s)
                ON CONFLICT (team_id) DO UPDATE SET minute = greatest(held.minute, %(minute)s),
                    granted = %(wanted)s + CASE WHEN held.minute < %(minute)s THEN 0
                        ELSE held.granted END
                RETURNING granted
                """,
                minute=minute,
                wanted=wanted,
            )
        return max(wanted - max(granted - limit, 0), 0)


_allowances: dict[int, Allowance] = {}


def count(caller: Caller) -> None:
    """Count a request, or refuse it."""
    minute, second = divmod(int(time.time()), 60)
    allowance = _allowances.setdefault(caller.team, Allowance(caller.team))
    if not allowance.take(minute, caller.max_requests_a_minute):
        raise TooManyRequestsError(
            f"Your team is past its limit of {caller.max_requests_a_minute:,} requests a minute.",
            retry_after=60 - second,
        )
