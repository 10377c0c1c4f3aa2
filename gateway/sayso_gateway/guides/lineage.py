"""What has become of the types that older records name."""

from sayso_core.database import Transaction
from sayso_core.records.labels import heirs_of_merged
from sayso_core.taxonomy import Types


def successors(db: Transaction, live: Types) -> dict[int, int]:
    """For each type that is live or was merged into a live one, that type."""
    heirs = {gone: heir for gone, heir in heirs_of_merged(db).items() if heir in live}
    return heirs | {type_id: type_id for type_id in live}
