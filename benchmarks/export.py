"""Exporting 100,000 labelled utterances in each format, against importing them."""

import os
import tempfile
import time
import tracemalloc
import zlib
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import psutil

from benchmarks import corpora
from sayso.client import Client
from sayso.local.stack import local_stack
from sayso_core.database import Scope, close_pool, transaction
from sayso_core.masking import mask
from sayso_core.settings import settings
from sayso_gateway.access.tokens import caller_of
from sayso_gateway.exports.schemas import FILE_NAMES, ExportRequest, Format
from sayso_gateway.exports.tasks import write_export

UTTERANCES, TYPES, WARM_UP = 100_000, 150, 1000


def run(data: Path) -> dict[str, float]:
    """The corpus has no labels, so each text gets one by its hash. Bots are masked, as by default.

    Both ways are timed as a client sees them, the upload and the download included.
    """
    rows = [
        corpora.Row(text, f"type_{zlib.crc32(text.lower().encode()) % TYPES}")
        for text, _ in corpora.read(data / corpora.LARGE, UTTERANCES)
    ]
    with (
        local_stack() as stack,
        Client(stack.url, stack.token) as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        with corpora.project_of(client, rows[:WARM_UP], labelled=True) as small:
            for format in get_args(Format):
                small.export(Path(folder, "warm"), format=format)

        project = client.create_project("export")
        with corpora.csv_file(["text", "label"], rows) as path:
            start = time.time()
            [imported] = project.import_files(path)
            importing = time.time() - start
        results = {
            "import, s": importing,
            "import, until the rows and labels are written, before the families, s": (
                imported.created_at.timestamp() - start
            ),
        }
        for format, name in FILE_NAMES.items():
            start = time.perf_counter()
            made = project.export(Path(folder, name), format=format)
            seconds = time.perf_counter() - start
            results[f"{format}: rows or examples"] = made.rows
            results[f"{format}: export, s"] = seconds
            results[f"{format}: export / import (must: 1 or less)"] = seconds / importing
        results |= _memory(stack.supervisor, stack.token, project.id)
        project.delete()
    return results


def _memory(supervisor: int, token: str, project: int) -> dict[str, float]:
    """The most that the export's own code holds at once, run here with the worker's settings."""
    worker = next(p for p in psutil.Process(supervisor).children() if "worker" in p.cmdline())
    results = {}
    with patch.dict(os.environ, SAYSO_DATABASE_URL=worker.environ()["SAYSO_DATABASE_URL"]):
        settings.cache_clear()
        scope = Scope(caller_of(token).team, project)
        mask("this is oyelaran")  # loads the word lists
        for format in FILE_NAMES:
            with tempfile.TemporaryFile() as output, transaction(scope, snapshot=True) as db:
                tracemalloc.start()
                write_export(db, ExportRequest(format=format), output, lambda rows, _: rows)
                results[f"{format}: most memory held, MB"] = (
                    tracemalloc.get_traced_memory()[1] / 1e6
                )
                tracemalloc.stop()
        close_pool()
    settings.cache_clear()
    return results
