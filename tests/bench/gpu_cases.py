"""The shapes of gpu_sweep.py: some fixed ones from real models, and seeded ones of each awkward kind."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

ELEMENT_BYTES = {"i8": 1, "bf16": 2, "f32": 4}


@dataclass(frozen=True)
class Shape:
    """A dense tensor of `sizes`, and what a kernel does with it."""

    kernel: str
    kind: str
    dtype: str
    sizes: tuple[int, ...]
    order: tuple[int, ...] = ()  # A copy permutes its source,
    skip: int = 0  # and it and a scan leave out this many of the last dimension's first positions.
    dim: int = 0  # of a scan
    updates: int = 0  # the rows that index_put writes

    def __str__(self) -> str:
        text = f"{self.dtype}[{','.join(map(str, self.sizes))}]"
        if self.skip:
            text += f"[..., {self.skip}:]"
        if self.order:
            text += f".permute({','.join(map(str, self.order))})"
        return text + {"copy": "", "scan": f" along {self.dim}", "index_put": f", {self.updates} rows"}[self.kernel]


FIXED = (
    Shape("copy", "few channels first", "f32", (256, 512, 512, 3), (0, 3, 1, 2)),
    Shape("copy", "few channels last", "f32", (256, 3, 512, 512), (0, 2, 3, 1)),
    Shape("copy", "channels last", "bf16", (256, 96, 57, 57), (0, 2, 3, 1)),
    Shape("copy", "odd transpose", "bf16", (12289, 8191), (1, 0)),
    Shape("copy", "transpose", "i8", (16384, 16384), (1, 0)),
    Shape("copy", "small transposes", "f32", (1000000, 8, 8), (0, 2, 1)),
    Shape("copy", "misaligned rows", "bf16", (16384, 8192), skip=1),
    Shape("copy", "patches", "bf16", (512, 3, 14, 16, 14, 16), (0, 2, 4, 1, 3, 5)),
    Shape("copy", "pixel shuffle", "f32", (16, 64, 2, 2, 128, 128), (0, 1, 4, 2, 5, 3)),
    Shape("scan", "one line", "f32", (1 << 26,)),
    Shape("scan", "short rows", "f32", (1 << 21, 32), dim=1),
    Shape("scan", "few columns", "f32", (1 << 23, 8)),
    Shape("scan", "few rows", "f32", (64, 128256), dim=1),
    Shape("scan", "columns", "f32", (8, 2048, 4096), dim=1),
    Shape("scan", "few rows", "f32", (16, 1 << 22), dim=1),
    Shape("index_put", "narrow rows", "f32", (1 << 22, 16), updates=1 << 21),
    Shape("index_put", "odd rows", "f32", (1 << 16, 4099), updates=1 << 13),
)


class Dice(random.Random):
    def size(self, low: int, high: int) -> int:
        """As likely in one octave as in another."""
        return round(math.exp(self.uniform(math.log(low), math.log(high))))

    def odd(self, low: int, high: int) -> int:
        return self.size(low, high) | 1

    def fill(self, dtype: str, *sizes: int) -> tuple[int, ...]:
        """Replaces the 0 among `sizes`, so that the tensor takes 128 to 320 MiB: several times the L2 cache."""
        rest = ELEMENT_BYTES[dtype] * math.prod(size for size in sizes if size)
        return tuple(size or max(self.size(128 << 20, 320 << 20) // rest, 1) for size in sizes)


def copies(dice: Dice, dtype: str) -> Iterator[Shape]:
    def shape(kind: str, sizes: tuple[int, ...], order: tuple[int, ...] = (), skip: int = 0) -> Shape:
        return Shape("copy", kind, dtype, dice.fill(dtype, *sizes), order, skip)

    side, channels, scale = dice.odd(30, 300), dice.size(2, 7), dice.size(2, 4)
    yield shape("odd transpose", (0, dice.odd(1000, 30000)), (1, 0))
    yield dice.choice(
        [
            shape("channels last", (0, dice.size(16, 300), side, side), (0, 2, 3, 1)),
            shape("channels first", (0, side, side, dice.size(16, 300)), (0, 3, 1, 2)),
        ]
    )
    yield dice.choice(
        [
            shape("few channels last", (0, channels, side, side), (0, 2, 3, 1)),
            shape("few channels first", (0, side, side, channels), (0, 3, 1, 2)),
        ]
    )
    yield shape("small transposes", (0, dice.size(3, 40), dice.size(3, 40)), (0, 2, 1))
    yield shape("pixel shuffle", (0, scale, scale, side, side), (0, 3, 1, 4, 2))
    yield shape("misaligned rows", (0, dice.size(300, 30000)), skip=dice.size(1, 7))
    yield shape("short rows", (0, dice.size(8, 64), dice.odd(5, 100)), (1, 0, 2))


def scans(dice: Dice, dtype: str) -> Iterator[Shape]:
    def shape(kind: str, sizes: tuple[int, ...], dim: int, skip: int = 0) -> Shape:
        return Shape("scan", kind, dtype, dice.fill(dtype, *sizes), dim=dim, skip=skip)

    yield shape("one line", (0,), 0)
    yield shape("short rows", (0, dice.size(3, 200)), 1)
    yield shape("rows", (0, dice.odd(500, 500000)), 1)
    yield shape("few columns", (0, dice.size(2, 60)), 0)
    yield shape("columns", (0, 16 * dice.size(10, 2000)), 0)
    if dtype != "i8":
        yield shape("odd columns", (0, dice.odd(200, 30000)), 0)
    if dtype == "f32":
        yield shape("short columns", (dice.size(2, 30), 0), 0)
        yield shape("small matrices", (0, dice.size(4, 60), dice.size(2, 30)), 1)
        yield shape("misaligned rows", (0, dice.size(500, 50000)), 1, skip=1)


def puts(dice: Dice, dtype: str) -> Iterator[Shape]:
    for kind, width in ("narrow rows", dice.size(24, 200) // ELEMENT_BYTES[dtype]), ("odd rows", dice.odd(300, 9000)):
        updates, _ = dice.fill(dtype, 0, width)
        yield Shape("index_put", kind, dtype, (2 * updates, width), updates=updates)


def shapes(seed: int) -> list[Shape]:
    dice = Dice(seed)
    drawn = [shape for kernel in (copies, scans, puts) for dtype in ELEMENT_BYTES for shape in kernel(dice, dtype)]
    return sorted([*FIXED, *drawn], key=lambda shape: (shape.kernel, shape.kind, ELEMENT_BYTES[shape.dtype]))
