"""The whole large corpus, and a million rows made from it."""

import random
import tempfile
from pathlib import Path

import httpx2 as httpx
import numpy as np
import psutil

from benchmarks import corpora
from benchmarks.feedback_speed import latencies
from benchmarks.mining_speed import mining_seconds, peak_megabytes
from benchmarks.timing import milliseconds
from sayso import connect
from sayso.client import ProjectClient
from sayso.local.home import Running
from sayso.local.stack import local_stack
from sayso_reducer.loaded import encoder

MILLION = 1_000_000
APPENDED = 1000
ENCODED_SAMPLE = 20_000
# Powers of two of the threshold: near steps and far jumps, from 1/4 to 16.
SLIDER_MOVES = (1, -1, 0.25, 2, -0.5, 4, -2, 0.5, -1.5, 3, -0.25, 1.5, -1.75, 0.75, -0.75)
FINEST_STEP = -4


def run(data: Path) -> dict[str, float]:
    texts = [row.text for row in corpora.read(data / corpora.LARGE)]
    more = _two_turns_joined(texts, MILLION - len(texts))
    million = texts + more
    random.Random(0).shuffle(million)
    sizes = {"100,000 rows": million[: MILLION // 10], "a million rows": million, "whole": texts}
    results = {}
    for name, rows in sizes.items():
        # A stack of its own, so that the peaks of memory are this run's.
        with local_stack() as stack, connect() as client:
            _mine(texts[:1000], f"before {name}")
            figures = {"sayso mine, seconds": (seconds := _mine(rows, name))}
            processes = psutil.Process(stack.supervisor).children(recursive=True)
            figures["largest process's peak, MB"] = max(map(peak_megabytes, processes))
            project = client.project(name)
            figures["families"] = project.reduction().families
            figures["times its encoding alone"] = seconds / _encoding_seconds(project)
            if rows is texts:
                figures |= latencies(project, texts)
                figures |= _granularity(project, stack) | _appending(project, more[:APPENDED])
        results |= {f"{name}: {figure}": value for figure, value in figures.items()}
    return results


def _two_turns_joined(texts: list[str], count: int) -> list[str]:
    """Nearly all are new, so they cost more to mine than the corpus's own rows would again."""
    draw = random.Random(0)
    return [f"{draw.choice(texts)} {draw.choice(texts)}" for _ in range(count)]


def _mine(texts: list[str], project: str) -> float:
    with corpora.csv_file(["text"], zip(texts)) as file:
        return mining_seconds(file, "--project", project)


def _encoding_seconds(project: ProjectClient) -> float:
    """Scaled up from an even sample of the families."""
    with tempfile.TemporaryDirectory() as folder:
        texts = [row.text for row in corpora.read(project.save_results(folder)[1])]
    sample = texts[:: len(texts) // ENCODED_SAMPLE + 1]
    encoder().encode(sample[:100])
    return milliseconds(lambda: encoder().encode(sample)) / 1000 * len(texts) / len(sample)


def _granularity(project: ProjectClient, stack: Running) -> dict[str, float]:
    """Each move makes a new cut. After it, the slider also waits for the page."""

    def move(step: float) -> float:
        return milliseconds(lambda: project.cluster(threshold=2**step))

    def explore() -> None:
        httpx.get(
            f"{stack.url}/projects/{project.id}/explore",
            headers={"Authorization": f"Bearer {stack.token}"},
            trust_env=False,
        ).raise_for_status()

    explore()
    moves, pages = np.array([(move(step), milliseconds(explore)) for step in SLIDER_MOVES]).T
    return {
        "a new granularity, median, ms": float(np.median(moves)),
        "a new granularity, worst, ms": moves.max(),
        "a new granularity and its page, median, ms": float(np.median(moves + pages)),
        "a new granularity and its page, worst, ms": (moves + pages).max(),
        "the finest granularity, ms": move(FINEST_STEP),
        "the step after that, ms": move(FINEST_STEP + 0.25),
        "back to a kept one, ms": milliseconds(project.cluster),
    }


def _appending(project: ProjectClient, appended: list[str]) -> dict[str, float]:
    def append() -> None:
        project.import_files(file)
        project.cluster()
        assert project.search(appended[-1], mode="phrase").utterances

    with corpora.csv_file(["text"], zip(appended)) as file:
        figures = {"1,000 new rows placed and found, ms": milliseconds(append)}
    assert project.clustering().reduction == project.reduction()
    [first, *_] = project.types()
    figures["the first round after that, ms"] = milliseconds(lambda: project.candidates(first.id))
    return figures
