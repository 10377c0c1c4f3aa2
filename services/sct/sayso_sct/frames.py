"""The matcher's reply, and how a sentence's constraints are combined by AND and OR."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from sayso_sct.sentence import Sentence


@dataclass(frozen=True, slots=True)
class Constraint:
    """A parsed phrase with its role. The span is in the sentence that it came from."""

    role: str
    kind: str
    value: str
    text: str
    start: int
    end: int
    inherited: bool = False


@dataclass(frozen=True, slots=True)
class Clause:
    """Holds if all the constraints of any one option hold. Most have one option of one."""

    options: tuple[tuple[Constraint, ...], ...]

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(constraint for option in self.options for constraint in option)

    def __str__(self) -> str:
        options = [" AND ".join(f"{c.role}={c.value}" for c in option) for option in self.options]
        return options[0] if len(options) == 1 else f"({' OR '.join(options)})"


@dataclass(frozen=True, slots=True)
class Frame:
    """What to display, and clauses that must all hold. Both are empty if there is `no_answer`."""

    attributes: tuple[str, ...] = ()
    clauses: tuple[Clause, ...] = ()
    no_answer: str | None = None  # the reason
    dependent: bool = False  # the sentence is of class D
    hypothesis: int = 0  # its place in the N-best list

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(constraint for clause in self.clauses for constraint in clause.constraints)

    def __str__(self) -> str:
        if self.no_answer is not None:
            return f"NO ANSWER: {self.no_answer}"
        where = " AND ".join(map(str, self.clauses))
        return f"{', '.join(self.attributes)}{where and ' WHERE '}{where}".strip()


def combine(
    sentence: Sentence, found: Mapping[int, Constraint], or_words: Collection[str]
) -> tuple[Clause, ...]:
    """Clauses from the constraints at some of a sentence's places, in order.

    After an or-word, the constraints that repeat earlier roles are the alternative to those: "on
    May 3 or June 4". A new role is the alternative to the constraint just before the or-word.
    """
    joiners = {word.casefold() for word in or_words}
    ors = {at for at, phrase in enumerate(sentence.phrases) if phrase.value in joiners}
    places = [at for at in found if at not in ors]
    after_or = {b for a, b in pairwise(places) if not ors.isdisjoint(range(a, b))}
    clauses: list[Clause] = []
    latest: dict[str, int] = {}  # by role, the last clause that has it
    index = 0
    while index < len(places):
        first = found[places[index]]
        option, start = {first.role: first}, len(clauses)
        if places[index] in after_or and first.role in latest:
            start = latest[first.role]
            while index + 1 < len(places) and places[index + 1] not in after_or:
                following = found[places[index + 1]]
                if following.role in option or latest.get(following.role, -1) < start:
                    break
                option[following.role], index = following, index + 1
        elif places[index] in after_or and places[index - 1] + 1 in ors:
            start -= 1
        start = _join(clauses, start, option)
        latest = {role: at for role, at in latest.items() if at < start}
        latest |= {c.role: at for at in range(start, len(clauses)) for c in clauses[at].constraints}
        index += 1
    return tuple(clauses)


def _join(clauses: list[Clause], start: int, option: Mapping[str, Constraint]) -> int:
    """Add `option` as the alternative to the clauses from `start` on, and say where they differ."""
    rivals = clauses[start:]
    if len(rivals) > 1:
        # "From Oslo to Rome or from Bern": Rome holds either way.
        shared = [c for c in rivals if not any(each.role in option for each in c.constraints)]
        clauses[start:] = shared
        rivals = [clause for clause in rivals if clause not in shared]
    else:
        del clauses[start:]
        # "Oslo, Bern or Rome" is one list.
        while rivals and clauses and _roles(clauses[-1]) == _roles(rivals[0]) == option.keys():
            rivals, start = [Clause(clauses.pop().options + rivals[0].options)], start - 1
    if all(len(clause.options) == 1 for clause in rivals) and len(rivals) > 1:
        options: tuple[tuple[Constraint, ...], ...]
        options = (tuple(c for clause in rivals for c in clause.constraints),)
    else:
        clauses += rivals[:-1]
        options = rivals[-1].options if rivals else ()
    clauses.append(Clause((*options, tuple(option.values()))))
    return start


def _roles(clause: Clause) -> set[str]:
    return {constraint.role for constraint in clause.constraints}
