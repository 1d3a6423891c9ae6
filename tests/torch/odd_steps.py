"""The steps of a random program: views, computations, writes, pure updates and control flow."""

from collections.abc import Callable, Sequence
from typing import Any

from odd_bodies import CONTROLS, END, Body, Parameter, Reject, list_of, tuple_of
from odd_runs import addresses, overlaps_itself

CPU = "device = device(type='cpu')"
INT64 = "dtype = torch.int64"
SLICES = [(0, -1), (1, END), (0, 1), (0, 2), (1, 2), (1, 3), (-1, END), (-2, END), (1, -1), (0, END), (2, 4)]
SLICES += [(2, 99), (-99, 2)]
EMPTY_SLICES = [(2, 1), (9, 99)]
PURE_TWINS = {"normal": "normal_functional", "bernoulli.float": "bernoulli.p"}

Call = tuple[Any, ...]
"""An operator, and the arguments that follow the first."""


def one_of(b: Body, *steps: Callable[[], Any]) -> Any:
    return b.dice.choice(steps)()


def slice_bounds(b: Body, x: str, dim: int) -> Sequence[object]:
    if b.draft.is_symbolic and b.chance(0.4) and isinstance(size := b.size(x, dim), str):
        cut = b.emit(b.dice.choice(["{} // 2", "{} - 1", "{} - 2", "{} % 2", "{} - 3", "2 - {}"]).format(size))
        return b.dice.choice([(0, cut), (cut, END), (cut, size), (1, cut), (cut, -1), (cut, b.emit(f"{cut} + 1"))])
    return b.dice.choice([*SLICES, (None, None), *EMPTY_SLICES * b.has("e")])


def strided_part(b: Body, x: str) -> Call:
    """An `as_strided` that stays within the elements of `x`. A subgraph can't know the offset of its operand."""
    tensor, start = b.value(x), b.value(x).storage_offset()
    sizes = [b.dice.randint(1, 3) for _ in range(b.dice.randint(1, 2))]
    strides = [b.dice.choice([1, 2, 3, 4, *tensor.stride()]) for _ in sizes]
    offset = None if b.depth else b.dice.choice([None, start, start + b.dice.randint(0, 3)])
    try:
        part = tensor.as_strided(sizes, strides, offset)
    except RuntimeError as problem:
        raise Reject from problem
    if (b.depth and not tensor.is_contiguous()) or not set(addresses(part)) <= set(addresses(tensor)):
        raise Reject
    return "as_strided", sizes, strides, offset


def view_with_scatter(b: Body, x: str) -> Call:
    rank, dim, other, draw = b.value(x).ndim, b.dim(x), b.dim(x), b.dice.random()
    if not rank:
        raise Reject
    spelled = b.dice.choice([dim, dim - rank])
    if draw < 0.45:
        return "slice.Tensor", spelled, *slice_bounds(b, x, dim), b.dice.choice([1, 1, 1, 2, 3])
    if draw < 0.72:
        return "select.int", spelled, b.dice.choice([0, 1, -1, -2, 2])
    if draw < 0.82 and dim != other:
        return "diagonal", b.dice.choice([0, 0, 1, -1, 2]), dim, other
    if b.has("a") and not b.draft.is_symbolic and b.value(x).numel():
        return strided_part(b, x)
    raise Reject


def reinterpretations(is_complex: bool) -> list[Call]:
    if is_complex:
        names = ["_conj", "_conj", "view_as_real", "real", "imag", "_neg_view", "resolve_conj", "mH"]
        return [*zip(names), ("view.dtype", "torch.float32")]
    dtypes = ["int32", "int32", "float32", "float32", "int16", "uint8", "int64", "complex64"]
    return [*zip(["view_as_complex", "_neg_view", "resolve_neg"]), *(("view.dtype", f"torch.{t}") for t in dtypes)]


def view(b: Body) -> object:
    x = b.pick()
    tensor, rank, dim, other = b.value(x), b.value(x).ndim, b.dim(x), b.dim(x)
    if b.has("d") and b.chance(0.35):
        return b.call_one_of(x, reinterpretations(tensor.is_complex()))
    if b.chance(0.55):
        return b.call_one_of(x, [view_with_scatter(b, x)])
    if b.chance(0.15):
        splits: list[Call] = [("split.Tensor", b.dice.randint(1, 3), dim), ("unbind.int", dim), ("chunk", 2, dim)]
        splits += [("tensor_split.sections", 2, dim), ("tensor_split.indices", [2, 1], dim)]
        return b.items(b.call_one_of(x, splits))
    views: list[Call] = [("t",), ("transpose.int", dim, other), ("movedim.int", dim, other), ("alias",), ("detach",)]
    views += [("permute", b.dice.sample(range(rank), rank)), ("unsqueeze", b.dice.randint(0, rank))]
    views += [("view", [-1]), ("view", [2, -1]), ("view", [-1, 2]), ("_unsafe_view", [-1]), ("unfold", dim, 2, 2)]
    views += [("narrow", dim, b.dice.choice([0, 1, -1]), 1), *(("expand", [n] + [-1] * rank) for n in (1, 2))]
    if not b.has("z"):  # whether these copy would depend on the size
        views += [("reshape", [-1]), ("reshape", [2, -1]), ("contiguous",), ("flatten.using_ints",)]
        views += [("to.dtype", "torch.float32")]
    if not b.draft.is_symbolic:
        views += [("squeeze.dim", dim), ("squeeze",), ("expand", [3 if n == 1 else n for n in tensor.shape])]
        views += [("unfold", dim, 2, 1)] * b.has("a")
    return b.call_one_of(x, views)


def call_with_twin(b: Body, x: str) -> Call:
    """A call that keeps the sizes of `x`, and has an in-place twin."""
    tensor, dim, number = b.value(x), b.dim(x), b.dice.choice([2, -1, 3, 5])
    choices: list[Call]
    match b.dice.randrange(24 if b.has("r") else 19):
        case 0 | 1 | 2 | 3:
            choices = [(f"{b.dice.choice(['add', 'add', 'sub', 'mul'])}.Tensor", b.operand_for(x))]
        case 4 | 5:
            choices = [("add.Tensor", number), ("mul.Tensor", number)]
        case 6 | 7 | 8:
            choices = [("copy", b.operand_for(x))]
        case 9:
            choices = [("fill.Scalar", number), ("zero",), ("neg",), ("relu",), ("clamp", -2, 4)]
        case 10:
            choices = [("fill.Tensor", b.pick(lambda y: b.value(y).ndim == 0))]
        case 11:
            choices = [("masked_fill.Scalar", b.mask_for(x), number)]
        case 12:
            choices = [("addcmul", b.operand_for(x), b.operand_for(x))]
        case 13:
            choices = [("cumsum", dim), ("tril",), ("triu", 1)]
        case 14 if tensor.ndim == 2:
            left = b.pick(lambda y: b.value(y).ndim == 2 and len(b.value(y)) == len(tensor))
            choices = [("addmm", left, b.pick(lambda y: b.value(y).shape == (b.value(left).size(1), tensor.size(1))))]
        case 14 | 15 | 16 | 17 | 18:
            index = b.call("arange.start_step", 1, -1, -1, CPU, keep=False)
            source = b.like(b.call("slice.Tensor", x, dim, 0, 2))
            choices = [("index_put", list_of([*[None] * dim, index]), source, b.chance(0.3))]
            choices += [("index_add", dim, index, source), ("index_copy", dim, index, source)]
            choices += [("index_fill.int_Scalar", dim, index, number)]
        case _:
            choices = [("uniform",), ("normal",), ("bernoulli.float", 0.5), ("exponential",), ("random.to", 9)]
    return b.dice.choice(choices)


def compute_rarely(b: Body, x: str) -> Any:
    y, dim = b.like(x), b.dim(x)

    def zeros() -> str:
        return b.call("zeros_like", x, INT64, keep=False)

    return one_of(
        b,
        lambda: b.call("gather", y, dim, zeros()),
        lambda: b.call("scatter_add", x, dim, zeros(), y),
        lambda: b.call("scatter_reduce.two", x, dim, zeros(), y, "'amax'"),
        lambda: b.call("scatter.value", x, dim, zeros(), 3),
        lambda: b.call("masked_scatter", x, b.call("gt.Scalar", y, 0), b.like(x)),
        lambda: b.call("index_put", x, list_of([b.call("gt.Scalar", y, 0)]), b.call("sum", y)),
        lambda: b.call("_unsafe_index_put", x, list_of([b.call("arange", 1)]), b.call("sum", y)),
        lambda: b.call("put", x, zeros(), y, True),
        lambda: b.call("take", y, zeros()),
        lambda: b.call("mm", x, y),
        lambda: b.call("bmm", x, y),
        lambda: b.call("baddbmm", x, y, y),
        lambda: b.call("addmv", x, b.pick(), y),
        lambda: b.call("addr", x, b.pick(), b.pick()),
        lambda: b.call("lerp.Scalar", x, y, 0.5),
        lambda: b.call("clamp.Tensor", x, y),
        lambda: b.call("threshold_backward", x, y, 0),
        lambda: b.call("rsub.Tensor", x, y),
        lambda: b.call("hardtanh", x),
        lambda: b.call("leaky_relu", x, 0.5),
        lambda: b.call("alias_copy", x),
        lambda: b.call("_softmax", x, dim, False),
        lambda: b.call("cumprod", b.call("sign", x), dim),
        lambda: b.call("constant_pad_nd", x, [1, -1]),
        lambda: b.call("sum.dim_IntList", b.call("stack", list_of([x, y])), [0]),
        lambda: b.call("amax", b.call("stack", list_of([x, y]), -1), [-1]),
        lambda: b.call("renorm", x, 1, dim, 1e9),
        lambda: b.call("nan_to_num", x),
    )


def compute(b: Body, x: str) -> str:
    """A new value, most often of the sizes of `x`."""
    if b.has("o") and b.chance(0.4):
        return str(compute_rarely(b, x))
    dim = b.dim(x)
    match b.dice.randrange(16):
        case 0 | 1:
            formats = ["contiguous_format", *["channels_last"] * 2 * (b.value(x).ndim == 4)]
            return b.call_one_of(x, [("clone",)] * 2 + [("clone", f"memory_format = torch.{f}") for f in formats])
        case 2:
            return b.call("where.self", b.mask_for(x), x, b.operand_for(x))
        case 3:
            cast = f"dtype = torch.float{b.dice.choice([32, 64])}"
            return b.call_one_of(x, [("flip", [dim]), ("roll", [1], [dim]), ("_to_copy", cast)])
        case 4:
            factories: list[Call] = [("zeros_like",), ("full_like", 4), ("new_zeros", b.sizes(x))]
            return b.call_one_of(x, factories + [("rand_like",), ("randn_like",)] * b.has("r"))
        case 5:
            return b.items(b.call("sort.stable", x, "stable = True", f"dim = {dim}"))[0]
        case 6:
            firsts = [x, b.pick()]
            return b.items(b.call("_foreach_add.List", list_of(firsts), list_of(map(b.like, firsts))))[0]
        case 7:
            parts = [b.call("slice.Tensor", x, dim, 1, END), b.call("slice.Tensor", b.like(x), dim, 0, 1)]
            return b.call("cat", list_of(parts), dim)
        case 8:
            return b.call("add.Tensor", b.operand_for(x), x)
    op, *arguments = call_with_twin(b, x)
    return b.call(PURE_TWINS.get(op) or op, x, *arguments)


def read(b: Body) -> object:
    x = b.pick()
    if b.chance(0.75):
        return compute(b, x)
    return one_of(
        b,
        lambda: b.call("sum", x),
        lambda: b.call("sum.dim_IntList", x, [0]),
        lambda: b.items(b.call("max.dim", x, 0)),
        lambda: b.items(b.call("aminmax", x, "dim = 0")),
        lambda: b.call("stack", list_of([x, x])),
    )


def change_layout(b: Body, x: str) -> None:
    tensor = b.value(x)
    changes: list[Call] = [("t_",), ("unsqueeze_", 0), ("squeeze_",), ("transpose_", 0, -1), ("detach_",)]
    changes += [("as_strided_", [2], [1]), ("resize_", [b.dice.randint(0, tensor.numel())])]
    # Under a wider dtype, set_ would grow the storage by undefined bytes.
    if b.value(source := b.pick()).element_size() >= tensor.element_size():
        changes += [("set_.source_Tensor", source)] * 2
    changed = b.call_one_of(x, changes)
    b.pool = [name for name in b.pool if name == changed or b.value(name) is not tensor]  # as make_fx does


def write_by_out(b: Body, x: str) -> object:
    y, dim = b.like(x), b.dim(x)

    def elementwise() -> str:
        op = b.dice.choice(["add.out", "mul.out", "maximum.out"])
        return b.call(op, y, b.operand_for(x), f"out = {x}", keep=b.chance(0.3))

    def sort() -> list[str]:
        outs = f"values = {x}", f"indices = {b.call('zeros_like', x, INT64)}"
        return b.items(b.call("sort.values_stable", y, "stable = True", f"dim = {dim}", *outs))

    def extremes() -> str:
        both = b.call("stack", list_of([y, b.like(x)]))
        return b.call("aminmax.out", both, "dim = 0", f"min = {x}", f"max = {b.like(x)}")

    return one_of(b, elementwise, elementwise, sort, extremes, lambda: b.call("cumsum.out", y, dim, f"out = {x}"))


def write(b: Body) -> object:
    x, draw = b.pick(), b.dice.random()
    if b.has("m") and not b.depth and draw < 0.25:
        change_layout(b, x)
        return None
    if draw < 0.55:
        op, *arguments = call_with_twin(b, x)
        name, dot, overload = op.partition(".")
        return b.call(f"{name}_{dot}{overload}", x, *arguments, keep=b.chance(0.3))
    if draw < 0.67:
        return b.call("copy_", x, compute(b, b.like(x)), keep=b.chance(0.2))
    if draw < 0.77:
        return write_by_out(b, x)
    targets = [x, *(b.pick() for _ in range(b.dice.randint(0, 2)))]
    if draw < 0.88:
        sources = list_of(map(b.like, targets))
        calls: list[Call] = [("_foreach_add_.List", sources)] * 2 + [("_foreach_copy_", sources)]
        return b.call_one_of(list_of(targets), [*calls, ("_foreach_mul_.Scalar", 2), ("_foreach_zero_",)])
    binary = ["swap_scale_", "reverse_out", "swap_scale_" if b.draft.is_symbolic else "accumulate_"]
    return one_of(
        b,
        lambda: b.call("add_one_", x, space="demo"),
        lambda: b.call("bump_all_", list_of(targets), space="demo"),
        *[lambda: b.call(b.dice.choice(binary), b.like(x), x, space="demo")] * 3,
    )


def updated(b: Body, x: str, depth: int = 0) -> str:
    """The pure form of a write through a chain of views: each view, the new value, and each way back."""
    tensor, draw = b.value(x), b.dice.random()
    if (depth and b.chance(0.6)) or depth > 3 or not tensor.ndim:
        return compute(b, x) if b.chance(0.8) else b.like(x)

    def through(there: Call, back: Call) -> str:
        return b.call_one_of(updated(b, b.call_one_of(x, [there]), depth + 1), [back])

    if draw < 0.15:
        swap = ("transpose.int", 0, b.dim(x))
        return through(swap, swap)
    if draw < 0.22:
        return through(("view", [-1]), ("view", b.sizes(x)))
    if draw < 0.4 and b.has("d"):
        ways: list[tuple[Call, Call]] = [(("_neg_view",), ("_neg_view",)), (("view_as_real",), ("view_as_complex",))]
        ways += [(("_conj",), ("_conj",)) if tensor.is_complex() else (("view_as_complex",), ("view_as_real",))]
        ways += [(("view.dtype", f"torch.int{bits}"), ("view.dtype", tensor.dtype)) for bits in (16, 32)]
        return through(*b.dice.choice(ways))
    op, *arguments = view_with_scatter(b, x)
    part = b.call(op, x if b.chance(0.85) else b.like(x), *arguments)
    if op == "as_strided" and any(map(overlaps_itself, b.values(part))):
        raise Reject
    return b.call(f"{op.partition('.')[0]}_scatter", x, updated(b, part, depth + 1), *arguments)


def update(b: Body) -> str:
    return updated(b, b.pick())


def filled(b: Body, parameters: Sequence[Parameter]) -> Body:
    return fill(b.subgraph(parameters), b.dice.randint(1, 6))


def branch(b: Body, xs: list[str], extra: list[str]) -> None:
    first = filled(b, b.passing(xs + extra))
    second = fill(b.subgraph(b.passing(xs + extra)), b.dice.randint(0, 3))
    wanted = [*map(b.values, xs)] if b.chance(0.5) else [second.values(second.pick()) for _ in xs[:2]]
    arms = [b.attach(arm, tuple_of(map(arm.pick_typed, wanted))) for arm in (first, second)]
    b.items(b.call("cond", b.dice.choice("pq"), *arms, tuple_of(xs + extra), space="higher_order"), 4)


def loop(b: Body, xs: list[str], extra: list[str]) -> None:
    count = b.call("zeros", [], INT64, CPU, keep=False)
    parameters = [("i", b.values(count)), *b.passing(xs + extra)]
    test, body = b.subgraph(parameters), filled(b, parameters)
    carries = [body.call("add.Tensor", "i", 1, keep=False), *(body.pick_typed(b.values(x)) for x in xs)]
    graphs = b.attach(test, test.call("lt.Tensor", "i", "trips")), b.attach(body, tuple_of(carries))
    results = b.call("while_loop", *graphs, tuple_of([count, *xs]), tuple_of(extra), space="higher_order")
    for i in range(len(xs)):
        b.emit(f"{results}[{i + 1}]")


def invoke(b: Body, xs: list[str], extra: list[str]) -> None:
    body = filled(b, b.passing(operands := xs + extra))
    graph = b.attach(body, tuple_of(body.pick() for _ in range(b.dice.randint(1, 3))))
    while True:
        b.items(b.call("invoke_subgraph", graph, repr(graph), *operands, space="higher_order"), 4)
        if b.chance(0.5):
            return
        operands = [x if x in CONTROLS else b.pick_typed(b.values(x)) for x in operands]


def pick_rows(b: Body) -> tuple[str, Parameter]:
    rows = b.pick(lambda x: all(tensor.ndim and len(tensor) for tensor in b.values(x)))
    return rows, (f"a{next(b.draft.numbers)}", [tensor[0] for tensor in b.values(rows)])


def scan(b: Body, xs: list[str], extra: list[str]) -> None:
    rows, row = pick_rows(b)
    body = filled(b, [*b.passing(xs), row, *b.passing(extra)])
    graph = b.attach(body, tuple_of([*(body.pick_typed(b.values(x)) for x in xs), body.pick()]))
    b.items(b.call("scan", graph, list_of(xs), list_of([rows]), tuple_of(extra), space="higher_order"), 4)


def map_rows(b: Body, xs: list[str], extra: list[str]) -> None:
    rows, row = pick_rows(b)
    body = filled(b, [row, *b.passing(xs + extra)])
    graph = b.attach(body, tuple_of([body.pick()]))
    b.items(b.call("map_impl", graph, list_of([rows]), list_of(xs + extra), space="higher_order"))


def control_flow(b: Body) -> None:
    xs = [b.pick() for _ in range(b.dice.randint(1, 3))]
    extra = [b.pick() for _ in range(b.dice.randint(0, 2))]
    xs = [b.call("clone", x) if b.chance(0.3) else x for x in xs]
    if b.chance(0.4):
        xs.append(b.pick_typed(b.values(xs[0])))
    b.dice.choice([branch, branch, loop, loop, scan, map_rows, invoke])(b, xs, extra + CONTROLS)


def fill(b: Body, steps: int) -> Body:
    writes = not b.has("p") and (not b.depth or b.chance(0.5))
    weights: dict[Callable[[Body], object], float] = {view: 5, write: 6 * writes, read: 3}
    weights |= {update: 7 if b.has("p") else 3, control_flow: 0.8 * (3 - b.depth) * b.has("h")}
    for step in b.dice.choices(list(weights), list(weights.values()), k=5 * steps):
        if steps > 0:
            steps -= b.attempt(step)
    return b
