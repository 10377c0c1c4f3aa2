"""The Guide screen: the draft, a type at a time, and the published versions."""

from datetime import UTC

from fastapi import APIRouter, Request, Response

from sayso_core.database import Transaction, transaction
from sayso_gateway.access.dependencies import InProject, SignedIn
from sayso_gateway.guides import content, edits
from sayso_gateway.guides.composing import compose
from sayso_gateway.guides.lineage import successors
from sayso_gateway.guides.views import guide_view
from sayso_gateway.jobs.records import latest_job
from sayso_gateway.paging import Cursor
from sayso_gateway.wire import Id, Page
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.type_list import Filter, Start, TypeList, type_list

FOUND = 10
VERSIONS_A_PAGE = 20

router = APIRouter()


@router.get("/projects/{project}/guide")
def guide(
    request: Request,
    scope: InProject,
    caller: SignedIn,
    type: Id | None = None,
    q: Filter = "",
    start: Start = None,
    find: Filter = "",
    cursor: Cursor = "0",
) -> Response:
    listed, job = type_list(scope, q, start, showing=type), latest_job(scope, "draft-guide")
    type_id = type if type and type in listed.types else 0
    with transaction(scope, snapshot=True) as db:
        values = {
            "draft": guide_view(db, compose(db, caller.name, type_id), masked=False),
            "drafted": content.find_head(db, content.DRAFT),
            "latest": content.latest(db),
            "chosen": {choice.utterance: choice for choice in edits.choices(db)},
        }
        part = _of_type(db, listed, type_id, find) if type_id else _of_whole(db, int(cursor))
    return render_screen(request, scope, "guide", listed=listed, job=job, utc=UTC, **values, **part)


def _of_type(db: Transaction, listed: TypeList, type_id: int, find: str) -> dict[str, object]:
    notes = edits.notes(db, successors(db, listed.types))
    return {
        "find": find,
        "found": edits.judged_containing(db, type_id, find.strip(), FOUND) if find else [],
        "left_out": {
            pair.type + pair.rival - type_id: note.text
            for pair, note in notes.items()
            if note.hidden and type_id in pair and pair.type != pair.rival
        },
    }


def _of_whole(db: Transaction, before: int) -> dict[str, object]:
    versions = content.versions(db, before, VERSIONS_A_PAGE + 1)
    return {
        "versions": Page.of(versions, VERSIONS_A_PAGE, lambda each: each.version),
        "hidden": [each for each in edits.chosen_examples(db) if not each.shown],
    }
