"""One change in the making. Every write to types and labels goes through it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime

from psycopg.types.json import Jsonb

from sayso_core.annotations import Annotation
from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.labels import live_types
from sayso_core.taxonomy import Label, LabelKey, Labels, Types, TypeState
from sayso_gateway.history.schemas import Change, Effect
from sayso_gateway.taxonomy.invariants import check_types


@dataclass
class Edit:
    """An operation reads the state that it needs, works out the new one, and saves both.

    Only the difference is written: old rows are retired and new ones added, never updated.
    """

    db: Transaction
    author: str
    revision: int
    types: dict[int, TypeState]
    summary: str = ""
    undoes: int | None = None
    kept: int = 0
    merged: dict[int, int] = field(default_factory=dict)
    _new_types: list[int] = field(default_factory=list)
    _edited_types: set[int] = field(default_factory=set)
    _labelled_types: set[int] = field(default_factory=set)
    _counts: Counter[str] = field(default_factory=Counter)

    @classmethod
    def begin(cls, db: Transaction, author: str) -> "Edit":
        """Take the project's lock, which orders its changes, until the transaction ends."""
        revision = db.value(
            "SELECT revision FROM projects WHERE id = %(project)s FOR NO KEY UPDATE"
        )
        if revision is None:
            raise NotFoundError("The project has been deleted.")
        return cls(db, author, revision + 1, live_types(db))

    @property
    def changes_anything(self) -> bool:
        return bool(self._edited_types or self._labelled_types or self._counts["annotations"])

    def new_type_ids(self, count: int) -> range:
        ids = self.db.allocate_ids("type", count)
        self._new_types += ids
        return ids

    def save_types(self, after: Types) -> None:
        check_types(after)
        changed = [id_ for id_ in {*self.types, *after} if self.types.get(id_) != after.get(id_)]
        self._retire("types", "id", changed)
        self.db.insert_many(
            "types",
            {"added_in": self.revision},
            {
                "id": "int4",
                "name": "text",
                "description": "text",
                "parent_id": "int4",
                "since": "int4",
                "origin": "int4",
            },
            ((id_, *after[id_]) for id_ in changed if id_ in after),
        )
        self.types = dict(after)
        self._edited_types.update(changed)

    def labels(
        self, *, utterances: Collection[int] | None = None, types: Collection[int] | None = None
    ) -> dict[LabelKey, Label]:
        """The live labels of some utterances, of some types, or of both at once."""
        rows = self.db.execute(
            """
            SELECT utterance_id, type_id, verdict, source, origin FROM labels
            WHERE project_id = %(project)s AND removed_in IS NULL
                AND (%(utterances)b::int[] IS NULL OR utterance_id = ANY(%(utterances)b::int[]))
                AND (%(types)b::int[] IS NULL OR type_id = ANY(%(types)b::int[]))
            """,
            utterances=None if utterances is None else list(utterances),
            types=None if types is None else list(types),
        )
        return {LabelKey(*row[:2]): Label(*row[2:]) for row in rows}

    def save_labels(self, before: Labels, after: Labels) -> None:
        retired = [key for key, label in before.items() if after.get(key) != label]
        added = [key for key, label in after.items() if before.get(key) != label]
        if retired:
            self.db.execute(
                """
                UPDATE labels SET removed_in = %(revision)s
                WHERE project_id = %(project)s AND removed_in IS NULL
                    AND utterance_id = ANY(%(utterances)b::int[])
                    AND (utterance_id::bigint << 32 | type_id) = ANY(%(keys)b::bigint[])
                """,
                revision=self.revision,
                utterances=[key.utterance for key in retired],
                keys=[key.utterance << 32 | key.type for key in retired],
            )
        self.db.insert_many(
            "labels",
            {"added_in": self.revision},
            {
                "utterance_id": "int4",
                "type_id": "int4",
                "verdict": "bool",
                "source": "text",
                "origin": "int4",
            },
            ((*key, *after[key]) for key in added),
        )
        self.count_labels(
            {key.type for key in retired + added},
            utterances=len({key.utterance for key in retired + added}),
            labels_added=len(added),
            labels_removed=len(retired),
        )

    def save_annotations(
        self, before: Mapping[int, Annotation], after: Mapping[int, Annotation]
    ) -> None:
        changed = [id_ for id_ in {*before, *after} if before.get(id_) != after.get(id_)]
        self._retire("annotations", "utterance_id", changed)
        self.db.insert_many(
            "annotations",
            {"added_in": self.revision},
            {"utterance_id": "int4", "spans": "jsonb", "dependent": "bool", "origin": "int4"},
            (
                (id_, new.spans and list(map(astuple, new.spans)), new.dependent, new.origin)
                for id_ in changed
                if (new := after.get(id_))
            ),
        )
        self._counts["annotations"] += len(changed)

    def count_labels(self, types: Collection[int], **counts: int) -> None:
        """Note written labels, by the fields of `Effect`."""
        self._labelled_types.update(types)
        self._counts.update(counts)

    def describe(self, kind: str) -> Change:
        """The change so far, without a revision."""
        effect = Effect(
            types=len(self._edited_types),
            kept=self.kept,
            merged=self.merged,
            new_types=self._new_types,
            **self._counts,
        )
        return Change(
            revision=None,
            kind=kind,
            summary=self.summary,
            author=self.author,
            effect=effect,
            undoes=self.undoes,
            created_at=datetime.now(UTC),
        )

    def record(self, kind: str, key: str | None = None, digest: bytes | None = None) -> Change:
        """Enter the change in the history and raise the revision, unless it changed nothing."""
        change = self.describe(kind)
        if not self.changes_anything:
            return change
        change = change.model_copy(update={"revision": self.revision})
        self.db.execute(
            """
            WITH raised AS (UPDATE projects SET revision = %(revision)s WHERE id = %(project)s)
            INSERT INTO changes (
                project_id, revision, kind, summary, author, effect, type_ids, undoes, created_at,
                request_key, request_digest
            ) VALUES (
                %(project)s, %(revision)s, %(kind)s, %(summary)s, %(author)s, %(effect)s,
                %(type_ids)s::int[], %(undoes)s, %(created_at)s, %(key)s, %(digest)s
            )
            """,
            **change.model_dump(exclude={"effect"}),
            effect=Jsonb(change.effect.model_dump()),
            type_ids=sorted(self._edited_types | self._labelled_types),
            key=key,
            digest=digest,
        )
        return change

    def _retire(self, table: str, key: str, ids: list[int]) -> None:
        self.db.execute(
            f"""
            UPDATE {table} SET removed_in = %(revision)s
            WHERE project_id = %(project)s AND removed_in IS NULL AND {key} = ANY(%(ids)b::int[])
            """,
            revision=self.revision,
            ids=ids,
        )
