"""Reading the history."""

from collections.abc import Collection

from sayso_core.annotations import Annotation
from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.labels import heirs_of_merged
from sayso_core.records.matcher import annotations_where
from sayso_core.taxonomy import Label, LabelKey, Types, TypeState
from sayso_gateway.history.schemas import Change

CHANGES = """
    SELECT revision, kind, summary, author, effect, undoes, undone_by, created_at
    FROM changes WHERE project_id = %(project)s
"""


def find_change(db: Transaction, revision: int) -> Change:
    if change := db.first(Change, f"{CHANGES} AND revision = %(revision)s", revision=revision):
        return change
    raise NotFoundError(f"The project has no change {revision}.")


def types_around(db: Transaction, revision: int) -> list[dict[int, TypeState]]:
    """The types that a change retired, and those that it added."""
    sides: list[dict[int, TypeState]] = [{}, {}]
    for added, type_id, *state in db.execute(
        """
        SELECT added_in = %(revision)s, id, name, description, parent_id, since, origin
        FROM types
        WHERE project_id = %(project)s AND %(revision)s IN (added_in, removed_in)
        """,
        revision=revision,
    ):
        sides[added][type_id] = TypeState(*state)
    return sides


def labels_around(db: Transaction, revision: int) -> list[dict[LabelKey, Label]]:
    """The labels that a change retired, and those that it added."""
    sides: list[dict[LabelKey, Label]] = [{}, {}]
    for added, utterance, type_id, *label in db.execute(
        """
        SELECT added_in = %(revision)s, utterance_id, type_id, verdict, source, origin FROM labels
        WHERE project_id = %(project)s AND %(revision)s IN (added_in, removed_in)
        """,
        revision=revision,
    ):
        sides[added][LabelKey(utterance, type_id)] = Label(*label)
    return sides


def annotations_around(db: Transaction, revision: int) -> list[dict[int, Annotation]]:
    """The annotations that a change retired, and those that it added."""
    sides = ("removed_in", "added_in")
    return [annotations_where(db, f"{side} = %(revision)s", revision=revision) for side in sides]


def later_changes(
    db: Transaction, revision: int, types: Collection[int], limit: int
) -> list[Change]:
    """The latest changes since `revision` that touched any of the types, and still stand."""
    return db.all(
        Change,
        f"""
        {CHANGES} AND revision > %(revision)s AND undone_by IS NULL
            AND (type_ids && %(types)s::int[] OR kind = 'annotate')
        ORDER BY revision DESC LIMIT %(limit)s
        """,
        revision=revision,
        types=list(types),
        limit=limit,
    )


def by_other_authors(db: Transaction, revisions: Collection[int], author: str) -> set[int]:
    rows = db.execute(
        """
        SELECT revision FROM changes
        WHERE project_id = %(project)s AND revision = ANY(%(revisions)b::int[]) AND author <> %(me)s
        """,
        revisions=list(revisions),
        me=author,
    )
    return {revision for (revision,) in rows}


def former_names(db: Transaction, types: Types) -> list[tuple[str, int]]:
    """Past names, oldest first, each with the live type that it was renamed or merged into."""
    heirs = heirs_of_merged(db)
    rows = db.execute("SELECT name, id FROM types WHERE project_id = %(project)s ORDER BY added_in")
    named = ((name, id_ if id_ in types else heirs.get(id_)) for name, id_ in rows)
    return [(name, id_) for name, id_ in named if id_ and id_ in types]
