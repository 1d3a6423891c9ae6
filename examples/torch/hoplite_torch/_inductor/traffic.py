"""Estimates which stores Inductor's kernels make for a graph. It weighs a rewrite, and never makes one legal.

Asking Inductor would mean lowering the graph twice, so this follows its main rules: what its own re-inplacing takes,
and when it evaluates an expression into memory.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch._inductor import config, lowering
from torch._inductor.fx_utils import is_node_realized
from torch._ops import OpOverload
from torch.fx import Graph, Node

from .._fx.draft import Body, subgraphs_of
from .._fx.types import type_of
from .._fx.values import roots_in, same_elements, same_sizes, value_of
from .._native import may_overlap
from . import lowerings
from .nodes import (
    CONTROL_FLOW,
    FUSED_SCATTERS,
    INDEXED,
    INDEXED_IN_PLACE,
    SCATTERS,
    WRAPPERS,
    aten,
    hop,
    is_elementwise,
    is_view,
    packet_of,
    updates,
)

TRIPS = 8
"""What a loop is taken to make."""
MOST_READS = 8
"""Inductor evaluates an expression that has more."""
CPU_MASK_FACTOR = 1.5
"""On the CPU, a loop that picks between a scatter's source and base is this much slower than a plain one."""
LAUNCH_BYTES = {True: 5e6, False: 15e6}
"""What an H100 moves in the time of one more launch, with CUDA graphs and without."""
FUSED_LAUNCHES = 0.5
"""A scatter that is an expression often shares its kernel with others, which a write seldom does."""

Read = tuple[Node, ...]
"""A tensor in memory, and then the views of expressions through which it is read."""

_MADE_WHERE_USED = (aten.full.default, aten.empty.memory_format, torch.ops.prims.convert_element_type.default)


@dataclass(frozen=True)
class Store:
    node: Node
    buffer: Node
    """A value in the memory that is written, or copied."""
    bytes: int
    is_copy: bool
    """It writes what some memory already holds, for the most part."""
    runs: float
    is_masked: bool = False
    is_staged: bool = False
    """It holds the source of a store that reads what it overwrites."""

    def cost(self) -> float:
        """In bytes read and written."""
        if value_of(self.buffer).device.type == "cpu":
            return self.runs * 2 * self.bytes * (CPU_MASK_FACTOR if self.is_masked else 1)
        launches = FUSED_LAUNCHES if self.is_masked else 1
        return self.runs * (2 * self.bytes + launches * LAUNCH_BYTES[config.triton.cudagraphs])


def bytes_of(node: Any) -> int:
    """At the sizes of the call that is being compiled. Asking adds no guard."""
    value = value_of(node)
    if not torch.is_tensor(value):
        return 0
    count = value.numel()
    if isinstance(count, torch.SymInt):
        guessed = count.node.expr.xreplace(count.node.shape_env.backed_var_to_val)
        count = guessed.xreplace(dict.fromkeys(guessed.free_symbols, config.unbacked_symint_fallback))
    return abs(int(count)) * value.element_size()


def _takes_expressions(node: Node) -> bool:
    if not isinstance(node.target, OpOverload):
        return node.target in (lowerings.store, lowerings.order_writes) or is_view(node)
    is_called = node.target in lowering.fallbacks or node.target in lowering.needs_realized_inputs
    return node.target in lowering.lowerings and not is_called


def _part_of(node: Node) -> Node | None:
    """An operand with as many elements as a scatter writes."""
    return node.all_input_nodes[-1] if packet_of(node) in INDEXED else node.args[1] if node.target in SCATTERS else None  # type: ignore[return-value]


def _is_shifted(a: torch.Tensor, b: torch.Tensor) -> bool:
    return not same_elements(a, b) and may_overlap(type_of(a), type_of(b))


class _Walk:
    def __init__(self, body: Graph, runs: float) -> None:
        self.runs, self.stores = runs, list[Store]()
        self.roots = roots_in(body.nodes)
        self.position = {node: at for at, node in enumerate(body.nodes)}
        self.last_read: dict[Node, int] = {}
        self.needs_memory: set[Node] = set()
        self.stored_back: set[Node] = set()
        for node in body.nodes:
            is_store = node.target is aten.copy_.default
            self.stored_back.update(node.all_input_nodes[:is_store])
            read = [self.roots[each] for each in node.all_input_nodes[is_store:]]
            self.last_read.update(dict.fromkeys(read, self.position[node]))
            self.needs_memory.update(() if _takes_expressions(node) else read)
        self.expressions: dict[Node, frozenset[Read]] = {}
        """What each result that is not in memory reads."""
        self.carries_old: set[Node] = set()
        """The expressions whose elements are mostly those of some memory."""
        self.homes: dict[Node, Node] = {}
        """Where a version lies that was made in place."""
        self.written_twice: list[Node] = []
        for node in body.nodes:
            self.visit(node)

    def note(self, node: Node, buffer: Node, sized: Any, is_copy: bool = False, is_masked: bool = False) -> None:
        if torch.is_tensor(value_of(buffer)):
            self.stores.append(Store(node, buffer, bytes_of(sized), is_copy, self.runs, is_masked))

    def reads(self, operands: Iterable[Node]) -> frozenset[Read]:
        found: set[Read] = set()
        for each in (each for each in operands if torch.is_tensor(value_of(each))):
            inner = self.expressions.get(root := self.roots[each])
            found.update([(each,)] if inner is None else inner if each is root else [(*read, each) for read in inner])
        return frozenset(found)

    def holds_old(self, node: Node) -> bool:
        return self.roots[node] not in self.expressions or self.roots[node] in self.carries_old

    def evaluate(self, node: Node) -> None:
        if self.expressions.pop(root := self.roots[node], None) is not None:
            self.note(root, root, root, root in self.carries_old, root.target in FUSED_SCATTERS)

    def defer(self, node: Node, base: Any = None) -> None:
        if base is not None and self.holds_old(base):
            self.carries_old.add(node)
        reads = self.expressions[node] = self.reads(node.all_input_nodes)
        is_large = len(reads) > (config.realize_reads_threshold if len(node.users) > 1 else MOST_READS)
        if is_large or node in self.needs_memory:
            self.evaluate(node)

    def visit(self, node: Any) -> None:
        if node.target is lowerings.own:
            if self.roots[node].target is aten.cat.default:
                self.note(node, node, node, is_copy=True)
            self.evaluate(node)
        elif node.target in (aten.copy_.default, lowerings.store):
            self.visit_store(node, *node.args[:2])
        elif packet_of(node) in INDEXED_IN_PLACE:
            self.note(node, node.args[0], node.all_input_nodes[-1])
        elif changed := updates(node):
            for base, version in changed:
                self.visit_update(node, base, version)
        elif node.target is aten.clone.default:
            self.defer(node, node.args[0])
        elif node.target in _MADE_WHERE_USED or (is_elementwise(node) and _takes_expressions(node)):
            self.defer(node)

    def home(self, node: Node) -> Node:
        return self.homes.get(self.roots[node], self.roots[node])

    def is_staged(self, destination: Node, source: Node) -> bool:
        """Whether the source reads the destination at other places than those that it is stored to."""
        root, memory = self.roots[source], self.roots[destination]
        if root.target is aten.cat.default:
            return any(self.home(each) is memory for each in root.all_input_nodes)
        views = [value_of(read) for read, *_ in self.reads([source]) if self.home(read) is memory]
        if root.target not in FUSED_SCATTERS:
            return any(_is_shifted(view, value_of(destination)) for view in views)
        parts = [view for view in views if not same_sizes(view, value_of(destination))]
        return any(same_sizes(a, b) and _is_shifted(a, b) for a, b in itertools.combinations(parts, 2))

    def visit_store(self, node: Node, destination: Node, source: Node) -> None:
        root, memory = self.roots[source], self.roots[destination]
        if self.homes.get(root) is memory:
            return
        if self.is_staged(destination, source):
            self.stores.append(Store(node, destination, bytes_of(destination), True, self.runs, is_staged=True))
        is_result = any(each.target in (*WRAPPERS, *CONTROL_FLOW) for each in root.all_input_nodes[:1])
        is_copy = node.target is aten.copy_.default and (root in self.carries_old or root in self.homes or is_result)
        self.note(node, destination, destination, is_copy, root.target in FUSED_SCATTERS)
        if node.target is aten.copy_.default and memory in self.homes.values():
            self.written_twice.append(memory)

    def visit_update(self, node: Any, base: Node, version: Node | None) -> None:
        if self.is_in_place(node, base):
            self.evaluate(base)
            home = self.home(base)
        elif node.target in FUSED_SCATTERS:
            return self.defer(node, base)
        else:
            self.note(node, base, base, self.holds_old(base))
            home = node
        if version is not None:
            self.homes[version] = home
        if (part := _part_of(node)) is not None:
            self.note(node, base, part)

    def is_in_place(self, node: Node, base: Node) -> bool:
        """Whether Inductor's own re-inplacing takes it."""
        root = self.roots[base]
        if self.last_read[root] > self.position[node] or packet_of(node) in INDEXED[2:]:
            return False
        if root.op != "call_function" and not (base is root and root in self.stored_back):
            return False
        is_stored_back = base is root and any(user.target is aten.copy_.default for user in node.users)
        is_in_memory = is_node_realized(base) and is_node_realized(node)
        return node.target not in FUSED_SCATTERS or is_in_memory or (is_stored_back and root.op != "call_function")


def _with_runs(body: Body, runs: float = 1) -> Iterator[tuple[Body, float]]:
    yield body, runs
    for node in body.nodes:
        if node.target in CONTROL_FLOW:
            for callee in subgraphs_of(node):
                yield from _with_runs(callee, runs * (0.5 if node.target in (hop.cond, lowerings.cond) else TRIPS))


def stores_in(root: Body) -> list[Store]:
    return [store for body, runs in _with_runs(root) for store in _Walk(body, runs).stores]


def parts_in(pure: Body) -> Iterator[Store]:
    """The stores that would be left if every update were in place."""
    for body, runs in _with_runs(pure):
        roots = roots_in(body.nodes)
        for node in body.steps:
            if (part := _part_of(node)) is not None:
                base, source = node.all_input_nodes[0], roots[part]
                if node.target not in SCATTERS or not (updates(source) or source is roots[base]):
                    yield Store(node, base, bytes_of(part), False, runs)


def may_copy(graph: Graph) -> bool:
    """A first look, on Inductor's own graph, which spares most graphs a draft."""
    if any(node.target in CONTROL_FLOW for node in graph.nodes):
        return True
    if not any(map(updates, graph.nodes)):
        return False
    walk = _Walk(graph, 1)
    return bool(walk.written_twice) or any(store.is_copy for store in walk.stores)


def inputs_written_twice(root: Body) -> list[Node]:
    """Those that Inductor's own re-inplacing updates, and that a `copy_` then writes again."""
    return [node for node in _Walk(root, 1).written_twice if node.op == "placeholder"]
