"""Removing utterances from every table, a step for each kind of record."""

from collections import Counter
from collections.abc import Callable

from psycopg.types.json import Jsonb

from sayso_core.database import Transaction
from sayso_core.project_tables import TABLES
from sayso_core.records.utterances import texts_of
from sayso_gateway.erasure.families import drop_clusterings, mend_families
from sayso_gateway.erasure.finding import Found, count_turns
from sayso_gateway.erasure.phrases import words_of


def _drop_expiring_files(db: Transaction, _: Found) -> None:
    """Uploads and downloads are packed in many ways, and any could hold the text."""
    db.execute("DELETE FROM files WHERE project_id = %(project)s AND expires_at IS NOT NULL")


def _mend_tests(db: Transaction, found: Found) -> None:
    """A tested file has no ids, so its rows go by their text, unless someone else said it too."""
    texts = {turn.text for turn in found.turns}
    texts -= {
        text
        for (text,) in db.execute(
            """
            SELECT DISTINCT text FROM utterances
            WHERE project_id = %(project)s AND text = ANY(%(texts)s) AND id <> ALL(%(ids)b::int[])
            """,
            texts=list(texts),
            ids=found.ids,
        )
    }
    removed = db.execute(
        """
        DELETE FROM test_rows WHERE project_id = %(project)s
            AND (text IS NULL AND key = ANY(%(ids)b::int[]) OR text = ANY(%(texts)s::text[]))
        RETURNING evaluation_id, key, suspect_rank IS NOT NULL
        """,
        ids=found.ids,
        texts=list(texts),
    ).fetchall()
    gone = {(evaluation, key) for evaluation, key, _ in removed}
    suspects = Counter(evaluation for evaluation, _, is_suspect in removed if is_suspect)
    ids = set(found.ids)
    for evaluation, report in db.execute(
        "SELECT id, report FROM evaluations WHERE project_id = %(project)s"
    ).fetchall():
        shown = [pair["examples"] for pair in report["confusions"]]
        shown += [each[side] for each in report["divided_types"] for side in ("first", "second")]
        for examples in shown:
            examples[:] = [
                each
                for each in examples
                if (evaluation, each["key"]) not in gone
                and (each["text"] is not None or each["key"] not in ids)
            ]
        db.execute(
            """
            UPDATE evaluations SET report = %(report)s
            WHERE project_id = %(project)s AND id = %(id)s AND report <> %(report)s
            """,
            id=evaluation,
            report=Jsonb(report | {"suspects": report["suspects"] - suspects[evaluation]}),
        )


def _mend_audits(db: Transaction, found: Found) -> None:
    """What is left of a random sample is a random sample of what is left."""
    _take_from_lists(db, found, "audits", "utterance_ids")


def _mend_new_intents(db: Transaction, found: Found) -> None:
    """A group keeps its name if its other utterances have every word of it."""
    for group in _take_from_lists(db, found, "discovery_groups", "utterance_ids", "example_ids"):
        where = "WHERE project_id = %(project)s AND id = %(id)s"
        [(name, members)] = db.execute(
            f"SELECT name, utterance_ids FROM discovery_groups {where}", id=group
        )
        if set(words_of(name)).difference(*map(words_of, texts_of(db, members).values())):
            db.execute(f"UPDATE discovery_groups SET name = '' {where}", id=group)


def _take_from_lists(db: Transaction, found: Found, table: str, *columns: str) -> list[int]:
    """Delete the rows whose first list is left empty. Returns the others that were changed."""
    rest = "ARRAY(SELECT each FROM unnest({}) each WHERE each <> ALL(%(ids)b::int[]))"
    changed = db.execute(
        f"""
        UPDATE {table} SET {", ".join(f"{name} = {rest.format(name)}" for name in columns)}
        WHERE project_id = %(project)s
            AND EXISTS (SELECT FROM unnest({columns[0]}) each WHERE each = ANY(%(ids)b::int[]))
        RETURNING id, cardinality({columns[0]})
        """,
        ids=found.ids,
    ).fetchall()
    db.execute(
        f"DELETE FROM {table} WHERE project_id = %(project)s AND id = ANY(%(emptied)b::int[])",
        emptied=[id_ for id_, size in changed if not size],
    )
    return [id_ for id_, size in changed if size]


def _delete_utterances(db: Transaction, found: Found) -> None:
    """With their labels of every revision, so that no undo can bring one back."""
    own = {table.name: "utterance_id" for table in TABLES if "utterance_id" in table.columns}
    del own["members"]  # its key leads with the reduction, so that step has dealt with it
    for table, column in (own | {"utterances": "id"}).items():
        db.execute(
            f"""
            DELETE FROM {table} WHERE project_id = %(project)s AND {column} = ANY(%(ids)b::int[])
            """,
            ids=found.ids,
        )
    for import_id in {turn.import_id for turn in found.turns}:
        db.execute(
            """
            UPDATE imports
            SET rows = rows - %(utterances)s, other_turns = other_turns - %(other_turns)s,
                conversations = conversations - %(conversations)s,
                skipped = skipped || jsonb_build_object(
                    'erased',
                    coalesce((skipped ->> 'erased')::int, 0) + %(utterances)s + %(other_turns)s
                )
            WHERE project_id = %(project)s AND id = %(id)s
            """,
            id=import_id,
            **count_turns([turn for turn in found.turns if turn.import_id == import_id]),
        )


STEPS: dict[Callable[[Transaction, Found], None], str] = {
    _drop_expiring_files: "files file_chunks",
    drop_clusterings: "trees clusterings clusters",
    mend_families: "reductions families members vector_chunks",
    _mend_tests: "test_rows",
    _mend_audits: "audits",
    _mend_new_intents: "discovery_groups",
    _delete_utterances: "utterances imports",
}
"""In order, each with the tables whose derived columns it answers for."""
