"""A person's own account: their teams, their password and their personal tokens."""

from fastapi import APIRouter, Request, Response

from sayso_core.database import Scope, transaction
from sayso_gateway.access import passwords, sessions, tokens, users
from sayso_gateway.access.audit_log import Actor, record
from sayso_gateway.access.dependencies import PathId, Person, SignedIn
from sayso_gateway.access.sessions import Member
from sayso_gateway.paging import Paging
from sayso_gateway.teams import records
from sayso_gateway.teams.schemas import NewPassword, NewPersonalToken
from sayso_gateway.workbench.rendering import render
from sayso_gateway.workbench.sign_in import address_of, signed_in

router = APIRouter()


@router.get("/account")
def account_page(request: Request, caller: Person, page: Paging) -> Response:
    with transaction(Scope(caller.team)) as db:
        return render(
            request,
            "account.html",
            teams=users.memberships_of(db, caller.user),
            tokens=records.tokens(db, page, caller.user),
            has_password=db.value(
                "SELECT password_hash IS NOT NULL FROM users WHERE id = %(id)s", id=caller.user
            ),
            shortest=passwords.MIN_LENGTH,
        )


@router.post("/account/teams/{team}")
def switch_team(request: Request, caller: Person, team: PathId) -> Response:
    """It opens a new session, so that a page left open cannot change the wrong team."""
    assert caller.user
    member = users.enter(caller.user, team, "from another team")
    return signed_in(request, member, sessions.close_session(request.cookies[sessions.COOKIE]))


@router.post("/account/password")
def change_password(request: Request, caller: Person, change: NewPassword) -> Response:
    hashed = passwords.hash_of(change.new)
    user = passwords.check(caller.name, change.current, address_of(request))
    with transaction(Scope(caller.team)) as db:
        users.replace_password(db, user, hashed)
        record(db, Actor.of(caller), "change_password")
    return signed_in(request, Member(user, caller.team, caller.name))


@router.post("/account/tokens", status_code=201)
def create_personal_token(caller: Person, new: NewPersonalToken) -> dict[str, str]:
    with transaction(Scope(caller.team)) as db:
        _, secret = tokens.issue(
            db,
            Actor.of(caller),
            caller.name,
            user=caller.user,
            project=new.project,
            expires_at=new.expiry(),
        )
    return {"token": secret}


@router.delete("/account/tokens/{token}", status_code=204)
def revoke_personal_token(caller: Person, token: PathId) -> None:
    with transaction(Scope(caller.team)) as db:
        records.revoke(db, Actor.of(caller), token, caller.user)


@router.post("/sign-out")
def sign_out(request: Request, _: SignedIn) -> Response:
    sessions.close_session(request.cookies.get(sessions.COOKIE, ""))
    response = Response(status_code=204)
    response.delete_cookie(sessions.COOKIE)
    return response
