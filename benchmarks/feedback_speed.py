"""A round of feedback, and a search, over HTTP at 100,000 utterances."""

import random
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.timing import milliseconds
from sayso import connect
from sayso.client import ProjectClient

UTTERANCES, APPENDED = 100_000, 100
TYPES, ROUNDS, SEARCHES = 10, 20, 200


def run(data: Path) -> dict[str, float]:
    read = corpora.read(data / corpora.LARGE, UTTERANCES + APPENDED)
    rows, later = read[:UTTERANCES], read[UTTERANCES:]
    with connect() as client, corpora.project_of(client, rows, labelled=False) as project:
        figures = latencies(project, [row.text for row in rows])
        figures["first coverage of ten types, with no clustering stored, ms"] = milliseconds(
            project.coverage
        )
        with corpora.csv_file(["text"], [[row.text] for row in later]) as file:
            project.import_files(file)
        [first, *_] = project.types()
        figures[f"first round after importing {APPENDED} more, ms"] = milliseconds(
            lambda: project.candidates(first.id)
        )
    return figures


def latencies(project: ProjectClient, texts: list[str]) -> dict[str, float]:
    """It leaves ten types in the project."""
    sentences = random.Random(0).sample(texts, SEARCHES)
    queries = [text if n % 2 else " ".join(text.split()[-2:]) for n, text in enumerate(sentences)]
    first_search = milliseconds(lambda: project.search("warm"))
    # The first round follows at once, so it waits for the features that the search set going.
    first, *rounds = (ms for text in sentences[:TYPES] for ms in _rounds(project, text))
    searches = [milliseconds(lambda query=query: project.search(query)) for query in queries]
    return {
        "round, p50, ms": float(np.median(rounds)),
        "round, p95, ms": float(np.percentile(rounds, 95)),
        "search, p50, ms": float(np.median(searches)),
        "search, p95, ms": float(np.percentile(searches, 95)),
        "first search, which loads the project, ms": first_search,
        "first round, which builds its features, ms": first,
    }


def _rounds(project: ProjectClient, sentence: str) -> list[float]:
    """The corpus has no labels, so the analyst accepts the first seven of each ten."""
    type_id = project.create_type(f"type {len(project.types())}").id
    shown = [hit.family for hit in project.search(sentence, limit=10).items]

    def one_round() -> None:
        project.label(type_id, accept=shown[:7], reject=shown[7:])
        shown[:] = [item.family for item in project.candidates(type_id).items]

    return [milliseconds(one_round) for _ in range(ROUNDS)]
