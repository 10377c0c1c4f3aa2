"""Tell a file's format by its content, and hand it to that format's reader."""

import re
from pathlib import PurePath
from typing import BinaryIO

from sayso_gateway.imports.reading.bots import read_bot, read_bot_package
from sayso_gateway.imports.reading.decoding import open_text
from sayso_gateway.imports.reading.delimited import read_delimited
from sayso_gateway.imports.reading.json_table import read_json
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.own_export import as_exported, is_own_export
from sayso_gateway.imports.reading.table import Skipped, Table
from sayso_gateway.imports.reading.unpacking import first_bytes, refuse_foreign
from sayso_gateway.platforms.package import open_zip

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
# A bracket alone is not enough: transcripts begin with "[noise]", "[00:01]" or "{F uh}".
JSON_START = re.compile(r'\s*(?:(?:\[\s*)*\{\s*["}]|(?:\[\s*)+"|\[\s*\]\s*$|\[\s*\[\s*\d+\s*,)')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_table(file: BinaryIO, name: str, options: ImportOptions, skipped: Skipped) -> Table:
    """Open an unpacked file as a table. Its name only settles what its content leaves open."""
    table = _read_table(file, name, options, skipped)
    return as_exported(table, options) if is_own_export(table.names) else table


def _read_table(file: BinaryIO, name: str, options: ImportOptions, skipped: Skipped) -> Table:
    start = first_bytes(file)
    if start.startswith(ZIP):
        if not _is_workbook(file):
            return read_bot_package(file, options, skipped)
        # openpyxl takes longer to import than most CSV files take to read.
        from sayso_gateway.imports.reading.workbook import read_workbook

        return read_workbook(file, options, skipped)
    refuse_foreign(start)

    text = open_text(file, options.encoding)
    if table := read_bot(text, name, options, skipped):
        return table
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    head = next(text.blocks(), "")
    named_json = suffix in _JSON_SUFFIXES and re.search(r'(?m)^\s?[\[{]|\A\s*".*"\s*$', head)
    if options.delimiter is None and (named_json or JSON_START.match(head)):
        return read_json(text, options, skipped)
    return read_delimited(text, suffix, options, skipped)


def _is_workbook(file: BinaryIO) -> bool:
    return any(re.fullmatch(r"xl/workbook\d*\.xml", name) for name in open_zip(file).namelist())
