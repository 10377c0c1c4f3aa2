"""A deployment to break: its teams, a view behind its API, and a way to stop a job on the spot."""

import csv
import itertools
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx2 as httpx
import psycopg
from psycopg import sql

from sayso import Client
from sayso.client import ProjectClient
from sayso_gateway.access.tokens import PREFIX, digest_of
from tests.deploy.harness import Deployment, deployment
from tests.deploy.processes import wait_until

Rows = Sequence[tuple[str, str]]  # texts and their labels

# A fault is at its worst when a job has written everything and committed nothing. This keeps a
# job there, with its heartbeat going, for as long as its team and kind are in `holds`.
HOLDING = """
    CREATE SCHEMA faults;
    CREATE TABLE faults.holds (team_id int, kind text, attempts int);
    CREATE FUNCTION faults.hold() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
    DECLARE team int := nullif(current_setting('sayso.team', true), '');
    BEGIN
        IF current_query() LIKE '%SET state = ''succeeded''%' THEN
            WHILE EXISTS (
                SELECT FROM public.jobs JOIN faults.holds USING (team_id, kind)
                WHERE team_id = team AND state = 'running' AND attempt <= attempts
            ) LOOP
                PERFORM set_config('application_name', 'held ' || team, true);
                PERFORM pg_sleep(0.1);
            END LOOP;
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER hold BEFORE UPDATE ON public.jobs EXECUTE FUNCTION faults.hold()
"""


@dataclass(frozen=True)
class Scale:
    """All that differs between the quick form of the suite and the full one."""

    corpus: Rows  # of the projects that the analysts and the clients use
    job_rows: int  # of that corpus, in each job that is killed
    large: Rows  # of each job in a backlog
    analysts: int
    predictions_a_second: float
    outage_seconds: float  # how long a fault lasts, at the least
    skip_leases: bool  # end a dead worker's lease at once, where waiting would prove nothing more


@dataclass(frozen=True)
class Team:
    id: int
    token: str
    client: Client
    http: httpx.Client
    projects: Iterator[int] = field(default_factory=itertools.count)  # twins' names must match


@contextmanager
def stage_of(scale: Scale, replicas: dict[str, int]) -> Iterator["Stage"]:
    with deployment(replicas) as sayso, ExitStack() as held:
        stage = Stage(sayso, scale, held)
        stage.sql(HOLDING)
        yield stage


class Stage:
    def __init__(self, sayso: Deployment, scale: Scale, held: ExitStack) -> None:
        self.sayso, self.scale = sayso, scale
        self._held = held
        self._numbers = itertools.count()

    def sql(self, query, *parameters: object) -> list[tuple]:
        with psycopg.connect(self.sayso.superuser_url, autocommit=True) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def new_team(self) -> Team:
        """Made in SQL, as the command would cost a second for each."""
        name = f"team {next(self._numbers)}"
        [(team,)] = self.sql("INSERT INTO teams (name) VALUES (%s) RETURNING id", name)
        url, token = self.sayso.url, self.new_token(team)
        headers = {"Authorization": f"Bearer {token}"}
        http = httpx.Client(
            base_url=f"{url}/v1", headers=headers, timeout=120, verify=False, trust_env=False
        )
        return Team(team, token, *map(self._held.enter_context, (Client(url, token), http)))

    def new_token(self, team: int) -> str:
        token = PREFIX + secrets.token_urlsafe(32)
        insert = "INSERT INTO tokens (team_id, name, digest, role) VALUES (%s, %s, %s, 'admin')"
        self.sql(insert, team, f"token {next(self._numbers)}", digest_of(token))
        return token

    def new_path(self, name: str) -> Path:
        folder = self.sayso.folder / f"files {next(self._numbers)}"
        folder.mkdir()
        return folder / name

    def csv_file(self, rows: Rows, *, labelled: bool = True) -> Path:
        path = self.new_path("calls.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            header = ("id", "text", "label" if labelled else "truth")
            csv.writer(file).writerows([header, *((f"u{n}", *row) for n, row in enumerate(rows))])
        return path

    def new_project(self, team: Team, rows: Rows = (), *, labelled: bool = True) -> ProjectClient:
        project = team.client.create_project(f"project {next(team.projects)}")
        if rows:
            project.import_files(self.csv_file(rows, labelled=labelled), id_column="id")
        return project

    def start_import(self, team: Team, project: ProjectClient, rows: Rows) -> int:
        """The job, without waiting for it."""
        path, content = f"/projects/{project.id}", self.csv_file(rows).read_bytes()
        upload = team.http.post(f"{path}/uploads", content=content).raise_for_status().json()
        started = team.http.post(f"{path}/imports", json={"uploads": [upload["id"]]})
        return started.raise_for_status().json()["id"]

    def ended(self, team: Team, job: int) -> dict:
        def view() -> dict | None:
            reply = team.http.get(f"/jobs/{job}", params={"wait": 5})
            return reply.json() if reply.is_success and reply.json()["ended_at"] else None

        return wait_until(view, f"job {job} to end")

    def hold(self, team: Team, kind: str, *, attempts: int = 1) -> None:
        """Keep the first attempts at the team's jobs of a kind from committing."""
        self.sql("INSERT INTO faults.holds VALUES (%s, %s, %s)", team.id, kind, attempts)

    def release(self) -> None:
        self.sql("DELETE FROM faults.holds")

    def is_held(self, team: Team) -> bool:
        query = "SELECT 1 FROM pg_stat_activity WHERE application_name = %s"
        return bool(self.sql(query, f"held {team.id}"))

    def await_held(self, team: Team) -> None:
        wait_until(lambda: self.is_held(team), "a job to be about to commit")

    def await_let_go(self, team: Team) -> None:
        wait_until(lambda: not self.is_held(team), "the job's transaction to end")

    def pass_leases(self) -> None:
        """Call when no running job has a live attempt."""
        if self.scale.skip_leases:
            self.sql("UPDATE jobs SET lease_until = now() WHERE state = 'running'")

    def row_counts(self, team: Team) -> dict[str, int]:
        """The team's rows in every table, so that a new table is checked without being named."""
        tables = self.sql(
            """
            SELECT table_name FROM information_schema.columns
            WHERE table_schema = 'public' AND column_name = 'team_id'
                AND table_name NOT IN ('audit_log', 'request_counts')  -- of calls, not results
            """
        )
        count = sql.SQL("SELECT {}, count(*) FROM {} WHERE team_id = {}")
        counts = (count.format(name, sql.Identifier(name), team.id) for (name,) in tables)
        return {name: rows for name, rows in self.sql(sql.SQL(" UNION ").join(counts)) if rows}

    @contextmanager
    def without_loading(self) -> Iterator[None]:
        """Lock away the stored models and rules: a prediction that needs to load them hangs."""
        with psycopg.connect(self.sayso.superuser_url) as connection:
            connection.execute("LOCK TABLE file_chunks, rule_sets")
            yield
