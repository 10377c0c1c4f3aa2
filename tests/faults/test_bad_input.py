"""Generated requests, files and grammars get an answer, and never a crash or a hang."""

from functools import partial

import pytest

from sayso import Client
from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.access.tokens import create_token
from tests.faults import bad_input
from tests.faults.damaging import inflated
from tests.faults.fuzzing import Fuzzer
from tests.faults.populating import populate


@pytest.fixture(scope="module")
def everything(stack):
    with Client(stack.url, create_token("generated input")) as client:
        project = populate(client)
        yield project, bad_input.sound_files(project)


def test_damaged_files_are_read_or_refused(everything):
    assert not bad_input.faults_of_readers(everything[1], examples=40)


def test_damaged_archives_are_restored_or_refused(client, everything):
    assert not bad_input.faults_of_archives(client, everything[0], examples=15)


def test_damaged_grammars_are_run_or_refused():
    assert not bad_input.faults_of_grammars(examples=60)


def test_no_call_in_the_openapi_document_crashes_or_hangs(stack):
    """It has a team to itself, since it revokes the tokens and deletes the project."""
    new_token = partial(create_token, "generated calls")
    with Client(stack.url, new_token()) as client:
        project = populate(client)
    found = Fuzzer(stack.url, new_token, project.id, examples=3).run()
    assert not found.faults, "\n".join(found.faults)
    # Calls that all bounced off a 404 or a 422 would prove nothing.
    unreached = [operation for operation, reached in found.reached.items() if not reached]
    assert len(unreached) < len(found.reached) / 3, unreached


@pytest.mark.parametrize(("text", "cause"), [("a\\u0000b", "NUL"), ("a\\ud800b", "half of a")])
def test_a_file_with_text_that_cannot_be_stored_is_told_so(project, tmp_path, text, cause):
    (file := tmp_path / "calls.jsonl").write_text(f'{{"text": "hello"}}\n{{"text": "{text}"}}\n')
    with pytest.raises(InvalidInputError, match=cause):
        project.import_files(file)
    assert project.details().utterances == 0


def test_an_archive_that_unpacks_past_the_limit_is_told_so(project, everything, tmp_path):
    everything[0].archive(file := tmp_path / "project.sayso")
    file.write_bytes(inflated(file.read_bytes()))
    with pytest.raises(TooLargeError):
        project.restore(file)


def test_a_zip_that_unpacks_past_the_limit_is_told_so(project, everything, tmp_path):
    zips = {name: content for name, content in everything[1].items() if content.startswith(b"PK")}
    assert len(zips) >= 3
    for name, content in zips.items():
        (file := tmp_path / name).write_bytes(inflated(content))
        with pytest.raises(TooLargeError, match="unpacks"):
            project.import_files(file)
