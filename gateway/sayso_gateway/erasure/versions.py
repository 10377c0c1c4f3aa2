"""The model versions that have learned from a person, and deleting one."""

from collections.abc import Collection
from itertools import groupby

from sayso_core import files
from sayso_core.database import Scope, Transaction
from sayso_core.errors import ConflictError
from sayso_gateway.archives.records import drop_archives
from sayso_gateway.erasure.exclusion import erasing
from sayso_gateway.erasure.finding import Found
from sayso_gateway.erasure.phrases import Phrase, Phrases
from sayso_gateway.erasure.schemas import HoldingVersion
from sayso_gateway.models.records import PRODUCTION, model_view, no_such_version, version_kinds


def versions_taught_by(db: Transaction, found: Found, mentions: set[Phrase]) -> list[int]:
    """By a label, by an annotation, or by a type's name. No model learns from unlabelled text."""
    judged = """
        SELECT utterance_id, added_in, removed_in, {} AS is_label FROM {}
        WHERE project_id = %(project)s AND utterance_id = ANY(%(ids)b::int[])
    """
    versions = db.execute(
        f"""
        WITH judged AS MATERIALIZED (
            {judged.format("true", "labels")} UNION {judged.format("false", "annotations")}
        )
        SELECT version, types, EXISTS (
            SELECT FROM judged
            WHERE added_in <= label_revision AND coalesce(removed_in > label_revision, true)
                AND CASE WHEN is_label THEN utterance_id <= last_utterance_id
                    ELSE (settings ->> 'matcher')::boolean END
                AND utterance_id NOT IN (
                    SELECT unnest(utterance_ids) FROM audits
                    WHERE project_id = %(project)s AND id <= last_audit_id
                )
        )
        FROM model_versions WHERE project_id = %(project)s ORDER BY version
        """,
        ids=found.ids,
    )
    phrases = Phrases(mentions)
    return [
        version
        for version, types, taught in versions
        if taught or phrases.found_in(each["name"] for each in types)
    ]


def holding_versions(db: Transaction, versions: Collection[int]) -> list[HoldingVersion]:
    """Those of `versions` that still exist."""
    return db.all(
        HoldingVersion,
        f"""
        SELECT version, settings ->> 'kind' AS kind, version = {PRODUCTION} AS production,
            CASE settings ->> 'kind'
                WHEN 'hybrid' THEN 'vectors' WHEN 'boostexter' THEN 'hashes' ELSE 'words'
            END AS holds
        FROM model_versions WHERE project_id = %(project)s AND version = ANY(%(versions)s::int[])
        ORDER BY version
        """,
        versions=list(versions),
    )


def erased_but_held(db: Transaction) -> list[HoldingVersion]:
    """The versions that hold something of any past erasure."""
    rows = db.execute(
        "SELECT DISTINCT unnest(versions) FROM erasures WHERE project_id = %(project)s"
    )
    return holding_versions(db, [version for (version,) in rows])


def delete_version(scope: Scope, version: int) -> None:
    with erasing(scope) as db:
        # Locked first, so that a promotion of it has either committed or will fail.
        where = "WHERE project_id = %(project)s AND version = %(version)s"
        stored = db.execute(
            f"SELECT model_file, held_out_file FROM model_versions {where} FOR UPDATE",
            version=version,
        ).fetchone()
        if stored is None:
            raise no_such_version(db, version)
        if model_view(db, version).production and len(version_kinds(db)) > 1:
            raise ConflictError(
                f"Version {version} is in production. Promote another one, and then delete it."
            )
        db.execute(
            f"""
            DELETE FROM test_rows WHERE project_id = %(project)s
                AND evaluation_id = ANY(ARRAY(SELECT id FROM evaluations {where}))
            """,
            version=version,
        )
        db.execute(f"DELETE FROM model_versions {where}", version=version)
        for file_id in stored:
            files.delete(db, file_id)
        drop_archives(db)
        _skip_in_rollbacks(db, version)


def _skip_in_rollbacks(db: Transaction, deleted: int) -> None:
    for promotion, version, earlier in db.execute(
        """
        SELECT id, version, earlier FROM promotions
        WHERE project_id = %(project)s AND %(deleted)s = ANY(earlier)
        """,
        deleted=deleted,
    ).fetchall():
        # Without it, a version may come twice running, and a rollback would go nowhere.
        path = [each for each, _ in groupby(v for v in [*earlier, version] if v != deleted)]
        db.execute(
            """
            UPDATE promotions SET earlier = %(earlier)s::int[]
            WHERE project_id = %(project)s AND id = %(id)s
            """,
            id=promotion,
            earlier=path[:-1],
        )
