"""The rule set: everything that decides how a project's text is reduced, as editable data.

Rule sets are stored as JSON and must open in every later release. So a field is never renamed or
removed, and a new field's default leaves the behaviour of older rule sets as it was.
"""

import hashlib
import json
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_ENTRIES = 20_000
MAX_PATTERNS = 200
MAX_GRAMMARS = 200
MAX_GRAMMAR_CHARACTERS = 2_000_000

Phrase = Annotated[str, Field(min_length=1, max_length=200)]
Phrases = Annotated[tuple[Phrase, ...], Field(max_length=MAX_ENTRIES)]
Pattern = Annotated[str, Field(min_length=1, max_length=2_000)]
ValueFormat = Literal["text", "number", "money", "date", "time", "email"]
EncoderName = Annotated[
    str,
    Field(
        pattern=r"^(auto|english|multilingual|[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*)$",
        max_length=200,
        description="The sentence encoder: auto (by the language), english, multilingual, or a "
        "sentence-transformers model on Hugging Face, as owner/name.",
    ),
]
WordOrder = Literal["strict", "flexible", "ignored"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class PhraseRule(_Frozen):
    """Maps many phrases to one, or to nothing."""

    phrases: Phrases = Field(
        min_length=1, description="Whole words to find, whatever their case and punctuation."
    )
    to: str = Field("", max_length=200, description="The words to put there; empty deletes.")


class PatternRule(_Frozen):
    """Replaces whatever a regular expression matches."""

    pattern: Pattern = Field(description="RE2 syntax, matched without regard to case.")
    to: str = Field(
        "", max_length=200, description=r"The text to put there; \1 to \9 stand for groups."
    )


PhraseRules = Annotated[tuple[PhraseRule, ...], Field(max_length=MAX_ENTRIES)]


class Grammar(_Frozen):
    """One kind of entity."""

    name: str = Field(
        pattern=r"^\w[\w.-]*$",
        max_length=64,
        description="The entity's kind, and the name by which other grammars refer to this one.",
    )
    source: str = Field(
        max_length=MAX_GRAMMAR_CHARACTERS, description="The grammar, in W3C SRGS 1.0 ABNF."
    )
    value_format: ValueFormat = Field("text", description="How a match's tags become its value.")


class WordClasses(_Frozen):
    """What the family key knows of a language's grammar. Every entry is one word."""

    courtesies: Phrases = Field((), description="Noise that may come before a question: hello.")
    determiners: Phrases = Field((), description="Noise that opens a noun phrase: the, my.")
    auxiliaries: Phrases = Field((), description="Words that make a question by coming first.")
    function_words: Phrases = Field(
        (), description="Words that count, and that nothing is moved across: never, unless."
    )
    directions: Phrases = Field((), description="Words whose phrases may swap: from A, to B.")
    genitives: Phrases = Field((), description="Words like 'of': status of claim is claim status.")
    particles: Phrases = Field((), description="Words that may follow verb or object: turn off.")
    negations: Phrases = Field((), description="Words that may come before or after a subject.")
    question_words: Phrases = Field((), description="Words like 'why' that may come first or last.")
    time_words: Phrases = Field(
        (), description="Words, or entities written as <date>, that may come first or last."
    )


class RuleSet(_Frozen):
    """A complete, immutable snapshot of a project's rules, in the order in which they apply."""

    language: str = Field(
        "en", min_length=2, max_length=35, description="A language code; it picks the stemmer."
    )
    markup: tuple[Pattern, ...] = Field(
        (),
        max_length=MAX_PATTERNS,
        description="Patterns for transcription markup, which the sentence encoder never sees.",
    )
    patterns: tuple[PatternRule, ...] = Field(
        (), max_length=MAX_PATTERNS, description="Replacements by regular expression, in turn."
    )
    fillers: Phrases = Field((), description="Hesitations, which the sentence encoder never sees.")
    spellings: PhraseRules = Field((), description="Contractions and other variant spellings.")
    replacements: PhraseRules = Field((), description="Acronyms and other literal mappings.")
    synonyms: PhraseRules = Field((), description="Different words to treat as the same.")
    grammars: tuple[Grammar, ...] = Field(
        (),
        max_length=MAX_GRAMMARS,
        description="Entity grammars. The longest match wins, and of equals the later grammar.",
    )
    paraphrases: PhraseRules = Field(
        (), description="Mappings for terms and families only, which leave the tokens alone."
    )
    noise_words: Phrases = Field((), description="Single words left out of terms and families.")
    unstemmed_words: Phrases = Field((), description="Single words that are their own stem.")
    inflections: Phrases | None = Field(
        None,
        description="The only endings by which clones may differ; null for all that the stemmer "
        "removes.",
    )
    word_classes: WordClasses = Field(
        default_factory=WordClasses, description="Word lists for the family key."
    )
    word_order: WordOrder = Field(
        "strict",
        description="Clones have their words in the same order (strict), in orders that mean the "
        "same (flexible), or in any order and number, as in the paper (ignored).",
    )
    encoder: EncoderName = "auto"

    @model_validator(mode="after")
    def _check_totals(self) -> Self:
        for name, count in Counter(grammar.name for grammar in self.grammars).items():
            if count > 1:
                raise ValueError(f"{count} grammars are named {name!r}; rename or merge them")
        if sum(len(grammar.source) for grammar in self.grammars) > MAX_GRAMMAR_CHARACTERS:
            raise ValueError(f"the grammars hold over {MAX_GRAMMAR_CHARACTERS:,} characters")
        for rules in (self.spellings, self.replacements, self.synonyms, self.paraphrases):
            if sum(len(rule.phrases) for rule in rules) > MAX_ENTRIES:
                raise ValueError(f"a list of mappings holds over {MAX_ENTRIES:,} phrases")
        return self

    @property
    def digest(self) -> str:
        """The content's SHA-256, in hex. Defaults are left out, so new fields do not change it."""
        content = self.model_dump(mode="json", exclude_defaults=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
