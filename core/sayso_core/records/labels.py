"""Labels as they stand now."""

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.records.columns import integer_columns

EVERY_OTHER_TYPE = 0
"""A no for this type id makes an utterance complete: a no for every type that it has no yes for."""


def single_labels(db: Transaction) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The utterances that have exactly one type, and that type."""
    utterances, types = integer_columns(
        db,
        ["utterance_id", "type_id"],
        "labels WHERE project_id = %(project)s AND verdict AND removed_in IS NULL",
    )
    single = np.bincount(utterances)[utterances] == 1
    return utterances[single], types[single]
