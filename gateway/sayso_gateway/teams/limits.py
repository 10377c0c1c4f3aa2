"""What a team may use of the deployment."""

from sayso_core.database import Transaction
from sayso_core.errors import TooLargeError


def check_stored_utterances(db: Transaction) -> None:
    """Refuse a transaction that has taken its team past the limit. Call it last before commit."""
    # Two imports at once would each miss the other's rows, so they take turns from here.
    limit = db.value("SELECT max_utterances FROM teams WHERE id = %(team)s FOR NO KEY UPDATE")
    stored = db.value("SELECT coalesce(sum(rows + other_turns), 0) FROM imports")
    if stored > limit:
        raise TooLargeError(
            f"The team would hold {stored:,} utterances, and its limit is {limit:,}. "
            "Delete a project, or ask the operator to raise the limit."
        )
