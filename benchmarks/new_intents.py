"""Intents that are withheld from training, and then sought in appended traffic."""

import random
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.corpora import Row
from sayso import connect
from sayso.client import Client, ProjectClient
from sayso_gateway.discovery.schemas import Discovery

CORPORA = {"CLINC150": "clinc150", "BANKING77": "banking77"}
DRAWS, WITHHELD, TOP = 5, 10, 15


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, folder in CORPORA.items():
            train, test = (corpora.read(data / folder / name) for name in ("train.csv", "test.csv"))
            draws = [one_draw(client, train, test, seed) for seed in range(DRAWS)]
            for name in draws[0]:
                results[f"{corpus}: {name}"] = float(np.mean([draw[name] for draw in draws]))
            results[f"{corpus}: found in the worst draw"] = min(
                next(iter(d.values())) for d in draws
            )
    return results


def one_draw(
    client: Client, train: list[Row], traffic: list[Row], seed: int, kind: str = "hybrid"
) -> dict[str, float]:
    withheld = set(random.Random(seed).sample(sorted({row.label for row in train}), WITHHELD))
    kept = [row for row in train if row.label not in withheld]
    with corpora.project_of(client, kept, labelled=True) as project:
        project.train(kind=kind)
        look_at(project, traffic)
        groups = [
            Counter(each.columns["truth"] for each in project.group_utterances(group.id))
            for group in project.groups()[:TOP]
        ]
    sizes = Counter(row.label for row in traffic)
    purity: dict[str, float] = {}
    recall: dict[str, float] = {}
    for group in reversed(groups):  # so that an intent's largest group is the one kept
        [(label, count)] = group.most_common(1)
        if label in withheld and 2 * count > group.total():
            purity[label], recall[label] = count / group.total(), count / sizes[label]
    return {
        f"of {WITHHELD} withheld, the majority of one of the top {TOP} groups": len(purity),
        "share of such a group that is its intent, %": 100 * sum(purity.values()) / len(purity),
        "share of such an intent that is in its group, %": 100 * sum(recall.values()) / len(recall),
    }


def look_at(project: ProjectClient, traffic: list[Row]) -> Discovery:
    """The true labels go in as an ordinary column, which Sayso does not read."""
    with corpora.csv_file(["text", "truth"], traffic) as path:
        return project.discover(path, text_column="text", label_column="")
