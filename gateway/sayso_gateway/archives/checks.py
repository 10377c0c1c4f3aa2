"""What Sayso relies on in a project, and the database's constraints do not enforce.

A zip's checksums catch accidents. These catch an archive that was edited, before it is committed.
"""

import zipfile
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from sayso_core import files
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError, SaysoError
from sayso_core.metarules import Metarules
from sayso_core.models.schemas import NamedType, Report
from sayso_core.models.settings import TrainingSettings
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import Reduction
from sayso_core.records.vectors import all_stored_keys
from sayso_core.rules import RuleSet
from sayso_gateway.archives.format import damaged
from sayso_gateway.history.schemas import Effect
from sayso_gateway.imports.reading.limits import MAX_ROWS, MAX_TEXT_LENGTH
from sayso_gateway.imports.schemas import Layout
from sayso_gateway.taxonomy.invariants import check_types

MAX_UTTERANCE_ID = 10 * MAX_ROWS  # services keep arrays that are indexed by it

SHAPES: dict[str, Any] = {
    "imports.layout": Layout,
    "imports.skipped": dict[str, int],
    "rule_sets.rules": RuleSet,
    "changes.effect": Effect,
    "annotations.spans": list[tuple[int, int, str]],
    "metarules.rules": Metarules,
    "clusterings.settings": ClusteringSettings,
    "clusterings.reduction": Reduction,
    "model_versions.settings": TrainingSettings,
    "model_versions.types": list[NamedType],
    "evaluations.report": Report,
}

# Each counter is at least the highest of its ids, or the next one would be taken.
COUNTED = {
    "file": "files.id",
    "import": "imports.id",
    "utterance": "utterances.id",
    "conversation": "utterances.conversation_id",
    "rule_version": "rule_sets.version",
    "type": "types.id",
    "reduction": "reductions.id",
    "family": "families.id",
    "cluster": "clusters.id",
    "model_version": "model_versions.version",
}


def _of(table: str, columns: str, rest: str = "") -> str:
    return f"SELECT {columns} FROM {table} WHERE project_id = %(project)s {rest}"


_UTTERANCES = _of("utterances", "id")
_FILES = _of("files", "id")
_IMPORTED_TURNS = _of("imports", "id, rows, other_turns", "AND (rows, other_turns) <> (0, 0)")
_COUNTED_TURNS = _of(
    "utterances",
    "import_id, count(*) FILTER (WHERE is_customer), count(*) FILTER (WHERE NOT is_customer)",
    "GROUP BY import_id",
)

# Every row of the first query is a row of the second. Unlike a join, EXCEPT has no slow plan.
WITHIN = {
    "it has utterances that no import counts": (_COUNTED_TURNS, _IMPORTED_TURNS),
    "an import counts utterances that it lacks": (_IMPORTED_TURNS, _COUNTED_TURNS),
    "it has no rules": ("SELECT true", _of("rule_sets", "true")),
    "its history does not end at its revision": (
        "SELECT revision FROM projects WHERE id = %(project)s",
        _of("changes", "coalesce(max(revision), 0)"),
    ),
    "a label has no utterance": (_of("labels", "utterance_id"), _UTTERANCES),
    "a label has no type": (_of("labels", "type_id", "AND type_id <> 0"), _of("types", "id")),
    "an annotation has no utterance": (_of("annotations", "utterance_id"), _UTTERANCES),
    "a family's member has no utterance": (_of("members", "utterance_id"), _UTTERANCES),
    "its families do not add up to their members": (
        _of("members", "reduction_id, family_id, count(*)", "GROUP BY 1, 2"),
        _of("families", "reduction_id, id, size"),
    ),
    "its reductions do not add up to their families": (
        _of("reductions", "id, families, utterances", "AND (families, utterances) <> (0, 0)"),
        _of("families", "reduction_id, count(*), sum(size)", "GROUP BY 1"),
    ),
    "a cluster has no such family": (
        _of("clusters", "unnest(family_ids || example_ids)"),
        _of("families", "id"),
    ),
    "a model version has no file": (
        _of("model_versions", "unnest(ARRAY[model_file, held_out_file])"),
        _FILES,
    ),
}


def check_project(db: Transaction) -> None:
    _check_sizes(db)
    for problem, (rows, allowed) in WITHIN.items():
        if db.value(f"SELECT EXISTS (({rows}) EXCEPT ({allowed}))"):
            raise damaged(problem)
    for place, shape in SHAPES.items():
        table, column = place.split(".")
        adapter = TypeAdapter(shape)
        for (value,) in db.execute(_of(table, f"DISTINCT {column}::text", f"AND {column} NOTNULL")):
            try:
                adapter.validate_json(value)
            except ValidationError:
                raise damaged(f"a row of {table} has impossible {column}") from None
    try:
        check_types(live_types(db))
    except SaysoError:
        raise damaged("its types do not form a taxonomy") from None
    _check_vectors(db)
    for (file_id,) in db.execute(_FILES).fetchall():
        _check_arrays(db, file_id)


def _check_sizes(db: Transaction) -> None:
    counters: dict[str, int] = dict(db.execute(_of("counters", "kind, last_id")).fetchall())
    for kind, place in COUNTED.items():
        table, column = place.split(".")
        strays = _of(table, "", f"AND {column} NOT BETWEEN 1 AND %(last)s")
        if db.value(f"SELECT EXISTS ({strays})", last=counters.get(kind, 0)):
            raise damaged(f"an id in {table} is out of range")
    reduced = db.value(_of("reductions", "coalesce(max(last_utterance_id), 0)"))
    if not reduced <= counters.get("utterance", 0) <= MAX_UTTERANCE_ID:
        raise damaged("an id in utterances is out of range")
    longest = 2 * MAX_TEXT_LENGTH  # masking can lengthen a text
    odd = f"AND (length(text) > {longest} OR jsonb_typeof(columns) <> 'object')"
    if db.value(f"SELECT EXISTS ({_of('utterances', '', odd)})"):
        raise damaged("an utterance is one that no import would give")


def _check_vectors(db: Transaction) -> None:
    ragged = """
        AND (mod(length(keys), 8), mod(length(vectors), nullif(length(keys) / 4, 0)))
            IS DISTINCT FROM (0, 0)
    """
    if db.value(f"SELECT EXISTS ({_of('vector_chunks', '', ragged)})"):
        raise damaged("its vectors do not fit their keys")
    for reduction, encoder in db.execute(_of("reductions", "id, encoder")).fetchall():
        keys = db.value(
            _of("families", "string_agg(int8send(vector_key), '')", "AND reduction_id = %(id)s"),
            id=reduction,
        )
        if not np.isin(np.frombuffer(keys or b"", ">i8"), all_stored_keys(db, encoder)).all():
            raise damaged("a family has no vector")


def _check_arrays(db: Transaction, file_id: int) -> None:
    """A lasting file is a model or a tree: plain arrays, not packed, so no larger than it looks."""
    with TemporaryFile() as content:
        try:
            files.load(db, file := files.find(db, file_id), content)
        except NotFoundError:
            raise damaged("a part of a model or a tree is missing") from None
        try:
            with zipfile.ZipFile(content) as arrays:
                if sum(entry.file_size for entry in arrays.filelist) > file.size:
                    raise ValueError("it is compressed")
                for entry in arrays.filelist:
                    with arrays.open(entry) as array:
                        np.lib.format.read_array(array, allow_pickle=False)
        except Exception:  # NumPy lets through whatever parsing an array's header raises
            raise damaged("a model or a tree is not plain arrays") from None
