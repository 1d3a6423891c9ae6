"""What a graph's inputs and attributes share with each other."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from torch._ops import OpOverload
from torch.fx import Node

from .._native import InputFacts, may_overlap
from ..errors import HopliteError
from .draft import Body, subgraphs_of
from .types import is_strided, type_of
from .values import roots_in, storage_of, value_of


def input_facts(root: Body, donated: Sequence[int] = ()) -> InputFacts:
    inputs = root.inputs
    if wrong := [position for position in donated if not 0 <= position < len(inputs)]:
        raise HopliteError(f"`donated` has the position {wrong[0]}, but the graph has {len(inputs)} inputs")
    groups: dict[int | None, list[int]] = {}
    for position, node in enumerate(inputs):
        groups.setdefault(storage_of(value_of(node)), []).append(position)
    return InputFacts([group for storage, group in groups.items() if storage and len(group) > 1], donated)


def identity_of(attribute: Any) -> Hashable:
    """Equal for two names of one tensor, which is what tied weights are once they are loaded."""
    if not is_strided(attribute):
        return id(attribute)
    layout = str((attribute.shape, attribute.stride(), attribute.storage_offset()))  # symbolic sizes have no hash
    return storage_of(attribute), attribute.dtype, layout


def _written_attributes(root: Body) -> Iterator[tuple[Any, Any]]:
    """Those that a writing call gets, or a call whose subgraphs write."""

    def writes(node: Node) -> bool:
        if isinstance(node.target, OpOverload):
            return bool(node.target._schema.is_mutable)
        return any(writes(inner) for callee in subgraphs_of(node) for inner in callee.nodes)

    for body in root.bodies():
        roots = roots_in(body.nodes)
        for base in (roots[each] for node in filter(writes, body.nodes) for each in node.all_input_nodes):
            if base.op == "get_attr":
                yield base.target, body.attributes[base.target]


def require_separate_attributes(root: Body) -> None:
    """The passes take two attributes for one buffer or for two, and never for overlapping parts of one."""
    sharing: dict[int | None, dict[Hashable, tuple[str, Any]]] = {}
    for name, value in (item for body in root.bodies() for item in body.attributes.items()):
        sharing.setdefault(storage_of(value), {})[identity_of(value)] = (name, value)
    for name, value in _written_attributes(root):
        for identity, (other_name, other) in sharing[storage_of(value)].items() if is_strided(value) else ():
            if identity != identity_of(value) and may_overlap(type_of(other), type_of(value)):
                raise HopliteError(f"the graph writes the attribute {name}, which shares memory with {other_name}")
