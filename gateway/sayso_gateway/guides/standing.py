"""What an utterance's present labels say that it is, and is not."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sayso_core.database import Transaction
from sayso_core.taxonomy import EVERY_OTHER_TYPE


@dataclass(slots=True)
class Standing:
    multi_label: bool
    yes: list[int] = field(default_factory=list)
    no: list[int] = field(default_factory=list)
    complete_at: int = 0

    def denies(self, type_id: int, since: int) -> bool:
        """Whether it is known not to have a type that has been there since that revision."""
        if type_id in self.yes:
            return False
        has_its_one_type = bool(self.yes) and not self.multi_label
        return has_its_one_type or type_id in self.no or self.complete_at >= since


def standings(db: Transaction, utterances: Collection[int]) -> dict[int, Standing]:
    multi_label = db.value("SELECT multi_label FROM projects WHERE id = %(project)s")
    found = {utterance: Standing(multi_label) for utterance in utterances}
    for utterance, type_id, verdict, origin in db.execute(
        """
        SELECT utterance_id, type_id, verdict, origin FROM labels
        WHERE project_id = %(project)s AND removed_in IS NULL
            AND utterance_id = ANY(%(utterances)b::int[])
        ORDER BY utterance_id, type_id
        """,
        utterances=list(found),
    ):
        standing = found[utterance]
        if type_id == EVERY_OTHER_TYPE:
            standing.complete_at = origin
        else:
            (standing.yes if verdict else standing.no).append(type_id)
    return found
