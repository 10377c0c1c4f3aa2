"""The HTML reports, of a clustering and of the taxonomy."""

from collections import Counter
from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.masking import mask
from sayso_core.records.clusterings import stored_clustering
from sayso_core.records.labels import live_types
from sayso_gateway.clusters.records import cluster_views, measure_purity
from sayso_gateway.clusters.schemas import Clustering, Listing
from sayso_gateway.families.records import largest_families
from sayso_gateway.imports.records import all_imports
from sayso_gateway.models.records import production_model
from sayso_gateway.overview.traffic import traffic_by
from sayso_gateway.projects.records import project_view
from sayso_gateway.templating import environment_for

MOST_CLUSTERS = 300  # of each kind; more would make a page that is too long to read or to mail
MOST_REPEATED = 8
EXAMPLES = 4
EXAMPLES_AMONG = 200  # a type's first utterances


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


def render_taxonomy_report(scope: Scope, *, masked: bool) -> str:
    traffic = traffic_by(scope, "types")
    with transaction(scope, snapshot=True) as db:
        values = {
            "project": project_view(db),
            "imports": all_imports(db),
            "types": live_types(db),
            "model": production_model(db),
            "examples": {r.id: _examples(db, r.id) for r in traffic.reasons[:MOST_CLUSTERS]},
        }
    template = _templates().get_template("taxonomy.html")
    return template.render(
        values,
        traffic=traffic,
        date=datetime.now(UTC),
        masked=masked,
        shown=mask if masked else str,
    )


def _examples(db: Transaction, type_id: int) -> list[str]:
    """A type's most repeated wordings."""
    rows = db.execute(
        """
        SELECT text FROM utterances WHERE project_id = %(project)s AND id = ANY(ARRAY(
            SELECT utterance_id FROM labels
            WHERE project_id = %(project)s AND type_id = %(type)s AND verdict AND removed_in IS NULL
            ORDER BY utterance_id LIMIT %(limit)s
        ))
        ORDER BY id
        """,
        type=type_id,
        limit=EXAMPLES_AMONG,
    )
    return [text for text, _ in Counter(text for (text,) in rows).most_common(EXAMPLES)]


@cache
def _templates() -> Environment:
    return environment_for(__package__)
