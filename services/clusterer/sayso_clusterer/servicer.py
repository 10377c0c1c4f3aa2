"""The clusterer's gRPC methods."""

import grpc
import numpy as np
from google.protobuf.empty_pb2 import Empty
from pydantic import ValidationError

from sayso_clusterer import store
from sayso_clusterer.corpus import Corpus, assignment
from sayso_clusterer.purity import purity
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import transaction
from sayso_core.errors import (
    ConflictError,
    InvalidInputError,
    TooLargeError,
    explain_invalid_fields,
)
from sayso_core.jobs import queue
from sayso_core.models.versions import find_version
from sayso_core.records.clusterings import clusters_of, stored_clustering
from sayso_core.records.labels import single_labels
from sayso_core.records.reductions import current_reduction, load_members
from sayso_core.rpc.messages import fields_of
from sayso_core.rpc.server import scope_of
from sayso_core.v1 import clusterer_pb2 as messages
from sayso_core.v1.clusterer_pb2_grpc import ClustererServicer, add_ClustererServicer_to_server
from sayso_core.v1.common_pb2 import JobReference

MAX_GROUPED = 100_000


class Clusterer(ClustererServicer):
    def Cluster(self, request: messages.ClusterRequest, _: object) -> JobReference:
        try:
            settings = ClusteringSettings(**fields_of(request.settings))
        except ValidationError as error:
            raise InvalidInputError(explain_invalid_fields(error.errors())) from error
        scope = scope_of(request.scope)
        return JobReference(id=queue.submit(scope, "cluster", settings.model_dump(), request.after))

    def Group(self, request: messages.GroupRequest, _: object) -> messages.GroupReply:
        if len(request.families) > MAX_GROUPED:
            raise TooLargeError(
                f"{len(request.families):,} families are too many to group while you wait; the "
                f"limit is {MAX_GROUPED:,}. Cluster the project, and work from its clusters."
            )
        with transaction(scope_of(request.scope), snapshot=True) as db:
            reduction = current_reduction(db)
            if reduction.id != request.reduction:
                raise ConflictError("The project's families have just changed. Ask again.")
            corpus = Corpus.load(db, reduction, request.families)
        settings = ClusteringSettings()
        if request.HasField("groups"):
            settings = ClusteringSettings(clusters=request.groups, min_size=1)
        groups = assignment(corpus.build_tree(settings), corpus.families.sizes, settings)
        return messages.GroupReply(
            groups=[
                messages.Group(
                    name=group.name,
                    small_talk=group.small_talk,
                    families=group.family_ids.tolist(),
                    examples=group.example_ids.tolist(),
                )
                for group in corpus.describer().describe(groups, mask=True)
                if not group.other
            ]
        )

    def Discover(self, request: messages.DiscoverRequest, _: object) -> JobReference:
        scope = scope_of(request.scope)
        with transaction(scope) as db:
            find_version(db, request.version)
        arguments = {
            "version": request.version,
            "imports": list(request.imports),
            "earlier_imports": list(request.earlier_imports),
            "author": request.author,
        }
        return JobReference(id=queue.submit(scope, "discover", arguments, request.after))

    def MarkSmallTalk(self, request: messages.MarkSmallTalkRequest, _: object) -> Empty:
        with transaction(scope_of(request.scope)) as db:
            store.mark_small_talk(db, request.cluster, request.small_talk)
        return Empty()

    def MeasurePurity(self, request: messages.PurityRequest, _: object) -> messages.PurityReply:
        with transaction(scope_of(request.scope), snapshot=True) as db:
            clustering = stored_clustering(db, request.clustering)
            labelled, types = single_labels(db)
            if not len(labelled):
                return messages.PurityReply()
            members = load_members(db, clustering.reduction)
            _ids, in_labels, in_members = np.intersect1d(
                labelled, members.utterance_ids, assume_unique=True, return_indices=True
            )
            clusters = clusters_of(db, clustering.id, members.family_ids[in_members])
        types = types[in_labels]
        acp, atp = purity(clusters, types, np.ones(len(types)))
        return messages.PurityReply(
            utterances=len(types), types=len(np.unique(types)), acp=acp, atp=atp
        )


def add_to(server: grpc.Server) -> None:
    add_ClustererServicer_to_server(Clusterer(), server)
