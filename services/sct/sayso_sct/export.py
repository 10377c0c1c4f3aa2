"""Trees as text, as JSON and as ordered regular expressions. `drawing` makes the SVG."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sayso_sct.patterns import FORM_NAMES, Question, regex
from sayso_sct.tree import Leaf, Tree


@dataclass(frozen=True)
class Titled:
    """A tree with what it decides, and a name for each of its classes."""

    title: str
    tree: Tree
    names: Sequence[str]


@dataclass(frozen=True, slots=True)
class Verdict:
    """A leaf's answer. Of the `total` training sentences there, `agree` had it."""

    answer: str
    probability: float
    agree: int
    total: int

    def __str__(self) -> str:
        return f"{' '.join(self.answer.split())} ({self.agree} of {self.total})"


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a tree read as if, elif and else. An else has no question."""

    depth: int  # the yeses above it
    is_first: bool  # of its chain of noes
    question: str | None
    verdict: Verdict | None  # None where more questions follow


def verdicts(titled: Titled) -> dict[int, Verdict]:
    """By leaf, in order."""
    tree, found = titled.tree, {}
    for number, leaf in enumerate(tree.nodes):
        if isinstance(leaf, Leaf):
            [probabilities] = tree.probabilities(np.array([number]))
            best = int(probabilities.argmax())
            agree = dict(zip(leaf.classes, leaf.counts, strict=True)).get(best, 0)
            probability = round(float(probabilities[best]), 4)
            found[number] = Verdict(titled.names[best], probability, agree, sum(leaf.counts))
    return found


def outline(titled: Titled) -> Iterator[Line]:
    """A yes indents and a no does not, so the long chains of noes read as lists."""
    tree, leaves = titled.tree, verdicts(titled)
    depths: list[int] = []
    for number, parent in enumerate(tree.shape.parent):
        is_first = parent == number - 1
        depths.append(depths[parent] + is_first if number else 0)
        if number not in leaves:
            question = tree.steps[number + 1].question
            yield Line(depths[number], is_first, question, leaves.get(number + 1))
        elif not (number and is_first):
            yield Line(depths[number], is_first, None, leaves[number])


def to_text(trees: Sequence[Titled]) -> str:
    return "\n".join(
        "".join([f"# {' '.join(titled.title.split())}\n", *map(_text_line, outline(titled))])
        for titled in trees
    )


def to_json(trees: Sequence[Titled]) -> str:
    """Each tree's nodes are a flat list in which they refer to each other by position."""
    listed = [{"title": titled.title, "nodes": list(_json_nodes(titled))} for titled in trees]
    return json.dumps({"trees": listed}, ensure_ascii=False)


def to_regexes(trees: Sequence[Titled]) -> str:
    """JSON with a rule for each leaf. The first of a tree's rules to match gives its answer."""
    listed = [{"title": titled.title, "rules": list(_rules(titled))} for titled in trees]
    return json.dumps({"trees": listed}, ensure_ascii=False, indent=1)


def _text_line(line: Line) -> str:
    if line.question is None:
        opening = "always" if line.is_first else "else"
    else:
        opening = f"{'if' if line.is_first else 'elif'} {line.question}"
    return f"{'  ' * line.depth}{opening}: {line.verdict or ''}".rstrip() + "\n"


def _json_nodes(titled: Titled) -> Iterator[dict[str, object]]:
    tree, leaves = titled.tree, verdicts(titled)
    for number, node in enumerate(tree.nodes):
        if isinstance(node, Question):
            yield {
                "question": tree.steps[number + 1].question,
                "form": FORM_NAMES[node.form],
                "terms": node.terms,
                "yes": number + 1,
                "no": tree.no_child(number),
            }
        else:
            counts = {titled.names[c]: n for c, n in zip(node.classes, node.counts, strict=True)}
            verdict = leaves[number]
            yield {"answer": verdict.answer, "probability": verdict.probability, "counts": counts}


def _rules(titled: Titled) -> Iterator[dict[str, object]]:
    """A rule tests only its leaf's yeses: earlier rules take what its noes exclude."""
    tree = titled.tree
    for leaf, verdict in verdicts(titled).items():
        yield {
            "regex": regex(tree.shape.known[leaf], tree.found_anywhere(leaf)),
            "answer": verdict.answer,
            "probability": verdict.probability,
            "leaf": leaf,
        }
