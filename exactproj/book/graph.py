"""A dependency graph as SVG: each box stands to the right of all that it rests on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from exactproj.book.cards import tag

LETTER, ROW, BOX, GAP = 7.3, 30, 22, 44  # pixels


class Box(NamedTuple):
    name: str
    address: str
    status: str
    rests_on: tuple[str, ...]


def picture(boxes: Sequence[Box]) -> str:
    """A box may rest only on earlier ones. Those that stand alone are left out."""
    return "".join(tag("div", "graph", _svg(part)) for part in _parts(boxes) if len(part) > 1)


def _parts(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    part_of: dict[str, int] = {}
    for number, box in enumerate(boxes):
        joined = {part_of[name] for name in box.rests_on if name in part_of}
        part_of = {name: number if part in joined else part for name, part in part_of.items()}
        part_of[box.name] = number
    for part in dict.fromkeys(part_of.values()):
        yield [box for box in boxes if part_of[box.name] == part]


def _svg(boxes: list[Box]) -> str:
    depths: dict[str, int] = {}
    columns: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        depths[box.name] = 1 + max((depths.get(name, -1) for name in box.rests_on), default=-1)
        columns[depths[box.name]].append(box)
    places: dict[str, tuple[float, float, float]] = {}  # left, right and middle height
    shapes: list[str] = []
    left = 1.0
    for column in (columns[depth] for depth in sorted(columns)):
        width, y = LETTER * max(len(box.name) for box in column) + 14, -ROW / 2
        wanted = {box: _mean_height(box, places) for box in column}
        for box in sorted(column, key=wanted.__getitem__):
            y = max(y + ROW, wanted[box] - ROW * (len(column) - 1) / 2)
            sources = [places[name] for name in box.rests_on if name in places]
            lines = (_curve(right, height, left, y) for _, right, height in sources)
            places[box.name] = left, left + width, y
            corner = f'x="{left:.0f}" y="{y - BOX / 2:.0f}"'
            frame = f'<rect {corner} width="{width:.0f}" height="{BOX}" rx="4"/>'
            text = f'<text x="{left + 7:.0f}" y="{y + 4:.0f}">{escape(box.name)}</text>'
            shapes.append(tag("a", box.status, *lines, frame, text, href=box.address))
        left += width + GAP
    size = {
        "width": f"{left - GAP + 2:.0f}",
        "height": f"{max(p[2] for p in places.values()) + ROW / 2:.0f}",
    }
    return tag("svg", "", *reversed(shapes), **size)


def _mean_height(box: Box, places: dict[str, tuple[float, float, float]]) -> float:
    heights = [places[name][2] for name in box.rests_on if name in places]
    return sum(heights) / max(len(heights), 1)


def _curve(x0: float, y0: float, x1: float, y1: float) -> str:
    numbers = map(round, (x0, y0, x0 + GAP, y0, x1 - GAP, y1, x1, y1))
    return '<path d="M{} {}C{} {} {} {} {} {}"/>'.format(*numbers)
