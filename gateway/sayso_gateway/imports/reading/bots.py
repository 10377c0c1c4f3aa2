"""Tell whether a file is a bot platform's, and make a table of its examples."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import bio
from sayso_gateway.imports.reading.decoding import BLOCK_BYTES, TextFile, check_storable
from sayso_gateway.imports.reading.delimited import read_delimited
from sayso_gateway.imports.reading.limits import MAX_BOT_FILE_BYTES
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.quoting import split_records
from sayso_gateway.imports.reading.table import Row, Skipped, Table
from sayso_gateway.imports.reading.unpacking import SAVE_AS
from sayso_gateway.platforms import clu, dialogflow_cx, dialogflow_es, lex, rasa, watson
from sayso_gateway.platforms.bot import Bot, one_line
from sayso_gateway.platforms.documents import whole_text
from sayso_gateway.platforms.package import Package
from sayso_gateway.wire import MAX_NAME_LENGTH

_SNIFFED_LINES = 500
_MAX_TITLE_LINES = 10
_JSON_LINES = re.compile(r"\}\s*\n\s*\{")
_YAML_START = re.compile(r"""(?:\s++|[#%].*+|---)*+(["']?)\w++\1 *:(?:\s|$)""")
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
    is_yaml = name.lower().removesuffix(".gz").endswith((".yml", ".yaml"))
    has_rasa_key = rasa.NLU_KEY.search(head) or (is_yaml and _RASA_KEY.search(head))
    if has_rasa_key and _YAML_START.match(head):
        return "rasa"
    if options.describes_table:
        return None
    if head.lstrip()[:1] == "{" and not _JSON_LINES.search(head):
        if clu.PROJECT_KEY.search(head):
            return "clu"
        if watson.WORKSPACE_KEYS.search(head) and watson.INTENT_KEY.search(head):
            return "watson"
    if clu.UTTERANCE_KEYS.match(head):
        return "clu"
    lines = _lines(head)
    if _cx_delimiter(lines):
        return "dialogflow-cx"
    return "watson" if _is_watson_csv(lines, options) else None


def read_bot(text: TextFile, name: str, options: ImportOptions, skipped: Skipped) -> Table | None:
    """None if the file is not a bot's."""
    if platform := platform_of(next(text.blocks(), ""), name, options):
        bot = Bot(platform)
        if _read_file(text, options, bot):
            return _table(bot, skipped)
        if platform == "rasa":
            raise InvalidInputError(
                "The file lists nothing under `nlu:`, where Rasa's examples are, mostly in "
                "data/nlu.yml. To read it as lines or cells, give --format table."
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
            if not (options.format or (is_small and clu.is_utterances(whole_text(text)))):
                return False
            clu.read_utterances(whole_text(text), bot)
        case "clu", _:
            clu.read_project(whole_text(text), bot)
        case "watson", "{" if re.match(r'\s*\{\s*"', head):
            watson.read_workspace(whole_text(text), bot)
        case "watson", _:
            watson.read_rows(_watson_rows(text, head, options, bot), bot)
        case "dialogflow-cx", _:
            delimiter = _cx_delimiter(_lines(head)) or ","
            rows = split_records(text, 0, delimiter, spaced=True, quoted=True)
            dialogflow_cx.read_rows(rows, bot)
        case _:
            raise InvalidInputError(f"A bot in the format {bot.format} is a zip or a folder.")
    return True


def _lines(head: str) -> list[str]:
    """The first lines, without one that may have been cut."""
    lines = list(islice(io.StringIO(head, newline=""), _SNIFFED_LINES))
    return lines[:-1] if len(head) > BLOCK_BYTES // 4 and len(lines) > 1 else lines


def _cx_delimiter(lines: list[str]) -> str | None:
    for delimiter in ",;\t":
        with suppress(csv.Error):
            rows = csv.reader(lines[:_MAX_TITLE_LINES], delimiter=delimiter)
            if any(map(dialogflow_cx.is_header, rows)):
                return delimiter
    return None


def _is_watson_csv(lines: list[str], options: ImportOptions) -> bool:
    start = TextFile(io.BytesIO("".join(lines).encode()), "utf-8")
    with suppress(InvalidInputError, TooLargeError):  # which the reader of tables will report
        return watson.is_own_file(lines) or watson.is_intents_table(
            read_delimited(start, ".csv", options, Skipped())
        )
    return False


def _watson_rows(text: TextFile, head: str, options: ImportOptions, bot: Bot) -> Iterator[Row]:
    if watson.is_own_file(_lines(head)):
        return split_records(text, 0, ",", spaced=False, quoted=True)
    header = bool(options.header) if options.format else options.header
    return read_delimited(
        text, ".csv", options.model_copy(update={"header": header}), bot.skipped
    ).rows


def _table(bot: Bot, skipped: Skipped) -> Table:
    """A row's number is the example's place in the bot."""
    skipped.update(bot.skipped)
    has_languages = any(example.language for example in bot.examples)
    has_spans = any(example.phrase.spans for example in bot.examples)
    check_storable("".join([*bot.intents, *bot.intents.values()]), "An intent")

    def rows() -> Iterator[Row]:
        for number, ((text, spans), intent, language) in enumerate(bot.examples, 1):
            cells = [text, intent or "", *([language] if has_languages else [])]
            check_storable("".join(cells), "Example", number)
            if has_spans:
                marked = [(span.start, span.end, _role(span.role)) for span in spans]
                cells.append(json.dumps(marked, ensure_ascii=False))
            yield number, cells

    return Table(
        bot.format,
        ["text", "label", *["language"] * has_languages, *[bio.SPANS] * has_spans],
        rows(),
        labels=lambda cells: (cells[1],) if cells[1] else (),
        types=bot.intents,
        has_spans=has_spans,
    )


def _role(name: str) -> str:
    """As the API takes a span's role."""
    return one_line(name[:MAX_NAME_LENGTH]) or "entity"
