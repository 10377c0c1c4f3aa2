"""Walk a JSON text of any size, decoding one value at a time with the standard library.

Event parsers built on YAJL replace a lone surrogate with "?" and refuse long integers and NaN.
"""

import json
import re
from collections.abc import Iterator

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading.decoding import TextFile
from sayso_gateway.imports.reading.limits import MAX_NESTING, MAX_RECORD_LENGTH

Json = dict[str, "Json"] | list["Json"] | str | int | float | bool | None

_NOT_SPACE = re.compile(r"[^ \t\r\n]")


class JsonCursor:
    """A place in a JSON text. Holds at most a few times `MAX_RECORD_LENGTH` characters."""

    def __init__(self, text: TextFile) -> None:
        self._blocks = text.blocks()
        self._decode = json.JSONDecoder(object_pairs_hook=self._object, strict=False).raw_decode
        self._buffer = ""
        self._at = self._counted_to = 0
        self._line = 1

    def line(self) -> int:
        """The line on which the cursor stands."""
        self._line += self._buffer.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def peek(self) -> str:
        """Move to the next character that is not space and return it, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._refill():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Json:
        """Decode the next value and move past it."""
        self.peek()
        if len(self._buffer) - self._at < MAX_RECORD_LENGTH:
            self._refill()
        try:
            decoded: tuple[Json, int] = self._decode(self._buffer, self._at)
        except json.JSONDecodeError as error:
            # A value that is cut off by the end of the buffer fails there, or at its last string.
            reached = len(self._buffer) if error.msg.startswith("Unterminated") else error.pos
            if reached - self._at >= MAX_RECORD_LENGTH - len("-Infinity"):
                raise self._too_long() from None
            self._at = error.pos
            raise self.invalid(error.msg.removesuffix(" at")) from None
        except RecursionError:
            raise too_deep(f"Line {self.line():,}") from None
        except ValueError:
            raise self.invalid("A number has thousands of digits") from None
        value, end = decoded
        if end - self._at > MAX_RECORD_LENGTH:
            raise self._too_long()
        self._at = end
        return value

    def items(self) -> Iterator[None]:
        """Enter an array and stop before each item, which the caller must move past."""
        return self._members("]")

    def keys(self) -> Iterator[str]:
        """Enter an object and stop before each key's value, which the caller must move past."""
        for _ in self._members("}"):
            if self.peek() != '"':
                raise self.invalid("Expecting a name in double quotes")
            key = str(self.value())
            self._take(":")
            yield key

    def invalid(self, fault: str) -> InvalidInputError:
        """The error for a fault at the cursor. It is kept with a job, so it quotes no text."""
        near = self._buffer[self._at : self._at + 1]
        place = repr(near) if near else "the end of the file"
        return InvalidInputError(
            f"Line {self.line():,} is not valid JSON: {fault} at {place}. "
            "Mend it, or export the file again."
        )

    def _members(self, closer: str) -> Iterator[None]:
        self._at += 1
        if self.peek() != closer:
            yield
        while self.peek() != closer:
            self._take(",")
            yield
        self._at += 1

    def _take(self, character: str) -> None:
        if self.peek() != character:
            raise self.invalid(f"Expecting {character!r}")
        self._at += 1

    def _refill(self) -> bool:
        """Read ahead by two records' worth. False if the text has ended."""
        parts, size = [], 0
        for block in self._blocks:
            parts.append(block)
            size += len(block)
            if size > 2 * MAX_RECORD_LENGTH:
                break
        if parts:
            self.line()
            self._buffer = "".join([self._buffer[self._at :], *parts])
            self._at = self._counted_to = 0
        return bool(parts)

    def _object(self, pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        members = dict(pairs)
        if len(members) < len(pairs):
            unseen = set(members)
            for key, _ in pairs:
                if key not in unseen:
                    raise InvalidInputError(
                        f"The item at line {self.line():,} has the key {key!r} twice. Rename one."
                    )
                unseen.remove(key)
        return members

    def _too_long(self) -> TooLargeError:
        return TooLargeError(
            f"The item at line {self.line():,} is longer than {MAX_RECORD_LENGTH:,} characters. "
            "Make each utterance or conversation an item of its own."
        )


def too_deep(place: str) -> TooLargeError:
    """The error for nesting past the limit."""
    return TooLargeError(
        f"{place} nests more than {MAX_NESTING} levels deep. Export the utterances as a flat list."
    )
