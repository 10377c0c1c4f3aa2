from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.reductions import current_reduction
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.families import records
from sayso_gateway.families.schemas import Family, Reduction, Utterance
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["families"])


@router.post("/reductions", status_code=202)
def start_reduction(scope: InProject) -> Job:
    """Bring the families up to date. Importing, saving rules and clustering all do this too."""
    return job_view(scope, records.queue_reduction(scope))


@router.get("/reduction")
def get_reduction(scope: InProject) -> Reduction:
    with transaction(scope) as db:
        return Reduction.model_validate(current_reduction(db))


@router.get("/families")
def list_families(scope: InProject, page: Paging) -> Page[Family]:
    """The current clone families, largest first."""
    with transaction(scope, snapshot=True) as db:
        reduction = current_reduction(db)
        families = records.largest_families(db, reduction.id, page.limit + 1, page.after)
    return Page.of(families, page.limit, lambda _: page.after + page.limit)


@router.get("/families/{family}/members")
def list_members(scope: InProject, family: PathId, page: Paging) -> Page[Utterance]:
    """A family's utterances, in the order of their import."""
    with transaction(scope, snapshot=True) as db:
        if not records.families_by_id(db, [family]):
            raise NotFoundError(f"The project has no family {family}, or no longer has it.")
        members = records.members_of(db, family, page.after, page.limit + 1)
    return Page.of(members, page.limit, lambda utterance: utterance.id)


@router.get("/utterances")
def list_utterances(scope: InProject, page: Paging) -> Page[Utterance]:
    """Every imported turn, the agents' too, in the order of import."""
    with transaction(scope) as db:
        utterances = db.all(
            Utterance,
            f"{records.UTTERANCES} AND id > %(after)s ORDER BY id LIMIT %(limit)s + 1",
            **vars(page),
        )
    return Page.of(utterances, page.limit, lambda utterance: utterance.id)


@router.get("/utterances/{utterance}")
def get_utterance(scope: InProject, utterance: PathId) -> Utterance:
    with transaction(scope) as db:
        if found := db.first(Utterance, f"{records.UTTERANCES} AND id = %(id)s", id=utterance):
            return found
    raise NotFoundError(f"The project has no utterance {utterance}.")


@router.get("/conversations/{conversation}/turns")
def list_turns(scope: InProject, conversation: PathId, page: Paging) -> Page[Utterance]:
    """A conversation's turns in order, the agents' too. A cursor is the first `position` wanted."""
    with transaction(scope) as db:
        turns = db.all(
            Utterance,
            f"""
            {records.UTTERANCES} AND conversation_id = %(id)s AND position >= %(after)s
            ORDER BY position LIMIT %(limit)s + 1
            """,
            id=conversation,
            **vars(page),
        )
    if not turns and not page.after:
        raise NotFoundError(f"The project has no conversation {conversation}.")
    return Page.of(turns, page.limit, lambda _: turns[-1].position)
