"""What a worker keeps of a project between jobs, so that another granularity loads nothing."""

from dataclasses import dataclass, field

from sayso_clusterer import store
from sayso_clusterer.conversations import Conversations
from sayso_clusterer.corpus import Corpus, assignment
from sayso_clusterer.describe import Describer, NamedCluster
from sayso_clusterer.tree import Tree
from sayso_core.bounded_cache import BoundedCache
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Scope, Transaction
from sayso_core.records.reductions import Reduction, load_family_numbers

BYTES_TO_BUILD = 5000  # for each family, at the peak of building a tree
# A smaller corpus has few texts that its first cut leaves unread, and is mined too fast to wait.
MIN_FAMILIES_TO_READ_AHEAD = 20_000
READ_AHEAD_HEIGHTS = {"semantic": 0.25, "lexical": 0.6}


@dataclass
class Prepared:
    """A tree, with all that describing and storing its cuts needs."""

    tree_id: int | None  # None until it is stored
    tree: Tree
    built_on: int
    reduction: Reduction  # the families of `describer`, which may be more than the tree's
    describer: Describer
    conversations: Conversations
    _read_ahead: set[tuple[str, bool]] = field(default_factory=set)

    def clusters(self, settings: ClusteringSettings) -> list[NamedCluster]:
        """The first cut of a large corpus also reads the texts that most others will need."""
        sizes, way = self.describer.sizes, (settings.method, settings.mask)
        if len(sizes) >= MIN_FAMILIES_TO_READ_AHEAD and way not in self._read_ahead:
            fine = ClusteringSettings(threshold=READ_AHEAD_HEIGHTS[settings.method])
            self.describer.read_ahead(assignment(self.tree, sizes, fine), mask=settings.mask)
            self._read_ahead.add(way)
        return self.describer.describe(assignment(self.tree, sizes, settings), mask=settings.mask)


@dataclass
class Slot:
    """A project's place in the cache. A job asks for it before it reads anything, so an erasure
    that comes later drops the slot, and with it whatever the job leaves there."""

    scope: Scope
    _held: Prepared | None = None
    size: int = 0

    @classmethod
    def of(cls, scope: Scope) -> "Slot":
        return _slots.get(scope, cls(scope))

    def take(self, db: Transaction, reduction: Reduction, kept: store.KeptTree) -> Prepared:
        """A stored tree and the reduction's families, of which only what is new is loaded.

        The slot is left empty, as a cancelled job may still be at work when the next one starts.
        """
        held, self._held, self.size = self._held, None, 0
        # An erasure deletes every tree that it touches, before this process has heard of it.
        if not (held and held.reduction.id == reduction.id and store.has_tree(db, held.tree_id)):
            describer = Corpus.load(db, reduction).describer()
            conversations = store.load_conversations(db, reduction)
            tree = store.load_tree(db, kept.id)
            return Prepared(kept.id, tree, kept.built_on, reduction, describer, conversations)
        if held.tree_id != kept.id:
            held.tree = store.load_tree(db, kept.id)
            held.tree_id, held.built_on = kept.id, kept.built_on
        if held.reduction != reduction:
            ids, sizes, _ = load_family_numbers(db, reduction.id)
            appended = Corpus.load(db, reduction, ids[len(held.describer.ids) :].tolist())
            appended.add_to(held.describer, sizes)
            held.reduction, held.conversations = reduction, store.load_conversations(db, reduction)
        return held

    def make_room(self, families: int) -> None:
        """Empty the slot, and those of as many other projects as building this tree needs."""
        self._held, self.size = None, BYTES_TO_BUILD * families
        _slots.get(self.scope, self)
        self.size = 0

    def keep(self, prepared: Prepared) -> None:
        """Call once its tree has been committed."""
        arrays = (*prepared.tree, *prepared.conversations)
        self._held = prepared
        self.size = prepared.describer.size() + sum(array.nbytes for array in arrays)


_slots = BoundedCache[Slot](lambda slot: slot.size)
