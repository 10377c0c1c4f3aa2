"""Archiving, restoring and erasing a person, at 100,000 clustered and labelled utterances."""

import tempfile
from pathlib import Path

from benchmarks import corpora
from benchmarks.timing import milliseconds
from sayso.client import Client
from sayso.local.stack import local_stack

UTTERANCES, UTTERANCES_A_PERSON, TYPES = 100_000, 10, 100


def run(data: Path) -> dict[str, float]:
    texts = [row.text for row in corpora.read(data / corpora.LARGE, UTTERANCES)]
    # The corpus has no labels, and what they say costs nothing here.
    rows = [(n // UTTERANCES_A_PERSON, text, f"type {n % TYPES}") for n, text in enumerate(texts)]
    with (
        local_stack() as stack,
        Client(stack.url, stack.token) as client,
        corpora.csv_file(["customer", "text", "label"], rows) as file,
        tempfile.TemporaryDirectory() as folder,
    ):
        project, archive = client.create_project("archived"), Path(folder, "project.sayso")
        steps = {
            "import, with families and vectors": lambda: project.import_files(file),
            "cluster": project.cluster,
            "archive, with the download": lambda: project.archive(archive),
            "restore, with the upload": lambda: client.restore_project("restored", archive),
            "erase a person: dry run": lambda: project.erase(7, column="customer", dry_run=True),
            "erase a person, and cluster the rest": lambda: project.erase(7, column="customer"),
            "delete the project": project.delete,
        }
        results = {f"{name}, s": milliseconds(step) / 1000 for name, step in steps.items()}
        client.project("restored").delete()
        return results | {"archive, MB": archive.stat().st_size / 1e6}
