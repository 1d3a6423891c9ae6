"""What a graph's inputs and attributes share with each other."""

from collections.abc import Sequence

import torch
from torch._subclasses import FakeTensor

from .._native import InputFacts, may_overlap
from ..errors import HopliteError
from .draft import Body
from .types import is_strided, type_of
from .values import storage_of, value_of


def input_facts(root: Body, donated: Sequence[int] = ()) -> InputFacts:
    inputs = root.inputs
    if wrong := [position for position in donated if not 0 <= position < len(inputs)]:
        raise HopliteError(f"`donated` has the position {wrong[0]}, but the graph has {len(inputs)} inputs")
    groups: dict[int | None, list[int]] = {}
    for position, node in enumerate(inputs):
        groups.setdefault(storage_of(value_of(node)), []).append(position)
    return InputFacts([group for storage, group in groups.items() if storage and len(group) > 1], donated)


def require_separate_attributes(root: Body) -> None:
    """The passes take two attributes for two buffers, which matters only if the graph writes."""
    targets = {node.target for body in root.bodies() for node in body.nodes}
    if not any(target._schema.is_mutable for target in targets if hasattr(target, "_schema")):
        return
    seen: dict[int | None, list[tuple[str, torch.Tensor]]] = {}
    for name, value in (item for body in root.bodies() for item in body.attributes.items()):
        if is_strided(value) and not isinstance(value, FakeTensor):
            for other_name, other in (sharing := seen.setdefault(storage_of(value), [])):
                if other is not value and may_overlap(type_of(other), type_of(value)):
                    raise HopliteError(f"the attributes {other_name} and {name} share memory: pass them as inputs")
            sharing.append((name, value))
