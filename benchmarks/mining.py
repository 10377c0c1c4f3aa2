"""The quality of clone families, clusters and small-talk marks, read from the exported files."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from benchmarks import corpora
from sayso import connect
from sayso.client import Client, ProjectClient

CORPORA = {
    "BANKING77": "banking77/train.csv",
    "CLINC150": "clinc150/train.csv",
    "MultiDoGO finance": "multidogo/finance_train.csv",
    "DSTC11 banking": "dstc11/banking_turns.csv",
}
# Those for which accuracies are published.
PUBLISHED = {
    "BANKING77 test": "banking77/test.csv",
    "CLINC150 test": "clinc150/test.csv",
    "DSTC11 banking": CORPORA["DSTC11 banking"],
}
# The labels of MultiDoGO that are not a request.
NOT_REQUESTS = {
    *("contentonly", "thankyou", "confirmation", "rejection"),
    *("openinggreeting", "closinggreeting", "outofdomain"),
}

Table = list[dict[str, str]]


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, file in CORPORA.items():
            with corpora.project_of(client, corpora.read(data / file), labelled=True) as project:
                figures = _measure(project)
            results |= {f"{corpus}: {name}": value for name, value in figures.items()}
        return results | accuracies(client, data)


def accuracies(client: Client, data: Path, encoder: str = "auto") -> dict[str, float]:
    """The default method's accuracy on `PUBLISHED`, without and with the number of intents."""
    results = {}
    for corpus, file in PUBLISHED.items():
        rows = corpora.read(data / file)
        intents = len({row.label for row in rows})
        with corpora.project_of(client, rows, labelled=True) as project:
            project.set_encoder(encoder)
            for name, clusters in (("not given", None), ("given", intents)):
                project.cluster(clusters=clusters)
                accuracy = one_to_one_accuracy(corpora.exported(project))
                results[f"{corpus}: accuracy, number {name}"] = accuracy
    return results


def _measure(project: ProjectClient) -> dict[str, float]:
    figures = {"redundancy, %": 100 * project.reduction().redundancy}
    for method in ("lexical", "semantic"):
        project.cluster(method=method)
        purity, rows = project.purity(), corpora.exported(project)
        assert purity.acp is not None
        assert purity.atp is not None
        figures |= {
            f"{method}, clusters": len(project.clusters()),
            f"{method}, ACP": 100 * purity.acp,
            f"{method}, ATP": 100 * purity.atp,
            f"{method}, geometric mean": 100 * math.sqrt(purity.acp * purity.atp),
            f"{method}, accuracy": one_to_one_accuracy(rows),
        }
    figures["off the family's label beyond duplicates, points"] = _off(rows, "family") - _off(
        rows, "text"
    )
    requests = [row for row in rows if row["label"] not in NOT_REQUESTS]
    figures["requests marked as small talk, %"] = _share(
        r["small_talk"] == "true" for r in requests
    )
    first = [str(c.id) for c in project.clusters() if not (c.small_talk or c.other)][:10]
    figures["requests among the ten clusters listed first"] = sum(
        _share(row["label"] not in NOT_REQUESTS for row in rows if row["cluster"] == cluster) > 50
        for cluster in first
    )
    return figures


def one_to_one_accuracy(rows: Table) -> float:
    """The share of utterances that are right when each cluster stands for a different label."""
    table = contingency_matrix([row["label"] for row in rows], [row["cluster"] for row in rows])
    return float(100 * table[linear_sum_assignment(table, maximize=True)].sum() / len(rows))


def _off(rows: Table, column: str) -> float:
    """The share of utterances whose label is not the commonest among those alike in `column`."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        labels[row[column]][row["label"]] += 1
    return 100 * (1 - sum(max(counts.values()) for counts in labels.values()) / len(rows))


def _share(flags: Iterable[bool]) -> float:
    counts = Counter(flags)
    return 100 * counts[True] / counts.total()
