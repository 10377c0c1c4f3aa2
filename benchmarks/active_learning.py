"""How many labels each strategy needs before a type's classifier is good, over REST."""

import random
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.analyst import ROUND, Analyst, analyst_of
from benchmarks.feedback import CORPORA
from sayso import connect
from sayso_gateway.feedback.schemas import Strategy

TARGET_F1 = 0.9
TYPES = 15
# By strategy, with None for random choice. A type that does not get there counts as this.
MOST_LABELS: dict[Strategy | None, int] = {"uncertain": 300, "margin": 300, None: 8000}
CHECKED = 400  # candidates read to find those over 0.5; no type here has half as many members


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, file in CORPORA.items():
            with analyst_of(client, corpora.read(data / file)) as analyst:
                labels = random.Random(0).sample(sorted(set(analyst.truth.values())), TYPES)
                for strategy in MOST_LABELS:
                    needed = [_labels_needed(analyst, label, strategy) for label in labels]
                    name = f"{corpus}: labels for F1 {TARGET_F1}, mean, {strategy or 'random'}"
                    results[name] = float(np.mean(needed))
    return results


def _labels_needed(analyst: Analyst, label: str, strategy: Strategy | None) -> int:
    """F1 is over the whole corpus: accepted families and those over 0.5 count as predicted."""
    members, judged = set(analyst.members(label)), set(analyst.seeds(label))
    draw, most = random.Random(label), MOST_LABELS[strategy]
    with analyst.working_on(label) as type_id:
        while len(judged) < most:
            ranked = analyst.project.candidates(type_id, limit=CHECKED).items
            predicted = (judged & members) | {item.family for item in ranked if item.likely}
            if 2 * len(predicted & members) >= TARGET_F1 * (len(predicted) + len(members)):
                return len(judged)
            if strategy:
                shown = analyst.project.candidates(type_id, limit=ROUND, strategy=strategy).items
                families = [item.family for item in shown]
            else:  # in growing batches, since it needs so many
                unjudged = sorted(analyst.truth.keys() - judged)
                families = draw.sample(unjudged, min(max(ROUND, len(judged) // 10), len(unjudged)))
            analyst.judge(type_id, label, families)
            judged.update(families)
    return most
