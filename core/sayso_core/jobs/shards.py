"""Spreading one job's computation over the workers that have nothing else to do.

The job offers its shards and then works through them itself. It never waits for a helper: a shard
that was taken but is not back when it is needed is computed again. So a helper needs no lease, may
die at any time, and writes nothing but its shard's row.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Generic, TypeVar

from pydantic_core import from_json, to_json

from sayso_core.database import NO_TEAM, Scope, Transaction, transaction
from sayso_core.errors import SaysoError, UnavailableError
from sayso_core.jobs.attempt import Attempt
from sayso_core.jobs.broker import wake_worker

Output = TypeVar("Output")

MIN_SHARDS = 3  # with fewer, the job is done before a helper has started
OF_WORK = "(project_id, job_id, attempt, work) = (%(project)s, %(job)s, %(attempt)s, %(work)s)"
NEXT_OPEN = f"""
    UPDATE shards SET is_taken = true WHERE {OF_WORK} AND position = (
        SELECT position FROM shards WHERE {OF_WORK} AND NOT is_taken
        ORDER BY position LIMIT 1 FOR UPDATE SKIP LOCKED
    )
"""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work(Generic[Output]):
    """A pure function of a setting and some texts, and how its output travels."""

    name: str
    compute: Callable[[str, Sequence[str]], Output]
    dump: Callable[[Output], bytes]
    load: Callable[[bytes], Output]

    @cached_property
    def key(self) -> str:
        """During an upgrade, a worker of another release must not lend its own answers."""
        return f"{self.name} {version('sayso')}"


def shared(
    job: Attempt,
    work: Work[Output],
    setting: str,
    shards: Sequence[Sequence[str]],
    compute: Callable[[str, Sequence[str]], Output] | None = None,
) -> Iterator[Output]:
    """Each shard's output, in order. `compute` replaces the work's own in this process."""
    compute = compute or work.compute
    if len(shards) < MIN_SHARDS:
        yield from (compute(setting, texts) for texts in shards)
        return

    names = {"job": job.claim.id, "attempt": job.claim.attempt, "work": work.key}
    with job.writing() as db:
        for position, texts in enumerate(shards):
            db.execute(
                """
                INSERT INTO shards (project_id, job_id, attempt, work, position, input)
                VALUES (%(project)s, %(job)s, %(attempt)s, %(work)s, %(position)s, %(input)b)
                """,
                position=position,
                input=to_json([setting, texts]),
                **names,
            )
    wake_worker()
    done: dict[int, Output] = {}
    try:
        for needed in range(len(shards)):
            while needed not in done:
                with transaction(job.scope) as db:
                    returned = _collect(db, names, needed)
                    taken = (
                        None if returned else db.value(f"{NEXT_OPEN} RETURNING position", **names)
                    )
                if returned:
                    done[needed] = work.load(returned)
                else:
                    position = needed if taken is None else taken
                    done[position] = compute(setting, shards[position])
            yield done.pop(needed)
    finally:
        with suppress(UnavailableError), transaction(job.scope) as db:
            db.execute(f"DELETE FROM shards WHERE {OF_WORK}", **names)


def _collect(db: Transaction, names: Mapping[str, object], position: int) -> bytes | None:
    output: bytes | None = db.value(
        f"""
        DELETE FROM shards WHERE {OF_WORK} AND position = %(position)s AND output IS NOT NULL
        RETURNING output
        """,
        position=position,
        **names,
    )
    return output


def help_once(works: Sequence[Work[Any]]) -> bool:
    """Compute one shard of the oldest running job that has any. False if none has."""
    with transaction(NO_TEAM) as db:
        running = db.execute(
            "SELECT team_id, project_id, id, attempt FROM jobs WHERE state = 'running' ORDER BY id"
        ).fetchall()
    for team, project, job, attempt in running:
        for work in works:
            names = {"job": job, "attempt": attempt, "work": work.key}
            with transaction(Scope(team, project)) as db:
                shard = db.execute(f"{NEXT_OPEN} RETURNING position, input", **names).fetchone()
            if shard is None:
                continue
            try:
                output = work.dump(work.compute(*from_json(shard[1])))
            except SaysoError:  # the job will meet the same error, and report it
                return False
            with transaction(Scope(team, project)) as db:
                db.execute(
                    f"UPDATE shards SET output = %(output)b WHERE {OF_WORK} AND position = %(at)s",
                    output=output,
                    at=shard[0],
                    **names,
                )
            log.info("Shard done", extra={"job": job, "work": work.name, "position": shard[0]})
            return True
    return False


def delete_abandoned(db: Transaction) -> None:
    """Those of attempts whose worker died."""
    db.execute(
        """
        DELETE FROM shards WHERE (job_id, attempt) NOT IN (
            SELECT id, attempt FROM jobs WHERE state = 'running'
        )
        """
    )
