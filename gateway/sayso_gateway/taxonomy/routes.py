from typing import Annotated

from fastapi import APIRouter, Query

from sayso_core.database import transaction
from sayso_core.records.labels import live_types
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.labels.selecting import select
from sayso_gateway.paging import Paging
from sayso_gateway.taxonomy import operations
from sayso_gateway.taxonomy.records import propose_division, type_views
from sayso_gateway.taxonomy.schemas import (
    MAX_PARTS,
    CreatedType,
    Division,
    Merge,
    NewType,
    Split,
    Type,
    TypeEdit,
)
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}/types", tags=["taxonomy"])


@router.post("", status_code=201)
def create_type(editor: Editing, new: NewType) -> CreatedType:
    """A new type, perhaps with its first examples: families, clusters or a search."""
    examples = select(editor.scope, new.accept)
    change = editor.apply("create", lambda edit: operations.create(edit, new, examples))
    return CreatedType(
        id=change.effect.new_types[0],
        **new.model_dump(exclude={"accept"}),
        accepted=change.effect.labels_added,
        rejected=0,
        change=change,
    )


@router.get("")
def list_types(scope: InProject, page: Paging) -> Page[Type]:
    with transaction(scope, snapshot=True) as db:
        ids = [type_id for type_id in live_types(db) if type_id > page.after]
        types = type_views(db, ids[: page.limit + 1])
    return Page.of(types, page.limit, lambda each: each.id)


@router.get("/{type}")
def get_type(scope: InProject, type: PathId) -> Type:
    with transaction(scope, snapshot=True) as db:
        return type_views(db, [type])[0]


@router.patch("/{type}")
def edit_type(editor: Editing, type: PathId, request: TypeEdit) -> Change:
    """Rename, describe or move a type. Its id and labels stay."""
    fields = request.model_dump(exclude_none=True) | request.model_dump(
        include={"parent"}, exclude_unset=True
    )
    return editor.apply("edit", lambda edit: operations.update(edit, type, fields))


@router.delete("/{type}")
def delete_type(editor: Editing, type: PathId) -> Change:
    """Remove a type and its labels. Like every change, it can be undone."""
    return editor.apply("delete", lambda edit: operations.delete(edit, type))


@router.post("/{type}/merge")
def merge_types(editor: Editing, type: PathId, request: Merge) -> Change:
    """Absorb other types into this one."""
    absorbed = set(request.types)
    return editor.apply("merge", lambda edit: operations.merge(edit, type, absorbed, request.name))


@router.get("/{type}/division")
def get_division(
    scope: InProject, type: PathId, parts: Annotated[int, Query(ge=2, le=MAX_PARTS)] = 2
) -> Division:
    """A proposal for splitting the type, which changes nothing."""
    return propose_division(scope, type, parts)


@router.post("/{type}/split")
def split_type(editor: Editing, type: PathId, request: Split) -> Change:
    """Move some of the type's utterances to new types."""
    parts = [(part, select(editor.scope, part.members)) for part in request.parts]
    return editor.apply("split", lambda e: operations.split(e, type, parts, nest=request.nest))
