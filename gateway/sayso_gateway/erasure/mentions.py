"""A person's words and ids where people have copied them: in names, notes, rules and tests.

A type that was made from a cluster takes the cluster's name, and so does the summary of each
change to it. Only what could point to the person is replaced, and only if nobody else said it,
so the families of the other utterances stay as they are under the rules.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from psycopg.types.json import Jsonb
from pydantic import JsonValue
from pydantic_core import from_json

from sayso_core import masking
from sayso_core.database import Transaction
from sayso_core.masking.english import is_english
from sayso_core.project_tables import TABLES
from sayso_core.rules import RuleSet
from sayso_gateway.erasure.finding import Found
from sayso_gateway.erasure.phrases import Phrase, Phrases, words_of
from sayso_gateway.wire import MAX_NAME_LENGTH

# Anything shorter is as likely to be a type's honest name, a year or a count.
QUOTE_WORDS = 5
WORD_LETTERS = 3
NUMBER_DIGITS = 5


class Cell(NamedTuple):
    """One of the different values of a written column."""

    key: str
    value: JsonValue


def find_mentions(db: Transaction, found: Found) -> set[Phrase]:
    """What is this person's alone, and stands in a written column."""
    texts = {text for turn in found.turns for text in (turn.text, turn.speaker) if text}
    said = set(map(words_of, texts))
    quotes = {words for words in said if len(words) >= QUOTE_WORDS}
    ids = set(map(words_of, found.matched))
    candidates = Phrases({(word,) for words in said for word in words} | quotes | ids)
    mentioned = candidates.found_in(
        text for column in _written_columns() for cell in _cells(db, *column)
        for text in _strings(cell.value)
    )  # fmt: skip
    details = {word for text in texts for word in _personal_details(text)}
    telling = {
        phrase
        for phrase in mentioned
        if phrase in quotes
        or (len(phrase) > 1 and len("".join(phrase)) >= NUMBER_DIGITS)
        or any(_is_telling(word, details) for word in phrase)
    }
    with closing(_said_by_others(db, found)) as others:
        return telling - Phrases(telling).found_in(others)


def replace_mentions(db: Transaction, mentions: set[Phrase]) -> None:
    """Each becomes a word of its own, so names stay unique and grammars stay well formed."""
    if not mentions:
        return
    numbers = dict(zip(mentions, db.allocate_ids("erased_word", len(mentions)), strict=True))
    phrases = Phrases(mentions)

    def replace(text: str) -> str:
        return phrases.replace(text, lambda phrase: f"erased{numbers[phrase]}")

    for table, column in _written_columns():
        changed = {
            cell.key: {column: replaced}
            for cell in _cells(db, table, column)
            if (replaced := _with_strings(cell.value, replace)) != cell.value
        }
        if changed:
            db.execute(
                f"""
                UPDATE {table} SET {column} = (
                    jsonb_populate_record(NULL::{table}, %(changed)s -> {_key(column)})
                ).{column}
                WHERE project_id = %(project)s AND %(changed)s ? {_key(column)}
                """,
                changed=Jsonb(changed),
            )
    db.execute(
        """
        UPDATE types SET name = left(name, %(most)s)
        WHERE project_id = %(project)s AND length(name) > %(most)s
        """,
        most=MAX_NAME_LENGTH,
    )
    _renew_digests(db)


def _is_telling(word: str, details: set[str]) -> bool:
    if word.isdecimal():
        return len(word) >= NUMBER_DIGITS
    return len(word) >= WORD_LETTERS and (word in details or not is_english(word))


def _personal_details(text: str) -> set[str]:
    """Such as a name that is also an English word."""
    return set(words_of(text)) - set(words_of(masking.mask(text)))


def _said_by_others(db: Transaction, found: Found) -> Generator[str, None, None]:
    """The built-in rules, and all that the other utterances hold."""
    for (rules,) in db.execute(
        "SELECT rules FROM rule_sets WHERE project_id = %(project)s AND NOT edited"
    ).fetchall():
        yield from _strings(rules)
    with db.connection.cursor("others") as rows:
        rows.itersize = 10_000
        rows.execute(
            """
            SELECT concat_ws(' ', text, speaker, columns::text) FROM utterances
            WHERE project_id = %s AND id <> ALL(%b::int[])
            """,
            [db.scope.project, found.ids],
        )
        yield from (text for (text,) in rows)


def _renew_digests(db: Transaction) -> None:
    for version, rules in db.execute(
        "SELECT version, rules FROM rule_sets WHERE project_id = %(project)s AND edited"
    ).fetchall():
        db.execute(
            """
            UPDATE rule_sets SET digest = %(digest)s
            WHERE project_id = %(project)s AND version = %(version)s
            """,
            digest=RuleSet.model_validate(rules).digest,
            version=version,
        )


def _written_columns() -> list[tuple[str, str]]:
    return [(table.name, column) for table in TABLES for column in table.written.split()]


def _key(column: str) -> str:
    return f"md5({column}::text)"


def _cells(db: Transaction, table: str, column: str) -> Iterator[Cell]:
    rows = db.execute(
        f"""
        SELECT DISTINCT {_key(column)}, to_json({column})::text FROM {table}
        WHERE project_id = %(project)s AND {column} IS NOT NULL
        """
    )
    return (Cell(key, from_json(value)) for key, value in rows)


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _with_strings(value: JsonValue, change: Callable[[str], str]) -> JsonValue:
    if isinstance(value, dict):
        return {key: _with_strings(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_strings(part, change) for part in value]
    return change(value) if isinstance(value, str) else value
