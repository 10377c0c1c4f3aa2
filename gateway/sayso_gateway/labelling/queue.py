"""Handing items to labellers, and taking their answers.

An item has a seat for each planned answer. A labeller holds a seat by a lease, and keeps it for
good by answering. No query here reads another labeller's answer, or a label.
"""

from typing import NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.masking import mask
from sayso_core.records.utterances import texts_of
from sayso_gateway.guides import content
from sayso_gateway.labelling.items import UNSETTLED
from sayso_gateway.labelling.schemas import (
    Answer,
    Choice,
    Hand,
    OwnAnswer,
    Queue,
    QueueItem,
    RecentAnswer,
)

QUEUE_LOCK = 0x5A150_06
RECENT = 20
KEYS_KEPT = 50


class _Seat(NamedTuple):
    position: int
    is_abandoned: bool
    utterance: int
    number: int


def lock_queue(db: Transaction) -> None:
    """One hand-out at a time: skipping locked seats could make a queue look empty too soon."""
    db.execute("SELECT pg_advisory_xact_lock(%(lock)s::int, %(project)s::int)", lock=QUEUE_LOCK)


def take(db: Transaction, labeller: str, limit: int) -> Hand:
    """Renew what the labeller holds and top it up to `limit`, so a repeat takes nothing more."""
    guide = content.published(db, None).version
    # The planner has no statistics on a new batch, and would sooner sort it than walk an index.
    db.execute("SET LOCAL enable_sort = off")
    lock_queue(db)
    batches = db.execute(
        """
        SELECT id, mask, lease_seconds FROM batches
        WHERE project_id = %(project)s AND state = 'open' ORDER BY id
        """
    ).fetchall()
    held = db.execute(
        """
        SELECT batch_id, position, utterance_id FROM seats
        WHERE project_id = %(project)s AND labeller = %(me)s AND answered_at IS NULL
            AND batch_id = ANY(%(open)s::int[])
        """,
        me=labeller,
        open=[batch for batch, _, _ in batches],
    ).fetchall()
    for batch, _, lease_seconds in batches:
        seats = _open_seats(db, batch, labeller, limit - len(held)) if len(held) < limit else []
        held += [(batch, seat.position, seat.utterance) for seat in seats]
        if own := [utterance for of_batch, _, utterance in held if of_batch == batch]:
            _lease(db, labeller, own, seats, lease_seconds)
    masked = {batch: is_masked for batch, is_masked, _ in batches}
    texts = _texts(db, {utterance: masked[batch] for batch, _, utterance in sorted(held)})
    return Hand(guide=guide, items=[QueueItem(utterance=u, text=t) for u, t in texts.items()])


def record_answer(db: Transaction, labeller: str, answer: Answer, key: str | None) -> OwnAnswer:
    """A second answer corrects the first. One whose key has been seen changes nothing, so a late
    retry cannot overwrite a correction. A lease that has run out is good until the seat is taken.
    """
    seat = db.execute(
        f"""
        SELECT types, request_keys, {UNSETTLED} FROM seats
        WHERE project_id = %(project)s AND utterance_id = %(utterance)s AND labeller = %(me)s
        FOR UPDATE
        """,
        utterance=answer.utterance,
        me=labeller,
    ).fetchone()
    if seat is None:
        raise ConflictError(
            f"Utterance {answer.utterance} is not in your queue. If it was, it has gone to a "
            "colleague after a long wait, or its batch has been closed."
        )
    earlier, keys, is_unsettled = seat
    types = None if answer.types is None else sorted(set(answer.types))
    if key in keys or (not is_unsettled and types == earlier):
        return OwnAnswer(utterance=answer.utterance, types=earlier)
    if not is_unsettled:
        raise ConflictError("An analyst has settled this item, so the answer has to stay as it is.")
    db.execute(
        """
        UPDATE seats SET types = %(types)s::int[], guide_version = %(guide)s, answered_at = now(),
            request_keys = %(keys)s::text[]
        WHERE project_id = %(project)s AND utterance_id = %(utterance)s AND labeller = %(me)s
        """,
        types=types,
        guide=_followed_guide(db, answer.guide, types or []),
        keys=[*keys, key][-KEYS_KEPT:] if key else keys,
        utterance=answer.utterance,
        me=labeller,
    )
    return OwnAnswer(utterance=answer.utterance, types=types)


def queue_view(db: Transaction, labeller: str) -> Queue:
    guide = content.published(db, None)
    own = "seats WHERE project_id = %(project)s AND labeller = %(me)s AND answered_at IS NOT NULL"
    recent = db.execute(
        f"""
        SELECT utterance_id, types,
            (SELECT mask FROM batches WHERE project_id = %(project)s AND id = batch_id)
        FROM {own} AND {UNSETTLED} ORDER BY answered_at DESC LIMIT %(limit)s
        """,
        me=labeller,
        limit=RECENT,
    ).fetchall()
    texts = _texts(db, {utterance: is_masked for utterance, _, is_masked in recent})
    names = content.type_names(db, guide.version)
    return Queue(
        guide=guide.version,
        multi_label=guide.multi_label,
        types=[Choice(id=id_, name=mask(name)) for id_, name in names.items()],
        answered=db.value(f"SELECT count(*) FROM {own}", me=labeller),
        recent=[RecentAnswer(utterance=u, text=texts[u], types=types) for u, types, _ in recent],
    )


def _open_seats(db: Transaction, batch: int, labeller: str, count: int) -> list[_Seat]:
    """A seat at each of the batch's first items that has one for this labeller.

    Items are taken in order, and a free seat before an abandoned one. So every item with a free
    seat, up to the last that the labeller has, is theirs already, and the search starts there.
    """
    return db.all(
        _Seat,
        """
        WITH reached AS (
            SELECT coalesce((
                SELECT position FROM seats
                WHERE project_id = %(project)s AND batch_id = %(batch)s AND labeller = %(me)s
                ORDER BY position DESC LIMIT 1
            ), 0)
        ), free AS (
            SELECT DISTINCT ON (position) position, false, utterance_id, number FROM seats
            WHERE project_id = %(project)s AND batch_id = %(batch)s AND labeller IS NULL
                AND position > (TABLE reached)
            ORDER BY position, number LIMIT %(count)s
        ), abandoned AS (
            SELECT position, true, utterance_id, number FROM seats seat
            WHERE project_id = %(project)s AND batch_id = %(batch)s AND labeller IS NOT NULL
                AND answered_at IS NULL AND lease_until < now() AND NOT EXISTS (
                    SELECT FROM seats WHERE project_id = %(project)s
                        AND utterance_id = seat.utterance_id AND labeller = %(me)s OFFSET 0
                )
            FOR UPDATE  -- its holder may be answering just now
        )
        SELECT DISTINCT ON (position) *
        FROM (TABLE free UNION ALL TABLE abandoned) seat (position, is_abandoned, utterance, number)
        ORDER BY position, is_abandoned, number LIMIT %(count)s
        """,
        batch=batch,
        me=labeller,
        count=count,
    )


def _lease(
    db: Transaction, labeller: str, utterances: list[int], new: list[_Seat], seconds: int
) -> None:
    """Give the labeller the new seats, and renew the lease of those that they have."""
    db.execute(
        """
        UPDATE seats SET labeller = %(me)s, lease_until = now() + make_interval(secs => %(seconds)s)
        WHERE project_id = %(project)s AND utterance_id = ANY(%(utterances)s::int[]) AND (
            labeller = %(me)s OR (utterance_id::bigint << 32 | number) = ANY(%(new)s::bigint[])
        )
        """,
        me=labeller,
        seconds=seconds,
        utterances=utterances,
        new=[seat.utterance << 32 | seat.number for seat in new],
    )


def _followed_guide(db: Transaction, version: int | None, types: list[int]) -> int:
    """The version of the guide, once it is known to allow the answer."""
    guide = content.published(db, version)
    if len(types) > 1 and not guide.multi_label:
        raise InvalidInputError("This guide gives each utterance one type. Choose the best.")
    if unknown := set(types) - content.type_names(db, guide.version, types).keys():
        raise InvalidInputError(f"Version {guide.version} of the guide has no type {min(unknown)}.")
    return guide.version


def _texts(db: Transaction, masked: dict[int, bool]) -> dict[int, str]:
    """In the order of `masked`, which says for each utterance whether to mask it."""
    texts = texts_of(db, masked)
    return {u: mask(texts[u]) if hide else texts[u] for u, hide in masked.items() if u in texts}
