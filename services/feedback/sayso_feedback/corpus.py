"""One reduction of a project, held in memory. Its costlier parts are built when first needed."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.lazy import Lazy
from sayso_core.models.reading import Reader
from sayso_core.neighbours import Vectors
from sayso_core.records.clusterings import clusters_of, find_clustering, stored_clustering
from sayso_core.records.columns import integer_columns
from sayso_core.records.reductions import Families, Reduction, load_families, load_members
from sayso_core.records.vectors import load_vectors
from sayso_core.rpc import stubs
from sayso_core.v1.clusterer_pb2 import GroupRequest
from sayso_feedback.judgements import Rows
from sayso_feedback.label_state import Mask
from sayso_feedback.search import Query, SearchIndex
from sayso_feedback.space import Space
from sayso_feedback.traffic import Group

BYTES_A_FAMILY = 4500  # its vector, features, text and terms, as measured on the large corpus
BYTES_AN_UTTERANCE = 300
KEPT_FILTERS = 16


class Corpus:
    def __init__(self, db: Transaction, reduction: Reduction) -> None:
        self.scope: Scope = db.scope
        self.reduction = reduction
        self.members = load_members(db, reduction)
        self._family_ids, _, self.family_of, self.sizes = np.unique_all(self.members.family_ids)
        self.contents = Lazy(self._load_contents)
        self.space = Lazy(lambda: Space(self.vectors, self.families.terms, self.families.sizes))
        self.texts = Lazy(self._load_texts)
        self.index = Lazy(
            lambda: SearchIndex.build(
                self.family_of, self.vectors, self.families.terms, self.texts()
            )
        )
        self.with_column = lru_cache(KEPT_FILTERS)(self._with_column)
        self.cluster_of = lru_cache(1)(self._cluster_of)
        self._groups_from = lru_cache(1)(self._ask_for_groups)

    @property
    def families(self) -> Families:
        return self.contents()[0]

    @property
    def vectors(self) -> Vectors:
        return self.contents()[1]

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
            if self._family_ids[0] <= families[0]:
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
            raise ConflictError("The project's families have just changed. Ask again.")
        return [self._group(*cluster) for cluster in stored] + self._groups_from(clustered)

    def _cluster_of(self, clustering_id: int) -> Rows:
        """Each utterance's cluster, or 0 if it came later. The clustering may be of any age."""
        with transaction(self.scope, snapshot=True) as db:
            clustered = stored_clustering(db, clustering_id).reduction
            members = self.members if clustered == self.reduction else load_members(db, clustered)
            clusters = clusters_of(db, clustering_id, members.family_ids)
        # Every reduction holds the customers' utterances from the first, in the same order.
        cluster_of = np.zeros(len(self.family_of), np.intp)
        cluster_of[: len(clusters)] = clusters[: len(cluster_of)]
        return cluster_of

    def _ask_for_groups(self, first_row: int) -> list[Group]:
        if first_row == self.reduction.families:
            return []
        request = GroupRequest(
            scope=stubs.scope_message(self.scope),
            reduction=self.reduction.id,
            families=self.families.ids[first_row:].tolist(),
        )
        groups = stubs.clusterer().Group(request).groups
        return [self._group(None, each.name, each.small_talk, each.families) for each in groups]

    def _group(self, cluster: int | None, name: str, small_talk: bool, ids: Sequence[int]) -> Group:
        return Group(cluster, name, small_talk, np.searchsorted(self.families.ids, list(ids)))

    def _load_contents(self) -> tuple[Families, Vectors]:
        """Utterances may have been appended since the members were read, and are left out."""
        with transaction(self.scope, snapshot=True) as db:
            stored, count = load_families(db, self.reduction.id), len(self._family_ids)
            if not np.array_equal(stored.ids[:count], self._family_ids):
                raise ConflictError("The project's families have just changed. Ask again.")
            ids, _, keys, texts, terms = (column[:count] for column in stored)
            families = Families._make([ids, self.sizes, keys, texts, terms])
            return families, load_vectors(db, self.reduction.encoder, families.vector_keys)

    def _load_texts(self) -> list[str]:
        with transaction(self.scope) as db:
            rows = db.execute(
                """
                SELECT text FROM utterances
                WHERE project_id = %(project)s AND is_customer AND id <= %(last)s ORDER BY id
                """,
                last=self.reduction.last_utterance_id,
            )
            texts = [text for (text,) in rows]
        if len(texts) != self.reduction.utterances:
            raise ConflictError("Some utterances have just been erased. Ask again.")
        return texts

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


def estimated_bytes(reduction: Reduction) -> int:
    """What a corpus takes once all of its parts are built."""
    return BYTES_A_FAMILY * reduction.families + BYTES_AN_UTTERANCE * reduction.utterances
