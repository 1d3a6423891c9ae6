"""Which elements of a buffer the loops of Inductor's own IR read and write."""

import functools
from collections.abc import Iterable
from typing import Any

import sympy
from torch._inductor.dependencies import MemoryDep
from torch._inductor.virtualized import V
from torch.utils._sympy.symbol import SymT, free_symbol_is_type

from .._fx.types import size_of
from .._native import Type, may_overlap


def _region(sizes: Iterable[Any], strides: Iterable[Any], offset: Any) -> Type:
    """In elements, since all views of a buffer that we write have one dtype."""
    size = functools.partial(size_of, shapes=V.graph.sizevars.shape_env)
    return Type.tensor("uint8", "cpu", list(map(size, sizes)), list(map(size, strides)), size(offset))


def region_of(view: Any) -> Type:
    layout = view.get_layout()
    return _region(layout.size, layout.stride, layout.offset)


@functools.lru_cache(4096)
def _strided(index: sympy.Expr, loops: tuple[sympy.Symbol, ...]) -> tuple[list[sympy.Expr], sympy.Expr] | None:
    """The strides and offset of an index such as `64*i + j + 3`."""
    if free_symbol_is_type(index, SymT.TMP):  # it is loaded from a tensor
        return None
    index = sympy.expand(index)
    strides = [index.coeff(loop) for loop in loops]
    offset = sympy.expand(index - sum(stride * loop for stride, loop in zip(strides, loops, strict=True)))
    if any(part.has(*loops) for part in (offset, *strides)) or not all(stride.is_nonnegative for stride in strides):
        return None
    return strides, offset


def meeting(reads: Iterable[Any], buffer: str, region: Type) -> list[Any]:
    """Those of the reads that may see an element of the region."""

    def meets(read: Any) -> bool:
        strided = _strided(read.index, tuple(read.var_names)) if isinstance(read, MemoryDep) else None
        return strided is None or may_overlap(_region(read.size, *strided), region)

    return [read for read in reads if read.name == buffer and meets(read)]


def in_step(reads: Iterable[Any], write: Any) -> bool:
    """Whether each iteration reads only the element that it writes."""
    return all(isinstance(read, MemoryDep) and (read.index, read.size) == (write.index, write.size) for read in reads)
