"""Finding and replacing runs of whole words, whatever their case and punctuation."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

Phrase = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> Phrase:
    return tuple(map(str.casefold, _WORD.findall(text)))


class Phrases:
    """A search costs about the length of the text, however many phrases there are."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._phrases = set(filter(None, phrases))
        lengths: defaultdict[str, set[int]] = defaultdict(set)
        for phrase in self._phrases:
            lengths[phrase[0]].add(len(phrase))
        self._lengths = {first: sorted(each, reverse=True) for first, each in lengths.items()}

    def found_in(self, texts: Iterable[str]) -> set[Phrase]:
        """Stops reading once it has seen them all."""
        found: set[Phrase] = set()
        for text in texts if self._phrases else ():
            found.update(phrase for _, phrase in self._matches(words_of(text)))
            if len(found) == len(self._phrases):
                break
        return found

    def replace(self, text: str, replacement: Callable[[Phrase], str]) -> str:
        """Phrases that overlap are replaced as one, by what stands for the first."""
        matches = list(self._matches(words_of(text)))
        spans = [word.span() for word in _WORD.finditer(text)] if matches else []
        parts, done = list[str](), 0
        for at, phrase in matches:
            start, end = spans[at][0], spans[at + len(phrase) - 1][1]
            if start >= done:
                parts += text[done:start], replacement(phrase)
            done = max(done, end)
        return "".join([*parts, text[done:]])

    def _matches(self, words: Phrase) -> Iterator[tuple[int, Phrase]]:
        """By place, and at one place the longest first."""
        if self._lengths.keys().isdisjoint(words):
            return
        for at, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if (phrase := words[at : at + length]) in self._phrases:
                    yield at, phrase
