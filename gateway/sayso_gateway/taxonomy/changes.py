"""The recorded changes to a project's types and labels."""

from sayso_core.database import Transaction


def begin_change(db: Transaction, kind: str, summary: str, author: str) -> int:
    """Raise the project's revision, and hold its lock to the end of the transaction."""
    revision: int = db.value(
        "UPDATE projects SET revision = revision + 1 WHERE id = %(project)s RETURNING revision"
    )
    db.execute(
        """
        INSERT INTO changes (project_id, revision, kind, summary, author)
        VALUES (%(project)s, %(revision)s, %(kind)s, %(summary)s, %(author)s)
        """,
        revision=revision,
        kind=kind,
        summary=summary,
        author=author,
    )
    return revision
