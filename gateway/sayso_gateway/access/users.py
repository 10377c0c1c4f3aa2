"""People's accounts. One serves all of a person's teams, so no team's admin can alter it."""

from sayso_core.database import NO_TEAM, Scope, Transaction, transaction
from sayso_core.errors import ConflictError, ForbiddenError, InvalidInputError
from sayso_gateway.access import passwords
from sayso_gateway.access.audit_log import OPERATOR, Actor, record
from sayso_gateway.access.roles import MemberRole
from sayso_gateway.access.sessions import Member
from sayso_gateway.access.teams import operating_on
from sayso_gateway.access.tokens import DEFAULT_TEAM
from sayso_gateway.teams.schemas import Membership


def normal_name(name: str) -> str:
    return name.strip().casefold()


def set_user(
    name: str, password: str, team: str | None = None, role: MemberRole | None = None
) -> Membership:
    """For the operator: create a user or set their password, and see that they are in a team.

    A team's first member is its admin, and a later one an analyst, unless `role` says otherwise.
    """
    if not (name := normal_name(name)):
        raise InvalidInputError("A user needs a name.")
    hashed = passwords.hash_of(password)
    with transaction(NO_TEAM) as db:
        db.execute("INSERT INTO users (name) VALUES (%(name)s) ON CONFLICT DO NOTHING", name=name)
        user = db.value("SELECT id FROM users WHERE name = %(name)s", name=name)
        replace_password(db, user, hashed)
        passwords.forget_attempts(db, name)
        held = memberships_of(db, user)
    if team is None and role and len(held) > 1:
        raise InvalidInputError(f"{name} is in several teams, so --role needs --team.")
    team = team or (held[0].name if held else DEFAULT_TEAM)
    with operating_on(team, create=True) as db:
        role = db.value(
            """
            INSERT INTO memberships (user_id, team_id, role)
            SELECT %(user)s, %(team)s,
                coalesce(%(role)s, CASE count(*) WHEN 0 THEN 'admin' ELSE 'analyst' END)
            FROM memberships WHERE team_id = %(team)s
            ON CONFLICT (user_id, team_id) DO UPDATE SET role = coalesce(%(role)s, memberships.role)
            RETURNING role
            """,
            user=user,
            role=role,
        )
        record(db, OPERATOR, "set_user", f"{name}, {role}")
        return next(each for each in memberships_of(db, user) if each.team == db.scope.team)


def create_user(db: Transaction, name: str, password_hash: str | None) -> int:
    user: int | None = db.value(
        """
        INSERT INTO users (name, password_hash) VALUES (%(name)s, %(hash)s)
        ON CONFLICT DO NOTHING RETURNING id
        """,
        name=name,
        hash=password_hash,
    )
    if user is None:
        raise ConflictError(f"{name} already has an account. Sign in with its password.")
    return user


def replace_password(db: Transaction, user: int, password_hash: str | None) -> None:
    """Whoever knew the old one loses the sessions and personal tokens that they got with it."""
    db.execute(
        "UPDATE users SET password_hash = %(hash)s WHERE id = %(user)s",
        user=user,
        hash=password_hash,
    )
    for table in ("sessions", "tokens"):
        db.execute(f"DELETE FROM {table} WHERE user_id = %(user)s", user=user)


def memberships_of(db: Transaction, user: int | None) -> list[Membership]:
    return db.all(
        Membership,
        """
        SELECT team_id AS team, name, role FROM memberships JOIN teams ON id = team_id
        WHERE user_id = %(user)s ORDER BY team_id
        """,
        user=user,
    )


def enter(user: int, team: int | None, means: str) -> Member:
    """Let a user whose identity is proven into one of their teams, by default the oldest."""
    with transaction(NO_TEAM) as db:
        name = db.value("SELECT name FROM users WHERE id = %(user)s", user=user)
        teams = [each.team for each in memberships_of(db, user) if team in (None, each.team)]
    if not teams:
        raise ForbiddenError(
            f"{name} is not in {'that' if team else 'any'} team. Ask its admin for an invitation."
        )
    with transaction(Scope(teams[0])) as db:
        record(db, Actor(name), "sign_in", means)
    return Member(user, teams[0], name)
