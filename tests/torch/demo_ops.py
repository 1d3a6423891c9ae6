"""Small mutating operators, namespace `demo`, used by the graph cases.

Import this file before running a case in PyTorch. SCHEMAS maps each name to
the text of its `# op:` line.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Kernel = Callable[..., Any]

_lib = torch.library.Library("demo", "DEF")
SCHEMAS: dict[str, str] = {}


def _op(signature: str, fake: Kernel = lambda *args, **kwargs: None) -> Callable[[Kernel], Kernel]:
    def register(fn: Kernel) -> Kernel:
        name = fn.__name__
        _lib.define(name + signature)
        _lib.impl(name, fn, "CPU")
        torch.library.register_fake(f"demo::{name}", fake, lib=_lib)
        SCHEMAS[name] = str(getattr(torch.ops.demo, name).default._schema)
        return fn

    return register


@_op("(Tensor(a!) x) -> ()")
def add_one_(x: Tensor) -> None:
    """x += 1."""
    x.add_(1)


@_op("(Tensor x, Tensor(a!) out) -> ()")
def sin_out(x: Tensor, out: Tensor) -> None:
    """out = sin(x). All of x is read before out is written."""
    out.copy_(x.sin())


@_op("(Tensor(a!) x, Tensor(b!) y) -> ()")
def swap_scale_(x: Tensor, y: Tensor) -> None:
    """x, y = 2 * y, 3 * x. Both are read first; x is written, then y."""
    new_x, new_y = y * 2, x * 3
    x.copy_(new_x)
    y.copy_(new_y)


@_op("(Tensor(a!)[] xs) -> ()")
def bump_all_(xs: list[Tensor]) -> None:
    """xs[i] += i + 1, in list order."""
    for i, x in enumerate(xs):
        x.add_(i + 1)


@_op("(Tensor(a!) acc, Tensor x) -> Tensor", fake=lambda acc, x: acc.new_empty(acc.shape))
def accumulate_(acc: Tensor, x: Tensor) -> Tensor:
    """acc += x; returns 2 * acc (the new value) as a fresh contiguous tensor."""
    acc.copy_(acc + x)
    return (acc * 2).contiguous()


@_op("(Tensor x, Tensor(a!) out) -> ()")
def reverse_out(x: Tensor, out: Tensor) -> None:
    """out = x with every dimension reversed, one element at a time.

    On purpose, the result is wrong when x and out share memory.
    """
    n = x.numel()
    for i in range(n):
        out[_position(i, out.shape)] = x[_position(n - 1 - i, x.shape)].item()


def _position(flat: int, shape: Sequence[int]) -> tuple[int, ...]:
    index = []
    for size in reversed(shape):
        flat, rest = divmod(flat, size)
        index.append(rest)
    return tuple(reversed(index))
