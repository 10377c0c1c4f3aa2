"""Parses the ABNF form of the W3C Speech Recognition Grammar Specification 1.0.

Weights, repeat probabilities, language attachments and metadata guide a recogniser, not a text
matcher. They are checked and dropped.
"""

import re
from itertools import groupby

from sayso_core.errors import InvalidInputError
from sayso_core.rules import Grammar
from sayso_reducer.entities.syntax import (
    Choice,
    Document,
    Expansion,
    Reference,
    Repeat,
    Rule,
    Series,
    Tag,
    Words,
    grammar_error,
)

MAX_NESTING = 50
SPECIAL_RULES = ("NULL", "VOID", "GARBAGE")

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_LANGUAGE = r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*"
_URI = r"<[^<>\s]+>"
_TYPED_URI = rf"{_URI}(?:~{_URI})?"
_STRING = re.compile(r"""  "[^"]*" | '[^']*'  """, re.VERBOSE)

_HEADER = re.compile(r"\ufeff?\s*#ABNF 1\.0(?: [\w.:-]+)?;")
_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_KEYWORD = re.compile(r"(language|mode|root|tag-format|base|lexicon|meta|http-equiv)\b")
_ARGUMENTS = {
    "language": (re.compile(_LANGUAGE), "a language code such as en-US"),
    "mode": (re.compile(r"voice|dtmf"), "voice or dtmf"),
    "tag-format": (re.compile(_URI), "a <URI>"),
    "base": (re.compile(_URI), "a <URI>"),
    "lexicon": (re.compile(_TYPED_URI), "a <URI>"),
}
_IS = re.compile(r"is\b")
_SCOPE = re.compile(r"(public|private)\b")
_RULE_NAME = re.compile(r"\$(\w+)")
_WEIGHT = re.compile(rf"/\s*{_DECIMAL}\s*/")
_ATOM = re.compile(
    rf"""
      (?P<word> [^\s;=|()\[\]<>{{}}"$/!*+?]+ )
    | " (?P<quoted> [^"]+ ) "
    | \$ (?P<rule> \w+ )
    | \$< (?=[^>]) (?P<uri> [^<>\s\#]* ) (?: \#(?P<fragment>\w+) )? > (?:~{_URI})?
    | (?P<bracket> [(\[] )
    """,
    re.VERBOSE,
)
_TAG = re.compile(r"\{!\{(.*?)\}!\}|\{(?!!\{)([^}]*)\}", re.DOTALL)
_ATTACHMENT = re.compile(rf"!{_LANGUAGE}")
_REPEAT = re.compile(rf"<\s*([0-9]{{1,9}})\s*(?:(-)\s*([0-9]{{1,9}})?\s*)?(?:/({_DECIMAL})/\s*)?>")
_HINTS = {
    '"': "a quoted token needs some text and a closing quote",
    "{": "this tag is never closed",
    "<": "a repeat follows its item, and reads <2>, <0-3> or <1->",
    "/": "close a comment with */, write a weight as /2.5/, and quote a literal slash",
    "=": "the rule before may lack its ';'",
    **dict.fromkeys("*+?", "SRGS writes repeats as <0->, <1-> and [ ]; quote a literal symbol"),
}


def parse(grammar: Grammar) -> Document:
    """Parse a grammar in linear time, or raise InvalidInputError with a line and column."""
    return _Parser(grammar).document()


class _Parser:
    """Recursive descent. Between calls, `_at` rests on the next thing that is not a gap."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._source = grammar.source
        self._at = 0

    def document(self) -> Document:
        self._expect(_HEADER, "the header '#ABNF 1.0;'")
        root = self._declarations()
        rules: dict[str, Rule] = {}
        while self._at < len(self._source):
            scope = self._take(_SCOPE)
            at = self._at
            name = self._expect(_RULE_NAME, "a rule such as '$city = Boston | Denver;'")[1]
            if name in rules or name in SPECIAL_RULES:
                raise grammar_error(self._grammar, at, f"${name} is already defined")
            self._expect_mark("=")
            rules[name] = Rule(self._choice(0), scope is not None and scope[1] == "public", at)
            self._expect_mark(";")
        return Document(root, rules)

    def _declarations(self) -> Reference | None:
        root = None
        seen = set()
        while keyword := self._take(_KEYWORD) or self._take(_TAG):
            name = keyword[0]
            if name in seen:
                raise grammar_error(self._grammar, keyword.start(), f"{name} is declared twice")
            if name in ("language", "mode", "root", "tag-format", "base"):
                seen.add(name)
            if name == "root":
                rule = self._expect(_RULE_NAME, "a rule name such as $main")
                root = Reference("", rule[1], rule.start())
            elif name in ("meta", "http-equiv"):
                self._expect(_STRING, "a quoted name")
                self._expect(_IS, "'is'")
                self._expect(_STRING, "a quoted value")
            elif name in _ARGUMENTS:
                self._expect(*_ARGUMENTS[name])
            self._expect_mark(";")
        return root

    def _choice(self, depth: int) -> Expansion:
        items = [self._series(depth)]
        while self._take_mark("|"):
            items.append(self._series(depth))
        return items[0] if len(items) == 1 else Choice(tuple(items))

    def _series(self, depth: int) -> Expansion:
        self._take(_WEIGHT)
        found = []
        while item := self._item(depth):
            found.append(item)
        if not found:
            raise self._unexpected("a word, a $rule or a group")
        items: list[Expansion] = []
        for are_words, run in groupby(found, lambda item: isinstance(item, Words)):
            if are_words:
                items.append(Words(" ".join(w.text for w in run if isinstance(w, Words))))
            else:
                items += run
        return items[0] if len(items) == 1 else Series(tuple(items))

    def _item(self, depth: int) -> Expansion | None:
        item: Expansion
        if atom := self._take(_ATOM):
            if atom["bracket"]:
                item = self._group(atom, depth + 1)
            elif text := atom["word"] or atom["quoted"]:
                item = Words(text)
            else:
                rule = atom["rule"] or atom["fragment"] or ""
                item = Reference(atom["uri"] or "", rule, atom.start())
            self._take(_ATTACHMENT)
        elif tag := self._take(_TAG):
            item = Tag((tag[1] or tag[2] or "").strip())
        else:
            return None
        repeat = self._take(_REPEAT)
        return self._repeated(item, repeat) if repeat else item

    def _group(self, bracket: re.Match[str], depth: int) -> Expansion:
        at = bracket.start()
        if depth > MAX_NESTING:
            problem = f"groups are nested over {MAX_NESTING} deep; move some into rules"
            raise grammar_error(self._grammar, at, problem)
        closing = ")" if bracket[0] == "(" else "]"
        if self._take_mark(closing):
            return Series(())
        inner = self._choice(depth)
        self._expect_mark(closing)
        return inner if closing == ")" else Repeat(inner, 0, 1, at)

    def _repeated(self, item: Expansion, repeat: re.Match[str]) -> Repeat:
        low, dash, high, probability = repeat.groups()
        least = int(low)
        most = int(high) if high else None if dash else least
        if most is not None and most < least:
            raise grammar_error(self._grammar, repeat.start(), f"{repeat[0]} counts backwards")
        if probability and float(probability) > 1:
            raise grammar_error(self._grammar, repeat.start(), "a probability is at most 1")
        return Repeat(item, least, most, repeat.start())

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._source, self._at)
        if match:
            self._move_to(match.end())
        return match

    def _take_mark(self, mark: str) -> bool:
        found = self._source.startswith(mark, self._at)
        if found:
            self._move_to(self._at + 1)
        return found

    def _move_to(self, position: int) -> None:
        gap = _GAP.match(self._source, position)
        self._at = gap.end() if gap else position

    def _expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        if match := self._take(pattern):
            return match
        raise self._unexpected(wanted)

    def _expect_mark(self, mark: str) -> None:
        if not self._take_mark(mark):
            raise self._unexpected(repr(mark))

    def _unexpected(self, wanted: str) -> InvalidInputError:
        ahead = self._source[self._at : self._at + 20].split()
        problem = f"expected {wanted} but found {repr(ahead[0]) if ahead else 'the end'}"
        if ahead and self._at and ahead[0][0] in _HINTS:
            problem += f"; {_HINTS[ahead[0][0]]}"
        return grammar_error(self._grammar, self._at, problem)
