"""A project's labelled utterances, as they stood at any revision."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.examples import Examples, Inputs, Labels
from sayso_core.hashing import key_of
from sayso_core.models.reading import Read
from sayso_core.models.schemas import LabelSource, NamedType, Version
from sayso_core.records.columns import integer_columns
from sayso_core.records.utterances import texts_of
from sayso_core.taxonomy import EVERY_OTHER_TYPE

AT_REVISION = "added_in <= %(revision)s AND coalesce(removed_in > %(revision)s, true)"


@dataclass(frozen=True)
class LabelledRows:
    """A row for each distinct text and labels, in order of first appearance."""

    types: list[NamedType]  # a column of `labels` each
    texts: list[str]
    labels: Labels
    keys: NDArray[np.int32]  # each row's first utterance
    counts: NDArray[np.int64]
    multi_label: bool

    def examples(self, read: Read, inputs: Inputs) -> Examples:
        groups = np.array([key_of(analysis.family_key) for analysis in read.analyses], np.int64)
        return Examples(inputs, self.labels, groups, self.counts, self.multi_label)


Verdicts = tuple[frozenset[int], frozenset[int], bool]
"""The columns with a yes, those with a no, and whether every column without a yes is a no."""


def distinct_rows(
    types: list[NamedType], judged: Iterable[tuple[int, str, Verdicts]], *, multi_label: bool
) -> LabelledRows:
    """From (key, text, verdicts) for each utterance."""
    rows: dict[tuple[str, Verdicts], list[int]] = {}
    for key, text, verdicts in judged:
        rows.setdefault((text, verdicts), [key, 0])[1] += 1
    yes, no, complete = zip(*(verdicts for _, verdicts in rows), strict=True) if rows else [()] * 3
    if not multi_label:  # a yes says it all, and noes for every older type would fill the memory
        no = tuple(() if given else noes for given, noes in zip(yes, no, strict=True))
    keys, counts = np.array(list(rows.values()), np.int64).reshape(-1, 2).T
    return LabelledRows(
        types,
        [text for text, _ in rows],
        Labels.from_lists(len(types), yes, no, complete),
        keys.astype(np.int32),
        counts,
        multi_label,
    )


def load_training_rows(db: Transaction, source: LabelSource) -> LabelledRows:
    types, judged = training_verdicts(db, source)
    rows = ((id_, text, judged[id_]) for id_, text in texts_of(db, judged).items())
    return distinct_rows(types, rows, multi_label=source.multi_label)


def training_verdicts(
    db: Transaction, source: LabelSource
) -> tuple[list[NamedType], dict[int, Verdicts]]:
    """Every judged utterance, less the audit samples. Types without a yes are left out."""
    _, type_ids, verdicts, _ = columns = training_labels(db, source)
    named = _types_then(db, source)
    learnable = set(type_ids[verdicts > 0].tolist())
    types = [NamedType(id=id_, name=name) for id_, name, _ in sorted(named) if id_ in learnable]
    if isinstance(source, Version):  # an erasure may since have taken a type's last yes
        types = source.types
    return types, _verdicts(columns, types, {id_: since for id_, _, since in named})


def utterances_of_row(db: Transaction, version: Version, key: int) -> list[int]:
    """Those that a version learned from with the same text and labels as utterance `key`."""
    [twins] = integer_columns(
        db,
        ["id"],
        """
        utterances WHERE project_id = %(project)s
            AND text = (SELECT text FROM utterances WHERE project_id = %(project)s AND id = %(key)s)
        """,
        key=key,
    )
    labels = training_labels(db, version)
    since = {id_: since for id_, _, since in _types_then(db, version)}
    judged = _verdicts(labels[:, np.isin(labels[0], twins)], version.types, since)
    return sorted(id_ for id_, verdicts in judged.items() if verdicts == judged.get(key))


def training_labels(db: Transaction, source: LabelSource) -> NDArray[np.int32]:
    """Columns of utterance, type, verdict and origin."""
    columns = integer_columns(
        db,
        ["utterance_id", "type_id", "verdict::int", "origin"],
        f"labels WHERE project_id = %(project)s AND {AT_REVISION} AND utterance_id <= %(last)s",
        revision=source.label_revision,
        last=source.last_utterance_id,
    )
    return columns[:, ~np.isin(columns[0], audited_utterances(db, source))]


def audited_utterances(db: Transaction, source: LabelSource) -> NDArray[np.int32]:
    sampled = integer_columns(
        db,
        ["sampled"],
        "audits, unnest(utterance_ids) sampled WHERE project_id = %(project)s AND id <= %(last)s",
        last=source.last_audit_id,
    )
    return sampled.ravel()


def _types_then(db: Transaction, source: LabelSource) -> list[tuple[int, str, int]]:
    return db.execute(
        f"SELECT id, name, since FROM types WHERE project_id = %(project)s AND {AT_REVISION}",
        revision=source.label_revision,
    ).fetchall()


def _verdicts(
    labels: NDArray[np.int32], types: list[NamedType], since: dict[int, int]
) -> dict[int, Verdicts]:
    """An utterance that was made complete is a no only for the types that existed by then."""
    column = {each.id: number for number, each in enumerate(types)}

    @cache
    def existing(revision: int) -> frozenset[int]:
        return frozenset(column[each.id] for each in types if since[each.id] <= revision)

    @cache  # most utterances have the very labels of many others
    def verdicts_of(packed: bytes) -> Verdicts:
        own = np.frombuffer(packed, np.int32).reshape(-1, 3).tolist()
        yes = frozenset(column[id_] for id_, verdict, _ in own if id_ in column and verdict)
        no = frozenset(column[id_] for id_, verdict, _ in own if id_ in column and not verdict)
        implied = [existing(origin) for id_, _, origin in own if id_ == EVERY_OTHER_TYPE]
        if implied and len(implied[0]) == len(types):
            return yes, frozenset(), True
        return yes, no.union(*implied) if no or not implied else implied[0], False

    labels = labels[:, np.isin(labels[1], [EVERY_OTHER_TYPE, *column])]
    labels = labels[:, np.lexsort(labels[1::-1])]
    utterances, starts = np.unique(labels[0], return_index=True)
    packed = labels[1:].T.tobytes()
    spans = pairwise([*(starts * 3 * labels.itemsize).tolist(), len(packed)])
    return {
        utterance: verdicts_of(packed[start:end])
        for utterance, (start, end) in zip(utterances.tolist(), spans, strict=True)
    }
