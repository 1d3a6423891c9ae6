"""What each higher-order operator means, as plain Python.

Unlike PyTorch's own versions these let a body write to its operands, so they
also run graphs that were re-inplaced inside loops and branches.
"""

import collections
import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._higher_order_ops import auto_functionalize
from torch._higher_order_ops.flex_attention import sdpa_dense
from torch._prims_common import clone_preserve_strides
from torch.utils._python_dispatch import _disable_current_modes
from torch.utils._pytree import tree_map_only

Body = Callable[..., Any]
MAX_ITERATIONS = 2_000


class Control:
    """The control flow of the current run."""

    invert_predicates = False  # reaches the branches that the inputs never would
    idle_loops_copy = True  # a loop without a trip gives copies of its carries in PyTorch, and the carries elsewhere
    skipped_a_loop = False


def _snapshot(values: Sequence[Any]) -> list[Any]:
    """Keeps one step's results from later writes. Not counted as a copy."""
    with _disable_current_modes():
        return [v.clone() if isinstance(v, torch.Tensor) else torch.tensor(v) for v in values]


def _stack(steps: Sequence[Sequence[Any]]) -> list[torch.Tensor]:
    with _disable_current_modes():
        columns = [[torch.as_tensor(v) for v in column] for column in zip(*steps, strict=False)]
    return [torch.stack(column) for column in columns]


def cond(pred: Any, if_true: Body, if_false: Body, operands: Sequence[Any]) -> Any:
    return (if_true if bool(pred) != Control.invert_predicates else if_false)(*operands)


def _iterate(test: Body, body: Body, carry: Sequence[Any], extra: Sequence[Any]) -> Any:
    for trip in range(MAX_ITERATIONS):
        go = test(*carry, *extra)
        if not (go[0] if isinstance(go, (tuple, list)) else go):
            Control.skipped_a_loop |= trip == 0
            return
        carry = body(*carry, *extra)
        yield carry
    raise RuntimeError(f"while_loop did not end in {MAX_ITERATIONS} iterations")


def while_loop(test: Body, body: Body, carry: Sequence[Any], extra: Sequence[Any], **_: Any) -> Any:
    if last := collections.deque(_iterate(test, body, carry, extra), maxlen=1):
        return tuple(last[0])
    if not Control.idle_loops_copy:
        return tuple(carry)
    with _disable_current_modes():  # these copies are the host's, so they aren't counted
        return tuple(tree_map_only(torch.Tensor, clone_preserve_strides, carry))


def while_loop_stack_output(test: Body, body: Body, carry: Sequence[Any], extra: Sequence[Any]) -> Any:
    """Like PyTorch's, this and `map_impl` copy nothing before the last run, so they see later writes to a result."""
    return tuple(_stack(list(_iterate(test, body, carry, extra)) or [_snapshot(carry)]))


def map_impl(body: Body, xs: Sequence[torch.Tensor], extra: Sequence[Any]) -> Any:
    return _stack([body(*row, *extra) for row in zip(*xs, strict=False)])


def scan(body: Body, init: Sequence[Any], xs: Sequence[torch.Tensor], additional_inputs: Sequence[Any]) -> Any:
    carry, steps = list(init), []
    for row in zip(*xs, strict=False):
        results = list(body(*carry, *row, *additional_inputs))
        carry = results[: len(init)]
        steps.append(_snapshot(results[len(init) :]))
    # PyTorch fills new tensors, whereas torch.stack would follow the memory format of the rows.
    return [*carry, *(rows.clone(memory_format=torch.contiguous_format) for rows in _stack(steps))]


def associative_scan(combine: Body, xs: Sequence[torch.Tensor], additional_inputs: Sequence[Any]) -> Any:
    steps: list[list[Any]] = []
    for row in zip(*xs, strict=False):
        steps.append(_snapshot(combine(*steps[-1], *row, *additional_inputs) if steps else row))
    return _stack(steps)


def invoke_subgraph(body: Body, _identifier: str, *operands: Any) -> Any:
    return body(*operands)


def _call(body: Body, *operands: Any, **_: Any) -> Any:
    return body(*operands)


foreach_map = invoke_quant = invoke_quant_packed = wrap = tag_activation_checkpoint = _call


def control_deps(_after: Any, body: Body, *operands: Any) -> Any:
    return body(*operands)


def hints_wrapper(body: Body, args: Sequence[Any], kwargs: dict[str, Any], **_: Any) -> Any:
    return body(*args, **kwargs)


def wrap_with_set_grad_enabled(_enabled: bool, body: Body, *operands: Any) -> Any:
    return body(*operands)


def wrap_with_autocast(device: str, dtype: torch.dtype, enabled: bool, cache: bool, body: Body, *operands: Any) -> Any:
    with torch.autocast(device.replace("cuda", "cpu"), dtype, enabled, cache):
        return body(*operands)


def with_effects(token: torch.Tensor, op: Body, *args: Any, **kwargs: Any) -> Any:
    result = op(*args, **kwargs)
    return (token, *result) if isinstance(result, (tuple, list)) else (token, result)


def flex_attention(*args: Any, **kwargs: Any) -> Any:
    with _disable_current_modes():
        return sdpa_dense(*args, **kwargs)


def triton_kernel_wrapper_mutation(kernel_idx: int, constant_args_idx: int, kwargs: dict[str, Any], **_: Any) -> None:
    """Triton needs a GPU, so this stands in: each `out...` pointer gets a value that tells the launches apart."""
    for name, pointer in kwargs.items():
        if name.startswith("out"):
            pointer.mul_(2 + kernel_idx).add_(1 + constant_args_idx)


def triton_kernel_wrapper_functional(kwargs: dict[str, Any], tensors_to_clone: list[str], **launch: Any) -> Any:
    copies = {name: clone_preserve_strides(kwargs[name]) for name in tensors_to_clone}
    triton_kernel_wrapper_mutation(kwargs=kwargs | copies, **launch)
    return kwargs | copies


auto_functionalized = auto_functionalize.auto_functionalized_dense


def _rebuild_views(kwargs: dict[str, Any], bases: list[torch.Tensor]) -> dict[str, Any]:
    """The arguments by name, those encoded as views of `bases` rebuilt."""
    lists = [key[1 : -len("_length")] for key in kwargs if re.fullmatch(r"_\w+_length", key)]
    names = [key[1 : -len("_base_index")] for key in kwargs if key.endswith("_base_index")]
    singles = [name for name in names if name.rpartition("_")[0] not in lists]
    types: list[Any] = [torch.ListType.ofTensors()] * len(lists) + [torch.TensorType.get()] * len(singles)
    views = auto_functionalize.read_view_information_from_args(lists + singles, types, kwargs, bases)
    return {**kwargs, **tree_map_only(auto_functionalize.ViewInfo, lambda v: v.regenerate_view(bases), views)}


def auto_functionalized_v2(op: Any, _all_bases: list[torch.Tensor], _op_schema: Any = None, **kwargs: Any) -> Any:
    """Also lets a read argument be a view of a base."""
    if not _all_bases:
        return auto_functionalize.auto_functionalized_v2_dense(op, **kwargs)
    bases = [clone_preserve_strides(base) for base in _all_bases]
    named = _rebuild_views(kwargs, bases)

    def numbered(prefix: str) -> list[Any]:
        return [named[f"{prefix}{i}"] for i in range(len(named)) if f"{prefix}{i}" in named]

    if isinstance(op, torch._ops.OpOverload):
        results = op(**named)
        results = results if isinstance(results, tuple) else [results]
    elif op is cond:
        results = cond(named["pred"], named["true_fn"], named["false_fn"], numbered("operand"))
    elif op is while_loop:
        carry, extra = numbered("carried_input"), numbered("additional_input")
        results = while_loop(named["cond_fn"], named["body_fn"], carry, extra)
    elif "subgraph" in named:
        results = named["subgraph"](*numbered("arg"))
    else:
        results = op(*numbered("arg"))
    return (*(results or [None]), *bases)
