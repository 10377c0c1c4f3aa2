"""Batches: their progress, their labellers' agreement, and pausing, closing or deleting them."""

from collections import Counter
from typing import NamedTuple

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.records.labels import live_types
from sayso_gateway.guides.lineage import successors
from sayso_gateway.labelling import agreement
from sayso_gateway.labelling.items import STAGE, Reviewed, shared_answers
from sayso_gateway.labelling.queue import lock_queue
from sayso_gateway.labelling.schemas import (
    Agreement,
    Batch,
    BatchProgress,
    LabellerAgreement,
    TypeAgreement,
)


class Terms(NamedTuple):
    name: str
    state: str
    clones: bool


def batch_terms(db: Transaction, batch: int) -> Terms:
    query = "SELECT name, state, clones FROM batches WHERE project_id = %(project)s AND id = %(id)s"
    if terms := db.first(Terms, query, id=batch):
        return terms
    raise NotFoundError(f"The project has no batch {batch}.")


def batch_views(db: Transaction, before: int, limit: int) -> list[Batch]:
    """The newest first."""
    return db.all(
        Batch,
        f"""
        SELECT * FROM (
            SELECT * FROM batches
            WHERE project_id = %(project)s AND (%(before)s = 0 OR id < %(before)s)
            ORDER BY id DESC LIMIT %(limit)s
        ) batch, LATERAL (
            SELECT count(*) AS items, coalesce(sum(seats), 0) AS planned_answers,
                coalesce(sum(answers), 0) AS answers,
                count(*) FILTER (WHERE stage = 'waiting') AS waiting,
                count(*) FILTER (WHERE stage = 'settled') AS settled
            FROM (
                SELECT count(*) AS seats, count(answered_at) AS answers, {STAGE} AS stage FROM seats
                WHERE project_id = %(project)s AND batch_id = batch.id GROUP BY utterance_id
            ) item
        ) counts
        ORDER BY id DESC
        """,
        before=before,
        limit=limit,
    )


def progress_view(db: Transaction, batch: int, answered: list[Reviewed]) -> BatchProgress:
    """`answered` are the batch's items at that stage."""
    batch_terms(db, batch)
    [view], states = batch_views(db, batch + 1, 1), Counter(item.state for item in answered)
    return BatchProgress(**dict(view), agreed=states["agreed"], disputed=states["disputed"])


def set_state(db: Transaction, batch: int, state: str) -> None:
    lock_queue(db)
    if batch_terms(db, batch).state == "closed" and state != "closed":
        raise ConflictError(f"Batch {batch} is closed. Plan another for what it left unanswered.")
    db.execute(
        "UPDATE batches SET state = %(state)s WHERE project_id = %(project)s AND id = %(id)s",
        id=batch,
        state=state,
    )
    if state == "closed":
        db.execute(
            """
            DELETE FROM seats
            WHERE project_id = %(project)s AND batch_id = %(id)s AND answered_at IS NULL
            """,
            id=batch,
        )


def delete(db: Transaction, batch: int) -> None:
    lock_queue(db)
    batch_terms(db, batch)
    db.execute("DELETE FROM seats WHERE project_id = %(project)s AND batch_id = %(id)s", id=batch)
    db.execute("DELETE FROM batches WHERE project_id = %(project)s AND id = %(id)s", id=batch)


def agreement_view(db: Transaction, batch: int | None) -> Agreement:
    if batch:
        batch_terms(db, batch)
    live = live_types(db)
    items = shared_answers(db, successors(db, live), batch)
    given = Counter(id_ for answers in items for id_ in frozenset().union(*answers.values()))
    rivals: dict[int, int] = {}
    for (one, other), _ in reversed(agreement.split_pairs(items).most_common()):
        if one in live and other in live:
            rivals |= {one: other, other: one}
    types = [
        TypeAgreement(
            type=id_, name=live[id_].name, items=given[id_], alpha=a, confused_with=rivals.get(id_)
        )
        for id_, a in agreement.alpha_by_type(items).items()
        if id_ in live
    ]
    alphas = agreement.alpha_by_labeller(items)
    shared = Counter(labeller for answers in items for labeller in answers)
    labellers = [
        LabellerAgreement(**row, shared=shared[row["labeller"]], alpha=alphas.get(row["labeller"]))
        for row in db.all(
            dict,
            """
            SELECT labeller, count(*) AS answers, count(*) - count(types) AS unsure FROM seats
            WHERE project_id = %(project)s AND answered_at IS NOT NULL
                AND (%(batch)s::int IS NULL OR batch_id = %(batch)s)
            GROUP BY labeller ORDER BY labeller
            """,
            batch=batch,
        )
    ]
    return Agreement(
        items=len(items),
        unanimous=sum(len(set(answers.values())) == 1 for answers in items),
        alpha=agreement.alpha(answers.values() for answers in items),
        types=sorted(types, key=lambda each: (each.alpha is None, each.alpha, each.name)),
        labellers=labellers,
    )
