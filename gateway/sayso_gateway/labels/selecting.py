"""From families, clusters, groups and searches to the utterances that labels belong to."""

from psycopg.rows import TupleRow

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError, SaysoError
from sayso_core.taxonomy import Source
from sayso_gateway.feedback.calls import matching_utterances
from sayso_gateway.labels.schemas import Selected, Selection


def select(scope: Scope, selected: Selected) -> dict[int, Source]:
    """Each chosen utterance, with the closest way in which it was chosen.

    A family or cluster is resolved in its own version, so an id that was read just before the
    rules changed still means what the analyst saw.
    """
    if not selected:
        return {}
    selection = Selection(families=selected) if isinstance(selected, list) else selected
    chosen: dict[int, Source] = {}
    if selection.search:
        chosen |= dict.fromkeys(matching_utterances(scope, selection.search), "search")
    with transaction(scope, snapshot=True) as db:
        chosen |= dict.fromkeys(_members(db, _families_of(db, selection.clusters)), "cluster")
        chosen |= dict.fromkeys(_grouped(db, selection.groups), "cluster")
        for stray in _members(db, selection.except_families):
            chosen.pop(stray, None)
        chosen |= dict.fromkeys(_members(db, selection.families), "family")
        chosen |= dict.fromkeys(_customer_turns(db, selection.utterances), "utterance")
    return chosen


def memberships(db: Transaction, families: list[int]) -> list[TupleRow]:
    """A pair of family and utterance for each member of these families."""
    query = "SELECT family_id, utterance_id FROM members"
    return _lookup(db, "family", families, query, "family_id")


def _families_of(db: Transaction, clusters: list[int]) -> list[int]:
    rows = _lookup(db, "cluster", clusters, "SELECT id, family_ids FROM clusters", "id")
    return [family for _, families in rows for family in families]


def _grouped(db: Transaction, groups: list[int]) -> list[int]:
    rows = _lookup(db, "group", groups, "SELECT id, utterance_ids FROM discovery_groups", "id")
    return [utterance for _, utterances in rows for utterance in utterances]


def _members(db: Transaction, families: list[int]) -> list[int]:
    return [utterance for _, utterance in memberships(db, families)]


def _customer_turns(db: Transaction, utterances: list[int]) -> list[int]:
    rows = _lookup(db, "utterance", utterances, "SELECT id, is_customer FROM utterances", "id")
    for utterance, is_customer in rows:
        if not is_customer:
            raise InvalidInputError(
                f"Utterance {utterance} is an agent's turn, which takes no label."
            )
    return utterances


def _lookup(db: Transaction, kind: str, ids: list[int], query: str, column: str) -> list[TupleRow]:
    """The rows for these ids, whose first column is the id. Every id must have some."""
    if not ids:
        return []
    rows = db.execute(
        f"{query} WHERE project_id = %(project)s AND {column} = ANY(%(ids)b::int[])", ids=ids
    ).fetchall()
    if missing := set(ids) - {row[0] for row in rows}:
        raise _missing(db, kind, min(missing))
    return rows


def _missing(db: Transaction, kind: str, id_: int) -> SaysoError:
    last = db.value(
        "SELECT last_id FROM counters WHERE project_id = %(project)s AND kind = %(kind)s", kind=kind
    )
    if kind == "utterance" or id_ > (last or 0):
        return NotFoundError(f"The project has no {kind} {id_}.")
    return ConflictError(
        f"The {kind} {id_} is gone, since the project has been mined again. Nothing was labelled: "
        "fetch the list again."
    )
