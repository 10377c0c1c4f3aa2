"""Turning a file's label cells into types and labels."""

from sayso_core.records.labels import EVERY_OTHER_TYPE
from sayso_gateway.imports.incoming import Incoming
from sayso_gateway.taxonomy.changes import begin_change
from sayso_gateway.taxonomy.types import types_named


def import_labels(incoming: Incoming, first_id: int, file_name: str, author: str) -> None:
    """Record the staged rows' labels as one change.

    A cell is complete: its types apply, and no other does. On an utterance that the project
    already holds, it replaces the labels of earlier imports, but never a person's.
    """
    db = incoming.db
    revision = begin_change(db, "import", f"Imported the labels of {file_name}", author)
    types = types_named(db, revision, [name for cell in incoming.label_sets for name in cell])
    cells = [{types[name] for name in cell} for cell in incoming.label_sets]
    db.stage(
        "cells",
        {"label_set": "int4", "type_id": "int4"},
        ((index, type_) for index, cell in enumerate(cells) for type_ in [*cell, EVERY_OTHER_TYPE]),
    )
    db.execute(
        """
        UPDATE labels SET removed_in = %(revision)s
        WHERE project_id = %(project)s AND removed_in IS NULL AND source = 'import'
            AND utterance_id = ANY(ARRAY(
                SELECT held_as FROM incoming WHERE held_as IS NOT NULL AND label_set IS NOT NULL
            ))
        """,
        revision=revision,
    )
    db.execute(
        """
        INSERT INTO labels (project_id, utterance_id, type_id, verdict, source, origin, added_in)
        SELECT DISTINCT %(project)s, coalesce(held_as, %(first_id)s + number), cells.type_id,
            cells.type_id <> %(other)s, 'import', %(revision)s, %(revision)s
        FROM incoming JOIN cells USING (label_set)
        WHERE held_as IS NULL OR NOT EXISTS (
            SELECT FROM labels
            WHERE project_id = %(project)s AND utterance_id = held_as AND type_id = cells.type_id
                AND removed_in IS NULL
            OFFSET 0
        )
        """,
        first_id=first_id,
        other=EVERY_OTHER_TYPE,
        revision=revision,
    )
    db.execute("DROP TABLE cells")
    if any(len(cell) > 1 for cell in cells):
        db.execute("UPDATE projects SET multi_label = true WHERE id = %(project)s")
