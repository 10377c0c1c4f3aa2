"""Dialogflow CX: the CSV file of intents, and an agent exported as a JSON package."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from pydantic import Field

from sayso_core.errors import InvalidInputError
from sayso_gateway.exports.spreadsheet import as_text, csv_bytes, from_text
from sayso_gateway.imports.reading.names import fold
from sayso_gateway.imports.reading.table import BLANK, Row, is_blank
from sayso_gateway.platforms.bot import (
    Bot,
    Intent,
    Outline,
    Platform,
    joined,
    one_line,
    without_markup,
)
from sayso_gateway.platforms.dialogflow_es import language_code, parameter_role
from sayso_gateway.platforms.documents import ITEMS_A_WRITE, IntentName, Shape
from sayso_gateway.platforms.package import Package

HEADER = ["Intent Display Name", "Language", "Phrase"]
NONE_INTENT = "Default Negative Intent"
PHRASES_FILE = re.compile(r"((?:.*/)?intents/([^/]+))/trainingPhrases/([^/]+)\.json")

_MARKUP = re.compile(r"\((?P<text>[^()]++)\)\[(?P<entity>[^\[\],]++),(?P<parameter>[^\[\]]++)\]")


class _Parameter(Shape):
    id: str
    entity_type: str = ""


class _Intent(Shape):
    display_name: IntentName
    description: str = ""
    is_fallback: bool = False
    parameters: list[_Parameter] = Field(default_factory=list)


class _Part(Shape):
    text: str = ""
    parameter_id: str = ""


class _Phrase(Shape):
    parts: list[_Part]


class _Phrases(Shape):
    training_phrases: list[_Phrase] = Field(default_factory=list)


def is_header(cells: list[str]) -> bool:
    return set(map(fold, cells)) >= set(map(fold, HEADER))


def read_rows(rows: Iterator[Row], bot: Bot) -> None:
    """A row without a name continues the intent above, and one without a language its language."""
    places: list[int] = []
    name = language = ""
    width = 0
    for number, cells in rows:
        if is_header(cells):
            places = [list(map(fold, cells)).index(fold(title)) for title in HEADER]
            width = max(at for at, cell in enumerate(cells, 1) if cell.strip())
        elif is_blank(cells):
            bot.skipped[BLANK] += 1
        elif not places:
            bot.skipped["title above the table"] += 1
        else:
            given, spoken, phrase = (cells[at] if at < len(cells) else "" for at in places)
            name, language = from_text(given.strip()) or name, spoken.strip() or language
            if not name or not is_blank(cells[width:]):
                raise InvalidInputError(
                    f"Row {number:,} has no intent in or above it, or a cell too many. Put double "
                    "quotes around a phrase that holds the delimiter."
                )
            bot.declare(intent := None if name == NONE_INTENT else name)
            bot.add(without_markup(from_text(phrase), _MARKUP, _role), intent, language)
    if not places:
        raise InvalidInputError(f"The file lacks Dialogflow CX's header, {','.join(HEADER)}.")


def _role(found: re.Match[str]) -> str | None:
    return parameter_role(found["entity"].strip(), found["parameter"].strip())


def read_package(package: Package, bot: Bot) -> None:
    for found in package.matching(PHRASES_FILE):
        folder, stem, language = found.groups()
        intent = package.json(f"{folder}/{stem}.json", _Intent)
        name = None if intent.is_fallback else intent.display_name
        roles = {each.id: parameter_role(each.entity_type, each.id) for each in intent.parameters}
        bot.declare(name, intent.description)
        for phrase in package.json(found[0], _Phrases).training_phrases:
            parts = ((part.text, roles.get(part.parameter_id)) for part in phrase.parts)
            bot.add(joined(parts), name, language)


def _write(output: IO[bytes], outline: Outline, intents: Iterable[Intent]) -> None:
    output.write(csv_bytes([HEADER]))
    language = language_code(outline.language)
    for intent in intents:
        output.write(csv_bytes([[intent.name, language, as_text(next(intent.phrases).text)]]))
        while batch := list(islice(intent.phrases, ITEMS_A_WRITE)):
            output.write(csv_bytes(("", "", as_text(phrase.text)) for phrase in batch))


PLATFORM = Platform(
    _write,
    legal_name=re.compile(r"(?!'*\s*[=+\-@＝＋－＠]).{1,100}"),  # and not a formula
    none_intent=NONE_INTENT,
    fit=lambda text: one_line(text).replace(")[", ") ["),
    is_spreadsheet=True,
    max_text=768,
    max_in_intent=2000,
)
