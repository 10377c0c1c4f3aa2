from dataclasses import asdict

from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_core.records.matcher import annotations_where
from sayso_core.records.utterances import texts_of
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.annotations.operations import annotate
from sayso_gateway.annotations.schemas import AnnotatedUtterance, AnnotationEdit
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["annotations"])


@router.get("/annotations")
def list_annotations(scope: InProject, page: Paging) -> Page[AnnotatedUtterance]:
    """The annotated utterances, by id. The cursor is the id to start after."""
    with transaction(scope, snapshot=True) as db:
        found = annotations_where(
            db,
            "removed_in IS NULL AND utterance_id > %(after)s ORDER BY 1 LIMIT %(limit)s + 1",
            **vars(page),
        )
        texts = texts_of(db, found)
    items = [
        AnnotatedUtterance(
            utterance=id_,
            text=texts[id_],
            spans=None if spans is None else [asdict(span) for span in spans],
            dependent=dependent,
        )
        for id_, (spans, dependent, _) in found.items()
    ]
    return Page.of(items, page.limit, lambda item: item.utterance)


@router.patch("/annotations/{utterance}")
def edit_annotation(editor: Editing, utterance: PathId, request: AnnotationEdit) -> Change:
    """Set an utterance's spans or its mark of context. Like a label, it can be undone."""
    return editor.apply("annotate", lambda edit: annotate(edit, utterance, request))
