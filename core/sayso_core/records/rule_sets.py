"""A project's versions of its rules."""

from dataclasses import dataclass
from datetime import datetime

from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError


@dataclass(frozen=True)
class StoredRules:
    version: int
    digest: str
    language: str
    edited: bool
    author: str
    created_at: datetime
    rules_json: str


def stored_rules(db: Transaction, version: int | None = None) -> StoredRules:
    """One version of the project's rules; the latest by default."""
    rules = db.first(
        StoredRules,
        """
        SELECT version, digest, language, edited, author, created_at, rules::text AS rules_json
        FROM rule_sets
        WHERE project_id = %(project)s AND version = coalesce(%(version)s, version)
        ORDER BY version DESC LIMIT 1
        """,
        version=version,
    )
    if rules is None:
        raise NotFoundError(f"The project has no version {version} of its rules.")
    return rules
