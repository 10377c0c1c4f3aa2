"""Reading dates in imported cells, and grouping them into periods.

A date counts as it is written: a time or a zone after it is ignored.
"""

import re
from collections.abc import Collection, Iterable
from datetime import date

import numpy as np
from numpy.typing import NDArray

from sayso_gateway.overview.schemas import DateOrder, Period

Days = NDArray[np.datetime64]

LENGTH = len("2025-01-31T")  # of a cell, all that is looked at
YEARS = range(1971, 2100)  # outside them, a date is a system's way of writing "unknown"
# The longest span, in days, for each period: a chart then has at most 130 points.
LONGEST_SPAN: dict[Period, int] = {"day": 45, "week": 400, "month": 3900}

_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)", re.ASCII)


def read_date(cell: str, order: DateOrder | None) -> date | None:
    """The date that a cell starts with. One that ends in its year needs an `order`."""
    if found := _YEAR_FIRST.match(cell):
        year, _, month, day = found.groups()
    elif order and (found := _YEAR_LAST.match(cell)):
        day, _, month, year = found.groups()
        if order == "month-first":
            day, month = month, day
    else:
        return None
    try:
        return date(int(year), int(month), int(day)) if int(year) in YEARS else None
    except ValueError:
        return None


def holds_dates(cells: Collection[str]) -> bool:
    """Whether most of these cells, none of them blank, are dates."""
    dated = sum(bool(read_date(c, "day-first") or read_date(c, "month-first")) for c in cells)
    return 2 * dated > len(cells)


def find_order(cells: Iterable[str]) -> tuple[DateOrder, str | None]:
    """The order that the cells prove or, if it matters and they prove none, also a cell in doubt.

    Cells that contradict each other prove nothing.
    """
    proven: set[DateOrder] = set()
    doubtful = None
    for cell in cells:
        day_first, month_first = read_date(cell, "day-first"), read_date(cell, "month-first")
        if day_first != month_first:
            doubtful = doubtful or cell[: LENGTH - 1].split()[0]
            if not (day_first and month_first):
                proven.add("day-first" if day_first else "month-first")
    return (proven.pop(), None) if len(proven) == 1 else ("day-first", doubtful)


def periods_of(days: Days) -> tuple[Period, list[date], NDArray[np.int64]]:
    """A period that suits these days, every period's start, and each day's index among them."""
    span = int(np.ptp(days.astype(np.int64)))
    period: Period = next(
        (name for name, longest in LONGEST_SPAN.items() if span <= longest), "year"
    )
    unit = {"day": "D", "week": "W", "month": "M", "year": "Y"}[period]
    shift = np.timedelta64(3 if period == "week" else 0, "D")  # NumPy's weeks start on Thursday
    numbers = (days + shift).astype(f"datetime64[{unit}]").astype(np.int64)
    every = np.arange(numbers.min(), numbers.max() + 1).astype(f"datetime64[{unit}]")
    return period, (every.astype("datetime64[D]") - shift).tolist(), numbers - numbers.min()
