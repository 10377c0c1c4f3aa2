"""Squarified treemaps (Bruls, Huizing and van Wijk, 2000)."""

from collections.abc import Sequence
from typing import NamedTuple


class Tile(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def squarify(sizes: Sequence[float], width: float, height: float) -> list[Tile]:
    """A tile for each positive size, in order, that together fill the frame.

    Tiles are laid in strips along the shorter side of what is left, and a strip takes another tile
    for as long as that makes it squarer. Sizes in falling order give the best shapes.
    """
    total = sum(sizes)
    areas = [size * width * height / total for size in sizes]
    tiles: list[Tile] = []
    left = top = 0.0
    while areas:
        upright = width - left >= height - top
        side = height - top if upright else width - left
        count = 1
        while count < len(areas) and _worst(areas[: count + 1], side) <= _worst(
            areas[:count], side
        ):
            count += 1
        strip, areas = areas[:count], areas[count:]
        thickness, offset = sum(strip) / side, 0.0
        for area in strip:
            length = area / thickness
            if upright:
                tiles.append(Tile(left, top + offset, thickness, length))
            else:
                tiles.append(Tile(left + offset, top, length, thickness))
            offset += length
        left, top = (left + thickness, top) if upright else (left, top + thickness)
    return tiles


def _worst(strip: list[float], side: float) -> float:
    """The aspect ratio of the least square tile."""
    square = (sum(strip) / side) ** 2
    return max(max(strip) / square, square / min(strip))
