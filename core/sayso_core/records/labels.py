"""Types and labels as they stand now."""

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.columns import integer_columns
from sayso_core.taxonomy import Types, TypeState


def live_types(db: Transaction) -> dict[int, TypeState]:
    rows = db.execute(
        """
        SELECT id, name, description, parent_id, since, origin FROM types
        WHERE project_id = %(project)s AND removed_in IS NULL ORDER BY id
        """
    )
    return {type_id: TypeState(*state) for type_id, *state in rows}


def require_type(types: Types, type_id: int) -> TypeState:
    if type_id not in types:
        raise NotFoundError(
            f"The project has no type {type_id}. It may have been merged or deleted."
        )
    return types[type_id]


def heirs_of_merged(db: Transaction) -> dict[int, int]:
    """For each type that was merged away, the type that it ended up in."""
    merges = db.execute(
        """
        SELECT effect -> 'merged' FROM changes
        WHERE project_id = %(project)s AND kind = 'merge' AND undone_by IS NULL
        ORDER BY revision DESC
        """
    )
    heirs: dict[int, int] = {}
    for (merged,) in merges:
        heirs |= {int(gone): heirs.get(heir, heir) for gone, heir in merged.items()}
    return heirs


def single_labels(db: Transaction) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The utterances that have exactly one type, and that type."""
    utterances, types = integer_columns(
        db,
        ["utterance_id", "type_id"],
        "labels WHERE project_id = %(project)s AND verdict AND removed_in IS NULL",
    )
    single = np.bincount(utterances)[utterances] == 1
    return utterances[single], types[single]
