"""The projects that this replica holds in memory, each caught up before it is used."""

import gc
import threading
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from sayso_core.bounded_cache import BoundedCache
from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import NotFoundError
from sayso_core.lazy import Lazy
from sayso_core.records.columns import integer_columns
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import current_reduction
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_feedback.corpus import Corpus, estimated_bytes
from sayso_feedback.label_state import NO_LABELS, LabelState, TypeLabels
from sayso_feedback.traffic import Reach, reach_of_taxonomy


@dataclass(frozen=True)
class View:
    """A project at one moment. It never changes, so a request can use it without a lock."""

    corpus: Corpus
    labels: LabelState
    reach: Lazy[Reach]


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    view: View | None = None


class ProjectCache:
    def __init__(self) -> None:
        self._slots = BoundedCache[_Slot](
            lambda slot: estimated_bytes(slot.view.corpus.reduction) if slot.view else 0
        )

    def view(self, scope: Scope) -> View:
        slot = self._slots.get(scope, _Slot())
        # The snapshot is taken under the lock, so that it is never older than the held view.
        with slot.lock, transaction(scope, snapshot=True) as db:
            earlier = slot.view.corpus.reduction if slot.view else None
            view = slot.view = _caught_up(db, slot.view)
        if view.corpus.reduction != earlier:
            # A corpus and its lazy parts refer to each other, so one that has been replaced or
            # evicted would otherwise keep its arrays for as long as few objects are made.
            gc.collect()
        return view


def _caught_up(db: Transaction, held: View | None) -> View:
    project = db.execute(
        "SELECT revision, multi_label FROM projects WHERE id = %(project)s"
    ).fetchone()
    if project is None:
        raise NotFoundError("The project has been deleted.")
    revision, multi_label = project
    reduction = current_reduction(db)
    if held and held.labels.revision > revision:  # the database was restored from a backup
        held = None
    is_current = held and held.corpus.reduction == reduction
    if (
        held
        and is_current
        and (held.labels.revision, held.labels.multi_label) == (revision, multi_label)
    ):
        return held

    earlier = held.corpus if held else None
    corpus = earlier if earlier and is_current else Corpus(db, reduction, earlier)
    types = live_types(db)
    every = {*types, EVERY_OTHER_TYPE}
    if held and (is_current or corpus.extends_earlier):
        by_type = _with_changes(db, corpus, held, every)
    else:
        by_type = _load_labels(db, corpus, every)
    labels = LabelState(corpus.family_of, corpus.sizes, revision, multi_label, types, by_type)
    return View(corpus, labels, Lazy(lambda: reach_of_taxonomy(corpus.space, labels)))


def _with_changes(
    db: Transaction, corpus: Corpus, held: View, types: set[int]
) -> dict[int, TypeLabels]:
    """The held labels, with the types that have changed and the appended utterances read."""
    stale = _touched_since(db, held.labels.revision)
    labels = {id_: each for id_, each in held.labels.labels.items() if id_ not in stale}
    if corpus is not held.corpus:
        appended = _load_labels(db, corpus, types - stale, held.corpus.reduction.last_utterance_id)
        for id_, more in appended.items():
            labels[id_] = labels.get(id_, NO_LABELS).followed_by(more)
    return labels | _load_labels(db, corpus, stale)


def _touched_since(db: Transaction, revision: int) -> set[int]:
    rows = db.execute(
        """
        SELECT unnest(type_ids) FROM changes
        WHERE project_id = %(project)s AND revision > %(held)s
        """,
        held=revision,
    )
    return {type_id for (type_id,) in rows}


def _load_labels(
    db: Transaction, corpus: Corpus, types: Collection[int], after: int = 0
) -> dict[int, TypeLabels]:
    """Labels of utterances that are not reduced yet come with the next reduction."""
    columns = integer_columns(
        db,
        [
            "type_id",
            "utterance_id",
            "verdict::int",
            "origin",
            "(source IN ('utterance', 'audit'))::int",
        ],
        """
        labels WHERE project_id = %(project)s AND removed_in IS NULL
            AND type_id = ANY(%(types)b::int[])
            AND utterance_id > %(after)s AND utterance_id <= %(last)s
        """,
        types=list(types),
        after=after,
        last=corpus.reduction.last_utterance_id,
    )
    columns = columns[:, np.argsort(columns[0], kind="stable")]
    ids, starts = np.unique(columns[0], return_index=True)
    return {
        type_id: TypeLabels(
            np.searchsorted(corpus.members.utterance_ids, utterances),
            verdicts > 0,
            origins,
            own > 0,
        )
        for type_id, (_, utterances, verdicts, origins, own) in zip(
            ids.tolist(), np.split(columns, starts, axis=1)[1:], strict=True
        )
    }
