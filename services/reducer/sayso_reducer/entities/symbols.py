"""The alphabet that grammars read.

A word is one symbol. A token with digits in it is read piece by piece, so that `$digit<4>` matches
"2468" as well as "2 4 6 8". Pieces after a token's first are marked as glued on.
"""

import re
from collections.abc import Container

# Tokens never hold white space, so these cannot be mistaken for one.
GLUED = " "
ANYTHING = "any symbol"
DIGIT = "any digit"
GLUED_DIGIT = "any glued digit"
EMAIL = "any email"
WORD = "any word"
OTHER = "any other"

DIGITS = frozenset("0123456789")
_PIECE = re.compile(r"[^0-9.,:/-]+|.")


def symbols_of(token: str, vocabulary: Container[str] | None = None) -> list[str]:
    """A token's symbols. Letters beside digits are spelled out, unless `vocabulary` has them."""
    if DIGITS.isdisjoint(token) or "@" in token:
        return [token]
    pieces: list[str] = []
    for piece in _PIECE.findall(token):
        pieces += [piece] if vocabulary is None or piece in vocabulary else piece
    return [pieces[0], *(GLUED + piece for piece in pieces[1:])]


def class_of(symbol: str) -> str:
    """The wildcard, other than ANYTHING, that matches a symbol or is that symbol."""
    if symbol in (EMAIL, WORD, OTHER):
        return symbol
    if symbol.removeprefix(GLUED) in DIGITS:
        return DIGIT
    if symbol.startswith(GLUED) or not symbol[0].isalnum():
        return OTHER
    return EMAIL if "@" in symbol else WORD


def labels_for(symbol: str) -> tuple[str, ...]:
    """The labels of the edges that a symbol may follow, the most particular first."""
    kind = class_of(symbol)
    labels = [symbol, symbol.removeprefix(GLUED), kind, ANYTHING]
    if kind == DIGIT and symbol.startswith(GLUED):
        labels.append(GLUED_DIGIT)
    return tuple(dict.fromkeys(labels))
