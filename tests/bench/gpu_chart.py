"""Draws each shape's times over its memory floor, a line for a shape, on a logarithmic axis."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from chart import COLOURS, text
from gpu_cases import Shape

SIDES = ("hoplite", "eager", "Inductor", "CUB")
TICKS = (1, 1.2, 1.5, 2, 3, 4, 6, 8)
LEFT, TOP, WIDTH, LINE = 500, 56, 420, 15


class Timing(NamedTuple):
    shape: Shape
    floor: float
    times: Mapping[str, float]  # by side, in the floor's unit

    @property
    def over_floor(self) -> float:
        return self.times["hoplite"] / self.floor

    @property
    def over_best_peer(self) -> float:
        return self.times["hoplite"] / min(time for side, time in self.times.items() if side != "hoplite")


def across(ratio: float) -> float:
    return round(LEFT + WIDTH * math.log(min(ratio, TICKS[-1]), TICKS[-1]), 1)


def draw(timings: Sequence[Timing], title: str) -> str:
    size = f'width="{LEFT + WIDTH + 30}" height="{TOP + LINE * len(timings) + 10}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">']
    parts += [f'<rect {size} fill="white"/>', text(10, 18, escape(title), "start")]
    parts += [text(LEFT + 70 * i, 18, side, "start", COLOURS[i]) for i, side in enumerate(SIDES)]
    for tick in TICKS:
        parts.append(f'<path d="M{across(tick)} {TOP - 10}v{LINE * len(timings) + 5}" stroke="#ddd"/>')
        parts.append(text(across(tick), TOP - 16, f"{'≥ ' if tick == TICKS[-1] else ''}{tick}"))
    for i, (shape, floor, times) in enumerate(timings):
        y = TOP + LINE * i
        if i == 0 or shape.kernel != timings[i - 1].shape.kernel:
            parts += [f'<path d="M10 {y - 8}H{LEFT + WIDTH}" stroke="#888"/>', text(10, y + 4, shape.kernel, "start")]
        parts += [text(72, y + 4, shape.kind, "start"), text(180, y + 4, escape(str(shape)), "start", "#666")]
        for side, time in times.items():
            colour = COLOURS[SIDES.index(side)]
            fill = colour if side == "hoplite" else "none"
            parts.append(f'<circle cx="{across(time / floor)}" cy="{y}" r="3.5" fill="{fill}" stroke="{colour}"/>')
    return "\n".join([*parts, "</svg>\n"])
