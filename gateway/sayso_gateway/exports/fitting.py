"""Fit a project's examples to what a platform can hold, and account for all that this costs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import itemgetter

from sayso_core.annotations import Span, moved_spans
from sayso_core.taxonomy import Types
from sayso_gateway.exports.bot_examples import NO_TYPE, Census, Wording
from sayso_gateway.exports.spreadsheet import as_text
from sayso_gateway.platforms.bot import Intent, Phrase, Platform, utf16_length
from sayso_gateway.platforms.intent_names import intent_names

UNLABELLED = "not labelled"
SEVERAL_TYPES = "has several types, and an example takes one"
NO_PLACE = "has none of the types, for which the file has no place"
REPEAT = "repeats an example"
CONFLICT = "the same text is an example of another intent"
NO_TEXT = "has only control characters"

MASKED = "personal details masked"
RESPACED = "spaces, line breaks or brackets changed to suit the format"
ESCAPED = "an apostrophe put before what looks like a formula"
NO_SPANS = "spans not marked"


@dataclass
class Fitting:
    """Each utterance ends up among the `rows`, or in `left_out` under one reason.

    Besides a batch of rows, it holds only a hash of each example, to tell repeats by.
    """

    platform: Platform
    types: Types
    census: Census
    mask: Callable[[str], str]
    rows: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    written: dict[int, str] = field(default_factory=dict)  # the intent of each type
    _size: int = 0
    _seen: dict[int, int] = field(default_factory=dict)

    def intents(self, wordings: Iterable[Wording]) -> Iterator[Intent]:
        """A limit on the whole file is shared out evenly. With the small types first, what they
        do not use goes to the large ones."""
        platform, names = self.platform, self._names()
        self.left_out.update(
            {UNLABELLED: self.census.unlabelled, SEVERAL_TYPES: self.census.with_several}
        )
        waiting = len(names)
        for type_id, group in groupby(wordings, itemgetter(0)):
            if type_id not in names:
                crowded = f"its type is not among the {platform.max_intents:,} largest"
                self.left_out[crowded if type_id else NO_PLACE] += self.census.by_type[type_id]
                continue
            phrases = self._phrases(group, names[type_id], waiting)
            waiting -= 1
            if first := next(phrases, None):
                self.written[type_id] = names[type_id]
                description = self.types[type_id].description if type_id else ""
                yield Intent(names[type_id], self.mask(description), chain([first], phrases))

    def renamed(self) -> dict[str, str]:
        names = ((self.types[id_].name, name) for id_, name in sorted(self.written.items()) if id_)
        return {old: new for old, new in names if old != new}

    def types_left_out(self) -> list[str]:
        return [state.name for id_, state in self.types.items() if id_ not in self.written]

    def _names(self) -> dict[int, str]:
        """The intent of each type that has examples and finds room."""
        platform, sizes = self.platform, self.census.by_type
        names = intent_names((state.name for state in self.types.values()), platform, self.mask)
        largest = sorted(filter(sizes.get, self.types), key=lambda id_: -sizes[id_])
        chosen = {id_: names[self.types[id_].name] for id_ in largest[: platform.max_intents]}
        if platform.none_intent and sizes[NO_TYPE]:
            chosen[NO_TYPE] = platform.none_intent
        return chosen

    def _phrases(self, wordings: Iterable[Wording], intent: str, waiting: int) -> Iterator[Phrase]:
        platform, left_out = self.platform, self.left_out
        share = (platform.max_examples - self.rows) // waiting
        last_row = self.rows + min(share, platform.max_in_intent)
        last_byte = self._size + (platform.max_bytes - self._size) // waiting
        no_room = (
            f"beyond the {platform.max_in_intent:,} examples that an intent takes"
            if platform.max_in_intent < share
            else "beyond its intent's share of what the file takes"
        )
        for type_id, original, spans, count, is_outvoted in wordings:
            if is_outvoted or self.rows == last_row:
                left_out[CONFLICT if is_outvoted else no_room] += count
                continue
            masked = self.mask(original)
            text = platform.fit(masked)
            cell = as_text(text) if platform.is_spreadsheet else text
            size = self._size + platform.size_of(text, intent)
            key = hash(text.casefold())
            if fault := self._fault(cell, key, type_id) or (no_room if size > last_byte else ""):
                left_out[fault] += count
                continue
            if not platform.takes_repeats:
                self._seen[key] = type_id
                left_out[REPEAT] += count - 1
            self.rows, self._size = self.rows + 1, size
            if not original == masked == text == cell:
                self.changed[MASKED] += masked != original
                self.changed[RESPACED] += text != masked
                self.changed[ESCAPED] += cell != text
            yield self._with_spans(text, original, spans) if spans else Phrase(text)

    def _fault(self, text: str, key: int, type_id: int) -> str:
        if key in self._seen:
            return REPEAT if self._seen[key] == type_id else CONFLICT
        if utf16_length(text) > self.platform.max_text:
            return f"longer than {self.platform.max_text:,} characters"
        return "" if text else NO_TEXT

    def _with_spans(self, text: str, original: str, spans: list[tuple[int, int, str]]) -> Phrase:
        phrase = Phrase(text, moved_spans([Span(*span) for span in spans], original, text))
        if len(phrase.spans) == len(spans) and self.platform.takes_spans(phrase):
            return phrase
        self.changed[NO_SPANS] += 1
        return Phrase(text)
