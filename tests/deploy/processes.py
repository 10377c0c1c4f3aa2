"""One process of a deployment under test, and the ports that it is given."""

import os
import pwd
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

START_SECONDS = 180


def reserve_port(held: ExitStack) -> int:
    """A port on loopback that stays ours while its server is down, until `held` closes."""
    holder = held.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    if sys.platform != "linux":  # only Linux lets a server listen on a port that is merely bound
        holder.close()
    return port


def unprivileged() -> dict[str, Any]:
    """Options for `subprocess` that drop root."""
    if os.geteuid():
        return {}
    user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


def wait_until(condition: Callable[[], Any], what: str, seconds: float = START_SECONDS) -> Any:
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds for {what}.")
        time.sleep(0.05)
    return value


@dataclass
class Process:
    """It keeps its command, ports and log when it is started again."""

    name: str
    command: list[str]
    environment: dict[str, str]
    log_file: Path
    is_ready: Callable[[], bool]
    ports: dict[int, int] = field(default_factory=dict)
    """For each port in the container, its stand-in on loopback."""
    stop_signal: signal.Signals = signal.SIGTERM
    options: dict[str, Any] = field(default_factory=dict)  # for subprocess.Popen
    _child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def metrics_address(self) -> str:
        return self.environment["SAYSO_METRICS_ADDRESS"]

    def address(self, port: int) -> str:
        """Where the container's `port` is."""
        return f"127.0.0.1:{self.ports[port]}"

    def log(self) -> str:
        return self.log_file.read_text()

    def start(self, *, wait: bool = True) -> None:
        assert not self.running, f"{self.name} is running"
        with self.log_file.open("a") as log:
            self._child = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self.options,
            )
        if wait:
            self.await_ready()

    def await_ready(self) -> None:
        wait_until(lambda: not self.running or self.is_ready(), f"{self.name} to be ready")
        assert self.running, f"{self.name} ended:\n{self.log()}"

    def await_exit(self, seconds: float = START_SECONDS) -> int:
        return self._child.wait(seconds)

    def terminate(self, *, wait: bool = True) -> int | None:
        """Ask it to stop, as `docker stop` does. With `wait`, return its exit status."""
        self._child.send_signal(self.stop_signal)
        return self.await_exit() if wait else None

    def kill(self) -> None:
        """`kill -9` it and its children, as the end of a container does."""
        if not self.running:
            return
        self._child.send_signal(signal.SIGSTOP)  # or it could fork while they are listed
        children = psutil.Process(self.pid).children(recursive=True)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self._child.kill()
        self._child.wait()
        wait_until(lambda: all(map(_has_ended, children)), f"{self.name}'s children to end")

    def restart(self, *, wait: bool = True) -> None:
        """Stop it if it is running, and start it."""
        if self.running:
            self.terminate()
        self.start(wait=wait)


def _has_ended(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
