"""The encoder and the compiled rules, which a process loads once and its threads share."""

import threading
from functools import cache, lru_cache
from pathlib import Path

from sayso_core.rules import RuleSet
from sayso_core.settings import settings
from sayso_reducer.analysis import Analyzer
from sayso_reducer.encoder import Encoder, fetch_model

_loading = threading.Lock()


def model_folder() -> Path:
    chosen = settings().encoder_dir
    return fetch_model(Path(chosen) if chosen else None)


def encoder() -> Encoder:
    with _loading:
        return _encoder()


@cache
def _encoder() -> Encoder:
    return Encoder(model_folder())


@lru_cache(maxsize=16)
def analyzer(rules_json: str) -> Analyzer:
    return Analyzer(RuleSet.model_validate_json(rules_json))
