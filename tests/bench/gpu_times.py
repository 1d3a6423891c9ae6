"""Time hoplite's kernels beside PyTorch's, on the same tensors, after checking that their results agree.

The floor is the least bytes that a case must move, at the speed of a plain copy measured in the same run.
Usage: python gpu_times.py [--library BUILT.so] [SUBSTRING]. Needs nvcc, a GPU, and PyTorch with Triton.
"""

import argparse
import ctypes
import hashlib
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch._higher_order_ops.associative_scan import associative_scan
from triton.testing import do_bench  # type: ignore[import-not-found, import-untyped, unused-ignore]

HERE = Path(__file__).resolve().parent


def median_us(run: Callable[[], object], milliseconds: int = 100) -> float:
    """By device events, with the L2 cache flushed before each repeat."""
    return 1e3 * float(do_bench(run, warmup=milliseconds // 4, rep=milliseconds, return_mode="median"))


def one_run_us(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return 1e6 * (time.perf_counter() - start)


@dataclass
class Case:
    name: str
    bytes_moved: int
    ours: Callable[[], object]
    theirs: Callable[[], object]
    result: Callable[[], Tensor]  # what one call of `ours` leaves,
    expected: Tensor  # and what that should be
    tolerance: float = 0.0
    time_theirs: Callable[[Callable[[], object]], float] = median_us


class Kernels:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.make_tensor.restype = self._library.make_list.restype = ctypes.c_void_p
        self.scratch = torch.empty(1 << 26, dtype=torch.uint8, device="cuda")
        self.fault = torch.zeros(3, dtype=torch.int64, device="cuda")

    def bind(self, name: str, *arguments: Tensor | list[Tensor] | int) -> Callable[[], object]:
        function, handles = getattr(self._library, name), [self._handle(argument) for argument in arguments]
        return lambda: function(*handles)

    def _handle(self, value: Tensor | list[Tensor] | int) -> ctypes.c_void_p | ctypes.c_int64:
        if isinstance(value, int):
            return ctypes.c_int64(value)
        if isinstance(value, list):
            items = (ctypes.c_void_p * len(value))(*(self._handle(item).value for item in value))
            return ctypes.c_void_p(self._library.make_list(self._handle(len(value)), items))
        numbers = ctypes.c_int64 * value.dim()
        head = map(self._handle, (value.data_ptr(), value.element_size(), value.dim()))
        return ctypes.c_void_p(self._library.make_tensor(*head, numbers(*value.shape), numbers(*value.stride())))


def rand(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def copy_case(kernels: Kernels, name: str, target: Tensor, source: Tensor) -> Case:
    ours = kernels.bind("copy", target, source)
    return Case(name, 2 * source.nbytes, ours, lambda: target.copy_(source), lambda: target, source)


def copies(kernels: Kernels) -> Iterator[Case]:
    a, b = rand(8192, 8192), rand(8192, 8192)
    yield copy_case(kernels, "transposed copy, f32[8192,8192]", b, a.t())
    q, out = rand(32, 2048, 32, 128, dtype=torch.bfloat16), rand(32, 32, 2048, 128, dtype=torch.bfloat16)
    yield copy_case(kernels, "permute(0,2,1,3), bf16[32,2048,32,128]", out, q.permute(0, 2, 1, 3))
    qkv, k = rand(65536, 6144, dtype=torch.bfloat16), rand(65536, 1024, dtype=torch.bfloat16)
    yield copy_case(kernels, "copy into a column slice of bf16[65536,6144]", qkv[:, 4096:5120], k)
    half = rand(8192, 4096)

    def theirs() -> Tensor:
        return a.slice_scatter(half, 1, 0, 4096)

    ours = kernels.bind("scatter_first_columns", b, a, half)
    yield Case("pure slice_scatter, half of f32[8192,8192]", 2 * a.nbytes, ours, theirs, lambda: b, theirs())


def accumulate_case(kernels: Kernels, name: str, ids: Tensor) -> Case:
    table, rows = rand(50257, 768), rand(131072, 768)

    def theirs() -> None:
        torch.use_deterministic_algorithms(True)
        table.index_put_((ids,), rows, accumulate=True)
        torch.use_deterministic_algorithms(False)

    moved = rows.nbytes + 2 * torch.bincount(ids).count_nonzero().item() * table[0].nbytes
    ours = kernels.bind("index_accumulate", table, ids, rows, kernels.fault, kernels.scratch)
    expected = table.double().index_add_(0, ids, rows.double())
    return Case(f"deterministic accumulate, {name} rows", int(moved), ours, theirs, lambda: table, expected, 1e-6)


def scatters(kernels: Kernels) -> Iterator[Case]:
    cache, rows = rand(262144, 1024, dtype=torch.bfloat16), rand(16384, 1024, dtype=torch.bfloat16)
    slots = torch.randperm(262144, device="cuda")[:16384]
    yield Case(
        "index_put_, 16,384 rows of bf16[262144,1024]",
        2 * rows.nbytes,
        kernels.bind("index_put", cache, slots, rows, kernels.fault),
        lambda: cache.index_put_((slots,), rows),
        lambda: cache,
        cache.index_put((slots,), rows),
    )
    yield accumulate_case(kernels, "uniform", torch.randint(50257, (131072,), device="cuda"))
    zipf = torch.multinomial(1 / torch.arange(1.0, 50258, device="cuda"), 131072, replacement=True)
    yield accumulate_case(kernels, "Zipf", zipf)


def cumsum_case(kernels: Kernels, name: str, x: Tensor, dim: int) -> Case:
    out = torch.empty_like(x)
    ours = kernels.bind("cumsum", out, x, dim, kernels.scratch)
    return Case(name, 2 * x.nbytes, ours, lambda: x.cumsum(dim), lambda: out, x.double().cumsum(dim), 1e-5)


def scans(kernels: Kernels) -> Iterator[Case]:
    x = rand(4096, 16384)
    yield cumsum_case(kernels, "cumsum of f32[4096,16384], last dimension", x, 1)
    yield cumsum_case(kernels, "cumsum of f32[4096,16384], first dimension", x, 0)
    yield cumsum_case(kernels, "cumsum of f32[67108864]", x.view(-1), 0)
    gate, gates, values = torch.rand_like(x), torch.empty_like(x), torch.empty_like(x)

    def combine(left: tuple[Tensor, Tensor], right: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        return left[0] * right[0], right[0] * left[1] + right[1]

    scan = torch.compile(lambda g, v: associative_scan(combine, (g, v), dim=1))
    yield Case(
        "linear recurrence, 2 x f32[4096,16384]",
        4 * x.nbytes,
        kernels.bind("linear_recurrence", gates, values, gate, x, kernels.scratch),
        lambda: scan(gate, x),
        lambda: torch.stack((gates, values)),
        torch.stack(list(scan(gate, x))),
        1e-6,
    )


def lists(kernels: Kernels) -> Iterator[Case]:
    xs, ys = [rand(4096) for _ in range(2000)], [rand(4096) for _ in range(2000)]
    yield Case(
        "foreach add_, 2,000 x f32[4096]",
        3 * 2000 * xs[0].nbytes,
        kernels.bind("foreach_add", xs, ys),
        lambda: torch._foreach_add_(xs, ys),
        lambda: torch.stack(xs),
        torch.stack(xs) + torch.stack(ys),
    )


def digests(kernels: Kernels) -> Iterator[Case]:
    weights = rand(1 << 28)
    on_host, expected = weights.cpu(), torch.zeros(2, dtype=torch.int64)
    kernels.bind("host_digest", expected, on_host)()
    found = torch.zeros_like(expected, device="cuda")
    yield Case(
        "digest of 1 GiB (PyTorch: to the host, SHA-256)",
        weights.nbytes,
        kernels.bind("digest", found, weights, kernels.scratch),
        lambda: hashlib.sha256(weights.cpu().numpy().data).digest(),
        lambda: found,
        expected.cuda(),
        time_theirs=one_run_us,
    )


def agrees(case: Case) -> bool:
    case.ours()
    if case.tolerance == 0:
        return torch.equal(case.result(), case.expected)
    error = (case.result() - case.expected).square().sum() / case.expected.square().sum()
    return bool(error.sqrt() < case.tolerance)


def copy_bytes_per_us() -> float:
    """The speed of a plain copy, which sets every floor. Prints it, with the card."""
    source, target = rand(1 << 28), rand(1 << 28)
    speed = 2 * source.nbytes / median_us(lambda: target.copy_(source))
    print(f"# {torch.cuda.get_device_name()}, torch {torch.__version__}, copy {speed / 1e6:.2f} TB/s")
    return speed


def build(folder: Path) -> Path:
    library = folder / "gpu_kernels.so"
    flags = ["-std=c++20", "-O2", "-arch=native", "-shared", "-Xcompiler=-fPIC", f"-I{HERE.parents[1] / 'include'}"]
    subprocess.run(["nvcc", *flags, str(HERE / "gpu_kernels.cu"), "-o", str(library)], check=True)
    return library


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, help="gpu_kernels.cu, already built")
    parser.add_argument("substring", nargs="?", default="", help="run only the cases whose names hold this")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        kernels = Kernels(arguments.library or build(Path(folder)))

    bytes_per_us = copy_bytes_per_us()
    print("case\ttorch_us\thoplite_us\tfloor_us\tover_floor")
    for group in (copies, scatters, scans, lists, digests):
        for case in group(kernels):
            if arguments.substring not in case.name:
                continue
            if not agrees(case):
                raise SystemExit(f"{case.name}: the results differ")
            theirs, ours, floor = case.time_theirs(case.theirs), median_us(case.ours), case.bytes_moved / bytes_per_us
            print(f"{case.name}\t{theirs:.0f}\t{ours:.0f}\t{floor:.0f}\t{ours / floor:.2f}", flush=True)


if __name__ == "__main__":
    main()
