"""What the walk is given: three sizes of ordinary traffic, and four shapes of unusual traffic."""

import random
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora

NEW_ROWS = 1000
TURNS_A_LONG_TEXT = 25


class Input(NamedTuple):
    texts: list[str]
    new: list[str]  # next week's traffic
    types: int = 100
    language: str = "en"


def inputs(data: Path) -> dict[str, Input]:
    draw = random.Random(0)
    large = [row.text for row in corpora.read(data / corpora.LARGE)]
    chinese = [row.text for row in corpora.read(data / "xsid/zh_dev.csv")]

    def joined(texts: list[str], turns: int, count: int) -> list[str]:
        return [" ".join(draw.choices(texts, k=turns)) for _ in range(count)]

    new = joined(large, 2, NEW_ROWS)
    return {
        "1,000 rows": Input(large[:1000], new, types=20),
        "50,000 rows": Input(large[:50_000], new),
        "long turns": Input(
            joined(large, TURNS_A_LONG_TEXT, 5000), joined(large, TURNS_A_LONG_TEXT, NEW_ROWS), 20
        ),
        "Chinese": Input(joined(chinese, 2, 20_000), joined(chinese, 2, NEW_ROWS), language="zh"),
        "one text repeated": Input(["I want to pay my bill"] * 100_000 + large[:1000], new, 20),
        "1,000 types": Input(large[:50_000], new, types=1000),
        "487,656 rows": Input(large, new),
    }
