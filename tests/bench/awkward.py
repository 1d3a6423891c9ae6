"""Writes a graph of an awkward shape to stdout: awkward.py SHAPE COUNT.

Each shape tempts some part of a pass, the reader or the printer to take quadratic time, or to give up and copy.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Size = int | str


def tensor(*sizes: Size, strides: Sequence[Size] | None = None, dtype: str = "f32") -> str:
    if strides is None:
        strides = [math.prod(map(int, sizes[dim + 1 :])) for dim in range(len(sizes))]
    return f"{dtype}[{listed(sizes)}][{listed(strides)}]cpu"


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


ROW, SCALAR, FLAG, COUNTER = tensor(8), tensor(), tensor(dtype="b8"), tensor(dtype="i64")


class Body:
    """One class of graph text. Values are their names."""

    def __init__(self, name: str = "GraphModule", header: Iterable[str] = ()) -> None:
        self.name, self.header = name, list(header)
        self.inputs: list[str] = []
        self.statements: list[str] = []
        self.nested: list[Body] = []
        self.outputs: list[str] = []

    def input(self, kind: str) -> str:
        name = f"x{len(self.inputs)}"
        self.inputs.append(f'{name}: "{kind}"')
        return name

    def let(self, kind: str, expression: str) -> str:
        name = f"v{len(self.statements)}"
        self.statements.append(f'{name}: "{kind}" = {expression}' if kind else f"{name} = {expression}")
        return name

    def aten(self, kind: str, op: str, *arguments: object) -> str:
        return self.let(kind, f"torch.ops.aten.{op if '.' in op else op + '.default'}({listed(arguments)})")

    def hop(self, op: str, *arguments: object) -> str:
        return self.let("", f"torch.ops.higher_order.{op}({listed(arguments)})")

    def subgraph(self, body: "Body") -> str:
        self.nested.append(body)
        return self.let("", f"self.{body.name}")

    def updated(self, row: str) -> str:
        """The row with 1 added to its first two elements."""
        part = self.aten(tensor(2), "add.Tensor", self.aten(tensor(2), "slice.Tensor", row, 0, 0, 2), 1)
        return self.aten(ROW, "slice_scatter", row, part, 0, 0, 2)

    def returning(self, outputs: Iterable[str]) -> "Body":
        self.outputs = list(outputs)
        return self

    def text(self, indent: str = "") -> str:
        lines = [*self.header, f"class {self.name}(torch.nn.Module):", f" def forward(self, {listed(self.inputs)}):"]
        lines += [f"  {statement}" for statement in self.statements]
        lines.append(f"  return ({''.join(f'{output}, ' for output in self.outputs)})")
        return "".join([f"{indent}{line}\n" for line in lines] + [body.text(indent + " ") for body in self.nested])


def bump_all(g: Body, kind: str, views: Iterable[str]) -> Body:
    for view in list(views):
        g.aten(kind, "add_.Tensor", view, 1)
    return g


def shared_bodies(count: int) -> Body:
    """Each of `count` levels calls the next twice, and can give it the operand only once."""
    inner = Body("level")
    inner.returning([inner.updated(inner.input(ROW))])
    for level in range(count):
        g = Body("level")
        callee, first = g.subgraph(inner), g.updated(g.input(ROW))
        second = g.let(ROW, g.hop("invoke_subgraph", callee, f"'level{level}'", first) + "[0]")
        third = g.let(ROW, g.hop("invoke_subgraph", callee, f"'level{level}'", second) + "[0]")
        inner = g.returning([g.aten(ROW, "add.Tensor", third, second)])
    return inner


def unbound_rows(count: int) -> Body:
    """for row in x: row += 1"""
    g = Body()
    rows = g.aten("", "unbind.int", g.input(tensor(count, 8)))
    return bump_all(g, ROW, (g.let(ROW, f"{rows}[{i}]") for i in range(count)))


def repeated_splits(count: int) -> Body:
    """for i in range(count): x.split(8)[i] += 1"""
    g = Body()
    x = g.input(tensor(8 * count))
    for i in range(count):
        bump_all(g, ROW, [g.let(ROW, f"{g.aten('', 'split.Tensor', x, 8)}[{i}]")])
    return g


def symbolic_views(count: int) -> Body:
    """x = x[1:]; x += 1, again and again, at a symbolic size."""
    g = Body(header=[f"# range: s0 {count + 2} 100000000"])
    x = g.input(tensor("s0"))
    for i in range(count):
        x = g.aten(tensor(f"s0 - {i + 1}"), "slice.Tensor", x, 0, 1)
        bump_all(g, tensor(f"s0 - {i + 1}"), [x])
    return g


def loop(count: int, step: Callable[[Body, list[str]], list[str]], copies_back: bool = True) -> Body:
    test, body, g = Body("test"), Body("body"), Body()
    for each in test, body, g:
        counter, *carries = [each.input(kind) for kind in [COUNTER, *[ROW] * count]]
    test.returning([test.aten(FLAG, "lt.Scalar", counter, 3)])
    body.returning([body.aten(COUNTER, "add.Tensor", counter, 1), *step(body, carries)])
    results = g.hop("while_loop", g.subgraph(test), g.subgraph(body), f"({counter}, {listed(carries)})", "()")
    for i, carry in enumerate(carries if copies_back else []):
        g.aten(ROW, "copy_", carry, g.let(ROW, f"{results}[{i + 1}]"))
    return g


def updated_carries(count: int) -> Body:
    return loop(count, lambda body, carries: [body.updated(carry) for carry in carries])


def written_carries(count: int) -> Body:
    return loop(count, lambda body, carries: [body.aten(ROW, "add_.Tensor", carry, 1) for carry in carries], False)


def shifted_carries(count: int) -> Body:
    """Each carry gets the next one's tensor, so any result may be any operand."""
    return loop(count, lambda body, carries: [*carries[1:], body.updated(carries[0])])


def flat_parameters(count: int) -> Body:
    """An optimizer's step on views of one flat buffer."""
    g = Body()
    lists = [
        f"[{listed(g.aten(ROW, 'slice.Tensor', flat, 0, 8 * i, 8 * i + 8) for i in range(count))}]"
        for flat in (g.input(tensor(8 * count)), g.input(tensor(8 * count)))
    ]
    g.aten("", "_foreach_add_.List", *lists)
    return g


def pure_parameters(count: int) -> Body:
    """The same step, whose results are scattered back one by one."""
    g = Body()
    new = old = g.input(tensor(8 * count))
    views = [g.aten(ROW, "slice.Tensor", old, 0, 8 * i, 8 * i + 8) for i in range(count)]
    results = g.aten("", "_foreach_add.Scalar", f"[{listed(views)}]", 1)
    for i in range(count):
        new = g.aten(tensor(8 * count), "slice_scatter", new, g.let(ROW, f"{results}[{i}]"), 0, 8 * i, 8 * i + 8)
    g.aten(tensor(8 * count), "copy_", old, new)
    return g


def shared_inputs(count: int) -> Body:
    """Inputs that lie side by side in one storage, each of which is written."""
    g = Body()
    inputs = [g.input(ROW) for _ in range(count)]
    g.header = [f"# shared: {' '.join(inputs)}", *(f"# offset: {x} {8 * i}" for i, x in enumerate(inputs))]
    return bump_all(g, ROW, inputs)


def symbolic_offsets(count: int) -> Body:
    """Stores at o, o + 1, ..., each followed by a load of the next element's old value."""
    g = Body(header=["# range: u0 0 1000", f"# range: s0 {count + 2000} 100000000", "# donated: x0"])
    new = old = g.input(tensor("s0"))
    value, place = g.input(SCALAR), g.input("Sym(u0)")
    for i in range(count):
        new = g.aten(tensor("s0"), "select_scatter", new, value, 0, place)
        place = g.let(f"Sym(u0 + {i + 1})", f"{place} + 1")
        value = g.aten(SCALAR, "neg", g.aten(SCALAR, "select.int", old, 0, place))
    return g.returning([new])


def divisions(count: int) -> Body:
    """n += n // 2 and m //= k, with no annotations."""
    g = Body()
    n = m = g.input("Sym(s0)")
    k = g.input("Sym(s1)")
    g.input(tensor("s0", "s1", strides=["s1", 1]))
    for _ in range(count // 2):
        n, m = g.let("", f"{n} + {g.let('', f'{n} // 2')}"), g.let("", f"{m} // {k}")
    return g.returning([n, m])


def nested_scatters(count: int) -> Body:
    g = Body()
    views = [g.input(tensor(count + 8))]
    for i in range(count):
        views.append(g.aten(tensor(count + 7 - i), "slice.Tensor", views[-1], 0, 1))
    new = g.aten(ROW, "add.Tensor", views[-1], 1)
    for i in reversed(range(count)):
        new = g.aten(tensor(count + 8 - i), "slice_scatter", views[i], new, 0, 1)
    g.aten(tensor(count + 8), "copy_", views[0], new)
    return g


def old_parts(count: int, whole: str, dim: int, part: str, fresh: str) -> Body:
    """Each part is computed from the old buffer, so the reads of all later parts are pending."""
    g = Body()
    new = old = g.input(whole)
    for i, view in enumerate([g.aten(part, "select.int", old, dim, i) for i in range(count)]):
        new = g.aten(whole, "select_scatter", new, g.aten(fresh, "add.Tensor", view, 1), dim, i)
    g.aten(whole, "copy_", old, new)
    return g


def old_columns(count: int) -> Body:
    return old_parts(count, tensor(8, count), 1, tensor(8, strides=[count]), ROW)


def symbolic_rows(count: int) -> Body:
    return old_parts(count, tensor(count, "s0", strides=["s0", 1]), 0, tensor("s0"), tensor("s0"))


def late_readers(count: int) -> Body:
    """`count` updates, their copy-back, and `count` readers of what that stored."""
    g = Body()
    new = old = g.input(ROW)
    for _ in range(count):
        new = g.updated(new)
    g.aten(ROW, "copy_", old, new)
    return g.returning([g.aten(SCALAR, "sum", old) for _ in range(count)])


def early_readers(count: int) -> Body:
    """An update of half the rows, and then a reader of each old row. Those of that half must move ahead of it."""
    g = Body()
    old, rows = g.input(tensor(count, 8)), g.input(tensor(count // 2, 8))
    new = g.aten(tensor(count, 8), "slice_scatter", old, rows, 0, 0, count // 2)
    sums = [g.aten(SCALAR, "sum", g.aten(ROW, "select.int", old, 0, i)) for i in range(count)]
    g.aten(tensor(count, 8), "copy_", old, new)
    return g.returning(sums)


def needless_clones(count: int) -> Body:
    g = Body()
    x = g.input(ROW)
    return g.returning([g.aten(SCALAR, "sum", clone) for clone in [g.aten(ROW, "clone", x) for _ in range(count)]])


class Shape(NamedTuple):
    build: Callable[[int], Body]
    largest: int = 100_000
    passes: str = "--functionalize --reinplace"


SHAPES = {
    shape.build.__name__: shape
    for shape in (
        Shape(shared_bodies, 190),
        Shape(unbound_rows),
        Shape(repeated_splits),
        Shape(symbolic_views, 50_000),
        Shape(updated_carries, 50_000),
        Shape(written_carries, 50_000),
        Shape(shifted_carries, 50_000),
        Shape(flat_parameters),
        Shape(pure_parameters),
        Shape(shared_inputs),
        Shape(symbolic_offsets, 50_000),
        Shape(divisions, 50_000, "--update-meta"),
        Shape(nested_scatters),
        Shape(old_columns),
        Shape(symbolic_rows, 50_000),
        Shape(late_readers, passes="--reinplace"),
        Shape(early_readers),
        Shape(needless_clones),
    )
}

if __name__ == "__main__":
    sys.stdout.write(SHAPES[sys.argv[1]].build(int(sys.argv[2])).text())
