"""The whole large corpus, and a million rows made from it."""

import random
import tempfile
from pathlib import Path

import psutil

from benchmarks import corpora
from benchmarks.feedback_speed import latencies
from benchmarks.mining_speed import mining_seconds, peak_megabytes
from benchmarks.timing import milliseconds
from sayso import connect
from sayso.client import ProjectClient
from sayso.local.stack import local_stack
from sayso_reducer.loaded import encoder

MILLION = 1_000_000
APPENDED = 1000
ENCODED_SAMPLE = 20_000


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
                figures |= latencies(project, texts) | _changes(project, more[:APPENDED])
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


def _changes(project: ProjectClient, appended: list[str]) -> dict[str, float]:
    figures = {
        "a new granularity, ms": milliseconds(lambda: project.cluster(threshold=2)),
        "back to a kept one, ms": milliseconds(project.cluster),
    }

    def append() -> None:
        project.import_files(file)
        project.cluster()
        assert project.search(appended[-1], mode="phrase").utterances

    with corpora.csv_file(["text"], zip(appended)) as file:
        figures["1,000 new rows placed and found, ms"] = milliseconds(append)
    assert project.clustering().reduction == project.reduction()
    [first, *_] = project.types()
    figures["the first round after that, ms"] = milliseconds(lambda: project.candidates(first.id))
    return figures
