"""Splits text into folded words, numerals, email addresses and symbols, in any script."""

import unicodedata
from itertools import chain

import regex

from sayso_reducer.memo import Memo

Span = tuple[int, int]

# Punctuation that is kept between two digits, as in 1,200.50, 5:30 and 415-555-0134.
JOINERS = frozenset(".,:/-")

# Scripts in which spaces do not delimit words. Korean has spaces, but joins its particles on.
_UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ーｰ]"
)
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}--\d]]"
_TOKEN = regex.compile(
    rf"""
      [{_LETTER}][{_LETTER}._%+'\-]{{0,63}}+ @ (?:[{_LETTER}\-]{{1,63}}+\.){{1,8}} {_LETTER}{{2,24}}
    | (?P<initials> [a-zA-Z] (?:\.[a-zA-Z]){{1,9}} (?!{_LETTER}) )
    | (?: (?<![\w.])\.(?=\d) )? {_LETTER}
      (?: [{_LETTER}\p{{M}}\u00ad\u200c\u200d]++
        | (?<=\d) [.,:/\-\u2010-\u2013] (?=\d)
        | (?<=\p{{L}}) ['’‘`´] (?=[{_LETTER}--\d]) )*+
    | (?=\p{{L}}) \X
    | [:;] '?-? [()] | ^[:;]-?[DPp/]$
    | ^[\-−] (?=[\d\p{{Sc}}])
    | [[\p{{S}}%&\#@*％]--[`´\p{{Emoji_Modifier}}]]
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")  # what str.split() gives
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}\s]")
_FOREIGN_DIGIT = regex.compile(r"[\d--0-9]", regex.VERSION1)
_PLAIN_PUNCTUATION = str.maketrans("’‘`´ʼ\u2010\u2011\u2012\u2013−", "'''''-----")
_DOTLESS_I = str.maketrans("Iİ", "ıi")
_UNSPACED_LETTER = regex.compile(rf"(?=\p{{L}}){_UNSPACED}")
_IDEOGRAPH = regex.compile(r"\p{Han}")


def is_unspaced(word: str) -> bool:
    """Whether a token is one character of a script whose words are not delimited."""
    return not word.isascii() and _UNSPACED_LETTER.match(word) is not None


def is_ideograph(word: str) -> bool:
    """Whether a token is a Chinese character, which has a meaning of its own."""
    return _IDEOGRAPH.match(word) is not None


class Tokenizer:
    """Tokens never cross white space, so each distinct run of other characters is split once."""

    def __init__(self, language: str) -> None:
        self._has_dotless_i = language in ("tr", "az")
        self._words_of = Memo(self._split).__getitem__

    def words(self, text: str) -> list[str]:
        """The tokens, in folded case and compatibility form, without punctuation."""
        return list(chain.from_iterable(map(self._words_of, text.split())))

    def spans(self, text: str) -> list[Span]:
        """Where each of `words(text)` lies in `text`."""
        return [
            (chunk.start() + token.start(), chunk.start() + token.end())
            for chunk in _CHUNK.finditer(text)
            for token in _TOKEN.finditer(chunk[0])
        ]

    def _split(self, chunk: str) -> tuple[str, ...]:
        if chunk.isascii() and chunk.isalnum():
            return (self._fold(chunk),)
        return tuple(
            self._fold(token[0].replace(".", "") if token["initials"] else token[0])
            for token in _TOKEN.finditer(chunk)
        )

    def _fold(self, token: str) -> str:
        if self._has_dotless_i:
            token = unicodedata.normalize("NFC", token).translate(_DOTLESS_I)
        if token.isascii():
            return token.lower().replace("`", "'")
        folded = unicodedata.normalize("NFKC", token.translate(_PLAIN_PUNCTUATION)).casefold()
        folded = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), folded)
        return _INVISIBLE.sub("", folded) or token
