"""Answering predictions from model versions that are held in memory."""

from dataclasses import dataclass
from functools import partial
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from sayso_core.annotations import Span, moved_spans
from sayso_core.bounded_cache import BoundedCache
from sayso_core.database import Scope, transaction
from sayso_core.examples import Floats, Rows
from sayso_core.lazy import Lazy
from sayso_core.masking import mask
from sayso_core.models.learner import Answers, Kind, Learner
from sayso_core.models.reading import Reader
from sayso_core.models.schemas import Version
from sayso_core.models.thresholds import applying
from sayso_core.models.versions import MASKED, ROW_KEYS, find_version, version_arrays
from sayso_core.records.vectors import WIRE_TYPE
from sayso_core.rpc.server import scope_of
from sayso_core.v1.models_pb2 import Prediction, PredictReply, PredictRequest

ALTERNATIVES = 3


@dataclass(frozen=True)
class Served(Generic[Kind]):
    version: Version
    model: Kind
    reader: Reader
    keys: NDArray[np.int32]
    masked: bool  # it learned from masked text
    size: int  # in bytes


class Models(Generic[Kind]):
    """A version never changes, so one that is held never needs checking."""

    def __init__(self, learner: Learner[Kind]) -> None:
        self._learner = learner
        self._cache = BoundedCache[Lazy[Served[Kind]]](
            lambda lazy: lazy.value.size if lazy.value else 0
        )

    def get(self, scope: Scope, version: int) -> Served[Kind]:
        return self._cache.get((scope, version), Lazy(partial(self._load, scope, version)))()

    def predict(self, request: PredictRequest) -> PredictReply:
        served = self.get(scope_of(request.scope), request.version)
        if not request.texts:
            return PredictReply()
        texts = list(map(mask, request.texts) if served.masked else request.texts)
        read = served.reader.read(texts, encoded=request.vectors)
        scores = served.model.scores(self._learner.inputs(read))
        chosen = applying(served.version, scores)
        # The types that apply come first, and otherwise the most probable.
        ranked = np.lexsort((-scores.probabilities, ~chosen), axis=1)
        rows = zip(ranked, chosen.sum(axis=1), scores.probabilities, scores.confidence, strict=True)
        predictions = [
            _prediction(served.version, *row) if text.strip() else Prediction(out_of_scope=True)
            for text, row in zip(read.texts, rows, strict=True)
        ]
        if request.scores:
            data = scores.probabilities.astype(WIRE_TYPE).tobytes()
            return PredictReply(predictions=predictions, scores=data)
        best = ranked[:, 0].tolist()
        row_keys = served.keys if request.explain else None
        self._learner.explain(
            served.model, Answers(read, predictions, best, row_keys, request.brief)
        )
        for prediction, masked, sent in zip(predictions, texts, request.texts, strict=True):
            if masked != sent:
                _place_matches(prediction, masked, sent)
        return PredictReply(predictions=predictions)

    def _load(self, scope: Scope, number: int) -> Served[Kind]:
        with transaction(scope) as db:
            version = find_version(db, number)
            arrays = version_arrays(db, number, "model")
        reader = self._learner.reader(
            version.settings, scope, version.rule_version, version.encoder
        )
        model = self._learner.load(arrays, version.settings)
        model.scores(self._learner.inputs(reader.read(["warm up"])))  # rules, kernels and indexes
        if MASKED in arrays:
            mask("I'm overdrawn")  # and the dictionary that tells a word from a name
        size = sum(array.nbytes for array in arrays.values())
        keys = arrays[ROW_KEYS].astype(np.int32)
        return Served(version, model, reader, keys, MASKED in arrays, size)


def _prediction(
    version: Version, ranked: Rows, chosen: int, probabilities: Floats, confidence: float
) -> Prediction:
    declined = float(confidence) < version.threshold
    prediction = Prediction(applying=chosen, confidence=confidence, out_of_scope=declined)
    for column in ranked[: max(chosen, 1) + ALTERNATIVES].tolist():
        each = version.types[column]
        prediction.choices.add(type=each.id, label=each.name, probability=probabilities[column])
    return prediction


def _place_matches(prediction: Prediction, masked: str, sent: str) -> None:
    """Point a tree's matched words, found in the masked text, at the text that the caller has."""
    spans = sorted(Span(words.start, words.end, "") for words in prediction.matched)
    del prediction.matched[:]
    for span in moved_spans(spans, masked, sent):
        prediction.matched.add(text=sent[span.start : span.end], start=span.start, end=span.end)
