"""Types: the intents of a taxonomy."""

from sayso_core.database import Transaction
from sayso_core.errors import TooLargeError
from sayso_gateway.wire import MAX_NAME_LENGTH

MAX_TYPES = 10_000


def types_named(db: Transaction, revision: int, names: list[str]) -> dict[str, int]:
    """The id of the type with each name, ignoring case. Missing types are created."""
    held = db.execute(
        "SELECT name, id FROM types WHERE project_id = %(project)s AND removed_in IS NULL"
    )
    ids = {name.casefold(): type_id for name, type_id in held}
    new: dict[str, str] = {}
    for name in names:
        if name.casefold() not in ids:
            new.setdefault(name.casefold(), name)
    if len(ids) + len(new) > MAX_TYPES or any(len(name) > MAX_NAME_LENGTH for name in names):
        raise TooLargeError(
            f"A project takes {MAX_TYPES:,} types, with names of up to {MAX_NAME_LENGTH} "
            "characters, and these labels go past that. Is it the right label column?"
        )
    ids.update(zip(new, db.allocate_ids("type", len(new)), strict=True))
    db.insert_many(
        "types",
        {"origin": revision, "added_in": revision},
        {"id": "int4", "name": "text"},
        ((ids[key], name) for key, name in new.items()),
    )
    return {name: ids[name.casefold()] for name in names}
