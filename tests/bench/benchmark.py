"""Times hoplite's passes beside PyTorch's and MLIR's, prints Markdown tables, and draws a chart.

The peers are measured if this Python has PyTorch, and MLIR if mlir-opt-19 (or $MLIR_OPT) is there too.
"""

import argparse
import gc
import importlib
import importlib.util
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import awkward
import chart
import extremes
import growth
import shapes

ROOT = Path(__file__).resolve().parents[2]
LLAMA = ROOT / "tests/data/graphs/llama_serve_32.mut.fx"
PASSES = ("functionalize", "reinplace", "key", "update", "read")
# The size at which each pass is compared with its peer.
COMPARED_AT = {"functionalize": 4_000, "reinplace": 4_000, "key": 4_000, "update": 16_000}
SIZES = (10_000, 100_000, 1_000_000)


class Timing(NamedTuple):
    nodes: int
    seconds: float
    peak_mb: int
    file_bytes: int

    def cost(self, name: str) -> float:
        """In nanoseconds: of one edit for `update`, and else of one node."""
        return self.seconds * 1e9 / (1 if name == "update" else self.nodes)


def duration(seconds: float) -> str:
    scale, unit = next(pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "ns")) if seconds >= pair[0])
    return f"{float(f'{seconds / (scale or 1e-9):.3g}'):g} {unit}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.scale = 10 if options.quick else 1
        self.series = {name: {shape: chart.Series([], []) for shape in shapes.SHAPES} for name in options.passes}
        self.peers: Any = None
        if options.peers and importlib.util.find_spec("torch"):
            self.peers = importlib.import_module("peers")
        elif options.peers:
            print("Skipping the peers: set HOPLITE_PYTHON to a Python with PyTorch 2.13", file=sys.stderr)

    def stored(self, name: str, lines: Iterable[str]) -> Path:
        file = self.folder / f"{name}.fx"
        if not file.exists():
            gc.disable()  # Nothing here is cyclic, and collections dominate on large graphs.
            with file.with_suffix(".part").open("w") as out:
                out.writelines(lines)
            file.with_suffix(".part").rename(file)
            gc.enable()
        return file

    def graph(self, name: str, shape: str, nodes: int) -> Path:
        form = "mut" if name == "functionalize" else "fun"
        return self.stored(f"{shape}.{nodes}.{form}", shapes.generate(shape, nodes, form))

    def driver(self, name: str, file: Path) -> str:
        return subprocess.check_output([self.options.driver, name, file], text=True)

    def form_for(self, name: str, mutating: Path) -> Path:
        if name == "functionalize":
            return mutating
        pure = self.folder / "pure.fx"
        pure.write_text(self.driver("pure", mutating))
        return pure

    def time(self, name: str, file: Path) -> Timing:
        nodes, seconds, peak = self.driver(name, file).split()
        return Timing(int(nodes), float(seconds), int(peak), file.stat().st_size)

    def compare(self, name: str, peer: str, shape: str, nodes: int, file: Path) -> None:
        ours = self.time(name, file)
        cells = ["", ""]
        if self.peers:
            theirs = self.peers.seconds(peer, shape, nodes, file, self.options.peer_runs)
            over, seconds = ("over ", self.peers.CAP_SECONDS) if theirs is None else ("", theirs)
            cells = [over + duration(seconds), f"{over}{seconds / ours.seconds:,.0f}"]
            if theirs is not None and peer == name and shape in shapes.SHAPES:
                self.series[name][shape].peer.append((ours.nodes, ours._replace(seconds=theirs).cost(name)))
        row(name, shape, f"{ours.nodes:,}", duration(ours.seconds), *cells)

    def beside_peers(self) -> None:
        table("Beside PyTorch", "pass", "graph", "nodes", "hoplite", "PyTorch", "times faster")
        for name in (name for name in self.options.passes if name in COMPARED_AT):
            nodes = COMPARED_AT[name] // self.scale
            for shape in shapes.SHAPES:
                self.compare(name, name, shape, nodes, self.graph(name, shape, nodes))
            if name in ("reinplace", "key"):
                self.compare(name, name, "llama_serve_32", 0, self.form_for(name, LLAMA))
        if not self.peers or "reinplace" not in self.options.passes:
            return
        if not self.peers.HAS_MLIR:
            print("Skipping MLIR: it needs mlir-opt-19, from the package mlir-19-tools", file=sys.stderr)
            return
        table("Beside MLIR's one-shot bufferizer", "pass", "graph", "nodes", "hoplite", "MLIR", "times faster")
        nodes = COMPARED_AT["reinplace"] // self.scale
        for shape in ["layers"] if self.options.quick else shapes.SHAPES:
            self.compare("reinplace", "bufferize", shape, nodes, self.graph("reinplace", shape, nodes))

    def growth_row(self, name: str, shape: str, timings: Sequence[Timing]) -> None:
        costs = [timing.cost(name) for timing in timings]
        cells = [duration(cost * 1e-9) for cost in costs]
        if name == "read":
            cells = [
                f"{cell}, {t.file_bytes / t.seconds / 1e6:.0f} MB/s" for cell, t in zip(cells, timings, strict=True)
            ]
        row(name, shape, *cells, f"{costs[-1] / costs[0]:.2f}", f"{timings[-1].peak_mb} MB")

    def growth(self) -> None:
        sizes = [size // self.scale for size in SIZES]
        columns = (f"{size:,} nodes" for size in sizes)
        table("Time per node, or per edit for update", "pass", "graph", *columns, "growth", "peak memory")
        for name in self.options.passes:
            for shape in shapes.SHAPES:
                timings = [self.time(name, self.graph(name, shape, size)) for size in sizes]
                self.series[name][shape].ours.extend((timing.nodes, timing.cost(name)) for timing in timings)
                self.growth_row(name, shape, timings)

    def extreme_graphs(self) -> None:
        table("Extreme graphs, likewise", "pass", "graph", "a tenth of it", "all of it", "growth", "peak memory")
        for shape, (_, most) in extremes.EXTREMES.items():
            counts = most // self.scale // 10, most // self.scale
            files = [self.stored(f"{shape}.{count}", extremes.generate(shape, count)) for count in counts]
            for name in self.options.passes:
                timings = [self.time(name, self.form_for(name, file)) for file in files]
                self.growth_row(name, f"{counts[-1]:,} {shape}", timings)

    def draw(self) -> str:
        panels = {
            f"{name}, per {'edit' if name == 'update' else 'node'}": list(lines.values())
            for name, lines in self.series.items()
        }
        return chart.draw(panels, list(shapes.SHAPES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", type=Path, default=ROOT / "build/bin/pass_times")
    parser.add_argument("--opt", type=Path, default=ROOT / "build/bin/hoplite-opt")
    parser.add_argument("--chart", type=Path, default=ROOT / "build/speed.svg")
    parser.add_argument("--passes", nargs="+", choices=PASSES, default=PASSES)
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    parser.add_argument("--peer-runs", type=int, default=1, choices=range(1, 10), help="report the median of these")
    parser.add_argument("--graphs", type=Path, help="a folder that keeps the generated graphs between runs")
    parser.add_argument("--quick", action="store_true", help="a tenth of every size")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.graphs or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(options, folder)
        benchmark.beside_peers()
        benchmark.growth()
        benchmark.extreme_graphs()
    growth.table(options.opt, list(awkward.SHAPES), benchmark.scale, runs=3)
    options.chart.write_text(benchmark.draw())
    print(f"The chart is in {options.chart}", file=sys.stderr)


if __name__ == "__main__":
    main()
