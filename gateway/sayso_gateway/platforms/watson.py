"""Watson Assistant: the CSV file of intents, and a workspace or dialog skill in JSON."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import IO

from pydantic import Field

from sayso_core.annotations import Span
from sayso_core.errors import InvalidInputError
from sayso_gateway.exports.spreadsheet import as_text, from_text
from sayso_gateway.imports.reading.header import is_figure
from sayso_gateway.imports.reading.speakers import side_of
from sayso_gateway.imports.reading.table import BLANK, Row, Table, distinct_names, is_blank
from sayso_gateway.platforms.bot import Bot, Intent, Outline, Phrase, Platform, one_line
from sayso_gateway.platforms.documents import ITEMS_A_WRITE, IntentName, Shape, read_json

WORKSPACE_KEYS = re.compile(
    r'"(?:dialog_nodes|counterexamples)"\s*:\s*\[|"examples"\s*:\s*\[\s*\{\s*"(?:text|created)"'
)
INTENT_KEY = re.compile(r'"(?:intents|dialog_nodes)"\s*:\s*\[')

# Watson also takes a digit first, but a column of numbers would not be known for one of intents.
_NAME = re.compile(r"(?!sys-)[^\W\d][\w.-]{0,127}")
_OWN_LINE = re.compile(rf'"(?:[^"]|"")++",{_NAME.pattern}\s*')
_HEADERS = (["example", "intent"], ["text", "intent"], ["utterance", "intent"])


class _Mention(Shape):
    entity: str
    location: tuple[int, int]


class _Example(Shape):
    text: str
    mentions: list[_Mention] = Field(default_factory=list)


class _Intent(Shape):
    intent: IntentName
    description: str | None = None
    examples: list[_Example] = Field(default_factory=list)


class _Skill(Shape):
    language: str = ""
    intents: list[_Intent] = Field(default_factory=list)
    counterexamples: list[_Example] = Field(default_factory=list)


class _Workspace(_Skill):
    workspace: _Skill | None = None  # newer exports wrap it


def read_workspace(text: str, bot: Bot) -> None:
    outer = read_json(text, _Workspace)
    skill = outer.workspace or outer
    language = skill.language or outer.language
    for intent in skill.intents:
        bot.declare(intent.intent, intent.description)
        for example in intent.examples:
            bot.add(_phrase(example), intent.intent, language)
    for example in skill.counterexamples:
        bot.add(_phrase(example), None, language)


def _phrase(example: _Example) -> Phrase:
    spans: list[Span] = []
    for span in sorted(Span(*mention.location, mention.entity) for mention in example.mentions):
        if (spans[-1].end if spans else 0) <= span.start < span.end <= len(example.text):
            spans.append(span)
    return Phrase(example.text, spans)


def is_own_file(lines: list[str]) -> bool:
    """Sayso quotes every example and no intent, which other writers of CSV do not."""
    return bool(lines) and all(map(_OWN_LINE.fullmatch, lines))


def is_intents_table(table: Table) -> bool:
    """Nothing marks Watson's file. But it has no header, and each intent's examples are together,
    which a log's channels, speakers and callers are not."""
    if table.names != distinct_names(["", ""]):
        return False
    names = [cells[1].strip() for _, cells in table.rows if not is_blank(cells)]
    runs = [name for name, _ in groupby(names)]
    return (
        1 < len(set(runs)) == len(runs) < len(names)
        and all(_NAME.fullmatch(name) and not is_figure(name) for name in runs)
        and not all(map(side_of, runs))
    )


def read_rows(rows: Iterator[Row], bot: Bot) -> None:
    for number, cells in rows:
        if is_blank(cells):
            bot.skipped[BLANK] += 1
        elif len(cells) < 2 or not cells[1].strip() or not is_blank(cells[2:]):
            raise InvalidInputError(
                f"Row {number:,} is not an example and its intent, as Watson's rows are. Mend it "
                "or, if this is no file of intents, import it with --format table."
            )
        elif bot.examples or [cell.strip().lower() for cell in cells] not in _HEADERS:
            bot.declare(intent := cells[1].strip())
            bot.add(Phrase(from_text(cells[0])), intent)


def _write(output: IO[bytes], _: Outline, intents: Iterable[Intent]) -> None:
    for intent in intents:
        while batch := list(islice(intent.phrases, ITEMS_A_WRITE)):
            output.write(b"".join(line(phrase.text, intent.name) for phrase in batch))


def line(text: str, intent: str) -> bytes:
    example = as_text(text).replace('"', '""')
    return f'"{example}",{intent}\r\n'.encode()


PLATFORM = Platform(
    _write,
    legal_name=_NAME,
    fit=one_line,
    is_spreadsheet=True,
    max_text=1024,
    max_examples=25_000,
    max_bytes=10_000_000,
    size_of=lambda text, intent: len(line(text, intent)),
)
