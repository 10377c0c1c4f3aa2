import io
import random
from datetime import timedelta

import pytest

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.errors import NotFoundError


@pytest.mark.parametrize("size", [0, 1, files.CHUNK_BYTES, 2 * files.CHUNK_BYTES + 5])
def test_a_file_comes_back_whole(scope, size):
    content, copy = random.Random(size).randbytes(size), io.BytesIO()
    with transaction(scope) as db:
        saved = files.save(db, "noise", io.BytesIO(content))
        files.load(db, files.find(db, saved.id), copy)
    assert copy.read() == content


def test_only_expired_files_are_deleted(scope):
    with transaction(scope) as db:
        expired, fresh, lasting = (
            files.save(db, "file", io.BytesIO(b"x"), lifetime=lifetime)
            for lifetime in (timedelta(seconds=-1), timedelta(hours=1), None)
        )
    with transaction(scope) as db:
        files.delete_expired(db)
    with transaction(scope) as db:
        assert [files.find(db, fresh.id), files.find(db, lasting.id)] == [fresh, lasting]
        with pytest.raises(NotFoundError, match="expire"):
            files.find(db, expired.id)
