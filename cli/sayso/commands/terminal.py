"""Printing results on standard output and progress on standard error."""

import re
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pydantic_core import to_json

if TYPE_CHECKING:
    from sayso.client import Client
    from sayso_gateway.jobs.schemas import Progress

LOG_SECONDS = 10
PIPED_WIDTH = 140
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def plain(text: str) -> str:
    """Text on one line, without the control characters that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def say(text: str) -> None:
    """Print a line. A character that the terminal's encoding lacks becomes a question mark."""
    encoding = sys.stdout.encoding
    print(plain(text).encode(encoding, "replace").decode(encoding))


def remark(text: str | None) -> None:
    """Print a note, if there is one, where `--json` does not hide it."""
    if text:
        print(f"sayso: {text}", file=sys.stderr)


def print_json(value: object) -> None:
    print(to_json(value, indent=2, ensure_ascii=True).decode())


def report(options: Namespace, value: object, lines: Iterable[str]) -> None:
    """Print a command's result: `value` for a program that gave `--json`, else `lines`."""
    if options.json:
        print_json(value)
    else:
        for line in lines:
            say(line)
    sys.stdout.flush()


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], figures: str = ""
) -> Iterator[str]:
    """Lines cut to fit the terminal. Columns named among the words of `figures` are set right."""
    from rich.cells import cell_len, set_cell_size

    lines = [[plain(cell) for cell in row] for row in [headings, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    room = shutil.get_terminal_size((PIPED_WIDTH, 0)).columns
    for cells in lines:
        padded = []
        for heading, cell, width in zip(headings, cells, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if heading in figures.split() else cell + padding)
        line = "  ".join(padded).rstrip()
        yield line if cell_len(line) <= room else set_cell_size(line, room - 1) + "…"


@contextmanager
def client_with_progress() -> Iterator["Client"]:
    """A client whose jobs show their progress: in place on a terminal, else as occasional lines."""
    from sayso.client import connect

    display = _ProgressLine()
    try:
        with connect(on_progress=display.show) as client:
            yield client
    finally:
        display.clear()


class _ProgressLine:
    def __init__(self) -> None:
        self._in_place = sys.stderr.isatty()
        self._started = time.monotonic()
        self._logged = ("", 0.0)

    def show(self, progress: "Progress") -> None:
        elapsed = time.monotonic() - self._started
        line = plain(progress.stage)
        if progress.total:
            line += (
                f": {progress.done:,} of {progress.total:,} ({progress.done / progress.total:.0%})"
            )
        elif progress.done:
            line += f": {progress.done:,}"
        line = f"[{elapsed:.0f} s] {line}"
        if self._in_place:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\x1b[K{line[:width]}", end="", file=sys.stderr, flush=True)
        elif progress.stage != self._logged[0] or elapsed - self._logged[1] > LOG_SECONDS:
            print(line, file=sys.stderr)
            self._logged = (progress.stage, elapsed)

    def clear(self) -> None:
        if self._in_place:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
