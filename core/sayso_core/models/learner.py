"""What a service must supply for its kinds of model to be trained and served like any other."""

from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from sayso_core.arrays import Arrays
from sayso_core.database import Scope
from sayso_core.examples import Examples, Inputs, Model, Progress, Trained
from sayso_core.models.reading import Read, Reader
from sayso_core.models.settings import TrainingSettings
from sayso_core.v1.models_pb2 import Prediction

Kind = TypeVar("Kind", bound=Model)


class Learner(Protocol[Kind]):
    def reader(
        self, settings: TrainingSettings, scope: Scope, rule_version: int, encoder: str
    ) -> Reader:
        """Asks the reducer for no more than this kind of model reads."""

    def inputs(self, read: Read) -> Inputs: ...

    def train(
        self, examples: Examples, settings: TrainingSettings, progress: Progress
    ) -> Trained[Kind]: ...

    def load(self, arrays: Arrays, settings: TrainingSettings) -> Kind: ...

    def explain(
        self, model: Kind, read: Read, keys: NDArray[np.int32], predictions: list[Prediction]
    ) -> None:
        """Add to each prediction why it was made. `keys` are the training rows' utterances."""
