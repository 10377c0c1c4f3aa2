"""A program that lets the word in its first argument into every kind of error that it can."""

import asyncio
import logging
import sys
import threading
import warnings

import psycopg
from pydantic import TypeAdapter

from sayso_core.monitoring import request_id
from sayso_core.monitoring.logs import configure_logging

word, database_url = sys.argv[1:]
configure_logging("worker")
ours, theirs = logging.getLogger("sayso_metric.tasks"), logging.getLogger("library")


def missing_key():
    return {}[word]


def invalid_input():
    TypeAdapter(int).validate_python(word)


def duplicate_row():
    with psycopg.connect(database_url) as connection:
        connection.execute("CREATE TEMP TABLE said (text text CONSTRAINT said_once UNIQUE)")
        connection.execute("INSERT INTO said VALUES (%s), (%s)", [word, word])


def chain_and_group():
    try:
        int(word)
    except ValueError as cause:
        cause.add_note(word)
        raise ExceptionGroup(word, [IndexError(word), OSError(2, "No such file", word)]) from cause


class Dying:
    def __del__(self):
        missing_key()


async def abandon_a_task():
    async def fail():
        missing_key()

    await asyncio.wait([asyncio.create_task(fail())])


with request_id.adopting("trace-1"):
    for fault in (missing_key, invalid_input, duplicate_row, chain_and_group):
        try:
            fault()
        except Exception as error:
            assert word in str(error)  # noqa: PT017
            ours.exception("It failed.")
            ours.warning("It failed: %s", error)
            theirs.exception(f"It failed: {error!r}", extra={"data": word})

warnings.warn(word, stacklevel=1)
Dying()
asyncio.run(abandon_a_task())
thread = threading.Thread(target=missing_key)
thread.start()
thread.join()
missing_key()
