"""From a test, which is of the past, to the types and labels as they stand now."""

from collections.abc import Collection
from typing import NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.figures import counted
from sayso_core.models.schemas import Version
from sayso_core.models.training_set import utterances_of_row
from sayso_core.models.versions import find_version
from sayso_core.records.labels import heirs_of_merged, require_type
from sayso_core.taxonomy import Source, Types
from sayso_gateway.evaluations.records import stored_evaluation
from sayso_gateway.history.edit import Edit
from sayso_gateway.labels.operations import judging


class Fate(NamedTuple):
    """A version's name for a type, and the live type that it has become, if any."""

    name: str
    heir: int | None


def fates(db: Transaction, version: Version, live: Types) -> dict[int, Fate]:
    heirs = heirs_of_merged(db) | {type_id: type_id for type_id in live}
    return {
        each.id: Fate(each.name, heirs[each.id] if heirs.get(each.id) in live else None)
        for each in version.types
    }


def present_types(db: Transaction, utterances: Collection[int]) -> dict[int, list[int]]:
    rows = db.execute(
        """
        SELECT utterance_id, array_agg(type_id ORDER BY type_id) FROM labels
        WHERE project_id = %(project)s AND utterance_id = ANY(%(ids)b::int[]) AND verdict
            AND removed_in IS NULL
        GROUP BY utterance_id
        """,
        ids=list(utterances),
    )
    return {utterance: [] for utterance in utterances} | dict(rows.fetchall())


def relabel(edit: Edit, evaluation: int, key: int, types: Collection[int]) -> None:
    """Give the utterances of a row of the log these types, and a no for any other that they had."""
    states = {type_id: require_type(edit.types, type_id) for type_id in types}
    chosen: dict[int, Source] = dict.fromkeys(_row(edit.db, evaluation, key), "utterance")
    with judging(edit, chosen) as work:
        mistaken = [k for k, held in work.labels.items() if held.verdict and k.type not in states]
        if not states:
            work.judge_none(chosen)
        else:
            # The yeses come first, so that a complete utterance stays complete.
            for type_id, state in states.items():
                work.judge(type_id, True, chosen, state.since)
            for type_id in {each.type for each in mistaken}:
                had = {k.utterance: chosen[k.utterance] for k in mistaken if k.type == type_id}
                work.judge(type_id, False, had)
    names = ", ".join(state.name for state in states.values()) or "none of the types"
    edit.summary = f"Relabelled {counted(len(chosen), 'utterance')} as {names}"


def _row(db: Transaction, evaluation: int, key: int) -> list[int]:
    stored = stored_evaluation(db, evaluation)
    if stored["file_name"] is not None:
        raise ConflictError(f"That test is on {stored['file_name']}. Mend the label in the file.")
    if utterances := utterances_of_row(db, find_version(db, stored["version"]), key):
        return utterances
    raise NotFoundError(f"The log of evaluation {evaluation} has no row with the key {key}.")
