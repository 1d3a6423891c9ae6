"""PyTorch's and MLIR's times for the benchmark. Importing this module imports PyTorch."""

import ast
import importlib
import shutil
import statistics
from pathlib import Path
from typing import Any

import peer_times
from shapes import SHAPES

CAP_SECONDS = float(peer_times.CAP_S)
HAS_MLIR = shutil.which(peer_times.MLIR_OPT) is not None


def seconds(name: str, shape: str, nodes: int, file: Path, runs: int) -> float | None:
    """The median for a pass of peer_times.py on the graph in `file`, or None if it runs past the cap."""
    importlib.import_module("serve_ops")
    module: Any = None
    if name != "bufferize":
        definition: Any = ast.parse(file.read_text()).body[0]
        with peer_times.FAKE_MODE:
            module = peer_times.build(definition)
    # A PyTorch pass uses the shape only to warm up.
    shape = shape if shape in SHAPES else "layers"
    results = []
    for _ in range(runs):
        result = peer_times.measure(name, shape, nodes, module)
        if result is None:
            return None
        results.append(result.seconds)
    return statistics.median(results)
