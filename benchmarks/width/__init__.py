"""Every feature through the command, the client, REST and the pages, on seven inputs."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2 as httpx

from benchmarks.timing import milliseconds
from benchmarks.width import walk as steps
from benchmarks.width.inputs import Input, inputs
from benchmarks.width.reading import read_everything
from sayso.client import Client
from sayso.local.home import Running
from sayso.local.stack import local_stack

SLOWEST = 4


def run(data: Path) -> dict[str, float]:
    """A command is the client and a process's start, so only the smallest input takes both."""
    command = [sys.executable, "-m", "sayso", "--help"]
    helps = [milliseconds(lambda: subprocess.check_output(command)) / 1000 for _ in range(9)]
    results = {"sayso --help, s": statistics.median(helps)}
    given = inputs(data)
    with local_stack() as stack:
        _walk(stack, given["1,000 rows"], commands=False)  # compiles the kernels
        walks = {"1,000 rows, client": _walk(stack, given["1,000 rows"], commands=False)}
        walks |= {name: _walk(stack, each, commands=True) for name, each in given.items()}
    for name, seconds in walks.items():
        results |= {f"{name}: {feature}, s": value for feature, value in seconds.items()}
    return results


def _walk(stack: Running, given: Input, *, commands: bool) -> dict[str, float]:
    headers = {"Authorization": f"Bearer {stack.token}"}
    with (
        Client(stack.url, stack.token) as client,
        httpx.Client(base_url=stack.url, headers=headers, timeout=300, trust_env=False) as http,
        tempfile.TemporaryDirectory() as folder,
    ):
        walk = steps.Walk(client, given, Path(folder), commands)
        for stage in (steps.mine, steps.label, steps.teach, steps.model):
            stage(walk, walk.project)
        reads = read_everything(http, walk.project)
        for stage in (steps.hand_over, steps.change):
            stage(walk, walk.project)
    return walk.seconds | _summary(reads, "page") | _summary(reads, "GET")


def _summary(reads: dict[str, float], kind: str) -> dict[str, float]:
    own = {name: seconds for name, seconds in reads.items() if name.startswith(kind)}
    slowest = sorted(own, key=own.__getitem__, reverse=True)[:SLOWEST]
    median = {f"the median {kind} of {len(own)}": statistics.median(own.values())}
    return median | {name: own[name] for name in slowest}
