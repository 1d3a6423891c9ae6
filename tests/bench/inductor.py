"""Times eager mode, stock Inductor and the backend "hoplite", with interleaved calls. Prints JSON lines.

ms          the median call: CPU time on the CPU, and synchronized time on a GPU
graph_ms    the same, replayed from a CUDA graph, for programs that can be captured
peak_mb     allocated above the inputs during one call
whole       generated stores of at least half the largest input
compile_s   Python's CPU time in the first call, without the C++ compiler's; pass_s is our pass's part of it
error       the largest difference from eager mode after four calls, relative to that tensor's largest value
"""

import argparse
import ctypes
import functools
import json
import runpy
import statistics
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import inductor_outside  # noqa: F401
import torch
from hoplite_torch import InductorPass
from hoplite_torch._fx.commit import commit
from inductor_workloads import WORKLOADS
from torch._inductor.scheduler import Scheduler, SchedulerNode
from torch._inductor.utils import sympy_product
from torch._inductor.virtualized import V
from torch.utils._pytree import tree_leaves

Run = Callable[[], Any]
Row = dict[str, Any]

WAYS: dict[str, Row | None] = {"eager": None, "stock": {}, "hoplite": {"backend": "hoplite"}}
"""The arguments of `torch.compile`."""
MMAP_MAX, TRIM_THRESHOLD = -4, -1


def compile_by_calling(run: Run, largest: int) -> Row:
    stores: list[int] = []
    spent, generate, our_pass = [0.0], Scheduler.codegen, InductorPass.__call__

    def counting(scheduler: Scheduler) -> None:
        generate(scheduler)
        loops: list[Any] = [
            node for top in scheduler.nodes for node in top.get_nodes() if isinstance(node, SchedulerNode)
        ]
        for buffer in (loop.node for loop in loops):
            if buffer.get_name() not in V.graph.removed_buffers or buffer.get_mutation_names():
                count = sympy_product(buffer.data.get_size()).xreplace(V.graph.sizevars.shape_env.backed_var_to_val)
                stores.append(int(count) * buffer.get_dtype().itemsize if count.is_number else 0)

    def timed(self: InductorPass, graph: torch.fx.Graph) -> None:
        start = time.process_time()
        our_pass(self, graph)
        spent[0] += time.process_time() - start

    start = time.process_time()
    with patch.object(Scheduler, "codegen", counting), patch.object(InductorPass, "__call__", timed):
        with patch("hoplite_torch._inductor.hook.commit", wraps=commit) as committing:
            run()
    row = {"compile_s": round(time.process_time() - start, 2), "whole": sum(2 * size >= largest for size in stores)}
    return row | ({"pass_s": round(spent[0], 3), "rewritten": committing.called} if spent[0] else {})


def peak_bytes(run: Run, device: str) -> int:
    if device != "cpu":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        run()
        return torch.cuda.max_memory_allocated() - before
    with torch.profiler.profile(profile_memory=True) as profile:
        run()
    live = most = 0
    events = (event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]")
    for event in sorted(events, key=lambda event: event.start_ns()):
        live += event.nbytes()
        most = max(most, live)
    return most


def median_times(runs: dict[str, Run], device: str, rounds: int) -> dict[str, float]:
    def now() -> float:
        if device == "cpu":
            return time.process_time()
        torch.cuda.synchronize()
        return time.perf_counter()

    times: dict[str, list[float]] = {way: [] for way in runs}
    calls = 1 if device == "cpu" else 10
    for turn in range(rounds):
        for way in [*runs][:: 1 if turn % 2 else -1]:
            runs[way]()  # or it would pay for the caches that its predecessor has emptied
            start = now()
            for _ in range(calls):
                runs[way]()
            times[way].append((now() - start) * 1e3 / calls)
    return {way: round(statistics.median(each), 4) for way, each in times.items()}


def captured(run: Run) -> Run:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    return graph.replay


def measure(name: str, device: str, rounds: int) -> Row:
    torch.compiler.reset()
    rows, runs, expected = dict[str, Row](), dict[str, Run](), list[torch.Tensor]()
    for way, settings in WAYS.items():
        program, inputs = WORKLOADS[name](device)
        function = program if settings is None else torch.compile(program, **settings)
        run = runs[way] = functools.partial(function, *inputs)
        rows[way] = compile_by_calling(run, max(each.nbytes for each in tree_leaves(inputs)))
        run(), run()  # a model that counts its steps compiles again
        got = [each.float() for each in tree_leaves((run(), inputs)) if torch.is_tensor(each)]
        expected = expected or [each.clone() for each in got]
        errors = (
            (a - b).abs().max() / b.abs().max().clamp(min=1e-9) for a, b in zip(got, expected, strict=True) if b.numel()
        )
        rows[way] |= {"error": float(f"{max(errors):.1e}"), "peak_mb": round(peak_bytes(run, device) / 1e6, 1)}
    for way, ms in median_times(runs, device, rounds).items():
        rows[way]["ms"] = ms
    if device != "cpu" and not any(word in name for word in ("while", "cond", "hf_", "moshi", "torchaudio")):
        for way, ms in median_times({way: captured(run) for way, run in runs.items()}, device, rounds).items():
            rows[way]["graph_ms"] = ms
    return {"name": name, **rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", help="by default all")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--also", metavar="FILE", help="a Python file that adds programs with @workload, or to WAYS")
    options = parser.parse_args()
    if options.also:
        runpy.run_path(options.also, {"WAYS": WAYS})
    # glibc keeps freed memory, as a caching allocator does, so that page faults don't flatter us.
    for option, value in ((MMAP_MAX, 0), (TRIM_THRESHOLD, 2**31 - 1)):
        ctypes.CDLL("libc.so.6").mallopt(option, value)
    torch.set_grad_enabled(False)
    torch._inductor.config.fx_graph_cache = False
    torch._inductor.config.compile_threads = 1
    torch._functorch.config.enable_autograd_cache = False
    for settings in filter(None, WAYS.values()):  # what a process loads once is no part of a compile time
        torch.compile(lambda x: x[1:].neg_()[1:].add_(x[0]), **settings)(torch.ones(9, device=options.device))
    for name in options.programs or WORKLOADS:
        print(json.dumps(measure(name, options.device, options.rounds)), flush=True)


if __name__ == "__main__":
    main()
