"""Terms and the clone-family key (section II.C of Begeja et al.).

The paper's key is the set of stems, which cannot tell "from savings to checking" from its reverse,
or "order checks" from "check order". The default key keeps the order of words, and undoes only
those differences of order that leave the meaning alone.
"""

from collections.abc import Callable, Iterable
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from sayso_core.errors import InvalidInputError
from sayso_core.rules import RuleSet
from sayso_reducer.languages import stemmer_for
from sayso_reducer.memo import Memo
from sayso_reducer.phrases import PhraseTable, apply_edits
from sayso_reducer.tokens import is_ideograph, is_unspaced

# A noun phrase that is moved has at most this many words, which keeps the key linear.
_MAX_PHRASE = 6


class _Word(NamedTuple):
    text: str
    stem: str
    form: str  # what clones must share: the stem, and any ending that is no mere inflection
    is_noise: bool
    is_content: bool


class FamilyKeys:
    """Makes terms and keys from generalised words, in which an entity is its placeholder."""

    def __init__(self, rules: RuleSet, split: Callable[[str], list[str]]) -> None:
        classes = rules.word_classes
        self._order = rules.word_order
        self._stem = stemmer_for(rules.language)
        self._paraphrases = PhraseTable("paraphrases", rules.paraphrases, split)
        self._inflections = rules.inflections and sorted(rules.inflections, key=len, reverse=True)
        self._unstemmed = _word_set(rules.unstemmed_words, split)
        self._courtesies = _word_set(classes.courtesies, split)
        self._determiners = _word_set(classes.determiners, split)
        self._auxiliaries = _word_set(classes.auxiliaries, split)
        self._directions = _word_set(classes.directions, split)
        self._genitives = _word_set(classes.genitives, split)
        self._particles = _word_set(classes.particles, split)
        self._negations = _word_set(classes.negations, split)
        self._question_words = _word_set(classes.question_words, split)
        self._time_words = _word_set(classes.time_words, split)
        self._noise = _word_set(rules.noise_words, split) | self._courtesies | self._determiners
        self._not_content = _word_set(classes.function_words, split).union(
            *(self._noise, self._auxiliaries, self._directions, self._genitives),
            *(self._particles, self._negations, self._question_words),
        )
        self._word = Memo(self._describe).__getitem__

    def terms_and_key(self, generalized: list[str]) -> tuple[tuple[str, ...], str]:
        """The ordered stems without noise, and the family key. Linear in the number of words."""
        texts = apply_edits(generalized, self._paraphrases.find(generalized))
        words = list(map(self._word, texts))
        kept = [word for word in words if not word.is_noise]
        terms = [word.stem for word in kept if word.text not in self._genitives]
        if not "".join(terms).isascii():
            terms = _pair_characters(terms)
        if self._order == "ignored":
            key = sorted(set(terms))
        elif any(word.is_content for word in kept):
            key = self._ordered_key(texts, words, kept)
        else:
            # In "what do I do" and "who is it", the small words are all the meaning there is.
            key = [text for text in generalized if text not in self._courtesies]
        return tuple(terms), " ".join(key or generalized)

    def _describe(self, text: str) -> _Word:
        bases = (text.removesuffix(end) for end in ("", *(self._inflections or ())))
        whole = next((base for base in bases if base in self._unstemmed), "")
        form = stem = whole or (self._stem(text) if text[0].isalpha() else text)
        if self._inflections is not None and stem != text and not whole:
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(stem, text, strict=False))
            ending = text[len(list(shared)) :]
            ending = ending.removeprefix(stem[-1]) if len(ending) > 2 else ending  # cancel-l-ing
            inflection = next((end for end in self._inflections if ending.endswith(end)), "")
            if ending := ending.removesuffix(inflection):
                form = f"{stem}+{ending}"
        return _Word(text, stem, form, text in self._noise, text not in self._not_content)

    def _ordered_key(self, texts: list[str], words: list[_Word], kept: list[_Word]) -> list[str]:
        if self._order == "flexible":
            if not self._genitives.isdisjoint(texts):
                kept = [word for word in self._invert_genitives(words) if not word.is_noise]
            if kept[0].text in self._time_words:
                kept = [*kept[1:], kept[0]]
            if kept[-1].text in self._question_words:
                kept = [kept[-1], *kept[:-1]]
            if kept[0].text in self._question_words:
                kept = self._negation_before_subject(kept)
            if kept[-1].text in self._particles:
                kept = _particle_after_verb(kept)
            if len(self._directions.intersection(texts)) > 1:
                kept = self._sort_directions(kept)
        key = [word.form for word in kept]
        for text in texts:
            if text not in self._courtesies:
                # "Is my card blocked" asks what "my card is blocked" tells.
                return ["?", *key] if text in self._auxiliaries else key
        return key

    def _invert_genitives(self, words: list[_Word]) -> list[_Word]:
        """Turn "the expiry date of my card" into "card expiry date"."""
        words = list(words)
        for at in range(len(words) - 2, 0, -1):
            if words[at].text not in self._genitives or not words[at - 1].is_content:
                continue
            first = at + 1 + (words[at + 1].text in self._determiners)
            end = first + _content_run(words[first : first + _MAX_PHRASE])
            head = at - _content_run(reversed(words[max(at - _MAX_PHRASE, 0) : at]))
            if head == 0 or words[head - 1].text not in self._determiners:
                head = at - 1  # with no determiner to bound it, the run may hold the verb
            if first < end:
                # The genitive becomes noise and stays, so that no other word changes its index.
                spent = [word._replace(is_noise=True, is_content=False) for word in words[at:first]]
                words[head:end] = [*words[first:end], *words[head:at], *spent]
        return words

    def _negation_before_subject(self, words: list[_Word]) -> list[_Word]:
        """Turn "why is my card not working" into "why is not my card working"."""
        subject = 1 + (words[1].text in self._auxiliaries)
        at = subject + _content_run(words[subject:])
        if at < len(words) and words[at].text in self._negations:
            return [*words[:subject], words[at], *words[subject:at], *words[at + 1 :]]
        return words

    def _sort_directions(self, words: list[_Word]) -> list[_Word]:
        """Turn "to checking from savings" into "from savings to checking"."""
        phrases: list[list[_Word]] = []
        for word in words:
            if phrases and word.is_content:
                phrases[-1].append(word)
            else:
                phrases.append([word])
        result: list[_Word] = []
        for movable, run in groupby(phrases, self._is_direction):
            for phrase in sorted(run, key=lambda p: p[0].text) if movable else run:
                result += phrase
        return result

    def _is_direction(self, phrase: list[_Word]) -> bool:
        return len(phrase) > 1 and phrase[0].text in self._directions


def _content_run(words: Iterable[_Word]) -> int:
    """How many content words there are before the first other word."""
    count = 0
    for word in words:
        if not word.is_content:
            break
        count += 1
    return count


def _particle_after_verb(words: list[_Word]) -> list[_Word]:
    """Turn "turn alerts off" into "turn off alerts"."""
    after_verb = len(words) - _content_run(reversed(words[:-1]))
    return (
        [*words[:after_verb], words[-1], *words[after_verb:-1]]
        if after_verb < len(words)
        else words
    )


def _pair_characters(terms: list[str]) -> list[str]:
    """Stand in for word segmentation with overlapping pairs of characters."""
    paired: list[str] = []
    for unspaced, group in groupby(terms, is_unspaced):
        run = list(group)
        if not unspaced or len(run) == 1:
            paired += run
            continue
        for character, following in pairwise([*run, ""]):
            if is_ideograph(character):
                paired.append(character)
            if following:
                paired.append(character + following)
    return paired


def _word_set(entries: Iterable[str], split: Callable[[str], list[str]]) -> frozenset[str]:
    words = set()
    for entry in entries:
        found = [entry] if entry.startswith("<") and entry.endswith(">") else split(entry)
        if len(found) > 1:
            raise InvalidInputError(
                f"{entry!r} is in a list of single words, but reads as {found}. To drop or change "
                "a phrase, put it in paraphrases."
            )
        words.update(found)
    return frozenset(words)
