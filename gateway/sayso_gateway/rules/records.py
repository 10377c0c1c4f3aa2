"""Storing versions of a project's rules."""

from sayso_core.database import Transaction
from sayso_core.rpc import stubs
from sayso_core.rules import RuleSet
from sayso_core.v1.reducer_pb2 import DefaultRulesRequest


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
