"""Drawing a batch's items, and making a seat for each answer that is wanted."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError
from sayso_core.records.columns import integer_columns
from sayso_core.records.reductions import latest_reduction, load_members
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_gateway.guides import content
from sayso_gateway.labelling.schemas import BatchSettings

Ids = NDArray[np.int32]


def plan(db: Transaction, new: BatchSettings, within: list[Collection[int]], author: str) -> int:
    """Draw from the utterances that are in all of `within`. Returns the batch's id."""
    # No erasure may come between drawing an utterance and seating it.
    db.execute("SELECT FROM projects WHERE id = %(project)s FOR KEY SHARE")
    guide = content.latest(db)
    if guide is None:
        raise ConflictError("Publish the guide first: labellers choose among its types.")
    batch = db.allocate_ids("batch")[0]  # its lock stops two plans from drawing the same items
    # Seeded, so that the same project gives the same batch.
    drawn = np.random.default_rng(batch).permutation(_pool(db, new, within))
    items = _fresh(db, drawn, guide.version, clones=new.clones)[: new.size]
    if not len(items):
        kind = "" if new.which == "all" else f" {new.which}"
        raise ConflictError(
            f"No{kind} utterance fits the plan. Those in another batch and the guide's own "
            f"examples are left out{', with their clones' if new.clones else ''}."
        )
    # Shared items are spread evenly, so that agreement can be read from the first hour on.
    shared = np.zeros(len(items), bool)
    count = max(1, round(new.overlap_share * len(items)))
    shared[np.arange(count) * len(items) // count] = True
    db.execute(
        """
        WITH batch AS (
            INSERT INTO batches (
                project_id, id, name, overlap, overlap_share, clones, mask, lease_seconds, author
            ) VALUES (
                %(project)s, %(batch)s, %(name)s, %(overlap)s, %(overlap_share)s, %(clones)s,
                %(mask)s, %(lease_seconds)s, %(author)s
            )
        )
        INSERT INTO seats (project_id, batch_id, utterance_id, position, number)
        SELECT %(project)s, %(batch)s, utterance_id, position, generate_series(1, seats)
        FROM unnest(%(items)b::int[], %(seats)b::int[])
            WITH ORDINALITY item (utterance_id, seats, position)
        """,
        **dict(new) | {"name": new.name or f"Batch {batch}"},
        batch=batch,
        author=author,
        items=items.tolist(),
        seats=np.where(shared, new.overlap, 1).tolist(),
    )
    return batch


def _pool(db: Transaction, new: BatchSettings, within: list[Collection[int]]) -> Ids:
    """In order of id."""
    [pool] = integer_columns(
        db,
        ["id"],
        """
        utterances WHERE project_id = %(project)s AND is_customer
            AND import_id = coalesce(%(file)s, import_id)
        """,
        file=new.import_id,
    )
    for chosen in within:
        pool = pool[np.isin(pool, list(chosen))]
    if new.which != "all":
        [labelled] = integer_columns(
            db,
            ["utterance_id"],
            """
            labels WHERE project_id = %(project)s AND removed_in IS NULL
                AND (verdict OR type_id = %(complete)s)
            """,
            complete=EVERY_OTHER_TYPE,
        )
        pool = pool[np.isin(pool, labelled) == (new.which == "labelled")]
    return np.sort(pool)


def _fresh(db: Transaction, drawn: Ids, guide: int, *, clones: bool) -> Ids:
    """Those that no labeller has met, in a batch or in the guide. The order is kept."""
    [met] = integer_columns(
        db,
        ["utterance_id"],
        """
        (
            SELECT utterance_id FROM seats WHERE project_id = %(project)s
            UNION ALL
            SELECT utterance_id FROM guide_quotes
            WHERE project_id = %(project)s AND version = %(guide)s AND start IS NULL
                AND (types <> '{}' OR role = 'case')
        ) met
        """,
        guide=guide,
    )
    # What makes two utterances one item: being the same one or, negated, having the same family.
    identity = np.arange(max(drawn.max(initial=0), met.max(initial=0)) + 1)
    if clones and (reduction := latest_reduction(db)):
        members = load_members(db, reduction)
        known = members.utterance_ids < len(identity)
        identity[members.utterance_ids[known]] = -members.family_ids[known]
    drawn = drawn[~np.isin(identity[drawn], identity[met])]
    first: Ids = drawn[np.sort(np.unique(identity[drawn], return_index=True)[1])]
    return first
