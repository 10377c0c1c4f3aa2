"""This service's classifiers, as the shared training and serving see them."""

import numpy as np
from numpy.typing import NDArray

from sayso_core.arrays import Arrays
from sayso_core.database import Scope
from sayso_core.examples import Examples, Inputs, Progress, Trained
from sayso_core.models.reading import Read, Reader
from sayso_core.models.settings import TrainingSettings
from sayso_core.v1.models_pb2 import Prediction
from sayso_metric.classifiers import LOADERS, TRAINERS, Classifier
from sayso_metric.hybrid import Hybrid

NEIGHBOURS = 3


class Classifiers:
    def reader(
        self, settings: TrainingSettings, scope: Scope, rule_version: int, encoder: str
    ) -> Reader:
        return Reader(scope, rule_version, encoder if settings.kind == "hybrid" else None)

    def inputs(self, read: Read) -> Inputs:
        return read.inputs()

    def train(
        self, examples: Examples, settings: TrainingSettings, progress: Progress
    ) -> Trained[Classifier]:
        return TRAINERS[settings.kind](examples, settings.split, progress)

    def load(self, arrays: Arrays, settings: TrainingSettings) -> Classifier:
        return LOADERS[settings.kind](arrays)

    def explain(
        self, model: Classifier, read: Read, keys: NDArray[np.int32], predictions: list[Prediction]
    ) -> None:
        if isinstance(model, Hybrid):
            nearest = model.nearest(read.inputs(), NEIGHBOURS)
            for prediction, rows, similarities in zip(predictions, *nearest, strict=True):
                for row, similarity in zip(rows, similarities, strict=True):
                    if row >= 0 and prediction.choices:
                        prediction.neighbours.add(utterance=keys[row], similarity=similarity)
