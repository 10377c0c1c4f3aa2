"""The gateway's HTTP server, and how it stops."""

import asyncio
import socket

import uvicorn
from prometheus_client import REGISTRY

from sayso_core.errors import UnavailableError
from sayso_core.jobs.metrics import QueueCollector
from sayso_core.settings import settings
from sayso_gateway import health
from sayso_gateway.app import create_app
from sayso_gateway.jobs import endings
from sayso_gateway.observing import Observed

# After SIGTERM it serves on for this long, not ready, and tells clients to close their connections.
LAME_DUCK_SECONDS = 2


class Gateway(uvicorn.Server):
    def __init__(self, host: str, port: int, fd: int | None) -> None:
        self._fd = fd
        self._app = create_app()
        super().__init__(
            uvicorn.Config(
                Observed(self._app),
                host=host,
                port=port,
                log_config=None,
                access_log=False,  # its paths would hold the words that users search for
                # Longer than clients and load balancers keep one, so that they close it first.
                timeout_keep_alive=120,
                # A socket that was handed down outlives this process, and refuses nobody.
                timeout_lame_duck=LAME_DUCK_SECONDS if fd is None else 0,
                timeout_graceful_shutdown=settings().drain_seconds,
            )
        )

    def listen(self) -> None:
        REGISTRY.register(QueueCollector())  # so that the queue is seen when no worker is left
        self.run(None if self._fd is None else [socket.socket(fileno=self._fd)])

    def ready(self) -> bool:
        try:
            health.check_ready(self._app)
        except UnavailableError:
            return False
        return self.started

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.stopping = True
        doors_closed = self.config.timeout_lame_duck + 0.5
        # A wait for a job may be longer than a gateway drains.
        asyncio.get_running_loop().call_later(doors_closed, endings.end_waits)
        await super().shutdown(sockets)
