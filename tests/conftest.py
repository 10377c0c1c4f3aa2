"""One real local stack serves the whole run, and each test gets a team of its own on it."""

import csv
import itertools
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2 as httpx
import psutil
import pytest

from sayso import Client
from sayso.local.home import Home
from sayso.local.stack import local_stack
from sayso_core.database import Scope, close_pool
from sayso_core.settings import configure, settings
from sayso_gateway.access.tokens import caller_of, create_token

UTTERANCES = {
    "lost_card": [
        "I lost my card",
        "uh I lost my card",
        "I lost my card",
        "my card has gone missing",
        "I cannot find my debit card anywhere",
        "I think I lost my credit card yesterday",
        "I need to report a lost card",
        "I have misplaced my bank card",
    ],
    "slow_internet": [
        "my internet is very slow",
        "the internet connection is slow tonight",
        "why is my broadband so slow",
        "internet speed is terrible",
        "my wifi speed keeps dropping",
        "downloads over my internet take for ever",
        "the broadband speed is much too slow",
    ],
    "thanks": ["thanks", "thank you", "thank you", "thanks a lot", "ok thank you", "many thanks"],
}

_teams = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def _own_settings():
    """The developer's settings must not point the tests at a real deployment."""
    for name in [n for n in os.environ if n.startswith("SAYSO_") and n != "SAYSO_ENCODER_DIR"]:
        del os.environ[name]
    settings.cache_clear()


@pytest.fixture(scope="session")
def new_home():
    """Makes empty homes. For root, PostgreSQL's user could not enter pytest's own folders."""
    with tempfile.TemporaryDirectory(prefix="sayso-tests-", dir="/tmp") as folder:
        Path(folder).chmod(0o711)
        numbers = itertools.count()
        yield lambda: Path(folder).resolve() / f"home {next(numbers)}"


@pytest.fixture(scope="session")
def stack(new_home):
    """The running stack. This process takes its servers' settings, to reach behind the gateway."""
    configure(home=str(new_home()))
    with local_stack() as running:
        children = psutil.Process(running.supervisor).children()
        worker = next(child for child in children if "worker" in child.cmdline())
        os.environ.update({k: v for k, v in worker.environ().items() if k.startswith("SAYSO_")})
        settings.cache_clear()
        yield running
        close_pool()
        assert "Traceback" not in Home.open().log.read_text()


@pytest.fixture
def new_token(stack):
    return lambda: create_token(f"team {next(_teams)}", "tester")


@pytest.fixture
def token(new_token):
    return new_token()


@pytest.fixture
def team(token):
    """The name of the test's team."""
    return caller_of(token).team_name


@pytest.fixture
def client(stack, token):
    with Client(stack.url, token) as client:
        yield client


@pytest.fixture
def http(stack, token):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=stack.url, headers=headers, timeout=60, trust_env=False) as http:
        yield http


@pytest.fixture
def project(client):
    return client.create_project("calls")


@pytest.fixture
def scope(project, token):
    return Scope(caller_of(token).team, project.id)


@pytest.fixture
def write_csv(tmp_path):
    numbers = itertools.count(1)

    def write(header, rows):
        path = tmp_path / f"calls{next(numbers)}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture
def utterances():
    return UTTERANCES


@pytest.fixture
def calls_csv(write_csv):
    """21 labelled utterances: two reasons for contact, and some thanks."""
    rows = [(text, label) for label, texts in UTTERANCES.items() for text in texts]
    return write_csv(["id", "text", "label"], [(f"u{n}", *row) for n, row in enumerate(rows)])


@pytest.fixture
def start_sayso(tmp_path):
    """Starts the `sayso` command with no settings but those given, and ends it with the test."""
    # A shell's background job ignores Ctrl-C, and the commands would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = []

    def start(*arguments, program=("-m", "sayso"), **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SAYSO_")}
        inherited["SAYSO_ENCODER_DIR"] = settings().encoder_dir
        process = subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            env=inherited | {name: str(value) for name, value in variables.items()},
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.returncode is None:
            process.terminate()
        with process:
            pass


@pytest.fixture
def sayso(start_sayso, stack, token):
    """Runs the `sayso` command against the shared stack, as this test's team."""

    def run(*arguments, status=0):
        process = start_sayso(*arguments, SAYSO_URL=stack.url, SAYSO_TOKEN=token)
        output, errors = process.communicate(timeout=120)
        assert process.returncode == status, errors
        return errors if status else output

    return run
