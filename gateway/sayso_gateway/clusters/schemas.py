from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from sayso_core.clustering import ClusteringSettings
from sayso_gateway.families.schemas import Family, Reduction
from sayso_gateway.wire import Reply, Request


class Clustering(Reply):
    id: int
    settings: ClusteringSettings
    reduction: Reduction = Field(description="As it stood when the families were clustered.")
    conversations: int = Field(description="0 unless whole conversations were imported.")
    created_at: datetime


class Cluster(Reply):
    id: int
    name: str
    small_talk: bool
    other: bool = Field(description="The bucket of all clusters under the minimum size.")
    utterances: int
    share: float = Field(description="Of all the clustering's utterances.")
    families: int
    conversations: int = Field(description="The conversations with an utterance in this cluster.")
    conversation_share: float | None
    examples: list[Family] = Field(description="Typical but varied families.")


class Listing(NamedTuple):
    """Clusters as people read them: why customers got in touch first, and the rest apart."""

    reasons: list[Cluster]
    small_talk: list[Cluster]
    other: list[Cluster]  # the one bucket, unless it is empty

    @classmethod
    def of(cls, clusters: list[Cluster]) -> "Listing":
        named = [cluster for cluster in clusters if not cluster.other]
        return cls(
            [cluster for cluster in named if not cluster.small_talk],
            [cluster for cluster in named if cluster.small_talk],
            [cluster for cluster in clusters if cluster.other],
        )


class ClusterLabels(Reply):
    cluster: int
    labelled: int = Field(description="Its utterances that have a type.")
    type: int = Field(description="The commonest of those types.")


class LabelledClusters(Reply):
    items: list[ClusterLabels] = Field(description="The clusters that have any such utterance.")


class ClusterEdit(Request):
    small_talk: bool


class Purity(Reply):
    """Agreement with the labels, over the utterances that have exactly one type."""

    utterances: int
    types: int
    acp: float | None = Field(description="Average cluster purity, from 0 to 1.")
    atp: float | None = Field(description="Average type purity, from 0 to 1.")
