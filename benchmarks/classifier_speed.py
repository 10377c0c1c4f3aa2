"""Training beside cross-validated logistic regression, and one prediction beside one encoding."""

import random
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.model_selection import cross_val_predict

from benchmarks import corpora
from benchmarks.peers import classifiers as peers
from benchmarks.peers import run_peer
from benchmarks.timing import milliseconds
from sayso import connect
from sayso_reducer.loaded import encoder

CALLS = 500


def run(data: Path) -> dict[str, float]:
    train = corpora.read(data / "banking77/train.csv")
    calls = random.Random(0).sample(corpora.read(data / "banking77/test.csv"), CALLS)
    with connect() as client, corpora.project_of(client, train, labelled=True) as project:
        project.train()  # loads the kernels
        ours = milliseconds(project.train) / 1000
        one = [milliseconds(lambda row=row: project.predict([row.text])) for row in calls]
        with corpora.csv_file(corpora.Row._fields, train) as file:
            batch = milliseconds(lambda: project.predict_file(file, file.with_name("out.csv")))
    with corpora.csv_file(corpora.Row._fields, calls) as file:
        peer_one = 1000 * float(np.median(run_peer("encode_one.py", file)))

    texts, labels = zip(*train, strict=True)
    features = sparse.hstack([encoder().encode(texts), peers.tf_idf().fit_transform(texts)]).tocsr()
    start = time.perf_counter()
    cross_val_predict(
        peers.logistic_regression(), features, labels, cv=5, method="predict_proba", n_jobs=-1
    )
    theirs = time.perf_counter() - start
    return {
        "train and cross-validated metric, seconds": ours,
        "5-fold logistic regression, features ready, seconds": theirs,
        "ratio": theirs / ours,
        "one prediction over HTTP, p50, ms": float(np.median(one)),
        "one prediction over HTTP, p95, ms": float(np.percentile(one, 95)),
        "sentence-transformers' encoding of one text, p50, ms": peer_one,
        "predicting a file, rows a second": 1000 * len(train) / batch,
    }
