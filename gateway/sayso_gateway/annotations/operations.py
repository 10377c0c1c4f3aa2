"""The change that annotates an utterance."""

from itertools import pairwise

from sayso_core.annotations import Annotation, Span
from sayso_core.errors import InvalidInputError, NotFoundError
from sayso_core.records.matcher import live_annotations
from sayso_core.records.utterances import texts_of
from sayso_gateway.annotations.schemas import AnnotationEdit, MarkedSpan
from sayso_gateway.history.edit import Edit


def annotate(edit: Edit, utterance: int, request: AnnotationEdit) -> None:
    text = texts_of(edit.db, [utterance]).get(utterance)
    if text is None:
        raise NotFoundError(f"The project has no utterance {utterance}.")
    before = live_annotations(edit.db, [utterance])
    old = new = before.get(utterance, Annotation(None, None, edit.revision))
    if "spans" in request.model_fields_set:
        new = new._replace(spans=None if request.spans is None else _checked(request.spans, text))
    if "dependent" in request.model_fields_set:
        new = new._replace(dependent=request.dependent)
    if new != old:
        is_blank = new.spans is None and new.dependent is None
        after = {} if is_blank else {utterance: new._replace(origin=edit.revision)}
        edit.save_annotations(before, after)
    edit.summary = f"Annotated utterance {utterance}"


def _checked(marked: list[MarkedSpan], text: str) -> tuple[Span, ...]:
    spans = sorted(Span(**dict(span)) for span in marked)
    for span in spans:
        if not span.start < span.end <= len(text):
            raise InvalidInputError(
                f"The span from {span.start} to {span.end} does not fit a text of {len(text)} "
                "code points."
            )
    for first, second in pairwise(spans):
        if second.start < first.end:
            raise InvalidInputError(f"The spans {first.role!r} and {second.role!r} overlap.")
    return tuple(spans)
