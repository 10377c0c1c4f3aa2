"""The encoder and the compiled rules, which a process loads once and its threads share."""

from pathlib import Path

from sayso_core.forgetting import forgetful
from sayso_core.lazy import Lazy
from sayso_core.rules import RuleSet
from sayso_core.settings import settings
from sayso_reducer.analysis import Analyzer
from sayso_reducer.encoder import Encoder, fetch_model


@Lazy
def encoder() -> Encoder:
    folder = settings().encoder_dir
    return Encoder(fetch_model(Path(folder) if folder else None))


def warm_up() -> None:
    """Load the encoder and its kernels before the first text arrives."""
    encoder().encode([""])


@forgetful(16)
def analyzer(rules_json: str) -> Analyzer:
    return Analyzer(RuleSet.model_validate_json(rules_json))
