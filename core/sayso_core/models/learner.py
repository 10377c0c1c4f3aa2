"""What a service must supply for its kinds of model to be trained and served like any other."""

from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from sayso_core.arrays import Arrays
from sayso_core.database import Scope
from sayso_core.examples import Examples, Inputs, Model, Progress, Trained
from sayso_core.models.reading import Read, Reader
from sayso_core.models.schemas import LabelSource
from sayso_core.models.settings import TrainingSettings
from sayso_core.v1.models_pb2 import Prediction

Kind = TypeVar("Kind", bound=Model)


class Training(NamedTuple):
    """What a job was asked to do, and with which it can read more of the project."""

    settings: TrainingSettings
    source: LabelSource
    type_names: list[str]  # one for each column of the labels
    reader: Reader
    progress: Progress


class Answers(NamedTuple):
    """A batch of predictions that still lack their reasons."""

    read: Read
    predictions: list[Prediction]
    best: list[int]  # the column of each one's best type
    row_keys: NDArray[np.int32] | None  # the training rows' utterances, if examples are wanted
    brief: bool  # of a tree's path, only the yeses are wanted


class Learner(Protocol[Kind]):
    def reader(
        self, settings: TrainingSettings, scope: Scope, rule_version: int, encoder: str
    ) -> Reader:
        """Asks the reducer for no more than this kind of model reads."""

    def inputs(self, read: Read) -> Inputs: ...

    def train(self, examples: Examples, training: Training) -> Trained[Kind]: ...

    def load(self, arrays: Arrays, settings: TrainingSettings) -> Kind: ...

    def explain(self, model: Kind, answers: Answers) -> None:
        """Add to each prediction why it was made."""
