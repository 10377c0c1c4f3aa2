"""The server roles. Each imports only its own packages, and only when it is served."""

import gc
import os
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from sayso_core.errors import InvalidInputError
from sayso_core.settings import settings

if TYPE_CHECKING:
    from sayso_core.monitoring.port import Probes

SERVICES = ("reducer", "clusterer", "feedback", "metric", "sct")
ROLES = ("gateway", *SERVICES, "worker")
TASK_MODULES = (
    "sayso_gateway.imports.tasks",
    "sayso_gateway.predictions.tasks",
    "sayso_gateway.exports.tasks",
    "sayso_gateway.evaluations.tasks",
    "sayso_gateway.archives.tasks",
    "sayso_gateway.guides.tasks",
    "sayso_metric.tasks",
    "sayso_sct.tasks",
    "sayso_reducer.tasks",
    "sayso_clusterer.tasks",
    "sayso_clusterer.discovery.tasks",
)
# The encoder retakes the GIL some fifty times a batch. At Python's default of 5 ms, one busy
# thread beside it made it fourteen times slower.
SWITCH_SECONDS = 0.0002
# At Python's default of 700, collecting takes half the time of a loop that fills large tables.
YOUNG_OBJECTS = 10_000
# Where roles share cores, someone is waiting for a request, and a job can take what is left.
WORKER_NICENESS = 10
# Callers may take a second to reconnect to a replica that has just come back. Until they have, the
# one that is told to stop is all that they have.
HANDOVER_SECONDS = 2


def serve(roles: Collection[str], *, host: str, port: int, fd: int | None, grpc: str) -> None:
    """Serve until SIGTERM or Ctrl-C. The gateway and the services can share a process."""
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")  # its C core logs by itself, and not in JSON
    from sayso_core.erasures import start_listening
    from sayso_core.migrations import check_schema
    from sayso_core.monitoring.logs import configure_logging
    from sayso_core.monitoring.port import Probes, open_port
    from sayso_core.rpc import tls

    if "worker" in roles and len(roles) > 1:
        raise InvalidInputError("A worker needs a process of its own.")
    configure_logging(next(role for role in ROLES if role in roles))
    for field in ("redis_url", "service_token", *(f"{name}_address" for name in SERVICES)):
        settings().require(field)  # now, and not at the first request
    if settings().tls_dir:
        tls.identity()
    probes = Probes()
    if settings().metrics_address:
        open_port(settings().metrics_address, probes)
    check_schema()
    start_listening()
    sys.setswitchinterval(SWITCH_SECONDS)
    _use_own_services(roles)
    with suppress(KeyboardInterrupt):  # which is also what SIGTERM raises
        if "worker" in roles:
            _serve_worker(probes)
        else:
            _serve_requests(roles, probes, host, port, fd, grpc)


def _use_own_services(roles: Collection[str]) -> None:
    """This spares the local stack's predictions two calls, and keeps a worker's thousands of texts
    from holding up those of a deployment."""
    from sayso_core.rpc import stubs

    if "worker" in roles or "reducer" in roles:
        from sayso_reducer.servicer import Reducer

        stubs.reducer.use_own(Reducer())
    if "gateway" in roles and "metric" in roles:
        from sayso_metric.servicer import Metric

        stubs.metric.use_own(Metric())


def _serve_requests(
    roles: Collection[str], probes: "Probes", host: str, port: int, fd: int | None, grpc: str
) -> None:
    from sayso_core.rpc.server import start_server

    if "reducer" in roles:
        from sayso_reducer.loaded import warm_up

        if "gateway" in roles:
            threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
        else:
            warm_up()  # callers would send a cold replica its share of their predictions
    servicers = [import_module(f"sayso_{name}.servicer") for name in SERVICES if name in roles]
    if "gateway" not in roles:
        _begin_collecting()  # before any model is loaded, since an erasure must be able to free it
    if preloads := [module.preload for module in servicers if hasattr(module, "preload")]:
        from sayso_core.models.preloading import Replica

        # Services that share a process are the local stack's, which must start at once.
        Replica(preloads).start(load_production=len(roles) == 1)
    server = start_server(grpc, [module.add_to for module in servicers]) if servicers else None
    try:
        if "gateway" in roles:
            from sayso_gateway.server import Gateway

            gateway = Gateway(host, port, fd)
            probes.ready = gateway.ready
            _begin_collecting()
            gateway.listen()  # it drains on a signal, and then raises that again
        else:
            probes.ready = lambda: True
            threading.Event().wait()
    finally:
        probes.ready = lambda: False
        if server:
            if "gateway" not in roles:
                time.sleep(HANDOVER_SECONDS)
            server.stop(settings().drain_seconds).wait()


def _serve_worker(probes: "Probes") -> None:
    from sayso_core.jobs.worker import Worker
    from sayso_reducer.loaded import warm_up
    from sayso_reducer.sharing import WORKS

    os.nice(WORKER_NICENESS)  # on Linux it holds for this thread, and those that it starts
    warm = threading.Event()

    def load_encoder() -> None:
        warm_up()
        warm.set()

    warming = threading.Thread(target=load_encoder, name="warm-up", daemon=True)
    warming.start()
    modules = [import_module(name) for name in TASK_MODULES]
    tasks = {kind: task for module in modules for kind, task in module.TASKS.items()}
    worker = Worker(tasks, WORKS)
    probes.alive = lambda: worker.alive() and (warming.is_alive() or warm.is_set())
    probes.ready = lambda: worker.ready() and warm.is_set()
    _begin_collecting()
    worker.serve()


def _begin_collecting() -> None:
    """All but what start-up made: a full collection over every import would stall requests."""
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()
