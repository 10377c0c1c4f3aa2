"""German and Chinese: clusters and a classifier under each built-in encoder, and encoding speed."""

import math
import time
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.classifiers import accuracy, predict
from benchmarks.mining import one_to_one_accuracy
from benchmarks.peers import run_peer
from sayso import connect
from sayso.client import ProjectClient
from sayso_reducer.encoder import Encoder
from sayso_reducer.encoder.files import MULTILINGUAL, fetch_model

LANGUAGES = {"de": "German", "zh": "Chinese"}
TIMED_COPIES = 4


def run(data: Path) -> dict[str, float]:
    results, texts = {}, []
    with connect() as client:
        for code, language in LANGUAGES.items():
            train, test = (corpora.read(data / f"xsid/{code}_{n}.csv") for n in ("dev", "test"))
            texts += [row.text for row in train + test]
            for encoder in ("auto", "english"):
                with corpora.project_of(client, test, labelled=True) as project:
                    _set(project, code, encoder)
                    figures = _clusters(project, len({row.label for row in test}))
                with corpora.project_of(client, train, labelled=True) as project:
                    _set(project, code, encoder)
                    project.train()
                    figures["classifier's accuracy"] = accuracy(predict(project, test), test)
                results |= {f"{language}, {encoder}: {k}": value for k, value in figures.items()}
    return results | _speed(texts * TIMED_COPIES)


def _set(project: ProjectClient, language: str, encoder: str) -> None:
    project.set_language(language)
    project.set_encoder(encoder)


def _clusters(project: ProjectClient, intents: int) -> dict[str, float]:
    project.cluster()
    purity = project.purity()
    assert purity.acp
    assert purity.atp
    project.cluster(clusters=intents, min_size=1)
    return {
        "geometric mean of the purities": 100 * math.sqrt(purity.acp * purity.atp),
        "accuracy, number given": one_to_one_accuracy(corpora.exported(project)),
    }


def _speed(texts: list[str]) -> dict[str, float]:
    encoder = Encoder(fetch_model(model=MULTILINGUAL), MULTILINGUAL)
    encoder.encode(texts[:100])
    start = time.perf_counter()
    vectors = encoder.encode(texts)
    seconds = time.perf_counter() - start
    with corpora.csv_file(["text"], zip(texts)) as path:
        np.save(path.with_suffix(".npy"), vectors)
        theirs = run_peer("encode_many.py", MULTILINGUAL.repository, path)
    return {
        "multilingual encoder, texts a second": len(texts) / seconds,
        "times as fast as sentence-transformers": theirs["seconds"] / seconds,
        "cosine to its vectors, mean": theirs["mean"],
        "cosine to its vectors, lowest": theirs["lowest"],
    }
