"""Street addresses in the English order, and British and Canadian postcodes."""

import re
from collections.abc import Set
from functools import cache

from sayso_core.masking.lexicon import any_of, word_list

_POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? \d(?!gb|tb|st|nd|rd|th|pm)[abd-hjlnp-uw-z]{2}"
    r"|[a-z]\d[a-z] \d[a-z]\d)\b",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")


@cache
def _street() -> re.Pattern[str]:
    spoken = (word_list("units") | word_list("teens") | word_list("tens")) - word_list(
        "doubtful digits"
    )
    no_name = word_list("function words") | word_list("measures") | {"more", "other", "different"}
    return re.compile(
        rf"\b(?:\d{{1,6}}[a-z]?,? |(?:{any_of(spoken | {'hundred'})}[ -]){{1,5}})"
        rf"(?:(?!{any_of(no_name)}\b)(?:[^\W\d_][\w'.-]{{0,30}}+|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
        rf"(?={any_of(word_list('streets'))}\b)",
        re.IGNORECASE,
    )


def mask_addresses(text: str, words: Set[str]) -> str:
    """Turn "12 Elm Road" into "[number] [name] Road", and a postcode into "[number]"."""
    if not words.isdisjoint(word_list("streets")):
        text = _street().sub("[number] [name] ", text)
    return _POSTCODE.sub("[number]", text) if _DIGIT.search(text) else text
