"""One deployment, with TLS between its roles, watched by a real Prometheus."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import httpx2 as httpx
import psycopg
import pytest
import trustme
import yaml
from prometheus_client.parser import text_string_to_metric_families

from sayso import Client
from sayso.roles import ROLES, SERVICES
from sayso_core.errors import SaysoError
from tests.conftest import UTTERANCES
from tests.deploy.harness import deployment
from tests.deploy.processes import reserve_port, wait_until
from tests.deploy.programs import program

WORD = "zanzibarnacle"


@pytest.fixture(scope="module")
def sayso(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    certificate = authority.issue_cert(*SERVICES)
    authority.cert_pem.write_to_path(folder / "ca.crt")
    certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    certificate.private_key_pem.write_to_path(folder / "tls.key")
    with deployment(variables={"SAYSO_TLS_DIR": str(folder)}) as sayso:
        yield sayso


@pytest.fixture(scope="module")
def token(sayso):
    return sayso.token("support")


@pytest.fixture
def http(sayso, token):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=sayso.url, headers=headers, timeout=60, trust_env=False) as http:
        yield http


@pytest.fixture(scope="module")
def project(sayso, token, tmp_path_factory):
    """Clustered and trained, with the planted word in its utterances and labels."""
    path = tmp_path_factory.mktemp("calls") / f"{WORD}.csv"
    rows = [f"{text} {WORD},{label}_{WORD}" for label, all in UTTERANCES.items() for text in all]
    path.write_text("\n".join(["text,label", *rows]))
    with Client(sayso.url, token) as client:
        project = client.create_project(WORD)
        project.import_files(path)
        project.cluster()
        project.train()
        yield project


@pytest.fixture(scope="module")
def query(sayso, prometheus_folder):
    """Asks a Prometheus that runs our configuration, with what DNS would answer written in."""
    config = yaml.safe_load((prometheus_folder / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(prometheus_folder / name) for name in config["rule_files"]]
    [job] = config["scrape_configs"]
    [discovery] = job.pop("dns_sd_configs")
    job["static_configs"] = [
        {"targets": [process.address(discovery["port"])], "labels": {"__meta_dns_name": name}}
        for name in discovery["names"]
        for process in sayso.processes[name]
    ]
    (sayso.folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    with ExitStack() as held:
        address = f"127.0.0.1:{reserve_port(held)}"
        command = [program("prometheus"), f"--web.listen-address={address}", "--log.level=warn"]
        held.callback(held.enter_context(subprocess.Popen(command, cwd=sayso.folder)).kill)
        wait_until(lambda: status_of(address, "/-/ready") == 200, "Prometheus")

        def query(expression):
            reply = get(address, "/api/v1/query", query=expression).json()
            assert reply["status"] == "success", reply
            return [series["metric"] for series in reply["data"]["result"]]

        yield query


def get(address, path, **parameters):
    return httpx.get(f"http://{address}{path}", params=parameters, timeout=30, trust_env=False)


def status_of(address, path):
    with suppress(httpx.TransportError):
        return get(address, path).status_code


def families(process):
    return list(text_string_to_metric_families(get(process.metrics_address, "/metrics").text))


def samples(process, name):
    return [each for family in families(process) for each in family.samples if each.name == name]


def total(process, name, **labels):
    return sum(s.value for s in samples(process, name) if labels.items() <= s.labels.items())


def events(process, **fields):
    """Every line of a role's log is JSON."""
    lines = process.log().split("\n")[:-1]
    return [event for event in map(json.loads, lines) if fields.items() <= event.items()]


def logged(process, **fields):
    return wait_until(lambda: events(process, **fields), f"{process.name} to log {fields}", 60)[0]


@contextmanager
def locked(sayso, table):
    """Holds up whatever reads a table. It yields a function that waits until something does."""
    with psycopg.connect(sayso.superuser_url) as connection:
        connection.execute(f"LOCK TABLE {table}")
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
        yield lambda: wait_until(lambda: connection.execute(waiting).fetchone(), "a reader")


def test_every_role_has_probes_and_metrics_and_the_public_port_has_no_metrics(sayso, http):
    for process in sayso.roles:
        for path, status in {"/healthz": 200, "/readyz": 200, "/metrics": 200, "/": 404}.items():
            assert status_of(process.metrics_address, path) == status
    assert http.get("/metrics").status_code == 404


def test_one_id_follows_a_request_through_grpc_into_its_jobs(sayso, http, project):
    reply = http.post(
        f"/v1/projects/{project.id}/models", json={}, headers={"X-Request-ID": "crm-7f3a"}
    )
    assert (reply.status_code, reply.headers["x-request-id"]) == (202, "crm-7f3a")
    line = logged(sayso.process("gateway"), request_id="crm-7f3a")
    assert (line["route"], line["status"]) == ("/v1/projects/{project}/models", 202)
    logged(sayso.process("metric"), request_id="crm-7f3a", rpc="Metric/Train", code="OK")
    job = {"job": reply.json()["id"], "outcome": "succeeded"}
    logged(sayso.process("worker"), request_id="crm-7f3a", **job)


def test_an_id_is_passed_on_from_service_to_service(sayso, http, project):
    reply = http.post(f"/v1/projects/{project.id}/predict", json={"texts": ["my card"]})
    for role in ("gateway", "metric", "reducer"):
        logged(sayso.process(role), request_id=reply.headers["x-request-id"])


@pytest.mark.parametrize("offered", [b"", b"two words", b'"},{', b"x" * 129, "é".encode()])
def test_a_malformed_id_is_replaced(http, offered):
    reply = http.get("/v1/projects", headers={b"X-Request-ID": offered, b"Authorization": b""})
    assert reply.status_code == 401
    assert re.fullmatch("[0-9a-f]{32}", reply.headers["x-request-id"])


def test_no_path_or_method_makes_a_new_label(sayso, http):
    def labels_after_requests(numbers):
        for n in numbers:
            for path in (f"/{n}", f"/v1/{n}/%00%ff", f"/static/{n}.js", f"/v1/projects/x{n}"):
                for method in ("GET", "PUT", f"BREW{n}"):
                    http.request(method, f"{path}?q={n}", headers={"Host": f"host{n}"})
                    http.request(method, path, headers={"Authorization": f"Bearer {n}"})
        http.get("/healthz")  # by its answer, the last of those has been counted
        found = samples(sayso.process("gateway"), "sayso_http_requests_total")
        return {(s.labels["method"], s.labels["route"], s.labels["status"]) for s in found}

    labels = labels_after_requests([1])
    assert {("other", "unmatched", "404"), ("GET", "/v1/projects/{project}", "401")} <= labels
    assert labels_after_requests(range(2, 6)) == labels


def test_predictions_and_cache_hits_are_counted(sayso, project):
    def counts():
        gateway, metric = sayso.process("gateway"), sayso.process("metric")
        return [
            total(gateway, "sayso_predictions_total", outcome="in_scope"),
            total(gateway, "sayso_predictions_total", outcome="out_of_scope"),
            total(metric, "sayso_cache_lookups_total", result="hit"),
            total(metric, "sayso_rpc_calls_total", rpc="Metric/Predict", code="OK"),
        ]

    before = counts()
    project.predict([f"I lost my card {WORD}", "", " "])
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [1, 2, 1, 1]
    assert total(sayso.process("metric"), "sayso_cache_bytes") > 0


def test_no_log_or_metric_holds_a_word_of_an_utterance(sayso, http, project, write_csv):
    project.search(WORD)
    project.predict([WORD], explain=True)
    http.get(f"/v1/{WORD}?q={WORD}")
    http.post(f"/v1/projects/{project.id}/predict", json={"texts": WORD})
    with psycopg.connect(sayso.superuser_url, autocommit=True) as connection:
        connection.execute("""
            CREATE FUNCTION blab() RETURNS trigger LANGUAGE plpgsql AS
                $$ BEGIN RAISE EXCEPTION '%', NEW USING DETAIL = NEW::text; END $$;
            CREATE TRIGGER blab BEFORE INSERT ON utterances FOR EACH ROW EXECUTE FUNCTION blab();
            CREATE TRIGGER blab BEFORE INSERT ON types FOR EACH ROW EXECUTE FUNCTION blab()
        """)
        crash = http.post(f"/v1/projects/{project.id}/types", json={"name": WORD})
        with pytest.raises(SaysoError, match="internal error"):
            project.import_files(write_csv(["text"], [[f"my {WORD} is broken"]]))
        connection.execute("DROP FUNCTION blab CASCADE")

    assert crash.status_code == 500
    gateway, worker = sayso.process("gateway"), sayso.process("worker")
    for line in (
        logged(gateway, level="error", request_id=crash.headers["x-request-id"]),
        logged(worker, level="error"),
    ):
        assert line["exception"].endswith("psycopg.errors.RaiseException: P0001")
    assert total(worker, "sayso_internal_errors_total") == 1
    assert total(gateway, "sayso_jobs_recently_failed", kind="import") == 1
    assert WORD in sayso.process("postgres").log()  # so the errors did hold it
    for process in sayso.roles:
        assert WORD not in process.log() + get(process.metrics_address, "/metrics").text


def test_the_manual_lists_every_metric(sayso, project, manual):
    exported = {
        family.name + ("_total" if family.type == "counter" else "")
        for process in sayso.roles
        for family in families(process)
        if family.name.startswith("sayso_")
    }
    assert exported == set(re.findall(r"^\| `(sayso_\w+)` \|", manual, re.MULTILINE))


def selectors(expression):
    """The metrics that an expression names, each with its matchers."""
    bare = re.sub(r"\b(by|on) \([^)]*\)|\[\w+\]", "", expression)
    found = re.findall(r'\b[a-z_]\w*\b(?!\s*\()(?:{(?:"[^"]*"|[^}"])*})?', bare)
    return set(found) - {"and", "or"}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the process_* metrics")
def test_prometheus_has_all_that_the_rules_and_panels_name(
    sayso, http, project, query, alerts, panel_queries, request
):
    wait_until(lambda: {each["role"] for each in query("up == 1")} == set(ROLES), "every role")
    assert http.post("/v1/projects", json={"name": "x", "language": "klingon"}).status_code == 422
    sayso.process("feedback").kill()
    request.addfinalizer(sayso.process("feedback").start)
    refusal = http.get(f"/v1/projects/{project.id}/search?q=card")
    assert refusal.status_code == 503
    assert refusal.json()["detail"] == "The feedback service is unavailable."
    project.predict(["my card"])

    named = set().union(*map(selectors, [*alerts.values(), *panel_queries]))
    assert {"sayso_database_up", 'sayso_jobs{state="ready"}'} <= named
    for selector in named:
        wait_until(lambda s=selector: query(s), selector, 60)
    for expression, legend in panel_queries.items():
        found = wait_until(lambda e=expression: query(e), expression, 60)
        assert all(legend <= labels.keys() for labels in found), expression
    down = 'ALERTS{alertname="SaysoRoleDown", role="feedback"}'
    wait_until(lambda: query(down), "the alert to be pending", 60)


def test_sigterm_makes_a_worker_hand_its_job_back(sayso, http, project):
    gateway, worker = sayso.process("gateway"), sayso.process("worker")
    worker.terminate()
    http.post(f"/v1/projects/{project.id}/models", json={})
    assert total(gateway, "sayso_jobs", state="ready") == 1  # seen with no worker left
    with locked(sayso, "labels") as await_reader:
        worker.start(wait=False)
        await_reader()
        assert worker.terminate() == 0
        assert total(gateway, "sayso_jobs", kind="train-metric", state="ready") == 1
    worker.start()
    logged(worker, kind="train-metric", attempt=2, outcome="succeeded")
    assert total(worker, "sayso_job_retries_total", kind="train-metric") == 1


@pytest.mark.parametrize("role", ["feedback", "gateway"])
def test_sigterm_makes_a_role_not_ready_and_lets_its_request_finish(sayso, http, project, role):
    process = sayso.process(role)
    search = partial(http.get, f"/v1/projects/{project.id}/search?q=card")
    wait_until(lambda: search().is_success, "the gateway to find the service that was restarted")
    with ThreadPoolExecutor() as pool:
        with locked(sayso, "reductions") as await_reader:
            reply = pool.submit(search)
            await_reader()
            process.terminate(wait=False)
            wait_until(lambda: status_of(process.metrics_address, "/readyz") == 503, "not ready")
            assert status_of(process.metrics_address, "/healthz") == 200
        assert reply.result().status_code == 200
    assert process.await_exit() == 0
    assert not any("exception" in event for event in events(process)[-3:])
    process.start()
