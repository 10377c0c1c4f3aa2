"""The life of the local stack, each test with a home of its own."""

import json
import shlex
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import httpx2 as httpx
import psutil
import pytest

from sayso import Client
from sayso.local.home import Home
from sayso.local.locks import is_held


@pytest.fixture
def home(new_home):
    return Home(new_home())


@pytest.fixture
def start(start_sayso, home):
    return lambda *arguments, **variables: start_sayso(
        *arguments, SAYSO_HOME=home.path, **variables
    )


def finish(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return json.loads(output)


def come_up(start, home):
    """Starts `sayso up`, and returns it with the supervisor and all the processes below that."""
    command = start("up", "--port", 0)
    assert "is running at" in command.stdout.readline(), command.stderr.read()
    supervisor = psutil.Process(home.running().supervisor)
    return command, [supervisor, *supervisor.children(recursive=True)]


def alive(processes):
    states = {process.pid: process.info["status"] for process in psutil.process_iter(["status"])}
    return [p for p in processes if states.get(p.pid, "zombie") != "zombie"]


def role(processes, word):
    return next(p for p in alive(processes[1:]) if word in " ".join(p.cmdline()))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_stack_listens_on_loopback_only_and_ctrl_c_leaves_nothing(start, home):
    command, processes = come_up(start, home)
    listening = {
        connection.laddr.ip
        for process in alive(processes)
        for connection in process.net_connections("inet")
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {"127.0.0.1"}
    token = finish(start("token", "create", "--json"))["token"]
    with Client(home.running().url, token) as client:
        assert list(client.projects()) == []
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 0
    assert alive(processes) == []


def test_two_commands_share_one_first_start_and_the_last_stops_it(start, home, calls_csv):
    commands = [start("mine", calls_csv, "--json") for _ in range(2)]
    results = [finish(command) for command in commands]
    assert sorted(result["project"] for result in results) == [1, 2]
    assert not is_held(home, "supervisor")
    assert not (home.path / "postgres/postmaster.pid").exists()


def test_the_stack_stops_by_itself_when_its_command_is_killed(start, home):
    command, processes = come_up(start, home)
    command.kill()
    eventually(lambda: not alive(processes))


@pytest.mark.parametrize("victims", [slice(1), slice(None)], ids=["supervisor", "everything"])
def test_the_data_outlives_kill_9(start, home, calls_csv, victims):
    command, processes = come_up(start, home)
    finish(start("import", calls_csv, "--project", "calls", "--json"))
    command.kill()
    for process in alive(processes[victims]):
        process.kill()
    mined = finish(start("mine", "--project", "calls", "--json"))
    assert mined["reduction"]["utterances"] == 21
    assert alive(processes) == []


def test_a_process_that_dies_is_restarted(start, home, calls_csv):
    _, processes = come_up(start, home)
    for word in ("serve worker", "serve gateway", "valkey", "bin/postgres"):
        role(processes, word).kill()

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{home.running().url}/readyz", timeout=60, trust_env=False).is_success

    eventually(is_ready)
    assert finish(start("mine", calls_csv, "--json"))["rows"] == 21


def test_a_port_in_use_is_named_and_nothing_is_left_running(start, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        _, errors = start("up", "--port", port).communicate(timeout=120)
    assert f"Cannot use port {port}" in errors
    assert not (home.path / "postgres/postmaster.pid").exists()


def test_without_a_network_it_names_each_download_and_its_setting(start, tmp_path):
    with socket.socket() as closed:  # bound but not listening, so it refuses every connection
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        command = start(
            "projects",
            **dict.fromkeys(["HTTPS_PROXY", "https_proxy"], proxy),
            **dict.fromkeys(["NO_PROXY", "no_proxy", "SAYSO_ENCODER_DIR"], ""),
            **dict.fromkeys(["HOME", "XDG_CACHE_HOME"], tmp_path),
        )
        _, errors = command.communicate(timeout=120)
    assert command.returncode == 1
    for expected in ("PostgreSQL", "SAYSO_DATABASE_URL", "SAYSO_REDIS_URL", "SAYSO_ENCODER_DIR"):
        assert expected in errors
    assert "Traceback" not in errors


def test_the_demo_ends_with_a_call_that_works_and_a_link_that_signs_in(start, tmp_path):
    demo = start(program=[Path(__file__).parents[2] / "demo/run.py"])
    lines = map(str.strip, demo.stdout)
    _, url, *options = shlex.split(next(line for line in lines if line.startswith("curl")))
    link = next(line for line in lines if line.startswith("http"))
    headers = dict(header.split(": ") for header in options[1:4:2])
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as visitor:
        [answer] = visitor.post(url, headers=headers, content=options[-1]).json()["items"]
        assert (answer["label"], answer["out_of_scope"]) == ("Internet is down", False)
        assert visitor.get(link).raise_for_status().url.path == "/projects/1/overview"
    assert (tmp_path / "out/report.html").exists()
    demo.send_signal(signal.SIGINT)
    assert demo.wait(60) == 0
