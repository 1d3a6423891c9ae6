"""What the nodes of a graph mean to Inductor, after its pattern matcher and before it lowers them."""

import operator
from typing import Any

import torch
import torch._higher_order_ops.auto_functionalize as wrappers
import torch._higher_order_ops.triton_kernel_wrap  # defines its operators
from torch._ops import OpOverload
from torch.fx import Node

from .._fx.draft import leaves
from .._fx.operators import generated_operators
from .._fx.values import aliased_operand, value_of
from . import lowerings

aten, hop = torch.ops.aten, torch.ops.higher_order

FUSED_SCATTERS = (aten.slice_scatter.default, aten.select_scatter.default)
"""Lowered to an expression that picks, for each element, the source or the base."""
SCATTERS = (*FUSED_SCATTERS, aten.diagonal_scatter.default, aten.as_strided_scatter.default)
INDEXED = (aten.index_put, aten._unsafe_index_put, aten.scatter, aten.scatter_add, aten.scatter_reduce)
INDEXED_IN_PLACE = (aten.index_put_, aten.scatter_, aten.scatter_add_, aten.scatter_reduce_)
WRAPPERS = (hop.auto_functionalized, hop.auto_functionalized_v2, hop.triton_kernel_wrapper_functional)
CONTROL_FLOW = (hop.cond, hop.while_loop, lowerings.cond, lowerings.while_loop)

WRITTEN = "hoplite_written"
"""In a node's `meta`: the keys or positions of the operands that its kernel or its subgraphs write."""

_UNDECLARED_VIEWS = (operator.getitem, aten._unsafe_view.default, lowerings.view_of, lowerings.view_to_write)


class Unsupported(Exception):
    """A write that Inductor cannot be told about. The buffers of that node are left to it."""

    def __init__(self, node: Node, reason: str) -> None:
        super().__init__(reason)
        self.node = node


def packet_of(node: Node) -> Any:
    return getattr(node.target, "overloadpacket", None)


def is_view(node: Node) -> bool:
    may_be_one = node.target in _UNDECLARED_VIEWS or (isinstance(node.target, OpOverload) and node.target.is_view)
    return may_be_one and aliased_operand(node) is not None


def is_elementwise(node: Node) -> bool:
    if not isinstance(node.target, OpOverload):
        return False
    op = generated_operators().find(node.target)
    return torch.Tag.pointwise in node.target.tags or node.target is aten.copy.default or bool(op and op.elementwise)


def items_of(node: Node) -> dict[Any, Node]:
    return {user.args[1]: user for user in node.users if user.target is operator.getitem}


def operands_of(call: Any) -> list[Any]:
    """Of a branch or a loop: what its subgraphs take."""
    return list(call.args[3]) if call.target in (hop.cond, lowerings.cond) else [*call.args[2], *call.args[3]]


def updates(node: Any) -> list[tuple[Node, Node | None]]:
    """The operands of which a pure call makes new versions, each with that version if it has a node."""
    if node.target in SCATTERS or packet_of(node) in INDEXED:
        return [(node.args[0], node)]
    if node.target is hop.triton_kernel_wrapper_functional:
        return [(node.kwargs["kwargs"][key], items_of(node).get(key)) for key in node.kwargs["tensors_to_clone"]]
    if node.target is hop.auto_functionalized_v2:
        bases = node.kwargs.get("_all_bases", [])
    elif node.target is hop.auto_functionalized:
        bases = [node.kwargs.get(name) for name in wrappers.get_mutable_args(node.args[0])[0]]
    else:
        return []
    items, first = items_of(node), len(value_of(node) or ()) - len(bases) if bases else 0
    return [(base, items.get(first + i)) for i, given in enumerate(bases) for base in leaves(given) if base is not None]


def written_operands(node: Any) -> list[Node]:
    if node.target is lowerings.store:
        return [node.args[0]]
    if WRITTEN in node.meta:
        given = operands_of(node) if node.target in CONTROL_FLOW else node.kwargs["kwargs"]
        return [given[key] for key in node.meta[WRITTEN]]
    if not isinstance(node.target, OpOverload) or not node.target._schema.is_mutable:
        return []
    parameters = node.target._schema.arguments
    named = {**dict(zip((each.name for each in parameters), node.args, strict=False)), **node.kwargs}
    given = [named.get(each.name) for each in parameters if each.alias_info and each.alias_info.is_write]
    return [operand for operand in leaves(given) if isinstance(operand, Node)]
