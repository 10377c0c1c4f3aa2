"""20 teams and 50 analysts for 10 minutes: errors, latency, and the memory of Sayso's processes."""

from pathlib import Path

from benchmarks import corpora
from tests.faults.load import steady_load
from tests.faults.stage import Scale, stage_of

TEAMS = 20
SECONDS = 600
THINK_SECONDS = 5  # over ten candidates, which is faster than anybody reads


def run(data: Path) -> dict[str, float]:
    banking = corpora.read(data / "banking77/train.csv")
    scale = Scale(
        corpus=banking[::5],
        job_rows=100,
        large=banking[1::5],
        analysts=50,
        predictions_a_second=20,
        outage_seconds=0,
        skip_leases=False,
    )
    with stage_of(scale, {}) as stage:
        return steady_load(
            stage, teams=TEAMS, seconds=SECONDS, think_seconds=THINK_SECONDS, samples=10
        )
