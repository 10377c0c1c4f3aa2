"""Asking for families, and reading them and their members."""

from collections.abc import Sequence

from sayso_core.database import Scope, Transaction
from sayso_core.rpc import stubs
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_core.v1.reducer_pb2 import ReduceRequest
from sayso_gateway.families.schemas import Family, Utterance

UTTERANCES = f"""
    SELECT id, text, columns, import_id, source_row, conversation_id, position, speaker,
        is_customer, coalesce(labels, '[]') AS labels, coalesce(complete, false) AS complete
    FROM utterances, LATERAL (
        SELECT bool_or(type_id = {EVERY_OTHER_TYPE}) AS complete, json_agg(
            json_build_object(
                'type', type_id, 'verdict', verdict, 'source', source, 'change', origin
            ) ORDER BY type_id
        ) FILTER (WHERE type_id <> {EVERY_OTHER_TYPE}) AS labels
        FROM labels
        WHERE project_id = %(project)s AND utterance_id = utterances.id AND removed_in IS NULL
    ) judged
    WHERE project_id = %(project)s
"""


def queue_reduction(scope: Scope, after: Sequence[int] = ()) -> int:
    """The id of a new job that brings the project's families up to date."""
    return stubs.reducer().Reduce(ReduceRequest(scope=stubs.scope_message(scope), after=after)).id


def families_by_id(db: Transaction, ids: Sequence[int]) -> dict[int, Family]:
    families = db.all(
        Family,
        """
        SELECT id AS family, text, size AS count FROM families
        WHERE project_id = %(project)s AND id = ANY(%(ids)b::int[])
        """,
        ids=list(ids),
    )
    return {family.family: family for family in families}


def largest_families(db: Transaction, reduction_id: int, limit: int, skip: int = 0) -> list[Family]:
    return db.all(
        Family,
        """
        SELECT id AS family, text, size AS count FROM families
        WHERE project_id = %(project)s AND reduction_id = %(reduction)s
        ORDER BY size DESC, id LIMIT %(limit)s OFFSET %(skip)s
        """,
        reduction=reduction_id,
        limit=limit,
        skip=skip,
    )


def members_of(db: Transaction, family_id: int, after: int, limit: int) -> list[Utterance]:
    return db.all(
        Utterance,
        f"""
        {UTTERANCES} AND id = ANY(ARRAY(
            SELECT utterance_id FROM members
            WHERE project_id = %(project)s AND family_id = %(family)s AND utterance_id > %(after)s
            ORDER BY utterance_id LIMIT %(limit)s
        ))
        ORDER BY id
        """,
        family=family_id,
        after=after,
        limit=limit,
    )


def labelled_utterances(
    db: Transaction, type_id: int, verdict: bool, after: int, limit: int
) -> list[Utterance]:
    return db.all(
        Utterance,
        f"""
        {UTTERANCES} AND id = ANY(ARRAY(
            SELECT utterance_id FROM labels
            WHERE project_id = %(project)s AND type_id = %(type)s AND verdict = %(verdict)s
                AND removed_in IS NULL AND utterance_id > %(after)s
            ORDER BY utterance_id LIMIT %(limit)s
        ))
        ORDER BY id
        """,
        type=type_id,
        verdict=verdict,
        after=after,
        limit=limit,
    )
