"""The robust matcher, the paper's CHANEL: from parsed sentences to frames, in any domain."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_core.examples import Examples, Labels, Progress, no_progress
from sayso_core.metarules import Metarules
from sayso_sct.annotations import Annotated
from sayso_sct.clashes import clash, inherit
from sayso_sct.coding import corpus_of
from sayso_sct.export import Titled
from sayso_sct.frames import Constraint, Frame, combine
from sayso_sct.intents import TreeModel, tree_jobs
from sayso_sct.learning import DEFAULTS, TreeSettings, in_parallel
from sayso_sct.roles import RoleTree, learn_roles, targets_by_tree
from sayso_sct.saving import Saved
from sayso_sct.sentence import Sentence, inputs_of, marked
from sayso_sct.tree import Router, Tree
from sayso_sct.type_sets import TypeSets

# A sentence is read once for each of its parsed phrases, and constraints are compared in pairs.
MAX_PARSED_PHRASES = 200
MAX_HYPOTHESES = 100


@dataclass(frozen=True)
class Matcher(Saved):
    """A yes/no tree for each attribute, the role trees, and a tree that says yes to class D."""

    attribute_names: tuple[str, ...]
    attribute_trees: TreeModel
    role_trees: tuple[RoleTree, ...]
    context_tree: TreeModel  # holds no tree if no sentence was marked as dependent

    def interpret(
        self,
        n_best: Sequence[Sentence],
        metarules: Metarules | None = None,
        previous: Frame | None = None,
    ) -> Frame:
        """The frame of the first hypothesis that has one, or else the first one's NO ANSWER."""
        if not n_best:
            raise InvalidInputError("There is no sentence to interpret. Give at least one.")
        if len(n_best) > MAX_HYPOTHESES:
            raise TooLargeError(
                f"The N-best list has {len(n_best):,} hypotheses. Send the first {MAX_HYPOTHESES}."
            )
        if previous is not None and len(previous.constraints) > 2 * MAX_PARSED_PHRASES:
            raise TooLargeError(
                f"The previous frame has over {2 * MAX_PARSED_PHRASES} constraints. Send a frame "
                "as the matcher gave it, or none."
            )
        refusals = []
        for number, sentence in enumerate(n_best):
            frame = self._frame(sentence, metarules or Metarules(), previous)
            if frame.no_answer is None:
                return replace(frame, hypothesis=number)
            refusals.append(frame)
        return refusals[0]

    def attributes(self, sentence: Sentence, *, may_inherit: bool = False) -> tuple[str, ...]:
        """The likeliest set of attributes; with `may_inherit`, none unless a tree says yes."""
        if not self.attribute_names:
            return ()
        probabilities = self.attribute_trees.probabilities([sentence.symbols])
        if may_inherit and probabilities.max() <= 0.5:
            return ()
        chosen = np.flatnonzero(self.attribute_trees.applicable(probabilities)).tolist()
        return tuple(self.attribute_names[number] for number in chosen)

    def constraints(self, sentence: Sentence, attributes: Collection[str]) -> dict[int, Constraint]:
        """The parsed phrases that are not scrap, by their place among the sentence's phrases."""
        _check_size(sentence)
        found = {}
        for place, phrase in enumerate(sentence.phrases):
            if phrase.kind is None or (number := self._tree_of_kind.get(phrase.kind)) is None:
                continue
            leaves = self._router.leaves_in(number, [marked(sentence, place, attributes)])
            roles = self.role_trees[number]
            if role := roles.roles[roles.tree.probabilities(leaves).argmax()].for_kind(phrase.kind):
                start, end = phrase.start, phrase.end
                text = sentence.text[start:end]
                found[place] = Constraint(role, phrase.kind, phrase.value, text, start, end)
        return found

    def is_dependent(self, sentence: Sentence) -> bool:
        """Class D, judged by the sentence's words alone."""
        context = self.context_tree
        return bool(context.trees and context.probabilities([sentence.symbols])[0, 0] > 0.5)

    def titled(self) -> list[Titled]:
        """Every tree, for `export`."""
        return [
            *self.attribute_trees.titled([f"display {name}" for name in self.attribute_names]),
            *(roles.titled() for roles in self.role_trees),
            *self.context_tree.titled(["depends on context"] * len(self.context_tree.trees)),
        ]

    def _frame(self, sentence: Sentence, rules: Metarules, previous: Frame | None) -> Frame:
        if not sentence.symbols:
            return Frame(no_answer="the sentence has no words")
        dependent = self.is_dependent(sentence)
        context = previous if dependent and previous and previous.no_answer is None else None
        inheritable = context.attributes if context else ()
        attributes = self.attributes(sentence, may_inherit=dependent) or inheritable
        clauses = combine(sentence, self.constraints(sentence, attributes), rules.or_words)
        if not (clauses or context or self.attributes(sentence, may_inherit=True)):
            return Frame(
                no_answer="the sentence names no attribute or constraint", dependent=dependent
            )
        frame = Frame(attributes, clauses, dependent=dependent)
        if context:
            frame = inherit(frame, context, rules)
        reason = clash(frame, rules)
        return frame if reason is None else Frame(no_answer=reason, dependent=dependent)

    @cached_property
    def _router(self) -> Router:
        return Router([roles.tree for roles in self.role_trees])

    @cached_property
    def _tree_of_kind(self) -> dict[str, int]:
        return {kind: n for n, roles in enumerate(self.role_trees) for kind in roles.kinds}


def train_matcher(
    examples: Sequence[Annotated],
    settings: TreeSettings = DEFAULTS,
    progress: Progress = no_progress,
) -> Matcher:
    """Grow all of a matcher's trees, in parallel. Each uses the sentences annotated for it."""
    for example in examples:
        if example.spans is not None:
            _check_size(example.sentence)
    groups = _groups(examples)
    names = sorted({name for example in examples for name in example.attributes or ()})
    numbers = {name: number for number, name in enumerate(names)}
    displayed = [_displayed(example, numbers) for example in examples]
    marks = _context_marks(examples)
    jobs: list[Callable[[], Tree | RoleTree]] = [
        *(partial(learn_roles, targets, settings) for targets in targets_by_tree(examples, groups)),
        *_forest_jobs(examples, groups, displayed, len(names), settings),
        *_forest_jobs(examples, groups, marks, int(any(marks)), settings),
    ]
    if not jobs:
        raise ConflictError(
            "No sentence has an attribute, or a span over a phrase that the grammars find. Label "
            "some utterances, or annotate spans and start grammars from them."
        )
    grown = in_parallel(jobs, progress)
    trees = tuple(tree for tree in grown if isinstance(tree, Tree))
    own = (each for each, e in zip(displayed, examples, strict=True) if each or not e.dependent)
    sets = (each for each in own if each is not None)
    return Matcher(
        tuple(names),
        TreeModel(trees[: len(names)], multi_label=True, sets=TypeSets.of(sets, len(names))),
        tuple(tree for tree in grown if isinstance(tree, RoleTree)),
        TreeModel(trees[len(names) :], multi_label=True),
    )


def _displayed(example: Annotated, numbers: Mapping[str, int]) -> list[int] | None:
    """An unlabelled dependent sentence has no attributes of its own: it inherits them."""
    if example.attributes is None and not example.dependent:
        return None
    return [numbers[name] for name in example.attributes or ()]


def _context_marks(examples: Sequence[Annotated]) -> list[list[int] | None]:
    """Someone who marks only the dependent sentences means that the others stand alone."""
    marks_both = any(example.dependent is False for example in examples)
    return [
        None if e.dependent is None and marks_both else [0] if e.dependent else [] for e in examples
    ]


def _groups(examples: Sequence[Annotated]) -> list[int]:
    keys = [e.sentence.symbols if e.group is None else e.group for e in examples]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return [numbers[key] for key in keys]


def _forest_jobs(
    examples: Sequence[Annotated],
    groups: Sequence[int],
    yeses: Sequence[Sequence[int] | None],
    size: int,
    settings: TreeSettings,
) -> list[Callable[[], Tree]]:
    """For `size` yes/no trees, given those that say yes to each example that is annotated."""
    if not size:
        return []
    known = {row: yes for row, yes in enumerate(yeses) if yes is not None}
    labelled = Examples(
        inputs_of([examples[row].sentence for row in known]),
        Labels.from_lists(size, list(known.values())),
        np.array([groups[row] for row in known]),
        np.array([examples[row].count for row in known]),
        multi_label=True,
    )
    return tree_jobs(labelled, corpus_of(labelled.inputs.tokens, paper=settings.paper), settings)


def _check_size(sentence: Sentence) -> None:
    count = sum(phrase.kind is not None for phrase in sentence.phrases)
    if count > MAX_PARSED_PHRASES:
        raise TooLargeError(
            f"A text has {count:,} parsed phrases, and the matcher reads {MAX_PARSED_PHRASES} at "
            "most. It is probably a whole conversation: give it one turn at a time."
        )
