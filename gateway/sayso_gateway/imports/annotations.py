"""Turning the spans of BIO tags or of a bot's entities into annotations."""

from sayso_core.annotations import Annotation, Span
from sayso_core.records.matcher import live_annotations
from sayso_gateway.history.edit import Edit
from sayso_gateway.imports.reading import bio


def import_annotations(edit: Edit, first_id: int) -> None:
    """Annotate the staged rows. A matched row that has an annotation keeps it."""
    rows = edit.db.execute(
        """
        SELECT coalesce(held_as, %(first_id)s + number), (columns::jsonb ->> %(spans)s)::jsonb,
            nullif(columns::jsonb ->> %(context)s, '') = 'D'
        FROM incoming
        """,
        first_id=first_id,
        spans=bio.SPANS,
        context=bio.CONTEXT,
    )
    given = {
        utterance: Annotation(tuple(Span(*span) for span in spans), dependent, edit.revision)
        for utterance, spans, dependent in rows
    }
    before = live_annotations(edit.db, given)
    edit.save_annotations(before, given | before)
