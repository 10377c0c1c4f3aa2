"""What people ask for, how much of it is covered, and what to do next."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from sayso_core.database import Scope, transaction
from sayso_core.records.clusterings import find_clustering
from sayso_core.records.reductions import latest_reduction
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.clusters.routes import list_clusters
from sayso_gateway.families.schemas import Reduction
from sayso_gateway.jobs.records import latest_mining
from sayso_gateway.overview.routes import get_next_step, get_timeline, get_traffic
from sayso_gateway.overview.schemas import Basis, DateOrder, Reason
from sayso_gateway.overview.traffic import default_basis
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.workbench.line_chart import LineChart
from sayso_gateway.workbench.rendering import render_screen

REASONS_A_PAGE = 20

router = APIRouter()


@router.get("/projects/{project}/overview")
def overview_page(
    request: Request,
    scope: InProject,
    by: Basis | None = None,
    column: str | None = None,
    order: DateOrder | None = None,
    cursor: Cursor = "0",
    part: Literal["estimates", "timeline"] | None = None,
) -> Response:
    """What may be slow is left out, and the page then asks for itself with each such `part`."""
    with transaction(scope, snapshot=True) as db:
        reduction, clustering = latest_reduction(db), find_clustering(db)
    has_types = default_basis(scope) == "types"
    if not (has_types and clustering and by):
        by = "types" if has_types else "clusters"
    is_ready = bool(reduction and reduction.utterances and (has_types or clustering))

    traffic = step = timeline = None
    if is_ready and (by == "clusters" or part == "estimates"):
        traffic = get_traffic(scope, by)
    if is_ready and (not has_types or part == "estimates"):
        step = get_next_step(scope)
    if is_ready and part == "timeline":
        timeline = get_timeline(scope, by, column, order)
    skip = int(cursor)
    reasons = traffic.reasons[skip : skip + REASONS_A_PAGE] if traffic else []
    return render_screen(
        request,
        scope,
        "overview",
        url=request.url.remove_query_params("part"),
        job=latest_mining(scope),
        reduction=reduction and Reduction.model_validate(reduction),
        is_ready=is_ready,
        has_both=bool(has_types and clustering),
        by=by,
        traffic=traffic,
        reasons=reasons,
        skip=skip,
        examples=_examples(scope, clustering.id, reasons)
        if clustering and by == "clusters"
        else {},
        step=step,
        timeline=timeline,
        order=order,
        chart=LineChart.of(timeline) if timeline and len(timeline.starts) > 1 else None,
    )


def _examples(scope: Scope, clustering: int, clusters: list[Reason]) -> dict[int, str]:
    if not clusters:
        return {}
    first, last = clusters[0].id, clusters[-1].id
    listed = list_clusters(scope, clustering, Window(last - first + 1, first - 1)).items
    return {cluster.id: cluster.examples[0].text for cluster in listed}
