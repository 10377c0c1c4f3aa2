from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_core.records.discoveries import choose_periods, require_imports
from sayso_core.records.reductions import current_reduction
from sayso_core.rpc import stubs
from sayso_core.v1.clusterer_pb2 import DiscoverRequest
from sayso_gateway.access.dependencies import InProject, PathId, SignedIn
from sayso_gateway.discovery import records
from sayso_gateway.discovery.schemas import Discovery, Group, NewDiscovery, Trends
from sayso_gateway.families.records import queue_reduction
from sayso_gateway.families.schemas import Family, Utterance
from sayso_gateway.imports.routes import start_import
from sayso_gateway.imports.schemas import NewImport
from sayso_gateway.jobs.pipelines import all_or_none
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.models.records import model_view
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["new intents"])


@router.post("/discoveries", status_code=202)
def discover(scope: InProject, caller: SignedIn, new: NewDiscovery | None = None) -> Job:
    """Group what the production model does not cover in new traffic, and see which types moved."""
    new = new or NewDiscovery()
    with transaction(scope, snapshot=True) as db:
        model = model_view(db, new.version)
        imports, earlier = new.imports, new.earlier_imports
        if new.uploads:  # their ids reach the job as the result of the import before it
            require_imports(db, earlier)
        else:
            imports, earlier = choose_periods(db, model, imports, earlier)
    files = new.uploads and NewImport(uploads=new.uploads, options=new.options)
    reduced = start_import(scope, caller, files).id if files else queue_reduction(scope)
    request = DiscoverRequest(
        scope=stubs.scope_message(scope),
        version=model.version,
        imports=imports,
        earlier_imports=earlier,
        author=caller.name,
        after=[reduced],
    )
    with all_or_none(scope, reduced):
        job = stubs.clusterer().Discover(request)
    return job_view(scope, job.id)


@router.get("/discoveries")
def list_discoveries(scope: InProject, page: Paging) -> Page[Discovery]:
    """Oldest first."""
    with transaction(scope) as db:
        query = f"{records.DISCOVERIES} AND id > %(after)s ORDER BY id LIMIT %(limit)s + 1"
        discoveries = db.all(Discovery, query, **vars(page))
    return Page.of(discoveries, page.limit, lambda discovery: discovery.id)


@router.get("/discovery")
def get_latest_discovery(scope: InProject) -> Discovery:
    with transaction(scope) as db:
        return records.discovery_view(db, None)


@router.get("/discoveries/{discovery}")
def get_discovery(scope: InProject, discovery: PathId) -> Discovery:
    with transaction(scope) as db:
        return records.discovery_view(db, discovery)


@router.get("/discoveries/{discovery}/groups")
def list_groups(
    scope: InProject, discovery: PathId, page: Paging, small_talk: bool = False
) -> Page[Group]:
    """Largest first. The groups of small talk are a list of their own."""
    with transaction(scope, snapshot=True) as db:
        found = records.discovery_view(db, discovery)
        groups = records.group_views(
            db, found, after=page.after, limit=page.limit + 1, small_talk=small_talk
        )
    return Page.of(groups, page.limit, lambda group: group.id)


@router.get("/discoveries/{discovery}/trends")
def get_trends(scope: InProject, discovery: PathId) -> Trends:
    """Every type of the version, with its share of the new and of the earlier traffic."""
    with transaction(scope, snapshot=True) as db:
        return Trends(items=records.trend_views(db, records.discovery_view(db, discovery)))


@router.get("/groups/{group}")
def get_group(scope: InProject, group: PathId) -> Group:
    with transaction(scope, snapshot=True) as db:
        return records.group_view(db, group)


@router.get("/groups/{group}/families")
def list_group_families(scope: InProject, group: PathId, page: Paging) -> Page[Family]:
    """The most typical first. A family's text and count are those within the group."""
    with transaction(scope, snapshot=True) as db:
        records.discovery_of(db, group)
        reduction = current_reduction(db).id
        families = records.group_families(db, group, reduction, page.after, page.limit + 1)
    return Page.of(families, page.limit, lambda _: page.after + page.limit)


@router.get("/groups/{group}/utterances")
def list_group_utterances(scope: InProject, group: PathId, page: Paging) -> Page[Utterance]:
    """The most typical first, with their columns and labels."""
    with transaction(scope, snapshot=True) as db:
        records.discovery_of(db, group)
        utterances = records.group_utterances(db, group, page.after, page.limit + 1)
    return Page.of(utterances, page.limit, lambda _: page.after + page.limit)
