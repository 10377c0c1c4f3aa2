import uuid

import pytest

from sayso_clusterer import cache, placing
from sayso_clusterer.tasks import cluster
from sayso_core.jobs import queue
from sayso_core.jobs.worker import Worker
from sayso_gateway.jobs.records import job_view


@pytest.fixture
def mine(scope, monkeypatch):
    """Clusters in this process, where a small tree counts as large. True if the tree was kept."""
    monkeypatch.setattr(cache, "MIN_FAMILIES_TO_READ_AHEAD", 10)
    monkeypatch.setattr(placing, "MIN_FAMILIES", 10)
    monkeypatch.setattr(placing, "MAX_PLACED_SHARE", 0.2)

    def mine(**settings):
        job = queue.submit(scope, kind := uuid.uuid4().hex, settings)
        Worker({kind: cluster}).drain()
        return job_view(scope, job).result.tree_reused

    return mine
