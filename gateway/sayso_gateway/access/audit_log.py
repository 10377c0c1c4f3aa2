"""Writing the audit log: who changed, downloaded or was refused what. It holds no utterance."""

from dataclasses import dataclass

from sayso_core.database import Transaction
from sayso_gateway.access.roles import Caller


@dataclass(frozen=True)
class Actor:
    name: str
    token: int | None = None

    @classmethod
    def of(cls, caller: Caller) -> "Actor":
        return cls(caller.name, caller.token)


OPERATOR = Actor("operator")
"""Someone who runs a command on the database itself."""


def record(
    db: Transaction, actor: Actor, action: str, detail: str = "", *, refused: bool = False
) -> None:
    """Add an entry for the transaction's team and project."""
    db.execute(
        """
        INSERT INTO audit_log (actor, token, action, project, detail, refused)
        VALUES (%(name)s, %(token)s, %(action)s, nullif(%(project)s, 0), %(detail)s, %(refused)s)
        """,
        action=action,
        detail=detail,
        refused=refused,
        **vars(actor),
    )
