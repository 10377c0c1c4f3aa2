"""The reasons for contact, ranked by their share of the traffic."""

from sayso_core.database import Scope, transaction
from sayso_core.records.clusterings import stored_clustering
from sayso_core.records.labels import live_types
from sayso_gateway.feedback.routes import get_coverage
from sayso_gateway.feedback.schemas import Estimate, TypeCoverage
from sayso_gateway.overview.schemas import Basis, Reason, Traffic


def default_basis(scope: Scope) -> Basis:
    with transaction(scope) as db:
        has_types = db.value(
            "SELECT id FROM types WHERE project_id = %(project)s AND removed_in IS NULL LIMIT 1"
        )
    return "types" if has_types else "clusters"


def traffic_by(scope: Scope, by: Basis | None) -> Traffic:
    """By types, the first call after a change costs a round of feedback for each type."""
    return _by_types(scope) if (by or default_basis(scope)) == "types" else _by_clusters(scope)


def _by_types(scope: Scope) -> Traffic:
    coverage = get_coverage(scope)
    with transaction(scope) as db:
        types = live_types(db)
    reasons = [
        estimated_reason(types[each.type].name, each, max(coverage.utterances, 1))
        for each in coverage.types
        if each.type in types  # it may have gone while the others were estimated
    ]
    return Traffic(
        by="types",
        utterances=coverage.utterances,
        reasons=sorted(reasons, key=lambda reason: -reason.utterances),
        unassigned=coverage.uncovered + coverage.none,
        small_talk=coverage.small_talk,
        coverage=coverage,
    )


def estimated_reason(name: str, coverage: TypeCoverage, total: int) -> Reason:
    unfound = coverage.unfound or Estimate(expected=0, low=0, high=0)
    utterances = coverage.labelled + round(unfound.expected)
    return Reason(
        id=coverage.type,
        name=name,
        utterances=utterances,
        share=utterances / total,
        low=(coverage.labelled + unfound.low) / total,
        high=(coverage.labelled + unfound.high) / total,
        labelled=coverage.labelled,
    )


def _by_clusters(scope: Scope) -> Traffic:
    with transaction(scope, snapshot=True) as db:
        clustering = stored_clustering(db)
        rows = db.execute(
            """
            SELECT id, name, utterances, small_talk, other FROM clusters
            WHERE project_id = %(project)s AND clustering_id = %(clustering)s ORDER BY id
            """,
            clustering=clustering.id,
        ).fetchall()
    total = clustering.reduction.utterances
    reasons, unassigned, small_talk = [], 0, 0
    for id_, name, size, is_small_talk, is_other in rows:
        if is_other:
            unassigned += size
        elif is_small_talk:
            small_talk += size
        else:
            shares = dict.fromkeys(["share", "low", "high"], size / total)
            reasons.append(Reason(id=id_, name=name, utterances=size, labelled=None, **shares))
    return Traffic(
        by="clusters",
        utterances=total,
        reasons=reasons,
        unassigned=unassigned,
        small_talk=small_talk,
        coverage=None,
    )
