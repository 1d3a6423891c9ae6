"""Restores what AOTAutograd's pure graph no longer says: that an output is a view of an updated input.

    new = index_put(cache, ...); copy_(cache, new); return new[0]   becomes   ...; return cache[0]

As it stands, `new` must outlive the call, so it could not be made in `cache`. Yet AOTAutograd throws that output away,
and gives the user a view of `cache`.
"""

from typing import Any

import torch
from torch._functorch._aot_autograd.descriptors import PlainAOTOutput
from torch._functorch._aot_autograd.schemas import OutputType
from torch.fx import Node

from .._fx.draft import Body
from .._fx.values import Values, same_sizes, same_strides, value_of
from .nodes import aten, is_view


def _slots_that_view_inputs(root: Body) -> list[int]:
    context = torch._guards.TracingContext.try_get()
    if context is None or context.fw_metadata is None:
        return []
    kinds = [each.output_type for each in context.fw_metadata.output_info]
    described = enumerate(root.end.meta.get("desc") or ())
    viewing = (OutputType.alias_of_input, OutputType.is_input)
    return [slot for slot, what in described if type(what) is PlainAOTOutput and kinds[what.idx] in viewing]


def return_views_of_inputs(root: Body, values: Values) -> None:
    stores: list[Any] = list(root.find_nodes(op="call_function", target=aten.copy_.default))
    stored_in = {store.args[1]: store.args[0] for store in stores if store.args[0].op == "placeholder"}

    def remade(node: Any) -> Node | None:
        if node in stored_in:
            new, old = value_of(node), value_of(stored_in[node])
            return stored_in[node] if same_sizes(new, old) and same_strides(new, old) else None
        if not is_view(node) or node.meta.get("unbacked_bindings") or (base := remade(node.args[0])) is None:
            return None
        view = root.add(root.end, node.target, base, *node.args[1:], source=node)
        view.kwargs = node.kwargs
        return values.compute(root, view)

    if slots := _slots_that_view_inputs(root):
        outputs = list(root.end.args[0])  # type: ignore[arg-type]
        for slot in slots:
            outputs[slot] = remade(outputs[slot]) or outputs[slot]
        root.end.args = (tuple(outputs),)
