"""hoplite's passes on an ATen-level `GraphModule`, such as one from `make_fx` or `torch.export`."""

import contextlib
from collections.abc import Iterator, Sequence

import torch
from torch.fx import GraphModule, Node

from . import _native
from ._fx.calls import Calls
from ._fx.commit import commit
from ._fx.draft import Body, draft
from ._fx.inputs import input_facts, require_separate_attributes
from ._fx.operators import eager_operators
from ._fx.values import Values, fake_mode_of
from .errors import HopliteError
from .graph_text import constant_digest


@contextlib.contextmanager
def _drafted(module: GraphModule) -> Iterator[tuple[Body, Values]]:
    if not isinstance(module, GraphModule):
        hint = ": pass its `.module()`" if isinstance(module, torch.export.ExportedProgram) else ""
        raise TypeError(f"expected a torch.fx.GraphModule, and got {type(module).__name__}{hint}")
    with eager_operators().lock:
        root = draft(module)
        for node in root.inputs:
            if "val" not in node.meta and any(user.op != "call_module" for user in node.users):
                raise HopliteError(f"the input {node.name} has no fake value: trace with make_fx or torch.export")
        values = Values(root, eager_operators(), fake_mode_of(root))
        require_separate_attributes(root)
        yield root, values


def _finish(root: Body, values: Values) -> None:
    for body in root.bodies():
        values.refresh(body)
    if root.is_changed():
        commit(root)


def functionalize(module: GraphModule) -> GraphModule:
    """Makes the module's graph pure, but for a final `copy_` into each input or attribute that it changes.

    Returns the module. Its `meta["kept_writes"]` then gives the reason for each write that stays, by node name.
    """
    with _drafted(module) as (root, values):
        calls = Calls(root, eager_operators())
        kept = _native.functionalize(root, calls, calls.operators.table, input_facts(root))
        _finish(root, values)
    module.meta["kept_writes"] = {node.name: reason for node, reason in kept}
    return module


def reinplace(module: GraphModule, *, donated: Sequence[int] = ()) -> GraphModule:
    """Puts writes back wherever that saves a copy. `donated` gives the positions of inputs that the caller gives up.

    Returns the module. Its `meta["kept_copies"]` then gives the reason for each copy that stays, by node name.
    """

    def is_allowed(call: Node, _base: Node) -> bool:
        """To stack results, PyTorch runs a body again for its shapes, or keeps a run's while it makes the next."""
        op = eager_operators().find(call.target)
        return op is None or not op.stacks_results

    with _drafted(module) as (root, values):
        calls = Calls(root, eager_operators())
        kept = _native.reinplace(root, calls, calls.operators.table, input_facts(root, donated), is_allowed, True)
        _finish(root, values)
    module.meta["kept_copies"] = {node.name: reason for node, _, _, reason, _ in kept}
    return module


def cache_key(module: GraphModule) -> str:
    """32 hex digits, equal for graphs that mean the same. Raises `HopliteError`, with the reason, if none is safe."""
    with _drafted(module) as (root, _):
        calls = Calls(root, eager_operators(), digest=constant_digest)
        parts = {"default dtype": str(torch.get_default_dtype()), "torch": str(torch.__version__)}
        key = _native.cache_key(root, calls, calls.operators.table, input_facts(root), parts)
    if calls.constants.unnamed:
        raise HopliteError(f"the graph has no key: one of its arguments is a {type(calls.constants.unnamed[0])}")
    return key
