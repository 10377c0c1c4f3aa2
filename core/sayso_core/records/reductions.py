"""Reductions, with their clone families and members."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.documents import Documents
from sayso_core.errors import ConflictError
from sayso_core.records.columns import integer_columns


@dataclass(frozen=True)
class Reduction:
    """One rule set applied to the utterances up to an id. The counts are the paper's Table I."""

    id: int
    rule_version: int
    encoder: str
    last_utterance_id: int = 0
    utterances: int = 0
    distinct_texts: int = 0
    after_normalization: int = 0
    after_entities: int = 0
    families: int = 0


class Families(NamedTuple):
    """Clone families in order of id, as parallel columns."""

    ids: NDArray[np.int32]
    sizes: NDArray[np.int64]
    vector_keys: NDArray[np.int64]
    texts: list[str]
    terms: Sequence[list[str]]


class Members(NamedTuple):
    """Reduced utterances in order of id, as parallel columns."""

    utterance_ids: NDArray[np.int32]
    family_ids: NDArray[np.int32]
    conversation_ids: NDArray[np.int32]  # 0 outside a conversation


def latest_reduction(db: Transaction) -> Reduction | None:
    return db.first(
        Reduction,
        """
        SELECT id, rule_version, encoder, last_utterance_id, utterances, distinct_texts,
            after_normalization, after_entities, families
        FROM reductions WHERE project_id = %(project)s ORDER BY id DESC LIMIT 1
        """,
    )


def current_reduction(db: Transaction) -> Reduction:
    if reduction := latest_reduction(db):
        return reduction
    raise ConflictError(
        "The project has no families yet. Import a file or, if you have, mine the project."
    )


def load_families(db: Transaction, reduction_id: int, ids: Sequence[int] | None = None) -> Families:
    """All of a reduction's families, or those with these ids."""
    rows = db.execute(
        """
        SELECT id, size, vector_key, text, terms FROM families
        WHERE project_id = %(project)s AND reduction_id = %(reduction)s
            AND (%(ids)b::int[] IS NULL OR id = ANY(%(ids)b::int[]))
        ORDER BY id
        """,
        reduction=reduction_id,
        ids=None if ids is None else list(ids),
    ).fetchall()
    return Families(
        np.array([row[0] for row in rows], np.int32),
        np.array([row[1] for row in rows], np.int64),
        np.array([row[2] for row in rows], np.int64),
        [row[3] for row in rows],
        Documents.of(row[4].split() for row in rows),
    )


def load_family_numbers(
    db: Transaction, reduction_id: int
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
    """The first three columns of `Families`, at a fraction of the cost of all."""
    ids, sizes, high, low = integer_columns(
        db,
        ["id", "size", "(vector_key >> 32)::int", "(vector_key << 32 >> 32)::int"],
        "families WHERE project_id = %(project)s AND reduction_id = %(reduction)s",
        reduction=reduction_id,
    )
    order, keys = np.argsort(ids), high.astype(np.int64) << 32 | low.view(np.uint32)
    return ids[order], sizes[order].astype(np.int64), keys[order]


def load_members(db: Transaction, reduction: Reduction, after: int = 0) -> Members:
    """All of them, or those after an utterance's id."""
    columns = integer_columns(
        db,
        ["utterance_id", "family_id", "coalesce(conversation_id, 0)"],
        """
        members WHERE project_id = %(project)s AND reduction_id = %(reduction)s
            AND utterance_id > %(after)s AND utterance_id <= %(last)s
        """,
        after=after,
        reduction=reduction.id,
        last=reduction.last_utterance_id,
    )
    return Members(*columns[:, np.argsort(columns[0], kind="stable")])
