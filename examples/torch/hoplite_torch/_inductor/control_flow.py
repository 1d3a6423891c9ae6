"""Gives a branch or a loop the buffers that it updates by reference.

Inductor takes each result of a subgraph for a new tensor, which it may reuse. So no subgraph returns an operand:

    while_loop(test, body, (i, cache), ())[1]   becomes   while_loop(test, body, (i,), (cache,)); cache
"""

import operator
from typing import Any

from torch.fx import Node
from torch.utils._pytree import SequenceKey

from .._fx.draft import Body, leaves, subgraphs_of
from .._fx.types import type_of
from .._fx.values import Values, roots_in, same_elements, same_strides, storage_of, value_of
from .._native import may_overlap
from . import lowerings
from .nodes import WRITTEN, Unsupported, aten, hop, operands_of


def _written_inputs(callee: Body) -> set[int]:
    users = ((at, user) for at, node in enumerate(callee.inputs) for user in node.users)
    return {at for at, user in users if user.target is lowerings.view_to_write}


def _returned_inputs(callee: Body) -> list[tuple[int, bool] | None]:
    """For each result that lies in an input: which, and whether it is that input itself."""
    roots, inputs = roots_in(callee.nodes), {node: at for at, node in enumerate(callee.inputs)}
    return [
        (inputs[root], same_elements(value_of(result), value_of(root)))
        if (root := roots.get(result)) in inputs and storage_of(value_of(result))
        else None
        for result in leaves(callee.end.args)
    ]


def _require_plain_operands(call: Node, callees: list[Body], written: set[int]) -> None:
    """A subgraph is compiled as if its inputs were apart, and our views of them count on the traced strides."""
    given = list(map(value_of, operands_of(call)))
    for at in written:
        if not all(same_strides(given[at], value_of(callee.inputs[at])) for callee in callees):
            raise Unsupported(operands_of(call)[at], "a subgraph would get it with other strides")
        others = (each for other, each in enumerate(given) if other != at and storage_of(each) == storage_of(given[at]))
        if any(may_overlap(type_of(each), type_of(given[at])) for each in others):
            raise Unsupported(operands_of(call)[at], "a subgraph would get it twice")


def _keep_results(callee: Body, kept: list[int], values: Values) -> None:
    results, returned = leaves(callee.end.args), _returned_inputs(callee)
    for slot in kept:
        if returned[slot] is not None:
            results[slot] = values.compute(callee, callee.add(callee.end, aten.clone.default, results[slot]))
    callee.end.args = (tuple(results[slot] for slot in kept),)
    for dropped in dict.fromkeys(results):
        if getattr(dropped, "target", None) is lowerings.view_of and not dropped.users:
            callee.erase_node(dropped)


def _renumber_items(body: Body, call: Any, kept: list[int], passed: dict[int, Node]) -> None:
    for item in list(call.users):
        if item.target is not operator.getitem:
            raise Unsupported(call, "a subgraph's results are used as a whole")
        if item.args[1] in passed:
            item.replace_all_uses_with(passed[item.args[1]])
            body.erase_node(item)
        else:
            item.update_arg(1, kept.index(item.args[1]))
    call.meta["val"] = tuple(value_of(call)[slot] for slot in kept)
    if bindings := call.meta.get("unbacked_bindings"):
        if any(path[0].idx in passed for path in bindings.values()):
            raise Unsupported(call, "a subgraph returns it with sizes that depend on data")
        moved = {symbol: (SequenceKey(kept.index(path[0].idx)), *path[1:]) for symbol, path in bindings.items()}
        call.meta["unbacked_bindings"] = moved


def pass_by_reference(body: Body, call: Any, values: Values) -> None:
    """Its subgraphs are ready for Inductor."""
    callees, operands, is_loop = (
        [each.copy() for each in subgraphs_of(call)],
        operands_of(call),
        call.target is hop.while_loop,
    )
    written = set().union(*map(_written_inputs, callees))
    _require_plain_operands(call, callees, written)

    returning = callees[1:] if is_loop else callees
    passed: dict[int, int] = {}
    for slot, (first, *others) in enumerate(zip(*map(_returned_inputs, returning), strict=True)):
        if first is None or any(other is None or other[0] != first[0] for other in others):
            continue
        if all(other == (first[0], True) for other in (first, *others)) and (first[0] == slot or not is_loop):
            passed[slot] = first[0]
        elif not is_loop:
            raise Unsupported(operands[first[0]], "each branch would return a view of it")
    kept = [slot for slot in range(len(value_of(call))) if slot not in passed]
    if is_loop and (carried := written.intersection(kept)):
        raise Unsupported(operands[min(carried)], "a loop would write it, and carry on another tensor")
    for callee in returning:
        _keep_results(callee, kept, values)
    _renumber_items(body, call, kept, {slot: operands[at] for slot, at in passed.items()})

    order = list(range(len(operands)))
    if is_loop:
        order = kept + [at for at in order if at not in kept]
        for callee in callees:
            inputs, first_step = callee.inputs, next(node for node in callee.nodes if node.op != "placeholder")
            for at in order:
                first_step.prepend(inputs[at])
        moved = tuple(operands[at] for at in order)
        call.target, call.args = lowerings.while_loop, (*callees, moved[: len(kept)], moved[len(kept) :])
    else:
        call.target, call.args = lowerings.cond, (call.args[0], *callees, tuple(operands))
    call.kwargs, call.meta[WRITTEN] = {}, sorted(map(order.index, written))
    values.accept(body, call)
