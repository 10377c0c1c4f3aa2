"""Analysts who label and clients who predict, in the background, and a record of every call."""

import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import httpx2 as httpx
import numpy as np

from sayso.client import ProjectClient
from tests.deploy.processes import wait_until
from tests.faults.stage import Stage, Team

NO_ANSWER = 599
ROUND = ("candidates", "label")


class Call(NamedTuple):
    kind: str
    due: float  # by time.monotonic()
    seconds: float  # from when it was due, so that time spent behind slow calls counts
    status: int
    detail: str
    retry_after: str | None

    @property
    def failed(self) -> bool:
        return self.status >= 400


class Label(NamedTuple):
    project: ProjectClient
    type: int
    verdict: bool
    text: str
    at: float


def percentile(calls: Sequence[Call], share: float, *kinds: str) -> float:
    """In milliseconds."""
    return 1000 * float(np.percentile([c.seconds for c in calls if c.kind in kinds], share))


@dataclass(frozen=True)
class Workplace:
    """A team with a model in production, and another project in which its analysts label."""

    team: Team
    live: ProjectClient
    desk: ProjectClient

    @classmethod
    def on(cls, stage: Stage) -> "Workplace":
        team = stage.new_team()
        live = stage.new_project(team, stage.scale.corpus)
        live.train()
        desk = stage.new_project(team, stage.scale.corpus, labelled=False)
        desk.update(multi_label=True)  # so that no analyst's label displaces another's
        return cls(team, live, desk)


class Traffic:
    def __init__(self, stage: Stage, workplaces: Sequence[Workplace]) -> None:
        self.calls: list[Call] = []
        self._scale, self.workplaces = stage.scale, workplaces
        self._truth = dict(stage.scale.corpus)
        self._acknowledged: list[Label] = []
        self._names = itertools.count()
        self._over = threading.Event()
        self._loops: list[Future] = []

    @contextmanager
    def running(self, think_seconds: float) -> Iterator["Traffic"]:
        """Each analyst takes about `think_seconds` over a round of ten candidates."""
        with ThreadPoolExecutor(self._scale.analysts + 1) as threads:
            self._loops.append(threads.submit(self._predict))
            for number in range(self._scale.analysts):
                self._loops.append(threads.submit(self._analyse, number, think_seconds))
            try:
                yield self
            finally:
                self.stop()
        self._check_loops()

    def stop(self) -> None:
        self._over.set()

    def since(self, moment: float) -> list[Call]:
        return [call for call in self.calls[:] if call.due >= moment]

    def await_success(self, *kinds: str) -> None:
        """Wait until a call of each kind, begun from now on, has succeeded."""
        now, wanted = time.monotonic(), set(kinds or ("predict", *ROUND))

        def seen() -> bool:
            self._check_loops()
            return wanted <= {call.kind for call in self.since(now) if not call.failed}

        wait_until(seen, f"calls to succeed: {wanted}")

    def lost_labels(self, since: float = 0) -> tuple[int, int]:
        """How many labels were acknowledged and cannot be read back, and of how many."""
        acknowledged = [label for label in self._acknowledged[:] if label.at >= since]
        stored = {
            (project, type_id, verdict): {each.text for each in project.labelled(type_id, verdict)}
            for project, type_id, verdict in {label[:3] for label in acknowledged}
        }
        return sum(label.text not in stored[label[:3]] for label in acknowledged), len(acknowledged)

    def _check_loops(self) -> None:
        for loop in self._loops:
            if loop.done():
                loop.result()

    def _predict(self) -> None:
        """At a steady rate, however slowly the answers come."""
        due, draw = time.monotonic(), random.Random(0)
        with ThreadPoolExecutor(64) as clients:
            while not self._over.wait(max(0, due - time.monotonic())):
                place, (text, _) = draw.choice(self.workplaces), draw.choice(self._scale.corpus)
                call = self._caller(place.team, place.live)
                clients.submit(call, "predict", "POST", "predict", due, json={"texts": [text]})
                due += 1 / self._scale.predictions_a_second
            clients.shutdown(cancel_futures=True)

    def _analyse(self, number: int, think_seconds: float) -> None:
        """Search, start a type, and judge its candidates until they are all wrong; then again."""
        place, draw = self.workplaces[number % len(self.workplaces)], random.Random(number)
        call = self._caller(place.team, place.desk)
        type_id = intent = None
        while not self._over.wait(think_seconds * draw.uniform(0.5, 1.5)):
            if type_id is None:
                text, intent = draw.choice(self._scale.corpus)
                hits = call("search", "GET", "search", params={"q": text, "limit": 1})
                if hits and hits["items"]:
                    accept = [hits["items"][0]["family"]]
                    new = {"name": f"{intent} {next(self._names)}", "accept": accept}
                    type_id = (call("type", "POST", "types", json=new) or {}).get("id")
            elif offered := call("candidates", "GET", f"types/{type_id}/candidates?limit=10"):
                verdicts = {
                    (each["family"], each["text"]): self._truth.get(each["text"]) == intent
                    for each in offered["items"]
                }
                body = {
                    "accept": [family for (family, _), yes in verdicts.items() if yes],
                    "reject": [family for (family, _), yes in verdicts.items() if not yes],
                }
                if verdicts and call("label", "POST", f"types/{type_id}/labels", json=body):
                    self._acknowledged += [
                        Label(place.desk, type_id, yes, text, time.monotonic())
                        for (_, text), yes in verdicts.items()
                    ]
                if not body["accept"]:
                    type_id = None

    def _caller(self, team: Team, project: ProjectClient) -> Callable[..., dict | None]:
        def call(kind: str, method: str, path: str, due: float = 0, **options) -> dict | None:
            made, reply = timed(
                team, kind, method, f"/projects/{project.id}/{path}", due, **options
            )
            self.calls.append(made)
            return reply

        return call


def timed(
    team: Team, kind: str, method: str, path: str, due: float = 0, **options
) -> tuple[Call, dict | None]:
    """Make a call, once. Its reply is None if it failed."""
    due = due or time.monotonic()
    try:
        reply = team.http.request(method, path, **options)
    except httpx.TransportError as error:
        return Call(kind, due, time.monotonic() - due, NO_ANSWER, repr(error), None), None
    seconds, detail = time.monotonic() - due, "" if reply.is_success else reply.text
    call = Call(kind, due, seconds, reply.status_code, detail, reply.headers.get("Retry-After"))
    return call, reply.json() if reply.is_success else None


def failures(calls: Sequence[Call], *, excused: str | None = None) -> Counter:
    """The failed calls by kind and cause, but for proper 503s that name `excused`."""
    return Counter(
        (call.kind, call.status, call.detail)
        for call in calls
        if call.failed and not (excused and is_outage_of(excused, call))
    )


def is_outage_of(name: str, call: Call) -> bool:
    return call.status == 503 and name in call.detail and (call.retry_after or "").isdecimal()
