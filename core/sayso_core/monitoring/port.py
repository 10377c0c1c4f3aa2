"""A role's private port, for Prometheus and for probes. It speaks plain HTTP, as kubelet does."""

import logging
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from prometheus_client import MetricsHandler, disable_created_metrics

from sayso_core.errors import InvalidInputError

log = logging.getLogger(__name__)


@dataclass
class Probes:
    """What `/healthz` and `/readyz` ask. A role replaces these as it starts and stops."""

    alive: Callable[[], bool] = lambda: True
    ready: Callable[[], bool] = lambda: False


def open_port(address: str, probes: Probes) -> None:
    """Serve `/metrics` and the probes until the process ends.

    They have threads of their own, so a role whose threads are all busy still answers.
    """
    host, port = _host_and_port(address)
    disable_created_metrics()  # type: ignore[no-untyped-call]

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:  # noqa: N802
            match urlsplit(self.path).path:
                case "/metrics":
                    super().do_GET()
                case "/healthz":
                    self._answer(probes.alive())
                case "/readyz":
                    self._answer(probes.ready())
                case _:
                    self.send_error(HTTPStatus.NOT_FOUND)

        def _answer(self, passed: bool) -> None:
            self.send_response(HTTPStatus.OK if passed else HTTPStatus.SERVICE_UNAVAILABLE)
            self.end_headers()

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

        def handle_error(self, *_: object) -> None:
            if not isinstance(sys.exception(), ConnectionError):  # a probe that gave up waiting
                log.exception("The metrics port could not answer.")

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on {address}, the SAYSO_METRICS_ADDRESS: {error.strerror}."
        ) from error
    threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise InvalidInputError(
        f"SAYSO_METRICS_ADDRESS must be a host and a port, such as 0.0.0.0:9100, not {address!r}."
    )
