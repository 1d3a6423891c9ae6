"""Runs MLIR 19's programs, with the plugin loaded."""

import math
import os
import re
import subprocess
from dataclasses import dataclass

PLUGIN = os.environ.get("HOPLITE_MLIR", "build/lib/libhoplite-mlir.so")
HOPLITE = "hoplite-bufferize"
ONE_SHOT = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops allow-unknown-ops}"
CLEAN = "canonicalize,cse,canonicalize,cse,canonicalize"
LOWER = (
    "func.func(convert-linalg-to-loops,scf-forall-to-for,lower-vector-mask,convert-vector-to-scf),"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-vector-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm,convert-arith-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
)
RUNNER = [
    "mlir-cpu-runner-19",
    "-O0",
    "-entry-point-result=void",
    "-shared-libs=/usr/lib/llvm-19/lib/libmlir_c_runner_utils.so",
]


def opt(passes: str, text: str, *flags: str) -> subprocess.CompletedProcess[str]:
    command = ["mlir-opt-19", "--mlir-disable-threading", "--allow-unregistered-dialect", *flags]
    command += [f"--load-pass-plugin={PLUGIN}", f"--pass-pipeline=builtin.module({passes})"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def output_of(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode != 0:
        raise RuntimeError(f"{done.args[0]} ended with status {done.returncode}: {done.stderr[:2000]}")
    return done.stdout


def run(buffers: str) -> list[str]:
    """The lines that a bufferized module's @main prints."""
    lowered = output_of(opt(LOWER, buffers))
    printed = output_of(subprocess.run(RUNNER, input=lowered, capture_output=True, text=True, check=False))
    return [line for line in printed.splitlines() if line]


@dataclass(frozen=True)
class Cost:
    """Each copy and allocation counts once, wherever it stands. Copies of dynamic size add no elements."""

    copies: int
    elements: int
    allocations: int


def cost_of(cleaned: str) -> Cost:
    shapes = [shape.split("x")[:-1] for shape in re.findall(r"memref\.copy .*? : memref<((?:[\d?]+x)*)", cleaned)]
    elements = sum(math.prod(map(int, shape)) for shape in shapes if "?" not in shape)
    return Cost(len(shapes), elements, cleaned.count("memref.alloc("))
