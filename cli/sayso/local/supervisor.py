"""The process that runs the local stack. It prints `ready`, or why it could not start."""

import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from sayso.local import stores
from sayso.local.home import Home, Running
from sayso.local.locks import holding, is_held
from sayso.local.processes import GRACE_SECONDS, Children, Program, stop_recorded
from sayso.local.stack import READY
from sayso.roles import SERVICES
from sayso_core.errors import ConflictError, SaysoError, UnavailableError
from sayso_core.monitoring.logs import configure_logging
from sayso_core.settings import configure, settings, variable

WATCH_SECONDS = 0.5
MAX_RESTARTS, RESTART_SECONDS = 8, 45  # more than a job that crashes its worker can cause
START_SECONDS = 300  # PostgreSQL may have a crash to recover from

log = logging.getLogger("sayso.supervisor")


def supervise(port: int) -> None:
    home = Home.open()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with holding(home, "supervisor"):
        try:
            configure_logging("supervisor")
            children = _start(home, port)
            print(READY, flush=True)
            _watch(home, children)
        except SaysoError as error:
            print(*str(error).split(), flush=True)
        except Exception:
            log.exception("The supervisor failed.")
        finally:
            _stop(home)


def _start(home: Home, port: int) -> Children:
    address, listener = _listen(port)
    # Socket paths must stay under about 100 bytes, which a home's path may not.
    sockets = Path(tempfile.mkdtemp(prefix="sayso-", dir="/tmp"))
    children = Children(home, sockets)
    sockets.chmod(0o711)
    (sockets / "own").mkdir(mode=0o700)
    services = f"unix:{sockets / 'own/services'}"
    configure(
        service_token=secrets.token_urlsafe(32),
        tls_dir="",  # the services' socket is private
        drain_seconds=str(GRACE_SECONDS // 2),
        **{f"{s}_address": services for s in SERVICES},
    )
    _start_stores(home, children, sockets)

    sayso = [sys.executable, "-m", "sayso", "serve"]
    server = [*sayso, "gateway", *SERVICES, "--fd", str(listener), "--grpc", services]
    children.start(Program("server", server, {"pass_fds": [listener]}))
    portless = os.environ | {variable("metrics_address"): ""}  # the server has taken it
    children.start(Program("worker", [*sayso, "worker"], {"env": portless}))
    token = _local_token(home)
    _await(children, lambda: _answers(address))
    home.announce(
        Running(os.getpid(), f"http://{address[0]}:{address[1]}", token, settings().database_url)
    )
    return children


def _start_stores(home: Home, children: Children, sockets: Path) -> None:
    """Start the stores that no setting supplies, and migrate the database."""
    local = stores.Stores(home)
    own_database = not settings().database_url
    if not settings().redis_url:
        children.start(local.valkey(sockets))
        configure(redis_url=stores.redis_url(sockets))
    if own_database:
        children.start(local.postgres(sockets))
        configure(
            database_url=stores.database_url(sockets, stores.RESTRICTED_ROLE),
            owner_database_url=stores.database_url(sockets, stores.OWNER_ROLE),
        )
    from sayso_core.migrations import migrate  # imported while PostgreSQL starts

    def migrated() -> bool:
        try:
            migrate()
        except UnavailableError:
            if own_database:
                return False
            raise
        return True

    _await(children, migrated)
    configure(owner_database_url="")


def _watch(home: Home, children: Children) -> None:
    """Restart what dies, until no command is using the stack, as after a `kill -9` of the last."""
    restarts: deque[float] = deque(maxlen=MAX_RESTARTS)
    while True:
        time.sleep(WATCH_SECONDS)
        with holding(home, "gate", wait=False) as at_gate:
            if at_gate and not is_held(home, "users"):
                _stop(home)
        for program in children.take_dead():
            if len(restarts) == MAX_RESTARTS and time.monotonic() - restarts[0] < RESTART_SECONDS:
                log.error("The %s process keeps ending, so the stack is stopping.", program.name)
                return
            restarts.append(time.monotonic())
            log.warning("The %s process ended, and is being restarted.", program.name)
            children.start(program)


def _stop(home: Home) -> NoReturn:
    """End the stack, and then this process, which frees all of its locks at one moment."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    stop_recorded(home)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _listen(port: int) -> tuple[tuple[str, int], int]:
    """An address on loopback, and its descriptor. A restarted gateway inherits the same one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
        return listener.getsockname(), listener.detach()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise ConflictError(
            f"Cannot use port {port} ({reason}); choose another with --port."
        ) from error


def _local_token(home: Home) -> str:
    from sayso_core.database import close_pool
    from sayso_gateway.access.tokens import DEFAULT_TEAM, caller_of, create_token

    path = home.private / "token"
    if not (path.exists() and caller_of(path.read_text())):
        home.write(path.name, create_token(DEFAULT_TEAM, "local user"))
    close_pool()
    return path.read_text()


def _answers(address: tuple[str, int]) -> bool:
    with suppress(OSError), socket.create_connection(address, timeout=WATCH_SECONDS) as connection:
        connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        return b" 200 " in connection.recv(64)
    return False


def _await(children: Children, is_ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not is_ready():
        if dead := children.take_dead():
            raise UnavailableError(f"Its {dead[0].name} process ended at once.")
        if time.monotonic() > deadline:
            raise UnavailableError(f"It was not ready after {START_SECONDS} seconds.")
        time.sleep(0.01)


if __name__ == "__main__":
    # A person reads this log, to find out what went wrong.
    for field, default in {"log_format": "text", "log_level": "warning"}.items():
        configure(**{field: os.environ.get(variable(field)) or default})
    supervise(int(sys.argv[1]))
