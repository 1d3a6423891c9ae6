"""Runs PyTorch's own sample calls, and checks that each operator does only what hoplite declares of it.

`generate_aten_table.py --check` ties the declarations judged here to the headers.
"""

import contextlib
import itertools
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from aten_registry import Operator, is_written, operators
from torch._prims_common import clone_preserve_strides
from torch.testing._internal.common_methods_invocations import (
    foreach_binary_op_db,
    foreach_other_op_db,
    foreach_pointwise_op_db,
    foreach_reduce_op_db,
    foreach_unary_op_db,
    op_db,
)
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

SAMPLES_PER_FUNCTION = 25
CALLS_PER_OPERATOR = 60
FOREACH = [
    *foreach_unary_op_db,
    *foreach_binary_op_db,
    *foreach_pointwise_op_db,
    *foreach_reduce_op_db,
    *foreach_other_op_db,
]
Call = dict[str, Any]


def tensors(tree: Any) -> list[torch.Tensor]:
    """Those that have memory."""
    strided = (t for t in tree_leaves(tree) if isinstance(t, torch.Tensor) and t.layout == torch.strided)
    return [t for t in strided if t.numel() and not t._is_zerotensor()]


def copied(tree: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda t: clone_preserve_strides(t) if tensors(t) else t, tree)


def same(a: Any, b: Any, tolerance: float = 0.0) -> bool:
    pairs = list(zip(tensors(a), tensors(b), strict=False))
    return len(tensors(a)) == len(tensors(b)) and all(
        x.shape == y.shape and torch.allclose(x, y.to(x.dtype), tolerance, tolerance, equal_nan=True) for x, y in pairs
    )


def shares(a: Any, b: Any) -> bool:
    return any(x.untyped_storage()._cdata == y.untyped_storage()._cdata for x in tensors(a) for y in tensors(b))


def names(op: Operator, trait: str) -> list[str]:
    return op.text(trait).replace(",", " ").split()


def seeded(op: Operator, values: list[Any], call: Call) -> Any:
    """Twins may name their parameters differently, so `values` go by position."""
    torch.default_generator.manual_seed(0)
    positional = [value for value, formal in zip(values, op.arguments, strict=False) if not formal.kwarg_only]
    keywords = {formal.name: value for value, formal in zip(values, op.arguments, strict=False) if formal.kwarg_only}
    return op.overload(*positional, **keywords, **call)


def undeclared_writes(op: Operator, before: Call, after: Call) -> Iterator[str]:
    gate = op.text("also_writes_if")
    written = [each.name for each in op.written] + (names(op, "also_writes") if not gate or before[gate] else [])
    for name in before.keys() - written:
        if not same(before[name], after[name]):
            yield f"writes {name}"


def undeclared_aliases(op: Operator, call: Call, result: Any) -> Iterator[str]:
    results = [result] if len(op.schema.returns) == 1 else result or []
    for position, (value, formal) in enumerate(zip(results, op.schema.returns, strict=True)):
        hidden = names(op, "aliases") + names(op, "may_alias") if position == 0 else []
        for argument in op.arguments:
            declared = argument.name in hidden or (formal.alias_info and argument.alias_info)
            if shares(value, call[argument.name]) and not declared:
                yield f"result {position} aliases {argument.name}"
            is_view = declared and argument.name not in names(op, "may_alias") and not is_written(argument)
            if is_view and tensors(value) and not shares(value, call[argument.name]):
                yield f"result {position} is no view of {argument.name}"
        if formal.alias_info is None and any(shares(value, earlier) for earlier in results[:position]):
            yield f"result {position} aliases an earlier result"


def undeclared_reads(op: Operator, call: Call, expected: Any) -> Iterator[str]:
    for name in names(op, "shape_only") + names(op, "overwrites"):
        poisoned = copied(call)
        for tensor in tensors(poisoned[name]):
            tensor.fill_(7)
        if not same(expected, seeded(op, list(poisoned.values()), {}), 1e-4):
            yield f"reads {name}"


def unequal_twins(op: Operator, ops: dict[str, Operator], call: Call, expected: Any) -> Iterator[str]:
    results = list(expected) if len(op.schema.returns) > 1 else [expected]
    if twin := ops.get(op.text("in_place")):
        values = list(copied(call).values())
        targets = [value for value, formal in zip(values, twin.arguments, strict=True) if is_written(formal)]
        layouts = [[(t.shape, t.dtype) for t in tensors(each)] for each in (targets, results[-len(targets) :])]
        if layouts[0] == layouts[1] and all(t.is_contiguous() for t in tensors(targets)):
            seeded(twin, values, {})
            if not same(targets, results[-len(targets) :], 1e-4):
                yield f"differs from {twin.name}"
    if twin := ops.get(op.text("out")):
        outs = tree_map_only(torch.Tensor, lambda t: torch.full_like(t, 7), results)
        seeded(twin, list(copied(call).values()), {each.name: out for each, out in zip(twin.outs, outs, strict=True)})
        if not same(outs, results, 1e-4):
            yield f"differs from {twin.name}"


def order_dependence(op: Operator, ops: dict[str, Operator], call: Call, expected: Any) -> Iterator[str]:
    """An element-wise twin may write the very tensor that it reads."""
    if "elementwise" not in op.traits or "effects" in op.traits or len(op.schema.returns) != 1:
        return
    layout = [(t.shape, t.stride(), t.dtype) for t in tensors(expected)]
    alike = [n for n, v in call.items() if layout and [(t.shape, t.stride(), t.dtype) for t in tensors(v)] == layout]
    for name in alike:
        if twin := ops.get(op.text("out")):
            values = copied(call)
            seeded(twin, list(values.values()), {twin.outs[0].name: values[name]})
            if not same(values[name], expected, 1e-4):
                yield f"is not element-wise in {name} as {twin.name}"
        if (twin := ops.get(op.text("in_place"))) and (first := op.arguments[0].name) in alike:
            values = copied(call)
            values[name] = values[first]
            pure = seeded(op, list(values.values()), {})
            seeded(twin, list(values.values()), {})
            if not same(values[first], pure, 1e-4):
                yield f"is not element-wise in {name} as {twin.name}"


class Auditor(TorchDispatchMode):
    """In inference mode it sees composite operators whole, as an exported graph has them."""

    def __init__(self, ops: dict[str, Operator]) -> None:
        TorchDispatchMode.__init__(self)
        self.ops = ops
        self.calls: Counter[str] = Counter()
        self.faults: set[str] = set()

    def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        op = self.ops.get(overload.name())
        if op and "opaque" not in op.traits and self.calls[op.name] < CALLS_PER_OPERATOR:
            call = {each.name: each.default_value for each in op.arguments}
            self.audit(op, copied(call | dict(zip(call, args, strict=False)) | (kwargs or {})))
        return overload(*args, **(kwargs or {}))

    def audit(self, op: Operator, call: Call) -> None:
        after = copied(call)
        torch.default_generator.manual_seed(0)
        state = torch.get_rng_state()
        try:
            result = seeded(op, list(after.values()), {})
            self.calls[op.name] += 1
            found = [] if "effects" in op.traits or state.equal(torch.get_rng_state()) else ["draws random numbers"]
            found += undeclared_aliases(op, after, result)
            found += undeclared_writes(op, call, after)
            self.faults.update(f"{op.name} {fault}" for fault in found)
            if "undefined" not in op.traits and same(result, seeded(op, list(copied(call).values()), {})):
                for fault in itertools.chain(
                    undeclared_reads(op, call, result),
                    unequal_twins(op, self.ops, call, result),
                    order_dependence(op, self.ops, call, result),
                ):
                    self.faults.add(f"{op.name} {fault}")
        except RuntimeError:  # this form has no CPU kernel, or refuses these arguments
            pass


def run_samples(auditor: Auditor, only: tuple[str, ...] = ()) -> None:
    """Each sample runs once whole, and once with gradients, which shows what it decomposes to and its backward."""
    for info in [*op_db, *FOREACH]:
        dtypes = [d for d in (torch.float32, torch.int64, torch.complex64) if d in info.supported_dtypes("cpu")]
        if not dtypes or info.name.startswith("jiterator") or (only and info.name not in only):
            continue
        for train in (False, True) if info.supports_autograd and dtypes[0].is_floating_point else (False,):
            samples = info.sample_inputs("cpu", dtypes[0], requires_grad=train)
            for sample in itertools.islice(samples, SAMPLES_PER_FUNCTION):
                with contextlib.suppress(RuntimeError, TypeError), torch.inference_mode(not train), auditor:
                    function = info.op or info.method_variant
                    results = tensors(function(sample.input, *sample.args, **sample.kwargs))
                    if train:
                        torch.autograd.backward(results[:1], [torch.ones_like(t) for t in results[:1]])


def notices_missing_traits(ops: dict[str, Operator]) -> bool:
    """The audit must fail on declarations that are known to be wrong."""
    wrong: dict[str, dict[str, str | bool]] = {
        "aten::native_batch_norm": {},
        "aten::dropout": {},
        "aten::sin": {"in_place": "aten::cos_", "shape_only": "self", "elementwise": True},
    }
    auditor = Auditor(ops | {name: Operator(name, ops[name].overload, traits) for name, traits in wrong.items()})
    run_samples(auditor, ("native_batch_norm", "nn.functional.dropout", "sin"))
    return auditor.faults >= {
        "aten::native_batch_norm writes running_mean",
        "aten::dropout result 0 aliases input",
        "aten::dropout draws random numbers",
        "aten::sin differs from aten::cos_",
        "aten::sin reads self",
        "aten::sin is not element-wise in self as aten::cos_",
    }


def main() -> int:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    ops = operators()
    auditor = Auditor(ops)
    run_samples(auditor)
    faults = sorted(auditor.faults) + ([] if notices_missing_traits(ops) else ["the audit misses planted faults"])
    print(*faults, f"{auditor.calls.total()} calls of {len(auditor.calls)} operators, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
