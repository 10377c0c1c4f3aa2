"""`sayso mine` beside BERTopic, on BANKING77 and on 100,000 rows."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks import corpora
from benchmarks.peers import run_peer
from sayso.local.stack import local_stack
from sayso_clusterer.purity import purity

RUNS = 3
LARGE_ROWS = 100_000
WARMING_ROWS = 5000  # UMAP takes other code for fewer than 4,096


def run(data: Path) -> dict[str, float]:
    return _beside_bertopic(data / "banking77/train.csv") | _large(data / corpora.LARGE)


def _beside_bertopic(file: Path) -> dict[str, float]:
    """Downloads and compilation are done first. Each of Sayso's runs is a new project."""
    mining_seconds(file)
    cold = statistics.median(mining_seconds(file) for _ in range(RUNS))
    with local_stack():
        mining_seconds(file)
        warm = statistics.median(mining_seconds(file) for _ in range(RUNS))

    # The first fit compiles UMAP's kernels, so the second is the peer at its best.
    _, fit = run_peer("bertopic_fit.py", file, file)
    start = time.perf_counter()
    run_peer("bertopic_fit.py", file)
    peer_cold = time.perf_counter() - start
    labels = [row.label for row in corpora.read(file)]
    return {
        "stack up: sayso mine, seconds": warm,
        "stack up: BERTopic's second fit in one process, seconds": fit["seconds"],
        "stack up: ratio": fit["seconds"] / warm,
        "stopped: sayso mine, seconds": cold,
        "stopped: BERTopic's whole process, seconds": peer_cold,
        "stopped: ratio": peer_cold / cold,
        "BERTopic's geometric mean": 100
        * purity(fit["topics"], labels, np.ones(len(labels))).overall,
    }


def _large(corpus: Path) -> dict[str, float]:
    """BERTopic is fitted once, after a fit on a few of the rows has compiled its kernels."""
    rows = [[row.text] for row in corpora.read(corpus, LARGE_ROWS)]
    with (
        corpora.csv_file(["text"], rows) as file,
        corpora.csv_file(["text"], rows[:WARMING_ROWS]) as few,
    ):
        with local_stack() as stack:
            mining_seconds(few)
            seconds = mining_seconds(file)
            processes = psutil.Process(stack.supervisor).children(recursive=True)
            peak = max(map(peak_megabytes, processes))
        _, fit = run_peer("bertopic_fit.py", few, file)
    return {
        "100,000 rows: sayso mine, seconds": seconds,
        "100,000 rows: BERTopic's second fit in one process, seconds": fit["seconds"],
        "100,000 rows: ratio": fit["seconds"] / seconds,
        "100,000 rows: Sayso's largest process's peak, MB": peak,
    }


def mining_seconds(file: Path, *options: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        command = [sys.executable, "-m", "sayso", "mine", file, "--out", out, *options]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start


def peak_megabytes(process: psutil.Process) -> float:
    """The high-water mark of resident memory, which only Linux keeps."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
