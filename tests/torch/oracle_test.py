"""Has PyTorch judge what hoplite-opt makes of each graph. With no arguments, of every stored graph.

A mutating graph is functionalized in both forms, and taken on the round trip in one process and in two. A pure one
(`.fun.fx`) is re-inplaced, and may then write no more bytes than before, nor keep more than `# expect-copies`. A
graph in `faults/` was once rewritten or typed wrongly, and goes through every mode, at sizes 0 and 1 too.
"""

import argparse
import functools
import os
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import check
import program
import torch

ROOT = Path(__file__).resolve().parents[2]
OPT = os.environ.get("HOPLITE_OPT", str(ROOT / "build/bin/hoplite-opt"))
ABOVE_ATEN = {"dynamo.fx"}
MODES = {
    "v2": ["--functionalize"],
    "v1": ["--functionalize=v1"],
    "reinplaced": ["--reinplace"],
    "reused": ["--reinplace", "--reuse-buffers"],
    "round_trip": ["--functionalize", "--reinplace"],
    "round_trip_reused": ["--functionalize", "--reinplace", "--reuse-buffers"],
    "typed": ["--update-meta"],
    "typed_and_reused": ["--update-meta", "--functionalize", "--reinplace", "--reuse-buffers"],
}
# Their annotations are those of PyTorch's fake tensors, and untrue of its kernels. So are all that follow from them.
UNTRUE_STRIDES = {"batch_norm_then_store.fx", "floor_divide_then_store.fx"}
TRACED_IN_FLOAT64 = {"default_dtype_f64.fx"}


class Judge:
    def __init__(self, folder: Path, seeds: int) -> None:
        self.folder, self.seeds = folder, seeds
        self.passed = self.failed = 0

    def count(self, good: bool) -> None:
        self.passed += good
        self.failed += not good

    def rewrite(self, graph: Path, label: str, *passes: str) -> Path | None:
        output = self.folder / f"{graph.stem}.{label}.fx"
        done = subprocess.run(
            [OPT, graph, *passes, "--verify", "-o", output], capture_output=True, text=True, check=False
        )
        if done.returncode == 0:
            return output
        print(
            "FAIL",
            output.name,
            f"hoplite-opt exits with {done.returncode}: {done.stderr.strip()}",
            sep="\t",
            flush=True,
        )
        self.count(False)
        return None

    def compare(self, graph: Path, output: Path | None, *flags: str) -> None:
        if output is not None:
            options = check.option_parser().parse_args([str(graph), str(output), f"--seeds={self.seeds}", *flags])
            self.count(check.check(graph, output, options))

    def judge_in_every_mode(self, graph: Path) -> None:
        flags = ["--seeds=8", *["--any-types"] * (graph.name in UNTRUE_STRIDES)]
        torch.set_default_dtype(torch.float64 if graph.name in TRACED_IN_FLOAT64 else torch.float32)
        for label, passes in MODES.items():
            self.compare(graph, self.rewrite(graph, label, *passes), *flags)
        torch.set_default_dtype(torch.float32)

    def judge(self, graph: Path) -> None:
        if graph.parent.name == "faults":
            self.judge_in_every_mode(graph)
            return
        limit = [f"--max-copies={n}" for n in re.findall(r"^# expect-copies: (\d+)", graph.read_text(), re.M)]
        if graph.name.startswith("llama_serve"):
            limit = ["--max-copies=0"]
        if graph.name.endswith(".fun.fx"):
            self.compare(graph, self.rewrite(graph, "reinplaced", "--reinplace"), "--no-more-writes", *limit)
            return
        pure = self.rewrite(graph, "v2", "--functionalize")
        self.compare(graph, pure, "--pure")
        self.compare(graph, self.rewrite(graph, "v1", "--functionalize=v1"), "--pure")
        direct = self.rewrite(graph, "round_trip", "--functionalize", "--reinplace")
        self.compare(graph, direct, *limit)
        through_text = pure and self.rewrite(pure, "reinplaced", "--reinplace")
        if direct and through_text:
            agree = direct.read_text() == through_text.read_text()
            print("ok" if agree else "FAIL", direct.name, "is the same graph in one process as in two", sep="\t")
            self.count(agree)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=4, help="how many sets of inputs to try")
    options = parser.parse_args()
    folders = ("graphs", "frontends", "inplace", "faults")
    stored = (path for name in folders for path in (ROOT / "tests/data" / name).glob("*.fx"))
    graphs = options.graphs or sorted(path for path in stored if path.name not in ABOVE_ATEN)
    warnings.simplefilter("ignore")
    check.prepare([])
    # Each rewrite of a graph is compared with the same runs of the original.
    vars(check)["run"] = functools.lru_cache(maxsize=3 * max(options.seeds, 8))(program.run)
    with tempfile.TemporaryDirectory() as folder:
        judge = Judge(Path(folder), options.seeds)
        for graph in graphs:
            judge.judge(graph)
    print(f"oracle: {judge.passed} passed, {judge.failed} failed")
    return 1 if judge.failed or not judge.passed else 0


if __name__ == "__main__":
    sys.exit(main())
