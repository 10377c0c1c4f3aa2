"""A batch's items with their answers, read against the types and labels as they are now."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sayso_core.database import Transaction
from sayso_core.records.labels import live_types
from sayso_core.records.utterances import texts_of
from sayso_core.taxonomy import Types
from sayso_gateway.guides.lineage import successors
from sayso_gateway.guides.standing import Standing, standings
from sayso_gateway.labelling.agreement import Answers
from sayso_gateway.labelling.schemas import Dispute, GivenAnswer, Item, ItemState

# Said of a seat. It lists the undone, so a settling that commits during the query is not missed.
UNSETTLED = """
    settled_in <@ ARRAY(
        SELECT revision FROM changes
        WHERE project_id = %(project)s AND kind = 'settle' AND undone_by IS NOT NULL
    )
"""

Stage = Literal["waiting", "answered", "settled"]
STAGE = f"""
    CASE WHEN bool_or(answered_at IS NULL) THEN 'waiting'
        WHEN bool_and({UNSETTLED}) THEN 'answered' ELSE 'settled' END
"""
STAGES: dict[ItemState, Stage] = {
    "waiting": "waiting",
    "agreed": "answered",
    "disputed": "answered",
    "settled": "settled",
}


@dataclass(frozen=True, slots=True)
class Reviewed:
    utterance: int
    position: int
    state: ItemState
    dispute: Dispute | None
    answers: dict[str, frozenset[int] | None]
    seen_at: int
    """The revision of the oldest guide that was followed: no answer speaks of later types."""
    types: list[int]


def review(
    db: Transaction,
    batch: int,
    stage: Stage | None,
    after: int = 0,
    limit: int | None = None,
    *,
    utterance: int | None = None,
) -> list[Reviewed]:
    """The items at one stage, or at any, in order. Answers are withheld until all are in, since
    an analyst may be the next labeller."""
    rows = db.execute(
        f"""
        SELECT utterance_id, position, {STAGE}, min(guide_version),
            json_object_agg(labeller, types ORDER BY number) FILTER (WHERE labeller IS NOT NULL)
        FROM seats
        WHERE project_id = %(project)s AND batch_id = %(batch)s AND position > %(after)s
            AND (%(utterance)s::int IS NULL OR utterance_id = %(utterance)s)
        GROUP BY position, utterance_id HAVING %(stage)s::text IS NULL OR {STAGE} = %(stage)s
        ORDER BY position LIMIT %(limit)s
        """,
        batch=batch,
        stage=stage,
        utterance=utterance,
        after=after,
        limit=limit,
    ).fetchall()
    live, standing = live_types(db), standings(db, [row[0] for row in rows])
    successor, split_at = successors(db, live), _latest_splits(db)
    revisions: dict[int, int] = dict(
        db.execute("SELECT version, revision FROM guides WHERE project_id = %(project)s").fetchall()
    )
    items = []
    for id_, position, state, guide, given in rows:
        answers = {
            labeller: None if types is None else _now(types, successor)
            for labeller, types in ({} if state == "waiting" else given).items()
        }
        seen_at, dispute = revisions.get(guide, 0), None
        if state == "answered":
            dispute = _dispute(set(answers.values()), standing[id_], live, split_at, seen_at)
            state = "disputed" if dispute else "agreed"
        items.append(Reviewed(id_, position, state, dispute, answers, seen_at, standing[id_].yes))
    return items


def in_state(
    db: Transaction, batch: int, state: ItemState | None, after: int, limit: int
) -> list[Reviewed]:
    """Only a review tells the agreed from the disputed, so it goes on in ever longer steps."""
    stage, found, step = STAGES[state] if state else None, list[Reviewed](), limit
    while len(found) < limit and (some := review(db, batch, stage, after, step)):
        found += [item for item in some if state in (None, item.state)]
        after, step = some[-1].position, 4 * step
    return found[:limit]


def item_views(db: Transaction, items: list[Reviewed]) -> list[Item]:
    texts = texts_of(db, [item.utterance for item in items])
    return [
        Item(
            utterance=item.utterance,
            position=item.position,
            text=texts[item.utterance],
            state=item.state,
            dispute=item.dispute,
            answers=[
                GivenAnswer(labeller=labeller, types=None if types is None else sorted(types))
                for labeller, types in item.answers.items()
            ],
            types=item.types,
        )
        for item in items
    ]


def shared_answers(
    db: Transaction, successor: Mapping[int, int], batch: int | None = None
) -> list[Answers]:
    """Of the items, in one batch or in all, to which several labellers gave a definite answer."""
    rows = db.execute(
        """
        SELECT json_object_agg(labeller, types) FROM seats
        WHERE project_id = %(project)s AND types IS NOT NULL
            AND (%(batch)s::int IS NULL OR batch_id = %(batch)s)
        GROUP BY utterance_id HAVING count(*) > 1
        """,
        batch=batch,
    )
    return [{name: _now(types, successor) for name, types in given.items()} for (given,) in rows]


def _now(types: list[int], successor: Mapping[int, int]) -> frozenset[int]:
    """A deleted type keeps its id."""
    return frozenset(successor.get(type_id, type_id) for type_id in types)


def _latest_splits(db: Transaction) -> dict[int, int]:
    """For each type that has been split, the revision of its latest split."""
    rows = db.execute(
        """
        SELECT type_id, max(revision) FROM changes, unnest(type_ids) type_id
        WHERE project_id = %(project)s AND kind = 'split' AND undone_by IS NULL GROUP BY type_id
        """
    )
    return dict(rows.fetchall())


def _dispute(
    answers: set[frozenset[int] | None],
    standing: Standing,
    live: Types,
    split_at: Mapping[int, int],
    seen_at: int,
) -> Dispute | None:
    """Why the answers cannot simply become the label, if they cannot."""
    definite = [types for types in answers if types is not None]
    if len(definite) > 1:
        return "disagreement"
    if None in answers:
        return "unsure"
    [types] = definite
    is_one_too_many = len(types) > 1 and not standing.multi_label
    if is_one_too_many or any(id_ not in live or split_at.get(id_, 0) > seen_at for id_ in types):
        return "outdated"
    if not types.issuperset(standing.yes) or any(standing.denies(t, live[t].since) for t in types):
        return "contradiction"
    return None
