"""Records a function as ATen calls, writes included, without running it."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch._dynamo.convert_frame import compile_lock
from torch._dynamo.source import ConstantSource
from torch._subclasses import FakeTensor, FakeTensorMode
from torch.fx import GraphModule
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv, StatelessSymbolicContext
from torch.utils._pytree import tree_map_only

OFFSET = -1
"""Among an input's varying dimensions: its storage offset, or the value of an integer."""

Watcher = Callable[[Any, Sequence[Any], Mapping[str, Any]], None]
"""Is shown each call's operator, arguments and keywords."""

_READS = (torch.ops.aten._local_scalar_dense.default, torch.ops.aten.equal.default, torch.ops.aten.allclose.default)


@dataclass(frozen=True)
class Trace:
    module: GraphModule
    shapes: ShapeEnv
    stand_ins: list[Any]
    """The inputs' sizes, strides and offsets as they were before the function ran."""
    flips_grad_mode: bool


def _harmless_mode(shapes: ShapeEnv, watch: Watcher | None) -> FakeTensorMode:
    """PyTorch's fake mode really runs arithmetic on tensors that a function closes over, even if that writes them.

    This is no subclass, because higher-order operators look for their rules by the mode's exact type.
    """
    mode: Any = FakeTensorMode(shape_env=shapes, allow_non_fake_inputs=True)
    plain_dispatch = mode.dispatch

    def faked(tensor: torch.Tensor) -> Any:
        return tensor if isinstance(tensor, FakeTensor) else mode.from_tensor(tensor, static_shapes=True)

    def dispatch(func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if watch is not None:
            watch(func, args, kwargs or {})
        if func not in mode.lift_fns:  # those take a literal, which stays a known value
            args, kwargs = tree_map_only(torch.Tensor, faked, (args, kwargs))
        return plain_dispatch(func, types, args, kwargs or {})

    mode.dispatch = dispatch
    return cast(FakeTensorMode, mode)


@contextlib.contextmanager
def eager_aliasing() -> Iterator[None]:
    """A dropout that drops nothing returns its operand. PyTorch traces it as a clone, which hides later writes."""
    op = torch.ops.aten.dropout.default
    traced = dict(op.py_kernels)

    def dropout(x: torch.Tensor, p: float, train: bool) -> Any:
        return traced[torch.DispatchKey.Autograd](x, p, train) if train and p != 0 else x

    def install(kernels: Mapping[Any, Any]) -> None:
        op.py_kernels.update(kernels)
        op._dispatch_cache.clear()

    install(dict.fromkeys(traced, dropout))
    try:
        yield
    finally:
        install(traced)


def _symbol(shapes: ShapeEnv, value: int, name: str) -> Any:
    source = ConstantSource(name)
    symbol = shapes.create_symbol(value, source, DimDynamic.DUCK, positive=True if value >= 0 else None)
    return shapes.create_symintnode(symbol, hint=value, source=source)


def _stand_in(shapes: ShapeEnv, value: Any, name: str, varying: Collection[int]) -> Any:
    """Stand-ins need not share memory as the inputs do: a trace that keeps its writes holds either way."""
    if not isinstance(value, torch.Tensor):
        return _symbol(shapes, value, name) if OFFSET in varying and type(value) is int else value
    if value.layout != torch.strided or value.is_conj() or value.is_neg() or hasattr(value, "__tensor_flatten__"):
        raise ValueError(f"{name} is no plain strided tensor, so a graph file cannot describe it")
    sizes: Any = value.shape
    strides: Any = value.stride()
    if any(dim != OFFSET for dim in varying):
        kinds = [DimDynamic.DUCK if dim in varying else DimDynamic.STATIC for dim in range(value.dim())]
        sizes, strides, _ = shapes.create_symbolic_sizes_strides_storage_offset(
            value, ConstantSource(name), symbolic_context=StatelessSymbolicContext(dynamic_sizes=kinds)
        )
    offset = int(value.storage_offset())
    start = _symbol(shapes, offset, f"{name}_offset") if OFFSET in varying else offset
    # The graph may address all of the storage, as as_strided does.
    extent = start + 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    room = torch.sym_max(extent, value.untyped_storage().nbytes() // value.element_size())
    return torch.empty(room, dtype=value.dtype, device=value.device).as_strided(sizes, strides, start).detach()


def trace(
    function: Callable[..., Any],
    inputs: Sequence[Any],
    names: Sequence[str],
    varying: Sequence[Collection[int]],
    watch: Watcher | None = None,
) -> Trace:
    """`function` takes the inputs one by one, and returns a flat sequence."""
    shapes, grad_mode = ShapeEnv(), torch.is_grad_enabled()
    mode = _harmless_mode(shapes, watch)
    # PyTorch's tracer patches globals, so traces take turns with each other and with Dynamo's.
    with compile_lock, eager_aliasing(), contextlib.ExitStack() as scope:
        scope.enter_context(torch._guards.tracing(torch._guards.TracingContext(mode)))
        scope.callback(torch.set_grad_enabled, grad_mode)
        with mode, shapes.suppress_guards():
            fakes = [_stand_in(shapes, *each) for each in zip(inputs, names, varying, strict=True)]
            stand_ins = [fake.detach() if isinstance(fake, torch.Tensor) else fake for fake in fakes]
        for fake, real in zip(fakes, inputs, strict=True):
            if isinstance(real, torch.Tensor) and real.requires_grad and real.is_leaf:
                fake.requires_grad_()

        def program(*flat: Any) -> Any:
            return tuple(function(*flat))

        def show(op: Any, *args: Any, **kwargs: Any) -> Any:
            """The tracer answers a read of a real tensor by itself, unseen by the fake mode."""
            cast(Watcher, watch)(op, args, kwargs)
            return NotImplemented

        reads = {op: functools.partial(show, op) for op in _READS if watch is not None}
        module = make_fx(program, reads, tracing_mode="symbolic", _allow_non_fake_inputs=True)(*fakes)
        return Trace(module, shapes, stand_ins, torch.is_grad_enabled() != grad_mode)
