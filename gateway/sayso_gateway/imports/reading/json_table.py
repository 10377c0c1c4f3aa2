"""Make a table of JSON items: a column for each key, and a row for each turn of a conversation."""

import json
from collections.abc import Iterator
from dataclasses import replace

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading import bio, names
from sayso_gateway.imports.reading.decoding import TextFile, check_storable
from sayso_gateway.imports.reading.header import table_from_grid
from sayso_gateway.imports.reading.json_cursor import Json, too_deep
from sayso_gateway.imports.reading.json_items import Items, find_items, turns_key
from sayso_gateway.imports.reading.limits import MAX_NESTING
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.table import (
    Row,
    Skipped,
    Table,
    check_expansion,
    check_size,
    distinct_names,
)

Fields = dict[str, str]


def read_json(text: TextFile, options: ImportOptions, skipped: Skipped) -> Table:
    """Read JSON or JSON Lines. Any item may bring a new key, so a first pass collects them."""
    items = find_items(text, options.sheet, skipped)
    table = _table(items, options, skipped)
    return replace(table, sheet=items.path, has_spans=table.format == bio.FORMAT)


def _table(items: Items, options: ImportOptions, skipped: Skipped) -> Table:
    _, first = next(items.read(), (0, None))
    if bio.is_bio(first):
        tagged = items.read
        items = Items(bio.FORMAT, lambda: ((n, bio.with_spans(n, item)) for n, item in tagged()))
    elif isinstance(first, list) and not any(isinstance(cell, dict) for cell in first):
        return table_from_grid(items.format, _grid(items), options, skipped)

    shared, own = _collect_keys(items)
    taken = set(map(names.fold, own))
    if any(map(names.names_speaker, own)):
        taken |= {"text", "label", "labels"}  # A conversation's label is not that of each turn.
    outer = [f"conversation.{key}" if names.fold(key) in taken else key for key in shared or ()]
    if shared is None or any(map(names.names_conversation, own)):
        columns = distinct_names([*outer, *own])
        return Table(items.format, columns, _rows(items, shared or [], own, numbered=False))

    keys = [key for key in shared if names.names_conversation(key) or key.lower() == "id"]
    columns = distinct_names([*outer, *own] if keys else [*outer, *own, "conversation"])
    group = shared.index(max(keys, key=names.names_conversation)) if keys else -1
    rows = _rows(items, shared, own, numbered=not keys)
    return Table(items.format, columns, rows, conversation=columns[group])


def _collect_keys(items: Items) -> tuple[list[str] | None, list[str]]:
    """The keys of conversations, or None if there are none, and the keys of utterances."""
    shared: Fields = {}
    own: Fields = {}
    nested = False
    for count, (number, around, fields) in enumerate(_records(items), 1):
        own |= fields
        if around is not None:
            shared |= around
            nested = True
        check_size(max(number, count), len(own) + len(shared))
    check_storable("".join(own | shared), "A key")
    return list(shared) if nested else None, list(own)


def _rows(items: Items, shared: list[str], own: list[str], *, numbered: bool) -> Iterator[Row]:
    """A cell for each key and, if conversations have no id of their own, one for their number."""
    characters = 0
    for number, around, fields in _records(items):
        cells = [around.get(key, "") for key in shared] if around else [""] * len(shared)
        cells += [fields.get(key, "") for key in own]
        content = "".join(cells)
        characters += len(content)
        check_expansion(number, characters)
        check_storable(content, "Row", number)
        if numbered:
            cells.append(str(number))
        yield number, cells


def _records(items: Items) -> Iterator[tuple[int, Fields | None, Fields]]:
    """Each utterance's number, the fields of the conversation around it, and its own fields."""
    for number, item in items.read():
        turns: Json = item
        around: dict[str, Json] = {}
        if isinstance(item, dict) and list in map(type, item.values()) and (key := turns_key(item)):
            around = item
            turns = around.pop(key)
        if isinstance(turns, list):
            shared = _fields(around, number)
            for turn in turns or [None]:
                yield number, shared, _fields(turn, number)
        else:
            yield number, None, _fields(item, number)


def _grid(items: Items) -> Iterator[Row]:
    for number, item in items.read():
        cells = [_cell(value, number) for value in (item if isinstance(item, list) else [item])]
        check_storable("".join(cells), "Row", number)
        yield number, cells


def _fields(item: Json, number: int, prefix: str = "", depth: int = 1) -> Fields:
    """An item's values as text. The keys of inner objects are joined by dots."""
    if not isinstance(item, dict):
        return {} if item is None else {"text": _cell(item, number)}
    if depth > MAX_NESTING:
        raise too_deep(f"Row {number:,}")
    fields: Fields = {}
    expected = 0
    for key, value in item.items():
        if isinstance(value, dict):
            inner = _fields(value, number, f"{prefix}{key}.", depth + 1)
            fields |= inner
            expected += len(inner)
        else:
            text = value if isinstance(value, str) else _cell(value, number, depth, key)
            fields[prefix + key] = text
            expected += 1
    if len(fields) < expected:
        raise InvalidInputError(
            f"Row {number:,} has a key with a dot that is also the path of an inner key. Rename it."
        )
    return fields


def _cell(value: Json, number: int, depth: int = 0, key: str = "") -> str:
    """A value as text. A list of strings is joined by |, as labels are, and others stay JSON."""
    if value is None or value == [] or value != value:  # NaN is how pandas writes a blank.
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        if key.lower() == "content" and (parts := _text_parts(value)):
            return "\n".join(parts)
        if all(isinstance(part, str | int) for part in value):
            return "|".join(map(str, value))
    _check_depth(value, number, depth)
    return json.dumps(value, ensure_ascii=False)


def _text_parts(parts: list[Json]) -> list[str]:
    """The texts of a chat message's content, if it is a list of {"type": "text", "text": ...}."""
    texts = [part.get("text") if isinstance(part, dict) else None for part in parts]
    return [text for text in texts if isinstance(text, str)]


def _check_depth(value: Json, number: int, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth >= MAX_NESTING:
            raise too_deep(f"Row {number:,}")
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, number, depth + 1)
