"""Trees as SVG: a no leads down and a yes leads right, so a tree grows long rather than wide."""

import unicodedata
from collections.abc import Iterator, Sequence
from html import escape

from sayso_sct.export import Line, Titled, outline

MARGIN, ROW, BOX, INDENT, PADDING, LINK = 16, 40, 22, 56, 8, 40
# Wide enough for a column of the common monospace fonts at 13 px.
COLUMN = 7.9
INK, YES, NO = "#1c2430", "#1a7f4b", "#7b8594"
QUESTION_FILL, ANSWER_FILL = "#eef2f8", "#e2f5ea"


def to_svg(trees: Sequence[Titled]) -> str:
    """One self-contained picture, without script or style sheet. All wording is escaped text."""
    parts: list[str] = []
    top, width = MARGIN, 0.0
    for titled in trees:
        parts.append(_text(MARGIN, top + 14, titled.title, 'font-weight="bold"'))
        top, width = top + BOX + PADDING, max(width, MARGIN + _width(titled.title))
        last_top: dict[int, int] = {}
        for line in outline(titled):
            parts += _links(line, top, last_top)
            boxes, right = _boxes(line, top)
            parts += boxes
            last_top[line.depth] = top
            top, width = top + ROW, max(width, right)
    size = f'width="{width + MARGIN:.0f}" height="{top}" viewBox="0 0 {width + MARGIN:.0f} {top}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="13" '
        f'fill="{INK}"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def _links(line: Line, top: int, last_top: dict[int, int]) -> Iterator[str]:
    """The yes or no that leads to a line, from the last line at its depth or the one above."""
    left = MARGIN + line.depth * INDENT
    if not line.is_first:
        start = last_top[line.depth] + BOX
        yield f'<path d="M{left + 6} {start}V{top}" stroke="{NO}"/>'
        yield _text(left + 10, top - 5, "no", f'font-size="10" fill="{NO}"')
    elif line.depth:
        x, start = left - INDENT + 24, last_top[line.depth - 1] + BOX
        yield f'<path d="M{x} {start}V{top + BOX // 2}H{left}" fill="none" stroke="{YES}"/>'
        yield _text(x + 6, top + 7, "yes", f'font-size="10" fill="{YES}"')


def _boxes(line: Line, top: int) -> tuple[list[str], float]:
    """A line's question and verdict, and where they end on the right."""
    parts, left = [], float(MARGIN + line.depth * INDENT)
    if line.question is not None:
        parts.append(_box(left, top, line.question, QUESTION_FILL, NO))
        left += _width(line.question)
    if line.question is not None and line.verdict:
        parts.append(f'<path d="M{left:.0f} {top + BOX // 2}h{LINK}" stroke="{YES}"/>')
        parts.append(_text(left + 11, top + 7, "yes", f'font-size="10" fill="{YES}"'))
        left += LINK
    if line.verdict:
        parts.append(_box(left, top, str(line.verdict), ANSWER_FILL, YES))
        left += _width(str(line.verdict))
    return parts, left


def _box(left: float, top: int, wording: str, fill: str, stroke: str) -> str:
    place = f'x="{left:.0f}" y="{top}" width="{_width(wording):.0f}" height="{BOX}" rx="4"'
    label = _text(left + PADDING, top + 15, wording)
    return f'<rect {place} fill="{fill}" stroke="{stroke}"/>{label}'


def _text(x: float, y: int, wording: str, style: str = "") -> str:
    # XML has no way to write most control characters.
    printable = "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in wording)
    return f'<text x="{x:.0f}" y="{y}"{style and " " + style}>{escape(printable)}</text>'


def _width(wording: str) -> float:
    columns = sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in wording)
    return columns * COLUMN + 2 * PADDING
