"""Clustering accuracy with a larger encoder than the default. Needs the extra `encoders`."""

from pathlib import Path

from benchmarks.mining import accuracies
from sayso import connect

ENCODER = "sentence-transformers/all-mpnet-base-v2"


def run(data: Path) -> dict[str, float]:
    with connect() as client:
        return accuracies(client, data, ENCODER)
