"""Split a cell such as "Agent: Hello. Customer: Hi." into turns."""

import re
from collections import Counter
from typing import NamedTuple

from sayso_core.forgetting import forgetful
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
        declared = [f"(?i:{re.escape(name)})" for name in sorted(self._declared)]
        role = rf"(?i:(?:{_ROLE})(?:[ _]?\d{{1,2}})?|{_ANONYMOUS})"
        self._lower_case = _within_line([role, *declared])
        self._capitalised = _within_line(
            [
                rf"(?=[A-Z])(?i:{_QUALIFIER})?(?=[A-Z]){role}",
                rf"(?:Agent|Customer) (?!{role}\b)[A-Z][a-z]{{1,24}}",
                *declared,
                r"[A-Z]\w{0,24}",
            ]
        )

    def split(self, cell: str) -> list[Turn]:
        """The turns of a cell, or no turns if it does not read as a transcript."""
        if ":" not in cell and "：" not in cell:
            return []
        prefixes = self._line_prefixes(cell)
        if len(prefixes) < 2:
            prefixes = self._inline_prefixes(cell, prefixes)
        else:
            prefixes = self._with_run_on_prefixes(cell, prefixes)
        if not prefixes:
            return []
        preamble = cell[: prefixes[0].start()].strip()
        if preamble and len({prefix["name"] for prefix in prefixes}) < 2:
            return []
        # Unless the transcript has timestamps, "7:30" before a prefix is the end of a turn.
        timed = prefixes[0]["time"] is not None
        ends = [p.start("name") if p["time"] and not timed else p.start() for p in prefixes[1:]]
        ends.append(len(cell))
        turns = [
            Turn(prefix["name"], cell[prefix.end() : end].strip())
            for prefix, end in zip(prefixes, ends, strict=True)
        ]
        return [Turn(None, preamble), *turns] if preamble else turns

    def is_known(self, name: str) -> bool:
        """Whether a name before a colon is a speaker's on its own evidence."""
        return _is_role(name) or names.fold(name) in self._declared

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

    def _with_run_on_prefixes(self, cell: str, found: list[re.Match[str]]) -> list[re.Match[str]]:
        """Add the prefixes of the same speakers where a line break was left out."""
        speakers = {prefix["name"] for prefix in found}
        if cell.count(":") == len(found):
            return found
        prefixes = []
        for prefix, end in zip(found, [*(p.start() for p in found[1:]), len(cell)], strict=True):
            within = self._capitalised.finditer(cell, prefix.end(), end)
            prefixes += [prefix, *(p for p in within if p["name"] in speakers)]
        return prefixes

    def _inline_prefixes(self, cell: str, leading: list[re.Match[str]]) -> list[re.Match[str]]:
        """Prefixes within a line. Their case sets them apart from "I told the agent: no"."""
        opening = _AT_LINE_START.match(cell)
        if opening and not leading and cell.count(opening["name"] + ":") > 1:
            leading = [opening]
        first = leading[0]["name"] if leading else ""
        pattern = self._lower_case if first[:1].islower() else self._capitalised
        found = pattern.finditer(cell, leading[0].end() if leading else 0)
        return leading + [p for p in found if p["name"] == first or self.is_known(p["name"])]


@forgetful(4096)
def _is_role(name: str) -> bool:
    if role := _IS_ROLE.fullmatch(name):
        return role["person"] not in _FIELD_WORDS
    return _IS_ANONYMOUS.fullmatch(name) is not None


def _within_line(speakers: list[str]) -> re.Pattern[str]:
    name = "|".join(speakers)
    return re.compile(rf"(?<![^\s|;.?!>])(?:[|;] ?)?(?P<time>{_BEFORE})?(?P<name>{name}){_AFTER}")
