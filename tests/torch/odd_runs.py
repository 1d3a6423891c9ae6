"""Runs graph text with PyTorch's CPU kernels, and compares two runs.

Unlike program.py it makes inputs that share memory or have offsets, and refuses a write with no defined result.
"""

import functools
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import hops
import torch
from program import storage
from torch import Tensor
from torch.fx.graph import dtype_abbrs
from torch.utils._pytree import tree_leaves

DTYPES = {name: dtype for dtype, name in dtype_abbrs.items()}
SIZE_FUNCTIONS = dict(Max=max, Min=min, Mod=operator.mod, PythonMod=operator.mod, FloorDiv=operator.floordiv)
TENSOR_TYPE = re.compile(r"(\w+)\[(.*?)\]\[(.*?)\]")
ELEMENTWISE = re.compile(
    r"(_foreach_)?(add|sub|mul|neg|abs|copy|where|clamp|clamp_min|maximum|minimum|relu|addcmul|masked_fill|fill|gt|pow"
    r"|sign|lerp|rsub|hardtanh|leaky_relu|nan_to_num|threshold_backward|sgn|conj_physical)_?"
)
MOST_ELEMENTS = 700


class UndefinedWrite(Exception):
    """Its result depends on the order in which a kernel visits elements."""


@dataclass(frozen=True)
class World:
    """What a run depends on besides the text."""

    sizes: dict[str, int] = field(default_factory=dict)
    seed: int = 0
    trips: int = 2
    idle_loops_copy: bool = True


def worlds(text: str) -> list[World]:
    lows = re.findall(r"# range: s\d+ (\d+)", text)
    pairs = [(5, 7), (2, 2), (3, 2), (2, 4), (4, 3)]
    if "0" in lows:
        pairs += [(1, 3), (3, 1), (1, 1), (0, 2), (2, 0)]
    if not lows and "higher_order.cond" not in text and "while_loop" not in text:
        return [World()]
    found = [World({"s0": a, "s1": b}, seed, (2, 3, 1, 5, 4)[seed % 5]) for seed, (a, b) in enumerate(pairs)]
    if "while_loop" in text:
        found += [World(found[0].sizes, seed, 0, copy) for seed in (1, 2) for copy in (True, False)]
    return found


def addresses(tensor: Tensor) -> list[int]:
    """Where each element starts, in bytes."""
    found = [int(tensor.storage_offset())]
    for size, stride in zip(tensor.shape, tensor.stride(), strict=True):
        found = [start + i * stride for start in found for i in range(size)]
    return [start * tensor.element_size() for start in found]


def overlaps_itself(tensor: Tensor) -> bool:
    return not tensor.is_contiguous() and len(set(addresses(tensor))) < tensor.numel()


def overlap(a: Tensor, b: Tensor) -> bool:
    def covered(tensor: Tensor) -> set[int]:
        return {start + byte for start in addresses(tensor) for byte in range(tensor.element_size())}

    return storage(a) == storage(b) and bool(covered(a) & covered(b))


def coincide(a: Tensor, b: Tensor) -> bool:
    return a.element_size() == b.element_size() and addresses(a) == addresses(b)


@functools.cache
def strict_operator(path: str) -> Callable[..., Any]:
    op = operator.attrgetter(path)(torch.ops)
    name, formals = op._schema.name.split("::")[1], op._schema.arguments
    written = {each.name for each in formals if each.alias_info and each.alias_info.is_write}

    def zeroed(*args: Any, **kwargs: Any) -> Any:
        result = op(*args, **kwargs)
        result.untyped_storage().fill_(0)
        return result

    def checked(*args: Any, **kwargs: Any) -> Any:
        given = {**{each.name: value for each, value in zip(formals, args, strict=False)}, **kwargs}
        leaves = {(key, i): leaf for key, value in given.items() for i, leaf in enumerate(tree_leaves(value))}
        tensors = {place: leaf for place, leaf in leaves.items() if isinstance(leaf, Tensor)}
        for (key, i), target in tensors.items():
            if key not in written:
                continue
            if overlaps_itself(target):
                raise UndefinedWrite(f"{name} writes an element twice")
            for (other_key, j), other in tensors.items():
                in_step = other_key not in written and i == j and ELEMENTWISE.fullmatch(name)
                if (key, i) != (other_key, j) and overlap(target, other) and not (in_step and coincide(target, other)):
                    raise UndefinedWrite(f"{name} reads what it writes")
        sizes = [tensor.shape for tensor in tensors.values()]
        result = op(*args, **kwargs)
        if sizes != [tensor.shape for tensor in tensors.values()]:
            raise UndefinedWrite(f"{name} resizes its out")
        return result

    if "empty" in name:
        return zeroed
    return checked if written and torch.Tag.inplace_view not in op.tags and name not in ("set_", "resize_") else op


class Graph:
    def __init__(self) -> None:
        vars(self).update({name: kind() for name, kind in vars(type(self)).items() if isinstance(kind, type)})

    def __call__(self, *inputs: Any) -> Any:
        return vars(type(self))["forward"](self, *inputs)


SCOPE: dict[str, Any] = dict(torch=torch, hops=hops, math=math, operator=operator, device=torch.device, inf=math.inf)
SCOPE.update(Graph=Graph, strict_operator=strict_operator)


def as_python(text: str) -> str:
    text = text.replace("torch.ops.higher_order.", "hops.").replace("(torch.nn.Module)", "(Graph)")
    return re.sub(r"torch\.ops\.(\w+\.\w+\.\w+)\(", r"strict_operator('\1')(", text)


def instantiate(text: str, **more: Any) -> Any:
    scope = SCOPE | more
    exec(as_python(text), scope)
    return scope[re.findall(r"(?m)^class (\w+)", text)[0]]()


@functools.cache
def _compiled(sizes: str) -> CodeType:
    return compile(f"[{sizes}]", "<sizes>", "eval")


def evaluate(sizes: str, world: World) -> list[int]:
    return list(eval(_compiled(sizes), dict(SIZE_FUNCTIONS), world.sizes))


def listed(word: str, text: str) -> list[str]:
    return " ".join(re.findall(rf"# {word}: (.*)", text)).split()


def make_inputs(text: str, world: World) -> tuple[list[Any], dict[str, Tensor]]:
    """The inputs, and each tensor's whole storage by name. `p` and `q` pick branches, and `trips` bounds loops."""
    generator = torch.Generator().manual_seed(world.seed)

    def numbers(count: int, dtype: torch.dtype) -> Tensor:
        x = torch.randint(-9, 10, (count,), generator=generator)
        return x > 0 if dtype == torch.bool else (x + 1j * x.flip(0) if dtype.is_complex else x).to(dtype)

    offsets, shared = dict(re.findall(r"# offset: (\w+) (.*)", text)), listed("shared", text)
    controls = {"p": world.seed & 1, "q": world.seed >> 1 & 1, "trips": world.trips}
    annotations = dict(re.findall(r'(\w+): "(.*?)"', re.findall(r"def forward\((.*)\):", text)[0]))
    layouts, ends = {}, {}
    for name, annotation in annotations.items():
        if parts := TENSOR_TYPE.match(annotation):
            sizes, strides, [offset] = (evaluate(each, world) for each in (parts[2], parts[3], offsets.get(name, "0")))
            extent = 0 if 0 in sizes else 1 + sum((size - 1) * step for size, step in zip(sizes, strides, strict=True))
            layouts[name], ends[name] = (DTYPES[parts[1]], sizes, strides, offset), offset + extent
    inputs: list[Any] = []
    storages: dict[str, Tensor] = {}
    for name, annotation in annotations.items():
        if name not in layouts:
            inputs += evaluate(annotation.removeprefix("Sym"), world)
            continue
        dtype, sizes, strides, offset = layouts[name]
        # A storage ends with its last input, so that PyTorch refuses a program that reaches beyond them.
        group = [other for other in shared if other in ends] if name in shared else [name]
        earlier = [storages[other] for other in group if other in storages]
        storages[name] = earlier[0] if earlier else numbers(max(ends[other] for other in group), dtype)
        if name in controls:
            storages[name].fill_(controls[name])
        inputs.append(storages[name].as_strided(sizes, strides, offset))
    return inputs, storages


def layout(sizes: Sequence[int], strides: Sequence[int]) -> tuple[list[int], list[int]]:
    """Without the strides that address nothing."""
    return list(sizes), [stride for size, stride in zip(sizes, strides, strict=True) if size > 1 and 0 not in sizes]


@dataclass
class Run:
    world: World
    inputs: list[Any]
    storages: dict[str, Tensor]
    outputs: list[Any] = field(default_factory=list)
    untrue_types: list[str] = field(default_factory=list)
    skipped_a_loop: bool = False


class Program:
    def __init__(self, text: str) -> None:
        self.text = text
        noting = re.sub(r'(?m)^( +)(\w+): (".*?") = (.*?)(;  .*)?$', r"\1\2 = note('\2', \3, \4)", text)
        self.graph = instantiate(noting, note=self.note)

    def note(self, name: str, annotation: str, value: Any) -> Any:
        if isinstance(value, Tensor) and (parts := TENSOR_TYPE.match(annotation)):
            try:
                said = layout(evaluate(parts[2], self.current.world), evaluate(parts[3], self.current.world))
            except NameError:  # a size that depends on data
                return value
            if (DTYPES[parts[1]], said) != (value.dtype, layout(value.shape, value.stride())):
                real = f"{dtype_abbrs[value.dtype]}{list(value.shape)}{list(value.stride())}"
                self.current.untrue_types.append(f"{name} says {annotation} and is {real}")
        return value

    def run(self, world: World) -> Run:
        self.current = run = Run(world, *make_inputs(self.text, world))
        torch.default_generator.manual_seed(world.seed)
        hops.Control.skipped_a_loop, hops.Control.idle_loops_copy = False, world.idle_loops_copy
        run.outputs = tree_leaves(self.graph(*run.inputs))
        run.skipped_a_loop = hops.Control.skipped_a_loop
        return run


def same(a: Any, b: Any) -> bool:
    if not isinstance(a, Tensor) or not isinstance(b, Tensor):
        return not isinstance(a, Tensor) and not isinstance(b, Tensor) and a == b
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    return a.equal(b) or ((a.is_floating_point() or a.is_complex()) and a.allclose(b, 1e-4, 1e-4, equal_nan=True))


def layouts(values: Sequence[Any]) -> list[tuple[list[int], list[int]]]:
    return [layout(value.shape, value.stride()) for value in values if isinstance(value, Tensor)]


def sharing(run: Run, donated: Sequence[str]) -> list[int]:
    """For each output, the first input or output whose memory it shares. Donated memory is anyone's."""
    given_up = {storage(run.storages[name]) for name in donated}
    kept = [value for value in run.inputs if not isinstance(value, Tensor) or storage(value) not in given_up]
    first: dict[int, int] = {}
    owners = [
        first.setdefault(storage(value), i) if isinstance(value, Tensor) and value.numel() else i
        for i, value in enumerate(kept + run.outputs)
    ]
    return owners[len(kept) :]


def difference(before: Run, after: Run, donated: Sequence[str]) -> str | None:
    if len(before.outputs) != len(after.outputs):
        return "wrong: the number of outputs"
    for i, pair in enumerate(zip(before.outputs, after.outputs, strict=True)):
        if not same(*pair):
            return f"wrong: output {i}"
    for name, memory in before.storages.items():
        if name not in donated and not same(memory, after.storages[name]):
            return f"wrong: input {name}"
    if layouts(before.inputs) != layouts(after.inputs):
        return "wrong: the layout of an input"
    if layouts(before.outputs) != layouts(after.outputs):
        return f"wrong: output layouts {layouts(before.outputs)} became {layouts(after.outputs)}"
    # A loop without a trip may give its carries or copies of them.
    if not before.skipped_a_loop and sharing(before, donated) != sharing(after, donated):
        return f"wrong: sharing {sharing(before, donated)} became {sharing(after, donated)}"
    return f"mistyped: {after.untrue_types[0]}" if after.untrue_types else None
