"""Undoing any past change, as a new change that can itself be undone."""

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.figures import counted
from sayso_core.records.matcher import live_annotations
from sayso_core.taxonomy import EVERY_OTHER_TYPE, Labels, Types, TypeState
from sayso_gateway.history import records
from sayso_gateway.history.edit import Edit
from sayso_gateway.history.reversal import (
    Reversal,
    reverse_annotations,
    reverse_labels,
    reverse_types,
)
from sayso_gateway.history.schemas import Change

CHANGES_NAMED = 3


def undo(edit: Edit, revision: int, *, keep_later: bool) -> None:
    change = records.find_change(edit.db, revision)
    if change.undone_by:
        raise ConflictError(f"Change {revision} was already undone, by change {change.undone_by}.")
    types = reverse_types(edit.types, *records.types_around(edit.db, revision))
    before, after = records.labels_around(edit.db, revision)
    now = edit.labels(utterances={key.utterance for key in [*before, *after]})
    now |= edit.labels(types=edit.types.keys() - types.state.keys())
    labels = reverse_labels(now, before, after, types.state, revision)
    _keep_needed_types(edit.types, types, labels.state)
    unmarked, marked = records.annotations_around(edit.db, revision)
    marks = live_annotations(edit.db, {*unmarked, *marked})
    annotations = reverse_annotations(marks, unmarked, marked)

    edit.kept = len(labels.overtaken) + len(annotations.overtaken)
    if (types.overtaken or edit.kept) and not keep_later:
        raise _overtaken(edit, revision, types.overtaken, {key.type for key in labels.overtaken})
    try:
        edit.save_types(types.state)
    except (ConflictError, InvalidInputError) as error:
        raise ConflictError(f"Change {revision} cannot be undone as things are. {error}") from error
    edit.save_labels(now, labels.state)
    edit.save_annotations(marks, annotations.state)
    edit.summary, edit.undoes = f"Undid change {revision}: {change.summary}"[:500], revision
    if edit.changes_anything:
        _mark_undone(edit, change)


def _keep_needed_types(now: Types, types: Reversal[int, TypeState], labels: Labels) -> None:
    """A type that the change made has to stay if later labels or children rest on it."""
    needed = {key.type for key in labels} | {state.parent for state in types.state.values()}
    while staying := (now.keys() & needed) - types.state.keys():
        types.state.update({type_id: now[type_id] for type_id in staying})
        types.overtaken.update(staying)
        needed |= {now[type_id].parent for type_id in staying}


def _mark_undone(edit: Edit, change: Change) -> None:
    """Undoing an undo puts its change back in force, and so on down the chain in turn."""
    undone_by: int | None = edit.revision
    while True:
        edit.db.execute(
            """
            UPDATE changes SET undone_by = %(undone_by)s
            WHERE project_id = %(project)s AND revision = %(revision)s
            """,
            undone_by=undone_by,
            revision=change.revision,
        )
        if change.undoes is None:
            return
        undone_by = None if undone_by else change.revision
        change = records.find_change(edit.db, change.undoes)


def _overtaken(edit: Edit, revision: int, types: set[int], labelled: set[int]) -> ConflictError:
    what = [counted(n, noun) for n, noun in [(len(types), "type"), (edit.kept, "label")] if n]
    later = records.later_changes(
        edit.db, revision, {*types, *labelled, EVERY_OTHER_TYPE}, CHANGES_NAMED
    )
    named = "; ".join(f"change {c.revision} by {c.author} ({c.summary})" for c in later)
    return ConflictError(
        f"Undoing change {revision} would overwrite later work on {' and '.join(what)}. See "
        f"{named}. Undo that first, or send keep_later to undo only the rest."
    )
