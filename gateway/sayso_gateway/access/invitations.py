"""Joining a team.

An admin cannot add an account by its name alone: another team's admin might have taken that name
first. Whoever joins shows the invitation's link, or a provider's word that the address is theirs.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from sayso_core.database import NO_TEAM, Scope, Transaction, transaction
from sayso_core.errors import ConflictError, ForbiddenError, NotFoundError
from sayso_gateway.access import passwords, users
from sayso_gateway.access.audit_log import Actor, record
from sayso_gateway.access.oidc import Identity
from sayso_gateway.access.roles import MemberRole
from sayso_gateway.access.sessions import Member
from sayso_gateway.access.tokens import digest_of

LIFETIME = timedelta(days=7)
EXPIRED = "This invitation has expired or been used. Ask the team's admin for another."
OPEN = """
    SELECT invitation.id, team_id AS team, teams.name AS team_name, invitation.name, role,
        users.id IS NOT NULL AS has_account
    FROM invitations invitation JOIN teams ON teams.id = team_id
        LEFT JOIN users ON users.name = invitation.name
    WHERE expires_at > now()
"""


@dataclass(frozen=True)
class OpenInvitation:
    id: int
    team: int
    team_name: str
    name: str
    role: MemberRole
    has_account: bool


def invite(db: Transaction, actor: Actor, name: str, role: MemberRole) -> tuple[int, str]:
    """The id and the code of an invitation, which replaces an earlier one to that name."""
    name, code = users.normal_name(name), secrets.token_urlsafe(32)
    if db.value(
        """
        SELECT id FROM users JOIN memberships ON user_id = id
        WHERE team_id = %(team)s AND name = %(name)s
        """,
        name=name,
    ):
        raise ConflictError(f"{name} is in the team already.")
    invitation: int = db.value(
        """
        INSERT INTO invitations (team_id, name, role, digest, author, expires_at)
        VALUES (%(team)s, %(name)s, %(role)s, %(digest)s, %(author)s, now() + %(lifetime)s)
        ON CONFLICT (name, team_id) DO UPDATE SET (role, digest, author, expires_at) =
            (excluded.role, excluded.digest, excluded.author, excluded.expires_at)
        RETURNING id
        """,
        name=name,
        role=role,
        digest=digest_of(code),
        author=actor.name,
        lifetime=LIFETIME,
    )
    record(db, actor, "invite", f"{name}, {role}")
    return invitation, code


def find(code: str) -> OpenInvitation:
    with transaction(NO_TEAM) as db:
        found = db.first(OpenInvitation, f"{OPEN} AND digest = %(digest)s", digest=digest_of(code))
    if found is None:
        raise NotFoundError(EXPIRED)
    return found


def join_with_password(code: str, password: str, address: str) -> Member:
    """The password becomes that of a new account, or must be that of the existing one."""
    invitation = find(code)
    if invitation.has_account:
        user = passwords.check(invitation.name, password, address)
    else:
        hashed = passwords.hash_of(password)
        with transaction(NO_TEAM) as db:
            user = users.create_user(db, invitation.name, hashed)
    _accept(invitation, user)
    return users.enter(user, invitation.team, "password")


def sign_in_as(identity: Identity, code: str | None) -> Member:
    """Accept what is addressed to this person, and let them in. The uninvited get no account."""
    email = identity.email and users.normal_name(identity.email)
    accepted = [find(code)] if code else []
    with transaction(NO_TEAM) as db:
        addressed = db.all(OpenInvitation, f"{OPEN} AND invitation.name = %(name)s", name=email)
        accepted += [each for each in addressed if each not in accepted]
        user = _known(db, identity, email)
        if user is None and not accepted:
            raise ForbiddenError(
                "You are in no team. Ask a team's admin for an invitation, and open its link."
            )
        if user is None:
            user = users.create_user(db, accepted[0].name, None)
        db.execute(
            "UPDATE users SET issuer = %(issuer)s, subject = %(subject)s WHERE id = %(user)s",
            user=user,
            **vars(identity),
        )
    for invitation in accepted:
        _accept(invitation, user)
    return users.enter(user, accepted[0].team if accepted else None, "single sign-on")


def _known(db: Transaction, identity: Identity, email: str | None) -> int | None:
    """The account with this identity, or else the one named by its address, which it takes over."""
    user: int | None = db.value(
        "SELECT id FROM users WHERE (issuer, subject) = (%(issuer)s, %(subject)s)", **vars(identity)
    )
    if user is None:
        # An address that passes to a new person at the same provider does not bring the account.
        user = db.value(
            "SELECT id FROM users WHERE name = %(name)s AND issuer IS DISTINCT FROM %(issuer)s",
            name=email,
            issuer=identity.issuer,
        )
        if user is not None:
            users.replace_password(db, user, None)  # someone else may have chosen it
    return user


def _accept(invitation: OpenInvitation, user: int) -> None:
    with transaction(Scope(invitation.team)) as db:
        role = db.value(
            "DELETE FROM invitations WHERE id = %(id)s RETURNING role", id=invitation.id
        )
        if role is None:
            raise NotFoundError(EXPIRED)
        db.execute(
            "INSERT INTO memberships VALUES (%(user)s, %(team)s, %(role)s) ON CONFLICT DO NOTHING",
            user=user,
            role=role,
        )
        name = db.value("SELECT name FROM users WHERE id = %(user)s", user=user)
        record(db, Actor(name), "join", f"invited as {invitation.name}, {role}")
