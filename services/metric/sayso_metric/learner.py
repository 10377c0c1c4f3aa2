"""This service's classifiers, as the shared training and serving see them."""

from sayso_core.arrays import Arrays
from sayso_core.database import Scope
from sayso_core.examples import Examples, Inputs, Trained
from sayso_core.models.learner import Answers, Training
from sayso_core.models.reading import Read, Reader
from sayso_core.models.settings import TrainingSettings
from sayso_metric import hybrid
from sayso_metric.classifiers import LOADERS, TRAINERS, Classifier

NEIGHBOURS = 3


class Classifiers:
    def reader(
        self, settings: TrainingSettings, scope: Scope, rule_version: int, encoder: str
    ) -> Reader:
        return Reader(scope, rule_version, encoder if settings.kind == "hybrid" else None)

    def inputs(self, read: Read) -> Inputs:
        return read.inputs()

    def train(self, examples: Examples, training: Training) -> Trained[Classifier]:
        settings = training.settings
        if settings.kind != "hybrid":
            return TRAINERS[settings.kind](examples, settings.split, training.progress)
        names = training.reader.read([name.replace("_", " ") for name in training.type_names])
        return hybrid.train(examples, settings.split, training.progress, names.inputs())

    def load(self, arrays: Arrays, settings: TrainingSettings) -> Classifier:
        return LOADERS[settings.kind](arrays)

    def explain(self, model: Classifier, answers: Answers) -> None:
        if answers.row_keys is None or not isinstance(model, hybrid.Hybrid):
            return
        nearest = model.nearest(answers.read.inputs(), NEIGHBOURS)
        for prediction, rows, similarities in zip(answers.predictions, *nearest, strict=True):
            for row, similarity in zip(rows, similarities, strict=True):
                if row >= 0 and prediction.choices:
                    prediction.neighbours.add(
                        utterance=answers.row_keys[row], similarity=similarity
                    )
