"""Makes a module's graph what its draft has become."""

import itertools
from collections.abc import Callable
from typing import Any

from torch.fx import Graph, GraphModule, Node
from torch.fx.node import map_aggregate

from .draft import Body, subgraphs_of


def _free_name(is_taken: Callable[[str], bool]) -> str:
    return next(name for number in itertools.count() if not is_taken(name := f"subgraph_{number}"))


class _Modules:
    """A subgraph that changed gets a new module, since others may call the old one."""

    def __init__(self, finish: Callable[[GraphModule], object]) -> None:
        self.finish = finish
        self.made: dict[Body, GraphModule] = {}

    def __getitem__(self, body: Body) -> GraphModule:
        if body not in self.made:
            self.made[body] = self.build(body) if body.is_changed() else body.module
        return self.made[body]

    def build(self, body: Body) -> GraphModule:
        graph, attributes = Graph(), dict(body.attributes)

        def attach(module: GraphModule) -> str:
            name = _free_name(attributes.__contains__)
            attributes[name] = module
            return name

        _transcribe(body, graph, {}, self, attach)
        module = GraphModule(attributes, graph)
        self.finish(module)
        return module


def _transcribe(
    body: Body, graph: Graph, kept: dict[Any, Node], modules: _Modules, attach: Callable[[GraphModule], str]
) -> None:
    """`kept` has the node that `graph` already has for a node of the draft, or for a subgraph's module."""
    placed: dict[Any, Node] = {}
    last = graph._root

    def place(key: Any, node: Node) -> Node:
        nonlocal last
        if last.next is not node:
            last.append(node)
        last = placed[key] = node
        return node

    def real(leaf: Any) -> Any:
        if not isinstance(leaf, Body):
            return placed[leaf] if isinstance(leaf, Node) else leaf
        callee = modules[leaf]
        return placed.get(callee) or place(callee, kept.get(callee) or graph.create_node("get_attr", attach(callee)))

    for step in body.nodes:
        args, kwargs = map_aggregate(step.args, real), map_aggregate(step.kwargs, real)
        node = place(step, kept.get(step) or graph.create_node(step.op, step.target, name=step.name))
        node.target, node.args, node.kwargs, node.meta = step.target, args, kwargs, step.meta
    dropped = []
    while (last := last.next) is not graph._root:
        dropped.append(last)
    for node in reversed(dropped):
        graph.erase_node(node)


def commit(root: Body, finish: Callable[[GraphModule], object] = lambda _: None) -> None:
    """Nodes that stay keep their identity. `finish` gets each new subgraph, before anything changes."""
    module, modules = root.module, _Modules(finish)
    called = {modules[callee] for node in root.nodes for callee in subgraphs_of(node)}
    kept: dict[Any, Node] = dict(root.originals)
    replaced = set()
    for node in module.graph.find_nodes(op="get_attr"):
        if isinstance(callee := getattr(module, node.target, None), GraphModule):
            kept.setdefault(callee, node)
            if callee not in called:
                replaced.add(node.target)

    def attach(callee: GraphModule) -> str:
        name = _free_name(lambda name: hasattr(module, name))
        module.add_submodule(name, callee)
        return name

    _transcribe(root, module.graph, kept, modules, attach)
    for name in replaced:
        module.delete_submodule(name)
    module.recompile()
