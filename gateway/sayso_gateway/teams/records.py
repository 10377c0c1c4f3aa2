"""A team's members, invitations and tokens. Row-level security does not cover these tables."""

from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_gateway.access.audit_log import Actor, record
from sayso_gateway.access.roles import MemberRole
from sayso_gateway.paging import Window
from sayso_gateway.teams.schemas import Invitation, Member, Token
from sayso_gateway.wire import Page

MEMBER = "team_id = %(team)s AND user_id = %(user)s"
PAGED = "> %(after)s ORDER BY 1 LIMIT %(limit)s + 1"


def members(db: Transaction, page: Window) -> Page[Member]:
    found = db.all(
        Member,
        f"""
        SELECT id, name, role, subject IS NOT NULL AS single_sign_on
        FROM users JOIN memberships ON user_id = id WHERE team_id = %(team)s AND id {PAGED}
        """,
        **vars(page),
    )
    return Page.of(found, page.limit, lambda member: member.id)


def invitations(db: Transaction, page: Window) -> Page[Invitation]:
    found = db.all(
        Invitation,
        f"""
        SELECT id, name, role, author, expires_at FROM invitations
        WHERE team_id = %(team)s AND expires_at > now() AND id {PAGED}
        """,
        **vars(page),
    )
    return Page.of(found, page.limit, lambda invitation: invitation.id)


def tokens(db: Transaction, page: Window, owner: int | None = None) -> Page[Token]:
    """All of the team's, or the personal ones of `owner`."""
    found = db.all(
        Token,
        f"""
        SELECT token.id, token.name, coalesce(token.role, member.role) AS role,
            user_id IS NOT NULL AS personal, project, author, created_at, expires_at, used_at,
            (SELECT name FROM projects WHERE id = token.project) AS project_name
        FROM tokens token LEFT JOIN memberships member USING (user_id, team_id)
        WHERE team_id = %(team)s AND (%(owner)s::int IS NULL OR user_id = %(owner)s)
            AND token.id {PAGED}
        """,
        owner=owner,
        **vars(page),
    )
    return Page.of(found, page.limit, lambda token: token.id)


def only(key: int) -> Window:
    """The page that starts with this id."""
    return Window(limit=1, after=key - 1)


def revoke(db: Transaction, actor: Actor, token: int, owner: int | None = None) -> None:
    name = db.value(
        """
        DELETE FROM tokens WHERE team_id = %(team)s AND id = %(id)s
            AND (%(owner)s::int IS NULL OR user_id = %(owner)s)
        RETURNING name
        """,
        id=token,
        owner=owner,
    )
    if name is None:
        raise NotFoundError(f"{'You have' if owner else 'Your team has'} no token {token}.")
    record(db, actor, "revoke_token", f"token {token}: {name}")


def set_role(db: Transaction, actor: Actor, user: int, role: MemberRole) -> None:
    name = _lock_member(db, user, stays_admin=role == "admin")
    db.execute(f"UPDATE memberships SET role = %(role)s WHERE {MEMBER}", user=user, role=role)
    record(db, actor, "set_role", f"{name}, {role}")


def remove_member(db: Transaction, actor: Actor, user: int) -> None:
    """Their sessions and personal tokens follow by cascade."""
    name = _lock_member(db, user, stays_admin=False)
    db.execute(f"DELETE FROM memberships WHERE {MEMBER}", user=user)
    record(db, actor, "remove_member", name)


def _lock_member(db: Transaction, user: int, *, stays_admin: bool) -> str:
    """Their name. All memberships are locked, so that two admins cannot both step down."""
    roles = db.execute(
        """
        SELECT user_id, role FROM memberships WHERE team_id = %(team)s
        ORDER BY user_id FOR NO KEY UPDATE
        """
    ).fetchall()
    if user not in dict(roles):
        raise NotFoundError(f"Your team has no member {user}.")
    if not stays_admin and [each for each, held in roles if held == "admin"] == [user]:
        raise ConflictError("This is the team's last admin. Make someone else an admin first.")
    name: str = db.value("SELECT name FROM users WHERE id = %(user)s", user=user)
    return name
