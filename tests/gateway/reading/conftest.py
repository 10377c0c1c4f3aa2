import io
from dataclasses import dataclass

import openpyxl
import pytest

from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.utterances import Layout, Reading, Utterance


@dataclass
class Result:
    utterances: list[Utterance]
    layout: Layout
    skipped: dict[str, int]

    @property
    def texts(self):
        return [utterance.text for utterance in self.utterances]

    @property
    def customer_texts(self):
        return [utterance.text for utterance in self.utterances if utterance.is_customer]


@pytest.fixture(scope="session")
def read():
    """Read text or bytes as an upload of the given name."""

    def read(content, name="calls.csv", **options):
        data = content.encode() if isinstance(content, str) else content
        reading = Reading(io.BytesIO(data), name, ImportOptions(**options))
        return Result(list(reading), reading.layout, reading.skipped)

    return read


@pytest.fixture(scope="session")
def workbook():
    """The bytes of a workbook with a sheet of rows for each keyword."""

    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        file = io.BytesIO()
        book.save(file)
        return file.getvalue()

    return workbook
