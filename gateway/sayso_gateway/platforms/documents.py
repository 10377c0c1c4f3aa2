"""The JSON and YAML documents of a bot, which are read whole and so have limits of their own."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Annotated, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from sayso_core.errors import InvalidInputError, TooLargeError, explain_invalid_fields
from sayso_gateway.imports.reading.decoding import TextFile
from sayso_gateway.imports.reading.limits import MAX_BOT_FILE_BYTES, MAX_NESTING, MAX_YAML_NODES

ITEMS_A_WRITE = 1000

IntentName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Yaml = dict[str, "Yaml"] | list["Yaml"] | str


class Shape(BaseModel):
    """The part of a platform's JSON that Sayso reads."""

    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


Model = TypeVar("Model", bound=BaseModel)


def whole_text(text: TextFile) -> str:
    check_bot_file(text.file.seek(0, io.SEEK_END))
    return "".join(text.blocks())


def check_bot_file(size: int) -> None:
    if size > MAX_BOT_FILE_BYTES:
        raise TooLargeError(
            f"The file has {size:,} bytes, and the limit for one of a bot's files is "
            f"{MAX_BOT_FILE_BYTES:,}. Split its intents over several."
        )


def read_json(text: str, shape: type[Model]) -> Model:
    """Pydantic's parser refuses deep nesting and lone surrogates itself."""
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        faults = explain_invalid_fields(error.errors(include_input=False, include_url=False))
        raise InvalidInputError(
            f"The file is not as its platform writes it ({faults}). Mend it, or export it again."
        ) from None


def write_items(output: IO[bytes], items: Iterable[object]) -> None:
    """A JSON array with an item on each line, in memory that does not grow with it."""
    output.write(b"[")
    remaining, separator = iter(items), b"\n"
    while batch := list(islice(remaining, ITEMS_A_WRITE)):
        output.write(separator + b",\n".join(map(to_json, batch)))
        separator = b",\n"
    output.write(b"\n]")


def read_yaml(text: str) -> list[Yaml]:
    """The documents, with every scalar a string: an intent named `no` or `1.10` stays that."""
    try:
        events = _checked(yaml.parse(text, yaml.CSafeLoader))
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        return [_node(next(events), events, 1) for _ in starts]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InvalidInputError(
            f"Line {line:,} is not valid YAML: {error.problem}. Check its indentation and quotes."
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise InvalidInputError(
            f"Line {line:,} holds a control character, which YAML forbids. Remove it."
        ) from None


def _checked(events: Iterable[yaml.Event]) -> Iterator[yaml.Event]:
    for count, event in enumerate(events):
        if isinstance(event, yaml.AliasEvent):
            raise InvalidInputError(
                f"{_line(event)} has a YAML alias (*), which can make a small file unfold without "
                "bound. Write out what it stands for."
            )
        if count > MAX_YAML_NODES:
            raise TooLargeError(f"The file has more than {MAX_YAML_NODES:,} values. Split it.")
        yield event


def _node(event: yaml.Event, events: Iterator[yaml.Event], depth: int) -> Yaml:
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    if depth > MAX_NESTING:
        raise TooLargeError(f"{_line(event)} nests more than {MAX_NESTING} levels deep.")
    if isinstance(event, yaml.SequenceStartEvent):
        return [_node(item, events, depth + 1) for item in _members(events)]
    mapping: dict[str, Yaml] = {}
    for key in _members(events):
        if not isinstance(key, yaml.ScalarEvent) or key.value in mapping:
            raise InvalidInputError(
                f"{_line(key)} has a key that is repeated, or is not text. Look there for a "
                "missing `- ` or `|`, or for two files that were joined."
            )
        mapping[key.value] = _node(next(events), events, depth + 1)
    return mapping


def _members(events: Iterator[yaml.Event]) -> Iterator[yaml.Event]:
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event


def _line(event: yaml.Event) -> str:
    return f"Line {event.start_mark.line + 1 if event.start_mark else 1:,}"
