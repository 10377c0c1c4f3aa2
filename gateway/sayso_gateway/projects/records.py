"""Reading projects."""

from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_gateway.projects.schemas import Project

PROJECTS = """
    SELECT id, name, multi_label, mask_imports, revision, created_at,
        (
            SELECT language FROM rule_sets WHERE project_id = project.id
            ORDER BY version DESC LIMIT 1
        ),
        (SELECT coalesce(sum(rows), 0) FROM imports WHERE project_id = project.id) AS utterances
    FROM projects project
"""


def project_view(db: Transaction) -> Project:
    if project := db.first(Project, f"{PROJECTS} WHERE id = %(project)s"):
        return project
    raise NotFoundError(f"Your team has no project {db.scope.project}.")
