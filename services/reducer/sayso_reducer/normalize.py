"""Text normalisation (section II.A of Begeja et al.).

Each step records its edits. Offsets are worked out from that record, and only when asked for.
"""

import re
from dataclasses import dataclass

from sayso_core.rules import PhraseRule, RuleSet
from sayso_reducer.languages import base_language
from sayso_reducer.patterns import Change, Substitution, trace_back
from sayso_reducer.phrases import Edit, PhraseTable, apply_edits
from sayso_reducer.tokens import Span, Tokenizer

# Half of a surrogate pair, as JSON can carry, has no UTF-8 form for RE2 or the stemmer to read.
_SURROGATE = re.compile("[\ud800-\udfff]")
_PAUSE = re.compile(r"[,.…]*")


@dataclass(slots=True)
class Normalized:
    """A text's normalised words, and the record of how they were made."""

    original: str
    rewritten: str  # after markup and patterns
    changes: list[tuple[int, list[Change]]]  # for each substitution that matched, with its index
    edits: list[list[Edit]]  # for each phrase table
    words: list[str]


class Normalizer:
    """Applies markup, patterns, fillers and spellings, replacements and synonyms, in that order."""

    def __init__(self, rules: RuleSet) -> None:
        self._tokenizer = Tokenizer(base_language(rules.language))
        self._substitutions: list[Substitution] = []
        self._tables: list[PhraseTable] = []
        fillers = [PhraseRule(phrases=rules.fillers)] if rules.fillers else []
        # A table's phrases pass through the tables before it, so "can't pay" finds "cannot pay".
        for where, phrase_rules in (
            ("fillers or spellings", (*fillers, *rules.spellings)),
            ("replacements", rules.replacements),
            ("synonyms", rules.synonyms),
        ):
            if phrase_rules:
                self._tables.append(PhraseTable(where, phrase_rules, self.split))
        self._has_fillers = bool(fillers)
        self._markup_count = len(rules.markup)
        self._substitutions += [Substitution("markup", pattern, " ") for pattern in rules.markup]
        self._substitutions += [Substitution("patterns", r.pattern, r.to) for r in rules.patterns]

    def normalize(self, text: str) -> Normalized:
        """Normalise `text`, in time linear in its length."""
        original = text = text if text.isascii() else _SURROGATE.sub("\ufffd", text)
        history = []
        for index, substitution in enumerate(self._substitutions):
            text, changes = substitution.apply(text, len(original))
            if changes:
                history.append((index, changes))
        words = self._tokenizer.words(text)
        all_edits = []
        for table in self._tables:
            edits = table.find(words)
            all_edits.append(edits)
            words = apply_edits(words, edits)
        return Normalized(original, text, history, all_edits, words)

    def split(self, text: str) -> list[str]:
        """The normalised words of a phrase in a rule or grammar."""
        return self.normalize(text).words

    def spans(self, text: Normalized) -> list[Span]:
        """Where each word lies in the original. The words of one replacement share its span."""
        spans = self._tokenizer.spans(text.rewritten)
        for edits in text.edits:
            before, spans, done = spans, [], 0
            for start, end, words in edits:
                spans += before[done:start]
                spans += [(before[start][0], before[end - 1][1])] * len(words)
                done = end
            spans += before[done:]
        return _in_original(spans, text.changes)

    def spoken_text(self, text: Normalized) -> str:
        """The original wording without markup and fillers, or the original if that is all."""
        cuts: list[Span] = []
        for step, (index, changes) in enumerate(text.changes):
            if index < self._markup_count:
                cuts += _in_original([change.old for change in changes], text.changes[:step])
        if self._has_fillers and text.edits[0]:
            cuts += self._filler_spans(text)
        if not cuts:
            return " ".join(text.original.split()) or text.original
        pieces, done = [], 0
        for start, end in sorted(cuts):
            pieces.append(text.original[done:start])
            done = max(done, end)
        spoken = " ".join(" ".join([*pieces, text.original[done:]]).split())
        return spoken if self._tokenizer.words(spoken) else text.original

    def _filler_spans(self, text: Normalized) -> list[Span]:
        fillers = [edit for edit in text.edits[0] if not edit.words]
        if not fillers:
            return []
        tokens = self._tokenizer.spans(text.rewritten)
        spans = []
        for start, end, _ in fillers:
            pause = _PAUSE.match(text.rewritten, tokens[end - 1][1])
            assert pause is not None
            spans.append((tokens[start][0], pause.end()))
        return _in_original(spans, text.changes)


def _in_original(spans: list[Span], history: list[tuple[int, list[Change]]]) -> list[Span]:
    for _, changes in reversed(history):
        spans = trace_back(spans, changes)
    return spans
