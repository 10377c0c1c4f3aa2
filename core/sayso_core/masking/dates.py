"""Dates that may be birth dates.

A date with a year is always masked. A day and month alone are masked only where the text speaks
of birth or says nothing else, so that "the bill of March 3rd" stays readable.
"""

import re
from collections.abc import Set
from functools import cache

from sayso_core.masking.lexicon import any_of, word_list

_FIGURES = re.compile(
    r"(?<!\d)(?<!\d[./-])(?:[0-3]?\d ?([./-]) ?[0-3]?\d ?\1 ?(?:\d{4}|\d\d)"
    r"|\d{4}([./-])[01]?\d\2[0-3]?\d|\d{2,4}年\d\d?月\d\d?[日号])(?![./-]?\d)"
)
_FIGURES_WITHOUT_YEAR = re.compile(
    r"(?<!\d)(?<!\d[ ./-])\d\d?[./-]\d\d?(?![ ./-]?\d)|(?<=born in )'?\d\d\b(?![ ./-]?\d)",
    re.IGNORECASE,
)
_TOKEN_START = r"(?:(?<![^\W\d_])(?=[^\W\d_])|(?<!\d)(?=\d))"  # Also between letter and digit.
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[\w']+")


@cache
def _named_month() -> re.Pattern[str]:
    unit, teen, ten, ordinal, month, pause = (
        any_of(word_list(section))
        for section in ("units", "teens", "tens", "ordinals", "months", "hesitations")
    )
    gap = rf"[\s,./-]{{1,3}}(?:(?:of|the|in|de|del|{pause})[\s,]{{1,3}}){{0,3}}"
    pair = rf"(?:{ten}(?:[ -]{unit})?|{teen}|(?:oh|o|zero) {unit})\b"
    day = (
        rf"(?:[0-3]?\d(?: ?(?:st|nd|rd|th)|er|º)?(?!\d)"
        rf"|(?:(?:{ten}[ -])?(?:{ordinal}|{unit})|{teen}|{ten})\b)"
    )
    # In "flat 2, May 21st" the day is the ordinal after the month, not the number before it.
    nth = rf"(?:\d\d? ?(?:st|nd|rd|th)|(?:{ten}[ -])?{ordinal})\b"
    year = (
        rf"(?:\d{{4}}(?!\d)|'?\d\d\b(?!:| ?[ap]m)"
        rf"|(?:nineteen|twenty)(?: hundred(?: and)?)?{gap}{pair}"
        rf"|two thousand(?:(?: and)? (?:{pair}|{unit}\b))?|{pair})"
    )
    return re.compile(
        rf"{_TOKEN_START}(?:{day}(?:{gap})?{month}(?!{gap}{nth})|{month}(?:{gap})?{day})"
        rf"(?:(?:{gap}|(?<!\d))(?P<year>{year})|\b)",
        re.IGNORECASE,
    )


def mask_dates(text: str, words: Set[str]) -> str:
    """Mask the possible birth dates in `text`, whose lower-case words are `words`."""
    of_birth = not words.isdisjoint(word_list("birth")) or words >= {"d", "o", "b"}
    if _DIGIT.search(text):
        text = _FIGURES.sub("[date]", text)
    if not words.isdisjoint(word_list("months")):
        text = _mask_named_months(text, of_birth)
    return _FIGURES_WITHOUT_YEAR.sub("[date]", text) if of_birth else text


def _mask_named_months(text: str, of_birth: bool) -> str:
    pattern = _named_month()
    if of_birth or word_list("padding").issuperset(_WORD.findall(pattern.sub("", text).lower())):
        return pattern.sub("[date]", text)
    return pattern.sub(lambda date: "[date]" if date["year"] else date[0], text)
