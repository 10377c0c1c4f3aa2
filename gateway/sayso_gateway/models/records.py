"""Reading model versions, and moving the `production` alias."""

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.models import calling, preloading
from sayso_core.models.schemas import Version
from sayso_core.models.versions import find_version
from sayso_gateway.models.schemas import Model, Promotion, TypeChanges

# Until the first promotion, it is the oldest version.
PRODUCTION = """
    coalesce(
        (SELECT version FROM promotions WHERE project_id = %(project)s ORDER BY id DESC LIMIT 1),
        (SELECT min(version) FROM model_versions WHERE project_id = %(project)s)
    )
"""
MODELS = f"""
    SELECT {", ".join(Version.model_fields)}, version = {PRODUCTION} AS production, own.*
    FROM model_versions model LEFT JOIN LATERAL (
        SELECT id AS evaluation, (report ->> 'metric')::float8 AS metric,
            (report ->> 'accuracy')::float8 AS accuracy
        FROM evaluations
        WHERE project_id = %(project)s AND version = model.version AND file_name IS NULL
    ) own ON true
    WHERE project_id = %(project)s
"""


def model_view(db: Transaction, version: int | None) -> Model:
    """A version, or the one in production."""
    query = f"{MODELS} AND version = coalesce(%(version)s, {PRODUCTION})"
    if model := db.first(Model, query, version=version):
        return model
    raise no_such_version(db, version)


def newest_models(db: Transaction, before: int, limit: int) -> list[Model]:
    """Those before a version or, given 0, the newest of all."""
    return db.all(
        Model,
        f"""
        {MODELS} AND (%(before)s = 0 OR version < %(before)s) ORDER BY version DESC LIMIT %(limit)s
        """,
        before=before,
        limit=limit,
    )


def version_kinds(db: Transaction) -> dict[int, str]:
    """The kind of every version, newest first."""
    rows = db.execute(
        """
        SELECT version, settings ->> 'kind' FROM model_versions
        WHERE project_id = %(project)s ORDER BY version DESC
        """
    )
    return dict(rows.fetchall())


def production_model(db: Transaction) -> Model | None:
    return db.first(Model, f"{MODELS} AND version = {PRODUCTION}")


def no_such_version(db: Transaction, version: int | None) -> NotFoundError | ConflictError:
    if not db.value("SELECT id FROM projects WHERE id = %(project)s"):
        return NotFoundError(f"Your team has no project {db.scope.project}.")
    if version is None:
        return ConflictError("The project has no model yet. `sayso train` makes one.")
    return NotFoundError(f"The project has no model version {version}.")


def move_production(scope: Scope, author: str, version: int | None, *, dry_run: bool) -> Promotion:
    """Promote a version or, given none, go back to the one that the present one replaced."""
    with transaction(scope, snapshot=True) as db:
        current = model_view(db, None)
        last_id, earlier = _last_promotion(db)
        if version is None and not earlier:
            raise ConflictError(
                f"Version {current.version} replaced none, so there is no way back."
            )
        target = find_version(db, version or earlier[-1])
    promotion = Promotion(
        version=target.version, previous=current.version, types=TypeChanges.between(current, target)
    )
    if dry_run or target.version == current.version:
        return promotion

    # Loaded first, so that no caller waits for it, and a version that cannot load never goes live.
    next(calling.predict(scope, target.version, target.settings, []))
    preloading.load_everywhere(scope, target.version)
    with transaction(scope) as db:
        preloading.announce(db, target.version)  # for a replica that has started since
        added = db.execute(
            """
            INSERT INTO promotions (project_id, id, version, earlier, author)
            VALUES (%(project)s, %(id)s, %(version)s, %(earlier)s::int[], %(author)s)
            ON CONFLICT DO NOTHING
            """,
            id=last_id + 1,
            version=target.version,
            earlier=[*earlier, current.version] if version else earlier[:-1],
            author=author,
        )
    if not added.rowcount:
        raise ConflictError("Someone else has just moved production. Look at it, and try again.")
    return promotion


def _last_promotion(db: Transaction) -> tuple[int, list[int]]:
    row = db.execute(
        "SELECT id, earlier FROM promotions WHERE project_id = %(project)s ORDER BY id DESC LIMIT 1"
    ).fetchone()
    return (row[0], row[1]) if row else (0, [])
