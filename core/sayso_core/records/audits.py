"""Audit samples and their answers, which are complete labels with the source `audit`."""

from itertools import takewhile

from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.taxonomy import EVERY_OTHER_TYPE


def audit_sample(db: Transaction, audit: int) -> list[int]:
    """The sampled utterances, in random order."""
    sample: list[int] | None = db.value(
        "SELECT utterance_ids FROM audits WHERE project_id = %(project)s AND id = %(id)s", id=audit
    )
    if sample is None:
        raise NotFoundError(f"The project has no audit {audit}.")
    return sample


def audit_answers(db: Transaction, sample: list[int]) -> dict[int, list[int]]:
    """The types of each utterance that has been answered; none if no type applies."""
    rows = db.execute(
        """
        SELECT utterance_id, coalesce(array_agg(type_id) FILTER (WHERE verdict), '{}') FROM labels
        WHERE project_id = %(project)s AND utterance_id = ANY(%(sample)b::int[])
            AND removed_in IS NULL AND source = 'audit'
        GROUP BY utterance_id HAVING bool_or(type_id = %(complete)s) ORDER BY utterance_id
        """,
        sample=sample,
        complete=EVERY_OTHER_TYPE,
    )
    return dict(rows.fetchall())


def counted_answers(db: Transaction, sample: list[int]) -> dict[int, list[int]]:
    """The answers before the first gap. Only those are a random sample: later ones may be the
    easy ones, or be left from an audit of older traffic."""
    answers = audit_answers(db, sample)
    return {id_: answers[id_] for id_ in takewhile(answers.__contains__, sample)}
