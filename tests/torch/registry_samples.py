"""Calls at sizes 0 and 1, where kernels take short cuts, and calls of operators that OpInfo never shows whole."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from aten_registry import Operator
from twin_samples import Call, Shape, argument, is_index, mapped, noise, resized, tensors

SHAPES: list[Shape] = [(), (0,), (1,), (2,), (1, 1), (0, 2), (2, 1), (2, 2), (1, 1, 1), (1, 1, 1, 1), (0, 1, 2, 2)]


def _guess(formal: Any, shape: Shape, turn: int) -> Any:
    """Options that change nothing are the likeliest to return an operand."""
    kind = str(formal.real_type).replace("SymInt", "int")
    if kind == "Tensor" and is_index(formal):
        return torch.zeros(shape, dtype=torch.int64)
    if kind == "List[Tensor]":
        return [noise(*shape) for _ in range(1 + turn)]
    if kind.startswith("Optional") and (turn or is_index(formal)):
        return None
    if kind == "List[int]" and not formal.has_default_value() and formal.name not in ("dim", "dims"):
        is_sizes = "size" in formal.name or "shape" in formal.name
        return [int("pad" not in formal.name)] * (formal.N or 2) if formal.N or not is_sizes else list(shape)
    if kind == "int" and not formal.has_default_value():
        return turn
    with contextlib.suppress(KeyError):
        return argument(formal, shape, turn)
    return None if kind.startswith("Optional") else {"ScalarType": torch.float32, "Device": torch.device("cpu")}[kind]


def from_schema(op: Operator) -> Iterator[Call]:
    """Most of these make no sense to the operator, which refuses them or crashes."""
    with contextlib.suppress(KeyError):
        for shape in SHAPES:
            yield from ([_guess(formal, shape, turn) for formal in op.arguments] for turn in range(2))


def shrunk(call: Call) -> Iterator[Call]:
    """One size at a time becomes 0 or 1, and then all become 1. Indices become 0, which stays in range."""
    call = least = mapped(call, lambda t: t * 0 if t.dtype in (torch.int32, torch.int64) else t)
    for size in {size for tensor in tensors(call) for size in tensor.shape if size > 1}:
        yield from (resized(call, size, new) for new in (0, 1))
        least = resized(least, size, 1)
    yield least


def of_collective(op: Operator, group: Any, name: str) -> Call:
    """For one of two ranks. Raises KeyError if there is no telling, as for a send, which both would start."""

    def make(formal: Any) -> Any:
        kind = str(formal.type).rpartition(".")[2]
        if formal.name == "tag":
            raise KeyError(formal.name)
        named = {"group_name": name, "group_size": 2, "sparse_indices": None, "timeout": -1, "async_op": True}
        typed = {
            "Tensor": noise(2, 2),
            "List[Tensor]": [noise(2, 2)],
            "List[List[Tensor]]": [[noise(2, 2), noise(2, 2)]],
            "ProcessGroup": group.boxed(),
            "ReduceOp": torch.classes.c10d.ReduceOp(),  # a sum
            "str": "sum",
            "int": 0,
            "List[int]": [1, 1],
        }
        return named[formal.name] if formal.name in named else typed[kind]

    return [make(formal) for formal in op.arguments]
