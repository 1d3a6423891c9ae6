"""One call from a function or a module to a graph file."""

import inspect
import os
import tempfile
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import torch
from torch._dynamo.convert_frame import compile_lock
from torch._subclasses import FakeTensor
from torch.fx.node import BaseArgumentTypes
from torch.utils._pytree import keystr, tree_flatten_with_path, tree_leaves

from .graph_text import graph_text
from .refusals import Watch, same_settings, unseeded
from .snapshot import Snapshot, gradient, tensors_in
from .source_lines import record_source_lines
from .tracing import Trace, trace


def _replace_file(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        staged = Path(folder, "graph")
        staged.write_text(text, encoding="utf-8")
        staged.replace(path)


def _flat_result(result: Any) -> list[Any]:
    """An object that PyTorch can't take apart, such as a KV cache, stands for the tensors in it."""
    is_plain = (torch.Tensor, torch.SymInt, torch.SymFloat, torch.SymBool, *get_args(BaseArgumentTypes), type(None))
    return [
        each for leaf in tree_leaves(result) for each in ([leaf] if isinstance(leaf, is_plain) else tensors_in(leaf))
    ]


@dataclass
class _Recorder:
    """Traces `run`, and puts back the objects under `roots`.

    A graph can't store a tensor in an object. Leaving the store out is harmless after `self.last = y`, and wrong after
    `self.h = cell(x, self.h)`. A second call tells them apart, by reading what the first has stored.
    """

    run: Callable[[Sequence[Any]], list[Any]]
    roots: Mapping[str, Any]
    inputs: Sequence[torch.Tensor]
    names: Sequence[str]
    varying: Sequence[Collection[int]]

    def record(self) -> Trace:
        traced, places = self.trace_calls(1)
        if places:
            self.trace_calls(2)
            more = f" and {len(places) - 1} more" if len(places) > 1 else ""
            warnings.warn(f"the graph leaves out the store of a tensor in {places[0]}{more}", stacklevel=3)
        return traced

    def trace_calls(self, count: int) -> tuple[Trace, list[str]]:
        """Also gives the places where the calls store traced tensors."""
        watch = Watch()

        def calls(*flat: Any) -> list[Any]:
            record_source_lines()
            inputs = list(zip(self.names, self.inputs, flat, strict=True))
            watch.with_gradients = {id(fake): name for name, real, fake in inputs if gradient(real) is not None}
            for _ in range(count):
                with watch:
                    outputs = self.run(flat)
                held = [*snapshot.tensors(), *((f"{name}.grad", gradient(fake)) for name, _, fake in inputs)]
                watch.stored = {id(each): (place, each) for place, each in held if isinstance(each, FakeTensor)}
                for each in (*earlier, *flat):  # an RNN keeps a list of its parameters
                    watch.stored.pop(id(each), None)
            return outputs

        with compile_lock, same_settings(), unseeded(), Snapshot(self.roots) as snapshot:
            earlier = [tensor for _, tensor in snapshot.tensors()]
            traced = trace(calls, self.inputs, self.names, self.varying, watch.see_call)
        watch.check_baked_values()
        return traced, [place for place, _ in watch.stored.values()]


def export(
    program: Callable[..., Any],
    args: Sequence[Any],
    path: str | os.PathLike[str],
    *,
    kwargs: Mapping[str, Any] | None = None,
    dynamic: Mapping[str, Collection[int]] | None = None,
) -> dict[str, Any]:
    """Writes the graph of `program(*args, **kwargs)` to `path`. Nothing is computed, and no object changes.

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

    def run(flat: Sequence[Any]) -> list[Any]:
        given = dict(zip(tensors, flat[len(state) :], strict=True))
        call.arguments = structure.unflatten([given.get(i, leaf) for i, (_, leaf) in enumerate(leaves)])
        if module is None:
            return _flat_result(program(*call.args, **call.kwargs))
        weights = dict(zip(state, flat, strict=False))
        outputs = torch.func.functional_call(module, weights, call.args, call.kwargs)
        for name, original in zip(state, flat, strict=False):
            if weights[name] is not original:
                raise ValueError(f"the module assigns another tensor to {name}, which no graph can do: use copy_")
        return _flat_result(outputs)

    roots = {"self" if module is not None else "program": program, **call.arguments}
    result = graph_text(_Recorder(run, roots, inputs, names, varying).record(), inputs, names)
    _replace_file(Path(path), result.text)
    return result.constants
