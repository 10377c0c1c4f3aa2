"""The taxonomy in reading order."""

from collections import defaultdict
from collections.abc import Iterator

from sayso_core.taxonomy import Types, ancestors, name_key


def outline(types: Types, containing: str = "") -> dict[int, int]:
    """The depth of each type, with children after their parent and siblings by name.

    `containing` keeps the types with that text in their name or description, and those above them.
    """
    wanted = name_key(containing.strip())
    kept = {
        id_
        for id_, state in types.items()
        if wanted in name_key(state.name) or wanted in name_key(state.description)
    }
    kept |= {above for id_ in kept for above in ancestors(types, id_)}
    children = defaultdict(list)
    for id_ in sorted(kept, key=lambda id_: name_key(types[id_].name)):
        children[types[id_].parent].append(id_)

    def walk(parent: int | None, depth: int) -> Iterator[tuple[int, int]]:
        for id_ in children[parent]:
            yield id_, depth
            yield from walk(id_, depth + 1)

    return dict(walk(None, 0))
