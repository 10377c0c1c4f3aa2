"""Turning a file's label cells into types and labels."""

from itertools import chain

from sayso_core.taxonomy import EVERY_OTHER_TYPE, Label, LabelKey
from sayso_gateway.history.edit import Edit
from sayso_gateway.imports.incoming import names_in
from sayso_gateway.labels.operations import judging
from sayso_gateway.taxonomy.operations import types_named


def import_labels(edit: Edit, texts: list[str], first_id: int, declared: dict[str, str]) -> None:
    """Label the staged rows, whose cells are `texts`. A cell is complete: no other type applies.

    The names in `declared` become types even if no row has them, with those descriptions.
    """
    names = {text: names_in(text) for text in texts}
    types = types_named(edit, [*declared, *chain.from_iterable(names.values())], declared)
    cells = {
        text: {EVERY_OTHER_TYPE, *map(types.__getitem__, cell)} for text, cell in names.items()
    }
    _label_new_rows(edit, cells, first_id)
    _relabel_held_rows(edit, cells)
    if any(len(cell - {EVERY_OTHER_TYPE}) > 1 for cell in cells.values()):
        edit.db.execute("UPDATE projects SET multi_label = true WHERE id = %(project)s")


def _label_new_rows(edit: Edit, cells: dict[str, set[int]], first_id: int) -> None:
    """These have no labels to respect, and may be millions, so they never leave the database."""
    pairs = [(text, type_id) for text, cell in cells.items() for type_id in cell]
    utterances, labels, types = edit.db.execute(
        """
        WITH added AS (
            INSERT INTO labels
                (project_id, utterance_id, type_id, verdict, source, origin, added_in)
            SELECT %(project)s, %(first_id)s + number, type_id, type_id <> %(other)s, 'import',
                %(revision)s, %(revision)s
            FROM incoming
                JOIN unnest(%(cells)b::text[], %(types)b::int[]) cells(label_cell, type_id)
                USING (label_cell)
            WHERE held_as IS NULL
            RETURNING type_id
        )
        SELECT count(*) FILTER (WHERE type_id = %(other)s), count(*), array_agg(DISTINCT type_id)
        FROM added
        """,
        cells=[text for text, _ in pairs],
        types=[type_id for _, type_id in pairs],
        first_id=first_id,
        other=EVERY_OTHER_TYPE,
        revision=edit.revision,
    ).fetchall()[0]
    edit.count_labels(types or [], utterances=utterances, labels_added=labels)


def _relabel_held_rows(edit: Edit, cells: dict[str, set[int]]) -> None:
    """The cell replaces what earlier imports said of a matched row, but never a person's label."""
    matched = edit.db.execute(
        "SELECT held_as, label_cell FROM incoming WHERE (held_as, label_cell) IS NOT NULL"
    )
    wanted = {utterance: cells[text] for utterance, text in matched}
    with judging(edit, wanted) as work:
        for key, label in list(work.labels.items()):
            if label.source == "import" and key.type not in wanted[key.utterance]:
                del work.labels[key]
        for utterance, cell in wanted.items():
            for type_id in cell:
                label = Label(type_id != EVERY_OTHER_TYPE, "import", edit.revision)
                work.labels.setdefault(LabelKey(utterance, type_id), label)
