"""What native/fx_traits.hpp asks about a draft's nodes, and the edits that it makes to them."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import torch
from torch._higher_order_ops.auto_functionalize import can_auto_functionalize
from torch._ops import OpOverload
from torch.fx import Node
from torch.fx.node import map_arg

from .. import runtime
from .._native import Operator, Type
from .constants import Constants
from .draft import Body
from .inputs import identity_of
from .operators import GUARD, OPAQUE_CALL, Operators
from .schemas import Misfit, Spelled, bind, bind_wrapped, spell, spell_wrapped
from .types import type_of
from .values import aliased_operand, value_of

_ATTRIBUTE = "python::attribute"
_V1, _V2 = "higher_order::auto_functionalized", "higher_order::auto_functionalized_v2"
_WITH_EFFECTS = "higher_order::with_effects"
_KERNEL_FACTS = ("writes", "source", "configs", "constants")
"""Parameters of hoplite's Triton wrappers that PyTorch's lack."""


def _is_tensor(operand: Any) -> bool:
    return torch.is_tensor(value_of(operand))


class Calls:
    def __init__(self, root: Body, operators: Operators, digest: Callable[[torch.Tensor], str] | None = None) -> None:
        self.operators, self.digest = operators, digest
        self.constants = Constants(operators)
        self._defaults: dict[str, list[Any]] = {}
        self._attribute_names: dict[Hashable, str] = {}
        self._read = {node: self._read_call(body, node) for body in root.bodies() for node in body.steps}

    def is_opaque(self, node: Node) -> bool:
        """Whether a pass should see no more of the call than `OPAQUE_CALL` says."""
        return False

    def meaning_of(self, node: Node) -> Any:
        """The target to tell a pass about."""
        return node.target

    def target_for(self, name: str) -> Any:
        return self.operators.target(name)

    def operator_name(self, node: Node) -> str | None:
        return self._read[node][0]

    def arguments(self, node: Node) -> list[Any]:
        return self._read[node][1]

    def outputs(self, body: Body) -> Any:
        return self.constants.encode(body.end.args[0])

    def type_of(self, node: Node) -> Type:
        value = value_of(node)
        is_lazy_input = node.op != "call_function" and torch.is_tensor(value) and (value.is_conj() or value.is_neg())
        return type_of(value) if "val" in node.meta and not is_lazy_input else Type.unknown()

    def insert_before(self, following: Node, name: str, bound: list[Any]) -> Node:
        target, (args, kwargs) = self._spell(name, self.constants.decode(bound))
        with following.graph.inserting_before(following):
            return following.graph.call_function(target, args, kwargs)

    def set_call(self, node: Node, name: str | None, bound: list[Any]) -> None:
        bound = self.constants.decode(bound)
        if name is None or name == OPAQUE_CALL:
            node.args, node.kwargs = bound
        elif name == GUARD:
            renamed = iter(bound[0])
            node.args = map_arg(node.args, lambda old: next(renamed) if _is_tensor(old) else old)
        elif name != _ATTRIBUTE:
            node.target, (node.args, node.kwargs) = self._spell(name, bound)

    def set_outputs(self, body: Body, values: Any) -> None:
        body.end.args = (self.constants.decode(values),)

    def defaults(self, op: Operator) -> list[Any]:
        if op.name not in self._defaults:
            self._defaults[op.name] = self.constants.decode(op.defaults)
        return self._defaults[op.name]

    def _read_call(self, body: Body, node: Node) -> tuple[str | None, list[Any]]:
        if node.op == "get_attr":
            value = body.attributes[node.target]
            name = self._attribute_names.setdefault(identity_of(value), f"{node.target} ({len(self._attribute_names)})")
            return _ATTRIBUTE, [name, self.digest(value) if self.digest and torch.is_tensor(value) else None]
        if node.op == "call_module" and type(body.attributes[node.target]).__name__ == "GuardsFn":
            return GUARD, [list(filter(_is_tensor, node.args))]
        if node.op == "call_function" and not self.is_opaque(node):
            try:
                op = self._declared(self.meaning_of(node))
                if self._keeps_its_word(op, node):
                    return op.name, self.constants.encode(self._bind(op, node.args, node.kwargs))
            except Misfit:
                pass
        as_given = self.constants.encode([node.args, node.kwargs], takes_code=False)
        return OPAQUE_CALL if self.is_opaque(node) else None, as_given

    def _declared(self, target: Any) -> Operator:
        if (op := self.operators.find(target)) is None:
            raise Misfit
        return op

    def _keeps_its_word(self, op: Operator, node: Node) -> bool:
        """Python's operators are declared for numbers, and a custom operator may return more than it says."""
        if op.name.startswith("python::"):
            return not any(map(_is_tensor, node.all_input_nodes))
        return op.name not in self.operators.custom or op.may_alias or aliased_operand(node) is None

    def _bind(self, op: Operator, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> list[Any]:
        if op.name == _WITH_EFFECTS:
            inner = self._declared(args[1])
            return [*args[:2], bind(inner, self.defaults(inner), args[2:], kwargs)]
        if op.name not in (_V1, _V2):
            return bind(op, self.defaults(op), args, kwargs)
        inner, named = self._declared(args[0]), {key: given for key, given in kwargs.items() if key != "_op_schema"}
        bases = [list(named.pop("_all_bases", ()))] if op.name == _V2 else []
        return [args[0], bind_wrapped(inner, self.defaults(inner), named), *bases]

    def _spell(self, name: str, bound: list[Any]) -> tuple[Any, Spelled]:
        target = self.target_for(name)
        if name == _WITH_EFFECTS:
            inner = self._declared(bound[1])
            args, kwargs = spell(inner, self.defaults(inner), bound[2])
            return target, ((*bound[:2], *args), kwargs)
        if name in (_V1, _V2):
            kwargs = spell_wrapped(self._declared(bound[0]), bound[1], has_bases=name == _V2)
            if name == _V2:
                kwargs["_all_bases"] = bound[2]
                # PyTorch's wrapper refuses ATen's own operators, and needs a schema for a higher-order one.
                is_accepted = isinstance(bound[0], OpOverload) and can_auto_functionalize(bound[0])
                target = target if is_accepted else runtime.auto_functionalized_v2
            return target, ((bound[0],), kwargs)
        op = self._declared(target)
        args, kwargs = spell(op, self.defaults(op), bound)
        if name.startswith("higher_order::triton_kernel_wrapper"):
            kwargs = {key: given for key, given in kwargs.items() if key not in _KERNEL_FACTS}
        elif name == "higher_order::while_loop":  # that of 2.11 is not told what its body writes
            kwargs = {key: given for key, given in kwargs.items() if key in inspect.signature(target).parameters}
        return target, (args, kwargs)
