"""Intents that are withheld from training, and then sought in appended traffic; and types
whose share of the traffic is changed, or left as it was."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.corpora import Row
from sayso import connect
from sayso.client import Client, ProjectClient
from sayso_gateway.discovery.schemas import Discovery

CORPORA = {"CLINC150": "clinc150", "BANKING77": "banking77"}
DRAWS, WITHHELD, TOP = 5, 10, 15
MOVED, FACTOR = 5, 3  # types that rise, and as many that fall, and by how much
FOUND = f"of {WITHHELD} withheld, the majority of one of the top {TOP} groups"


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, folder in CORPORA.items():
            train, test = (corpora.read(data / folder / name) for name in ("train.csv", "test.csv"))
            draws = [withholding(client, train, test, seed) for seed in range(DRAWS)]
            figures = means(draws) | {"found in the worst draw": min(d[FOUND] for d in draws)}
            figures |= means([moving(client, train, seed) for seed in range(DRAWS)])
            results |= {f"{corpus}: {name}": value for name, value in figures.items()}
    return results


def means(draws: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([draw[name] for draw in draws])) for name in draws[0]}


def withholding(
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
        FOUND: len(purity),
        "share of such a group that is its intent, %": 100 * sum(purity.values()) / len(purity),
        "share of such an intent that is in its group, %": 100 * sum(recall.values()) / len(recall),
    }


def moving(client: Client, rows: list[Row], seed: int, kind: str = "hybrid") -> dict[str, float]:
    """Half of the rows are learned, and are the earlier traffic. The other half comes twice:
    as it is, and with some types thinned out and others repeated."""
    draw = random.Random(seed)
    shuffled = draw.sample(rows, len(rows))
    earlier, later = shuffled[::2], shuffled[1::2]
    chosen = draw.sample(sorted({row.label for row in rows}), 2 * MOVED)
    planted = dict(zip(chosen, ["rose", "fell"] * MOVED, strict=True))
    changed = [
        row for row in later if planted.get(row.label) != "fell" or not draw.randrange(FACTOR)
    ]
    changed += [row for row in later if planted.get(row.label) == "rose"] * (FACTOR - 1)
    with corpora.project_of(client, earlier, labelled=True) as project:
        project.train(kind=kind)
        steady, moved = (
            {t.name: t.change for t in project.trends(look_at(project, traffic, [1])) if t.change}
            for traffic in (later, changed)
        )
    right = [change for name, change in moved.items() if planted.get(name) == change]
    return {
        "types said to move when none did": len(steady),
        f"of {MOVED} types that rose {FACTOR}-fold, found": right.count("rose"),
        f"of {MOVED} types that fell {FACTOR}-fold, found": right.count("fell"),
        "other types said to move beside them": len(moved) - len(right),
    }


def look_at(project: ProjectClient, traffic: list[Row], earlier: Sequence[int] = ()) -> Discovery:
    """The true labels go in as an ordinary column, which Sayso does not read."""
    with corpora.csv_file(["text", "truth"], traffic) as path:
        return project.discover(path, earlier_imports=earlier, text_column="text", label_column="")
