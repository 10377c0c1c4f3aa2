import json
from pathlib import Path

import pytest

from sayso.local.home import Home
from sayso.roles import SERVICES

WORD = "zanzibarnacle"


@pytest.fixture
def careless(start_sayso, stack):
    def run(**variables):
        program = [Path(__file__).with_name("careless.py")]
        process = start_sayso(WORD, stack.database_url, program=program, **variables)
        return "".join(process.communicate(timeout=60))

    return run


def test_errors_are_logged_by_their_type_and_stack_and_quote_nobody(careless):
    log = careless()
    assert WORD not in log
    events = [json.loads(line) for line in log.splitlines()]
    assert {event["role"] for event in events} == {"worker"}
    assert [event.get("request_id") for event in events] == 12 * ["trace-1"] + 5 * [None]
    assert [event["message"] for event in events[1:12:3]] == [
        "It failed: KeyError",
        "It failed: pydantic_core._pydantic_core.ValidationError",
        "It failed: psycopg.errors.UniqueViolation: 23505 said said_once",
        "It failed: ExceptionGroup",
    ]
    for part in ("ValueError", "IndexError", "FileNotFoundError: No such file", "int(word)"):
        assert part in events[9]["exception"]
    assert events[12]["message"].startswith("UserWarning at")
    assert all("in missing_key" in event["exception"] for event in events[13:])


def test_the_text_format_shows_tracebacks_as_python_does(careless):
    """The suite's check of the local stack's log looks for this word."""
    log = careless(SAYSO_LOG_FORMAT="text")
    assert WORD not in log
    assert " error worker sayso_metric.tasks It failed. request_id=trace-1\nTraceback (most" in log


def test_the_local_stacks_log_is_not_filled_with_requests(http):
    request = http.get("/v1/projects").headers["x-request-id"]
    http.get("/v1/projects")  # by its answer, the first one's line would have been written
    assert request not in Home.open().log.read_text()


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("SAYSO_LOG_FORMAT", "xml", "must be json or text"),
        ("SAYSO_LOG_LEVEL", "loud", "must be info or warning or error"),
        ("SAYSO_METRICS_ADDRESS", "9100", "must be a host and a port"),
        ("SAYSO_METRICS_ADDRESS", "localhost:http", "must be a host and a port"),
        ("SAYSO_TLS_DIR", "absent", "needs absent/ca.crt"),
    ],
)
def test_a_bad_setting_is_named(start_sayso, name, value, complaint):
    required = ["REDIS_URL", "SERVICE_TOKEN", *(f"{each.upper()}_ADDRESS" for each in SERVICES)]
    variables = {f"SAYSO_{each}": "unused" for each in required} | {name: value}
    _, errors = start_sayso("serve", "worker", **variables).communicate(timeout=60)
    assert errors.startswith(f"sayso: {name} {complaint}")
