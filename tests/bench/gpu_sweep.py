"""Time hoplite's kernels on awkward shapes, beside eager PyTorch, Inductor and CUB, after checking their results.

Needs nvcc, a GPU, and PyTorch with Triton. Prints a table in microseconds, and then a summary for each kernel.
"""

import argparse
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import torch
from gpu_cases import Shape, shapes
from gpu_chart import SIDES, Timing, draw
from gpu_times import Kernels, build, copy_bytes_per_us, median_us, one_run_us
from torch import Tensor
from torch._inductor.exc import InductorError

# Bytes are signed, since Inductor compiles fewer scans of uint8.
DTYPES = {"i8": torch.int8, "bf16": torch.bfloat16, "f32": torch.float32}


class Work(NamedTuple):
    peer: Callable[..., Tensor]
    operands: tuple[Tensor, ...]
    moved: Tensor  # read once, and as many bytes written


def random_tensor(sizes: Sequence[int], dtype: str) -> Tensor:
    if dtype == "i8":
        return torch.randint(-128, 128, sizes, dtype=torch.int8, device="cuda")
    return torch.randn(sizes, dtype=DTYPES[dtype], device="cuda")


def work_for(shape: Shape) -> Work:
    x = random_tensor(shape.sizes, shape.dtype)[..., shape.skip :]
    if shape.kernel == "copy":
        source = x.permute(shape.order) if shape.order else x
        return Work(lambda to, of: to.copy_(of), (random_tensor(source.shape, shape.dtype), source), source)
    if shape.kernel == "scan":
        dim = shape.dim
        return Work(lambda of: of.cumsum(dim, dtype=of.dtype), (x,), x)
    rows = torch.randperm(len(x), device="cuda")[: shape.updates]
    values = random_tensor((shape.updates, *x.shape[1:]), shape.dtype)
    return Work(lambda table, at, new: table.index_put_((at,), new), (x, rows, values), values)


def is_cumsum(result: Tensor, x: Tensor, dim: int) -> bool:
    """The reference is one flat scan in float64, since PyTorch takes seconds to scan a few long columns."""
    lines = x.movedim(dim, -1).double().contiguous()
    sums = lines.view(-1).cumsum(0).view(lines.shape)
    sums -= sums[..., :1] - lines[..., :1]
    found = result.movedim(dim, -1)
    if x.dtype == torch.int8:
        return torch.equal(found.view(torch.uint8), sums.remainder_(256).to(torch.uint8))
    return bool((found - sums).norm() < (1e-5 if x.dtype == torch.float32 else 4e-3) * sums.norm())


def checked_call(kernels: Kernels, shape: Shape, work: Work) -> Callable[[], object]:
    first = work.operands[0]
    if shape.kernel == "scan":
        result = random_tensor(first.shape, shape.dtype)
        call = kernels.bind("cumsum", result, first, shape.dim, kernels.scratch)
        call()
        agrees = is_cumsum(result, first, shape.dim)
    else:
        expected = work.peer(first.clone(), *work.operands[1:])
        call = kernels.bind(shape.kernel, *work.operands, *([kernels.fault] if shape.kernel == "index_put" else []))
        call()
        agrees = torch.equal(first, expected)
    if not agrees:
        raise SystemExit(f"{shape}: the results differ")
    return call


def compiled(work: Work) -> dict[str, Callable[[], object]]:
    """Empty where Inductor fails. It tunes anew in each process, so that no choice made on a busy device is kept."""
    torch.compiler.reset()
    function = torch.compile(work.peer, dynamic=False, options={"autotune_local_cache": False})
    try:
        function(*work.operands)
    except InductorError:
        return {}
    return {"Inductor": lambda: function(*work.operands)}


def fill_inductor_cache(shape: Shape) -> None:
    compiled(work_for(shape))
    torch.cuda.empty_cache()


def time_us(run: Callable[[], object]) -> float:
    """One run is enough where it takes a tenth of a second."""

    def finished() -> None:
        run()
        torch.cuda.synchronize()

    torch.cuda.synchronize()
    once = one_run_us(finished)
    return once if once > 1e5 else median_us(run, milliseconds=20)


def measure(kernels: Kernels, shape: Shape, bytes_per_us: float) -> Timing:
    work = work_for(shape)
    runs = {"hoplite": checked_call(kernels, shape, work), **compiled(work)}
    runs["eager"] = lambda: work.peer(*work.operands)
    if shape.kernel == "scan" and len(shape.sizes) == 1:
        result = torch.empty_like(work.moved)
        runs["CUB"] = kernels.bind("cub_cumsum", result, work.moved, kernels.scratch)
    return Timing(shape, 2 * work.moved.nbytes / bytes_per_us, {side: time_us(run) for side, run in runs.items()})


def print_summary(timings: Sequence[Timing]) -> None:
    print("\nkernel\tshapes\tmean_over_floor\tworst_over_floor\tmean_over_best_peer\tworst_over_best_peer")
    for kernel in dict.fromkeys(timing.shape.kernel for timing in timings):
        own = [timing for timing in timings if timing.shape.kernel == kernel]
        ratios = [timing.over_floor for timing in own], [timing.over_best_peer for timing in own]
        print(kernel, len(own), *(f"{of(each):.2f}" for each in ratios for of in (geometric_mean, max)), sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, help="gpu_kernels.cu, already built")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    parser.add_argument("substring", nargs="?", default="", help="run only the kernels or kinds whose names hold this")
    arguments = parser.parse_args()
    chosen = [shape for shape in shapes(arguments.seed) if arguments.substring in f"{shape.kernel} {shape.kind}"]
    if not chosen:
        parser.error(f"no kernel or kind holds {arguments.substring!r}")

    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    workers = min(os.cpu_count() or 1, torch.cuda.mem_get_info()[0] // (4 << 30) or 1)
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool,
    ):
        compiles = pool.map(fill_inductor_cache, chosen)
        kernels = Kernels(arguments.library or build(Path(folder)))
        list(compiles)

    bytes_per_us = copy_bytes_per_us()
    print("kernel", "kind", "shape", *SIDES, "floor", "over_floor", "over_best_peer", sep="\t")
    timings = []
    for shape in chosen:
        timings.append(timing := measure(kernels, shape, bytes_per_us))
        times = (f"{timing.times[side]:.1f}" if side in timing.times else "-" for side in SIDES)
        figures = f"{timing.floor:.1f}", f"{timing.over_floor:.2f}", f"{timing.over_best_peer:.2f}"
        print(shape.kernel, shape.kind, shape, *times, *figures, sep="\t", flush=True)
    print_summary(timings)
    if arguments.chart:
        title = f"Time over the memory floor, on an {torch.cuda.get_device_name()}"
        arguments.chart.write_text(draw(timings, title), encoding="utf-8")


if __name__ == "__main__":
    main()
