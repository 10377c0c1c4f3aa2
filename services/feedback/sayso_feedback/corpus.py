"""One reduction of a project, held in memory. Its costlier parts are built when first needed."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.documents import Documents
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.lazy import Lazy
from sayso_core.models.reading import Reader
from sayso_core.records.clusterings import clusters_of, find_clustering, stored_clustering
from sayso_core.records.columns import integer_columns
from sayso_core.records.reductions import Members, Reduction, load_families, load_members
from sayso_core.records.vectors import load_halves
from sayso_core.rpc import stubs
from sayso_core.v1.clusterer_pb2 import GroupRequest
from sayso_feedback.judgements import Rows
from sayso_feedback.label_state import Mask
from sayso_feedback.search import Halves, Query, SearchIndex
from sayso_feedback.space import Space
from sayso_feedback.traffic import Group

BYTES_A_FAMILY = 2300  # its vector, features, text and terms, as measured on the large corpus
BYTES_AN_UTTERANCE = 300
KEPT_FILTERS = 16
CHANGED = "The project's families have just changed. Ask again."


class Content(NamedTuple):
    """What the families say, as parallel columns."""

    texts: list[str]
    terms: Documents
    vectors: Halves


class _Spaces:
    """Builds the spaces of one growing reduction, one at a time, and each from the last."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: Space | None = None

    def build(self, content: Content, sizes: NDArray[np.intp], imports: list[int]) -> Space:
        with self._lock:
            self._last = Space(content.vectors, content.terms, sizes, imports, self._last)
            return self._last


class Corpus:
    def __init__(self, db: Transaction, reduction: Reduction, earlier: "Corpus | None") -> None:
        """If the reduction is the `earlier` one with more utterances, only those are read."""
        self.scope: Scope = db.scope
        self.reduction = reduction
        self.members, earlier = _members(db, reduction, earlier)
        self.family_ids, self.family_of, self.sizes = np.unique(
            self.members.family_ids, return_inverse=True, return_counts=True
        )
        self.extends_earlier = earlier is not None
        self._spaces: _Spaces = earlier._spaces if earlier else _Spaces()
        imports = self._families_by_import(db)
        self.content = Lazy(self._load_all_content)
        self.space = Lazy(lambda: self._spaces.build(self.content(), self.sizes, imports))
        self.texts = Lazy(self._load_all_texts)
        self.index = Lazy(lambda: self._indexed(SearchIndex.empty(), self.texts()))
        if earlier:
            self._take_over(db, earlier)
        self.with_column = lru_cache(KEPT_FILTERS)(self._with_column)
        self.cluster_of = lru_cache(1)(self._cluster_of)
        self._groups_from = lru_cache(1)(self._ask_for_groups)

    def query(self, text: str, mode: str, min_similarity: float = 0) -> Query:
        """Analyse and encode a text as this reduction's utterances were."""
        if not text.strip():
            return Query(text, mode, min_similarity)
        reader = Reader(self.scope, self.reduction.rule_version, self.reduction.encoder, spans=True)
        read = reader.read([text])
        [analysis], [vector] = read.analyses, read.vectors
        values = [text[entity.start : entity.end] for entity in analysis.entities]
        return Query(text, mode, min_similarity, analysis.terms, values, vector)

    def in_cluster(self, cluster: int) -> Mask:
        """The cluster's utterances. It may belong to an earlier reduction."""
        with transaction(self.scope, snapshot=True) as db:
            families = db.value(
                "SELECT family_ids FROM clusters WHERE project_id = %(project)s AND id = %(id)s",
                id=cluster,
            )
            if families is None:
                raise NotFoundError(f"The project has no cluster {cluster}, or no longer has it.")
            if self.family_ids[0] <= families[0]:
                return np.isin(self.members.family_ids, families)
            [utterances] = integer_columns(
                db,
                ["utterance_id"],
                "members WHERE project_id = %(project)s AND family_id = ANY(%(families)b::int[])",
                families=families,
            )
        return np.isin(self.members.utterance_ids, utterances)

    def groups(self) -> list[Group]:
        """The current clusters, with the analyst's small-talk marks, and groups of the families
        that they lack, which the clusterer makes for this copy of the corpus alone."""
        stored, clustered = [], 0
        with transaction(self.scope, snapshot=True) as db:
            clustering = find_clustering(db)
            if clustering and clustering.reduction.id == self.reduction.id:
                clustered = clustering.reduction.families  # appended ones have later ids
                stored = db.execute(
                    """
                    SELECT id, name, small_talk, family_ids FROM clusters
                    WHERE project_id = %(project)s AND clustering_id = %(id)s AND NOT other
                    ORDER BY id
                    """,
                    id=clustering.id,
                ).fetchall()
        if clustered > self.reduction.families:
            raise ConflictError(CHANGED)
        return [self._group(*cluster) for cluster in stored] + self._groups_from(clustered)

    def _cluster_of(self, clustering_id: int) -> Rows:
        """Each utterance's cluster, or 0 if it came later. The clustering may be of any age."""
        with transaction(self.scope, snapshot=True) as db:
            clustered = stored_clustering(db, clustering_id).reduction
            is_own = clustered.id == self.reduction.id
            members = self.members if is_own else load_members(db, clustered)
            clusters = clusters_of(db, clustering_id, members.family_ids)
        # Every reduction holds the customers' utterances from the first, in the same order.
        cluster_of = np.zeros(len(self.family_of), np.intp)
        count = min(clustered.utterances, len(cluster_of))
        cluster_of[:count] = clusters[:count]
        return cluster_of

    def _ask_for_groups(self, first_row: int) -> list[Group]:
        if first_row == self.reduction.families:
            return []
        request = GroupRequest(
            scope=stubs.scope_message(self.scope),
            reduction=self.reduction.id,
            families=self.family_ids[first_row:].tolist(),
        )
        groups = stubs.clusterer().Group(request).groups
        return [self._group(None, each.name, each.small_talk, each.families) for each in groups]

    def _group(self, cluster: int | None, name: str, small_talk: bool, ids: Sequence[int]) -> Group:
        return Group(cluster, name, small_talk, np.searchsorted(self.family_ids, list(ids)))

    def _families_by_import(self, db: Transaction) -> list[int]:
        """How many there were after each import, since they are numbered as they first appear."""
        sizes = db.execute("SELECT rows FROM imports WHERE project_id = %(project)s ORDER BY id")
        ends = np.cumsum([rows for (rows,) in sizes], dtype=np.intp)
        ends = ends[(ends > 0) & (ends <= len(self.family_of))]
        counts: list[int] = (np.maximum.accumulate(self.family_of)[ends - 1] + 1).tolist()
        return counts

    def _take_over(self, db: Transaction, earlier: "Corpus") -> None:
        """Extend the parts that it has read."""
        if held := earlier.content.value:
            new = self._load_content(db, len(held.texts))
            vectors = np.vstack([held.vectors, new.vectors]) if new.texts else held.vectors
            self.content.value = Content(
                held.texts + new.texts, held.terms.extended(new.terms), vectors
            )
        if held and (texts := earlier.texts.value) and (index := earlier.index.value):
            added = self._load_texts(db, earlier.reduction.last_utterance_id)
            self.texts.value, self.index.value = texts + added, self._indexed(index, added)

    def _indexed(self, index: SearchIndex, texts: Sequence[str]) -> SearchIndex:
        return index.extended(self.family_of, self.content().vectors, self.content().terms, texts)

    def _load_all_content(self) -> Content:
        with transaction(self.scope, snapshot=True) as db:
            return self._load_content(db, 0)

    def _load_content(self, db: Transaction, first_row: int) -> Content:
        ids = self.family_ids[first_row:]
        families = load_families(db, self.reduction.id, ids.tolist() if first_row else None)
        held = slice(len(ids))  # more may have been appended since
        if not np.array_equal(families.ids[held], ids):
            raise ConflictError(CHANGED)
        vectors = load_halves(db, self.reduction.encoder, families.vector_keys[held])
        return Content(families.texts[held], Documents.of(families.terms)[held], vectors)

    def _load_all_texts(self) -> list[str]:
        with transaction(self.scope) as db:
            texts = self._load_texts(db, 0)
        if len(texts) != len(self.family_of):
            raise ConflictError(CHANGED)
        return texts

    def _load_texts(self, db: Transaction, after: int) -> list[str]:
        rows = db.execute(
            """
            SELECT text FROM utterances WHERE project_id = %(project)s AND is_customer
                AND id > %(after)s AND id <= %(last)s
            ORDER BY id
            """,
            after=after,
            last=self.reduction.last_utterance_id,
        )
        return [text for (text,) in rows]

    def _with_column(self, name: str, values: tuple[str, ...]) -> Mask:
        """The utterances whose imported column has any of these values."""
        with transaction(self.scope) as db:
            known = db.execute(
                """
                SELECT DISTINCT jsonb_array_elements_text(layout -> 'columns') FROM imports
                WHERE project_id = %(project)s ORDER BY 1
                """
            )
            if name not in (names := [column for (column,) in known]):
                raise InvalidInputError(f"There is no column {name!r}. The project has {names}.")
            [utterances] = integer_columns(
                db,
                ["id"],
                "utterances WHERE project_id = %(project)s AND columns ->> %(name)s = ANY(%(any)s)",
                name=name,
                any=list(values),
            )
        return np.isin(self.members.utterance_ids, utterances)


def _members(
    db: Transaction, reduction: Reduction, earlier: Corpus | None
) -> tuple[Members, Corpus | None]:
    """The reduction's members, and `earlier` if they start with all of its own."""
    if earlier and earlier.reduction.id == reduction.id:
        added = load_members(db, reduction, after=earlier.reduction.last_utterance_id)
        if 0 < len(added.family_ids) == reduction.utterances - earlier.reduction.utterances:
            return Members(*np.hstack([earlier.members, added])), earlier
    return load_members(db, reduction), None


def estimated_bytes(reduction: Reduction) -> int:
    """What a corpus takes once all of its parts are built."""
    return BYTES_A_FAMILY * reduction.families + BYTES_AN_UTTERANCE * reduction.utterances
