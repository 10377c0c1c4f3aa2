"""Role trees: each parsed phrase is marked in turn, and classified as a role or as scrap."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from sayso_core.annotations import Span
from sayso_sct.annotations import Annotated
from sayso_sct.coding import corpus_of
from sayso_sct.export import Titled
from sayso_sct.growing import Sample
from sayso_sct.learning import TreeSettings, learn
from sayso_sct.sentence import Phrase, marked
from sayso_sct.tree import Tree

SCRAP = "(scrap)"


@dataclass(frozen=True, slots=True)
class Role:
    """A tree's class. `origin.city` of a city and `origin.airport` of an airport are one."""

    name: str  # empty, without `plus_kind`, for scrap
    plus_kind: bool  # the phrase's kind follows the name

    @classmethod
    def of(cls, role: str, kind: str) -> "Role":
        if role == kind or role.endswith(f".{kind}"):
            return cls(role.removesuffix(kind), True)
        return cls(role, False)

    def for_kind(self, kind: str) -> str:
        return self.name + kind if self.plus_kind else self.name


@dataclass(frozen=True, slots=True)
class Target:
    """A parsed phrase of a training sentence."""

    example: Annotated
    group: int
    place: int
    kind: str
    role: Role


@dataclass(frozen=True)
class RoleTree:
    kinds: tuple[str, ...]
    roles: tuple[Role, ...]
    tree: Tree

    def titled(self) -> Titled:
        kind = self.kinds[0] if len(self.kinds) == 1 else "*"
        names = [role.for_kind(kind) or SCRAP for role in self.roles]
        return Titled(f"role of {', '.join(self.kinds)}", self.tree, names)


def targets_by_tree(examples: Sequence[Annotated], groups: Sequence[int]) -> list[list[Target]]:
    """Kinds that play the same roles share a tree, as the paper's cities and airports do."""
    targets = [t for pair in zip(examples, groups, strict=True) for t in _targets(*pair)]
    kinds = DisjointSet(target.kind for target in targets)
    first_kind: dict[Role, str] = {}
    for target in targets:
        if target.role.name:
            kinds.merge(target.kind, first_kind.setdefault(target.role, target.kind))
    shared: defaultdict[str, list[Target]] = defaultdict(list)
    for target in targets:
        shared[kinds[target.kind]].append(target)
    return [each for each in shared.values() if any(t.role.for_kind(t.kind) for t in each)]


def learn_roles(targets: Sequence[Target], settings: TreeSettings) -> RoleTree:
    roles = {role: number for number, role in enumerate(dict.fromkeys(t.role for t in targets))}
    sentences = [marked(t.example.sentence, t.place, t.example.attributes or ()) for t in targets]
    sample = Sample.of(
        corpus_of(sentences, paper=settings.paper, has_target=True),
        range(len(targets)),
        [roles[target.role] for target in targets],
        [target.example.count for target in targets],
        [target.group for target in targets],
    )
    kinds = tuple(sorted({target.kind for target in targets}))
    return RoleTree(kinds, tuple(roles), learn(sample, len(roles), settings))


def _targets(example: Annotated, group: int) -> Iterator[Target]:
    if example.spans is not None:
        for place, phrase in enumerate(example.sentence.phrases):
            if phrase.kind is not None:
                role = Role.of(_role_over(phrase, example.spans), phrase.kind)
                yield Target(example, group, place, phrase.kind, role)


def _role_over(phrase: Phrase, spans: Collection[Span]) -> str:
    """The role of the span that covers most of a phrase, or nothing if none touches it."""
    overlaps = ((min(phrase.end, s.end) - max(phrase.start, s.start), s.role) for s in spans)
    size, role = max(overlaps, default=(0, ""))
    return role if size > 0 else ""
