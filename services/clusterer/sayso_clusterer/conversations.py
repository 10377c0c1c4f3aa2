"""How many conversations each cluster of a cut comes up in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.describe import NamedCluster


class Conversations(NamedTuple):
    """The utterances that belong to a conversation, as parallel columns."""

    family_ids: NDArray[np.int32]
    conversation_ids: NDArray[np.int32]

    def total(self) -> int:
        return len(_distinct(self.conversation_ids))

    def in_each(self, clusters: Sequence[NamedCluster]) -> list[int]:
        """How many have an utterance in each of some clusters, which hold all the families."""
        if not len(self.family_ids):
            return [0] * len(clusters)
        members = [cluster.family_ids for cluster in clusters]
        ids = np.concatenate(members)
        place = np.zeros(ids.max() + 1, np.int64)
        place[ids] = np.repeat(np.arange(len(clusters)), list(map(len, members)))
        pairs = _distinct(place[self.family_ids] << 32 | self.conversation_ids)
        counts: list[int] = np.bincount(pairs >> 32, minlength=len(clusters)).tolist()
        return counts


def _distinct(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """As `np.unique` for values that are not negative, without its much slower hashing."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]
