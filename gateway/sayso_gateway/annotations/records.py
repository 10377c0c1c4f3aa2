"""Reading utterances with their annotations."""

from dataclasses import asdict

from sayso_core.database import Transaction
from sayso_core.records.matcher import live_annotations
from sayso_gateway.annotations.schemas import AnnotatedUtterance


def annotated_utterances(
    db: Transaction, after: int, limit: int, *, every: bool, containing: str
) -> list[AnnotatedUtterance]:
    annotated = """
        id = ANY(ARRAY(
            SELECT utterance_id FROM annotations
            WHERE project_id = %(project)s AND utterance_id > %(after)s AND removed_in IS NULL
        ))
    """
    rows = db.execute(
        f"""
        SELECT id, text FROM utterances
        WHERE project_id = %(project)s AND id > %(after)s
            AND {"is_customer" if every else annotated}
            AND strpos(lower(text), lower(%(containing)s)) > 0
        ORDER BY id LIMIT %(limit)s
        """,
        after=after,
        limit=limit,
        containing=containing,
    ).fetchall()
    found = live_annotations(db, [id_ for id_, _ in rows])
    items = []
    for id_, text in rows:
        spans, dependent, _ = found.get(id_, (None, None, 0))
        listed = None if spans is None else [asdict(span) for span in spans]
        items.append(
            AnnotatedUtterance(utterance=id_, text=text, spans=listed, dependent=dependent)
        )
    return items


def roles_in_use(db: Transaction, limit: int = 1000) -> list[str]:
    """The most used first."""
    rows = db.execute(
        """
        SELECT span ->> 2
        FROM annotations, jsonb_path_query(spans, 'strict $[*]', silent => true) span
        WHERE project_id = %(project)s AND removed_in IS NULL
        GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT %(limit)s
        """,
        limit=limit,
    )
    return [role for (role,) in rows]
