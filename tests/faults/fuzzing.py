"""Schemathesis on the OpenAPI document, aimed at a project that has something behind each route.

Random ids would find only 404s, and Schemathesis keeps to text that can be encoded. So each case
is also sent with ids that exist, and then with each of its values swapped for an awkward one.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

import httpx2 as httpx
import hypothesis
import schemathesis
from fastapi import FastAPI

from sayso_gateway.workbench.routes import SCREENS
from tests.faults.populating import SOUND_BODIES

HANG_SECONDS = 120
MAX_URL = 60_000  # the client refuses longer ones
# The client sets these itself, and would refuse to send a drawn value.
OWN_HEADERS = {"authorization", "content-length", "transfer-encoding", "host"}
AWKWARD = {
    str: ["a\0b", "a\ud800b", " ", "ß" * 190, "".join(map(chr, range(0x4E00, 0x5E00)))],
    int: [0, -1, 2**31, 2**63, 10**400],
    float: [-1e308, 1e308, float("nan"), float("inf")],
}
AWKWARD_BODIES = [b"\xff\0", b"[" * 100_000, b"9" * 5000, b'{"\\ud800\\u0000": 1}']


@dataclass(frozen=True)
class Call:
    method: str
    template: str
    parts: dict[str, Any]  # "path", "query", "headers" and perhaps "body"

    def url(self) -> str:
        path = {name: quote(_bytes(value), safe="") for name, value in self.parts["path"].items()}
        query = [
            (_bytes(name), _bytes(each))
            for name, value in self.parts["query"].items()
            for each in (value if isinstance(value, list) else [value])
            if each is not None
        ]
        return f"{self.template.format(**path)}?{urlencode(query)}"[:MAX_URL]

    def headers(self) -> dict[str, bytes]:
        """Without what HTTP itself forbids, which no client would send."""
        return {
            name: re.sub(rb"[\0-\x1f\x7f]", b"", _bytes(value)).strip()
            for name, value in self.parts["headers"].items()
            if re.fullmatch(r"[\w-]+", name, re.ASCII) and name.lower() not in OWN_HEADERS
        }

    def content(self) -> bytes | None:
        if "body" not in self.parts:
            return None
        body = self.parts["body"]
        return body if isinstance(body, bytes) else json.dumps(body).encode()

    def __str__(self) -> str:
        return f"{self.method} {self.url()[:300]} {self.headers()!s:.200} {self.content()!s:.600}"


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)
    reached: dict[str, bool] = field(default_factory=dict)
    """For each operation, whether any call to it succeeded."""


class Fuzzer:
    def __init__(self, url: str, new_token, project: int, *, examples: int, seed: int = 0) -> None:
        """`new_token` gives an administrator's token, for when a case has revoked the last."""
        self._http = httpx.Client(base_url=url, timeout=HANG_SECONDS, trust_env=False)
        self._new_token, self._token = new_token, new_token()
        self._project, self._examples, self._seed = project, examples, seed
        self._findings = Findings()

    def run(self) -> Findings:
        with self._http:
            document = self._http.get("/openapi.json").json()
            document["paths"] = _pages() | document["paths"]
            schema = schemathesis.openapi.from_dict(document)
            for operation in sorted((each.ok() for each in schema.get_all_operations()), key=_harm):
                self._try_operation(operation)
        return self._findings

    def _try_operation(self, operation) -> None:
        drawn = [_call(case) for case in _cases(operation, self._examples, self._seed)]
        known = self._known_ids(operation.path)
        aimed = [
            replace(call, parts=_with_small_ids(call.parts) | {"path": known}) for call in drawn
        ]
        if body := SOUND_BODIES.get(operation.path.rpartition("/")[2]):
            parts = {"path": known, "query": {}, "headers": {}, "body": body}
            aimed.insert(0, replace(aimed[0], parts=parts))
        statuses = self._send_all(aimed)
        self._findings.reached[operation.label] = min(statuses) < 400
        self._send_all(drawn)
        furthest_first = sorted(range(len(aimed)), key=lambda n: (statuses[n] == 422, statuses[n]))
        self._send_all(_awkward_forms([aimed[n] for n in furthest_first]))

    def _known_ids(self, template: str) -> dict[str, object]:
        """For `/things/{thing}`, the first of the things listed, or else 1."""
        known: dict[str, object] = {}
        for found in re.finditer(r"/\{(\w+)\}", template):
            name, listing = found[1], template[: found.start()].format(**known)
            reply = self._request(Call("GET", listing, {"path": {}, "query": {}, "headers": {}}))
            is_json = reply.is_success and reply.headers["content-type"] == "application/json"
            first = ((is_json and reply.json().get("items")) or [{}])[0]
            known[name] = (
                self._project if name == "project" else first.get("id", first.get(name, 1))
            )
        return known

    def _send_all(self, calls) -> list[int]:
        sent: dict[tuple, int] = {}
        statuses = []
        for call in calls:
            key = (call.url(), str(call.headers()), call.content())
            if key not in sent:
                sent[key] = self._send(call)
            statuses.append(sent[key])
        return statuses

    def _send(self, call: Call) -> int:
        try:
            reply = self._request(call)
        except httpx.TransportError as error:
            self._findings.faults.append(f"{error!r} from {call}")
            return 599
        self._findings.statuses[reply.status_code] += 1
        if fault := self._fault_of(reply):
            self._findings.faults.append(f"{fault} from {call}")
        return reply.status_code

    def _fault_of(self, reply: httpx.Response) -> str | None:
        if reply.is_server_error:
            return f"{reply.status_code} {reply.text:.200}"
        if reply.is_client_error and reply.url.path.startswith("/v1"):
            explained = reply.headers["content-type"] == "application/problem+json"
            return None if explained and reply.json()["detail"] else "An error without a cause"
        if reply.status_code == 202:
            parts = {"path": {}, "query": {"wait": 30}, "headers": {}}
            job, deadline = reply.json(), time.monotonic() + HANG_SECONDS
            while not job["ended_at"] and time.monotonic() < deadline:
                later = self._request(Call("GET", f"/v1/jobs/{job['id']}", parts))
                if later.status_code == 404:  # it went with its project
                    return None
                job = later.json()
            if not job["ended_at"] or (job["error_status"] or 0) >= 500:
                return f"A job that is {job['state']} ({job['error']})"
        return None

    def _request(self, call: Call) -> httpx.Response:
        def request() -> httpx.Response:
            own = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
            return self._http.request(
                call.method, call.url(), headers=call.headers() | own, content=call.content()
            )

        reply = request()
        if reply.status_code == 401:
            self._token = self._new_token()
        elif reply.status_code == 429:
            time.sleep(min(int(reply.headers["Retry-After"]), 2))
        else:
            return reply
        return request()


def _pages() -> dict:
    """The workbench's pages, which the document leaves out, and whose addresses users can edit."""
    app = FastAPI()
    for screen in SCREENS:
        app.include_router(screen.router)
    paths = app.openapi()["paths"]
    return {
        path: {"get": methods["get"] | {"responses": {"200": {"description": "A page"}}}}
        for path, methods in paths.items()
        if "get" in methods
    }


def _harm(operation) -> tuple:
    """Reads, edits, jobs and deletions, in that order and the project's own deletion last."""
    return (
        operation.method == "delete",
        operation.path == "/v1/projects/{project}" and operation.method == "delete",
        "202" in operation.definition.raw["responses"],
        operation.method != "get",
    )


def _cases(operation, examples: int, seed: int) -> list:
    """Cases that the document allows, and as many that it forbids."""
    cases = []
    for mode in schemathesis.GenerationMode:

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode))
        def keep(case):
            cases.append(case)

        with suppress(hypothesis.errors.Unsatisfiable):  # it takes nothing, so forbids nothing
            keep()
    return cases


def _call(case) -> Call:
    path = dict.fromkeys(re.findall(r"\{(\w+)\}", case.path), 1) | (case.path_parameters or {})
    parts = {"path": path, "query": dict(case.query or {}), "headers": dict(case.headers or {})}
    if isinstance(case.body, dict | list | str | int | float | bytes | None):
        parts["body"] = case.body
    elif case.media_type == "application/octet-stream":
        parts["body"] = getattr(case.body, "data", b"")
    return Call(case.method, case.path, parts)


def _with_small_ids(value):
    """Ids are counted from 1 in each project, so a small number is likely to name something."""
    if isinstance(value, dict):
        return {key: _with_small_ids(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_small_ids(each) for each in value]
    return value % 3 + 1 if type(value) is int and value > 3 else value


def _awkward_forms(calls: list[Call]) -> Iterator[Call]:
    """Each awkward value once in each place, in the first of the calls that has that place."""
    seen = set()
    for call in calls:
        for place, value in places(call.parts):
            kind = (tuple(step for step in place if isinstance(step, str)), type(value))
            if kind not in seen and place != ("path", "project"):
                seen.add(kind)
                for awkward in AWKWARD.get(type(value), []):
                    yield replace(call, parts=with_value(call.parts, place, awkward))
    for call in [call for call in calls if "body" in call.parts][:1]:
        yield from (replace(call, parts=call.parts | {"body": body}) for body in AWKWARD_BODIES)


def places(value, place: tuple = ()) -> Iterator[tuple[tuple, object]]:
    if isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(each, (*place, step))
    else:
        yield place, value


def with_value(value, place: tuple, new):
    if not place:
        return new
    changed = value.copy()
    changed[place[0]] = with_value(value[place[0]], place[1:], new)
    return changed


def _bytes(value: object) -> bytes:
    return (value if isinstance(value, str) else json.dumps(value)).encode(errors="surrogatepass")
