"""Draws time against graph size, one panel for each pass, on logarithmic axes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
LEFT, TOP, WIDTH, HEIGHT, GAP = 60, 56, 190, 240, 64
UNITS = ("ns", "µs", "ms", "s")


class Series(NamedTuple):
    ours: list[tuple[int, float]]  # nodes and nanoseconds
    peer: list[tuple[int, float]]


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def panel(title: str, lines: Sequence[Series], left: int) -> Iterator[str]:
    points = [point for line in lines for point in line.ours + line.peer]
    low = math.floor(math.log10(min(time for _, time in points)))
    high = math.floor(math.log10(max(time for _, time in points))) + 1

    def place(nodes: float, time: float) -> tuple[float, float]:
        across, down = (math.log10(nodes) - 3) / 3.1, (high - math.log10(time)) / (high - low)
        return round(left + WIDTH * across, 1), round(TOP + HEIGHT * down, 1)

    yield text(left + WIDTH / 2, TOP - 12, title)
    for power in range(low, high + 1):
        _, y = place(1000, 10**power)
        unit = min(max(power // 3, 0), len(UNITS) - 1)
        yield f'<path d="M{left} {y}h{WIDTH}" stroke="#ddd"/>'
        yield text(left - 6, y + 4, f"{10 ** (power - 3 * unit):g} {UNITS[unit]}", "end")
    for power, label in enumerate(("1k", "10k", "100k", "1M"), start=3):
        yield text(place(10**power, 1)[0], TOP + HEIGHT + 18, label)
    yield text(left + WIDTH / 2, TOP + HEIGHT + 36, "nodes")
    for colour, line in zip(COLOURS, lines, strict=True):
        path = " ".join("{},{}".format(*place(*point)) for point in line.ours)
        yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        for fill, marks in ((colour, line.ours), ("none", line.peer)):
            for x, y in (place(*point) for point in marks):
                yield f'<circle cx="{x}" cy="{y}" r="3.5" fill="{fill}" stroke="{colour}"/>'


def draw(panels: Mapping[str, Sequence[Series]], shapes: Sequence[str]) -> str:
    size = f'width="{LEFT + len(panels) * (WIDTH + GAP) - GAP + 20}" height="{TOP + HEIGHT + 48}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">']
    parts.append(f'<rect {size} fill="white"/>')
    for i, (colour, shape) in enumerate(zip(COLOURS, shapes, strict=True)):
        parts.append(text(LEFT + 70 * i, 18, shape, "start", colour))
    parts.append(text(LEFT + 70 * len(shapes) + 20, 18, "CPU time. Lines: hoplite. Rings: PyTorch.", "start"))
    for i, (title, lines) in enumerate(panels.items()):
        parts.extend(panel(title, lines, LEFT + i * (WIDTH + GAP)))
    return "\n".join([*parts, "</svg>\n"])
