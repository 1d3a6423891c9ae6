"""Runs what hoplite-opt makes of graphs with collectives on two real gloo ranks, over loopback.

Rank 1 starts each collective only when rank 0 has come to a wait. Rank 0's is therefore in flight for as long as the
graph allows, and a rewrite that reads or writes too early gives other numbers.
"""

import datetime
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import program
import torch
import torch.distributed as dist
from torch.utils._python_dispatch import TorchDispatchMode

ROOT = Path(__file__).resolve().parents[2]
OPT = os.environ.get("HOPLITE_OPT", str(ROOT / "build/bin/hoplite-opt"))
DATA = ROOT / "tests/data"
RANKS = 2
MODES = [
    ["--functionalize"],
    ["--functionalize=v1"],
    ["--reinplace", "--reuse-buffers"],
    ["--functionalize", "--reinplace", "--reuse-buffers"],
]
PART_THEN_WAIT = "reduce_part_then_wait.mut.fx"


class Late(TorchDispatchMode):
    def __init__(self, store: dist.Store) -> None:
        super().__init__()
        self.store = store
        self.started = self.released = 0

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if op is torch.ops._c10d_functional.wait_tensor.default:
            while dist.get_rank() == 0 and self.released < self.started:
                self.released += 1
                self.store.set(f"start {self.released}", "")
        elif op.namespace == "_c10d_functional":
            self.started += 1
            if dist.get_rank() == 1:
                self.store.wait([f"start {self.started}"])
        return op(*args, **(kwargs or {}))


def agree(original: Path, rewritten: Path, late: Late) -> bool:
    """On outputs and final inputs, on every rank. Each has inputs of its own."""
    with late:
        before, after = [program.run(graph, seed=dist.get_rank()) for graph in (original, rewritten)]
    pairs = zip(before.outputs + before.inputs, after.outputs + after.inputs, strict=True)
    same = torch.tensor(all(a.equal(b) for a, b in pairs)).int()
    dist.all_reduce(same, dist.ReduceOp.MIN)
    return bool(same)


def run_rank(rank: int, folder: str, pairs: list[tuple[Path, Path]]) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    store = dist.FileStore(f"{folder}/store", RANKS)
    dist.init_process_group("gloo", store=store, rank=rank, world_size=RANKS, timeout=datetime.timedelta(minutes=2))
    late = Late(store)
    wrong = [rewritten.name for original, rewritten in pairs if not agree(original, rewritten, late)]
    sees_races = not agree(DATA / "faults" / PART_THEN_WAIT, DATA / "wrong" / PART_THEN_WAIT, late)
    dist.barrier()
    dist.destroy_process_group()
    assert not wrong, f"these give other numbers: {wrong}"
    assert sees_races, "a scatter before the wait went unseen"


def main() -> None:
    graphs = [DATA / "faults" / PART_THEN_WAIT, *sorted((DATA / "collectives").glob("*.fx"))]
    with tempfile.TemporaryDirectory() as folder:
        pairs = []
        for graph in graphs:
            for number, passes in enumerate(MODES):
                rewritten = Path(folder, f"{graph.stem}.{number}.fx")
                subprocess.run([OPT, graph, *passes, "--verify", "-o", rewritten], check=True)
                pairs.append((graph, rewritten))
        torch.multiprocessing.spawn(run_rank, (folder, pairs), nprocs=RANKS)
    print(f"{len(pairs)} rewrites agree with their originals on {RANKS} ranks")


if __name__ == "__main__":
    main()
