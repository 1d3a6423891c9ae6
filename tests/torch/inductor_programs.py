"""Runs random programs through Inductor with our pass, and compares them with eager mode.

A program that differs, or fails, runs through stock Inductor too. It counts against us if that is right.
Odd seeds rewrite every buffer that Inductor would copy, whether or not that is thought to gain.
"""

import argparse
import collections
import contextlib
import math
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import torch
from hoplite_torch._fx.commit import commit
from hoplite_torch._inductor import hook, plan
from inductor_sources import Program


def _observed(program: Program, function: Callable[..., Any], device: str) -> list[torch.Tensor]:
    """The outputs of two calls, and after each the inputs' whole storages."""
    inputs, seen = program.inputs(device), []
    for _ in range(2):
        seen += [each.clone() for each in function(*inputs)]
        seen += [each.new_empty(0).set_(each.untyped_storage()).clone() for each in inputs]
    return seen


def _fault(program: Program, backend: Any, device: str, expected: list[torch.Tensor]) -> str | None:
    torch.compiler.reset()
    compiled = torch.compile(program.function(device), backend=backend, fullgraph=True, dynamic=program.is_dynamic)
    try:
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            torch.testing.assert_close(_observed(program, compiled, device), expected, atol=2e-3, rtol=2e-3)
    except Exception:
        return traceback.format_exc(limit=-5)
    return next((str(each.message) for each in heard if "hoplite" in str(each.message)), None)


def verdict(seed: int, device: str) -> str:
    program = Program(seed)
    expected = _observed(program, program.function(device), device)
    forced = patch.object(plan, "LEAST_GAIN", -math.inf) if seed % 2 else contextlib.nullcontext()
    with forced, patch("hoplite_torch._inductor.hook.commit", wraps=commit) as committing:
        fault = _fault(program, hook.backend, device, expected)
    if fault is None:
        return "right, rewritten" if committing.called else "right, untouched"
    if (stock_fault := _fault(program, "inductor", device, expected)) is not None:
        return "stock is wrong too" if "not close" in stock_fault else "stock fails too"
    print(f"seed {seed} (dynamic: {program.is_dynamic}) {program.shapes} {program.layouts}\n{program.source}\n{fault}")
    return "WRONG"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    torch.set_grad_enabled(False)
    torch._inductor.config.fx_graph_cache = False
    torch._inductor.config.compile_threads = 1
    torch._functorch.config.enable_autograd_cache = False
    counts: collections.Counter[str] = collections.Counter()
    for seed in range(options.first, options.first + options.count):
        counts[found := verdict(seed, options.device)] += 1
        print(seed, found, flush=True)
    print(dict(counts))
    sys.exit(counts["WRONG"] > 0 or counts["right, rewritten"] == 0)


if __name__ == "__main__":
    main()
