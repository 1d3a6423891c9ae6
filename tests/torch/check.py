#!/usr/bin/env python3
"""Checks in PyTorch that graph AFTER does what graph BEFORE does.

Both run on the same inputs. They must agree on the outputs and their strides,
on the final contents of inputs and attributes, on effects, and on which outputs
share memory with which inputs and outputs. Each type annotation in AFTER must be true, and AFTER may not race with a
collective. If a loop makes no trip, they must agree both when it gives copies of its carries and when it gives the
carries. Give several pairs to pay PyTorch's start-up once. Prints one line a pair; exits 1 if any fails.
"""

import argparse
import ast
import runpy
import sys
from pathlib import Path
from typing import Any

import torch
from program import Run, as_python, run, storage
from torch.testing._internal.distributed.fake_pg import FakeStore

OPERATOR_FILES = [Path(__file__).with_name(name) for name in ("serve_ops.py", "demo_ops.py")]
_definitions: list[dict[str, Any]] = []  # an operator lives only as long as its library object


def same(before: Any, after: Any) -> bool:
    if not isinstance(before, torch.Tensor) or not isinstance(after, torch.Tensor):
        return type(before) is type(after) and before == after
    if (before.dtype, before.shape) != (after.dtype, after.shape):
        return False
    if not before.is_floating_point() or not before.numel():
        return before.equal(after)
    largest = before.double().nan_to_num(0, 0, 0).abs().max().item()
    rounding = max(2e-6, torch.finfo(before.dtype).eps) * min(largest, 1e4)
    return torch.allclose(before.double(), after.double(), 2e-6, rounding, equal_nan=True)


def all_same(before: list[Any], after: list[Any]) -> bool:
    return len(before) == len(after) and all(map(same, before, after))


def strides(result: Run) -> list[list[int]]:
    tensors = [t for t in result.outputs if isinstance(t, torch.Tensor) and t.numel()]
    return [[stride for size, stride in zip(t.shape, t.stride(), strict=False) if size > 1] for t in tensors]


def mutations(file: Path) -> list[str]:
    """The calls that write, other than a copy back into an input or attribute."""
    found = []
    for function in ast.walk(as_python(file.read_text())):
        if not isinstance(function, ast.FunctionDef):
            continue
        outer = {argument.arg for argument in function.args.args}
        for line in function.body:
            value = getattr(line, "value", None)
            if isinstance(line, ast.AnnAssign) and isinstance(value, ast.Attribute):
                outer.add(ast.unparse(line.target))
            elif isinstance(value, ast.Call) and (name := ast.unparse(value.func)).startswith("torch.ops."):
                copies_back = name == "torch.ops.aten.copy_.default" and ast.unparse(value.args[0]) in outer
                if eval(name)._schema.is_mutable and not copies_back:
                    found.append(name)
    return found


def sharing(result: Run) -> list[int]:
    """For each output, the first input or output whose memory it shares."""
    first: dict[int, int] = {}
    values = [*result.inputs, *result.outputs]
    owners = [
        first.setdefault(storage(v), i) if isinstance(v, torch.Tensor) and v.numel() else i
        for i, v in enumerate(values)
    ]
    return owners[len(result.inputs) :]


def faults(before: Run, after: Run, options: argparse.Namespace) -> list[str]:
    if (len(before.inputs), len(before.outputs)) != (len(after.inputs), len(after.outputs)):
        return ["the number of inputs or outputs differs"]
    found = [
        f"output {i} differs" for i, p in enumerate(zip(before.outputs, after.outputs, strict=False)) if not same(*p)
    ]
    found += [
        f"input {i} ends differently"
        for i, p in enumerate(zip(before.inputs, after.inputs, strict=False))
        if not same(*p)
    ]
    if strides(before) != strides(after):
        found.append(f"output strides {strides(before)} became {strides(after)}")
    if not all_same(before.meter.effects, after.meter.effects):
        found.append("the effects differ")
    if after.meter.in_flight.races and not before.meter.in_flight.races:
        found.append(f"{after.meter.in_flight.races[0]} races with a collective that has not been waited for")
    if not all(same(before.attributes.get(n), after.attributes.get(n)) for n in before.attributes | after.attributes):
        found.append("an attribute ends differently")
    # A loop that makes no trip may give its initial values or copies of them.
    if not options.any_aliasing and not before.skipped_a_loop and sharing(before) != sharing(after):
        found.append(f"outputs share memory differently: {sharing(before)} became {sharing(after)}")
    # PyTorch's own annotations are sometimes untrue of its CPU kernels: blame only new ones.
    excused = set(before.wrong_types.values())
    if not options.any_types:
        found += [f"{name} {why}" for name, why in after.wrong_types.items() if why not in excused]
    if options.no_more_writes and after.meter.written > before.meter.written:
        found.append("it writes more bytes")
    if options.max_copies is not None and after.meter.copies > options.max_copies:
        found.append(f"it makes more than {options.max_copies} copies")
    return found


def faults_if_loops_give_carries(
    before_file: Path, after_file: Path, seed: int, options: argparse.Namespace
) -> list[str]:
    before = run(before_file, seed, idle_loops_copy=False)
    try:
        found = faults(before, run(after_file, seed, idle_loops_copy=False), options)
    except Exception as error:
        found = [f"AFTER cannot run: {error!r:.200}"]
    return [f"{fault}, if a loop without a trip gives its carries" for fault in found]


def check(before_file: Path, after_file: Path, options: argparse.Namespace) -> bool:
    found, figures = ["no input was tried"], ""
    for seed in range(options.seeds):
        try:
            before = run(before_file, seed)
        except Exception as error:  # these inputs may break one of the graph's own assertions
            found = found and [f"BEFORE cannot run: {error!r:.200}"]
            continue
        try:
            after = run(after_file, seed)
        except Exception as error:
            found = [f"AFTER cannot run: {error!r:.200}"]
            break
        a, b = before.meter, after.meter
        figures = f"copies {a.copies} -> {b.copies}\twritten {a.written} -> {b.written}\tpeak {a.peak} -> {b.peak}"
        found = faults(before, after, options)
        if not found and before.skipped_a_loop:
            found = faults_if_loops_give_carries(before_file, after_file, seed, options)
        if found:
            break
    if options.pure and not found:
        found = [f"{name} still writes" for name in mutations(after_file)]
    print("FAIL" if found else "ok", after_file.name, figures, "; ".join(found[:3]), sep="\t", flush=True)
    return not found


def prepare(operator_files: list[Path]) -> None:
    """Registers the custom operators, and a process group of one for collectives."""
    for file in [*OPERATOR_FILES, *operator_files]:
        _definitions.append(runpy.run_path(str(file)))
    torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)


def option_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="BEFORE AFTER")
    parser.add_argument("--seeds", type=int, default=6, help="how many sets of inputs to try")
    parser.add_argument("--pure", action="store_true", help="AFTER may write only by copying back")
    parser.add_argument("--no-more-writes", action="store_true", help="AFTER may not write more bytes")
    parser.add_argument("--max-copies", type=int, help="clones and out-of-place scatters that AFTER may run")
    parser.add_argument("--any-aliasing", action="store_true", help="don't compare what outputs alias")
    parser.add_argument("--any-types", action="store_true", help="don't check annotations: BEFORE's strides are untrue")
    parser.add_argument("--ops", action="append", type=Path, default=[], help="a file that defines more operators")
    return parser


def main() -> int:
    parser = option_parser()
    options = parser.parse_args()
    if len(options.files) % 2:
        parser.error("files come in pairs")
    prepare(options.ops)
    pairs = zip(options.files[::2], options.files[1::2], strict=False)
    return 0 if all([check(before, after, options) for before, after in pairs]) else 1


if __name__ == "__main__":
    sys.exit(main())
