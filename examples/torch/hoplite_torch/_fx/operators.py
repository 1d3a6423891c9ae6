"""Finds hoplite's declaration of what an FX node calls, and declares custom operators by their schemas."""

import functools
import math
import operator
import threading
from typing import Any

import torch
from torch._ops import HigherOrderOperator, OpOverload

from .. import _native, runtime
from ..errors import HopliteError
from ..graph_text import effect_of, is_out_tagged

OPAQUE_CALL = "fx::call"
"""Reads its operands, and makes new tensors: all that a pass is told about a call that it should leave alone."""
GUARD = "fx::guard"
"""An exported program's check of its inputs' sizes."""

_IN_OPERATOR = (
    "getitem add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor eq ne lt le gt ge neg pos not_ invert abs"
)
_PYTHON: dict[Any, str] = {
    **{getattr(operator, name): name for name in _IN_OPERATOR.split()},
    **{getattr(math, name): name for name in ("sqrt", "floor", "ceil", "trunc")},
    **{getattr(torch, f"sym_{name}"): name for name in ("min", "max", "ite", "sum", "sqrt")},
    **{torch.sym_not: "not_", torch.sym_float: "to_float", torch.sym_int: "to_int", round: "round"},
}


class Operators:
    def __init__(self, is_compiled: bool) -> None:
        self.is_compiled = is_compiled
        """Whether a compiler generates the kernels of element-wise calls and scatters."""
        self.table = table = _native.OperatorTable.generated() if is_compiled else _native.OperatorTable.eager()
        self.lock = threading.RLock()
        """A declaration moves the table's entries, so none is made while a pass runs."""
        self.custom: set[str] = set()
        """The names of those of which we know only the schema."""
        self._found: dict[Any, _native.Operator | None] = {}
        table.declare(f"{OPAQUE_CALL}(Any args, Any kwargs) -> Any", _native.Effect.ordered)
        table.declare(f"{GUARD}(Tensor[] inputs) -> ()", shape_only="inputs")

    def find(self, target: Any) -> _native.Operator | None:
        if target not in self._found:
            with self.lock:
                self._found[target] = self._look_up(target)
        return self._found[target]

    def _look_up(self, target: Any) -> _native.Operator | None:
        if target is runtime.auto_functionalized_v2:
            return self.find(torch.ops.higher_order.auto_functionalized_v2)
        if isinstance(target, HigherOrderOperator):
            return self.table.find(f"higher_order::{target.name()}")
        if not isinstance(target, OpOverload):
            return self.table.find(f"python::{_PYTHON[target]}") if target in _PYTHON else None
        if target.name() not in self.custom and (known := self.table.find(target.name())) is not None:
            # Another release of PyTorch may have other parameters than those that the traits are about.
            return known if [p.name for p in known.parameters] == [p.name for p in target._schema.arguments] else None
        try:
            self.table.declare(str(target._schema), _native.Effect[effect_of(target)], is_out_tagged(target))
        except HopliteError:
            return None
        self.custom.add(target.name())
        return self.table.find(target.name())

    def target(self, name: str) -> Any:
        space, _, rest = name.partition("::")
        if space == "python":
            return next(function for function, known in _PYTHON.items() if known == rest)
        stem, _, overload = rest.partition(".")
        found = getattr(getattr(torch.ops, space), stem)
        return found if space == "higher_order" else getattr(found, overload or "default")


@functools.cache
def eager_operators() -> Operators:
    return Operators(is_compiled=False)


@functools.cache
def generated_operators() -> Operators:
    return Operators(is_compiled=True)
