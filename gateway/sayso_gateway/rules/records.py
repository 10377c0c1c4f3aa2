"""Storing versions of a project's rules."""

from sayso_core.database import Transaction
from sayso_core.rpc import stubs
from sayso_core.rules import RuleSet
from sayso_core.v1.reducer_pb2 import DefaultRulesRequest
from sayso_gateway.rules.schemas import RuleVersion

VERSIONS = """
    SELECT version, digest, language, edited, author, created_at FROM rule_sets
    WHERE project_id = %(project)s
"""


def built_in_rules(language: str) -> RuleSet:
    reply = stubs.reducer().DefaultRules(DefaultRulesRequest(language=language))
    return RuleSet.model_validate_json(reply.json)


def add_version(db: Transaction, rules: RuleSet, author: str, *, edited: bool) -> None:
    db.execute(
        """
        INSERT INTO rule_sets (project_id, version, digest, language, edited, rules, author)
        VALUES (
            %(project)s, %(version)s, %(digest)s, %(language)s, %(edited)s, %(rules)s::json,
            %(author)s
        )
        """,
        version=db.allocate_ids("rule_version")[0],
        digest=rules.digest,
        language=rules.language,
        edited=edited,
        rules=rules.model_dump_json(),
        author=author,
    )


def newest_versions(db: Transaction, before: int, limit: int) -> list[RuleVersion]:
    """Those before a version or, given 0, the newest of all."""
    return db.all(
        RuleVersion,
        f"{VERSIONS} AND version <= coalesce(%(last)s, version) ORDER BY 1 DESC LIMIT %(limit)s",
        last=before - 1 if before else None,
        limit=limit,
    )
