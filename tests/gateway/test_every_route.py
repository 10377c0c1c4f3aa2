"""Every route and page, as no one, as each role, and from another team.

The routes come from the application and the rules from the tables here. So a new route that is
left open, or that asks less than its method implies, fails until it is written into a table.
"""

import re
from collections import namedtuple

import httpx2 as httpx
import pytest
from fastapi.routing import iter_route_contexts

from sayso import Client
from sayso_core.database import NO_TEAM, transaction
from sayso_gateway.access import sessions
from sayso_gateway.access.sessions import Member
from sayso_gateway.access.tokens import caller_of, create_token
from sayso_gateway.access.users import set_user
from sayso_gateway.app import create_app

ADMINS = {"admin"}
EDITORS = ADMINS | {"analyst"}
READERS = EDITORS | {"viewer"}
LABELLERS = EDITORS | {"labeller"}
MEMBERS = READERS | LABELLERS
PREDICTORS = READERS | {"predictor"}
ROLES = MEMBERS | PREDICTORS

OPEN = r"(GET|HEAD) /(healthz|readyz|openapi.json|sign-in/.*)|(GET|POST) /(sign-in|join)"
PEOPLE_ONLY = r"\w+ /account.*"
# The first match holds. `~` is /projects/{project}.
RULES = {
    r"GET /v1/me|POST /sign-out": ROLES,
    PEOPLE_ONLY: MEMBERS,
    r"GET (/|/v1/projects|~|/v1~)": MEMBERS,
    r"GET /v1/team(/members)?": READERS,
    r"\w+ (/v1)?/team.*|DELETE /v1~": ADMINS,
    r"\w+ /v1~/(erasures|archives.*|restore)|DELETE /v1~/models/{version}": ADMINS,
    r"GET (/v1~/guide(\.html|\.md)?|~/queue/guide)": MEMBERS,
    r"\w+ (/v1)?~/queue.*": LABELLERS,
    r"POST /v1~/(predict|interpret)": PREDICTORS,
    r"POST /v1~/(analyze|exports)": READERS,
    r"GET ~/(grow|suggestions|quality/audits).*": EDITORS,
    r"GET .*": READERS,
    r".*": EDITORS,
}
# A token that is limited to another project may call these, and is shown nothing of this one.
TEAM_WIDE = r"GET (/|/v1/me|/v1/projects)|POST /sign-out"
BODIES = {
    "/predict": {"texts": ["my card"]},
    "/interpret": {"n_best": ["my card"]},
    "/{member}": {"role": "viewer"},
}


class Route(namedtuple("Route", "method path")):
    def __str__(self):
        return f"{self.method} {self.path.replace('/projects/{project}', '~')}"

    def matches(self, pattern):
        return bool(re.fullmatch(pattern, str(self)))

    def roles(self):
        return next(roles for pattern, roles in RULES.items() if self.matches(pattern))


CONTEXTS = list(iter_route_contexts(create_app().routes))
ROUTES = [Route(method, each.path) for each in CONTEXTS for method in each.methods or ()]
# Signing out ends the session that the rest need.
CLOSED = sorted((r for r in ROUTES if not r.matches(OPEN)), key=lambda r: r.path == "/sign-out")


@pytest.fixture(scope="module")
def ids(stack, tmp_path_factory):
    """The records of a team that has done some of everything."""
    calls = tmp_path_factory.mktemp("walked") / "calls.csv"
    rows = [f"{word} number {n},{word}" for word in ("card", "internet") for n in "abcdefgh"]
    calls.write_text("\n".join(["text,label", *rows]))
    token = create_token("walked")
    set_user("walked member", "a long enough password", "walked", "analyst")
    with Client(stack.url, token) as client:
        project = client.create_project("calls")
        project.import_files(calls)
        project.cluster()
        project.train()
        jobs = httpx.get(
            f"{stack.url}/v1/projects/{project.id}/jobs", headers=bearer(token), trust_env=False
        )
        client.create_project("another")
        yield {
            "project": project.id,
            "job": jobs.json()["items"][0]["id"],
            "team": client.me().team,
            "token": caller_of(token).token,
            "member": next(client.team.members()).id,
            "invitation": client.team.invite("walked guest", "viewer").id,
        }
        done = {entry.action for entry in client.team.audit_log() if not entry.refused}
        assert done & {"edit_project", "delete_project", "revoke_token", "set_role"} == set()
        assert project.details().revision == 1


@pytest.fixture
def walk(stack):
    with httpx.Client(base_url=stack.url, timeout=60, trust_env=False) as http:

        def walk(routes, headers, ids):
            for route in routes:
                url = re.sub(r"{(\w+)}", lambda name: str(ids.get(name[1], 1)), route.path)
                body = BODIES.get(route.path[route.path.rindex("/") :])
                http.cookies.clear()
                yield route, http.request(route.method, url, headers=headers, json=body)

        yield walk


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def browser(team, role):
    name = f"{role} of {team}"
    joined = set_user(name, "a long enough password", team, role)
    with transaction(NO_TEAM) as db:
        user = db.value("SELECT id FROM users WHERE name = %(name)s", name=name)
    secret = sessions.open_session(Member(user, joined.team, name))
    return {
        "Cookie": f"{sessions.COOKIE}={secret}",
        sessions.CSRF_HEADER: sessions.csrf_token(secret),
    }


def test_the_walk_covers_the_whole_application():
    assert [each.path for each in CONTEXTS if not each.methods] == ["/static"]
    assert len(CLOSED) > 120
    assert [pattern for pattern in RULES if not any(r.matches(pattern) for r in CLOSED)] == []


@pytest.mark.parametrize(
    "headers",
    [{}, bearer("sayso_unknown"), {"Authorization": "Basic YTpi"}, {"Cookie": "sayso_session=a"}],
)
def test_no_one_gets_nothing(walk, ids, headers):
    for route, reply in walk(CLOSED, headers, ids):
        if route.matches("GET (?!/v1).*"):
            assert reply.headers["location"].startswith("/sign-in?"), route
        else:
            assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer"), route


@pytest.mark.parametrize(
    ("role", "is_person"),
    [(role, False) for role in sorted(ROLES)] + [(role, True) for role in sorted(MEMBERS)],
)
def test_a_role_is_let_into_its_routes_and_no_others(walk, ids, role, is_person):
    headers = browser("walked", role) if is_person else bearer(create_token("walked", role=role))
    own = [r for r in CLOSED if role in r.roles() and (is_person or not r.matches(PEOPLE_ONLY))]
    others = [route for route in CLOSED if route not in own]
    assert {str(r) for r, reply in walk(others, headers, ids) if reply.status_code != 403} == set()

    # What is allowed is read for real, and changed only on records that do not exist.
    absent = dict.fromkeys(ids, 2**31 - 1)
    reads = [route for route in own if route.method == "GET"]
    changes = [route for route in own if route not in reads and "{team}" not in route.path]
    replies = [*walk(reads, headers, ids), *walk(changes, headers, absent)]
    assert {str(r) for r, reply in replies if reply.status_code in (401, 403, 500)} == set()


@pytest.mark.parametrize("is_person", [False, True])
def test_another_teams_admin_reaches_nothing_of_this_team(walk, ids, token, team, is_person):
    headers = browser(team, "admin") if is_person else bearer(token)
    refused = r"POST /account/teams/.*" if is_person else PEOPLE_ONLY
    for route, reply in walk(CLOSED, headers, ids):
        if "{" in route.path:
            assert reply.status_code == (403 if route.matches(refused) else 404), route
        else:
            assert "walked" not in reply.text, route
            assert f'/projects/{ids["project"]}"' not in reply.text, route
            assert '"calls"' not in reply.text, route


def test_a_token_for_one_project_reaches_nothing_else(walk, ids):
    headers = bearer(create_token("walked", project="another"))
    for route, reply in walk(CLOSED, headers, ids):
        if route.matches(TEAM_WIDE):
            assert (reply.is_success, "calls" in reply.text) == (True, False), route
        else:
            assert reply.status_code == 403, route
