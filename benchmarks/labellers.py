"""Twenty labellers at once over HTTP, without pauses, after five others walked away from items.

What each was handed is counted as they saw it, and not taken from Sayso's own records.
"""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.timing import milliseconds
from sayso.client import Client, ProjectClient
from sayso.local.stack import local_stack
from sayso_core.database import close_pool
from sayso_core.settings import configure
from sayso_gateway.access.tokens import create_token

TEAM = "labellers"
LABELLERS, LEAVERS = 20, 5
OVERLAPS, ITEMS = (1, 2, 3), 500  # a batch for each
LEASE_SECONDS = 20
PATIENCE_SECONDS = 3 * LEASE_SECONDS


@dataclass
class Shift:
    handed: list[int] = field(default_factory=list)
    take_ms: list[float] = field(default_factory=list)
    answer_ms: list[float] = field(default_factory=list)


def run(data: Path) -> dict[str, float]:
    rows = corpora.read(data / "banking77/train.csv")
    with local_stack() as stack, ExitStack() as held:
        configure(database_url=stack.database_url)
        held.callback(configure, database_url="")
        held.callback(close_pool)
        analyst = held.enter_context(Client(stack.url, create_token(TEAM, "analyst")))
        project = held.enter_context(corpora.project_of(analyst, rows, labelled=True))
        draft_ms = milliseconds(project.draft_guide)
        project.publish_guide()
        planned, batches = {}, []
        for overlap in OVERLAPS:
            batch = project.plan_batch(
                which="all", size=ITEMS, overlap=overlap, lease_seconds=LEASE_SECONDS
            )
            planned |= {item.utterance: overlap for item in project.batch_items(batch.id)}
            batches.append(batch.id)

        tokens = [create_token(TEAM, str(n), role="labeller") for n in range(LABELLERS + LEAVERS)]
        people = [held.enter_context(Client(stack.url, t)).project(project.name) for t in tokens]
        abandoned = [item for leaver in people[LABELLERS:] for item in leaver.take().items]
        types = {each.name: each.id for each in project.types()}
        truth = {number: types[row.label] for number, row in enumerate(rows, 1)}
        with ThreadPoolExecutor(LABELLERS) as pool:
            shifts = list(pool.map(partial(_work, project, truth), people[:LABELLERS]))
        items = [item for batch in batches for item in project.batch_items(batch)]

    handed = Counter(utterance for shift in shifts for utterance in shift.handed)
    kept = {
        item.utterance: sum(answer.types == [truth[item.utterance]] for answer in item.answers)
        for item in items
    }
    takes = [ms for shift in shifts for ms in shift.take_ms]
    answers = [ms for shift in shifts for ms in shift.answer_ms]
    return {
        "answers planned": sum(planned.values()),
        "items abandoned": len(abandoned),
        "items lost: short of their answers": sum(kept.get(u, 0) < n for u, n in planned.items()),
        "items handed out beyond their overlap": sum(handed[u] > planned.get(u, 0) for u in handed),
        "items handed to one labeller twice": sum(
            len(shift.handed) - len(set(shift.handed)) for shift in shifts
        ),
        "take, p50, ms": float(np.median(takes)),
        "take, p95, ms": float(np.percentile(takes, 95)),
        "answer, p50, ms": float(np.median(answers)),
        "answer, p95, ms": float(np.percentile(answers, 95)),
        "first draft of the guide to 77 types, ms": draft_ms,
    }


def _work(project: ProjectClient, truth: dict[int, int], labeller: ProjectClient) -> Shift:
    """Until every item is answered or, if one is lost, until it is long overdue."""
    shift, last_busy = Shift(), time.monotonic()
    while time.monotonic() - last_busy < PATIENCE_SECONDS:
        start = time.perf_counter()
        items = labeller.take().items
        if not items:
            if not any(batch.waiting for batch in project.batches()):
                break
            time.sleep(1)
            continue
        shift.take_ms.append(1000 * (time.perf_counter() - start))
        for item in items:
            shift.handed.append(item.utterance)
            answer = partial(labeller.answer, item.utterance, [truth[item.utterance]])
            shift.answer_ms.append(milliseconds(answer))
        last_busy = time.monotonic()
    return shift
