"""The stack's child processes, recorded so that anyone can stop them if the supervisor dies."""

import json
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from sayso.local.home import Home

RECORD = "processes.json"
GRACE_SECONDS = 10


@dataclass(frozen=True)
class Program:
    name: str
    command: list[str]
    options: dict[str, Any] = field(default_factory=dict)  # for subprocess.Popen
    stop_signal: signal.Signals = signal.SIGTERM
    stop_order: int = 0  # the stores go last, since the others write to them as they leave


class Children:
    """Starts programs and keeps the record, which also names their folder of sockets."""

    def __init__(self, home: Home, sockets: Path) -> None:
        self._home = home
        self._record: dict[str, Any] = {"sockets": str(sockets), "processes": {}}
        self._running: list[tuple[Program, subprocess.Popen[bytes]]] = []
        home.write(RECORD, json.dumps(self._record))

    def start(self, program: Program) -> None:
        process = subprocess.Popen(program.command, stdout=2, **program.options)
        self._running.append((program, process))
        self._record["processes"][program.name] = {
            "pid": process.pid,
            "created": psutil.Process(process.pid).create_time(),
            "signal": program.stop_signal,
            "order": program.stop_order,
        }
        self._home.write(RECORD, json.dumps(self._record))

    def take_dead(self) -> list[Program]:
        """The programs that have ended since the last call."""
        dead = [entry for entry in self._running if entry[1].poll() is not None]
        self._running = [entry for entry in self._running if entry not in dead]
        return [program for program, _ in dead]


def stop_recorded(home: Home) -> None:
    """Stop whatever the last supervisor started and is still alive."""
    path = home.private / RECORD
    if not path.exists():
        return
    record = json.loads(path.read_text())
    entries = record["processes"].values()
    for order in sorted({entry["order"] for entry in entries}):
        signalled = [_signal(entry) for entry in entries if entry["order"] == order]
        deadline = time.monotonic() + GRACE_SECONDS
        for process in filter(None, signalled):
            _await_end(process, deadline)
    shutil.rmtree(record["sockets"], ignore_errors=True)
    path.unlink()


def _signal(entry: dict[str, Any]) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(entry["pid"])
        # The id may since have gone to a stranger. Start times are derived from the clock, so
        # they can wobble a little.
        if abs(process.create_time() - entry["created"]) < 2:
            process.send_signal(entry["signal"])
            return process
    return None


def _await_end(process: psutil.Process, deadline: float) -> None:
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.005)
