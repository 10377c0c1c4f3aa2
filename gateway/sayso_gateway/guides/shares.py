"""Each type's share of the traffic, as the overview gives it."""

from contextlib import suppress

from sayso_core.database import Scope, transaction
from sayso_core.errors import NotFoundError
from sayso_core.examples import Progress
from sayso_core.records.clusterings import find_clustering
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import current_reduction
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_gateway.feedback.routes import get_type_coverage
from sayso_gateway.overview.traffic import estimated_reason, traffic_by
from sayso_gateway.taxonomy.records import type_views


def traffic_shares(scope: Scope, progress: Progress) -> dict[int, float]:
    """A type for which every utterance has been judged needs no estimate. The others share one
    call, unless that would have to group families that no clustering holds."""
    with transaction(scope, snapshot=True) as db:
        live, reduction, clustering = live_types(db), current_reduction(db), find_clustering(db)
        total = reduction.utterances
        types = type_views(db, list(live))
        all_judged_at = db.value(
            """
            SELECT min(origin) FROM labels
            WHERE project_id = %(project)s AND type_id = %(complete)s AND removed_in IS NULL
            HAVING count(*) = %(total)s
            """,
            complete=EVERY_OTHER_TYPE,
            total=total,
        )
    shares = {each.id: each.accepted / total for each in types}
    unsure = [t for t in types if t.accepted and live[t.id].since > (all_judged_at or 0)]
    if unsure and clustering and clustering.reduction == reduction:
        progress(0, len(unsure))
        return shares | {r.id: r.share for r in traffic_by(scope, "types").reasons if r.id in live}
    for done, each in enumerate(unsure):
        progress(done, len(unsure))
        with suppress(NotFoundError):  # it has just been merged or deleted
            coverage = get_type_coverage(scope, each.id)
            shares[each.id] = estimated_reason(each.name, coverage, total).share
    return shares
