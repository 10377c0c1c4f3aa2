"""The server roles. Each imports only its own packages, and only when it is served."""

import logging
import signal
import socket
import sys
import threading
from collections.abc import Collection
from importlib import import_module

from sayso_core.errors import InvalidInputError

SERVICES = ("reducer", "clusterer", "feedback")
ROLES = ("gateway", *SERVICES, "worker")
TASK_MODULES = ("sayso_gateway.imports.tasks", "sayso_reducer.tasks", "sayso_clusterer.tasks")
DRAIN_SECONDS = 5
# The encoder retakes the GIL some fifty times a batch. At Python's default of 5 ms, one busy
# thread beside it made it fourteen times slower.
SWITCH_SECONDS = 0.0002


def configure_logging() -> None:
    logging.basicConfig(
        level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    logging.getLogger("sayso_core").setLevel(logging.INFO)


def serve(roles: Collection[str], *, host: str, port: int, fd: int | None, grpc: str) -> None:
    """Serve until SIGTERM or Ctrl-C. The gateway and the services can share a process."""
    from sayso_core.database import NO_TEAM, transaction

    if "worker" in roles and len(roles) > 1:
        raise InvalidInputError("A worker needs a process of its own.")
    configure_logging()
    with transaction(NO_TEAM):
        pass  # refuses a missing URL or a privileged role now, and not at the first request
    sys.setswitchinterval(SWITCH_SECONDS)
    if "worker" in roles or "reducer" in roles:
        from sayso_reducer.loaded import warm_up

        threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
    if "worker" in roles:
        _serve_worker()
    else:
        _serve_requests(roles, host, port, fd, grpc)


def _serve_requests(
    roles: Collection[str], host: str, port: int, fd: int | None, grpc: str
) -> None:
    from sayso_core.rpc.server import start_server

    servicers = [import_module(f"sayso_{name}.servicer") for name in SERVICES if name in roles]
    server = start_server(grpc, [module.add_to for module in servicers]) if servicers else None
    # Uvicorn raises the signal again once it has drained, so this serves both branches.
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    if "gateway" in roles:
        _serve_gateway(host, port, fd)
    else:
        stopping.wait()
    if server:
        server.stop(DRAIN_SECONDS).wait()


def _serve_gateway(host: str, port: int, fd: int | None) -> None:
    import uvicorn

    from sayso_gateway.app import create_app

    # The access log would hold the words that users search for.
    config = uvicorn.Config(
        create_app(),
        host=host,
        port=port,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    uvicorn.Server(config).run(None if fd is None else [socket.socket(fileno=fd)])


def _serve_worker() -> None:
    from sayso_core.jobs.worker import Worker

    modules = [import_module(name) for name in TASK_MODULES]
    Worker({kind: task for module in modules for kind, task in module.TASKS.items()}).serve()
