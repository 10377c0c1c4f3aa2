"""The one step that would help a project most."""

from sayso_core.database import Scope, transaction
from sayso_core.records.clusterings import find_clustering
from sayso_core.records.reductions import latest_reduction
from sayso_gateway.models.records import MODELS
from sayso_gateway.models.schemas import Model
from sayso_gateway.overview.schemas import NextStep, Traffic
from sayso_gateway.overview.traffic import traffic_by
from sayso_gateway.projects.records import project_view

# Once a taxonomy covers this much, a step that adds under a hundredth of the traffic is the long
# tail, which has no end, and a tested model is worth more.
ENOUGH_COVERED = 0.8
WORTH_A_STEP = 0.01
# A cluster with less of it uncovered mostly belongs to a type, which may yet grow into the rest.
NEW_GROUND = 2 / 3


def next_step(scope: Scope) -> NextStep:
    with transaction(scope, snapshot=True) as db:
        project, clustering, reduction = project_view(db), find_clustering(db), latest_reduction(db)
        newest = db.first(Model, f"{MODELS} ORDER BY version DESC LIMIT 1")
    if not project.utterances:
        return NextStep(action="import")
    if not (clustering and reduction and clustering.reduction.id == reduction.id):
        return NextStep(action="cluster", utterances=project.utterances)
    if unclustered := project.utterances - clustering.reduction.utterances:
        return NextStep(action="cluster", utterances=unclustered)
    if step := labelling_step(traffic_by(scope, None), traffic_by(scope, "clusters")):
        return step
    if newest is None:
        return NextStep(action="train")
    if newest.label_revision < project.revision:
        return NextStep(action="retrain", version=newest.version)
    return NextStep(action="deliver" if newest.production else "check", version=newest.version)


def labelling_step(traffic: Traffic, clusters: Traffic) -> NextStep | None:
    """The type to grow or to create that takes in the most utterances, if one is worth it."""
    coverage = traffic.coverage
    if coverage is None:
        for top in traffic.reasons[:1]:
            return NextStep(
                action="create", name=top.name, cluster=top.id, utterances=top.utterances
            )
        return NextStep(action="create")

    dry = {each.type for each in coverage.types if each.dry}
    steps = [
        NextStep(action="grow", name=each.name, type=each.id, utterances=unfound)
        for each in traffic.reasons
        if each.id not in dry and (unfound := each.utterances - (each.labelled or 0))
    ]
    sizes = {each.id: each.utterances for each in clusters.reasons} if steps else {}
    steps += [
        NextStep(action="create", name=each.name, cluster=each.cluster, utterances=each.utterances)
        for each in coverage.next_types
        if each.utterances >= NEW_GROUND * sizes.get(each.cluster or 0, 0)
    ]
    best = max(steps, key=lambda step: step.utterances or 0, default=None)
    if sum(bool(each.labelled) for each in traffic.reasons) < 2:  # too few to train on
        return best or NextStep(action="create")
    is_large = best and traffic.share_of(best.utterances or 0) >= WORTH_A_STEP
    return best if is_large or coverage.covered_share < ENOUGH_COVERED else None
