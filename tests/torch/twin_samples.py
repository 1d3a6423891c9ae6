"""Calls of the operators that have a twin: made from a schema, recorded from OpInfo's samples, or written here."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from aten_registry import Operator
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

Call = list[Any]
"""A value for each parameter, in the schema's order. Twins may name their parameters differently."""
Shape = tuple[int, ...]

# The last ones are large enough for vector loops and for oneDNN.
SHAPES: list[Shape] = [(), (1,), (5,), (3, 4), (1, 4), (4, 1), (1, 1, 3), (2, 3, 4), (2, 3, 2, 4), (1, 3, 1, 2)]
SHAPES += [(2, 3, 2, 1, 2), (0,), (0, 3), (2, 0, 3), (37, 40)]
PRODUCTS = [(3, 4, 5), (1, 4, 5), (3, 4, 1), (3, 1, 5), (1, 1, 1), (0, 4, 5), (3, 0, 5), (3, 4, 0), (40, 48, 32)]
PRODUCTS += [(1, 96, 64), (96, 64, 1)]
OTHER_DTYPES = (torch.bfloat16, torch.int64, torch.complex64, torch.bool, torch.float16, torch.float64)
# CUDA's fused optimizers read these as float32, whatever they are.
ALWAYS_FLOAT32 = ("state_steps", "lr")
SAMPLES_PER_FUNCTION = 24
RECORDED_PER_OPERATOR = 10


def tensors(value: Any) -> list[Tensor]:
    if isinstance(value, (list, tuple)):
        return [tensor for each in value for tensor in tensors(each)]
    return [value] if isinstance(value, Tensor) else []


def mapped(value: Any, change: Callable[[Tensor], Any]) -> Any:
    if isinstance(value, (list, tuple)):
        return [mapped(each, change) for each in value]
    return change(value) if isinstance(value, Tensor) else value


def bound(op: Operator, args: Any, kwargs: Mapping[str, Any]) -> Call:
    return [*args, *(kwargs.get(each.name, each.default_value) for each in op.arguments[len(args) :])]


def noise(*shape: int) -> Tensor:
    """Mostly inside the domains of log, acos and the like."""
    return torch.rand(shape) * 1.75 - 0.5


def is_index(formal: Any) -> bool:
    """Not every kernel checks these, so noise would spoil the heap."""
    return "Tensor" in str(formal.type) and bool(re.search("index|indices|pivots|offsets|repeats|target", formal.name))


def argument(formal: Any, shape: Shape, turn: int) -> Any:
    """Each `turn` takes other options, the first one the defaults. Raises KeyError if there is no telling."""
    kind = str(formal.real_type).removeprefix("Optional[").removesuffix("]").replace("SymInt", "int")
    if is_index(formal):
        raise KeyError(formal.name)
    number = (2, 1, 0.5, 0)[turn % 4]
    if kind == "Tensor":
        named = {"mask": noise(*shape) > 0.4, "condition": noise(*shape) > 0.4, "scalars": torch.tensor([2.0, 3.0])}
        return named.get(formal.name, noise(*shape))
    if formal.name in ("dim", "dims"):
        return [-(turn % 2)] if kind.startswith("List") else -(turn % 2)
    if formal.name == "rounding_mode":
        return (None, "floor", "trunc")[turn % 3]
    if formal.name in ("min", "max"):
        return (0, 1)[formal.name == "max"]
    if formal.has_default_value() and (turn % 3 == 0 or kind not in ("number", "bool")):
        return "tanh" if formal.name == "approximate" and turn % 3 else formal.default_value
    made = {"List[Tensor": [noise(*shape), noise(*shape)], "List[number": [number, 3], "number": number}
    return (made | {"bool": turn % 3 == 1, "int": 1, "float": 0.5})[kind]


def from_schema(op: Operator) -> Iterator[Call]:
    """All tensors have one shape. Then the last is broadcast, or is a number, as in `mul(x, 2)`."""
    if op.among("_convert_indices_*"):  # `self` holds indices
        return
    with contextlib.suppress(KeyError):
        for turn, shape in enumerate(SHAPES * (1 if "elementwise" in op.traits else 2)):
            call = [argument(formal, shape, turn) for formal in op.arguments]
            yield call
            places = [i for i, value in enumerate(call) if isinstance(value, Tensor) and value.shape == shape]
            if places and places[-1] > 0 and shape in ((3, 4), (1, 1, 3), (0, 3), (37, 40)):
                last = call[places[-1]]
                for smaller in (last.new_ones(shape[-1:]), last.new_full((), 2), 2):
                    yield [smaller if i == places[-1] else value for i, value in enumerate(call)]


def _products() -> Iterator[tuple[str, Call]]:
    for m, k, n in PRODUCTS:
        a, b, v = noise(m, k), noise(k, n), noise(k)
        yield "mm matmul linalg_matmul", [a, b]
        yield "mm.dtype", [a.bfloat16(), b.bfloat16(), torch.float32]
        yield "addmm.dtype", [noise(m, n).bfloat16(), a.bfloat16(), b.bfloat16(), torch.float32]
        yield "_int_mm", [(a * 9).char(), (b * 9).char()]
        yield "mv matmul", [a, v]
        yield "addmv", [noise(m), a, v]
        yield "addr", [noise(m, k), noise(m), v]
        yield "_compute_linear_combination", [b, a]
        yield "baddbmm.dtype", [noise(1, m, n).bfloat16(), a[None].bfloat16(), b[None].bfloat16(), torch.float32]
        yield "outer ger", [noise(m), v]
        yield "dot vdot matmul", [v, noise(k)]
        yield "linear", [a, noise(n, k), noise(n)]
        for bias in (noise(n), noise(m, n)):
            yield "addmm _addmm_activation", [bias, a, b]
        for batch in (1, 3):
            left, right = noise(batch, m, k), noise(batch, k, n)
            yield "bmm matmul", [left, right]
            yield "bmm.dtype", [left.bfloat16(), right.bfloat16(), torch.float32]
            yield "matmul", [left, b]
            yield "linear", [left, noise(n, k), noise(n) if batch == 1 else None]
            yield "baddbmm", [noise(batch, m, n), left, right]
            yield "addbmm", [noise(m, n), left, right]


def _indexing() -> Iterator[tuple[str, Call]]:
    """No index repeats, since the order of writes to one element is undefined."""
    for turn, shape in enumerate(shape for shape in SHAPES if shape for _ in range(2)):
        x, dim = noise(*shape), turn % 2 * (len(shape) - 1)
        count = shape[dim] if turn % 3 or not x.numel() else shape[dim] // 2
        index = torch.randperm(shape[dim])[:count]
        part = noise(*x.index_select(dim, index).shape)
        spread, mask, keys = noise(*shape).argsort(dim).narrow(dim, 0, count), x > 0.4, [*[None] * dim, index]
        yield "index.Tensor", [x, keys]
        yield "index.Tensor", [x, [mask]]
        yield "index_select", [x, dim, index]
        yield "gather", [x, dim, spread]
        yield "index_put _unsafe_index_put _index_put_impl", [x, keys, part, turn % 4 == 1]
        yield "index_put _unsafe_index_put _index_put_impl", [x, [mask], noise(), turn % 4 == 2]
        yield "index_add index_copy", [x, dim, index, part]
        yield "index_reduce", [x, dim, index, part, ("amax", "mean", "prod")[turn % 3]]
        yield "index_fill.int_Scalar", [x, dim, index, 2]
        yield "index_fill.int_Tensor", [x, dim, index, noise()]
        yield "scatter.src scatter_add", [x, dim, spread, part]
        yield "scatter.value", [x, dim, spread, 2]
        yield "scatter.reduce", [x, dim, spread, part, "add"]
        yield "scatter.value_reduce", [x, dim, spread, 2, "multiply"]
        yield "scatter_reduce.two", [x, dim, spread, part, ("sum", "amax", "mean")[turn % 3]]
        yield "masked_scatter", [x, mask, noise(*shape)]
        yield "masked_fill.Tensor", [x, mask, noise()]
        yield "put", [x, torch.randperm(x.numel())[:count], noise(min(count, x.numel()))]
        # A join along a dimension of size 1 has one part, or empty ones.
        yield "cat concat concatenate", [[x], dim]
        yield "cat concat concatenate", [[x.narrow(dim, 0, 0), x], dim]
        yield "stack _stack", [[x], dim]


def _updates() -> Iterator[tuple[str, Call]]:
    for turn, shape in enumerate(SHAPES):
        x, flag = noise(*shape), turn % 2 == 1
        state = [[noise(*shape).abs() + 0.5 for _ in range(2)] for _ in range(5)]
        steps = [torch.tensor(1.0), torch.tensor(3.0)]
        for overload, rate in (("", 0.5), (".tensor_lr", torch.tensor(0.5))):
            adam = [*state[:4], state[4] if flag else [], steps, rate, 0.9, 0.99, 0.1, 1e-8, flag, False]
            yield f"_fused_adam{overload} _fused_adamw{overload}", adam
            yield f"_fused_sgd{overload}", [*state[:3], 0.1, 0.9, rate, 0.0, flag, False, False]
            yield f"_fused_adagrad{overload}", [*state[:3], steps, rate, 0.1, 0.1, 1e-8, flag]
        yield "_amp_foreach_non_finite_check_and_unscale", [state[0], torch.zeros(1), torch.tensor([0.5])]
        yield "_amp_update_scale", [noise(1), torch.tensor([turn % 3]).int(), torch.tensor([float(flag)]), 2.0, 0.5, 3]
        yield "embedding_renorm", [noise(4, 3), torch.arange(turn % 5), 1.0, 2.0]
        yield "fill.Tensor", [x, noise()]
        yield "_foreach_add.Tensor _foreach_mul.Tensor _foreach_div.Tensor", [state[0], noise()]
        yield "bernoulli", [torch.rand(shape)]
        yield "bernoulli.Tensor", [x, torch.rand(shape)]
        yield "random.from", [x, 1, 9]
        yield "_c10d_functional::all_reduce", [x, "sum", "sweep"]
        yield "_c10d_functional::all_reduce_coalesced", [state[0], "sum", "sweep"]
        yield "_c10d_functional::broadcast", [x, 0, "sweep"]
        if len(shape) > 1:
            norm = [x, *(noise(shape[1]).abs() + 0.5 for _ in range(4))]
            yield "_native_batch_norm_legit_functional", [*norm, flag, 0.1, 1e-5]
            yield "_batch_norm_with_update_functional", [*norm, 0.1, 1e-5]


def written(ops: Mapping[str, Operator]) -> dict[str, list[Call]]:
    torch.default_generator.manual_seed(0)
    calls = defaultdict(list)
    for names, args in itertools.chain(_products(), _indexing(), _updates()):
        for name in (name if "::" in name else f"aten::{name}" for name in names.split()):
            if name in ops:  # the GPU's PyTorch may be another release
                calls[name].append(bound(ops[name], args, {}))
    return calls


class Recorder(TorchDispatchMode):
    """Keeps the calls that show something new: a rank, a size of 0 or 1, or an option's value."""

    def __init__(self, ops: Mapping[str, Operator]) -> None:
        TorchDispatchMode.__init__(self)
        self.ops = ops
        self.calls: dict[str, list[Call]] = defaultdict(list)
        self.seen: set[tuple[str, int, str]] = set()

    def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if op := self.ops.get(overload.name()):
            self.keep(op, bound(op, args, kwargs or {}))
        return overload(*args, **(kwargs or {}))

    def keep(self, op: Operator, call: Call) -> None:
        def feature(value: Any) -> str:
            if isinstance(value, Tensor):
                return f"{value.dim()} {min(2, *value.shape, 2)}"
            is_option = isinstance(value, str) or (isinstance(value, int) and value < 3)
            return repr(value) if is_option else str(type(value))

        limit = 2 if "elementwise" in op.traits else RECORDED_PER_OPERATOR
        if any(t.layout != torch.strided or t.numel() > 5000 or t._is_zerotensor() for t in tensors(call)):
            return
        features = {(op.name, i, feature(value)) for i, value in enumerate(call)}
        if len(self.calls[op.name]) < limit * 4 and not features <= self.seen:
            self.seen |= features
            self.calls[op.name].append(mapped(call, lambda t: t.detach().resolve_conj().clone()))


def recorded(ops: Mapping[str, Operator]) -> dict[str, list[Call]]:
    """Inference mode shows composite operators whole. Gradients show their parts, and the backward operators."""
    # Importing the samples starts CUDA, after which a process can't fork workers.
    from torch.testing._internal.common_methods_invocations import op_db

    recorder = Recorder(ops)
    for info in op_db:
        if torch.float32 not in info.supported_dtypes("cpu") or info.name.startswith("jiterator"):
            continue
        is_pointwise = type(info).__name__.endswith("UfuncInfo")
        torch.manual_seed(0)
        samples = list(itertools.islice(info.sample_inputs("cpu", torch.float32, info.supports_autograd), 150))
        for sample in spread(samples, 3 if is_pointwise else SAMPLES_PER_FUNCTION):
            own: Any = info.op
            own = own or info.method_variant
            for function in (own, *(alias.op for alias in info.aliases)):
                with contextlib.suppress(RuntimeError, TypeError), torch.inference_mode(), recorder:
                    function(sample.input, *sample.args, **sample.kwargs)
            with contextlib.suppress(RuntimeError, TypeError), recorder:
                results = tensors(own(sample.input, *sample.args, **sample.kwargs))[:1]
                torch.autograd.backward(results, [noise(*t.shape).to(t.dtype) for t in results])
    return {
        name: spread(calls, 2 if "elementwise" in ops[name].traits else RECORDED_PER_OPERATOR)
        for name, calls in recorder.calls.items()
    }


def spread(items: list[Any], count: int) -> list[Any]:
    return items if len(items) <= count else [items[i * len(items) // count] for i in range(count)]


def resized(call: Call, old: int, new: int) -> Call:
    """Every size `old` becomes `new`, by dropping or repeating elements. The operator may well refuse the result."""

    def resize(tensor: Tensor) -> Tensor:
        for dim in (dim for dim, size in enumerate(tensor.shape) if size == old):
            tensor = tensor.index_select(dim, torch.arange(new) % old)
        return tensor

    def is_sizes(value: Any) -> bool:
        return isinstance(value, list) and len(value) > 2 and all(isinstance(each, int) for each in value)

    return [[new if n == old else n for n in value] if is_sizes(value) else mapped(value, resize) for value in call]


def with_other_sizes(op: Operator, calls: list[Call]) -> Iterator[Call]:
    """Only a batch changes where there are indices, which not every kernel checks."""
    yield from calls
    full = [call for call in calls if tensors(call) and tensors(call)[0].numel() > 1]
    for turn, call in enumerate(spread(full, 3)):
        # Scales that no longer fit the sizes make an upsampling kernel read beyond its input.
        call = [
            None if each.name.startswith("scales") else value for each, value in zip(op.arguments, call, strict=True)
        ]
        shape = tensors(call)[0].shape
        sizes = [size for size in shape if size > 1]
        if not all(t.is_floating_point() for t in tensors(call)):
            sizes = [size for size in sizes if all(size not in t.shape[1:] for t in tensors(call))]
        for old, new in zip(sizes[:1] * 2 + sizes[-1:] + sizes[turn % 2 :][:1], (0, 1, 1, 24), strict=False):
            if all(t.numel() * (new / old) ** list(t.shape).count(old) < 20000 for t in tensors(call)):
                yield resized(call, old, new)


def in_each_dtype(op: Operator, call: Call) -> Iterator[Call]:
    """The call as it is, then with its float32 tensors converted: all of them, or only the last."""

    def converted(value: Any, dtype: torch.dtype) -> Any:
        def convert(t: Tensor) -> Tensor:
            if t.dtype != torch.float32:
                return t
            if dtype.is_complex:
                return torch.complex(t, t / 2)
            if dtype.is_floating_point:
                return t.to(dtype)
            return t > 0.4 if dtype == torch.bool else (t * 4).abs().long() + 1

        return dtype if value is torch.float32 else mapped(value, convert)

    yield call
    places = [i for i, value in enumerate(call) if any(t.dtype == torch.float32 for t in tensors(value))]
    places = [i for i in places if op.arguments[i].name not in ALWAYS_FLOAT32]
    for dtype in OTHER_DTYPES if places else ():
        yield [
            converted(value, dtype) if i in places or value is torch.float32 else value for i, value in enumerate(call)
        ]
    if len(places) > 1:
        yield [converted(value, torch.bfloat16) if i == places[-1] else value for i, value in enumerate(call)]
