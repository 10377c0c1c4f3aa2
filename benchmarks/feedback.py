"""Relevance feedback over REST: reading effort, rare types, and the interval on a type's size."""

import math
import random
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.analyst import Analyst, analyst_of
from sayso import connect
from sayso.client import Client
from sayso_gateway.feedback.schemas import FeatureSet, TypeCoverage

CORPORA = {"BANKING77": "banking77/train.csv", "CLINC150": "clinc150/train.csv"}
GOAL = 0.95
# A type is given up at this many irrelevant reads a member, and counts as that. The paper's method
# often gets there, so the cap only flatters it.
GIVE_UP = 2.0
RARE_SHARE, RARE_TYPES, RARE_GIVE_UP = 0.002, 12, 10.0
STAGES = {"early": 0.0, "middle": 0.5, "late": 0.9}  # the share of the type found so far


@dataclass
class Growth:
    """One type, grown until the goal or the cap."""

    size: int  # its utterances
    effort: float = 0
    coverage: dict[str, TypeCoverage] = field(default_factory=dict)  # by stage


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, file in CORPORA.items():
            rows = corpora.read(data / file)
            figures = _every_type(client, rows) | _rare_types(client, rows)
            results |= {f"{corpus}: {name}": value for name, value in figures.items()}
    return results


def grow(analyst: Analyst, label: str, features: FeatureSet, give_up: float = GIVE_UP) -> Growth:
    """Effort is the irrelevant families read for each member, up to the one that reaches 95%."""
    members = analyst.members(label)
    growth = Growth(sum(analyst.sizes[family] for family in members))
    found, irrelevant = len(analyst.seeds(label)), 0
    with analyst.working_on(label) as type_id:
        for shown in analyst.rounds(type_id, label, features=features):
            for stage, share in STAGES.items():
                if found >= share * len(members):
                    growth.coverage.setdefault(stage, shown.coverage)
            for item in shown.items:
                if found < math.ceil(GOAL * len(members)):
                    found += analyst.truth[item.family] == label
                    irrelevant += analyst.truth[item.family] != label
            growth.effort = min(irrelevant / len(members), give_up)
            if found >= math.ceil(GOAL * len(members)) or growth.effort == give_up:
                break
    return growth


def _every_type(client: Client, rows: list[corpora.Row]) -> dict[str, float]:
    with analyst_of(client, rows) as analyst:
        labels = sorted(set(analyst.truth.values()))
        grown = [grow(analyst, label, "hybrid") for label in labels]
        paper = [grow(analyst, label, "lexical").effort for label in labels]
    efforts = sorted(growth.effort for growth in grown)
    figures = {
        "irrelevant reads a member, median type": np.median(efforts),
        "the same, the paper's method": np.median(paper),
        "ratio": np.median(paper) / np.median(efforts),
        "mean of the worst tenth of types": np.mean(efforts[-len(efforts) // 10 :]),
        "types given up": efforts.count(GIVE_UP),
        "types given up, the paper's method": paper.count(GIVE_UP),
    }
    for stage in STAGES:
        reached = [(g.size, g.coverage[stage]) for g in grown if stage in g.coverage]
        bounds = [(size, size - c.labelled, c.unfound) for size, c in reached if c.unfound]
        held = [estimate.low <= unfound <= estimate.high for _, unfound, estimate in bounds]
        widths = [(estimate.high - estimate.low) / size for size, _, estimate in bounds]
        figures[f"{stage}: interval holds the truth, %"] = 100 * np.mean(held)
        figures[f"{stage}: median width, % of the type"] = 100 * np.median(widths)
    return {name: float(value) for name, value in figures.items()}


def _rare_types(client: Client, rows: list[corpora.Row]) -> dict[str, float]:
    """Some types, drawn at random, are each thinned to 0.2% of one corpus."""
    draw = random.Random(0)
    rare = draw.sample(sorted({row.label for row in rows}), RARE_TYPES)
    kept = [row for row in rows if row.label not in rare]
    size = round(RARE_SHARE * len(kept) / (1 - RARE_SHARE * RARE_TYPES))
    for label in rare:
        kept += draw.sample([row for row in rows if row.label == label], size)
    draw.shuffle(kept)
    with analyst_of(client, kept) as analyst:
        ours, paper = (
            float(
                np.median([grow(analyst, label, features, RARE_GIVE_UP).effort for label in rare])
            )
            for features in ("hybrid", "lexical")
        )
    return {"types thinned to 0.2%, median": ours, "thinned, the paper's method": paper}
