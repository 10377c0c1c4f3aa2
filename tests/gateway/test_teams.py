"""Members, tokens, limits and the audit log."""

import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import parse_qs, urlsplit

import httpx2 as httpx
import pytest

from sayso import Client
from sayso_core.database import NO_TEAM, Scope, transaction
from sayso_core.errors import (
    ConflictError,
    NotFoundError,
    TooLargeError,
    TooManyRequestsError,
    UnauthenticatedError,
)
from sayso_core.jobs import queue
from sayso_gateway.access import sessions
from sayso_gateway.access.request_rate import Allowance
from sayso_gateway.access.teams import operating_on
from sayso_gateway.access.users import set_user
from sayso_gateway.teams.limits import set_limits
from sayso_gateway.teams.schemas import NewLimits

PASSWORD = "correct horse battery"


@pytest.fixture
def name():
    return f"{uuid.uuid4().hex}@example.com"


@pytest.fixture
def new_visitor(stack):
    """A browser without pages: it keeps cookies, and sends its session's CSRF token."""

    def with_csrf(request):
        if secret := request.headers.get("cookie", "").partition("=")[2]:
            request.headers[sessions.CSRF_HEADER] = sessions.csrf_token(secret)

    with ExitStack() as open_ones:
        yield lambda: open_ones.enter_context(
            httpx.Client(
                base_url=stack.url,
                trust_env=False,
                timeout=60,
                event_hooks={"request": [with_csrf]},
            )
        )


@pytest.fixture
def limit(team):
    def limit(**limits):
        with operating_on(team) as db:
            set_limits(db, NewLimits(**limits))

    return limit


def join(visitor, invitation, password=PASSWORD):
    [code] = parse_qs(urlsplit(invitation.link).query)["code"]
    return visitor.post("/join", json={"code": code, "password": password}).status_code


def test_an_invitation_makes_an_account_and_works_once(client, new_visitor, name):
    invitation, visitor = client.team.invite(name.upper(), "labeller"), new_visitor()
    assert join(visitor, invitation, "too short") == 422
    assert join(visitor, invitation) == 204
    assert visitor.get("/v1/me").json().items() >= {"name": name, "role": "labeller"}.items()
    assert join(new_visitor(), invitation) == 404
    assert list(client.team.invitations()) == []
    with pytest.raises(ConflictError, match="in the team already"):
        client.team.invite(name, "admin")


def test_a_replaced_withdrawn_or_old_invitation_is_void(client, new_visitor, name):
    first, second = client.team.invite(name, "admin"), client.team.invite(name, "viewer")
    assert join(new_visitor(), first) == 404
    client.team.remove(name)
    assert join(new_visitor(), second) == 404
    old = client.team.invite(name, "viewer")
    with transaction(NO_TEAM) as db:
        db.execute("UPDATE invitations SET expires_at = now() WHERE id = %(id)s", id=old.id)
    assert join(new_visitor(), old) == 404


def test_inviting_a_name_neither_takes_over_nor_admits_its_account(client, new_visitor, name, team):
    home = set_user(name, PASSWORD, team=name)
    invitation, visitor = client.team.invite(name, "viewer"), new_visitor()
    assert join(new_visitor(), invitation, "the inviter's own password") == 401
    visitor.post("/sign-in", json={"name": name, "password": PASSWORD})
    assert visitor.post(f"/account/teams/{client.me().team}").status_code == 403

    assert join(visitor, invitation) == 204
    assert (visitor.get("/v1/me").json()["team_name"], home.role) == (team, "admin")
    left_open = dict(visitor.cookies)
    visitor.post(f"/account/teams/{home.team}")
    assert visitor.get("/v1/me").json()["role"] == "admin"
    stale = new_visitor()
    stale.cookies.update(left_open)
    assert stale.get("/v1/me").status_code == 401


def test_a_role_and_a_removal_reach_sessions_and_personal_tokens_at_once(
    stack, client, new_visitor, name
):
    visitor = new_visitor()
    join(visitor, client.team.invite(name, "analyst"))
    with Client(stack.url, visitor.post("/account/tokens", json={}).json()["token"]) as personal:
        assert (personal.me().name, personal.me().role) == (name, "analyst")
        client.team.set_role(name, "viewer")
        assert personal.me().role == visitor.get("/v1/me").json()["role"] == "viewer"
        client.team.remove(name)
        assert visitor.get("/v1/me").status_code == 401
        with pytest.raises(UnauthenticatedError):
            personal.me()
    refusal = visitor.post("/sign-in", json={"name": name, "password": PASSWORD})
    assert (refusal.status_code, "not in any team" in refusal.text) == (403, True)


def test_a_member_revokes_only_their_own_tokens(client, new_visitor, name):
    visitor = new_visitor()
    join(visitor, client.team.invite(name, "viewer"))
    visitor.post("/account/tokens", json={"days": 1})
    teams, own = client.team.tokens()
    assert visitor.delete(f"/account/tokens/{teams.id}").status_code == 404
    assert visitor.delete(f"/account/tokens/{own.id}").status_code == 204


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(new_visitor, name):
    set_user(name, PASSWORD, team=name)
    here, elsewhere = new_visitor(), new_visitor()
    for visitor in (here, elsewhere):
        visitor.post("/sign-in", json={"name": name, "password": PASSWORD})
    change = {"current": "a guess", "new": PASSWORD.upper()}
    assert here.post("/account/password", json=change).status_code == 401
    assert here.post("/account/password", json=change | {"current": PASSWORD}).status_code == 204
    assert [visitor.get("/v1/me").status_code for visitor in (here, elsewhere)] == [200, 401]


def test_two_admins_cannot_both_step_down(client, team, name):
    names = [name, f"second {name}"]
    assert [set_user(each, PASSWORD, team).role for each in names] == ["admin", "analyst"]
    client.team.set_role(names[1], "admin")
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(client.team.set_role, each, "viewer") for each in names]
    assert {type(each.exception()) for each in tries} == {ConflictError, type(None)}


def test_a_token_ends_when_it_expires_is_revoked_or_loses_its_project(stack, client, project):
    def works(issued):
        headers = {"Authorization": f"Bearer {issued.token}"}
        return httpx.get(f"{stack.url}/v1/me", headers=headers, trust_env=False).is_success

    lasting = client.team.create_token("router", role="predictor", days=1)
    limited = client.team.create_token("bot", role="analyst", project=project.id)
    assert (works(lasting), works(limited), limited.project_name) == (True, True, "calls")
    assert all(token.used_at for token in client.team.tokens())
    assert not works(client.team.create_token(role="viewer", days=1e-12))
    client.team.revoke_token(lasting.id)
    project.delete()
    assert (works(lasting), works(limited)) == (False, False)
    with pytest.raises(NotFoundError, match="no project"):
        client.team.create_token(role="viewer", project=project.id)


def test_the_audit_log_has_changes_downloads_and_refusals_but_no_text(
    client, http, project, calls_csv
):
    api = f"/v1/projects/{project.id}"
    project.import_files(calls_csv)
    clustering = project.cluster()
    viewer = client.team.create_token("reader", role="viewer")
    start = next(client.team.audit_log()).id

    http.get(f"{api}/search", params={"q": "card"})
    http.post(f"{api}/types?dry_run=true", json={"name": "secret"})
    http.post(f"{api}/types", json={"name": "secret"})
    http.get(f"{api}/clusterings/{clustering.id}/families.csv")
    for type_id in ("2", "secret"):
        http.delete(f"{api}/types/{type_id}", headers={"Authorization": f"Bearer {viewer.token}"})
    http.patch(f"{api}?dry_run=true", json={"name": "renamed"})  # it has no dry run
    project.delete()

    entries = [entry for entry in client.team.audit_log(project=project.id) if entry.id > start]
    assert [(e.actor, e.action, e.detail, e.refused) for e in reversed(entries)] == [
        ("tester", "create_type", "", False),
        ("tester", "download_families", f"clustering {clustering.id}", False),
        ("reader", "delete_type", "type 2", True),
        ("reader", "delete_type", "", True),
        ("tester", "edit_project", "", False),
        ("tester", "delete_project", "", False),
    ]
    assert next(client.team.audit_log(action="create_project")).project == project.id
    made = [entry.detail for entry in client.team.audit_log(action="create_token", actor="tester")]
    assert made == [f"token {viewer.id}: reader, viewer"]


def test_saysos_own_role_cannot_rewrite_the_audit_log(client):
    with transaction(Scope(client.me().team)) as db:
        assert db.value("SELECT count(*) FROM audit_log") == 1
        assert db.execute("UPDATE audit_log SET actor = ''").rowcount == 0
        assert db.execute("DELETE FROM audit_log").rowcount == 0


def test_an_import_past_the_teams_limit_leaves_nothing(client, project, calls_csv, limit):
    limit(utterances=41)
    project.import_files(calls_csv)
    second = client.create_project("second")
    with pytest.raises(TooLargeError, match="would hold 42 utterances, and its limit is 41"):
        second.import_files(calls_csv)
    assert (second.details().utterances, client.team.details().utterances) == (0, 21)
    project.delete()
    second.import_files(calls_csv)


def test_jobs_past_the_teams_limit_wait(scope, limit):
    limit(running_jobs=2)
    kinds = [f"{uuid.uuid4().hex}" for _ in range(3)]  # no worker takes these
    jobs = [queue.submit(scope, kind) for kind in kinds]
    assert [bool(queue.claim(kinds)) for _ in kinds] == [True, True, False]
    with transaction(scope) as db:
        queue.cancel(db, jobs[0])
    assert queue.claim(kinds).id == jobs[2]
    with transaction(scope) as db:
        for job in jobs:
            queue.cancel(db, job)


def test_a_team_past_its_rate_is_told_when_to_return(stack, client, new_token, limit):
    limit(requests_a_minute=3)
    with pytest.raises(TooManyRequestsError, match="3 requests a minute") as refusal:
        [client.me() for _ in range(7)]  # enough for two minutes, should one end meanwhile
    assert 1 <= refusal.value.retry_after <= 60
    with Client(stack.url, new_token()) as neighbour:
        neighbour.me()
    limit(requests_a_minute=1000)
    client.me()


@pytest.mark.parametrize("rate", [1, 7, 250, 1000])
def test_replicas_share_one_allowance(client, rate):
    replicas = [Allowance(client.me().team) for _ in range(3)]
    first = int(time.time()) // 60 + 10
    for minute in (first, first + 1):
        assert sum(replicas[n % 3].take(minute, rate) for n in range(2 * rate + 9)) == rate


def test_the_commands(sayso, start_sayso, stack, client, project, team, name):
    assert "/join?code=" in sayso("team", "invite", name, "viewer")
    sayso("team", "remove", name)
    set_user(name, PASSWORD, team, "viewer")
    sayso("team", "role", name, "labeller")
    options = ["--predict-only", "--project", "calls", "--days", "2", "--name", "router"]
    assert json.loads(sayso("token", "create", "--json", *options))["team"] == team
    made = json.loads(sayso("token", "list", "--json"))["tokens"][-1]
    assert (made["role"], made["project"], bool(made["expires_at"])) == (
        "predictor",
        project.id,
        True,
    )
    sayso("token", "revoke", made["id"])
    assert f"token {made['id']}: router" in sayso("team", "log", "--last", "1")

    arguments = ["team", "limit", team, "--running-jobs", "3"]
    assert start_sayso(*arguments, SAYSO_DATABASE_URL=stack.database_url).wait(60) == 0
    shown = sayso("team", "show")
    assert "Running jobs: 0 of 3" in shown
    assert f"labeller  {name}" in shown
