"""Starts a local parser: SRGS grammars that list the phrases which annotated spans cover."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from sayso_core.annotations import Span
from sayso_core.errors import TooLargeError
from sayso_core.rules import MAX_GRAMMAR_CHARACTERS, MAX_GRAMMARS, Grammar, RuleSet
from sayso_sct.annotations import Annotated

# Two roles take one kind of phrase if this share of the rarer one's spans could be the other's.
SHARED_PHRASES = 0.5
# A kind with this many different numerals probably takes any.
OPEN_NUMERALS = 4
# A grammar that cuts across more than this share of the spans that it touches is in the way.
CROSSING = 0.1

RolesAndPhrases = Sequence[tuple[str, str]]

_OPENING = "#ABNF 1.0 UTF-8;\n// Started from annotated spans.\nroot $phrase;\n\n$phrase = "
_OR = "\n  | "
_NUMERAL = re.compile(r"[0-9]+")


def with_span_grammars(rules: RuleSet, examples: Sequence[Annotated]) -> RuleSet:
    """`rules`, with grammars added or extended so that local parsing finds the examples' spans.

    The examples are as `rules` parsed them, and must be parsed again afterwards. Spans that are
    found already are left to their grammars, so a second call adds only what is new. A grammar that
    divides the text otherwise than the spans do is removed, unless another refers to it or it was
    started from spans.

    Each kind of phrase gets one grammar. The kind of `origin.city` is `city`, and roles without a
    dot are of one kind if they share most of their phrases. A phrase is listed under the kind that
    it has most often.
    """
    crossing = _crossing_kinds(examples) - {g.name for g in rules.grammars if _is_listing(g)}
    needed = "".join(g.source for g in rules.grammars if g.name not in crossing)
    kept = [g for g in rules.grammars if g.name not in crossing or _is_referred_to(g.name, needed)]
    names = {grammar.name for grammar in kept}
    phrases, missed = [], []
    for example in examples:
        found = {(p.start, p.end) for p in example.sentence.phrases if p.kind in names}
        for span in example.spans or ():
            phrases.append((span.role, _phrase(example.sentence.text, span)))
            if (span.start, span.end) not in found:
                missed.append(phrases[-1])
    return rules.model_copy(update={"grammars": tuple(_extended(kept, missed, _kinds(phrases)))})


def _phrase(text: str, span: Span) -> str:
    return " ".join(text[span.start : span.end].replace('"', " ").lower().split())


def _extended(
    grammars: Sequence[Grammar], phrases: RolesAndPhrases, kinds: Mapping[str, str]
) -> list[Grammar]:
    sources = {grammar.name: grammar.source for grammar in grammars}
    closed = {grammar.name for grammar in grammars if not _is_listing(grammar)}
    for kind, choices in _choices_by_kind(phrases, kinds).items():
        name = _free_name(kind, closed)
        listed = sources.get(name, "").removeprefix(_OPENING)
        if new := sorted(choices.difference(listed.removesuffix(";\n").split(_OR))):
            sources[name] = _OPENING + _OR.join(new) + (_OR + listed if listed else ";\n")
    if len(sources) > MAX_GRAMMARS or sum(map(len, sources.values())) > MAX_GRAMMAR_CHARACTERS:
        raise _too_large()
    formats = {grammar.name: grammar.value_format for grammar in grammars}
    return [
        Grammar(name=n, source=s, value_format=formats.get(n, "text")) for n, s in sources.items()
    ]


def _choices_by_kind(phrases: RolesAndPhrases, kinds: Mapping[str, str]) -> dict[str, set[str]]:
    """Kinds with open numerals come first, so that they lose a tie to a phrase that is listed."""
    counts = Counter((kinds[role], phrase) for role, phrase in phrases)
    numerals: defaultdict[str, set[str]] = defaultdict(set)
    owner: dict[str, str] = {}
    for (kind, phrase), _ in counts.most_common():
        numerals[kind].update(_NUMERAL.findall(phrase))
        owner.setdefault(phrase, kind)
    closed = {kind for kind in numerals if len(numerals[kind]) < OPEN_NUMERALS}
    choices = {kind: set[str]() for kind in sorted(numerals, key=lambda k: (k in closed, k))}
    for phrase, kind in owner.items():
        if words := [_written(word, kind not in closed) for word in phrase.split()]:
            choices[kind].add(" ".join(words))
    return choices


def _kinds(phrases: RolesAndPhrases) -> dict[str, str]:
    by_role: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for role, phrase in phrases:
        by_role[role][phrase] += 1
    if len(by_role) > 5 * MAX_GRAMMARS:
        raise _too_large()
    kinds = {role: role.rpartition(".")[2] for role in by_role}
    dotted = {kind for role, kind in kinds.items() if role != kind}
    plain = sorted(role for role, kind in kinds.items() if kind not in dotted)
    alike = DisjointSet(plain)
    for one, other in combinations(plain, 2):
        smaller, larger = sorted((by_role[one], by_role[other]), key=Counter.total)
        if sum(smaller[p] for p in smaller if p in larger) >= SHARED_PHRASES * smaller.total():
            alike.merge(one, other)
    for roles in alike.subsets():
        kinds |= dict.fromkeys(roles, "-".join(sorted(roles)))
    return kinds


def _written(word: str, open_numerals: bool) -> str:
    if open_numerals and _NUMERAL.fullmatch(word):
        return "$<builtin:digits>"
    return word if word.isalnum() else f'"{word}"'


def _is_listing(grammar: Grammar) -> bool:
    """Whether it was started from spans, and so can take more phrases at the head of its list."""
    return grammar.source.startswith(_OPENING)


def _free_name(kind: str, taken: Collection[str]) -> str:
    name = base = re.sub(r"[^\w-]+", "_", kind).lstrip("-")[:56] or "phrase"
    number = 1
    while name in taken:
        number += 1
        name = f"{base}_{number}"
    return name


def _crossing_kinds(examples: Sequence[Annotated]) -> set[str]:
    """The kinds of phrase that often reach beyond a span, and would win by being longer."""
    touching, crossing = Counter[str](), Counter[str]()
    for example in examples:
        for phrase in example.sentence.phrases:
            for span in example.spans or ():
                if phrase.kind and span.start < phrase.end and phrase.start < span.end:
                    touching[phrase.kind] += 1
                    crossing[phrase.kind] += phrase.start < span.start or span.end < phrase.end
    return {kind for kind in touching if crossing[kind] > CROSSING * touching[kind]}


def _is_referred_to(name: str, source: str) -> bool:
    return re.search(rf"\$<(?:[^<>\s]*/)?{re.escape(name)}(?:\.\w+)?[#>]", source) is not None


def _too_large() -> TooLargeError:
    return TooLargeError(
        f"The spans need over {MAX_GRAMMARS} grammars or {MAX_GRAMMAR_CHARACTERS:,} characters. "
        "Name roles for their kind of phrase, as in origin.city, and leave free text unmarked."
    )
