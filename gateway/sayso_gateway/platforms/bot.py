"""What every platform's files are read into, and written from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from sayso_core.annotations import Span
from sayso_core.errors import TooLargeError
from sayso_gateway.imports.reading.limits import MAX_BOT_EXAMPLES

NO_LIMIT = 1 << 62


class Phrase(NamedTuple):
    """A text without markup. Its spans are in order, and do not overlap."""

    text: str
    spans: Sequence[Span] = ()

    def parts(self) -> Iterator[tuple[str, str | None]]:
        """The text in pieces, each with its role if it is a span."""
        done = 0
        for span in self.spans:
            if span.start > done:
                yield self.text[done : span.start], None
            yield self.text[span.start : span.end], span.role
            done = span.end
        if done < len(self.text):
            yield self.text[done:], None


class Example(NamedTuple):
    phrase: Phrase
    intent: str | None  # None if no intent applies
    language: str


@dataclass
class Bot:
    """What has been read so far. `intents` holds their descriptions."""

    format: str
    intents: dict[str, str] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def declare(self, intent: str | None, description: str | None = None) -> None:
        if intent is not None:
            self.intents[intent] = self.intents.get(intent) or description or ""

    def add(self, phrase: Phrase, intent: str | None, language: str = "") -> None:
        if len(self.examples) == MAX_BOT_EXAMPLES:
            raise TooLargeError(f"The bot has more than {MAX_BOT_EXAMPLES:,} examples. Split it.")
        self.examples.append(Example(phrase, intent, language))


class Intent(NamedTuple):
    """An intent to be written. Its phrases can be read once, and only before the next intent's."""

    name: str
    description: str
    phrases: Iterator[Phrase]


class Outline(NamedTuple):
    """What a bot's file says of the whole. `name` is one that every platform takes."""

    name: str
    language: str


@dataclass(frozen=True)
class Platform:
    """How a platform's file is written, and what it can hold."""

    write: Callable[[IO[bytes], Outline, Iterable[Intent]], None]
    legal_name: re.Pattern[str]
    none_intent: str | None = None  # whose examples are those to which no intent applies
    reserved_names: tuple[str, ...] = ()
    fit: Callable[[str], str] = str.strip  # makes a text one that the platform reads as it is
    takes_spans: Callable[[Phrase], bool] = lambda _: False
    takes_repeats: bool = False
    is_spreadsheet: bool = False
    max_text: int = NO_LIMIT  # in UTF-16 units, the stricter way to count
    max_intents: int = NO_LIMIT
    max_in_intent: int = NO_LIMIT
    max_examples: int = NO_LIMIT
    max_bytes: int = NO_LIMIT
    size_of: Callable[[str, str], int] = lambda _text, _intent: 0  # an example's bytes


def joined(parts: Iterable[tuple[str, str | None]]) -> Phrase:
    """The inverse of `Phrase.parts`."""
    texts, spans, at = [], [], 0
    for text, role in parts:
        if role and text.strip():
            start = at + len(text) - len(text.lstrip())
            spans.append(Span(start, at + len(text.rstrip()), role))
        texts.append(text)
        at += len(text)
    return Phrase("".join(texts), spans)


def without_markup(
    marked: str, markup: re.Pattern[str], role_of: Callable[[re.Match[str]], str | None]
) -> Phrase:
    """Each match of `markup` becomes its group `text`, and a span."""
    parts: list[tuple[str, str | None]] = []
    done = 0
    for found in markup.finditer(marked):
        parts += [(marked[done : found.start()], None), (found["text"], role_of(found))]
        done = found.end()
    return joined([*parts, (marked[done:], None)]) if parts else Phrase(marked)


def role_name(kind: str, role: str | None) -> str:
    """An entity and the role that it plays, as in `origin.city`."""
    return f"{role}.{kind}" if role and role != kind else kind


def one_line(text: str) -> str:
    """With one space for each run of line breaks, tabs and other control characters."""
    return (text if text.isprintable() else _CONTROLS.sub(" ", text)).strip()


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def locale(language: str) -> tuple[str, str]:
    """A language's code and region, for platforms that want both."""
    code, _, region = language.replace("_", "-").partition("-")
    code = "en" if code == "und" else code.lower()
    return code, (region if len(region) == 2 else _USUAL_REGIONS.get(code, code)).upper()


_CONTROLS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]+")
# Where the region's code is not the language's own.
_USUAL_REGIONS = {
    "ar": "AE",
    "ca": "ES",
    "cs": "CZ",
    "da": "DK",
    "el": "GR",
    "en": "US",
    "he": "IL",
    "hi": "IN",
    "ja": "JP",
    "ko": "KR",
    "sv": "SE",
    "uk": "UA",
    "zh": "CN",
}
