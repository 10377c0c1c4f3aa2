"""The encoders and the compiled rules, which a process loads once and its threads share."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sayso_core.errors import ConflictError
from sayso_core.forgetting import forgetful
from sayso_core.lazy import Lazy
from sayso_core.rules import RuleSet
from sayso_core.settings import settings
from sayso_reducer.analysis import Analyzer
from sayso_reducer.encoder import Encoder
from sayso_reducer.encoder.custom import SUFFIX, CustomEncoder
from sayso_reducer.encoder.files import ENGLISH, MULTILINGUAL, Published, fetch_model

CUSTOM_ENCODERS_KEPT = 2


def _built_in(model: Published) -> Encoder:
    """SAYSO_ENCODER_DIR holds the English model, and may hold the other."""
    folder = Path(given, model.subfolder) if (given := settings().encoder_dir) else None
    if folder and model.subfolder and not folder.exists():
        folder = None
    return Encoder(fetch_model(folder, model), model)


_BUILT_IN = {model.revision: Lazy(partial(_built_in, model)) for model in (ENGLISH, MULTILINGUAL)}
encoder = _BUILT_IN[ENGLISH.revision]


@lru_cache(CUSTOM_ENCODERS_KEPT)
def _custom(revision: str) -> Lazy[CustomEncoder]:
    return Lazy(partial(CustomEncoder, revision))


def encode(revision: str, texts: Sequence[str]) -> NDArray[np.float32]:
    if revision in _BUILT_IN:
        return _BUILT_IN[revision]().encode(texts)
    if revision.endswith(SUFFIX):
        return _custom(revision)().encode(texts)
    raise ConflictError(f"That needs the encoder {revision}, which this release does not have.")


def warm_up() -> None:
    """Load the English encoder and the kernels before the first text arrives."""
    encoder().encode([""])


@forgetful(16)
def analyzer(rules_json: str) -> Analyzer:
    return Analyzer(RuleSet.model_validate_json(rules_json))
