"""Annotations and metarules."""

from collections.abc import Collection

from sayso_core.annotations import Annotation, Span
from sayso_core.database import Transaction
from sayso_core.metarules import Metarules


def annotations_where(
    db: Transaction, condition: str, **parameters: object
) -> dict[int, Annotation]:
    rows = db.execute(
        f"""
        SELECT utterance_id, spans, dependent, origin FROM annotations
        WHERE project_id = %(project)s AND {condition}
        """,
        **parameters,
    )
    return {
        utterance: Annotation(
            spans if spans is None else tuple(Span(*s) for s in spans), dependent, origin
        )
        for utterance, spans, dependent, origin in rows
    }


def live_annotations(db: Transaction, utterances: Collection[int]) -> dict[int, Annotation]:
    condition = "removed_in IS NULL AND utterance_id = ANY(%(ids)b::int[])"
    return annotations_where(db, condition, ids=list(utterances))


def current_metarules(db: Transaction) -> Metarules:
    rules = db.value(
        "SELECT rules FROM metarules WHERE project_id = %(project)s ORDER BY version DESC LIMIT 1"
    )
    return Metarules(**rules or {})
