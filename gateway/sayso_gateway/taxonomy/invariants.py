"""What must hold of a project's types after every change."""

from itertools import islice

from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_core.taxonomy import Types, ancestors, name_key
from sayso_gateway.wire import MAX_NAME_LENGTH

MAX_TYPES = 10_000
MAX_DEPTH = 20


def check_types(types: Types) -> None:
    if len(types) > MAX_TYPES:
        raise TooLargeError(f"That makes {len(types):,} types, and a project takes {MAX_TYPES:,}.")
    names = set()
    for type_id, state in types.items():
        if len(state.name) > MAX_NAME_LENGTH:
            raise TooLargeError(f"A type's name takes {MAX_NAME_LENGTH} characters at most.")
        if name_key(state.name) in names:
            raise ConflictError(f"The project already has a type named {state.name!r}.")
        names.add(name_key(state.name))
        if state.parent is not None and state.parent not in types:
            raise InvalidInputError(
                f"There is no type {state.parent} for {state.name!r} to be under."
            )
        lineage = list(islice(ancestors(types, type_id), MAX_DEPTH))
        if type_id in lineage:
            raise InvalidInputError(f"{state.name!r} would be its own ancestor.")
        if len(lineage) == MAX_DEPTH:
            raise TooLargeError(f"Types nest {MAX_DEPTH} deep at most.")
