"""The reducer's view of one text: its tokens and entities, and its form at each stage."""

from dataclasses import dataclass

from sayso_core.rules import RuleSet
from sayso_reducer.entities.extractor import Extractor, Found
from sayso_reducer.entities.values import currency_of
from sayso_reducer.family_key import FamilyKeys
from sayso_reducer.normalize import Normalizer
from sayso_reducer.phrases import Edit, apply_edits


@dataclass(frozen=True, slots=True)
class Token:
    """A normalised, unstemmed word, from code point `start` up to `end` of the original text."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Entity:
    """A match of the grammar named `kind`, from code point `start` up to `end` of the original."""

    kind: str
    value: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Analysis:
    """Tokens and entities, each in order. An entity's words are among the tokens too."""

    tokens: tuple[Token, ...]
    entities: tuple[Entity, ...]


@dataclass(frozen=True, slots=True)
class Reduced:
    """A text at each stage of Table I. Texts that are equal at one stage are equal at the next."""

    normalized: str  # give me <number:100> checks
    generalized: str  # give me <number> checks
    family: str  # the clone-family key; compare it, but do not read it
    terms: tuple[str, ...]  # ordered stems without noise words
    to_encode: str  # what the sentence encoder sees


class Analyzer:
    """A compiled rule set, which threads may share. It gets faster as it meets more words.

    A bad pattern or grammar raises InvalidInputError: here if that can be seen beforehand, and
    otherwise on the first text that it would cost too much to finish.
    """

    def __init__(self, rules: RuleSet) -> None:
        self._grammars = rules.grammars
        self._normalizer = Normalizer(rules)
        self._extractor = Extractor(rules.grammars, self._normalizer.split)
        self._keys = FamilyKeys(rules, self._normalizer.split)

    def analyze(self, text: str) -> Analysis:
        """The tokens and entities of `text`, with their offsets. Linear in its length."""
        normalized = self._normalizer.normalize(text)
        spans = self._normalizer.spans(normalized)
        tokens = (Token(word, *span) for word, span in zip(normalized.words, spans, strict=True))
        entities = (
            Entity(self._grammars[grammar].name, value, spans[start][0], spans[end - 1][1])
            for start, end, grammar, value in self._extractor.find(normalized.words)
        )
        return Analysis(tuple(tokens), tuple(entities))

    def reduce(self, text: str) -> Reduced:
        """`text` at each stage of reduction. Linear in its length."""
        record = self._normalizer.normalize(text)
        to_encode = self._normalizer.spoken_text(record)
        words = record.words
        if not words:
            # "?" and "hmm" say little, but not the same thing.
            bare = " ".join(record.original.casefold().split())
            return Reduced(bare, bare, bare, (), to_encode)
        normalized = generalized = " ".join(words)
        if entities := self._extractor.find(words):
            valued = [self._placeholder(entity, entity.value) for entity in entities]
            normalized = " ".join(apply_edits(words, valued))
            words = apply_edits(words, self._generalize(entities))
            generalized = " ".join(words)
        terms, family = self._keys.terms_and_key(words)
        return Reduced(normalized, generalized, family, terms, to_encode)

    def _generalize(self, entities: list[Found]) -> list[Edit]:
        currencies = [
            currency_of(value) if self._grammars[grammar].value_format == "money" else ""
            for _, _, grammar, value in entities
        ]
        # Between two currencies, which is which is the meaning: "€50 instead of £50".
        if len({*currencies, ""}) > 2:
            return list(map(self._placeholder, entities, currencies))
        return [self._placeholder(entity, "") for entity in entities]

    def _placeholder(self, entity: Found, detail: str) -> Edit:
        kind = self._grammars[entity.grammar].name
        return Edit(entity.start, entity.end, (f"<{kind}:{detail}>" if detail else f"<{kind}>",))
