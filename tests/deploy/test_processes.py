"""The Compose file's roles, each as a process of its own: used, stopped, upgraded and restored."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2 as httpx
import psycopg
import pytest

from deploy.image.rehearse import rehearse
from sayso import Client
from sayso.roles import ROLES, SERVICES
from sayso_core.revisions import revisions
from tests.deploy.compose import ROOT
from tests.deploy.harness import POSTGRES, deployment
from tests.deploy.manual import blocks, shell
from tests.deploy.processes import wait_until
from tests.deploy.programs import program

TEXTS = ["why is my bill so high", "the internet is down again", "what is the capital of Peru"]
LABELS = ("bill_too_high", "internet_down", "pay_bill")
NEXT_MIGRATION = """
from alembic import op

revision, down_revision = "9999", "{last}"

def upgrade():
    op.execute("CREATE TABLE seen AS SELECT count(*) FROM utterances")
"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    header, *rows = (ROOT / "demo/calls.csv").read_text().splitlines()
    path = tmp_path_factory.mktemp("sample") / "calls.csv"
    path.write_text("\n".join([header, *[row for row in rows if row.endswith(LABELS)][:150]]))
    return path


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Made as the docs say, short of handing them to Kubernetes."""
    folder = tmp_path_factory.mktemp("tls")
    [script] = blocks("kubernetes.md", "TLS between the roles")
    openssl = {"PATH": f"{program('openssl').parent}:{os.defpath}"}
    ran = shell(script.partition("kubectl")[0], cwd=folder, env=openssl)
    assert ran.returncode == 0, ran.stderr
    return folder


@pytest.fixture(scope="module")
def deployed(certificates):
    with deployment(variables={"SAYSO_TLS_DIR": str(certificates)}) as deployed:
        yield deployed


@pytest.fixture(scope="module")
def team(deployed, sample):
    """A team that has done the main job."""
    token = deployed.token("support")
    with Client(deployed.url, token) as client, httpx.Client(trust_env=False, timeout=60) as http:
        project = client.create_project("calls")
        rehearse(project, sample)
        http.base_url = f"{deployed.url}/v1/projects/{project.id}"
        http.headers["Authorization"] = f"Bearer {token}"
        yield SimpleNamespace(token=token, project=project, http=http)


def query(deployed, text, *parameters):
    with psycopg.connect(deployed.superuser_url) as connection:
        cursor = connection.execute(text, parameters)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def locked(deployed, table, mode="EXCLUSIVE"):
    """Yields a function that waits until a statement that holds some words is stuck on the lock."""
    stuck = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'relation' AND query ~ %s"
    with psycopg.connect(deployed.superuser_url) as connection:
        connection.execute(f"LOCK TABLE {table} IN {mode} MODE")
        yield lambda words: wait_until(lambda: query(deployed, stuck, words), words, 60)


def work_of(project):
    """What a team would miss: its labels, their history, and each model's answers."""
    return {
        "labels": {
            (each.name, verdict): list(project.labelled(each.id, verdict))
            for each in project.types()
            for verdict in (True, False)
        },
        "history": list(project.changes()),
        "production": project.predict(TEXTS),
        "predictions": [project.predict(TEXTS, version=m.version) for m in project.models()],
    }


def test_the_main_job_runs_on_separate_processes_over_tls(deployed, team, tmp_path):
    assert sum(cluster.utterances for cluster in team.project.clusters()) == 150
    assert [item.label for item in team.project.predict(TEXTS[:2]).items] == list(LABELS[:2])
    team.project.export(tmp_path / "labels.csv", format="csv")
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 151
    for role in ROLES:
        assert deployed.is_healthy(role)
        assert "Traceback" not in deployed.process(role).log()
    for service in SERVICES:
        assert f'"rpc": "{service.title()}/' in deployed.process(service).log()


def test_the_first_administrator_signs_in(deployed):
    command = blocks("compose.md", "Start")[0].partition("exec gateway ")[2].split()
    deployed.run("gateway", *command, stdin="a long enough password\n")
    with httpx.Client(base_url=deployed.url, trust_env=False) as browser:
        signed_in = browser.post(
            "/sign-in", json={"name": "admin", "password": "a long enough password"}
        )
        assert signed_in.status_code < 400, signed_in.text
        assert browser.get("/team").status_code == 200


def test_sigterm_lets_a_request_finish_in_the_gateway_and_in_a_service(deployed, team):
    stopping = [deployed.process("gateway"), deployed.process("metric")]
    with ThreadPoolExecutor() as thread:
        with locked(deployed, "jobs") as await_stuck:
            reply = thread.submit(team.http.post, "/models/1/evaluations")
            await_stuck("INSERT INTO jobs")
            for process in stopping:
                process.terminate(wait=False)
            wait_until(lambda: _refuses(deployed.url), "the gateway to stop listening")
            assert not deployed.is_healthy("gateway")
            assert not deployed.is_healthy("metric")
            assert not reply.done()
        assert reply.result().status_code == 202
    assert [process.await_exit() for process in stopping] == [0, 0]
    deployed.up()
    job = f"{deployed.url}/v1/jobs/{reply.result().json()['id']}"
    wait_until(lambda: team.http.get(job).json()["state"] == "succeeded", "its job to succeed")


def _refuses(url):
    try:
        httpx.get(f"{url}/healthz", trust_env=False, verify=False)
    except httpx.TransportError:
        return True
    return False


def test_sigterm_hands_a_running_job_back(deployed, team):
    worker, before = deployed.process("worker"), len(team.project.models())
    with ThreadPoolExecutor() as thread:
        with locked(deployed, "model_versions") as await_stuck:
            training = thread.submit(team.project.train)
            await_stuck("INSERT INTO model_versions")
            [(job,)] = query(deployed, "SELECT max(id) FROM jobs WHERE state = 'running'")
            assert worker.terminate() == 0
            standing = "SELECT state, attempt, losses FROM jobs WHERE id = %s"
            assert query(deployed, standing, job) == [("queued", 1, 0)]
        worker.start()
        training.result()
    assert query(deployed, standing, job) == [("succeeded", 2, 0)]
    assert len(team.project.models()) == before + 1


def test_old_replicas_serve_until_a_migration_commits_and_not_after(deployed, team, tmp_path):
    shutil.copytree(ROOT / "core/sayso_core", tmp_path / "sayso_core")
    migration = NEXT_MIGRATION.format(last=revisions()[-1])
    (tmp_path / "sayso_core/migrations/versions/9999_next.py").write_text(migration)
    release = {"PYTHONPATH": str(tmp_path)}
    forced = "SELECT relname FROM pg_class WHERE relforcerowsecurity ORDER BY 1"
    guarded, answers = query(deployed, forced), team.project.predict(TEXTS)

    def migrate(service, *options):
        command = [sys.executable, "-m", "sayso", "migrate", *options]
        variables = deployed.environment(service) | release
        return subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True)

    with locked(deployed, "alembic_version", "ACCESS SHARE"):  # as a job's transaction does
        migrating, waiting = migrate("migrate"), migrate("gateway", "--wait")
        assert "Waiting for a job" in migrating.stderr.readline()
        assert "not up to date" in waiting.stderr.readline()
        assert team.project.predict(TEXTS) == answers
    try:
        for process in (migrating, waiting):
            assert (process.communicate()[1], process.returncode) == ("", 0)
        refused = team.http.post("/types", json={"name": "too late"})
        assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
        assert not deployed.is_healthy("gateway")
        wait_until(lambda: not deployed.is_healthy("worker"), "the worker's next sweep", 60)
        assert query(deployed, "TABLE seen") == query(deployed, "SELECT count(*) FROM utterances")
        assert query(deployed, forced) == guarded

        for role in ("gateway", "reducer", "metric"):
            process = deployed.process(role)
            process.kill()
            process.environment |= release
            process.start()
            del process.environment["PYTHONPATH"]
        wait_until(lambda: team.http.post("/predict", json={"texts": TEXTS}).is_success, "a reply")
        assert team.project.predict(TEXTS) == answers
    finally:
        query(deployed, "DROP TABLE IF EXISTS seen")
        query(deployed, "UPDATE alembic_version SET version_num = %s", revisions()[-1])
        deployed.process("worker").await_ready()


def follow_the_docs(heading, deployed, folder):
    """Run the section's line for a server of one's own, with what the page says that it needs."""
    *in_containers, line = blocks("backup.md", heading)[0].splitlines()
    assert all(each.startswith(f"{line} ") for each in in_containers)
    passwords = folder / ".pgpass"
    passwords.write_text(
        f"*:*:*:sayso_backup:{deployed.secrets['BACKUP_PASSWORD']}\n"
        f"*:*:*:sayso_owner:{deployed.secrets['OWNER_PASSWORD']}\n"
    )
    passwords.chmod(0o600)
    variables = {
        "PATH": f"{program('psql').parent}:{os.defpath}",
        "HOME": str(folder),
        "PGHOST": "127.0.0.1",
        "PGPORT": str(deployed.process("postgres").ports[POSTGRES]),
    }
    return shell(f'"$ROOT"/{line}', cwd=folder, env=variables | {"ROOT": str(ROOT)})


def test_a_backup_restored_elsewhere_has_the_same_labels_and_predictions(
    deployed, team, sample, tmp_path
):
    with Client(deployed.url, other_token := deployed.token("sales")) as client:
        client.create_project("leads").import_files(sample)
    work = work_of(team.project)
    assert sum(map(len, work["labels"].values())) >= 150
    backup = follow_the_docs("Back up", deployed, tmp_path)
    assert (backup.returncode, backup.stderr) == (0, "")
    dump = tmp_path / "sayso.dump"
    assert dump.stat().st_mode & 0o077 == 0
    assert "still connected" in follow_the_docs("Restore", deployed, tmp_path).stderr

    with deployment(start=False) as new:
        new.run("migrate")
        new.token("made after the backup")
        whole = dump.read_bytes()
        for damaged in (b"", whole[: len(whole) // 2]):
            dump.write_bytes(damaged)
            assert follow_the_docs("Restore", new, tmp_path).returncode != 0
            assert query(new, "SELECT name FROM teams") == [("made after the backup",)]
        dump.write_bytes(whole)
        restore = follow_the_docs("Restore", new, tmp_path)
        assert (restore.returncode, restore.stderr) == (0, "")
        new.up()

        teams = "TABLE teams ORDER BY id"
        assert query(new, teams) == query(deployed, teams)
        with Client(new.url, team.token) as client:
            assert [each.name for each in client.projects()] == ["calls"]
            project = client.project("calls")
            assert work_of(project) == work
            assert project.train().version == len(work["predictions"]) + 1
        with Client(new.url, other_token) as client:
            assert len(list(client.project("leads").utterances())) == 150


def test_a_backup_that_fails_leaves_the_last_one(deployed, tmp_path):
    (tmp_path / "sayso.dump").write_text("the last one")
    query(deployed, "ALTER ROLE sayso_backup NOBYPASSRLS")
    try:
        failed = follow_the_docs("Back up", deployed, tmp_path)
    finally:
        query(deployed, "ALTER ROLE sayso_backup BYPASSRLS")
    assert (failed.returncode, "row-level security" in failed.stderr) == (1, True)
    assert [path.read_text() for path in tmp_path.glob("sayso.dump*")] == ["the last one"]
