"""Refuses what a program can do and a trace would miss in silence."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch._subclasses import FakeTensor
from torch.overrides import TorchFunctionMode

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


class Untraceable(TorchFunctionMode):
    """`with_gradients` names, by id, the stand-ins for inputs that have a `.grad`."""

    def __init__(self, with_gradients: Mapping[int, str]) -> None:
        super().__init__()
        self.with_gradients = dict(with_gradients)

    def __torch_function__(self, func: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not torch.compiler.is_dynamo_compiling():  # as it is in the body of a torch.cond
            self.check(func, args)
        return func(*args, **(kwargs or {}))

    def check(self, func: Callable[..., Any], args: Any) -> None:
        if func in _PAST_THE_DISPATCHER:
            raise refuse(_PAST_THE_DISPATCHER[func])
        if func == _TENSOR.grad.__set__:
            self.with_gradients.pop(id(args[0]), None)
        if func == _TENSOR.grad.__get__ and id(args[0]) in self.with_gradients:
            raise refuse(f"reads {self.with_gradients[id(args[0])]}.grad: pass that as an argument")


def check_call(op: Any, first: Any) -> None:
    """Python would go on seeing the old sizes of a real tensor, since only its fake changes."""
    if torch.Tag.inplace_view in getattr(op, "tags", ()) and not isinstance(first, FakeTensor):
        raise refuse(f"calls {op} on a tensor that it closes over: pass that as an argument")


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
