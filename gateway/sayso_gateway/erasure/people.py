"""Erasing a person's utterances, all in one transaction.

It is not a job, because a job would have to store the person's id until it ran.
"""

from datetime import UTC, datetime

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.jobs import queue
from sayso_core.records.clusterings import find_clustering
from sayso_core.records.reductions import latest_reduction
from sayso_gateway.erasure.exclusion import erasing
from sayso_gateway.erasure.finding import Found, count_turns, find_person
from sayso_gateway.erasure.jobs import clear_jobs
from sayso_gateway.erasure.mentions import find_mentions, replace_mentions
from sayso_gateway.erasure.phrases import Phrase
from sayso_gateway.erasure.schemas import Erasure, ErasureOutcome, ErasureRequest
from sayso_gateway.erasure.steps import STEPS
from sayso_gateway.erasure.versions import holding_versions, versions_taught_by

EXAMPLES = 5


def erase_person(
    scope: Scope, author: str, request: ErasureRequest, *, dry_run: bool
) -> ErasureOutcome:
    # First without locks: a mistaken id must not restart jobs or empty caches.
    with transaction(scope, snapshot=True) as db:
        found = find_person(db, request)
        if dry_run or not found.turns:
            outcome, _ = _survey(db, author, request, found)
            return outcome.model_copy(
                update={"examples": [turn.text for turn in found.turns[:EXAMPLES]]}
            )

    with erasing(scope) as db:
        found = find_person(db, request)
        outcome, mentions = _survey(db, author, request, found)
        if not found.turns:
            return outcome
        clustering = find_clustering(db)
        for step in STEPS:
            step(db, found)
        replace_mentions(db, mentions)
        erasure = _record(db, outcome)
        lost = clustering if latest_reduction(db) and find_clustering(db) != clustering else None
        clear_jobs(db)
    job = queue.submit(scope, "cluster", lost.settings.model_dump()) if lost else None
    return outcome.model_copy(update={"id": erasure, "job": job})


def past_erasures(db: Transaction, before: int, limit: int) -> list[Erasure]:
    """Those before an id or, given 0, the newest of all."""
    rows = db.all(
        dict,
        """
        SELECT id, utterances, other_turns, conversations, versions, author, created_at
        FROM erasures WHERE project_id = %(project)s AND (%(before)s = 0 OR id < %(before)s)
        ORDER BY id DESC LIMIT %(limit)s
        """,
        before=before,
        limit=limit,
    )
    holding = holding_versions(db, {version for row in rows for version in row["versions"]})
    return [
        Erasure(**row | {"versions": [v for v in holding if v.version in row["versions"]]})
        for row in rows
    ]


def _survey(
    db: Transaction, author: str, request: ErasureRequest, found: Found
) -> tuple[ErasureOutcome, set[Phrase]]:
    mentions = find_mentions(db, found)
    expiring = db.value("SELECT count(expires_at) FROM files WHERE project_id = %(project)s")
    outcome = ErasureOutcome(
        id=None,
        **count_turns(found.turns),
        versions=holding_versions(db, versions_taught_by(db, found, mentions)),
        author=author,
        created_at=datetime.now(UTC),
        unmatched=[each for each in dict.fromkeys(request.ids) if each not in found.matched],
        other_case=found.other_case,
        files=expiring if found.turns else 0,
        replaced=sorted(map(" ".join, mentions)),
        examples=[],
    )
    return outcome, mentions


def _record(db: Transaction, outcome: Erasure) -> int:
    erasure = db.allocate_ids("erasure")[0]
    db.execute(
        """
        INSERT INTO erasures (
            project_id, id, utterances, other_turns, conversations, versions, author, created_at
        ) VALUES (
            %(project)s, %(id)s, %(utterances)s, %(other_turns)s, %(conversations)s,
            %(versions)s::int[], %(author)s, %(created_at)s
        )
        """,
        **outcome.model_dump(exclude={"id", "versions"}),
        id=erasure,
        versions=[each.version for each in outcome.versions],
    )
    return erasure
