"""Refuses what a program can do and a trace would miss in silence."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch._ops import OpOverload
from torch._subclasses import FakeTensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from .snapshot import Named

_TENSOR: Any = torch.Tensor
_PAST_THE_DISPATCHER = {
    _TENSOR.data.__set__: "assigns to a tensor's .data: use copy_",
    _TENSOR.numpy: "turns a tensor into a NumPy array",
    _TENSOR.__array__: "turns a tensor into a NumPy array",
    _TENSOR.__dlpack__: "hands a tensor to another library",
    _TENSOR.apply_: "calls apply_",
    _TENSOR.map_: "calls map_",
}


def refuse(what: str) -> ValueError:
    return ValueError(f"no graph can hold this program, which {what}")


def _real(values: Sequence[Any]) -> list[torch.Tensor]:
    return [each for each in values if isinstance(each, torch.Tensor) and not isinstance(each, FakeTensor)]


class Watch(TorchFunctionMode):
    """Sees a program's Python calls while it is entered, and its ATen calls through `see_call`."""

    def __init__(self) -> None:
        super().__init__()
        self.with_gradients: dict[int, str] = {}
        """The names of the inputs that have a `.grad`, by their stand-ins' ids."""
        self.stored: dict[int, Named] = {}
        """The traced tensors that an earlier call has left in objects, by id."""
        self.baked: list[torch.Tensor] = []
        """Real tensors whose values Python has read."""
        self.written: list[torch.Tensor] = []

    def __torch_function__(self, func: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not torch.compiler.is_dynamo_compiling():  # as it is in the body of a torch.cond
            self.see_python_call(func, args)
        return func(*args, **(kwargs or {}))

    def see_python_call(self, func: Callable[..., Any], args: Any) -> None:
        if func in _PAST_THE_DISPATCHER:
            raise refuse(_PAST_THE_DISPATCHER[func])
        if func == _TENSOR.tolist:
            self.baked += _real(args)
        if func == _TENSOR.grad.__set__:
            self.with_gradients.pop(id(args[0]), None)
        if func == _TENSOR.grad.__get__ and id(args[0]) in self.with_gradients:
            raise refuse(f"reads {self.with_gradients[id(args[0])]}.grad: pass that as an argument")

    def see_call(self, op: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        if not isinstance(op, OpOverload) or op is torch.ops.prim.device.default:
            return
        if read := [self.stored[id(each)][0] for each in tree_leaves((args, kwargs)) if id(each) in self.stored]:
            raise refuse(f"stores a tensor in {read[0]} for its next call: make that beforehand, and write it in place")
        # Only its fake would change, and Python would go on seeing the old sizes.
        if torch.Tag.inplace_view in op.tags and _real(args[:1]):
            raise refuse(f"calls {op} on a tensor that it closes over: pass that as an argument")
        if torch.Tag.data_dependent_output in op.tags:
            self.baked += _real(args)
        formals = op._schema.arguments
        given = {**{formal.name: value for formal, value in zip(formals, args, strict=False)}, **kwargs}
        targets = [given.get(each.name) for each in formals if each.alias_info and each.alias_info.is_write]
        self.written += filter(torch.is_tensor, tree_leaves(targets))

    def check_baked_values(self) -> None:
        """`step.add_(1); step.item()` would give the value from before the trace, in every call."""
        for target in self.written:
            for read in self.baked:
                twin = (
                    target.fake_mode.from_tensor(read, static_shapes=True) if isinstance(target, FakeTensor) else read
                )
                if twin.untyped_storage()._cdata == target.untyped_storage()._cdata:
                    raise refuse("writes a tensor that it closes over, and reads its values in Python, as item() does")


@contextlib.contextmanager
def same_settings() -> Iterator[None]:
    """Puts back those of PyTorch's global settings that shape a trace."""
    dtype, autocasts = torch.get_default_dtype(), {kind: torch.is_autocast_enabled(kind) for kind in ("cpu", "cuda")}
    try:
        yield
    finally:
        for kind, enabled in autocasts.items():
            torch.set_autocast_enabled(kind, enabled)
        if torch.get_default_dtype() != dtype:
            torch.set_default_dtype(dtype)
            raise refuse("sets the default dtype: set it beforehand")


@contextlib.contextmanager
def unseeded() -> Iterator[None]:
    """Tracing draws no numbers but other threads may, so only a freshly seeded generator is the program's doing."""
    before = torch.get_rng_state()
    try:
        yield
    finally:
        after, seeded = torch.get_rng_state(), torch.Generator().manual_seed(torch.initial_seed()).get_state()
        if after.equal(seeded) and not after.equal(before):
            torch.set_rng_state(before)
            raise refuse("seeds the random generator: seed it before each call")
