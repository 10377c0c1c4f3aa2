"""Questions and known structures as people read them, and the symbols that a structure matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from sayso_sct.matching import ANYWHERE, GAP_AFTER, GAP_BEFORE
from sayso_sct.sentence import TARGET, term_regex, terms_of

Terms = tuple[str, ...]
# Each element is the terms of which a symbol must have one, or empty for a gap.
Structure = tuple[Terms, ...]

FORM_NAMES = ("w", "w+", "+w", "+w+", "anywhere")


@dataclass(frozen=True, slots=True)
class Question:
    """Whether one of `terms` can replace the gap that is element number `gap`, or is anywhere."""

    form: int
    gap: int
    terms: Terms

    def after_yes(self, known: Structure) -> Structure:
        if self.form == ANYWHERE:
            return known
        before = ((),) if self.form & GAP_BEFORE else ()
        after = ((),) if self.form & GAP_AFTER else ()
        return (*known[: self.gap], *before, self.terms, *after, *known[self.gap + 1 :])

    def wording(self, known: Structure) -> str:
        """`has {lost | stolen}`, or `matches + from <city> +`."""
        if self.form == ANYWHERE:
            return f"has {_element_wording(self.terms)}"
        return "matches " + " ".join(map(_element_wording, self.after_yes(known)))


def first_structure(has_target: bool) -> Structure:
    return ((), (TARGET,), ()) if has_target else ((),)


def places(structure: Structure, symbols: Sequence[str]) -> list[int]:
    """Where a sentence that matches has the structure's terms: as far left as they can be."""
    terms = [set(terms_of(symbol)) for symbol in symbols]
    found: list[int] = []
    blocks = _blocks(structure)
    for number, (follows_gap, block) in enumerate(blocks):
        start = (found[-1] + 1 if found else 0) + follows_gap
        if number == len(blocks) - 1 and structure[-1]:
            start = len(symbols) - len(block)
        while any(terms[start + at].isdisjoint(element) for at, element in enumerate(block)):
            start += 1
        found += range(start, start + len(block))
    return found


def regex(structure: Structure, anywhere: Sequence[Terms]) -> str:
    """For `re.match` on symbols that are each followed by a space. It takes linear time."""
    parts = ["^", *(rf"(?=(?:\S+ )*?{_element_regex(terms)})" for terms in anywhere)]
    blocks = _blocks(structure)
    for number, (follows_gap, block) in enumerate(blocks):
        part = r"(?:\S+ )+?" * follows_gap + "".join(map(_element_regex, block))
        if number == len(blocks) - 1:
            parts.append(part + ("$" if structure[-1] else r"\S"))
        else:
            # The leftmost place leaves the most room for the rest, so no other need be tried.
            parts.append(f"(?>{part})" if follows_gap else part)
    return "".join(parts)


def _blocks(structure: Structure) -> list[tuple[bool, Structure]]:
    """Each run of elements without a gap, and whether a gap comes before it."""
    runs = enumerate(groupby(structure, key=bool))
    return [(number > 0, tuple(run)) for number, (is_block, run) in runs if is_block]


def _element_wording(terms: Terms) -> str:
    if len(terms) > 1:
        return "{" + " | ".join(terms) + "}"
    return terms[0] if terms else "+"


def _element_regex(terms: Terms) -> str:
    choices = "|".join(map(term_regex, terms))
    return f"(?>(?:{choices}) )" if len(terms) > 1 else f"{choices} "
