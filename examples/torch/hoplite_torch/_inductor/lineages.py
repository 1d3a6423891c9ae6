"""Groups a pure graph's values by the buffer that they are views and versions of. We take or leave each as a whole."""

import operator
from collections.abc import Iterator
from typing import Any

import torch
from torch._inductor.lowering import unsupported_output_tensor
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from .._fx.draft import Body, leaves, subgraphs_of
from .._fx.types import is_strided
from .._fx.values import aliased_operand, value_of
from .nodes import CONTROL_FLOW, WRAPPERS, aten, hop, is_elementwise, items_of, operands_of, updates

Lineage = Node
"""One of its members, as the module has it."""


def open_bodies(root: Body) -> Iterator[Body]:
    return (body for body in root.bodies() if not body.is_fixed)


def _obstacle(node: Node) -> str | None:
    value, operand = value_of(node), aliased_operand(node)
    if node.op == "get_attr":
        return "it is a constant of the graph"
    if node.target in WRAPPERS:
        if subgraphs_of(node):
            return "a subgraph already writes it"
        return "the call has a result whose size depends on data" if node.meta.get("unbacked_bindings") else None
    if not torch.is_tensor(value):
        return None
    if not is_strided(value) or value.is_conj() or value.is_neg() or unsupported_output_tensor(value):
        return "Inductor generates no kernels for such a tensor"
    if torch.is_tensor(whole := value_of(operand)) and whole.dtype != value.dtype:
        return "it is viewed under another dtype"
    return "it is empty" if operand is None and statically_known_true(value.numel() == 0) else None


def _addresses_storage(node: Node) -> bool:
    is_encoded = node.target in WRAPPERS and any(key.endswith("_storage_offset") for key in node.kwargs)
    return is_encoded or node.target in (aten.as_strided.default, aten.as_strided_scatter.default)


def _starts_at_offset(node: Node) -> bool:
    value = value_of(node)
    return is_strided(value) and not aliased_operand(node) and not statically_known_true(value.storage_offset() == 0)


class Lineages:
    """Keyed by the module's nodes, so that it answers for any draft of it."""

    def __init__(self, pure: Body) -> None:
        self._parents: dict[Node, Node] = {}
        updated = [node for body in open_bodies(pure) for node in self._join_all(body)]
        self._updated = {self._find(node) for node in updated}
        self.members: dict[Lineage, list[Node]] = {}
        self._sources: dict[Node, set[Lineage]] = {}
        for node in (node for body in open_bodies(pure) for node in body.nodes):
            if (lineage := self._own(node)) is not None:
                self.members.setdefault(lineage, []).append(node)
            elif is_elementwise(node) or aliased_operand(node) or node.target is operator.getitem:
                self._sources[self._key(node)] = set().union(*map(self.feeding, node.all_input_nodes))

    def obstacle(self, lineage: Lineage) -> str | None:
        """Why we must leave it to Inductor."""
        members = self.members[lineage]
        # The trace counts such an offset from the start of the storage, and Inductor from the start of the tensor.
        if any(map(_addresses_storage, members)) and any(map(_starts_at_offset, members)):
            return "it starts at an offset, and is viewed by strides"
        return next(filter(None, map(_obstacle, members)), None)

    def of(self, node: Node) -> Lineage | None:
        """A new node belongs where its first operand does."""
        while node not in node.graph.originals and node.all_input_nodes:  # type: ignore[attr-defined]
            node = node.all_input_nodes[0]
        return self._own(node)

    def feeding(self, node: Node) -> set[Lineage]:
        """Its lineage, or else those from which it is computed element by element."""
        lineage = self._own(node)
        return {lineage} if lineage is not None else self._sources.get(self._key(node), set())

    @staticmethod
    def _key(node: Any) -> Node:
        return node.graph.origins.get(node, node)  # type: ignore[no-any-return]

    def _own(self, node: Node) -> Lineage | None:
        return lineage if (lineage := self._find(node)) in self._updated else None

    def _find(self, node: Node) -> Node:
        found = key = self._key(node)
        while found in self._parents:
            found = self._parents[found]
        while key is not found:
            self._parents[key], key = found, self._parents[key]
        return found

    def _join(self, a: Any, b: Any) -> None:
        if isinstance(a, Node) and isinstance(b, Node) and (first := self._find(a)) is not (second := self._find(b)):
            self._parents[second] = first

    def _join_all(self, body: Body) -> Iterator[Node]:
        """Yields the nodes that update a buffer, or copy it."""
        for node in body.steps:
            self._join(aliased_operand(node), node)
            for base, version in updates(node):
                self._join(base, node)
                self._join(base, version)
                yield node
            if node.target is aten.copy_.default:
                self._join(*node.args[:2])
                yield node
            elif node.target in CONTROL_FLOW:
                yield from self._join_through(node)

    def _join_through(self, call: Node) -> Iterator[Node]:
        callees, items = subgraphs_of(call), items_of(call)
        for callee in callees:
            for operand, parameter in zip(operands_of(call), callee.inputs, strict=True):
                self._join(operand, parameter)
        for callee in callees[1:] if call.target is hop.while_loop else callees:
            for slot, result in enumerate(leaves(callee.end.args)):
                self._join(items.get(slot), result)
                self._join(callee.inputs[slot] if call.target is hop.while_loop else None, result)
                if isinstance(result, Node) and result.target is aten.clone.default:  # how it passes an operand on
                    self._join(result.args[0], result)
                    yield result
