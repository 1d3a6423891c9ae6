"""Keeps the fake value of each node true: its layout, and which storage it lies in."""

import contextlib
import operator
from collections.abc import Iterator
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._prims_common import clone_preserve_strides
from torch._subclasses import FakeTensor, FakeTensorMode
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import (
    ShapeEnv,
    compute_unbacked_bindings,
    rebind_unbacked,
    statically_known_true,
    sym_eq,
)
from torch.fx.node import map_arg
from torch.utils._pytree import tree_map_only

from .draft import Body, leaves, subgraphs_of
from .operators import Operators
from .types import is_strided


def value_of(node: Any) -> Any:
    return node.meta.get("val") if isinstance(node, Node) else None


def storage_of(value: Any) -> int | None:
    """Of a tensor, or of a list whose tensors are all views of one, as `split` gives."""
    if isinstance(value, (list, tuple)):
        storages = {storage_of(item) for item in value}
        return storages.pop() if len(storages) == 1 else None
    return value.untyped_storage()._cdata if is_strided(value) else None


def aliased_operand(node: Node) -> Node | None:
    """The operand in whose storage the node's value lies."""
    storage = storage_of(value_of(node))
    if storage is None or (node.target is operator.getitem and aliased_operand(node.all_input_nodes[0]) is None):
        return None
    return next((each for each in node.all_input_nodes if storage_of(value_of(each)) == storage), None)


def roots_in(nodes: Any) -> dict[Node, Node]:
    """For each node, the one that first had its storage."""
    roots: dict[Node, Node] = {}
    for node in nodes:
        operand = aliased_operand(node)
        roots[node] = node if operand is None else roots[operand]
    return roots


def same_strides(a: torch.Tensor, b: torch.Tensor) -> bool:
    steps = zip(a.shape, a.stride(), b.stride(), strict=True)
    return all(statically_known_true(size == 1) or statically_known_true(one == other) for size, one, other in steps)


def same_sizes(a: torch.Tensor, b: torch.Tensor) -> bool:
    return a.dtype == b.dtype and statically_known_true(sym_eq(tuple(a.shape), tuple(b.shape)))


def same_elements(a: torch.Tensor, b: torch.Tensor) -> bool:
    """Whether two views of one storage surely have the same element at each index."""
    return same_sizes(a, b) and same_strides(a, b) and statically_known_true(a.storage_offset() == b.storage_offset())


def fake_mode_of(root: Body) -> FakeTensorMode:
    values = (leaf for node in root.nodes for leaf in leaves(value_of(node)))
    fakes = (value.fake_mode for value in values if isinstance(value, FakeTensor))
    return next(fakes, None) or FakeTensorMode(shape_env=ShapeEnv())


class Values:
    """Runs a node again, on fake tensors, if an edit could have changed its value."""

    def __init__(self, root: Body, operators: Operators, mode: FakeTensorMode) -> None:
        self.operators, self.mode = operators, mode
        for body in root.bodies():
            self._adopt(body)

    def refresh(self, body: Body) -> None:
        for node in body.steps:
            if node.op == "call_function" and self._is_stale(body, node):
                self.compute(body, node)

    def accept(self, body: Body, node: Node) -> None:
        """Takes the node's value as true."""
        body.computed_from[node] = (node.target, [value_of(each) for each in node.all_input_nodes])

    def compute(self, body: Body, node: Node) -> Node:
        with self._faking():
            node.meta["val"] = _rewrapped(node, body.origins.get(node)) if subgraphs_of(node) else self._run(body, node)
        node.meta.pop("tensor_meta", None)
        self.accept(body, node)
        return node

    @contextlib.contextmanager
    def _faking(self) -> Iterator[None]:
        with self.mode, enable_python_dispatcher(), torch.no_grad():
            yield

    def _run(self, body: Body, node: Any) -> Any:
        args, kwargs = map_arg(node.args, value_of), map_arg(node.kwargs, value_of)
        if torch.Tag.inplace_view in getattr(node.target, "tags", ()):  # it would change its operand's value
            args = (args[0].detach(), *args[1:])
        # An eager scatter keeps its base's offset, which PyTorch's fake one may lose.
        is_eager_scatter = self._is_scatter(node) and not self.operators.is_compiled
        value = clone_preserve_strides(args[0]) if is_eager_scatter else node.target(*args, **kwargs)
        if (shapes := self.mode.shape_env) is not None:
            if node in body.computed_from and body.computed_from[node][0] == node.target:
                rebind_unbacked(shapes, node, value)
            node.meta.pop("unbacked_bindings", None)
            if bindings := compute_unbacked_bindings(shapes, value):
                node.meta["unbacked_bindings"] = bindings
        return value

    def _follows_operand(self, node: Node) -> bool:
        """Whether its storage or its offset is an operand's."""
        op = self.operators.find(node.target)
        return node.target is operator.getitem or (op is not None and (op.may_alias or op.is_scatter))

    def _is_stale(self, body: Body, node: Node) -> bool:
        target, old = body.computed_from.get(node, (None, []))
        if target != node.target:
            return True
        operands = [value_of(each) for each in node.all_input_nodes]
        return self._follows_operand(node) and not (len(old) == len(operands) and all(map(operator.is_, old, operands)))

    def _adopt(self, body: Body) -> None:
        """A graph that was traced on real tensors, or loaded from a file, has lost its views' storages and offsets.

        So has one in which Inductor has dropped a clone. Its re-inplacing may then write a subgraph's input, so such a
        subgraph counts as edited, and gets a new module.
        """
        redone: set[Node] = set()
        for node in body.nodes:
            self.accept(body, node)
            if node.op == "get_attr" and is_strided(constant := body.attributes[node.target]):
                if not isinstance(value_of(node), FakeTensor) or constant.storage_offset() != 0:
                    node.meta["val"] = constant
            if any(map(self._is_foreign, leaves(value_of(node)))):
                node.meta["val"] = tree_map_only(torch.Tensor, self._own_fake, value_of(node))
                redone.add(node)
            if value_of(node) is None or not self._follows_operand(node):
                continue
            if all(value_of(each) is not None for each in node.all_input_nodes):
                if not redone.isdisjoint(node.all_input_nodes) or not self._is_placed(node):
                    redone.add(self.compute(body, node))
                    body.mark_edited()

    def _is_foreign(self, value: Any) -> bool:
        return torch.is_tensor(value) and getattr(value, "fake_mode", None) is not self.mode

    def _own_fake(self, value: torch.Tensor) -> torch.Tensor:
        return self.mode.from_tensor(value, static_shapes=True) if self._is_foreign(value) else value

    def _is_placed(self, node: Node) -> bool:
        first = value_of(node.all_input_nodes[0])
        if node.target is operator.getitem:
            return storage_of(value_of(node)) == storage_of(first[node.args[1]])
        if self._is_scatter(node):
            return self.operators.is_compiled or same_elements(value_of(node), first)
        return aliased_operand(node) is not None

    def _is_scatter(self, node: Node) -> bool:
        op = self.operators.find(node.target)
        return op is not None and op.is_scatter and is_strided(value_of(node.all_input_nodes[0]))


def _rewrapped(node: Any, origin: Any) -> tuple[Any, ...]:
    """The value of a call with subgraphs that was put into a functional wrapper, or taken out of one."""
    results = [] if value_of(origin) is None else leaves(value_of(origin))
    del results[len(results) - len(origin.kwargs.get("_all_bases", ())) :]
    bases = [clone_preserve_strides(value_of(base)) for base in node.kwargs.get("_all_bases", ())]
    return (*(results or [None] * bool(bases)), *bases)
