"""Numbers as people read them, the same in the terminal, in messages and in reports."""


def percent(share: float | None) -> str:
    """A share of 1 as a percentage, which never shows something as nothing."""
    if share is None:
        return "-"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
