import httpx2 as httpx
import pytest

from sayso_core.database import NO_TEAM, transaction
from sayso_gateway.access.gate import MAX_JSON_BYTES


def test_a_token_is_stored_only_as_a_hash(token):
    with transaction(NO_TEAM) as db:
        stored = db.value("SELECT string_agg(name || encode(digest, 'escape'), '') FROM tokens")
    assert token.removeprefix("sayso_") not in stored


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/openapi.json"])
def test_probes_and_the_api_description_are_open(stack, path):
    assert httpx.get(stack.url + path, trust_env=False).status_code == 200


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_body_is_refused(http, declared):
    body = b" " * (MAX_JSON_BYTES + 1)
    reply = http.post("/v1/projects", content=body if declared else iter([body]))
    assert (reply.status_code, reply.json()["detail"]) == (
        413,
        "The request is larger than the limit of 16 MiB.",
    )


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b'{"name": ""}', "name"),
        (b'{"name": "a\\u0000b"}', "name"),
        (b'{"name": "\\ud800"}', "name"),
        (b'{"name": "a", "langauge": "de"}', "langauge"),
        (b'{"name": "a", "language": "xx"}', "xx"),
        (b'{"name": ', "JSON"),
    ],
)
def test_a_bad_request_gets_a_problem_that_names_the_cause(http, body, complaint):
    reply = http.post("/v1/projects", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert complaint in reply.json()["detail"]
