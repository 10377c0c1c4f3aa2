"""Applies metarules: to refuse a frame, and to decide what a dependent sentence inherits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product

from sayso_core.metarules import Metarules
from sayso_sct.frames import Clause, Constraint, Frame


def clash(frame: Frame, rules: Metarules) -> str | None:
    """Why a frame makes no sense, or None. Quadratic in its constraints."""
    for constraint in frame.constraints:
        if attribute := _unsuited(constraint, frame.attributes, rules):
            return f"{_named(constraint)} does not go with the attribute {attribute}"
    for clause in frame.clauses:
        for option in clause.options:
            if reason := _first_clash(combinations(option, 2), rules):
                return reason
    for one, other in combinations(frame.clauses, 2):
        pairs = product(one.options, other.options)
        reasons = [_first_clash(product(*pair), rules) for pair in pairs]
        if all(reasons):
            return reasons[0]
    return None


def inherit(frame: Frame, previous: Frame, rules: Metarules) -> Frame:
    """`frame`, with what it does not override of `previous`.

    It overrides the attributes if it has any, each role that it has or that one of its roles
    excludes, and each role that does not go with its attributes.
    """
    attributes, new = frame.attributes or previous.attributes, frame.constraints

    def stays(old: Constraint) -> bool:
        overridden = any(c.role == old.role or _excluded(c, old, rules) for c in new)
        return not overridden and not _unsuited(old, attributes, rules)

    kept = []
    for clause in previous.clauses:
        options = [tuple(replace(c, inherited=True) for c in o if stays(c)) for o in clause.options]
        # An option with nothing left always holds, and then so does its clause.
        if all(options):
            kept.append(Clause(tuple(options)))
    return replace(frame, attributes=attributes, clauses=(*kept, *frame.clauses))


def _first_clash(pairs: Iterable[tuple[Constraint, Constraint]], rules: Metarules) -> str | None:
    for one, other in pairs:
        if _excluded(one, other, rules):
            return f"{_named(one)} and {_named(other)} cannot both hold"
        same_value = (one.kind, one.value) == (other.kind, other.value)
        if one.role == other.role and not same_value and _among(one.role, rules.single_roles):
            return f'{one.role} can have one value, but is both "{one.text}" and "{other.text}"'
        if same_value and _in_one_group(one, other, rules.distinct_roles):
            return f'{one.role} and {other.role} must differ, but both are "{one.text}"'
    return None


def _unsuited(constraint: Constraint, attributes: Sequence[str], rules: Metarules) -> str | None:
    """The first attribute that a constraint does not go with."""
    clashes = [rule for rule in rules.attribute_clashes if _among(constraint.role, rule.roles)]
    return next((a for a in attributes if any(_among(a, r.attributes) for r in clashes)), None)


def _excluded(one: Constraint, other: Constraint, rules: Metarules) -> bool:
    return _in_one_group(one, other, rules.exclusive_roles)


def _in_one_group(one: Constraint, other: Constraint, groups: Iterable[Sequence[str]]) -> bool:
    """Whether the two roles fall under different names of one group."""
    for group in groups:
        first, second = ({n for n in group if _among(c.role, [n])} for c in (one, other))
        if first and second and first != second:
            return True
    return False


def _among(name: str, patterns: Iterable[str]) -> bool:
    return any(name.startswith(p[:-1]) if p.endswith("*") else name == p for p in patterns)


def _named(constraint: Constraint) -> str:
    return f'{constraint.role} "{constraint.text}"'
