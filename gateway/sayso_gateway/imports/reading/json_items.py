"""Find the items of a JSON file: its lines, its array, or the array that an object wraps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_core.forgetting import forgetful
from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.bio import is_bio
from sayso_gateway.imports.reading.decoding import TextFile
from sayso_gateway.imports.reading.json_cursor import Json, JsonCursor, too_deep
from sayso_gateway.imports.reading.limits import MAX_COLUMNS, MAX_NESTING
from sayso_gateway.imports.reading.options import AmbiguousError
from sayso_gateway.imports.reading.table import Skipped, check_size

# A line number in JSON Lines, or a place in an array from 1, and the value.
Item = tuple[int, Json]

_TURN_KEYS = frozenset(["turns", "messages", "utterances", "transcript", "dialogue", "dialog"])
_DATA_KEYS = _TURN_KEYS | {"data", "items", "records", "rows", "results", "conversations", "calls"}


@dataclass(frozen=True)
class Items:
    """`read` streams the items from the start each time that it is called."""

    format: str
    read: Callable[[], Iterator[Item]]
    path: str | None = None  # of the array, within an object


def find_items(text: TextFile, array: str | None, skipped: Skipped) -> Items:
    """Locate the items. `array` settles which of an object's arrays holds them."""
    cursor = JsonCursor(text)
    opener = cursor.peek()
    try:
        first = cursor.value()
    except TooLargeError:
        if opener not in ("[", "{"):
            raise
    else:
        if cursor.peek():
            return Items("jsonl", lambda: _lines(text))
        if array is None and (_is_one_item(first) or is_bio(first)):
            return Items("json", lambda: _lines(text))
    path = _choose_array(text, array, skipped) if opener == "{" else ""
    return Items("json", lambda: _array(text, path), path or None)


def turns_key(item: dict[str, Json]) -> str | None:
    """The key under which an item lists utterances, as a conversation lists its turns.

    An item with a text of its own is an utterance, whatever replies or comments it lists.
    """
    lists = {key: value for key, value in item.items() if isinstance(value, list)}
    has_text = any(isinstance(value, str) and _names_text(key) for key, value in item.items())
    found = [key for key, value in lists.items() if value and _has_speaker(value[0])]
    if not found and not _has_text(item):
        found = [key for key in lists if key.lower() in _TURN_KEYS or _names_text(key)]
    found = [key for key in found if key.lower() in _TURN_KEYS or not has_text]
    if len(found) > 1:
        raise InvalidInputError(
            f"An item lists utterances under each of {names.listing(found)}. Keep one of them."
        )
    # A chat message's content may be a list of parts, which are not turns.
    return found[0] if found and found != ["content"] else None


@forgetful(1024)
def _names_text(key: str) -> bool:
    return names.text_rank(key) is not None


def _has_text(item: dict[str, Json]) -> bool:
    return any(isinstance(item.get(key), str) for key in ("text", "utterance"))


def _has_speaker(turn: Json) -> bool:
    return (
        isinstance(turn, dict)
        and any(map(names.names_speaker, turn))
        and any(_names_text(key) or key == "value" for key in turn)
    )


def _is_one_item(value: Json) -> bool:
    """Whether a file's only value is an utterance or a conversation, rather than a wrapper."""
    if not isinstance(value, dict):
        return not isinstance(value, list)
    spoken = [key for key, v in value.items() if isinstance(v, list) and v and _has_speaker(v[0])]
    if spoken:
        return len(spoken) == 1 and spoken[0].lower() in _TURN_KEYS
    return _has_text(value) or not any(isinstance(v, list | dict) for v in value.values())


def _lines(text: TextFile) -> Iterator[Item]:
    cursor = JsonCursor(text)
    while cursor.peek():
        yield cursor.line(), cursor.value()


def _array(text: TextFile, path: str) -> Iterator[Item]:
    cursor = JsonCursor(text)
    for found, number, value in _walk(cursor):
        if found == path:
            yield number, value
    if cursor.peek():
        raise cursor.invalid("More follows the end of the data")


def _walk(cursor: JsonCursor, path: tuple[str, ...] = ()) -> Iterator[tuple[str, int, Json]]:
    """The items of every array that is reached through objects alone, with its dotted path."""
    if len(path) > MAX_NESTING:
        raise too_deep(f"Line {cursor.line():,}")
    opener = cursor.peek()
    if opener == "{":
        for key in cursor.keys():  # noqa: SIM118 (the cursor is not a dict)
            yield from _walk(cursor, (*path, key))
    elif opener == "[":
        dotted = ".".join(path)
        for number, _ in enumerate(cursor.items(), 1):
            check_size(number)
            yield dotted, number, cursor.value()
    else:
        cursor.value()


def _choose_array(text: TextFile, declared: str | None, skipped: Skipped) -> str:
    sizes: dict[str, int] = {}
    for path, number, _ in _walk(JsonCursor(text)):
        sizes[path] = number
        if len(sizes) > MAX_COLUMNS:
            break
    if declared is not None:
        chosen = [path for path in sizes if names.fold(path) == names.fold(declared)]
    elif len(sizes) > 1:
        chosen = [path for path in sizes if path.rpartition(".")[2].lower() in _DATA_KEYS]
    else:
        chosen = list(sizes)
    if not sizes:
        raise InvalidInputError(
            "The JSON object holds no array of utterances. Export them as an array of strings or "
            'of objects, such as [{"text": "..."}].'
        )
    if len(chosen) != 1 or len(sizes) > MAX_COLUMNS:
        raise AmbiguousError(
            f"The JSON object holds the arrays {names.listing(sizes)}. Choose one with --sheet.",
            "sheet",
            sizes,
        )
    if declared is None:
        for path in sizes.keys() - chosen:
            skipped[f"in the array {path!r}, not {chosen[0]!r}"] = sizes[path]
    return chosen[0]
