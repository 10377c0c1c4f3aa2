"""Sound files and grammars, damaged at random, so that a reader gets far before the harm."""

import gzip
import io
import json
import re
import zipfile
from random import Random

from tests.faults.fuzzing import places, with_value

TOKENS = re.compile(rb"\w+|\s+|.", re.DOTALL)
ODD_TOKENS = [
    *(b"\0", b"\xed\xa0\x80", b"\\ud800", b"\\u0000", b"&#0;", b"\xff", b"\xef\xbb\xbf", b"\r"),
    *(b"-1", b"9" * 5000, b"1e999", b"[" * 3000, b"(" * 3000, b"*a", b"&a", b"!!binary"),
    *(b"<0->", b"<99>", b"$GARBAGE", b"$NULL", b"$VOID", b"{=}", b"{hour=x}", b"{@start}", b'""'),
]
ODD_VALUES = [None, True, -1, 10**30, 1.5, "", "a\0b", "a\ud800b", "x" * 5000, [], [[]], [None], {}]


def damaged(content: bytes, draw: Random) -> bytes:
    """Mostly inside what packs it, as harm to a zip file's own bytes only fails its checksum."""
    if draw.random() < 0.9:
        if content.startswith(b"PK"):
            return _with_a_damaged_member(content, draw)
        if content.startswith(b"\x1f\x8b"):
            return gzip.compress(damaged(gzip.decompress(content), draw), mtime=0)
    if content.lstrip()[:1] in (b"{", b"[") and draw.random() < 0.7:
        return _with_an_odd_value(content, draw)
    return _with_damaged_tokens(content, draw)


def inflated(content: bytes) -> bytes:
    """A zip file that stays small, and whose members unpack to 100 MiB more between them."""
    members = _members_of(content)
    padding = b" " * ((100 << 20) // len(members))
    return _zipped({name: member + padding for name, member in members.items()})


def _zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def _members_of(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _with_a_damaged_member(content: bytes, draw: Random) -> bytes:
    members = _members_of(content)
    name = draw.choice(list(members))
    member = members.pop(name)
    return _zipped(members if draw.random() < 0.1 else members | {name: damaged(member, draw)})


def _with_an_odd_value(content: bytes, draw: Random) -> bytes:
    """In a JSON document, or in one of the lines of JSON Lines."""
    for documents in [content], content.splitlines():
        at = draw.randrange(len(documents))
        try:
            value = json.loads(documents[at])
        except ValueError:
            continue
        place, _ = draw.choice([*places(value), ((), value)])
        place = place[: len(place) - draw.choice([0, 0, 1, 2])]
        documents[at] = json.dumps(with_value(value, place, draw.choice(ODD_VALUES))).encode()
        return b"\n".join(documents)
    return _with_damaged_tokens(content, draw)


def _with_damaged_tokens(content: bytes, draw: Random) -> bytes:
    tokens = TOKENS.findall(content) or [b""]
    for _ in range(draw.choice([1, 1, 2, 4])):
        at, other = draw.randrange(len(tokens)), draw.choice(tokens)
        odd = draw.choice(ODD_TOKENS)
        tokens[at] = draw.choice([b"", other, tokens[at] + other, odd, tokens[at] + odd])
    return b"".join(tokens[: draw.randrange(len(tokens))] if draw.random() < 0.1 else tokens)
