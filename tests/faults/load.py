"""Many teams at work with nothing broken, to see what time alone does."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.faults.stage import Stage
from tests.faults.traffic import Traffic, Workplace, percentile


def steady_load(
    stage: Stage, *, teams: int, seconds: float, think_seconds: float, samples: int
) -> dict[str, float]:
    """Beside the analysts and the clients, one team after another imports, trains and promotes.

    That happens, and memory is read, `samples` times.
    """
    with ThreadPoolExecutor(2) as threads:
        places = list(threads.map(Workplace.on, [stage] * teams))
    memory, step, rows = [], seconds / samples, stage.scale.job_rows
    with Traffic(stage, places).running(think_seconds) as traffic:
        began = time.monotonic()
        for sample, place in zip(range(1, samples + 1), itertools.cycle(places)):
            fresh = stage.scale.large[sample * rows :][:rows]
            place.live.import_files(stage.csv_file(fresh))
            place.live.promote(place.live.train().version)
            time.sleep(max(0, began + sample * step - time.monotonic()))
            memory.append({role.name: _megabytes(role.pid) for role in stage.sayso.roles})
        traffic.await_success()
    calls, (lost, labels) = traffic.calls, traffic.lost_labels()
    assert not lost, "acknowledged labels were lost"
    figures = {
        "calls": len(calls),
        "5xx, or no answer": sum(call.status >= 500 for call in calls),
        "4xx": sum(400 <= call.status < 500 for call in calls),
        f"acknowledged labels lost, of {labels:,}": lost,
    }
    for kind in sorted({call.kind for call in calls}):
        figures[f"{kind}, p95 ms"] = percentile(calls, 95, kind)
    for sample, sizes in enumerate(memory, 1):
        figures[f"MB of all roles after {sample * step:.0f} s"] = sum(sizes.values())
    for role, size in memory[-1].items():
        figures[f"MB that {role} grew in the second half"] = size - memory[samples // 2 - 1][role]
    return figures


def _megabytes(pid: int) -> int:
    return psutil.Process(pid).memory_info().rss >> 20
