"""The names under which types go to a platform."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from sayso_core.taxonomy import name_key
from sayso_gateway.platforms.bot import Platform, one_line

MAX_PLAIN_LENGTH = 50

_IDENTIFIER = re.compile(r"[^\s@]+")


def intent_names(
    names: Iterable[str], platform: Platform, mask: Callable[[str], str]
) -> dict[str, str]:
    """Each name itself if the platform takes it, since a bot's flows refer to it; else a plain
    one. No two are alike, even ignoring case. An identifier such as `error_4012` is not masked."""
    reserved = {name_key(name) for name in (platform.none_intent, *platform.reserved_names) if name}
    masked = {name: name if _IDENTIFIER.fullmatch(name) else mask(name) for name in names}
    kept = {
        name
        for name in masked
        if platform.legal_name.fullmatch(name)
        and one_line(name) == name == masked[name]
        and name_key(name) not in reserved
    }
    plain = plain_names(taken=[*kept, *reserved])
    return {name: name if name in kept else plain(masked[name]) for name in masked}


def plain_names(taken: Iterable[str] = (), stand_in: str = "intent") -> Callable[[str], str]:
    """A maker of names that every platform takes: up to 50 ASCII letters, digits and single
    underscores, with a letter first. It never gives the same one twice, or one of `taken`."""
    used = set(map(name_key, taken))
    copies: dict[str, int] = {}

    def plain(name: str) -> str:
        bare = "".join(
            c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
        )
        words = re.findall("[A-Za-z0-9]+", bare)
        if not words or words[0][0].isdigit():
            words.insert(0, stand_in)
        made = base = "_".join(words)[:MAX_PLAIN_LENGTH].rstrip("_")
        while made.lower() in used:
            copies[base] = copies.get(base, 1) + 1
            ending = f"_{copies[base]}"
            made = base[: MAX_PLAIN_LENGTH - len(ending)].rstrip("_") + ending
        used.add(made.lower())
        return made

    return plain
