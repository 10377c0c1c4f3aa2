"""JSON items of tokens with BIO tags, as items with a text and its spans."""

import json
from collections.abc import Sequence
from dataclasses import astuple

from sayso_core.annotations import Span
from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading.json_cursor import Json

FORMAT = "bio"
SPANS, CONTEXT = "spans", "context"  # the columns that hold the annotation
_TAG_KEYS = ("slots", "tags", "ner_tags")


def is_bio(item: Json) -> bool:
    return (
        isinstance(item, dict)
        and _strings(item.get("tokens")) is not None
        and _tags(item) is not None
    )


def with_spans(number: int, item: Json) -> Json:
    """`intent` becomes the label, unless there is one. Other keys are kept."""
    try:
        if not isinstance(item, dict) or not is_bio(item):
            raise InvalidInputError(
                "It needs a list of tokens and a list of slots, as the first has."
            )
        if item.get(CONTEXT) not in (None, "", "A", "D"):
            raise InvalidInputError("Its context must be A (stands alone) or D (dependent).")
        text, spans = from_bio(_strings(item["tokens"]) or [], _tags(item) or [])
    except InvalidInputError as error:
        raise InvalidInputError(f"Row {number:,}: {error}") from None
    names = {"text": "given_text", "intent": "intent" if "label" in item else "label"}
    rest = {names.get(k, k): value for k, value in item.items() if k not in ("tokens", *_TAG_KEYS)}
    return {"text": text, **rest, SPANS: json.dumps(list(map(astuple, spans)), ensure_ascii=False)}


def from_bio(tokens: Sequence[str], tags: Sequence[str]) -> tuple[str, list[Span]]:
    """The tokens joined by spaces, and their spans. A stray `I-` tag begins a span."""
    if len(tokens) != len(tags):
        raise InvalidInputError(
            f"There are {len(tokens)} tokens and {len(tags)} tags. Give one tag for each token."
        )
    spans: list[Span] = []
    start = 0
    for token, tag in zip(tokens, tags, strict=True):
        end, role = start + len(token), tag[2:]
        if tag != "O" and not (tag.startswith(("B-", "I-")) and role):
            raise InvalidInputError(f"{tag!r} is no BIO tag. Write O, B-role or I-role.")
        if tag[0] == "I" and spans and (spans[-1].end, spans[-1].role) == (start - 1, role):
            spans[-1] = Span(spans[-1].start, end, role)
        elif tag != "O" and token:
            spans.append(Span(start, end, role))
        start = end + 1
    return " ".join(tokens), spans


def _tags(item: dict[str, Json]) -> list[str] | None:
    return _strings(next((item[key] for key in _TAG_KEYS if key in item), None))


def _strings(value: Json) -> list[str] | None:
    if not isinstance(value, list):
        return None
    strings = [each for each in value if isinstance(each, str)]
    return strings if len(strings) == len(value) else None
