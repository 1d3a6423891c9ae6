"""A working copy of a module's graphs. Passes edit it, and the module changes only when it is committed."""

from collections.abc import Callable, Iterator
from typing import Any

from torch._ops import OpOverload
from torch.fx import Graph, GraphModule, Node
from torch.fx.graph_module import _get_attr
from torch.fx.node import map_aggregate

_PROVENANCE = ("stack_trace", "nn_module_stack", "source_fn_stack", "from_node", "original_aten", "seq_nr", "custom")


def leaves(given: Any) -> list[Any]:
    found: list[Any] = []
    map_aggregate(given, found.append)
    return found


class Body(Graph):
    """A call's subgraph is itself a `Body` among its arguments, where a module's graph has a `get_attr` node."""

    def __init__(self, source: "GraphModule | Body", subgraph_for: Callable[[Any], "Body"]) -> None:
        super().__init__()
        self.module: GraphModule = source.module if isinstance(source, Body) else source
        self.attributes: dict[Any, Any] = dict(source.attributes) if isinstance(source, Body) else {}
        self.originals: dict[Node, Node] = {}
        """The module's node that each of ours is a copy of."""
        self.origins: dict[Node, Node] = {}
        """The same, and for a new node the one that it was made for."""
        self.computed_from: dict[Node, tuple[Any, list[Any]]] = {}
        """The target and the operands' values that gave each node its fake value."""
        self.is_fixed: bool = isinstance(source, Body) and source.is_fixed
        """Its module stays as it is, whatever a pass does here."""
        copies = self._copy_nodes(source, subgraph_for)
        if isinstance(source, Body):
            self.originals = {copies[node]: same for node, same in source.originals.items() if node in copies}
            self.origins = {copies[node]: origin for node, origin in source.origins.items() if node in copies}
            self.computed_from = {copies[node]: call for node, call in source.computed_from.items() if node in copies}
        else:
            self.originals = {copy: node for node, copy in copies.items() if isinstance(copy, Node)}
            self.origins = dict(self.originals)
        self.end: Node = self.output_node()
        self._as_copied = None if isinstance(source, Body) and source.is_edited() else self._calls()

    def _copy_nodes(self, source: "GraphModule | Body", subgraph_for: Callable[[Any], "Body"]) -> dict[Node, Any]:
        copies: dict[Node, Any] = {}

        def copied(leaf: Any) -> Any:
            return copies[leaf] if isinstance(leaf, Node) else subgraph_for(leaf) if isinstance(leaf, Body) else leaf

        for node in (source if isinstance(source, Body) else source.graph).nodes:
            if isinstance(source, GraphModule) and node.op in ("get_attr", "call_module"):
                value = _get_attr(source, node.target)
                if node.op == "get_attr" and isinstance(value, GraphModule):
                    copies[node] = subgraph_for(value)
                    continue
                self.attributes[node.target] = value
            args, kwargs = map_aggregate(node.args, copied), map_aggregate(node.kwargs, copied)
            copies[node] = self.create_node(node.op, node.target, args, kwargs, node.name, node.type)
            copies[node].meta = dict(node.meta)
        return copies

    @property
    def inputs(self) -> list[Node]:
        return list(self.find_nodes(op="placeholder"))

    @property
    def steps(self) -> list[Node]:
        return [node for node in self.nodes if node.op not in ("placeholder", "output")]

    def _calls(self) -> list[tuple[Any, ...]]:
        return [(node, node.target, node.args, node.kwargs) for node in self.nodes]

    def mark_edited(self) -> None:
        self._as_copied = None

    def is_edited(self) -> bool:
        return self._as_copied != self._calls()

    def is_changed(self) -> bool:
        """Whether it, or a subgraph at any depth, has edits to commit."""
        callees = (callee for node in self.nodes for callee in subgraphs_of(node))
        return not self.is_fixed and (self.is_edited() or any(callee.is_changed() for callee in callees))

    def bodies(self, seen: set["Body"] | None = None) -> Iterator["Body"]:
        """Itself and its subgraphs at any depth, callees first."""
        seen = set() if seen is None else seen
        seen.add(self)
        for node in self.nodes:
            for callee in subgraphs_of(node):
                if callee not in seen:
                    yield from callee.bodies(seen)
        yield self

    def copy(self) -> "Body":
        """The copy calls the same subgraphs."""
        return Body(self, lambda callee: callee)

    def derive(self, made: Node, source: Node) -> None:
        made.meta.update((key, source.meta[key]) for key in _PROVENANCE if key in source.meta)
        if source in self.origins:
            self.origins[made] = self.origins[source]

    def add(self, before: Node, target: Any, *args: Any, source: Node | None = None) -> Node:
        """A new call, made for `source` or else for the node that it precedes."""
        with self.inserting_before(before):
            made: Node = self.call_function(target, args)
        self.derive(made, source or before)
        return made


def subgraphs_of(node: Node) -> list[Body]:
    if isinstance(node.target, OpOverload):
        return []
    return [leaf for leaf in leaves((node.args, node.kwargs)) if isinstance(leaf, Body)]


def draft(source: GraphModule | Body, stand_in: Callable[[Any], Any] = lambda same: same) -> Body:
    """Copies the subgraphs too, each from what `stand_in` gives for it."""
    made: dict[Any, Body] = {}

    def subgraph_for(callee: Any) -> Body:
        if callee not in made:
            made[callee] = Body(stand_in(callee), subgraph_for)
        return made[callee]

    return Body(source, subgraph_for)
