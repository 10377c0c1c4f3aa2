"""The fault suite in full: real leases, larger jobs, and 50 predictions a second throughout.

The scenarios are those of `make test`. One whose outcome is wrong raises an AssertionError.
"""

import gc
import sys
from pathlib import Path

from benchmarks import corpora
from tests.faults import bad_input
from tests.faults.fuzzing import Fuzzer
from tests.faults.populating import populate
from tests.faults.scenarios import SCENARIOS, company, play
from tests.faults.stage import Scale, Stage

CASES_AN_OPERATION = 10
DAMAGED_COPIES = 200
DAMAGED_ARCHIVES = 60


def run(data: Path) -> dict[str, float]:
    banking = corpora.read(data / "banking77/train.csv")
    scale = Scale(
        corpus=[row for start in range(20) for row in banking[start::20]],  # mixes the intents
        job_rows=500,
        large=[(row.text, "") for row in corpora.read(data / corpora.LARGE, 10_000)],
        analysts=5,
        predictions_a_second=50,
        outage_seconds=10,
        skip_leases=False,
    )
    figures = {}
    with company(scale) as (stage, traffic):
        gc.freeze()  # or this process's own pauses would count as the servers'
        for name in SCENARIOS:
            print(f"  {name}...", file=sys.stderr, flush=True)
            measured = play(name, stage, traffic)
            print(f"    {measured}", file=sys.stderr, flush=True)
            figures |= {f"{name}: {figure}": value for figure, value in measured.items()}
        traffic.stop()
        return figures | _bad_input(stage)


def _bad_input(stage: Stage) -> dict[str, float]:
    team = stage.new_team()
    project = populate(team.client)
    files = bad_input.sound_files(project)
    readers = bad_input.faults_of_readers(files, DAMAGED_COPIES, seed=1)
    archives = bad_input.faults_of_archives(team.client, project, DAMAGED_ARCHIVES, seed=1)
    grammars = bad_input.faults_of_grammars(DAMAGED_COPIES, seed=1)
    fuzzer = Fuzzer(
        stage.sayso.url,
        lambda: stage.new_token(team.id),
        project.id,
        examples=CASES_AN_OPERATION,
        seed=1,
    )
    found = fuzzer.run()
    print(*found.faults, *readers, *archives, *grammars, sep="\n", file=sys.stderr)
    return {
        "Schemathesis: operations": len(found.reached),
        "Schemathesis: operations that also gave a success": sum(found.reached.values()),
        f"Schemathesis: 5xx or hangs, in {found.statuses.total():,} calls": len(found.faults),
        f"Damaged files: crashes, in {DAMAGED_COPIES * len(files):,}": len(readers),
        f"Damaged archives: crashes, in {DAMAGED_ARCHIVES}": len(archives),
        f"Damaged grammars: crashes, in {DAMAGED_COPIES} of each built-in one": len(grammars),
    }
