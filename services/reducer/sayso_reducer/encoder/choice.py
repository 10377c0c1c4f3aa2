"""Which encoder reads a project's text."""

from collections.abc import Sequence

from sayso_core.rules import RuleSet
from sayso_reducer import loaded
from sayso_reducer.encoder import custom
from sayso_reducer.encoder.files import ENGLISH, MULTILINGUAL
from sayso_reducer.encoder.foreign_text import is_foreign
from sayso_reducer.languages import base_language

BUILT_IN = {"english": ENGLISH.revision, "multilingual": MULTILINGUAL.revision}
FOREIGN_SHARE = 0.25
"""Of a project that is set to English, the part that one foreign import must be to switch it."""


def revision_for(rules: RuleSet) -> str:
    """The encoder that the rules ask for."""
    if rules.encoder == "auto":
        return ENGLISH.revision if base_language(rules.language) == "en" else MULTILINGUAL.revision
    return BUILT_IN.get(rules.encoder) or custom.revision_of(rules.encoder)


def suited(rules: RuleSet, encoder: str, held: int, new_texts: Sequence[str]) -> str:
    """The encoder of `held` utterances, unless it is English by default and the new are not."""
    if (
        (rules.encoder, encoder) == ("auto", ENGLISH.revision)
        and len(new_texts) >= FOREIGN_SHARE * (len(new_texts) + held)
        and is_foreign(new_texts, loaded.encoder().knows)
    ):
        return MULTILINGUAL.revision
    return encoder
