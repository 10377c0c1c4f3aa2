"""OpenID Connect, between a gateway of its own and a provider on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
import uuid
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import ClassVar
from urllib.parse import parse_qs, parse_qsl, urlsplit

import httpx2 as httpx
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from sayso_gateway.access.users import set_user

PASSWORD = "correct horse battery"


KEY, STRANGERS_KEY = (RSAKey.generate_key(2048, {"kid": "current"}) for _ in range(2))


class Provider(BaseHTTPRequestHandler):
    """The calls that a gateway makes, as OpenID Connect Core and RFC 7636 define them."""

    grants: ClassVar = {}  # by code: the request that was approved, its claims and the signing key

    def do_GET(self):
        issuer = f"http://{self.headers['Host']}"
        if self.path == "/keys":
            return self.answer(KeySet([KEY]).as_dict(private=False))
        if self.path == "/userinfo":
            return self.answer(self.grants[self.headers["Authorization"].split()[1]][1])
        assert self.path == "/.well-known/openid-configuration"
        names = ("authorization", "token", "userinfo")
        return self.answer(
            {"issuer": issuer, "jwks_uri": f"{issuer}/keys"}
            | {f"{name}_endpoint": f"{issuer}/{name}" for name in names}
            | {"id_token_signing_alg_values_supported": ["RS256"]}
        )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked, claims, key = self.grants[form["code"]]
        assert self.headers["Authorization"] == f"Basic {b64encode(b'sayso:secret').decode()}"
        assert create_s256_code_challenge(form["code_verifier"]) == asked["code_challenge"]
        assert form["redirect_uri"] == asked["redirect_uri"]
        now = int(time.time())
        usual = {"iss": f"http://{self.headers['Host']}", "aud": "sayso", "nonce": asked["nonce"]}
        claims = usual | {"iat": now, "exp": now + 300} | claims
        if claims.pop("email_only_on_request", False):
            del claims["email"], claims["email_verified"]
        signed = jwt.encode({"alg": "RS256", "kid": "current"}, claims, key)
        self.answer({"token_type": "Bearer", "access_token": form["code"], "id_token": signed})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture(scope="module")
def provider():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def gateway(stack, provider):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        variables = {
            "SAYSO_PUBLIC_URL": url,
            "SAYSO_OIDC_ISSUER": provider,
            "SAYSO_OIDC_CLIENT_ID": "sayso",
            "SAYSO_OIDC_CLIENT_SECRET": "secret",
        }
        with subprocess.Popen(
            [sys.executable, "-m", "sayso", "serve", "gateway", "--fd", str(listener.fileno())],
            env=os.environ | variables,
            pass_fds=[listener.fileno()],
        ) as process:
            yield url
            process.terminate()


@pytest.fixture
def visitor(gateway):
    with httpx.Client(base_url=gateway, trust_env=False, timeout=60) as visitor:
        yield visitor


@pytest.fixture
def email():
    return f"{uuid.uuid4().hex}@example.com"


@pytest.fixture
def approve(visitor):
    """Starts a sign-in and approves it at the provider. Returns the address that leads back."""

    def approve(subject, start="/sign-in/oidc", key=KEY, **claims):
        asked = httpx.URL(visitor.get(start).headers["location"]).params
        code = uuid.uuid4().hex
        Provider.grants[code] = (asked, {"sub": subject} | claims, key)
        return httpx.URL(asked["redirect_uri"], params={"code": code, "state": asked["state"]})

    return approve


def who(visitor):
    me = visitor.get("/v1/me").json()
    return me.get("name"), me.get("role")


def test_an_invited_address_signs_in_and_is_then_known_by_its_subject(
    client, visitor, approve, email
):
    assert "single sign-on" in visitor.get("/sign-in").text
    client.team.invite(email, "analyst")
    back = approve(email, "/sign-in/oidc?next=/team", email=email.upper(), email_verified=True)
    reply = visitor.get(back)
    assert (reply.headers["location"], who(visitor)) == ("/team", (email, "analyst"))
    assert "Max-Age=43200" in reply.headers["set-cookie"]

    visitor.cookies.clear()
    visitor.get(approve(email, email="changed@example.com"))
    assert who(visitor) == (email, "analyst")
    assert [member.single_sign_on for member in client.team.members()] == [True]


@pytest.mark.parametrize("verified", [{}, {"email_verified": False}, {"email_verified": "false"}])
def test_an_unverified_address_needs_the_link(client, visitor, approve, email, verified):
    [code] = parse_qs(urlsplit(client.team.invite(email, "viewer").link).query)["code"]
    assert visitor.get(approve(email, email=email, **verified)).status_code == 403
    visitor.get(approve(email, f"/sign-in/oidc?code={code}", email=email, **verified))
    assert who(visitor) == (email, "viewer")


def test_an_address_that_is_not_in_the_id_token_is_asked_for(client, visitor, approve, email):
    client.team.invite(email, "viewer")
    visitor.get(approve(email, email=email, email_verified=True, email_only_on_request=True))
    assert who(visitor) == (email, "viewer")


def test_the_uninvited_get_no_account(visitor, approve, email):
    reply = visitor.get(approve(email, email=email, email_verified=True))
    assert (reply.status_code, who(visitor)) == (403, (None, None))


def test_the_owner_of_an_address_takes_its_account_from_whoever_chose_the_password(
    visitor, approve, email
):
    set_user(email, PASSWORD, team=email)
    visitor.get(approve(email, email=email, email_verified=True))
    assert who(visitor) == (email, "admin")
    assert visitor.post("/sign-in", json={"name": email, "password": PASSWORD}).status_code == 401

    visitor.cookies.clear()
    successor = approve(f"new-{email}", email=email, email_verified=True)
    assert (visitor.get(successor).status_code, who(visitor)) == (403, (None, None))


def test_a_link_does_not_open_the_account_of_its_name(client, visitor, approve, email):
    set_user(email, PASSWORD, team=email)
    [code] = parse_qs(urlsplit(client.team.invite(email, "viewer").link).query)["code"]
    reply = visitor.get(approve(f"other-{email}", f"/sign-in/oidc?code={code}"))
    assert (reply.status_code, who(visitor)) == (409, (None, None))


def test_an_answer_works_once_and_only_in_the_browser_that_asked(client, visitor, approve, email):
    client.team.invite(email, "viewer")
    back = approve(email, email=email, email_verified=True)
    assert httpx.get(back, trust_env=False).status_code == 401
    assert [visitor.get(back).status_code for _ in range(2)] == [303, 401]


@pytest.mark.parametrize(
    "change",
    [
        {"nonce": "another"},
        {"aud": "another"},
        {"iss": "http://127.0.0.1"},
        {"exp": 1},
        {"key": STRANGERS_KEY},
    ],
)
def test_an_id_token_that_is_not_ours_is_refused(client, visitor, approve, email, change):
    client.team.invite(email, "viewer")
    reply = visitor.get(approve(email, email=email, email_verified=True, **change))
    assert (reply.status_code, who(visitor)) == (401, (None, None))


def test_without_a_provider_there_is_no_single_sign_on(stack):
    assert httpx.get(f"{stack.url}/sign-in/oidc", trust_env=False).status_code == 404
    assert "single sign-on" not in httpx.get(f"{stack.url}/sign-in", trust_env=False).text
