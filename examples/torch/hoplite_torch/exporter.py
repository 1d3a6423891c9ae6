"""One call from a function or a module to a graph file."""

import inspect
import os
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import keystr, tree_flatten_with_path, tree_leaves

from .graph_text import graph_text
from .tracing import trace


def _replace_file(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        staged = Path(folder, "graph")
        staged.write_text(text, encoding="utf-8")
        staged.replace(path)


def export(
    program: Callable[..., Any],
    args: Sequence[Any],
    path: str | os.PathLike[str],
    *,
    kwargs: Mapping[str, Any] | None = None,
    dynamic: Mapping[str, Collection[int]] | None = None,
) -> dict[str, Any]:
    """Writes the graph of `program(*args, **kwargs)` to `path`. Nothing is computed, and no tensor changes.

    The graph's inputs are a module's parameters, its buffers, and then the tensors in the arguments. Other arguments
    are fixed. `dynamic` names the dimensions that get symbols, as in `{"x": [0]}`.
    Returns the constants that the graph refers to, for `load`.
    """
    if isinstance(args, torch.Tensor):
        raise TypeError("`args` is a sequence of arguments: write (x,) for one tensor")
    module = program if isinstance(program, torch.nn.Module) else None
    state = dict([*module.named_parameters(), *module.named_buffers()]) if module is not None else {}
    call = inspect.signature(program if module is None else module.forward).bind(*args, **(kwargs or {}))
    leaves, structure = tree_flatten_with_path(dict(call.arguments))
    tensors = {i: keystr(key).replace("'", "") for i, (key, leaf) in enumerate(leaves) if torch.is_tensor(leaf)}
    names = [*state, *(name[1:].replace("]", "", 1) for name in tensors.values())]
    inputs = [*state.values(), *(leaves[i][1] for i in tensors)]

    varying: list[set[int]] = [set() for _ in inputs]
    for name, dims in (dynamic or {}).items():
        if name not in names:
            raise ValueError(f"`dynamic` names {name!r}, but the inputs are: {', '.join(names)}")
        at = names.index(name)
        if not all(-inputs[at].dim() <= dim < inputs[at].dim() and inputs[at].size(dim) > 1 for dim in dims):
            raise ValueError(f"{name} has sizes {list(inputs[at].shape)}: a dynamic dimension needs a size over 1")
        varying[at] = {dim % inputs[at].dim() for dim in dims}

    def flat_program(*flat: Any) -> list[Any]:
        given = dict(zip(tensors, flat[len(state) :], strict=True))
        call.arguments = structure.unflatten([given.get(i, leaf) for i, (_, leaf) in enumerate(leaves)])
        if module is None:
            return tree_leaves(program(*call.args, **call.kwargs))
        weights = dict(zip(state, flat, strict=False))
        outputs = torch.func.functional_call(module, weights, call.args, call.kwargs)
        for name, original in zip(state, flat, strict=False):
            if weights[name] is not original:
                raise ValueError(f"the module assigns another tensor to {name}, which no graph can do: use copy_")
        return tree_leaves(outputs)

    result = graph_text(trace(flat_program, inputs, names, varying), inputs, names)
    _replace_file(Path(path), result.text)
    return result.constants
