"""One tree as a person reads it: its branches, and the labelled sentences that reach a leaf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sayso_core.errors import NotFoundError
from sayso_core.v1 import sct_pb2 as messages
from sayso_sct.annotations import Annotated
from sayso_sct.export import Titled, outline
from sayso_sct.matcher import Matcher
from sayso_sct.sentence import Phrase, marked
from sayso_sct.tree import Leaf, Router, Tree

EXAMPLES_SHOWN = 20


@dataclass(frozen=True, slots=True)
class _Case:
    """What a tree reads of a sentence. A role tree reads it once for each `target`."""

    example: Annotated
    symbols: tuple[str, ...]
    target: Phrase | None = None


Arrivals = dict[int, list[_Case]]


def branches(titled: Titled) -> Iterator[messages.Branch]:
    leaves = (number for number, node in enumerate(titled.tree.nodes) if isinstance(node, Leaf))
    for line in outline(titled):
        branch = messages.Branch(depth=line.depth, question=line.question)
        if verdict := line.verdict:
            branch.leaf, branch.answer = next(leaves), verdict.answer
            branch.agree, branch.total = verdict.agree, verdict.total
        yield branch


def arrivals(titled: Titled, labelled: Sequence[Annotated], matcher: Matcher | None) -> Arrivals:
    """The first few of the `labelled` sentences to reach each leaf."""
    cases = list(_cases(titled, labelled, matcher))
    leaves = Router([titled.tree]).leaves_in(0, [case.symbols for case in cases]).tolist()
    arrived: Arrivals = {}
    for case, leaf in zip(cases, leaves, strict=True):
        if len(arrived.setdefault(leaf, [])) < EXAMPLES_SHOWN:
            arrived[leaf].append(case)
    return arrived


def rule(tree: Tree, leaf: int, arrived: Arrivals) -> messages.Rule:
    """The way to a leaf, and the sentences that took it."""
    if leaf >= len(tree.nodes) or not isinstance(tree.nodes[leaf], Leaf):
        raise NotFoundError(f"The tree has no leaf {leaf}. Its outline lists them.")
    found = messages.Rule()
    for step in tree.path(leaf):
        found.path.add(question=step.question, answer=step.answer)
    for case in arrived.get(leaf, ()):
        text, phrases = case.example.sentence.text, case.example.sentence.phrases
        shown = found.examples.add(
            text=text, count=case.example.count, types=sorted(case.example.attributes or ())
        )
        words = (
            [case.target]
            if case.target
            else [phrases[at] for at in tree.matched(leaf, case.symbols)]
        )
        for each in words:
            shown.matched.add(text=text[each.start : each.end], start=each.start, end=each.end)
    return found


def _cases(
    titled: Titled, labelled: Sequence[Annotated], matcher: Matcher | None
) -> Iterator[_Case]:
    role_trees = matcher.role_trees if matcher else ()
    kinds = next((roles.kinds for roles in role_trees if roles.tree is titled.tree), None)
    for example in labelled:
        sentence = example.sentence
        if kinds is None:
            if example.attributes is not None or matcher:
                yield _Case(example, sentence.symbols)
        elif example.spans is not None:
            for place, phrase in enumerate(sentence.phrases):
                if phrase.kind in kinds:
                    yield _Case(example, marked(sentence, place, example.attributes or ()), phrase)
