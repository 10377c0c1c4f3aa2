"""Runs of four or more digits, written or spoken, among them phone numbers."""

import re
from collections.abc import Iterator, Set
from functools import cache

from sayso_core.masking.lexicon import word_list

_MIN_DIGITS = 4
_PHONE_DIGITS = range(7, 16)  # From a local number to the longest that E.164 allows.

# \d leaves out raised, lowered and circled digits, and Chinese ones.
_DIGITS = r"\d⁰¹²³⁴-⁹₀-₉①-⑨〇零一二三四五六七八九幺"
_FIGURES = re.compile(rf"[{_DIGITS}]+")
_TOKEN = re.compile(rf"[{_DIGITS}]+|[^\W_{_DIGITS}]+")
_SEPARATOR = re.compile(r"[\s.,/_()*·…\u00ad\u200b-\u200d\u2060\u2010-\u2015\u2212－．-]*")
_JOINERS = frozenset({"dash", "hyphen", "dot", "slash", "space", "then"})
_REPEATS = {"double": 1, "triple": 2, "treble": 2}
_SCALES = {"hundred": 2, "thousand": 3}

# Two short groups that the words around them show to be a price, a range or a time of day.
_PRICE = re.compile(r"\d{1,3}[.,]\d\d")
_RANGE = re.compile(r"\d\d ?[.–-] ?\d\d|(?:ten|eleven|twelve) [a-z]+(?:[ -]five)?", re.IGNORECASE)
_CURRENCY = re.compile(r" ?(?:[$£€]|(?:dollar|pound|euro|buck|quid|usd|gbp|eur)s?\b)", re.I)
_UNIT = re.compile(r" ?(?:[ap]\.?m|(?:minute|min|hour|day|week|month)s?)\b", re.IGNORECASE)

_PHONE_SHAPE = re.compile(r"(?:1[ .-])?(?:\d{3}\)?[ .-]?)?\d{3}[ .-]\d{4}|0\d{2,4}\)? [\d ]{7,9}")
_PHONE_WORD = re.compile(r"phone|\b(?:call|ring|text|reach|mobile|cell|landline|tel)", re.I)
_CONTEXT = 40  # Characters before a number in which to look for a word about phones.


@cache
def _widths() -> dict[str, int]:
    """How many digits each number word stands for."""
    pairs = dict.fromkeys(word_list("teens") | word_list("tens"), 2)
    return dict.fromkeys(word_list("units"), 1) | pairs | _REPEATS | _SCALES


def mask_numbers(text: str, words: Set[str]) -> str:
    """Mask the long numbers in `text`, whose lower-case words are `words`."""
    if _widths().keys().isdisjoint(words) and not _FIGURES.search(text):
        return text
    pieces, done = [], 0
    for run in _runs(text):
        digits = _count_digits([token[0].lower() for token in run])
        start, end = run[0].start(), run[-1].end()
        if digits < _MIN_DIGITS or _is_quantity(text, start, end):
            continue
        tag = "[phone]" if digits in _PHONE_DIGITS and _is_phone(text, start, end) else "[number]"
        before = text[done:start]
        if ")" in text[start:end]:
            before = before.removesuffix("(")
        pieces += [before.removesuffix("+"), tag]
        done = end
    return "".join(pieces) + text[done:]


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """The longest sequences of figures and number words with only pauses between them."""
    widths, pauses = _widths(), word_list("hesitations")
    run: list[re.Match[str]] = []
    end = 0
    for token in _TOKEN.finditer(text):
        word = token[0].lower()
        if run and not _SEPARATOR.fullmatch(text, end, token.start()):
            yield from _trimmed(run)
            run = []
        end = token.end()
        if word in widths or _FIGURES.match(word):
            run.append(token)
        elif run and not (word in pauses or word in _JOINERS or _continues(run[-1][0], word)):
            yield from _trimmed(run)
            run = []
    yield from _trimmed(run)


def _continues(previous: str, word: str) -> bool:
    """Whether `word` is the "and" of "two hundred and six" or "treinta y dos"."""
    if word == "and":
        return previous.lower() in _SCALES
    return word in {"y", "et", "e"} and previous.lower() in word_list("tens")


def _trimmed(run: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """The run, unless it only seems to be one: "oh oh oh oh", "a thousand", "due 100"."""
    doubtful = word_list("doubtful digits") | _REPEATS.keys()
    sure = [index for index, token in enumerate(run) if token[0].lower() not in doubtful]
    if sure and [token[0].lower() for token in run] != ["thousand"]:
        start = sure[0] if _FIGURES.match(run[sure[0]][0]) else 0
        end = sure[-1] + 1 if _FIGURES.match(run[sure[-1]][0]) else len(run)
        yield run[start:end]


def _count_digits(words: list[str]) -> int:
    """How many digits the words would be written with: 3 for "two hundred and sixty one"."""
    widths = _widths()
    total = zeros = 0  # `zeros` are trailing places that the next word may fill.
    for word in words:
        width = widths.get(word, len(word))
        if word in _SCALES:
            total, zeros = max(total, 1) + width, width
        elif word in widths and width <= zeros and word not in {"oh", "o", "zero", *_REPEATS}:
            zeros = int(word in word_list("tens"))
        else:
            total, zeros = total + width, int(word in word_list("tens"))
    return total


def _is_quantity(text: str, start: int, end: int) -> bool:
    if _PRICE.fullmatch(text, start, end) and (
        text.endswith(("$", "£", "€", "$ ", "£ ", "€ "), 0, start) or _CURRENCY.match(text, end)
    ):
        return True
    return bool(_RANGE.fullmatch(text, start, end) and _UNIT.match(text, end))


def _is_phone(text: str, start: int, end: int) -> bool:
    return bool(
        text.endswith("+", 0, start)
        or _PHONE_SHAPE.fullmatch(text, start, end)
        or _PHONE_WORD.search(text, max(0, start - _CONTEXT), start)
    )
