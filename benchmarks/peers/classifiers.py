"""The usual classifiers. A row with several labels is a class of its own to them."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks import corpora
from benchmarks.corpora import Row
from benchmarks.peers import run_peer
from sayso_reducer.loaded import encoder


def tf_idf() -> FeatureUnion:
    """The words and characters that the hybrid model reads."""
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )


def logistic_regression() -> LogisticRegression:
    return LogisticRegression(C=30, max_iter=1000)


def accuracies(train: list[Row], test: list[Row]) -> dict[str, float]:
    (texts, labels), (new_texts, truth) = zip(*train, strict=True), zip(*test, strict=True)
    svm = make_pipeline(tf_idf(), LinearSVC()).fit(texts, labels)
    regression = logistic_regression().fit(encoder().encode(texts), labels)
    with (
        corpora.csv_file(Row._fields, train) as first,
        corpora.csv_file(Row._fields, test) as second,
    ):
        fasttext = run_peer("fasttext_fit.py", first, second)
    answers = {
        "fastText": fasttext,
        "TF-IDF + linear SVM": svm.predict(new_texts),
        "logistic regression on the same encoder": regression.predict(encoder().encode(new_texts)),
    }
    return {name: 100 * float(np.mean(np.array(truth) == given)) for name, given in answers.items()}
