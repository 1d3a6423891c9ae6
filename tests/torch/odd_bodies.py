"""A body of graph text under construction. Each call is run as it is added, at several sizes, so all are valid."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import torch
from odd_runs import MOST_ELEMENTS, SCOPE, as_python, instantiate
from torch import Tensor
from torch.fx.graph import dtype_abbrs

DTYPES = {"f16", "f32", "f64", "c64", "c128", "i16", "i32", "i64", "u8", "b8"}
CONTROLS = ["p", "q", "trips"]
END = 2**63 - 1

Parameter = tuple[str, Sequence[Any]]
"""A name, and its value at each size."""


class Reject(Exception):
    """What was drawn doesn't fit, so something else is drawn."""


@dataclass
class Draft:
    """What the bodies of one program share."""

    dice: random.Random
    features: str
    is_symbolic: bool
    numbers: Iterator[int] = field(default_factory=itertools.count)


def list_of(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def tuple_of(items: Iterable[object]) -> str:
    return f"({' '.join(f'{item},' for item in items)})"


def _copy(tensor: Tensor) -> Tensor:
    copy = torch.empty(0, dtype=tensor.dtype)
    copy.set_(tensor.untyped_storage().clone(), tensor.storage_offset(), tensor.shape, tensor.stride())
    return torch._neg_view(copy) if tensor.is_neg() else copy.conj() if tensor.is_conj() else copy


class Body:
    """Values go by name. The pool holds those that later calls may take."""

    def __init__(self, draft: Draft, parameters: Sequence[Parameter], depth: int = 0) -> None:
        self.draft, self.dice, self.depth = draft, draft.dice, depth
        self.scopes = [dict(SCOPE, self=SimpleNamespace()) for _ in parameters[0][1]]
        self.lines: list[str] = []
        self.subgraphs: list[str] = []
        self.parameters = [name for name, _ in parameters]
        self.signature = ", ".join(self.bind(name, values) for name, values in parameters)
        self.pool = [name for name in self.parameters if name not in (*CONTROLS, "i")]

    def has(self, feature: str) -> bool:
        return feature in self.draft.features

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def value(self, name: str) -> Any:
        return self.scopes[0][name]

    def values(self, name: str) -> list[Any]:
        return [scope[name] for scope in self.scopes]

    def pairs(self, a: str, b: str) -> Iterator[tuple[Tensor, Tensor]]:
        return zip(self.values(a), self.values(b), strict=True)

    def bind(self, name: str, values: Sequence[Any]) -> str:
        """The name with its annotation. Symbolic types are left to hoplite-opt."""
        for scope, value in zip(self.scopes, values, strict=True):
            scope[name] = value
        if self.draft.is_symbolic or not isinstance(first := values[0], Tensor):
            return name
        return f'{name}: "{dtype_abbrs[first.dtype]}{list(first.shape)}{list(first.stride())}cpu"'

    def emit(self, expression: str, keep: bool = True) -> str:
        code = compile(as_python(expression), "<call>", "eval")
        try:
            values = [eval(code, scope) for scope in self.scopes]
        except Exception as problem:
            raise Reject from problem
        first = values[0]
        if isinstance(first, Tensor):
            if first.numel() > MOST_ELEMENTS or dtype_abbrs[first.dtype] not in DTYPES:
                raise Reject
            if any(value.ndim != first.ndim for value in values):
                raise Reject
        elif isinstance(first, (list, tuple)) and any(len(value) != len(first) for value in values):
            raise Reject
        name = f"v{next(self.draft.numbers)}"
        self.lines.append(f"{self.bind(name, values)} = {expression}")
        if keep and isinstance(first, Tensor) and first.dtype != torch.bool:
            self.pool.append(name)
        return name

    def call(self, op: str, *arguments: object, keep: bool = True, space: str = "aten") -> str:
        overload = op if "." in op or space == "higher_order" else f"{op}.default"
        return self.emit(f"torch.ops.{space}.{overload}({', '.join(map(str, arguments))})", keep)

    def call_one_of(self, x: str, choices: Sequence[Sequence[Any]]) -> str:
        """Each choice is an operator, and the arguments that follow `x`."""
        op, *arguments = self.dice.choice(choices)
        return self.call(op, x, *arguments)

    def items(self, name: str, most: int = 3) -> list[str]:
        count = len(self.value(name))
        return [self.emit(f"{name}[{i}]") for i in sorted(self.dice.sample(range(count), min(count, most)))]

    def pick(self, fits: Callable[[str], object] = bool) -> str:
        if not (names := [name for name in self.pool if fits(name)]):
            raise Reject
        return self.dice.choice(names[-4:] if self.chance(0.5) else names)

    def pick_typed(self, wanted: Sequence[Tensor]) -> str:
        def types(tensors: Sequence[Tensor]) -> list[object]:
            return [(t.dtype, t.shape, t.stride(), t.is_conj(), t.is_neg()) for t in tensors]

        return self.pick(lambda name: types(self.values(name)) == types(wanted))

    def dim(self, x: str) -> int:
        return self.dice.randrange(self.value(x).ndim or 1)

    def size(self, x: str, dim: int) -> int | str:
        sizes = {tensor.shape[dim] for tensor in self.values(x)}
        return int(sizes.pop()) if len(sizes) == 1 else self.call("sym_size.int", x, dim)

    def sizes(self, x: str) -> str:
        return list_of(self.size(x, dim) for dim in range(self.value(x).ndim))

    def cut_like(self, x: str) -> str:
        def contains(a: Tensor, b: Tensor) -> bool:
            return a.ndim == b.ndim and a.shape != b.shape and all(a.size(d) >= b.size(d) for d in range(a.ndim))

        y = self.pick(lambda y: all(a.dtype == b.dtype and contains(a, b) for a, b in self.pairs(y, x)))
        for dim in range(self.value(x).ndim):
            if any(spare := [a.size(dim) - b.size(dim) for a, b in self.pairs(y, x)]):
                start, size = self.dice.randint(0, min(spare)), self.size(x, dim)
                end = start + size if isinstance(size, int) else self.emit(f"{size} + {start}")
                y = self.call("slice.Tensor", y, dim, start, end)
        return y

    def like(self, x: str, broadcasts: bool = False) -> str:
        """A value of the sizes of `x`. Now and then it is `x` itself, or of another dtype."""

        def shape_fits(a: Tensor, b: Tensor) -> bool:
            trailing = zip(reversed(a.shape), reversed(b.shape), strict=False)
            return a.ndim <= b.ndim and all(m in (1, n) for m, n in trailing) if broadcasts else a.shape == b.shape

        def fits(y: str) -> bool:
            allowed = (y != x or self.chance(0.2)) and (self.value(y).dtype == self.value(x).dtype or self.chance(0.1))
            return allowed and all(shape_fits(a, b) for a, b in self.pairs(y, x))

        if self.chance(0.35):
            with suppress(Reject):
                return self.cut_like(x)
        with suppress(Reject):
            return self.pick(fits)
        return self.call("mul.Tensor", x, 3)

    def operand_for(self, x: str) -> str:
        return self.like(x, broadcasts=True)

    def mask_for(self, x: str) -> str:
        return self.call("gt.Scalar", self.operand_for(x), 0)

    def passing(self, names: Sequence[str]) -> list[Parameter]:
        """Parameters of a subgraph that gets these values."""
        return [(name if name in CONTROLS else f"a{next(self.draft.numbers)}", self.values(name)) for name in names]

    def subgraph(self, parameters: Sequence[Parameter]) -> "Body":
        return Body(self.draft, [(name, [*map(_copy, values)]) for name, values in parameters], self.depth + 1)

    def attach(self, subgraph: "Body", result: str) -> str:
        name = f"g{next(self.draft.numbers)}"
        self.subgraphs.append(subgraph.text(name, result))
        for scope in self.scopes:
            setattr(scope["self"], name, instantiate(self.subgraphs[-1]))
        return self.emit(f"self.{name}")

    def attempt(self, step: Callable[["Body"], object]) -> bool:
        marks = len(self.lines), len(self.pool), len(self.subgraphs)
        try:
            step(self)
        except (Reject, IndexError):
            del self.lines[marks[0] :], self.pool[marks[1] :], self.subgraphs[marks[2] :]
            return False
        return True

    def text(self, name: str, result: str) -> str:
        lines = [
            f"def forward(self, {self.signature}):",
            *(f"    {line}" for line in [*self.lines, f"return {result}"]),
        ]
        lines += "".join(self.subgraphs).splitlines()
        return f"class {name}(torch.nn.Module):\n" + "".join(f"    {line}\n" for line in lines)
