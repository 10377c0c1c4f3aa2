"""HTTP for the client: typed replies, pages, jobs, files, and errors as exceptions."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import httpx2 as httpx
from pydantic import BaseModel
from pydantic_core import from_json, to_jsonable_python

from sayso_core.errors import (
    InvalidInputError,
    SaysoError,
    TooManyRequestsError,
    UnavailableError,
    error_for_http_status,
)
from sayso_core.settings import LOOPBACK
from sayso_gateway.jobs.schemas import Job, JobResult, Progress
from sayso_gateway.wire import MAX_PAGE

Model = TypeVar("Model", bound=BaseModel)
Reply = TypeVar("Reply")
OnProgress = Callable[[Progress], None]

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 30


class Transport:
    def __init__(self, url: str, token: str, on_progress: OnProgress | None) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https"):
            raise InvalidInputError(f"{url!r} is not a URL such as https://sayso.example.com.")
        self._url = url
        self._on_progress = on_progress or (lambda _: None)
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/v1",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(300, connect=10),
            verify=address.scheme == "https",  # loading the certificates takes 90 ms
            # A proxy named in the environment must not see what is meant for this machine.
            trust_env=address.host not in LOOPBACK,
        )

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, path: str, **options: Any) -> bytes:
        with self._stream(method, path, **options) as response:
            return response.read()

    def call(self, reply: type[Model], method: str, path: str, **options: Any) -> Model:
        return reply.model_validate_json(self.send(method, path, **options))

    def get(self, reply: type[Model], path: str, **query: object) -> Model:
        return self.call(reply, "GET", path, params=_given(query))

    def post(self, reply: type[Model], path: str, body: object = None) -> Model:
        return self.call(reply, "POST", path, json=body)

    def items(self, item: type[Model], path: str, **query: object) -> Iterator[Model]:
        """Every item of a paged list, fetched as it is needed."""
        query = _given(query) | {"limit": MAX_PAGE}
        while True:
            page = from_json(_patiently(partial(self.send, "GET", path, params=query)))
            yield from map(item.model_validate, page["items"])
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]

    def change(
        self, reply: type[Model], method: str, path: str, body: object, *, dry_run: bool = False
    ) -> Model:
        """Edit the taxonomy. The key makes it safe to send again if the answer is lost."""
        options = {
            "json": to_jsonable_python(body),
            "params": {"dry_run": dry_run},
            "headers": {"Idempotency-Key": os.urandom(16).hex()},
        }
        return _patiently(partial(self.call, reply, method, path, **options))

    def run(self, method: str, path: str, body: object = None) -> JobResult:
        """Start a job and wait for it. Ctrl-C cancels it; a brief outage does not."""
        job = self.call(Job, method, path, json=body)
        try:
            while not job.ended_at:
                if job.progress:
                    self._on_progress(job.progress)
                job = _patiently(partial(self.get, Job, f"/jobs/{job.id}", wait=POLL_SECONDS))
        except KeyboardInterrupt:
            with suppress(SaysoError):
                self.send("POST", f"/jobs/{job.id}/cancel", timeout=5)
            raise
        if job.error:
            raise error_for_http_status(job.error_status)(job.error)
        return job.result

    def download(self, path: str, destination: Path, **query: object) -> None:
        """Save a reply. The file is replaced only once all of it has arrived."""
        draft = destination.with_name(f".{destination.name}.{os.getpid()}.part")
        try:
            with self._stream("GET", path, params=query) as response, draft.open("wb") as file:
                file.writelines(response.iter_bytes())
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _stream(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._error(response)
                yield response
        except httpx.TransportError as error:
            raise UnavailableError(f"Sayso at {self._url} did not answer ({error}).") from error

    def _error(self, response: httpx.Response) -> SaysoError:
        status = response.status_code
        if response.headers.get("content-type") == "application/problem+json":
            wait = int(response.headers.get("retry-after", 0))
            detail = from_json(response.read())["detail"]
            return error_for_http_status(status)(detail, retry_after=wait)
        kind = UnavailableError if status in (502, 503, 504) else SaysoError
        return kind(f"{self._url} answered {status} {response.reason_phrase}.")


def _patiently(call: Callable[[], Reply]) -> Reply:
    """Repeat a call that is safe to repeat, through a restart or the end of a minute's limit."""
    deadline = time.monotonic() + OUTAGE_SECONDS
    while time.monotonic() < deadline:
        try:
            return call()
        except UnavailableError:
            time.sleep(POLL_SECONDS)
        except TooManyRequestsError as error:
            time.sleep(error.retry_after or POLL_SECONDS)
    return call()


def _given(query: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in query.items() if value is not None}
