"""The text of utterances that other records refer to by id."""

from collections.abc import Iterable

from sayso_core.database import Transaction


def texts_of(db: Transaction, ids: Iterable[int]) -> dict[int, str]:
    """In order of id."""
    rows = db.execute(
        """
        SELECT id, text FROM utterances
        WHERE project_id = %(project)s AND id = ANY(%(ids)b::int[]) ORDER BY id
        """,
        ids=list(ids),
    )
    return dict(rows.fetchall())
