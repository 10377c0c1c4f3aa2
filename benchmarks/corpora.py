"""Reading the public corpora, and putting rows into a project."""

import csv
import gzip
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sayso.client import Client, ProjectClient

LARGE = "large/utterances.csv.gz"

_numbers = itertools.count()


class Row(NamedTuple):
    text: str
    label: str


def read(path: Path, limit: int | None = None) -> list[Row]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        rows = itertools.islice(csv.DictReader(file), limit)
        return [Row(row["text"], row.get("label", "")) for row in rows]


@contextmanager
def csv_file(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(itertools.chain([header], rows))
        yield path


@contextmanager
def project_of(client: Client, rows: Iterable[Row], *, labelled: bool) -> Iterator[ProjectClient]:
    """A project that holds the rows, with utterance ids from 1, for the length of the block."""
    project = client.create_project(f"benchmark {next(_numbers)}")
    with csv_file(["text", "label" if labelled else "truth"], rows) as path:
        project.import_files(path)
    yield project
    project.delete()


def exported(project: ProjectClient) -> list[dict[str, str]]:
    """The rows of utterances.csv, for the project's current clustering."""
    with (
        tempfile.TemporaryDirectory() as folder,
        project.save_results(folder)[0].open(encoding="utf-8", newline="") as file,
    ):
        return list(csv.DictReader(file))


def families_of(project: ProjectClient) -> list[int]:
    """Each utterance's family, in input order."""
    project.cluster(method="lexical")
    return [int(row["family"]) for row in exported(project)]
