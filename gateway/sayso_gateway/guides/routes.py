from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse

from sayso_core.database import transaction
from sayso_core.errors import ForbiddenError
from sayso_core.jobs import queue
from sayso_gateway.access.dependencies import FollowingGuide, InProject, PathId, SignedIn
from sayso_gateway.access.roles import Permission
from sayso_gateway.guides import composing, content, edits
from sayso_gateway.guides.edits import Subject
from sayso_gateway.guides.rendering import as_html, as_markdown
from sayso_gateway.guides.schemas import (
    ChosenExample,
    ContrastWording,
    ExampleChoice,
    Guide,
    GuideVersion,
    Publication,
    Wording,
)
from sayso_gateway.guides.views import guide_view
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Id, Page

router = APIRouter(prefix="/projects/{project}", tags=["guide"])

Masked = Annotated[bool, Query(description="Hide personal details.")]


class MarkdownResponse(Response):
    media_type = "text/markdown"


@router.get("/guide")
def get_guide(
    scope: FollowingGuide,
    caller: SignedIn,
    version: Annotated[Id | None, Query(description="Default: the latest.")] = None,
    mask: Masked = True,
) -> Guide:
    """A published version. It never changes, except that erased utterances leave it."""
    if not mask and not caller.may(Permission.READ):
        raise ForbiddenError(f"The role {caller.role} may only read the guide masked.")
    with transaction(scope, snapshot=True) as db:
        return guide_view(db, content.load(db, content.published(db, version)), masked=mask)


@router.get("/guide.html", response_class=HTMLResponse)
def download_guide_html(guide: Annotated[Guide, Depends(get_guide)]) -> str:
    """One self-contained page, made to be printed."""
    return as_html(guide)


@router.get("/guide.md", response_class=MarkdownResponse)
def download_guide_markdown(guide: Annotated[Guide, Depends(get_guide)]) -> str:
    return as_markdown(guide)


@router.get("/guide/versions")
def list_guide_versions(scope: InProject, page: Paging) -> Page[GuideVersion]:
    """The newest first."""
    with transaction(scope) as db:
        found = content.versions(db, page.after, page.limit + 1)
    return Page.of(found, page.limit, lambda each: each.version)


@router.post("/guide/versions", status_code=201)
def publish_guide(
    scope: InProject, caller: SignedIn, publication: Publication | None = None
) -> GuideVersion:
    """Fix the draft as the next version. Labellers choose among its types from now on."""
    with transaction(scope) as db:
        return composing.publish(db, publication or Publication(), caller.name)


@router.post("/guide/draft", status_code=202)
def draft_guide(scope: InProject, caller: SignedIn) -> Job:
    """Choose examples and contrasts afresh from the labels. Analysts' edits stay."""
    return job_view(scope, queue.submit(scope, "draft-guide", {"author": caller.name}))


@router.get("/guide/draft")
def get_guide_draft(scope: InProject, caller: SignedIn, mask: Masked = True) -> Guide:
    """The guide as it would be published now."""
    with transaction(scope, snapshot=True) as db:
        return guide_view(db, composing.compose(db, caller.name), masked=mask)


@router.get("/guide/draft.html", response_class=HTMLResponse)
def download_guide_draft_html(guide: Annotated[Guide, Depends(get_guide_draft)]) -> str:
    return as_html(guide)


@router.get("/guide/draft.md", response_class=MarkdownResponse)
def download_guide_draft_markdown(guide: Annotated[Guide, Depends(get_guide_draft)]) -> str:
    return as_markdown(guide)


@router.put("/guide/draft/introduction", status_code=204)
def write_guide_introduction(scope: InProject, caller: SignedIn, wording: Wording) -> None:
    with transaction(scope) as db:
        edits.write_note(db, Subject(), wording, caller.name)


@router.put("/guide/draft/types/{type}/guidance", status_code=204)
def write_guidance(scope: InProject, caller: SignedIn, type: PathId, wording: Wording) -> None:
    """What labellers should know of a type, beyond its description."""
    with transaction(scope) as db:
        edits.write_note(db, Subject(type), wording, caller.name)


@router.put("/guide/draft/types/{type}/contrasts/{rival}", status_code=204)
def write_contrast(
    scope: InProject, caller: SignedIn, type: PathId, rival: PathId, wording: ContrastWording
) -> None:
    """How to tell two types apart. It appears in the entries of both."""
    with transaction(scope) as db:
        edits.write_note(db, Subject.pair(type, rival), wording, caller.name, hidden=wording.hidden)


@router.get("/guide/draft/examples")
def list_chosen_examples(scope: InProject, page: Paging) -> Page[ChosenExample]:
    """The utterances that analysts have added to the guide, or kept out of it."""
    with transaction(scope, snapshot=True) as db:
        found = edits.chosen_examples(db, page.after, page.limit + 1)
    return Page.of(found, page.limit, lambda each: each.utterance)


@router.put("/guide/draft/examples/{utterance}", status_code=204)
def choose_example(
    scope: InProject, caller: SignedIn, utterance: PathId, choice: ExampleChoice | None = None
) -> None:
    """Show a labelled utterance under the types that it has, or keep one out of the guide."""
    with transaction(scope) as db:
        edits.choose(db, utterance, choice or ExampleChoice(), caller.name)


@router.delete("/guide/draft/examples/{utterance}", status_code=204)
def forget_example(scope: InProject, utterance: PathId) -> None:
    """Leave it to the draft again whether the utterance appears."""
    with transaction(scope) as db:
        edits.forget_choice(db, utterance)
