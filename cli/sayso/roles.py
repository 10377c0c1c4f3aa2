"""The server roles. Each imports only its own packages, and only when it is served."""

import logging
import socket
import sys
import threading
from collections.abc import Collection
from importlib import import_module

from sayso_core.errors import InvalidInputError
from sayso_core.settings import settings

SERVICES = ("reducer", "clusterer", "feedback", "metric", "sct")
ROLES = ("gateway", *SERVICES, "worker")
TASK_MODULES = (
    "sayso_gateway.imports.tasks",
    "sayso_gateway.predictions.tasks",
    "sayso_gateway.exports.tasks",
    "sayso_gateway.evaluations.tasks",
    "sayso_gateway.archives.tasks",
    "sayso_gateway.erasure.tasks",
    "sayso_gateway.discovery.tasks",
    "sayso_gateway.guides.tasks",
    "sayso_metric.tasks",
    "sayso_sct.tasks",
    "sayso_reducer.tasks",
    "sayso_clusterer.tasks",
)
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
    from sayso_core.migrations import check_schema

    if "worker" in roles and len(roles) > 1:
        raise InvalidInputError("A worker needs a process of its own.")
    configure_logging()
    for field in ("redis_url", "service_token", *(f"{name}_address" for name in SERVICES)):
        settings().require(field)  # now, and not at the first request
    check_schema()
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
    try:
        if "gateway" in roles:
            _serve_gateway(host, port, fd)  # it drains on a signal, and then raises that again
        else:
            threading.Event().wait()
    except KeyboardInterrupt:
        pass
    finally:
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
