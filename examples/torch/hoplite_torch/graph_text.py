"""Spells a traced graph for hoplite-opt, with header lines for all that PyTorch's own text omits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
import xxhash
from torch._higher_order_ops.effects import has_effects
from torch._ops import OpOverload
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import free_symbols
from torch.fx.graph import dtype_abbrs
from torch.fx.node import _side_effectful_functions
from torch.utils._pytree import tree_leaves

from .tracing import Trace

LEAF_BYTES = 4096
ROOT_BYTES = LEAF_BYTES - 8
BUILT_IN = ("aten", "prims", "_c10d_functional")

Groups = tuple[tuple[int, ...], ...]


class UnplacedOverlap(ValueError):
    """Two storages overlap, as those from slices of one NumPy array do, so offsets don't say where."""


@dataclass(frozen=True)
class GraphText:
    text: str
    constants: dict[str, Any]
    """What `self.NAME` means, in any of its classes."""


def constant_digest(tensor: torch.Tensor) -> str:
    """The same value as `hoplite::constant_digest` of the elements in row-major order."""
    dense = torch.empty(tensor.numel(), dtype=tensor.dtype)
    dense.view(tensor.shape).copy_(tensor.detach())
    data = dense.view(torch.uint8).numpy().tobytes()
    length = len(data).to_bytes(8, "little")
    while len(data) > ROOT_BYTES:
        leaves = (data[at : at + LEAF_BYTES].ljust(LEAF_BYTES, b"\0") for at in range(0, len(data), LEAF_BYTES))
        data = b"".join(xxhash.xxh3_128_intdigest(leaf).to_bytes(16, "little") for leaf in leaves)
    return xxhash.xxh3_128_hexdigest(data.ljust(ROOT_BYTES, b"\0") + length)


def sharing(values: Sequence[Any]) -> Groups:
    """The positions of the tensors that lie in one storage, for each storage that has several."""
    groups: dict[tuple[str, int], list[int]] = {}
    ends: dict[tuple[str, int], int] = {}
    for position, value in enumerate(values):
        if isinstance(value, torch.Tensor) and value.numel() > 0:
            storage = value.untyped_storage()
            start = storage._cdata if value.is_meta else storage.data_ptr()
            place = (str(value.device), start)
            groups.setdefault(place, []).append(position)
            ends[place] = max(ends.get(place, 0), start + (1 if value.is_meta else storage.nbytes()))
    places = sorted(groups)
    for low, high in zip(places, places[1:], strict=False):
        if low[0] == high[0] and high[1] < ends[low]:
            raise UnplacedOverlap(f"inputs {groups[low][0]} and {groups[high][0]} overlap, but have separate storages")
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)


def _graphs(module: GraphModule, path: str = "") -> Iterator[tuple[str, GraphModule]]:
    yield path, module
    for name, child in module.named_children():
        if isinstance(child, GraphModule):
            yield from _graphs(child, f"{path}{name}.")


def effect_of(op: OpOverload) -> Literal["none", "ordered", "random"]:
    """A custom operator's `effects` trait."""
    if torch.Tag.nondeterministic_seeded in op.tags:
        return "random"
    is_ordered = has_effects(op) or op in _side_effectful_functions or op.overloadpacket in _side_effectful_functions
    return "ordered" if is_ordered else "none"


def is_out_tagged(op: OpOverload) -> bool:
    return any(tag.name == "out" for tag in op.tags)


def _operator_lines(operators: Sequence[OpOverload]) -> Iterator[str]:
    for op in operators:
        if op.namespace in BUILT_IN:
            continue
        yield f"# op: {op._schema}"
        traits = ["out_tagged = True"] if is_out_tagged(op) else []
        if (effect := effect_of(op)) != "none":
            traits.append(f"effects = '{effect}'")
        if traits:
            yield f"# traits: {op.name()} {', '.join(traits)}"


def _range_lines(traced: Trace, nodes: Sequence[Node]) -> Iterator[str]:
    values = tree_leaves([node.meta.get("val") for node in nodes])
    symbols = free_symbols([value for value in values if isinstance(value, (torch.Tensor, torch.SymInt))])
    for symbol in sorted(symbols, key=str):
        if symbol.is_integer and (bounds := traced.shapes.var_to_range.get(symbol)) is not None:
            yield f"# range: {symbol} {bounds.lower} {bounds.upper}".replace("int_oo", "inf")


def _constant_lines(module: GraphModule, constants: dict[str, Any]) -> Iterator[str]:
    """Gives each constant one name for all subgraphs, so that it is still found when a pass clones one of them."""
    names: dict[int, str] = {}
    digests: dict[str, str] = {}
    for path, graph in _graphs(module):
        for node in graph.graph.find_nodes(op="get_attr"):
            value = torch.fx.graph_module._get_attr(graph, node.target)
            if isinstance(value, torch.Tensor):
                node.target = names.setdefault(id(value), f"constant_{len(names)}")
                node.meta.setdefault("val", value)
                setattr(graph, node.target, value)
                if value.storage_offset() != 0:
                    yield f"# offset: self.{path}{node.target} {value.storage_offset()}"
                if not value.is_meta:
                    digests[node.target] = digests.get(node.target) or constant_digest(value)
                    yield f"# constant: {path}{node.target} {digests[node.target]}"
            if not isinstance(value, GraphModule):
                constants[node.target] = value


def _name_inputs(module: GraphModule, wishes: Sequence[str]) -> list[Node]:
    inputs: list[Node] = list(module.graph.find_nodes(op="placeholder"))
    for node, wish in zip(inputs, wishes, strict=True):
        node._rename(re.sub(r"[^A-Za-z0-9]+", "_", wish).strip("_").lower() or "input")
        node.target = node.name
    return inputs


def graph_text(traced: Trace, inputs: Sequence[Any], names: Sequence[str]) -> GraphText:
    placeholders = _name_inputs(traced.module, names)
    nodes = [node for _, graph in _graphs(traced.module) for node in graph.graph.nodes]
    mentioned = tree_leaves([(node.target, node.args, node.kwargs) for node in nodes])
    operators = list(dict.fromkeys(each for each in mentioned if isinstance(each, OpOverload)))
    constants: dict[str, Any] = {}

    lines = ["# format: 1"]
    if torch.get_default_dtype() != torch.float32:
        lines.append(f"# default-dtype: {dtype_abbrs[torch.get_default_dtype()]}")
    lines += [*_operator_lines(operators), *_range_lines(traced, nodes)]
    for node, value in zip(placeholders, traced.stand_ins, strict=True):
        if isinstance(value, torch.Tensor) and str(value.storage_offset()) != "0":
            lines.append(f"# offset: {node.name} {value.storage_offset()}")
    lines += [f"# shared: {' '.join(placeholders[i].name for i in group)}" for group in sharing(inputs)]
    lines += dict.fromkeys(_constant_lines(traced.module, constants))

    is_entangled = any(group[-1] >= len(inputs) for group in sharing([*inputs, *constants.values()]))
    if is_entangled and any(op._schema.is_mutable for op in operators):
        raise ValueError("a tensor that the function closes over shares memory with another: pass it as an argument")
    body = traced.module.print_readable(print_output=False, include_stride=True, include_device=True)
    body = re.sub(r"^class <lambda>", "class GraphModule", body)  # which is no Python
    return GraphText("\n".join([*lines, body.rstrip(), ""]), constants)
