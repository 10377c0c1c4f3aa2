"""People's names: introduced, greeted, spelled out, or given as a bare answer.

The weaker the cue, the more the word must look like a name. After "my name is" any word but an
ordinary one will do; after "I'm" it must be a known name, have a capital or not be English;
with no cue it must be a known name that stands alone, with another, or where a person would.
"""

import re
from collections.abc import Iterator
from functools import cache

from sayso_core.masking.english import is_english
from sayso_core.masking.lexicon import word_list

# A tag is one word, so that what is already masked is neither a cue nor the end of a clause.
_WORD = re.compile(
    r"(\[(?:phone|email|date|name|number)\]|[^\W\d_]+(?:['’\u0300-\u036f-]+[^\W\d_]+)*)"
)
_SPELLED = re.compile(
    r"(?<![\w'’])(?:[^\W\d_](?:(?:[ ,.]{1,3}| ?- ?)(?:double )?[^\W\d_](?![\w'’])){2,}"
    r"|[a-z] (?:as in|like in) [a-z]+\b)",
    re.IGNORECASE,
)
_PAUSE = re.compile(r"[\s,.:;=…\"“'‘(–—-]*")
_OTHER_TAGS = frozenset({"[phone]", "[email]", "[date]", "[number]"})
_AFTER_OWN_NAME = ("is my name ", "my name ", "and my ", "here ", "speaking ")
_VERBS = frozenset({"will", "may"})
_MAX_WORDS = 5  # In one name, with initials and particles.
_MAX_LINKS = 4  # Words between a cue and its name: "my name, uh, it's ...".


@cache
def _cues() -> dict[str, list[list[str]]]:
    """The phrases that may come before a name, longest first, by their last word."""
    phrases = word_list("introductions") | word_list("titles") | word_list("hints")
    cues: dict[str, list[list[str]]] = {}
    for phrase in sorted(phrases, key=lambda phrase: (-len(phrase), phrase)):
        cues.setdefault(phrase.split()[-1], []).append(phrase.split())
    return cues


@cache
def _known_names() -> frozenset[str]:
    return word_list("names", "names.txt") - _no_names() - word_list("wordlike names")


@cache
def _possible_names() -> frozenset[str]:
    return _known_names() | word_list("wordlike names")


@cache
def _no_names() -> frozenset[str]:
    return word_list("function words") | word_list("ordinary words") | word_list("hesitations")


@cache
def _before_answer() -> frozenset[str]:
    return (word_list("padding") - {"the", "on"}) | word_list("hesitations") | _OTHER_TAGS


@cache
def _after_answer() -> frozenset[str]:
    return word_list("sign-offs") | word_list("after names") | _OTHER_TAGS


def mask_names(text: str) -> str:
    """Mask the names in `text`, and any word that is spelled out letter by letter."""
    sentence = _Sentence(_SPELLED.sub(_mask_spelling, text))
    pieces, done = [], 0
    for start, end in sentence.names():
        pieces += [*sentence.parts[done : 2 * start + 1], "[name]"]
        done = 2 * end
    return "".join(pieces + sentence.parts[done:])


def _mask_spelling(spelling: re.Match[str]) -> str:
    letters = "".join(filter(str.isalpha, spelling[0])).lower()
    is_stutter = set(letters) <= {"i", "a"} or len(set(letters)) == 1
    return spelling[0] if is_stutter or letters in word_list("initialisms") else "[name]"


class _Sentence:
    """A text cut into words. `parts` alternates gaps and words; all indexes count words."""

    def __init__(self, text: str) -> None:
        self.parts = _WORD.split(text)
        self.words = [word.lower().replace("’", "'") for word in self.parts[1::2]]

    def names(self) -> Iterator[tuple[int, int]]:
        """The start and end of each name, in order and without overlap."""
        cues, possible = _cues(), _possible_names()
        done = self._opening_name() if self.words and self.words[0] not in cues else 0
        if done:
            yield 0, done
        for index, word in enumerate(self.words):
            if index < done:
                continue
            start = end = index
            if word in cues:
                start, end = self._after_cue(index)
            elif word in possible:
                end = self._without_cue(index)
            if end > start:
                yield start, end
                done = end

    def _after_cue(self, last: int) -> tuple[int, int]:
        start = last + 1
        for phrase in _cues()[self.words[last]]:
            if self.words[max(0, start - len(phrase)) : start] == phrase:
                cue = " ".join(phrase)
                break
        else:
            return start, start
        if cue in word_list("titles"):
            return start, self._after_title(cue, start)
        introduced = cue in word_list("introductions") or (
            cue == "name" and self._gap(start).strip() in {":", "=", "-"}
        )
        while start <= last + _MAX_LINKS and (
            self._word(start) in word_list("hesitations")
            or (introduced and self._word(start) in word_list("links") and self._links(start))
        ):
            start += 1
        if self._word(start) in word_list("titles") or not _PAUSE.fullmatch(self._gap(start)):
            return start, start
        if cue.endswith("name") and start == last + 1 and self._gap(start) == " ":
            cue, introduced = "name", False  # With no verb, as in "my name differs".
        end = self._extent(start)
        return start, end if introduced or self._fits_hint(cue, start, end) else start

    def _links(self, index: int) -> bool:
        """Tell the "will" of "my name will be" from that of "my name is will"."""
        return self.words[index] != "will" or self._word(index + 1) == "be"

    def _after_title(self, title: str, start: int) -> int:
        if self._gap(start).strip() not in {"", "."}:
            return start
        is_word = title in {"miss", "ms", "dr"}  # Also a verb, milliseconds and Drive.
        if is_word and not (self._has_capital(start) or self._word(start) in _possible_names()):
            return start
        return self._extent(start)

    def _fits_hint(self, hint: str, start: int, end: int) -> bool:
        if end == start:
            return False
        first = self.words[start]
        if first.partition("-")[0] in _known_names():
            return True
        # Inside a clause, "im" is more often German.
        if hint not in word_list("personal hints") or (hint == "im" and not self._opens(start - 1)):
            return False
        if "." in self._gap(start) or first in _no_names():
            return False
        if first in word_list("wordlike names"):
            return self._has_capital(start) or self._closes(end) or self._is_full(start, end)
        if self._has_capital(start) or (len(first) > 2 and not is_english(first)):
            return True
        # Even an English word can be a first name before "calling" or a known surname.
        return not first.endswith(("ing", "ed", "ly", "ous")) and (
            (hint == "this is" and self._word(end) in word_list("sign-offs"))
            or self.words[end - 1] in _known_names()
        )

    def _without_cue(self, start: int) -> int:
        """The end of a full name, or of a name that makes a clause by itself; else `start`."""
        first = self.words[start]
        known = first in _known_names()
        has_surname = self._word(start + 1) in _known_names() and first not in _VERBS
        if not (known or has_surname or self._opens(start)):
            return start
        end = self._extent(start)
        stands_alone = self._opens(start) and self._closes(end)
        if self._is_full(start, end):
            return end if known or has_surname or stands_alone else start
        if known and stands_alone:
            return end
        return self._mention(start, end) if known else start

    def _mention(self, start: int, end: int) -> int:
        """The end of a listed name inside a sentence, as in "tell sandra I rang"; else `start`."""
        before = self.words[start - 1] if start and not self._gap(start).strip() else ""
        if before in word_list("before places") or self._word(start + 1) in word_list("streets"):
            return start
        if self._has_capital(start) and before:
            is_title = before != "i" and self._has_capital(start - 1) and not self._opens(start - 1)
            return start if is_title else end  # As in "at Cafe Julia".
        return start + (before in word_list("before names"))

    def _is_full(self, start: int, end: int) -> bool:
        """Whether the words from `start` to `end` go on to a second listed name."""
        second = self._word(start + 1)
        return end - start > 1 and second in _possible_names() and second not in _VERBS

    def _opening_name(self) -> int:
        """The end of an unlisted name that opens the text, as in "... is my name"; else 0."""
        end = self._extent(0)
        after = " ".join(self.words[end : end + 3])
        is_full = end == 2 and self.words[1] in _known_names() and self._closes(end)
        if end and (is_full or f"{after} ".startswith(_AFTER_OWN_NAME)):
            return (
                0 if is_english(self.words[0]) and self.words[0] not in _possible_names() else end
            )
        return 0

    def _extent(self, start: int) -> int:
        """The end of the words from `start` on that could make one name."""
        end = start
        for index in range(start, min(start + _MAX_WORDS, len(self.words))):
            word = self.words[index]
            after_initial = len(self.words[index - 1]) == 1 and self._gap(index).strip() == "."
            if word[0] == "[" or (index > start and self._gap(index).strip() and not after_initial):
                break
            if index > start and self._is_inner(index):
                continue
            if word in word_list("function words") or (
                word in _no_names() and not self._has_capital(index)
            ):
                break
            if index > start and self._is_past_name(start, index):
                break
            end = index + 1
        return end

    def _is_inner(self, index: int) -> bool:
        """Whether a word can be inside a name but not end it: a filler, "van", the initial A."""
        word = self.words[index]
        if word in {"a", "like"}:
            return self._has_capital(index + 1) or self._word(index + 1) in _possible_names()
        return word in word_list("hesitations") or word in word_list("particles")

    def _is_past_name(self, start: int, index: int) -> bool:
        """Whether a word is like the last of "Ana earlier" or "ana lee reporting"."""
        word = self.words[index]
        if word in _possible_names() or len(word) == 1 or self._has_capital(index):
            return False
        is_late = index > start + 1 and not self._closes(index + 1)
        return (is_late or self._has_capital(start)) and is_english(word)

    def _opens(self, start: int) -> bool:
        return (
            start == 0
            or self._gap(start).strip() != ""
            or self.words[start - 1] in _before_answer()
        )

    def _closes(self, end: int) -> bool:
        return (
            end == len(self.words)
            or self._gap(end).strip() != ""
            or self.words[end] in _after_answer()
        )

    def _has_capital(self, index: int) -> bool:
        word = self.parts[2 * index + 1] if index < len(self.words) else ""
        return word[:1].isupper() and not word.isupper()

    def _word(self, index: int) -> str:
        return self.words[index] if index < len(self.words) else ""

    def _gap(self, index: int) -> str:
        """What lies between word `index` and the one before it."""
        return self.parts[2 * index]
