"""Turns in-place and `out=` calls, which Inductor would leave to eager kernels, into pure calls and stores."""

import operator
from typing import Any

from torch.fx import Node

from .._fx.draft import Body
from .._fx.values import Values, roots_in, same_elements, same_sizes, value_of
from .nodes import aten, is_elementwise, is_view, written_operands


def split_twin(body: Body, node: Any, pure: Any, values: Values) -> list[Node]:
    """`add_(x, y)` becomes `copy_(x, add(x, y))`. Returns the stores."""
    written, following = written_operands(node), node.next
    for user in list(node.users):
        user.replace_input_with(node, written[0])
    outs = {each.name for each in node.target._schema.arguments if each.is_out}
    node.target, node.kwargs = pure, {key: given for key, given in node.kwargs.items() if key not in outs}
    is_list = isinstance(value_of(values.compute(body, node)), (list, tuple))
    stores = []
    for slot, destination in enumerate(written):
        result = (
            values.compute(body, body.add(following, operator.getitem, node, slot, source=node)) if is_list else node
        )
        stores.append(body.add(following, aten.copy_.default, destination, result, source=node))
    return stores


def _is_plain(store: Any, roots: dict[Node, Node], buffers: set[Node]) -> bool:
    """Whether its source can stand for what it stores."""
    destination, source = map(value_of, store.args[:2])
    is_alike = same_sizes(source, destination) and source.device == destination.device
    return is_alike and not store.users and roots[store.args[1]] not in buffers


def forward_stores(body: Body, buffers: set[Node]) -> None:
    """Drops a store that the next one replaces, so that both updates are one loop.

    a = mul(v, 2); copy_(v, a); b = add(v, g); copy_(v, b)   becomes   a = mul(v, 2); b = add(a, g); copy_(v, b)
    """
    roots = roots_in(body.nodes)
    steps: list[Any] = [node for node in body.steps if not is_view(node)]
    # For a buffer: its last store and the uses since, as long as all of them read just what that stored.
    last: dict[Node, tuple[Any, list[tuple[Node, Node]]]] = {}

    def is_last_stored(view: Node) -> bool:
        return roots[view] in last and same_elements(value_of(view), value_of(last[roots[view]][0].args[0]))

    for node in steps:
        is_store = node.target is aten.copy_.default
        for operand in [node.args[1]] if is_store else node.all_input_nodes:
            if is_elementwise(node) and is_last_stored(operand):
                last[roots[operand]][1].append((node, operand))
            else:
                last.pop(roots[operand], None)
        if is_store and (buffer := roots[node.args[0]]) in buffers:
            if is_last_stored(node.args[0]):
                earlier, uses = last[buffer]
                for user, operand in uses:
                    user.replace_input_with(operand, earlier.args[1])
                body.erase_node(earlier)
            last.pop(buffer, None)
            if _is_plain(node, roots, buffers):
                last[buffer] = (node, [])
