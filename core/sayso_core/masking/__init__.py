"""Replace personal details with tags in text that is made to be passed on.

The rules are fixed: no project setting reaches them. docs/masking.md says what they miss.
"""

import re

from sayso_core.masking.addresses import mask_addresses
from sayso_core.masking.dates import mask_dates
from sayso_core.masking.emails import mask_emails
from sayso_core.masking.names import mask_names
from sayso_core.masking.numbers import mask_numbers

__all__ = ["TAGS", "mask"]

TAGS = ("[phone]", "[email]", "[date]", "[name]", "[number]")

_NOTE = r"[\[<({*]/?[^\W\d]{2,20}(?:[ -][^\W\d]{2,20}){0,2}/?[\]>)}*]"  # [noise], (long pause)
_ANNOTATION = re.compile(rf" ?(?:(?!{'|'.join(map(re.escape, TAGS))}){_NOTE} ?)+")
_OPENER = re.compile(r"[\[<({*]")
_LETTERS = re.compile(r"[^\W\d_]+")


def mask(text: str) -> str:
    """Return `text` with each personal detail replaced by one of `TAGS`, and all else as it was.

    Masking a masked text changes nothing. Time is linear in the length of the text.
    """
    masked = _mask(text)
    if not _OPENER.search(masked):
        return masked
    # A transcriber's note can stand in the middle of a detail, and then has to go with it.
    while (bare := _ANNOTATION.sub(" ", masked).strip()) != masked.strip():
        if (again := _mask(bare)) == bare:
            break
        masked = again
    return masked


def _mask(text: str) -> str:
    # Most stages need a telltale word, so one look at the words spares most of the scanning.
    words = set(_LETTERS.findall(text.lower()))
    text = mask_emails(text, words)
    text = mask_dates(text, words)
    text = mask_addresses(text, words)
    text = mask_numbers(text, words)
    return mask_names(text)
