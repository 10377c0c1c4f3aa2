"""JSON items of tokens with BIO tags, as items with a text and its spans."""

import json
from dataclasses import astuple

from sayso_core.annotations import from_bio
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


def _tags(item: dict[str, Json]) -> list[str] | None:
    return _strings(next((item[key] for key in _TAG_KEYS if key in item), None))


def _strings(value: Json) -> list[str] | None:
    if not isinstance(value, list):
        return None
    strings = [each for each in value if isinstance(each, str)]
    return strings if len(strings) == len(value) else None
