"""The archive's version, and how the rows of each earlier one become those of the next.

Every archive must open in every later release. A migration that changes a project's tables
therefore also adds a step here, which raises `VERSION`, and an archive of that version to the
tests. A step does to rows what the migration does to the database. If the migration only adds
tables, or columns with defaults, the step returns its argument: what an archive lacks is left
empty or takes its default.
"""

from collections.abc import Callable, Iterator
from typing import Any

Row = dict[str, Any]
Tables = dict[str, Iterator[list[Row]]]
"""Each table's rows, in batches. A step wraps the iterators, and never reads them through."""

UPGRADES: dict[int, Callable[[Tables], Tables]] = {}
"""By the version that a step starts from."""

VERSION = len(UPGRADES) + 1
