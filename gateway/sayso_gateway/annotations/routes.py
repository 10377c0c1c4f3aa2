from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.annotations.operations import annotate
from sayso_gateway.annotations.records import annotated_utterances
from sayso_gateway.annotations.schemas import AnnotatedUtterance, AnnotationEdit
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.paging import Paging
from sayso_gateway.rules.schemas import Text
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["annotations"])


@router.get("/annotations")
def list_annotations(
    scope: InProject, page: Paging, every: bool = False, q: Text = ""
) -> Page[AnnotatedUtterance]:
    """The annotated utterances or `every` one, by id, whose text contains `q`."""
    with transaction(scope, snapshot=True) as db:
        items = annotated_utterances(db, page.after, page.limit + 1, every=every, containing=q)
    return Page.of(items, page.limit, lambda item: item.utterance)


@router.patch("/annotations/{utterance}")
def edit_annotation(editor: Editing, utterance: PathId, request: AnnotationEdit) -> Change:
    """Set an utterance's spans or its mark of context. Like a label, it can be undone."""
    return editor.apply("annotate", lambda edit: annotate(edit, utterance, request))
