"""Seeded random Python programs that update buffers, for `torch.compile`.

Each line runs as it is written, so every program is valid. It is also well defined: indices are distinct, and a write's
source is a new tensor, or shares no element with its destination.
"""

import math
import random
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._higher_order_ops.while_loop import while_loop


@torch.library.custom_op("random_programs::blend", mutates_args=("into",))
def blend(into: Tensor, other: Tensor, scale: float = 0.5) -> None:
    into.mul_(scale).add_(other)


@torch.library.custom_op("random_programs::bump_all", mutates_args=("all",))
def bump_all(all: list[Tensor]) -> Tensor:
    total = sum(each.sum() for each in all)
    for each in all:
        each.add_(1)
    return torch.as_tensor(total) / 64


bump_all.register_fake(lambda all: all[0].new_empty(()))

SCOPE = {"torch": torch, "while_loop": while_loop, "blend": blend, "bump_all": bump_all}
SIZES = (2, 3, 4, 4, 6, 17, 20)


def _addresses(tensor: Tensor) -> Tensor:
    slots = torch.arange(tensor.untyped_storage().nbytes() // tensor.element_size())
    return slots.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset()).flatten()


def _overlap(a: Tensor, b: Tensor) -> bool:
    is_shared = a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr()
    return is_shared and bool(torch.isin(_addresses(a), _addresses(b)).any())


class Block:
    """The lines of one function. A subgraph may read what its caller has, and writes only tensors of its own."""

    def __init__(self, program: "Program", readable: list[str], depth: int) -> None:
        self.program, self.rng, self.values = program, program.rng, program.values
        self.readable, self.depth = list(readable), depth
        self.buffers: list[str] = []
        self.writable: list[str] = []
        self.lines: list[str] = []

    def run(self, *lines: str) -> None:
        exec("\n".join(lines), self.values)
        self.lines += lines

    def let(self, expression: str, is_buffer: bool = False) -> str:
        name = self.program.new_name()
        self.run(f"{name} = {expression}")
        self.readable.append(name)
        if is_buffer:
            self.adopt(name)
        return name

    def adopt(self, name: str) -> None:
        self.buffers.append(name)
        self.writable.append(name)

    def tensor(self, expression: str) -> Tensor:
        return eval(expression, self.values)  # type: ignore[no-any-return]

    def view(self, base: str) -> str:
        rng, tensor = self.rng, self.tensor(base)
        if tensor.ndim == 0:
            return base
        dim = rng.randrange(tensor.ndim)
        size, before = tensor.size(dim), ":, " * dim
        start = rng.randrange(size)
        ranged = f"{base}[{before}{start}:{rng.randint(start + 1, size)}]"
        choices = [ranged, ranged, f"{base}[{before}{start // 2}::2]", f"{base}.chunk(2, {dim})[-1]"]
        if tensor.ndim > 1:
            choices += [f"{base}[{before}{start}]"] * 3 + [f"{base}.transpose(0, -1)", f"{base}.diagonal()"]
            choices += [f"{base}.unbind({dim})[{start}]"] + [f"{base}.view(-1)"] * tensor.is_contiguous()
            choices += [f"{base}.select({dim}, at)"] * (3 if self.program.reads_data and size > 1 else 0)
        return rng.choice(choices + [f"{base}[None]"] * (tensor.ndim < 3))

    def target(self) -> str:
        target = self.rng.choice(self.writable + self.buffers[:1] * 3)
        for _ in range(self.rng.choice((0, 1, 1, 1, 2, 2))):
            target = self.view(target)
        return target

    def operand(self, shape: torch.Size) -> str:
        """Broadcasts to the shape."""
        for _ in range(6):
            name = self.rng.choice(self.readable + self.buffers)
            name = self.view(name) if self.rng.random() < 0.3 else name
            while self.tensor(name).ndim > len(shape):
                name += f"[{self.rng.randrange(len(self.tensor(name)))}]"
            spare = [has - wanted for has, wanted in zip(self.tensor(name).shape[::-1], shape[::-1], strict=False)]
            if spare and min(spare) >= 0:
                starts = [self.rng.randint(0, each) for each in spare]
                cuts = [f"{start}:{start + wanted}" for start, wanted in zip(starts, shape[::-1], strict=False)]
                return f"{name}[{', '.join(cuts[::-1])}]"
        return f"{self.rng.choice(self.readable)}.mean()"

    def expression(self, shape: torch.Size) -> str:
        a, b = self.operand(shape), self.operand(shape)
        forms = [f"({a} - {b} * 0.5)", f"({a} + 1)", f"{a}.clone()", f"torch.maximum({a}, -{b})", f"{a}.tanh()"]
        return self.rng.choice(forms + [f"{a}.flip(0)", f"{a}.cumsum(0) / 8"] * (self.tensor(a).ndim > 0))

    def source(self, target: str, shape: torch.Size) -> str:
        plain = self.operand(shape)
        is_apart = not _overlap(self.tensor(plain), self.tensor(target)) and ", at)" not in plain + target
        return plain if is_apart and self.rng.random() < 0.4 else f"({self.expression(shape)})"

    def store(self) -> None:
        target = self.target()
        source = self.source(target, self.tensor(target).shape)
        forms = [f".copy_({source})"] * 3 + [f".add_({source})", f".mul_(0.5).sub_({source})", ".neg_()", ".fill_(2)"]
        self.run(target + self.rng.choice(forms + [f".masked_fill_(pick[0] > {self.rng.randint(-1, 1)}, 3)"]))

    def stencil(self) -> None:
        target = self.target()
        if (tensor := self.tensor(target)).ndim > 0 and len(tensor) > 2:
            forms = ("{0}[1:-1] = {0}[2:] - {0}[:-2]", "{0}[1:] = {0}[:-1].clone()", "{0}[1:] += {0}[:1] * 0.5")
            self.run(self.rng.choice(forms + ("{0}.copy_({0}.roll(1, 0))", "{0}.sub_({0}.mean(0))")).format(target))

    def indexed(self) -> None:
        target = self.target()
        if (tensor := self.tensor(target)).ndim == 0:
            return
        dim = self.rng.randrange(tensor.ndim)
        size = tensor.size(dim)
        index = self.rng.choice((f"(pick[:{min(size, 2)}] + {size - 1}) % {size}", f"steps({size - size // 2})"))
        shape = torch.Size([*tensor.shape[:dim], len(self.tensor(index)), *tensor.shape[dim + 1 :]])
        rows = f"{self.source(target, shape)}.expand{tuple(shape)}"
        spread = f"({index}).view({[-1 if each == dim else 1 for each in range(tensor.ndim)]}).expand{tuple(shape)}"
        forms = [f"[{':, ' * dim}{index}] = {rows}"] * 2 + [f"[{target} > 0.3] = -1"]
        forms += [f".index_{kind}_({dim}, {index}, {rows})" for kind in ("copy", "add")]
        self.run(
            target + self.rng.choice(forms + [f".scatter{kind}_({dim}, {spread}, {rows})" for kind in ("", "_add")])
        )

    def custom(self) -> None:
        target, other = self.target(), self.target()
        # Stock Inductor writes out of bounds if a custom operator gets a view of an input that has an offset.
        if ", at)" in target + other or "offset" in self.program.layouts:
            return
        if self.rng.random() < 0.7 or self.depth > 0:
            self.run(f"blend({target}, {self.expression(self.tensor(target).shape)})")
        elif not _overlap(self.tensor(target), self.tensor(other)):
            self.let(f"bump_all([{target}, {other}])")

    def foreach(self) -> None:
        a, b = self.target(), self.target()
        if not _overlap(self.tensor(a), self.tensor(b)) and ", at)" not in a + b:
            self.run(f"torch._foreach_mul_([{a}, {b}], 0.5)")

    def read(self) -> None:
        name = self.rng.choice(self.readable + self.buffers)
        name = self.view(name) if self.rng.random() < 0.5 else name
        tensor = self.tensor(name)
        forms = [f"{name} * 0.5", f"{name}.clone()", f"torch.zeros_like({name})", self.expression(tensor.shape)]
        if tensor.ndim > 0 and tensor.numel() < 2000:
            forms += [f"torch.cat([{name}, {name} + 1])", f"{name}.sum(0) / 8", f"{name}[pick[:2] % {len(tensor)}]"]
        if tensor.ndim == 2:
            forms += [f"{name} @ {name}.t().tanh() / 8"] * 2
        self.let(self.rng.choice(forms), is_buffer=self.rng.random() < 0.5)

    def keep_view(self) -> None:
        if ", at)" not in (view := self.view(self.rng.choice(self.writable))):
            self.writable.append(self.let(view))

    def subgraph(self, header: str, carried: list[str], counter: str = "") -> tuple[str, list[str]]:
        """A function that returns a new version of each carried tensor."""
        name, parameters = self.program.new_name(), [self.program.new_name() for _ in carried]
        self.values.update((new, self.tensor(old).clone()) for new, old in zip(parameters, carried, strict=True))
        apart = [each for each in self.readable if self.tensor(each)._base is None and each not in carried]
        inner = Block(self.program, [*apart, *parameters], self.depth + 1)
        results = [inner.let(f"{each}.clone()", is_buffer=True) for each in parameters]
        inner.fill(self.rng.choice((0, 1, 2, 3)))
        results = [self.rng.choice([each] * 5 + [f"{each} + 1"]) for each in results]
        if len(results) == 2 and len({self.tensor(each).shape for each in results}) == 1 and self.rng.random() < 0.3:
            results.reverse()
        body = [*inner.lines, f"return ({counter}{', '.join(results)},)"]
        return name, [f"def {name}({header}{', '.join(parameters)}):", *(f"    {line}" for line in body)]

    def control_flow(self) -> None:
        rng = self.rng
        whole = [each for each in self.buffers if self.tensor(each).is_contiguous() and self.tensor(each).ndim > 0]
        whole = [each for each in whole if min(self.tensor(each).shape) > 1 and not self.tensor(each).storage_offset()]
        if not whole or self.depth > 1:
            return
        carried = rng.sample(whole, min(len(whole), rng.choice((1, 1, 2))))
        results, given = [self.program.new_name() for _ in carried], "".join(f"{each}, " for each in carried)
        if rng.random() < 0.5:
            (first, lines), (second, more) = self.subgraph("", carried), self.subgraph("", carried)
            call = f"= torch.cond(pick[0] > {rng.randint(-1, 0)}, {first}, {second}, ({given}))"
            self.run(*lines, *more, f"{', '.join(results)}, {call}")
        else:
            body, lines = self.subgraph("i, ", carried, "i + 1, ")
            call = f"= while_loop(lambda i, *_: i < {rng.choice((0, 1, 2, 3))}, {body}, (pick[0] * 0, {given}))"
            self.run(*lines, f"_, {', '.join(results)} {call}")
        for old, new in zip(carried, results, strict=True):
            if rng.random() < 0.7:
                self.run(f"{old}.copy_({new})")
            else:
                self.readable.append(new)
                self.adopt(new)

    def fill(self, count: int) -> None:
        steps: dict[Callable[[], None], float] = {self.store: 6, self.stencil: 2, self.indexed: 4, self.read: 3}
        steps |= {self.keep_view: 1, self.custom: 0.7, self.foreach: 0.4, self.control_flow: self.program.branches}
        for step in self.rng.choices(list(steps), list(steps.values()), k=count):
            step()


class Program:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.seed, self.names = seed, 0
        self.is_dynamic, self.reads_data = rng.random() < 0.1, rng.random() < 0.08
        self.branches = 0 if self.is_dynamic or self.reads_data else rng.choice((0, 0, 0, 2.5))
        first = [rng.choice(SIZES) for _ in range(rng.choice((1, 2, 2, 3)))]
        self.shapes = [first] + [rng.choice((first, first[::-1], first[1:] or [6])) for _ in range(rng.randint(0, 2))]
        self.layouts = [rng.choice(("plain",) * 6 + ("transposed", "offset", "gaps")) for _ in self.shapes]
        names = [f"x{i}" for i in range(len(self.shapes))]
        self.values: dict[str, Any] = {
            **self.scope("cpu"),
            **dict(zip([*names, "pick"], self.inputs("cpu"), strict=True)),
        }
        top = Block(self, names, 0)
        for name in names[: rng.choice((1, 2, 3))]:
            top.adopt(name)
        if self.reads_data:
            top.run("at = pick[1].item()", "torch._check(at >= 0)", "torch._check(at < 2)")
        top.fill(rng.randint(4, 10))
        outputs = dict.fromkeys(rng.choice(top.readable) for _ in range(rng.randint(1, 3)))
        outputs.update(dict.fromkeys(each for each in top.buffers if each not in names and rng.random() < 0.6))
        lines = [*top.lines, f"return {', '.join(outputs)},"]
        self.source = "\n    ".join([f"def program({', '.join(names)}, pick):", *lines])

    def new_name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    @staticmethod
    def scope(device: str) -> dict[str, Any]:
        return {**SCOPE, "steps": lambda count: torch.arange(count, device=device) * 2}

    def function(self, device: str) -> Callable[..., Any]:
        exec(self.source, scope := self.scope(device))
        return scope["program"]  # type: ignore[no-any-return]

    def inputs(self, device: str) -> list[Tensor]:
        """The same on every call. Each is a part of a storage whose other elements must not change."""
        source, tensors = torch.Generator().manual_seed(self.seed), []
        for shape, layout in zip(self.shapes, self.layouts, strict=True):
            count = math.prod(shape)
            flat = torch.randn(count * (2 if layout in ("offset", "gaps") else 1), generator=source).to(device)
            part = flat[count:] if layout == "offset" else flat[::2] if layout == "gaps" else flat
            laid = part.view(shape[::-1]).permute(*reversed(range(len(shape)))) if layout == "transposed" else part
            tensors.append(laid.view(shape).detach())
        return [*tensors, torch.tensor([0, 1], device=device)]
