"""Turns the tags and written digits of a match into its canonical value.

A tag `name=` opens a field, and what follows, in that tag and after it, fills the field.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from sayso_core.rules import ValueFormat

Fields = dict[str, list[str]]

_TENS = frozenset(str(tens) for tens in range(20, 100, 10))
_UNITS = frozenset("123456789")
_COPIES = {"double": 2, "triple": 3}
_SPOKEN_IN_EMAIL = {"at": "@", "dot": ".", "dash": "-", "underscore": "_"}
_SCALE = re.compile(r"x[0-9]{1,13}")
_PLAIN = re.compile(r"[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}")


def canonical_value(form: ValueFormat, pieces: Sequence[str], words: Sequence[str]) -> str:
    """A match's value. Where its tags do not give one, its normalised words."""
    if form == "text":
        return " ".join(pieces or words)
    if form == "email":
        return "".join(_SPOKEN_IN_EMAIL.get(word, word) for word in words)
    try:
        value = _number(pieces) if form == "number" else _READERS[form](_fields(pieces))
    except (KeyError, ValueError):
        value = ""
    return value or " ".join(words)


def _fields(pieces: Sequence[str]) -> Fields:
    fields: Fields = {}
    current: list[str] = []
    for piece in pieces:
        if "=" in piece:
            name, _, piece = piece.partition("=")
            current = fields[name] = []
        if piece:
            current.append(piece)
    return fields


def _number(pieces: Sequence[str]) -> str:
    """Read pieces as people say them: 20 1 is 21, 4 1 5 is 415, and 2 x100 5 is 205."""
    total = hundreds = None
    digits = previous = ""
    for piece in pieces:
        if piece in _UNITS and previous in _TENS:
            digits = digits[:-1] + piece
        elif piece[0] == "x" and _SCALE.fullmatch(piece):
            group = (hundreds or 0) + _decimal(digits or ("0" if hundreds else "1"))
            scaled, digits = group * int(piece[1:]), ""
            total, hundreds = (total, scaled) if piece == "x100" else ((total or 0) + scaled, None)
        elif piece not in _COPIES:
            digits += piece * _COPIES.get(previous, 1)
        previous = piece
    if total is None and hundreds is None:
        return digits
    return f"{((total or 0) + (hundreds or 0) + _decimal(digits or '0')).normalize():f}"


def _decimal(digits: str) -> Decimal:
    if not _PLAIN.fullmatch(digits):
        raise ValueError(digits)
    return Decimal(digits)


def _integer(fields: Fields, name: str) -> int:
    return int(_number(fields[name])) if name in fields else 0


def _money(fields: Fields) -> str:
    amount = _number(fields.get("amount", "0"))
    if _PLAIN.fullmatch(amount):
        exact = Decimal(amount) + Decimal(_integer(fields, "cents")) / 100
        places = max(2, len(f"{exact.normalize():f}".partition(".")[2]))
        amount = f"{exact:.{places}f}".removesuffix(".00")
    return " ".join([amount, *fields.get("currency", ())])


def currency_of(money: str) -> str:
    """The currency in a value of the money format, or nothing."""
    return money.partition(" ")[2]


def _date(fields: Fields) -> str:
    """ISO 8601, with a dash for each leading part that was not given, as in --03-21."""
    year, month, day = (_integer(fields, name) for name in ("year", "month", "day"))
    if not month:
        return f"---{day:02}" if day else ""
    return f"{year or '-'}-{month:02}" + (f"-{day:02}" if day else "")


def _time(fields: Fields) -> str:
    hour = int(_number(fields["hour"]))
    if "half" in fields:
        hour = hour % 12 + (12 if fields["half"] == ["pm"] else 0)
    elif hour == 1 and "before" in fields:
        hour = 13  # a quarter to one is 12:45
    minutes = (hour * 60 + _integer(fields, "minute") - _integer(fields, "before")) % (24 * 60)
    return f"{minutes // 60:02}:{minutes % 60:02}"


_READERS: dict[str, Callable[[Fields], str]] = {"money": _money, "date": _date, "time": _time}
