"""Spells a re-inplaced graph in the few forms of writing that lowerings.py gives Inductor."""

import operator
from collections.abc import Mapping
from typing import Any

from torch._inductor import lowering
from torch._library.utils import is_builtin
from torch._ops import OpOverload
from torch.fx import Node
from torch.fx.node import map_arg

from .._fx.draft import Body, subgraphs_of
from .._fx.values import Values, roots_in, value_of
from . import lowerings
from .control_flow import pass_by_reference
from .nodes import (
    CONTROL_FLOW,
    INDEXED,
    INDEXED_IN_PLACE,
    SCATTERS,
    WRAPPERS,
    WRITTEN,
    Unsupported,
    aten,
    hop,
    is_view,
    packet_of,
    written_operands,
)
from .stores import forward_stores, split_twin


def _as_lowered_wrapper(node: Any, wrapper: Any) -> None:
    """A kernel gets its operands with the strides that eager mode gave them, if the node records those."""
    if wrapper.target is hop.triton_kernel_wrapper_functional:
        node.meta[WRITTEN] = list(wrapper.kwargs["tensors_to_clone"])
        return
    eager = wrapper.meta.get("eager_input_vals", ((), {}))[1]
    names = [each.name for each in node.target._schema.arguments]
    args = tuple(eager.get(name, map_arg(given, value_of)) for name, given in zip(names, node.args, strict=False))
    kwargs = {name: eager.get(name, map_arg(given, value_of)) for name, given in node.kwargs.items()}
    node.meta["eager_input_vals"] = (args, kwargs)


def _spell_writes(body: Body, pure_nodes: Mapping[Node, Node], values: Values) -> list[Node]:
    """Returns the writes that the pure graph didn't have."""
    writes = []
    for node in body.steps:
        was: Any = pure_nodes.get(body.originals.get(node, node))
        if node.target in CONTROL_FLOW and any(callee.is_changed() for callee in subgraphs_of(node)):
            values.refresh(body)
            pass_by_reference(body, node, values)
            writes.append(node)
        if node._erased or (was is not None and was.target == node.target):
            continue
        wrapper = was.args[0] if was is not None and was.target is operator.getitem else was
        if wrapper is not None and wrapper.target in WRAPPERS and node.target is not operator.getitem:
            _as_lowered_wrapper(node, wrapper)
            writes.append(node)
        elif node.target is aten.copy_.default or packet_of(node) in INDEXED_IN_PLACE:
            writes.append(node)
        elif written_operands(node) and node.target not in CONTROL_FLOW:
            writes += split_twin(body, node, was.target, values)
    return writes


def _use_views_made_on_the_spot(body: Body, buffers: set[Node]) -> None:
    roots = roots_in(body.nodes)
    handles: dict[Node, Node] = {}

    def view(user: Node, operand: Node, function: Any) -> Node:
        made = body.add(user, function, handles[roots[operand]])
        made.meta["val"] = value_of(operand)
        if user.target in SCATTERS or packet_of(user) in INDEXED:  # Inductor's own re-inplacing must not write ours
            made = body.add(user, aten.clone.default, made)
            with value_of(operand).fake_mode:
                made.meta["val"] = value_of(operand).clone()
        return made

    for node in list(body.nodes):
        operands = [each for each in node.all_input_nodes if roots[each] in buffers]
        if operands and not is_view(node):
            written = written_operands(node)
            if roots[node] in buffers and roots[node] is not node and not written:
                raise Unsupported(node, f"{node.name} is no view, and yet returns it")
            if node.target is aten.copy_.default and roots[node.args[0]] in buffers:
                node.target, node.args, node.kwargs = lowerings.store, node.args[:2], {}
            for operand in sorted(operands, key=written.__contains__):
                function = lowerings.view_to_write if operand in written else lowerings.view_of
                node.replace_input_with(operand, view(node, operand, function))
        if node in buffers:
            handles[node] = node if node.op == "placeholder" else body.add(node.next, lowerings.own, node, source=node)
            handles[node].meta["val"] = value_of(node)

    for node in reversed(body.steps):
        if roots.get(node) in buffers and is_view(node):
            # One that picks by data defines the symbols in the others' offsets.
            if not node.users and not node.meta.get("unbacked_bindings"):
                body.erase_node(node)
            elif node.all_input_nodes[0] in handles:
                node.replace_input_with(node.all_input_nodes[0], handles[node.all_input_nodes[0]])
    body.add(body.end, lowerings.order_writes, *handles.values()).meta["val"] = None


def _is_a_batch(foreach: Node) -> bool:
    return len(foreach.users) > 1 and not any(
        user.target is lowerings.store for item in foreach.users for user in item.users
    )


def legalize(body: Body, pure_nodes: Mapping[Node, Node], values: Values) -> None:
    """`pure_nodes` has the pure draft's node for each of the module's. Subgraphs come first."""
    values.refresh(body)
    writes = _spell_writes(body, pure_nodes, values)
    values.refresh(body)
    roots = roots_in(body.nodes)
    if buffers := {roots[operand] for node in writes for operand in written_operands(node)}:
        forward_stores(body, buffers)
        _use_views_made_on_the_spot(body, buffers)
    for node in body.steps:
        if isinstance(node.target, OpOverload) and node.target in lowering.foreach_ops and not _is_a_batch(node):
            node.insert_arg(0, node.target)
            node.target = lowerings.one_by_one
        is_new = node not in body.originals and isinstance(node.target, OpOverload)
        if is_new and is_builtin(node.target) and node.target not in lowering.lowerings:  # type: ignore[arg-type]
            raise Unsupported(node, f"Inductor has no lowering for {node.target}")
