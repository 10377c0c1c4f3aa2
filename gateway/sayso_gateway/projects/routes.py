from dataclasses import replace

from fastapi import APIRouter, Request
from psycopg.errors import UniqueViolation

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError
from sayso_gateway.access.dependencies import FollowingGuide, InProject, Listing, WholeTeam
from sayso_gateway.paging import Paging
from sayso_gateway.projects.records import PROJECTS, project_view
from sayso_gateway.projects.schemas import NewProject, Project, ProjectEdit
from sayso_gateway.rules.records import add_version, built_in_rules
from sayso_gateway.wire import Name, Page

router = APIRouter(prefix="/projects", tags=["projects"])


@router.post("", status_code=201)
def create_project(request: Request, caller: WholeTeam, new: NewProject) -> Project:
    """A project with its language's built-in rules. Names are unique within a team."""
    rules = built_in_rules(new.language)
    with transaction(Scope(caller.team)) as db:
        project = db.value(
            """
            INSERT INTO projects (name, mask_imports) VALUES (%(name)s, %(mask_imports)s)
            ON CONFLICT DO NOTHING RETURNING id
            """,
            name=new.name,
            mask_imports=new.mask_imports,
        )
        if project is None:
            raise _name_taken(new.name)
        request.state.project = project  # for the audit log
        db = replace(db, scope=Scope(caller.team, project))
        add_version(db, rules, caller.name, edited=False)
        return project_view(db)


@router.get("")
def list_projects(caller: Listing, page: Paging, name: Name | None = None) -> Page[Project]:
    """The team's projects, oldest first, or the one called `name`."""
    with transaction(Scope(caller.team)) as db:
        projects = db.all(
            Project,
            f"""
            {PROJECTS} WHERE id > %(after)s AND name = coalesce(%(name)s, name)
                AND id = coalesce(%(only)s, id)
            ORDER BY id LIMIT %(limit)s + 1
            """,
            name=name,
            only=caller.project,
            **vars(page),
        )
    return Page.of(projects, page.limit, lambda project: project.id)


@router.get("/{project}")
def get_project(scope: FollowingGuide) -> Project:
    with transaction(scope) as db:
        return project_view(db)


@router.patch("/{project}")
def edit_project(scope: InProject, edit: ProjectEdit) -> Project:
    with transaction(scope) as db:
        if edit.mask_imports not in (None, project_view(db).mask_imports):
            _check_nothing_imported(db)
        try:
            db.execute(
                """
                UPDATE projects SET name = coalesce(%(name)s, name),
                    multi_label = coalesce(%(multi_label)s, multi_label),
                    mask_imports = coalesce(%(mask_imports)s, mask_imports)
                WHERE id = %(project)s
                """,
                **edit.model_dump(),
            )
        except UniqueViolation:
            raise _name_taken(edit.name) from None
        return project_view(db)


def _check_nothing_imported(db: Transaction) -> None:
    """A project is masked throughout or not at all."""
    if db.value(
        """
        SELECT EXISTS (SELECT FROM imports WHERE project_id = %(project)s) OR EXISTS (
            SELECT FROM jobs WHERE project_id = %(project)s AND kind = 'import' AND ended_at IS NULL
        )
        """
    ):
        raise ConflictError(
            "Whether a project masks at import is fixed by its first import. "
            "Import the files into a new project."
        )


def _name_taken(name: str | None) -> ConflictError:
    return ConflictError(f"Your team already has a project named {name!r}.")
