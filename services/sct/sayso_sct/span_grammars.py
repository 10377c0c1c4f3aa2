"""Starts a local parser: SRGS grammars that list the phrases which annotated spans cover."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from sayso_core.errors import TooLargeError
from sayso_core.rules import MAX_GRAMMAR_CHARACTERS, MAX_GRAMMARS, Grammar, RuleSet
from sayso_sct.annotations import Annotated, Span

# Two roles take one kind of phrase if this share of each one's spans could be the other's.
SHARED_PHRASES = 0.5
# A kind with this many different numerals probably takes any of the same length.
OPEN_NUMERALS = 4
# A grammar that cuts across more than this share of the spans that it touches is in the way.
CROSSING = 0.1

_NUMERAL = re.compile(r"[0-9]+")


def with_span_grammars(rules: RuleSet, examples: Sequence[Annotated]) -> RuleSet:
    """`rules`, with grammars added so that local parsing finds the examples' spans.

    The examples are as `rules` parsed them, and must be parsed again afterwards. Spans that are
    found already are left to their grammars, so a second call adds only what is new. A grammar that
    divides the text otherwise than the spans do is removed, unless another refers to it.
    """
    annotated = [example for example in examples if example.spans]
    crossing = _crossing_kinds(annotated)
    needed = "".join(g.source for g in rules.grammars if g.name not in crossing)
    kept = [g for g in rules.grammars if g.name not in crossing or _is_referred_to(g.name, needed)]
    names = {grammar.name for grammar in kept}
    missed = []
    for example in annotated:
        found = {(p.start, p.end) for p in example.sentence.phrases if p.kind in names}
        spans = [span for span in example.spans or () if (span.start, span.end) not in found]
        missed.append((example.sentence.text, spans))
    grammars = (*kept, *grammars_from_spans(missed, taken=names))
    size = sum(len(grammar.source) for grammar in grammars)
    if len(grammars) > MAX_GRAMMARS or size > MAX_GRAMMAR_CHARACTERS:
        raise _too_large()
    return rules.model_copy(update={"grammars": grammars})


def grammars_from_spans(
    texts: Iterable[tuple[str, Sequence[Span]]], taken: Collection[str] = ()
) -> list[Grammar]:
    """A grammar for each kind of phrase, with a name that is not `taken`.

    The kind of `origin.city` is `city`. Roles without a dot are of one kind if they share most of
    their phrases. A phrase is listed under the kind that it has most often.
    """
    by_role: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, spans in texts:
        for span in spans:
            if phrase := " ".join(text[span.start : span.end].replace('"', " ").lower().split()):
                by_role[span.role][phrase] += 1
    by_kind: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for role, kind in _kinds(by_role).items():
        by_kind[kind].update(by_role[role])
    grammars, listed = [], set[str]()
    names = set(taken)
    # Listed phrases come last, and so win over another kind's open numerals of the same length.
    for kind in sorted(by_kind, key=lambda kind: (not _open_numerals(by_kind[kind]), kind)):
        counts = by_kind[kind]
        own = {p for p in counts if all(counts[p] >= other[p] for other in by_kind.values())}
        if choices := _choices(own - listed, _open_numerals(counts)):
            grammars.append(_grammar(_free_name(kind, names), choices))
            names.add(grammars[-1].name)
            listed |= own
    return grammars


def _kinds(by_role: Mapping[str, Counter[str]]) -> dict[str, str]:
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


def _open_numerals(phrases: Iterable[str]) -> bool:
    return len({n for phrase in phrases for n in _NUMERAL.findall(phrase)}) >= OPEN_NUMERALS


def _choices(phrases: Iterable[str], open_numerals: bool) -> list[str]:
    def written(word: str) -> str:
        if open_numerals and _NUMERAL.fullmatch(word):
            return "$<builtin:digits>"
        return word if word.isalnum() else f'"{word}"'

    return sorted({" ".join(map(written, phrase.split())) for phrase in phrases})


def _grammar(name: str, choices: Sequence[str]) -> Grammar:
    source = "#ABNF 1.0 UTF-8;\nroot $phrase;\n\n$phrase = " + "\n  | ".join(choices) + ";\n"
    if len(source) > MAX_GRAMMAR_CHARACTERS:
        raise _too_large()
    return Grammar(name=name, source=source)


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
