"""Runs docker-compose.yml without Docker: each container becomes a process on loopback.

    with deployment(replicas={"metric": 2}) as sayso:
        client = Client(sayso.url, sayso.token("support"))
        sayso.process("metric", 1).kill()

Commands, variables and health checks are the file's. Only hosts and ports are changed. Nothing
starts a process again but the caller.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2 as httpx

from sayso.roles import ROLES
from sayso_core.settings import settings
from sayso_reducer.encoder.files import fetch_model
from tests.deploy.compose import compose_config, new_secrets
from tests.deploy.processes import Process, reserve_port, unprivileged
from tests.deploy.programs import program

GATEWAY, GRPC, METRICS, POSTGRES, REDIS = 8000, 50051, 9100, 5432, 6379
STORES = {"postgres": POSTGRES, "redis": REDIS}


@contextmanager
def deployment(
    replicas: Mapping[str, int] | None = None,
    variables: Mapping[str, str] | None = None,
    *,
    start: bool = True,
) -> Iterator["Deployment"]:
    """A new deployment, with one replica of each role that `replicas` does not name.

    `variables` are given to every role, over the file's. Without `start`, only the stores run,
    and the database is empty.
    """
    with ExitStack() as held:
        # For root, PostgreSQL's user could not enter pytest's own folders.
        folder = held.enter_context(tempfile.TemporaryDirectory(prefix="sayso-", dir="/tmp"))
        Path(folder).chmod(0o711)
        sayso = Deployment(Path(folder), held, replicas or {}, variables or {})
        held.callback(sayso.close)
        sayso.start_stores()
        if start:
            sayso.up()
        yield sayso


class Deployment:
    def __init__(
        self,
        folder: Path,
        held: ExitStack,
        replicas: Mapping[str, int],
        variables: Mapping[str, str],
    ) -> None:
        self.folder = folder
        self.secrets = new_secrets()
        self.services = compose_config(self.secrets)["services"]
        encoder = fetch_model(Path(settings().encoder_dir) if settings().encoder_dir else None)
        self._variables = {"SAYSO_ENCODER_DIR": str(encoder), **variables}  # the image sets it
        self._ports = {
            name: [
                {port: reserve_port(held) for port in _ports_of(name)}
                for _ in range(replicas.get(name, 1))
            ]
            for name in (*STORES, *ROLES)
        }
        self.processes = {
            "postgres": [self._postgres()],
            "redis": [self._redis()],
            **{
                role: [self._role(role, n) for n in range(len(self._ports[role]))] for role in ROLES
            },
        }

    def process(self, service: str, replica: int = 0) -> Process:
        return self.processes[service][replica]

    @property
    def roles(self) -> list[Process]:
        """Sayso's own processes."""
        return [process for role in ROLES for process in self.processes[role]]

    @property
    def url(self) -> str:
        """The first gateway's."""
        return f"http://{self.process('gateway').address(GATEWAY)}"

    @property
    def redis_url(self) -> str:
        return self.environment("worker")["SAYSO_REDIS_URL"]

    @property
    def superuser_url(self) -> str:
        """For looking behind row-level security."""
        address = self.process("postgres").address(POSTGRES)
        return f"postgresql://postgres:{self.secrets['POSTGRES_PASSWORD']}@{address}/sayso"

    def environment(self, service: str) -> dict[str, str]:
        """A service's variables, with each `host:port` that they name moved to loopback."""
        given = self.services[service].get("environment", {})
        moved = {name: self._on_loopback(value) for name, value in given.items()}
        return {"PATH": os.defpath} | moved | self._variables

    def run(self, service: str, *command: str, stdin: str = "") -> str:
        """As `docker compose run`: the service's command or another, with its variables."""
        arguments = _on_this_machine(list(command) or self.services[service]["command"])
        return _run(arguments, env=self.environment(service), input=stdin)

    def token(self, team: str, *options: str) -> str:
        """A new token, from `sayso token create`."""
        command = ["sayso", "token", "create", "--team", team, "--json", *options]
        return json.loads(self.run("gateway", *command))["token"]

    def start_stores(self) -> None:
        """Do what PostgreSQL's image does with an empty volume, and start Redis."""
        postgres, data = self.process("postgres"), self.folder / "postgres"
        password = self.folder / "password"
        password.write_text(postgres.environment["POSTGRES_PASSWORD"])
        data.mkdir(mode=0o700)
        for path, mode in ((data, 0o700), (password, 0o600)):
            path.chmod(mode)
            os.chown(path, unprivileged().get("user", -1), -1)
        options = ["--username=postgres", f"--pwfile={password}", "--auth=scram-sha-256"]
        initdb = [program("initdb"), *options, "--no-sync", data]
        _run(initdb, env=postgres.environment, **unprivileged())
        postgres.start()
        psql = [program("psql"), "--no-psqlrc", self.superuser_url.removesuffix("/sayso")]
        for volume in self.services["postgres"]["volumes"]:
            if volume["target"].startswith("/docker-entrypoint-initdb.d/"):
                _run([*psql, "--file", volume["source"]], env=postgres.environment)
        self.process("redis").start()

    def up(self) -> None:
        """Migrate, and start every role that is not running."""
        self.run("migrate")
        for process in self.roles:
            if not process.running:
                process.start(wait=False)
        for process in self.roles:
            process.await_ready()

    def is_healthy(self, role: str, replica: int = 0) -> bool:
        """Whether the file's own health check passes."""
        _, *check = self.services[role]["healthcheck"]["test"]
        address = self.process(role, replica).metrics_address
        moved = [part.replace(f"127.0.0.1:{METRICS}", address) for part in check]
        return subprocess.run(_on_this_machine(moved), capture_output=True).returncode == 0

    def close(self) -> None:
        for process in (*self.roles, self.process("redis")):
            process.kill()
        if (postgres := self.process("postgres")).running:
            postgres.terminate()  # killed, it would leave its shared memory behind

    def _role(self, role: str, replica: int) -> Process:
        ports = self._ports[role][replica]

        def listening(text: str) -> str:
            text = text.replace("0.0.0.0", "127.0.0.1")
            return re.sub(
                rf"\b({'|'.join(map(str, ports))})$", lambda m: str(ports[int(m[0])]), text
            )

        environment = self.environment(role)
        environment["SAYSO_METRICS_ADDRESS"] = listening(environment["SAYSO_METRICS_ADDRESS"])
        return Process(
            f"{role} {replica}",
            _on_this_machine([listening(part) for part in self.services[role]["command"]]),
            environment,
            self.folder / f"{role}-{replica}.log",
            lambda: _is_ready(environment["SAYSO_METRICS_ADDRESS"]),
            ports,
        )

    def _postgres(self) -> Process:
        own = ["-D", str(self.folder / "postgres"), "--listen_addresses=127.0.0.1"]
        process = self._store("postgres", *own, "--unix_socket_directories=")
        process.stop_signal = signal.SIGINT  # as its image says
        process.options = unprivileged()
        return process

    def _redis(self) -> Process:
        return self._store("redis", "--bind", "127.0.0.1", "--dir", str(self.folder))

    def _store(self, name: str, *arguments: str) -> Process:
        service, [ports] = self.services[name], self._ports[name]
        port = str(ports[STORES[name]])
        environment = {"PATH": os.defpath, "LC_ALL": "C"} | service["environment"]
        _, *check = [
            part.replace(str(STORES[name]), port) for part in service["healthcheck"]["test"]
        ]

        def is_healthy() -> bool:
            ran = subprocess.run(_on_this_machine(check), env=environment, capture_output=True)
            return ran.returncode == 0

        port_option = [f"--port={port}"] if name == "postgres" else ["--port", port]
        command = _on_this_machine([*service["command"], *arguments, *port_option])
        return Process(name, command, environment, self.folder / f"{name}.log", is_healthy, ports)

    def _on_loopback(self, value: str) -> str:
        def moved(match: re.Match[str]) -> str:
            port = int(match[2])
            addresses = ",".join(f"127.0.0.1:{ports[port]}" for ports in self._ports[match[1]])
            # Compose's DNS answers with every replica, and this is gRPC's way to list them.
            return f"ipv4:{addresses}" if port == GRPC else addresses

        return re.sub(rf"\b({'|'.join(self._ports)}):(\d+)\b", moved, value)


def _ports_of(service: str) -> list[int]:
    if service in STORES:
        return [STORES[service]]
    return [METRICS, *{"gateway": [GATEWAY], "worker": []}.get(service, [GRPC])]


def _is_ready(metrics_address: str) -> bool:
    with suppress(httpx.TransportError):
        url = f"http://{metrics_address}/readyz"
        return httpx.get(url, trust_env=False, verify=False).is_success  # it loads no certificates
    return False


def _on_this_machine(command: list[str]) -> list[str]:
    name, *arguments = command
    own = Path(sys.executable).with_name(name)
    return [str(own if name in ("sayso", "python") else program(name)), *arguments]


def _run(command: list, **options: object) -> str:
    ran = subprocess.run(command, cwd="/", capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout
