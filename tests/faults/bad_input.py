"""Generated input for the file readers and the grammar parser. Each returns the faults it found."""

import gzip
import io
import tempfile
import traceback
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import get_args

from sayso.client import Client, ProjectClient
from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_core.rules import RuleSet
from sayso_gateway.exports.schemas import Format
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.utterances import Reading
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from tests.faults.damaging import damaged
from tests.faults.populating import CALLS, FLIGHTS

SENTENCE = (
    "pay $1,250.50 or twenty one euros and five cents on March 3rd 2025 or 03/04/25 at half past "
    "two pm, 14:30 or nine oh five, to 555-010-4477 extension 12, account 12345678, card "
    "4111 1111 1111 1111, jo at example dot com"
)


def sound_files(project: ProjectClient) -> dict[str, bytes]:
    """The project in every format that Sayso writes, and samples of those that it only reads."""
    files = {
        "calls.csv.gz": gzip.compress(CALLS.encode(), mtime=0),
        "calls.txt": b"Agent: Hello, how can I help?\nCustomer: I lost my card\n\n" * 3,
        "calls.json": b'[{"id": 1, "turns": [{"role": "user", "text": "my card is lost"}]}]',
        "tagged.jsonl": b"".join(FLIGHTS.read_bytes().splitlines(keepends=True)[:5]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for format in get_args(Format):
            project.export(path := Path(folder, f"export.{format}"), format=format)
            files[path.name] = path.read_bytes()
    return files


def faults_of_readers(files: dict[str, bytes], examples: int, seed: int = 0) -> list[str]:
    def read(name: str, content: bytes) -> None:
        for utterance in Reading(io.BytesIO(content), name, ImportOptions()):
            stored = [utterance.text, *(utterance.labels or ()), *utterance.columns.values()]
            assert b"\0" not in "".join(stored).encode()

    return list(_faults(read, files, examples, seed))


def faults_of_archives(
    client: Client, project: ProjectClient, examples: int, seed: int = 0
) -> list[str]:
    """Archives are read only by a worker, so these go through the whole stack."""
    with tempfile.TemporaryDirectory() as folder:
        project.archive(path := Path(folder, "project.sayso"))

        def restore(_: str, content: bytes) -> None:
            path.write_bytes(content)
            client.create_project(uuid.uuid4().hex).restore(path)

        return list(_faults(restore, {path.name: path.read_bytes()}, examples, seed))


def faults_of_grammars(examples: int, seed: int = 0) -> list[str]:
    """Each built-in grammar is damaged in turn, compiled with the one it builds on, and run."""
    grammars = {grammar.name: grammar for grammar in default_rules().grammars}

    def parse(name: str, content: bytes) -> None:
        own = grammars[name].model_copy(update={"source": content.decode(errors="replace")})
        used = {"number": grammars["number"], name: own}
        Analyzer(RuleSet(grammars=tuple(used.values()))).reduce(SENTENCE)

    sources = {name: grammar.source.encode() for name, grammar in grammars.items()}
    return list(_faults(parse, sources, examples, seed))


def _faults(
    use: Callable[[str, bytes], None], sound: dict[str, bytes], examples: int, seed: int
) -> Iterator[str]:
    """Damaged input must work, or be refused in words that can be stored and shown."""
    for name, content in sound.items():
        use(name, content)
        for number in range(examples):
            try:
                try:
                    use(name, damaged(content, Random(f"{seed} {name} {number}")))
                except (InvalidInputError, TooLargeError) as refusal:
                    assert b"\0" not in str(refusal).encode()  # noqa: PT017
            except Exception:
                yield f"{name}, seed {seed}, example {number}: {traceback.format_exc(limit=-3)}"
