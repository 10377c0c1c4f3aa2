"""The kinds of classifier that this service trains, by name."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from sayso_core.examples import Examples, Progress, Split, Trained
from sayso_metric import boostexter, hybrid

Classifier = hybrid.Hybrid | boostexter.Boostexter

TRAINERS: Mapping[str, Callable[[Examples, Split, Progress], Trained[Classifier]]] = {
    "hybrid": hybrid.train,
    "boostexter": boostexter.train,
}
LOADERS: Mapping[str, Callable[[Mapping[str, NDArray[np.generic]]], Classifier]] = {
    "hybrid": hybrid.Hybrid.from_arrays,
    "boostexter": boostexter.Boostexter.from_arrays,
}
