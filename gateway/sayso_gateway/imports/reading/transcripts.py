"""Split a cell such as "Agent: Hello. Customer: Hi." into turns."""

import re
from collections import Counter
from typing import NamedTuple

from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.speakers import AGENT_WORDS, CUSTOMER_WORDS, Side, side_of

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?: ?[AaPp][Mm])?Z?"
_MOMENT = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{_CLOCK}"
_BRACKETED = r"[\[(] ?\d[^\[\]()\n]{0,40}[\])]"
_BEFORE = rf"(?:{_BRACKETED}|{_MOMENT})[ \t]{{0,4}}(?:[-–|] )?"
_AFTER = rf"(?: ?[\[(][^\[\]()\n]{{1,40}}[\])]| {_MOMENT})? ?[:：](?!//)"
_NAME = r"[^\W\d_][\w'.-]{0,24}(?: [\w'.#-]{1,24}){0,2}?"
_ANONYMOUS = r"(?:speaker|spk|channel|participant|person)[ _]?(?:\d{1,2}|[a-z])"
_ROLE = "|".join(sorted(CUSTOMER_WORDS | AGENT_WORDS))
_QUALIFIER = r"(?:customer service|customer|virtual|live|human|support|end)[ _-]"

_AT_LINE_START = re.compile(
    rf"(?:^|(?<=\r))[ \t]{{0,8}}(?P<time>{_BEFORE})?(?P<name>{_NAME})(?P<aside>{_AFTER})",
    re.MULTILINE,
)
_IS_ANONYMOUS = re.compile(_ANONYMOUS, re.IGNORECASE)
_IS_ROLE = re.compile(
    rf"(?i:(?:{_QUALIFIER})?(?:{_ROLE}|customer service))(?:[ _-]?#?\d+| (?P<person>[A-Z][a-z]+))?"
)
# After a role word these make a field of a form, such as "Customer Number:".
_FIELD_WORDS = frozenset(
    ["Name", "Number", "Id", "Type", "Email", "Phone", "Ticket", "Error", "Code", "Reference"]
)


class Turn(NamedTuple):
    """`speaker` is None for whatever comes before the first prefix."""

    speaker: str | None
    text: str


class TurnSplitter:
    """Finds speakers' prefixes, among them those that the user declared as the customer's."""

    def __init__(self, customer: list[str] | None) -> None:
        self._declared = {names.fold(name) for name in customer or ()} - {""}
        known = [rf"(?:{_QUALIFIER})?(?:{_ROLE})(?:[ _]?\d{{1,2}})?", _ANONYMOUS]
        known += map(re.escape, sorted(self._declared))
        self._anywhere = re.compile(
            rf"(?<![^\s|;.?!>])(?:[|;] ?)?(?:{_BEFORE})?(?P<name>{'|'.join(known)}){_AFTER}",
            re.IGNORECASE,
        )

    def split(self, cell: str) -> list[Turn]:
        """The turns of a cell, or no turns if it does not read as a transcript."""
        if ":" not in cell and "：" not in cell:
            return []
        prefixes = self._line_prefixes(cell)
        if len(prefixes) < 2:
            prefixes = self._inline_prefixes(cell, prefixes)
        if not prefixes:
            return []
        preamble = cell[: prefixes[0].start()].strip()
        if preamble and len({prefix["name"] for prefix in prefixes}) < 2:
            return []
        ends = [prefix.start() for prefix in prefixes[1:]] + [len(cell)]
        turns = [
            Turn(prefix["name"], cell[prefix.end() : end].strip().removesuffix(" |"))
            for prefix, end in zip(prefixes, ends, strict=True)
        ]
        return [Turn(None, preamble), *turns] if preamble else turns

    def is_known(self, name: str) -> bool:
        """Whether a name before a colon is a speaker's on its own evidence."""
        if role := _IS_ROLE.fullmatch(name):
            return role["person"] not in _FIELD_WORDS
        return names.fold(name) in self._declared or _IS_ANONYMOUS.fullmatch(name) is not None

    def _line_prefixes(self, cell: str) -> list[re.Match[str]]:
        """Prefixes that begin a line. "Order number: 12" within a turn is not one."""
        found = list(_AT_LINE_START.finditer(cell))
        counts = Counter(prefix["name"] for prefix in found)
        known = {name for name in counts if self.is_known(name)}
        people = {name for name in counts.keys() - known if name == name.title() or name.isupper()}
        sides = set(map(side_of, known))
        if {Side.CUSTOMER, Side.AGENT} <= sides or not known:
            returning = {name for name in people if counts[name] > 1}
            if known:
                people = returning
            elif not returning or len(people) < 2:
                people = set()
        return [
            prefix
            for prefix in found
            if prefix["name"] in known
            or prefix["name"] in people
            or (known and (prefix["time"] or side_of(prefix["aside"])))
        ]

    def _inline_prefixes(self, cell: str, leading: list[re.Match[str]]) -> list[re.Match[str]]:
        """Prefixes within a line. Their case sets them apart from "I told the agent: no"."""
        start = leading[0].end() if leading else 0
        found = [*leading, *self._anywhere.finditer(cell, start)]
        if found and not leading and not found[0]["name"][0].isupper():
            return []
        if found and found[0]["name"][0].isupper():
            return [prefix for prefix in found if prefix["name"][0].isupper()]
        return found
