"""Azure's conversational language understanding: a project, or a list of its utterances."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from pydantic import ConfigDict, Field, RootModel, ValidationError
from pydantic_core import to_json

from sayso_core.annotations import Span
from sayso_core.errors import InvalidInputError
from sayso_gateway.platforms.bot import Bot, Intent, Outline, Phrase, Platform, locale, utf16_length
from sayso_gateway.platforms.documents import IntentName, Shape, read_json, write_items

NONE_INTENT = "None"
PROJECT_KEY = re.compile(r'"projectFileVersion"\s*:|"projectKind"\s*:\s*"Conversation"')
UTTERANCE_KEYS = re.compile(r'\s*\[\s*\{(?=[^{}]*"(?:entities|dataset)"\s*:)(?=[^{}]*"intent"\s*:)')

_NAME = re.compile(r"[^:$&%*()+~#/?]{1,50}")
_REGIONAL = ("en", "pt", "zh")  # the others go by their language alone


class _Entity(Shape):
    category: str
    offset: int = Field(ge=0)
    length: int = Field(ge=1)


class _Utterance(Shape):
    text: str
    intent: IntentName
    language: str | None = None
    entities: list[_Entity] | None = None
    dataset: str | None = None


class _BareUtterance(_Utterance):
    model_config = ConfigDict(extra="forbid")


class _Intent(Shape):
    category: IntentName


class _Assets(Shape):
    intents: list[_Intent] | None = None
    utterances: list[_Utterance] | None = None


class _Project(Shape):
    assets: _Assets


def read_project(text: str, bot: Bot) -> None:
    assets = read_json(text, _Project).assets
    for intent in assets.intents or ():
        bot.declare(_intent(intent.category))
    _add(assets.utterances or (), bot)


def is_utterances(text: str) -> bool:
    """A list with any other key is a log, whose intents may be a bot's guesses."""
    try:
        RootModel[list[_BareUtterance]].model_validate_json(text)
    except ValidationError:
        return False
    return True


def read_utterances(text: str, bot: Bot) -> None:
    _add(read_json(text, RootModel[list[_Utterance]]).root, bot)


def _add(utterances: Iterable[_Utterance], bot: Bot) -> None:
    for number, each in enumerate(utterances, 1):
        spans = _spans(each.text, each.entities, number) if each.entities else ()
        bot.declare(intent := _intent(each.intent))
        bot.add(Phrase(each.text, spans), intent, each.language or "")


def _intent(name: str) -> str | None:
    return None if name == NONE_INTENT else name


def _spans(text: str, entities: list[_Entity], number: int) -> list[Span]:
    """Offsets count UTF-16 units. Of entities that overlap, the outer one is kept."""
    places = [at for at, character in enumerate(text) for _ in range(1 + (character > "\uffff"))]
    spans: list[Span] = []
    for entity in sorted(entities, key=lambda entity: (entity.offset, -entity.length)):
        if entity.offset + entity.length > len(places):
            raise InvalidInputError(
                f"Utterance {number:,} has an entity that ends beyond its text. Mend its offset."
            )
        start, end = places[entity.offset], places[entity.offset + entity.length - 1] + 1
        if not spans or spans[-1].end <= start:
            spans.append(Span(start, end, entity.category))
    return spans


def _write(output: IO[bytes], outline: Outline, intents: Iterable[Intent]) -> None:
    """The utterances come first, since only they show which intents and entities there are."""
    code, region = locale(outline.language)
    language = f"{code}-{region.lower()}" if code in _REGIONAL else code
    names, roles = {NONE_INTENT: None}, dict[str, None]()

    def utterances() -> Iterator[object]:
        for intent in intents:
            names[intent.name] = None
            for text, spans in intent.phrases:
                roles.update((span.role, None) for span in spans)
                entities = [_entity(text, span) for span in spans]
                yield {
                    "text": text,
                    "language": language,
                    "intent": intent.name,
                    "entities": entities,
                }

    kind = {"projectKind": "Conversation"}
    metadata = {**kind, "projectName": outline.name, "multilingual": False, "language": language}
    output.write(
        b'{"projectFileVersion": "2022-05-01", "stringIndexType": "Utf16CodeUnit",\n'
        b'"metadata": %s,\n"assets": {"projectKind": "Conversation",\n"utterances": '
        % to_json(metadata)
    )
    write_items(output, utterances())
    for key, categories in ((b"intents", names), (b"entities", roles)):
        output.write(b',\n"%s": ' % key)
        write_items(output, ({"category": category} for category in categories))
    output.write(b"}}\n")


def _entity(text: str, span: Span) -> dict[str, object]:
    return {
        "category": span.role,
        "offset": utf16_length(text[: span.start]),
        "length": utf16_length(text[span.start : span.end]),
    }


PLATFORM = Platform(
    _write,
    legal_name=_NAME,
    none_intent=NONE_INTENT,
    takes_spans=lambda phrase: all(_NAME.fullmatch(span.role) for span in phrase.spans),
    max_text=500,
    max_intents=499,  # and None
    max_examples=50_000,
)
