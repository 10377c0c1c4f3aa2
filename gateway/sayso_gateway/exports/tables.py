"""A clustering as three CSV files. The long ones stream, a short transaction at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from psycopg.rows import TupleRow

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.records.clusterings import StoredClustering, clusters_of, stored_clustering
from sayso_core.records.reductions import Members, load_members
from sayso_gateway.clusters.records import cluster_views
from sayso_gateway.clusters.schemas import Cluster, Listing
from sayso_gateway.exports.spreadsheet import as_text, csv_bytes, header_with
from sayso_gateway.imports.records import all_imports

ROWS_A_BATCH = 10_000
CLUSTER_HEADER = ["cluster", "cluster_name", "small_talk"]


@dataclass(frozen=True)
class Tables:
    """What the files need to know of a clustering, read at one moment."""

    scope: Scope
    clustering: StoredClustering
    members: Members
    member_clusters: list[int]
    cluster_cells: dict[int, tuple[object, ...]]
    columns: list[str]

    @classmethod
    def load(cls, scope: Scope, clustering_id: int) -> "Tables":
        with transaction(scope, snapshot=True) as db:
            clustering = stored_clustering(db, clustering_id)
            members = load_members(db, clustering.reduction)
            columns = [name for file in all_imports(db) for name in file.layout.columns]
            return cls(
                scope,
                clustering,
                members,
                clusters_of(db, clustering.id, members.family_ids).tolist(),
                {cluster.id: _cluster_cells(cluster) for cluster in cluster_views(db, clustering)},
                list(dict.fromkeys(columns)),
            )

    def utterances(self) -> Iterator[bytes]:
        """A row for each mined utterance, in input order, with its imported columns."""
        yield csv_bytes([header_with(["text", "family", *CLUSTER_HEADER], self.columns)])
        families = self.members.family_ids.tolist()
        for start, rows in self._batches("text, columns", "utterances", self.members.utterance_ids):
            yield csv_bytes(
                (
                    as_text(text),
                    families[index],
                    *self.cluster_cells[self.member_clusters[index]],
                    *[as_text(columns.get(name, "")) for name in self.columns],
                )
                for index, (text, columns) in enumerate(rows, start)
            )

    def families(self) -> Iterator[bytes]:
        """A row for each clone family, in order of first appearance."""
        yield csv_bytes([["family", "text", "utterances", *CLUSTER_HEADER]])
        ids, first, sizes = np.unique(
            self.members.family_ids, return_index=True, return_counts=True
        )
        for start, rows in self._batches("id, text", "families", ids):
            yield csv_bytes(
                (
                    family,
                    as_text(text),
                    sizes[index],
                    *self.cluster_cells[self.member_clusters[first[index]]],
                )
                for index, (family, text) in enumerate(rows, start)
            )

    def _batches(
        self, columns: str, table: str, ids: NDArray[np.int32]
    ) -> Iterator[tuple[int, list[TupleRow]]]:
        """The rows with these ascending ids, and the index at which each batch starts."""
        for start in range(0, len(ids), ROWS_A_BATCH):
            batch = ids[start : start + ROWS_A_BATCH].tolist()
            with transaction(self.scope) as db:
                rows = db.execute(
                    f"""
                    SELECT {columns} FROM {table}
                    WHERE project_id = %(project)s AND id = ANY(%(ids)b::int[]) ORDER BY id
                    """,
                    ids=batch,
                ).fetchall()
            if len(rows) != len(batch):
                raise ConflictError("The clustering was deleted during the download.")
            yield start, rows


def clusters_csv(clusters: list[Cluster], mask: Callable[[str], str]) -> bytes:
    """A row for each cluster: reasons for contact, then small talk, then `other`."""
    in_calls = any(cluster.conversations for cluster in clusters)
    calls_header = ["conversations", "conversation_share"] if in_calls else []
    examples = max((len(cluster.examples) for cluster in clusters), default=0)
    header = [
        *["cluster", "name", "small_talk", "utterances", "share", "families", *calls_header],
        *[f"example_{number + 1}" for number in range(examples)],
    ]
    rows = [
        [
            *_cluster_cells(cluster),
            cluster.utterances,
            f"{cluster.share:.6f}",
            cluster.families,
            *([cluster.conversations, f"{cluster.conversation_share:.6f}"] if in_calls else []),
            *[as_text(mask(example.text)) for example in cluster.examples],
            *[""] * (examples - len(cluster.examples)),
        ]
        for cluster in chain(*Listing.of(clusters))
    ]
    return csv_bytes([header, *rows])


def _cluster_cells(cluster: Cluster) -> tuple[object, ...]:
    identity = "other" if cluster.other else cluster.id
    return identity, as_text(cluster.name), str(cluster.small_talk).lower()
