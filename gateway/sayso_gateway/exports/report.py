"""The HTML report of a clustering."""

from datetime import UTC
from functools import cache

from jinja2 import Environment

from sayso_core.database import Scope, transaction
from sayso_core.masking import mask
from sayso_core.records.clusterings import stored_clustering
from sayso_gateway.clusters.records import cluster_views, measure_purity
from sayso_gateway.clusters.schemas import Clustering, Listing
from sayso_gateway.families.records import largest_families
from sayso_gateway.imports.records import all_imports
from sayso_gateway.projects.records import project_view
from sayso_gateway.templating import environment_for

MOST_CLUSTERS = 300  # of each kind; more would make a page that is too long to read or to mail
MOST_REPEATED = 8


def render_report(scope: Scope, clustering_id: int, *, masked: bool) -> str:
    with transaction(scope, snapshot=True) as db:
        stored = stored_clustering(db, clustering_id)
        project = project_view(db)
        imports = [file for file in all_imports(db) if file.created_at <= stored.created_at]
        listing = Listing.of(cluster_views(db, stored))
        families = largest_families(db, stored.reduction.id, MOST_REPEATED)
    template = _templates().get_template("report.html")
    return template.render(
        project=project,
        imports=imports,
        clustering=Clustering.model_validate(stored),
        date=stored.created_at.astimezone(UTC),
        listing=listing,
        most_clusters=MOST_CLUSTERS,
        repeated=[family for family in families if family.count > 1],
        purity=measure_purity(scope, clustering_id),
        masked=masked,
        shown=mask if masked else str,
    )


@cache
def _templates() -> Environment:
    return environment_for(__package__)
