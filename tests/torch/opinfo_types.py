"""Compares the shape rules with the CPU's kernels, on every call that PyTorch's OpInfo samples make.

Usage: opinfo_types.py RULE_DRIVER [--dtypes float32 int64] [--samples N] [--every N] [--only REGEX]

Each sample runs as given, with its dimensions laid out in reverse, and channels last; forward and backward; and with
composite operators kept whole as well as decomposed. Fails if a type is wrong or a call is refused, or if a decomposed
call has no type and is not in UNTYPED.
"""

import argparse
import contextlib
import json
import math
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from aten_registry import NAMESPACES
from differential import Driver, agree, describe, encode
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

UNTYPED = {
    "aten::_embedding_bag": "the results that only the backward reads depend on the kernel",
    "aten::convolution": "a channels-last 3-d one may depend on the instruction set or the thread count",
    "aten::convolution_backward": "likewise",
    "aten::linalg_lstsq": "whether there are residuals depends on data",
    "aten::linalg_solve_triangular": "the layout with a lazy conjugate depends on the solver",
}


@dataclass(frozen=True)
class Seen:
    """A call as the driver reads it, and what the kernel returned. Both are JSON, so that equal calls count once."""

    name: str
    request: str
    result: str
    is_decomposed: bool


def is_plain(tensor: torch.Tensor) -> bool:
    return tensor.layout == torch.strided and not tensor.is_nested and not tensor.is_quantized


def spell(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return describe(value) | {"lazy": value.is_conj() or value.is_neg()}
    if isinstance(value, (list, tuple)):
        return [spell(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"real": str(value)}
    if isinstance(value, (complex, torch.layout, torch.Generator, torch.UntypedStorage)):
        return {"named": str(value)}
    return encode(value, False)


class Recorder(TorchDispatchMode):
    def __init__(self, calls: set[Seen]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.calls = calls

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        names = [parameter.name for parameter in func._schema.arguments]
        given = dict(zip(names, args, strict=False)) | (kwargs or {})
        if func.namespace not in NAMESPACES or not all(map(is_plain, tensors_in(given))):
            return func(*args, **(kwargs or {}))
        arguments = [spell(given[name]) if name in given else "<default>" for name in names]
        result = func(*args, **(kwargs or {}))
        if (made := tensors_in(result)) and all(map(is_plain, made)):
            request = [func.name(), arguments, encode(torch.get_default_dtype(), False)["dtype"]]
            is_decomposed = not torch.is_inference_mode_enabled()
            self.calls.add(Seen(func.name(), json.dumps(request), json.dumps(describe(result)), is_decomposed))
        return result


def tensors_in(values: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


def relaid(tensor: torch.Tensor, outermost_first: Callable[[int], list[int]] | None) -> torch.Tensor:
    if not is_plain(tensor):
        return tensor
    copy = tensor.detach()
    if outermost_first is not None and tensor.dim() > 1:
        order = outermost_first(tensor.dim())
        copy = torch.empty_permuted(tensor.shape, order, dtype=tensor.dtype).copy_(copy)
    return copy.requires_grad_(tensor.requires_grad)


LAYOUTS: list[Callable[[int], list[int]] | None] = [
    None,
    lambda rank: [*reversed(range(rank))],
    lambda rank: [0, *range(2, rank), 1],
]


def run_sample(op: Any, sample: Any, calls: set[Seen]) -> None:
    """A kernel may refuse a layout, or have no derivative. The calls until then still count."""
    for layout in LAYOUTS:
        given = (sample.input, sample.args, sample.kwargs)
        first, args, kwargs = tree_map_only(torch.Tensor, lambda t, layout=layout: relaid(t, layout), given)
        with contextlib.suppress(Exception), torch.inference_mode(), Recorder(calls):
            op(first, *args, **kwargs)
        with contextlib.suppress(Exception):
            with Recorder(calls):
                results = [each for each in tensors_in([op(first, *args, **kwargs)]) if each.requires_grad]
            wanted = [each for each in tensors_in((first, args, kwargs)) if each.requires_grad]
            for gradient_layout in dict.fromkeys([None, layout]):
                gradient = relaid(torch.ones(results[0].shape, dtype=results[0].dtype), gradient_layout)
                with Recorder(calls):
                    torch.autograd.grad(results[0], wanted, gradient, allow_unused=True, retain_graph=True)


def record(op: Any, dtype: torch.dtype, count: int) -> set[Seen]:
    """Integers run under a default of float64, so that a rule that takes float32 for granted shows."""
    calls: set[Seen] = set()
    if dtype in op.supported_dtypes("cpu"):
        is_floating = dtype.is_floating_point or dtype.is_complex
        torch.manual_seed(0)
        samples = list(op.sample_inputs("cpu", dtype, requires_grad=is_floating and op.supports_autograd))
        torch.set_default_dtype(torch.float32 if is_floating else torch.float64)
        for sample in samples[:: -math.ceil(len(samples) / count) or 1]:
            run_sample(op, sample, calls)
        torch.set_default_dtype(torch.float32)
    return calls


def is_typed(ours: Any) -> bool:
    return all(map(is_typed, ours)) if isinstance(ours, list) else ours != "unknown"


def faults(driver: Driver, calls: set[Seen]) -> Iterator[tuple[str, Seen, Any]]:
    for call in sorted(calls, key=lambda call: (len(call.request), call.request)):
        ours = driver.answer(call.request)
        if ours["problem"]:
            yield "is refused", call, ours["problem"]
        elif not agree(ours["result"], json.loads(call.result), lenient=True):
            yield "differs", call, ours["result"]
        elif call.is_decomposed and not is_typed(ours["result"]):
            yield "has no type", call, ours["result"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("--dtypes", nargs="+", default=["float32", "int64", "bfloat16", "complex64"])
    parser.add_argument("--samples", type=int, default=3, help="at most, for each operator and dtype")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth operator")
    parser.add_argument("--only", default="", help="OpInfo's operators whose name matches")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    driver, compared = Driver(options.driver), 0
    failing: dict[tuple[str, str], set[str]] = defaultdict(set)
    for op in (op for op in op_db[:: options.every] if re.search(options.only, op.full_name)):
        calls = set().union(*(record(op, getattr(torch, name), options.samples) for name in options.dtypes))
        compared += len(calls)
        for verdict, call, ours in faults(driver, calls):
            if verdict == "has no type" and call.name in UNTYPED:
                continue
            if not failing[call.name, verdict]:
                print(f"{call.name} {verdict}: {call.request}\n    ours: {ours}\n    kernel: {call.result}")
            failing[call.name, verdict].add(op.full_name)
    print(f"{compared} calls compared; {len(set().union(*failing.values()))} of OpInfo's operators fail")
    return 1 if failing or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
