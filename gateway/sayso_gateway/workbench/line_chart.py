"""The geometry of a timeline's chart: each reason's share of each period."""

import math
from dataclasses import dataclass
from datetime import date
from typing import ClassVar, NamedTuple, Self

from sayso_gateway.overview.schemas import Period, Timeline

MOST_LABELS = 7
GRID_LINES = 4
GRID_STEPS = (0.0025, 0.005, 0.01, 0.02, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25)


class Line(NamedTuple):
    id: int
    name: str
    shares: list[float | None]  # None for a period with no utterances
    path: str


@dataclass(frozen=True)
class LineChart:
    left: ClassVar[int] = 44
    right: ClassVar[int] = 700
    top: ClassVar[int] = 10
    bottom: ClassVar[int] = 190

    periods: list[str]
    lines: list[Line]
    grid: list[tuple[float, str]]
    labels: list[tuple[float, str]]

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        """For two periods or more."""
        periods = [_name(start, timeline.period) for start in timeline.starts]
        xs = [
            cls.left + (cls.right - cls.left) * i / (len(periods) - 1) for i in range(len(periods))
        ]
        shares = [
            [
                n / total if total else None
                for n, total in zip(each.utterances, timeline.totals, strict=True)
            ]
            for each in timeline.series
        ]
        peak = max((share or 0 for line in shares for share in line), default=0)
        step = next((step for step in GRID_STEPS if step * GRID_LINES >= peak), GRID_STEPS[-1])

        def y(share: float) -> float:
            return cls.bottom - (cls.bottom - cls.top) * share / (step * GRID_LINES)

        return cls(
            periods,
            [
                Line(each.id, each.name, line, _path(xs, [s if s is None else y(s) for s in line]))
                for each, line in zip(timeline.series, shares, strict=True)
            ],
            [(y(step * i), f"{100 * step * i:g}%") for i in range(GRID_LINES + 1)],
            list(zip(xs, periods, strict=True))[:: math.ceil(len(periods) / MOST_LABELS)],
        )


def _name(start: date, period: Period) -> str:
    return {"year": f"{start:%Y}", "month": f"{start:%b %Y}"}.get(
        period, f"{start.day} {start:%b %Y}"
    )


def _path(xs: list[float], ys: list[float | None]) -> str:
    """The line breaks at an empty period. With round caps, `h0` draws a point that stands alone."""
    return "".join(
        f"M{x:.1f} {y:.1f}h0" if before is None else f"L{x:.1f} {y:.1f}"
        for x, y, before in zip(xs, ys, [None, *ys], strict=False)
        if y is not None
    )
