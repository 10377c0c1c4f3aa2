"""Tell whether a file is a bot platform's, and make a table of its examples."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import astuple
from itertools import islice
from typing import BinaryIO

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading import bio
from sayso_gateway.imports.reading.decoding import TextFile, find_unstorable
from sayso_gateway.imports.reading.limits import MAX_BOT_FILE_BYTES
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.quoting import split_records
from sayso_gateway.imports.reading.table import Row, Skipped, Table, is_blank
from sayso_gateway.imports.reading.unpacking import SAVE_AS
from sayso_gateway.platforms import clu, dialogflow_cx, dialogflow_es, lex, rasa, watson
from sayso_gateway.platforms.bot import Bot
from sayso_gateway.platforms.documents import whole_text
from sayso_gateway.platforms.package import Package

_SNIFFED_LINES = 500
_MAX_TITLE_LINES = 10
_JSON_LINES = re.compile(r"\}\s*\n\s*\{")
_RASA_KEY = re.compile(r"(?m)^(?:version|intents|stories|rules|responses|pipeline|policies):")
_RASA_DATA = re.compile(r"(?:^|/)data/")
_PACKAGED = re.compile(r"(?i)(?:^|/)(?:intents|entities|entityTypes|flows)/")
_PACKAGES = {
    "lex": (lex.INTENT_FILE, lex.read_package),
    "dialogflow-cx": (dialogflow_cx.PHRASES_FILE, dialogflow_cx.read_package),
    "dialogflow-es": (dialogflow_es.INTENT_FILE, dialogflow_es.read_package),
}


def platform_of(head: str, name: str, options: ImportOptions) -> str | None:
    """The platform whose file starts with this text, if any."""
    if options.format:
        return None if options.format == "table" else options.format
    opener = head.lstrip()[:1]
    is_yaml = name.lower().removesuffix(".gz").endswith((".yml", ".yaml"))
    if opener not in "{[" and (rasa.NLU_KEY.search(head) or (is_yaml and _RASA_KEY.search(head))):
        return "rasa"
    if options.describes_table:
        return None
    if opener == "{" and not _JSON_LINES.search(head):
        if clu.PROJECT_KEY.search(head):
            return "clu"
        if watson.WORKSPACE_KEYS.search(head) and watson.INTENT_KEY.search(head):
            return "watson"
    if clu.UTTERANCE_KEYS.match(head):
        return "clu"
    lines = _lines(head)
    if _cx_delimiter(lines):
        return "dialogflow-cx"
    return "watson" if _watson_delimiter(lines, options) else None


def read_bot(text: TextFile, name: str, options: ImportOptions, skipped: Skipped) -> Table | None:
    """None if the file is not a bot's."""
    if platform := platform_of(next(text.blocks(), ""), name, options):
        bot = Bot(platform)
        if _read_file(text, options, bot):
            return _table(bot, skipped)
        if options.format or platform == "rasa":
            raise InvalidInputError(
                f"The file holds no examples in the format {platform}. Rasa's are under `nlu:`, "
                "mostly in data/nlu.yml. To read the file as lines or cells, give --format table."
            )
    return None


def read_bot_package(file: BinaryIO, options: ImportOptions, skipped: Skipped) -> Table:
    """A zip of a bot, however deep in folders that lies."""
    package = Package(file, options.encoding)
    bots: dict[str, Bot] = {}
    for platform, (pattern, read) in _PACKAGES.items():
        if options.format in (None, platform) and package.matching(pattern):
            read(package, bots.setdefault(platform, Bot(platform)))
    paths = [path for path in package.paths if not (bots and _PACKAGED.search(path))]
    bots |= _read_loose_files(package, paths, (".yml", ".yaml", ".json"), options)
    # Beside a bot's JSON or YAML, a CSV file is something else, such as a lookup table.
    bots = bots or _read_loose_files(package, paths, (".csv",), options)
    if len(bots) > 1:
        raise InvalidInputError(
            f"The zip or folder holds bots of several platforms. Choose with --format: "
            f"{', '.join(bots)}."
        )
    if not bots:
        raise InvalidInputError(
            "The file is a zip archive, folder or document that holds no bot, and is not an xlsx "
            f"workbook. If it holds other files, unpack it and import those. {SAVE_AS}"
        )
    [bot] = bots.values()
    return _table(bot, skipped)


def _read_loose_files(
    package: Package, paths: list[str], suffixes: tuple[str, ...], options: ImportOptions
) -> dict[str, Bot]:
    found = {}
    for path in paths:
        if path.lower().endswith(suffixes):
            with package.reading(path):
                text = whole_text(package.text(path))
            if path.lower().endswith((".yml", ".yaml")):
                platform = "rasa" if rasa.NLU_KEY.search(text) else None
            else:
                platform = platform_of(text, path, ImportOptions())
            if platform and options.format in (None, platform):
                found[path] = platform
    has_data = any(_RASA_DATA.search(path) for path in found if found[path] == "rasa")
    bots: dict[str, Bot] = {}
    for path, platform in found.items():
        bot = bots.get(platform) or Bot(platform)
        # A Rasa project trains on data/, and keeps its tests and their splits elsewhere.
        is_aside = platform == "rasa" and has_data and not _RASA_DATA.search(path)
        into = Bot(platform) if is_aside else bot
        with package.reading(path):
            if _read_file(package.text(path), options, into):
                bots[platform] = bot
        if is_aside and into.examples:
            bot.skipped["outside Rasa's data folder"] += len(into.examples)
    return bots


def _read_file(text: TextFile, options: ImportOptions, bot: Bot) -> bool:
    """False if it turns out to hold none of the platform's data."""
    head = next(text.blocks(), "")
    match bot.format, head.lstrip()[:1]:
        case "rasa", _:
            return rasa.read(whole_text(text), bot)
        case "clu", "[":
            is_small = text.file.seek(0, io.SEEK_END) <= MAX_BOT_FILE_BYTES
            return is_small and clu.read_utterances(whole_text(text), bot)
        case "clu", _:
            clu.read_project(whole_text(text), bot)
        case "watson", "{" if re.match(r'\s*\{\s*"', head):
            watson.read_workspace(whole_text(text), bot)
        case "watson", _:
            delimiter = _watson_delimiter(_lines(head), options)
            watson.read_rows(_rows(text, options.delimiter or delimiter), bot)
        case "dialogflow-cx", _:
            dialogflow_cx.read_rows(_rows(text, _cx_delimiter(_lines(head))), bot)
        case _:
            raise InvalidInputError(f"A bot in the format {bot.format} is a zip or a folder.")
    return True


def _lines(head: str) -> list[str]:
    """The first lines that are not blank, without one that may have been cut."""
    lines = list(islice(filter(str.strip, io.StringIO(head, newline="")), _SNIFFED_LINES))
    return lines[:-1] if len(lines) > 1 and not lines[-1].endswith("\n") else lines


def _sniffed(lines: list[str], delimiter: str) -> list[Row]:
    try:
        rows = enumerate(csv.reader(lines, delimiter=delimiter), 1)
        return [row for row in rows if not is_blank(row[1])]
    except csv.Error:
        return []


def _cx_delimiter(lines: list[str]) -> str | None:
    for delimiter in ",;\t":
        rows = _sniffed(lines[:_MAX_TITLE_LINES], delimiter)
        if any(dialogflow_cx.is_header(cells) for _, cells in rows):
            return delimiter
    return None


def _watson_delimiter(lines: list[str], options: ImportOptions) -> str | None:
    """Where a comma marks decimals, a spreadsheet saves the file with semicolons."""
    found = (d for d in ",;" if watson.is_intents_file(lines, _sniffed(lines, d), options))
    return next(found, None)


def _rows(text: TextFile, delimiter: str | None) -> Iterator[Row]:
    return split_records(text, 0, (delimiter or ",")[0], spaced=False, quoted=True)


def _table(bot: Bot, skipped: Skipped) -> Table:
    """A row's number is the example's place in the bot."""
    skipped.update(bot.skipped)
    has_languages = any(example.language for example in bot.examples)
    has_spans = any(example.phrase.spans for example in bot.examples)
    _check_storable("".join([*bot.intents, *bot.intents.values()]), "An intent")

    def rows() -> Iterator[Row]:
        for number, ((text, spans), intent, language) in enumerate(bot.examples, 1):
            cells = [text, intent or "", *([language] if has_languages else [])]
            _check_storable("".join([*cells, *(s.role for s in spans)]), f"Example {number:,}")
            if has_spans:
                cells.append(json.dumps(list(map(astuple, spans)), ensure_ascii=False))
            yield number, cells

    return Table(
        bot.format,
        ["text", "label", *["language"] * has_languages, *[bio.SPANS] * has_spans],
        rows(),
        labels=lambda cells: (cells[1],) if cells[1] else (),
        types=bot.intents,
        has_spans=has_spans,
    )


def _check_storable(content: str, place: str) -> None:
    if find_unstorable(content) is not None:
        raise InvalidInputError(f"{place} holds a NUL or half of a character. Remove it.")
