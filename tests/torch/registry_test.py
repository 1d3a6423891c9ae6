"""Runs PyTorch's sample calls and made-up ones, and checks that each operator does only what hoplite declares of it.

`generate_aten_table.py --check` ties the declarations judged here to the headers.
"""

import contextlib
import functools
import itertools
import os
import resource
import signal
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import registry_samples
import torch
import twin_samples
from aten_registry import Operator, is_written, operators, overload_named
from torch._C._distributed_c10d import Work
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
from twin_ranks import groups
from twin_samples import bound, spread
from twin_sweep import FORK, received
from twin_trials import REFUSALS, invoke

SAMPLES_PER_FUNCTION = 25
CALLS_PER_OPERATOR = 60
SHRUNK_PER_OPERATOR = 4
SECONDS_PER_TRIAL = 30
FOREACH = [
    *foreach_unary_op_db,
    *foreach_binary_op_db,
    *foreach_pointwise_op_db,
    *foreach_reduce_op_db,
    *foreach_other_op_db,
]
Call = dict[str, Any]
Trial = Callable[[], list[str]]


def tensors(tree: Any) -> list[torch.Tensor]:
    """Those that have a storage."""
    strided = (t for t in tree_leaves(tree) if isinstance(t, torch.Tensor) and t.layout == torch.strided)
    return [t for t in strided if not t._is_zerotensor()]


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


def named(op: Operator, values: list[Any]) -> Call:
    return {formal.name: value for formal, value in zip(op.arguments, values, strict=True)}


def seeded(op: Operator, call: Call) -> Any:
    torch.default_generator.manual_seed(0)
    return invoke(op, list(call.values()))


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
            if is_view and any(t.numel() for t in tensors(value)) and not shares(value, call[argument.name]):
                yield f"result {position} is no view of {argument.name}"
        if formal.alias_info is None and any(shares(value, earlier) for earlier in results[:position]):
            yield f"result {position} aliases an earlier result"
        storages = [tensor.untyped_storage()._cdata for tensor in tensors(value)]
        if formal.alias_info is None and not hidden and len(set(storages)) < len(storages):
            yield f"result {position} has items that share a storage"


def undeclared_reads(op: Operator, call: Call, expected: Any) -> Iterator[str]:
    for name in names(op, "shape_only") + names(op, "overwrites"):
        poisoned = copied(call)
        for tensor in tensors(poisoned[name]):
            tensor.fill_(7)
        if not same(expected, seeded(op, poisoned), 1e-4):
            yield f"reads {name}"


def broken_promises(op: Operator, call: Call) -> Iterator[str]:
    if "returns_contiguous" not in op.traits:
        return
    turned = tree_map_only(torch.Tensor, lambda t: t.mT.contiguous().mT if t.dim() > 1 and tensors(t) else t, call)
    if not all(t.is_contiguous() for each in (call, turned) for t in tensors(seeded(op, copied(each)))):
        yield "returns a tensor that is not contiguous"


def audit(op: Operator, call: Call) -> list[str]:
    """Raises one of REFUSALS if this form has no CPU kernel, or refuses these arguments."""
    after = copied(call)
    torch.default_generator.manual_seed(0)
    state = torch.get_rng_state()
    result = seeded(op, after)
    found = [] if "effects" in op.traits or state.equal(torch.get_rng_state()) else ["draws random numbers"]
    found += undeclared_aliases(op, after, result)
    with contextlib.suppress(*REFUSALS):
        found += undeclared_writes(op, call, after)
        found += broken_promises(op, call)
        claims_not_to_read = op.traits.keys() & {"shape_only", "overwrites"} and "undefined" not in op.traits
        if claims_not_to_read and same(result, seeded(op, copied(call))):
            found += undeclared_reads(op, call, result)
    return [f"{op.name} {fault}" for fault in found]


class Auditor(TorchDispatchMode):
    """In inference mode it sees composite operators whole, as an exported graph has them."""

    def __init__(self, ops: dict[str, Operator]) -> None:
        TorchDispatchMode.__init__(self)
        self.ops = ops
        self.calls: dict[str, list[list[Any]]] = defaultdict(list)
        self.faults: set[str] = set()

    def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        op = self.ops.get(overload.name())
        if op and "opaque" not in op.traits and len(self.calls[op.name]) < CALLS_PER_OPERATOR:
            call = copied(bound(op, args, kwargs or {}))
            with contextlib.suppress(*REFUSALS):
                self.faults.update(audit(op, named(op, call)))
                self.calls[op.name].append(call)
        return overload(*args, **(kwargs or {}))


def run_samples(auditor: Auditor, only: tuple[str, ...] = ()) -> None:
    """Each sample runs once whole, and once with gradients, which shows what it decomposes to and its backward."""
    for info in [*op_db, *FOREACH]:
        dtypes = [d for d in (torch.float32, torch.int64, torch.complex64) if d in info.supported_dtypes("cpu")]
        if not dtypes or info.name.startswith("jiterator") or (only and info.name not in only):
            continue
        for train in (False, True) if info.supports_autograd and dtypes[0].is_floating_point else (False,):
            samples = info.sample_inputs("cpu", dtypes[0], requires_grad=train)
            for sample in itertools.islice(samples, SAMPLES_PER_FUNCTION):
                with contextlib.suppress(*REFUSALS), torch.inference_mode(not train), auditor:
                    function = info.op or info.method_variant
                    results = tensors(function(sample.input, *sample.args, **sample.kwargs))
                    if train:
                        torch.autograd.backward(results[:1], [torch.ones_like(t) for t in results[:1]])


def _audit_each(trials: list[Trial], sink: Any) -> None:
    for stream in (sys.stdout, sys.stderr):  # for what kernels say as they die
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for trial in trials:
        signal.alarm(SECONDS_PER_TRIAL)
        torch.default_generator.manual_seed(0)
        found = None
        with contextlib.suppress(*REFUSALS, KeyError), torch.inference_mode():
            found = trial()
        sink.send(found)


def survived(trials: list[Trial]) -> Iterator[list[str] | None]:
    """Each trial's faults, or None if its kernel refused it or crashed."""
    done = 0
    while done < len(trials):
        source, sink = FORK.Pipe(duplex=False)
        worker = FORK.Process(target=_audit_each, args=(trials[done:], sink))
        worker.start()
        sink.close()
        first = done
        for found in received(source):
            done += 1
            yield found
        worker.join()
        if done == first:
            done += 1
            yield None


def on_two_ranks(op: Operator) -> list[str]:
    def call(rank: int) -> list[str]:
        before = named(op, registry_samples.of_collective(op, groups("cpu")[rank], f"cpu{rank}"))
        after = copied(before)
        result = invoke(op, list(after.values()))
        for each in tree_leaves(result):
            if isinstance(each, torch.ScriptObject):
                Work.unbox(each).wait()
            else:
                torch.ops._c10d_functional.wait_tensor(each)
        return [
            f"{op.name} {each}"
            for each in (*undeclared_writes(op, before, after), *undeclared_aliases(op, after, result))
        ]

    with ThreadPoolExecutor(len(groups("cpu"))) as threads:
        return [fault for found in threads.map(call, range(2)) for fault in found]


def takes_a_group(overload: Any) -> bool:
    return any(each.name in ("process_group", "group_name", "ranks") for each in overload._schema.arguments)


def made_up_trials(op: Operator, seen: list[list[Any]]) -> Iterator[Trial]:
    if takes_a_group(op.overload):
        yield functools.partial(on_two_ranks, op)
    elif op.base.startswith(("aten::", "prims::")) and not op.outs:
        calls = [call for call in seen if tensors(call) and len(tensors(call)) == len(twin_samples.tensors(call))]
        small = (each for call in spread(calls, SHRUNK_PER_OPERATOR) for each in registry_samples.shrunk(call))
        for call in itertools.chain(registry_samples.from_schema(op), small):
            yield functools.partial(audit, op, named(op, call))


def undeclared_effects(ops: dict[str, Operator]) -> Iterator[str]:
    """In every namespace. The peers of a collective wait for it, so it stays even if its result is unused."""
    for name in torch._C._dispatch_get_all_op_names():
        overload, traits = overload_named(name), ops[name].traits if name in ops else {}
        is_marked = overload in torch.fx.node._side_effectful_functions
        is_kept = traits.keys() & {"effects", "opaque"} or not (overload._schema.returns or overload._schema.is_mutable)
        if takes_a_group(overload) and traits.get("effects") != "collective":
            yield f"{name} is a collective"
        elif is_marked and not is_kept:
            yield f"{name} has a side effect"


def faults_of(ops: dict[str, Operator], only: tuple[str, ...] = ()) -> set[str]:
    """A call that makes no sense may spoil the heap for later ones, so each fault is shown again in a new process."""
    auditor = Auditor(ops)
    run_samples(auditor, only)
    audited = [op for op in ops.values() if "opaque" not in op.traits]
    trials = [(op, trial) for op in audited for trial in made_up_trials(op, auditor.calls[op.name])]
    outcomes = list(survived([trial for _, trial in trials]))
    faults = auditor.faults | {fault for fault in undeclared_effects(ops) if not only or fault.split()[0] in ops}
    for (_, trial), found in zip(trials, outcomes, strict=True):
        if not faults.issuperset(found or []):
            faults.update(next(survived([trial])) or [])
    names = [op.name for (op, _), found in zip(trials, outcomes, strict=True) if found is not None]
    names += [name for name, calls in auditor.calls.items() for _ in calls]
    print(f"{len(names)} calls of {len(set(names))} operators")
    return faults


def missed_faults(ops: dict[str, Operator]) -> set[str]:
    """The audit must find these by itself, once their operators are stripped of their traits."""
    known = {
        "aten::native_batch_norm writes running_mean",
        "aten::dropout result 0 aliases input",
        "aten::dropout draws random numbers",
        "aten::sin reads self",
        "aten::cumprod_backward result 0 aliases grad",
        "aten::native_dropout result 0 aliases input",
        "aten::cov writes self",
        "aten::where result 0 has items that share a storage",
        "aten::nonzero_numpy result 0 has items that share a storage",
        "c10d::allreduce_ writes tensors",
        "_dtensor::shard_dim_alltoall is a collective",
        "inductor::accumulate_grad_ has a side effect",
    }
    bare = {name: Operator(name, ops[name].overload) for name in {fault.split()[0] for fault in known}}
    bare["aten::sin"].traits["shape_only"] = "self"
    return known - faults_of(bare, ("native_batch_norm", "nn.functional.dropout", "sin", "cov"))


def main() -> int:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    ops = operators()
    faults = [f"the audit misses that {fault}" for fault in missed_faults(ops)] + sorted(faults_of(ops))
    print(*faults, f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
