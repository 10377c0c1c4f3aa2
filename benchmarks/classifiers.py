"""The classifiers on the test files, through the product, beside three peers."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import corpora
from benchmarks.corpora import Row
from benchmarks.peers import classifiers as peers
from sayso import connect
from sayso.client import Client, ProjectClient
from sayso_gateway.predictions.schemas import MAX_TEXTS, Prediction

CORPORA = {
    "BANKING77": (["banking77/train.csv"], "banking77/test.csv"),
    "CLINC150": (["clinc150/train.csv"], "clinc150/test.csv"),
    "ATIS": (["atis/train.csv", "atis/dev.csv"], "atis/test.csv"),
}
DRAWS, SHOTS, FLIPPED, KEPT, BINS = 5, 10, 0.05, 0.95, 15


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, (train_files, test_file) in CORPORA.items():
            train = [row for file in train_files for row in corpora.read(data / file)]
            test = corpora.read(data / test_file)
            with _trained(client, train) as project:
                answers = predict(project, test)
                figures = {"hybrid": accuracy(answers, test)}
                figures["hybrid, calibration error"] = _calibration_error(answers, test)
                if corpus == "CLINC150":
                    outside = predict(project, corpora.read(data / "clinc150/oos_test.csv"))
                    figures |= _out_of_scope(answers, outside)
                if corpus == "ATIS":
                    best = _best_is_right(answers, test)
                    figures["hybrid, best type is one of the labels"] = 100 * float(best.mean())
                    figures |= _boostexter(project, test)
            figures |= peers.accuracies(train, test)
            if corpus != "ATIS":
                figures[f"hybrid, {SHOTS} examples a type"] = _few_shot(client, train, test)
            if corpus == "BANKING77":
                figures["flipped labels among the top suspects"] = _flipped(client, train)
            results |= {f"{corpus}: {name}": value for name, value in figures.items()}
        results["NLU++ banking: hybrid, micro-F1"] = _multi_label(client, data / "nlupp")
    return results


def predict(
    project: ProjectClient, rows: list[Row], version: int | None = None
) -> list[Prediction]:
    batches = (rows[start : start + MAX_TEXTS] for start in range(0, len(rows), MAX_TEXTS))
    replies = (project.predict([row.text for row in batch], version=version) for batch in batches)
    return [answer for reply in replies for answer in reply.items]


def accuracy(answers: list[Prediction], rows: list[Row]) -> float:
    """All of a row's types, and no others, must be given."""
    return 100 * float(np.mean([_is_right(a, row) for a, row in zip(answers, rows, strict=True)]))


def _is_right(answer: Prediction, row: Row) -> bool:
    return {each.label for each in answer.labels} == set(row.label.split("|"))


def _best_is_right(answers: list[Prediction], rows: list[Row]) -> NDArray[np.bool_]:
    return np.array([a.label in row.label.split("|") for a, row in zip(answers, rows, strict=True)])


@contextmanager
def _trained(client: Client, rows: list[Row]) -> Iterator[ProjectClient]:
    with corpora.project_of(client, rows, labelled=True) as project:
        project.train()
        yield project


def _calibration_error(answers: list[Prediction], rows: list[Row]) -> float:
    """Expected calibration error of the top probability, in bins of equal width."""
    top = np.array([answer.probability for answer in answers])
    gaps = np.bincount(
        np.minimum(top * BINS, BINS - 1).astype(int), top - _best_is_right(answers, rows)
    )
    return 100 * float(np.abs(gaps).sum() / len(rows))


def _out_of_scope(inside: list[Prediction], outside: list[Prediction]) -> dict[str, float]:
    cut = np.quantile([answer.confidence for answer in inside], 1 - KEPT, method="lower")
    shares = {
        "out-of-scope recall with 95% kept": [answer.confidence < cut for answer in outside],
        "out-of-scope recall at the version's threshold": [a.out_of_scope for a in outside],
        "in-scope kept at the version's threshold": [not a.out_of_scope for a in inside],
    }
    return {name: 100 * float(np.mean(flags)) for name, flags in shares.items()}


def _boostexter(project: ProjectClient, test: list[Row]) -> dict[str, float]:
    start = time.perf_counter()
    version = project.train(kind="boostexter").version
    seconds = time.perf_counter() - start
    answers = predict(project, test, version)
    return {
        "boostexter": accuracy(answers, test),
        "boostexter, best type is one of the labels": 100
        * float(_best_is_right(answers, test).mean()),
        "boostexter, seconds to train and cross-validate": seconds,
    }


def _few_shot(client: Client, train: list[Row], test: list[Row]) -> float:
    by_label = defaultdict(list)
    for row in train:
        by_label[row.label].append(row)
    scores = []
    for draw in map(random.Random, range(DRAWS)):
        few = [row for rows in by_label.values() for row in draw.sample(rows, SHOTS)]
        with _trained(client, few) as project:
            scores.append(accuracy(predict(project, test), test))
    return float(np.mean(scores))


def _flipped(client: Client, train: list[Row]) -> float:
    labels, scores = sorted({row.label for row in train}), []
    for draw in map(random.Random, range(DRAWS)):
        noisy, flipped = (
            list(train),
            set(draw.sample(range(len(train)), round(FLIPPED * len(train)))),
        )
        for index in sorted(flipped):
            others = [label for label in labels if label != train[index].label]
            noisy[index] = train[index]._replace(label=draw.choice(others))
        with _trained(client, noisy) as project:
            suspects = islice(project.test_log(project.evaluate(), suspects=True), len(flipped))
            scores.append(sum(entry.key - 1 in flipped for entry in suspects) / len(flipped))
    return 100 * float(np.mean(scores))


def _multi_label(client: Client, folder: Path) -> float:
    project = client.create_project("multi-label benchmark")
    project.import_files(folder / "banking_train.csv", blank_label_means_none=True)
    version = project.train().version
    f1 = project.evaluate(
        version, folder / "banking_test.csv", blank_label_means_none=True
    ).micro_f1
    project.delete()
    assert f1 is not None
    return 100 * f1
