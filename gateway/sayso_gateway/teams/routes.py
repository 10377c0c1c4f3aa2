from fastapi import APIRouter, Request

from sayso_core.database import Scope, transaction
from sayso_core.errors import NotFoundError
from sayso_core.settings import settings
from sayso_gateway.access import invitations, tokens
from sayso_gateway.access.audit_log import Actor, record
from sayso_gateway.access.dependencies import PathId, SignedIn, TeamAdmin, WholeTeam
from sayso_gateway.paging import Paging
from sayso_gateway.teams import records
from sayso_gateway.teams.limits import team_view
from sayso_gateway.teams.schemas import (
    AuditEntry,
    Invitation,
    IssuedInvitation,
    IssuedToken,
    Me,
    Member,
    NewInvitation,
    NewRole,
    NewToken,
    Team,
    Token,
)
from sayso_gateway.wire import Id, Name, Page

router = APIRouter(tags=["teams"])


@router.get("/me")
async def get_me(caller: SignedIn) -> Me:
    """Who the caller is. Every role may ask."""
    return Me.model_validate(caller)


@router.get("/team")
def get_team(caller: WholeTeam) -> Team:
    """The team, with its limits and what it uses of them."""
    with transaction(Scope(caller.team)) as db:
        return team_view(db)


@router.get("/team/members")
def list_team_members(caller: WholeTeam, page: Paging) -> Page[Member]:
    with transaction(Scope(caller.team)) as db:
        return records.members(db, page)


@router.patch("/team/members/{member}")
def set_role(caller: TeamAdmin, member: PathId, new: NewRole) -> Member:
    """It holds from their next request. A team keeps at least one admin."""
    with transaction(Scope(caller.team)) as db:
        records.set_role(db, Actor.of(caller), member, new.role)
        return records.members(db, records.only(member)).items[0]


@router.delete("/team/members/{member}", status_code=204)
def remove_member(caller: TeamAdmin, member: PathId) -> None:
    """Their sessions and personal tokens end at once. Their work stays, under their name."""
    with transaction(Scope(caller.team)) as db:
        records.remove_member(db, Actor.of(caller), member)


@router.post("/team/invitations", status_code=201)
def invite(request: Request, caller: TeamAdmin, new: NewInvitation) -> IssuedInvitation:
    """A link with which one person can join, within a week."""
    with transaction(Scope(caller.team)) as db:
        key, code = invitations.invite(db, Actor.of(caller), new.name, new.role)
        [invitation] = records.invitations(db, records.only(key)).items
    site = settings().public_url or request.headers.get("origin") or str(request.base_url)
    return IssuedInvitation(**dict(invitation), link=f"{site.rstrip('/')}/join?code={code}")


@router.get("/team/invitations")
def list_invitations(caller: TeamAdmin, page: Paging) -> Page[Invitation]:
    with transaction(Scope(caller.team)) as db:
        return records.invitations(db, page)


@router.delete("/team/invitations/{invitation}", status_code=204)
def withdraw_invitation(caller: TeamAdmin, invitation: PathId) -> None:
    with transaction(Scope(caller.team)) as db:
        name = db.value(
            "DELETE FROM invitations WHERE team_id = %(team)s AND id = %(id)s RETURNING name",
            id=invitation,
        )
        if name is None:
            raise NotFoundError(f"Your team has no invitation {invitation}.")
        record(db, Actor.of(caller), "withdraw_invitation", name)


@router.post("/team/tokens", status_code=201)
def create_token(caller: TeamAdmin, new: NewToken) -> IssuedToken:
    """A token for another system. The role `predictor` can only ask for predictions."""
    with transaction(Scope(caller.team)) as db:
        key, secret = tokens.issue(
            db,
            Actor.of(caller),
            new.name,
            role=new.role,
            project=new.project,
            expires_at=new.expiry(),
        )
        return IssuedToken(**dict(records.tokens(db, records.only(key)).items[0]), token=secret)


@router.get("/team/tokens")
def list_tokens(caller: TeamAdmin, page: Paging) -> Page[Token]:
    """The team's tokens and its members' personal ones, without their secrets."""
    with transaction(Scope(caller.team)) as db:
        return records.tokens(db, page)


@router.delete("/team/tokens/{token}", status_code=204)
def revoke_token(caller: TeamAdmin, token: PathId) -> None:
    """Its next request is refused, by every replica."""
    with transaction(Scope(caller.team)) as db:
        records.revoke(db, Actor.of(caller), token)


@router.get("/team/audit-log")
def read_audit_log(
    caller: TeamAdmin,
    page: Paging,
    actor: Name | None = None,
    action: Name | None = None,
    project: Id | None = None,
) -> Page[AuditEntry]:
    """Sign-ins, changes, downloads and refusals, newest first."""
    with transaction(Scope(caller.team)) as db:
        entries = db.all(
            AuditEntry,
            """
            SELECT id, at, actor, token, action, project, detail, refused FROM audit_log
            WHERE (%(after)s = 0 OR id < %(after)s) AND actor = coalesce(%(actor)s, actor)
                AND action = coalesce(%(action)s, action)
                AND (%(only)s::int IS NULL OR project = %(only)s)
            ORDER BY id DESC LIMIT %(limit)s + 1
            """,
            actor=actor,
            action=action,
            only=project,
            **vars(page),
        )
    return Page.of(entries, page.limit, lambda entry: entry.id)
