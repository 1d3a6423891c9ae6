"""Captures joint graphs from PyTorch, splits them with the `partition` example, and runs the halves.

Prints the bytes saved beside those of PyTorch's partitioners. GPT-2 needs the transformers package.
"""

import argparse
import copy
import importlib.util
import math
import operator
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.partitioners import default_partition, min_cut_rematerialization_partition
from torch.fx import GraphModule

ROOT = Path(__file__).resolve().parents[2]
PARTITION = Path(os.environ.get("HOPLITE_OPT", ROOT / "build/bin/hoplite-opt")).with_name("partition")


class Joint(NamedTuple):
    module: GraphModule
    forward_outputs: int
    inputs: list[Any]
    peer_bytes: dict[str, int]


def models() -> Iterator[tuple[str, Callable[[], torch.Tensor]]]:
    nn = torch.nn
    x = torch.randn(64, 32)
    mlp = nn.Sequential(nn.Linear(32, 128), nn.GELU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 10))
    yield "mlp", lambda: mlp(x)
    noisy = nn.Sequential(nn.Linear(32, 128), nn.BatchNorm1d(128), nn.Tanh(), nn.Dropout(), nn.Linear(128, 10))
    yield "mlp_norm_dropout", lambda: noisy(x)
    if importlib.util.find_spec("transformers") is None:
        print("Skipping gpt2: it needs the transformers package")
        return
    transformers = importlib.import_module("transformers")
    config = transformers.GPT2Config(
        n_layer=2, n_head=4, n_embd=64, n_positions=64, vocab_size=256, bos_token_id=0, eos_token_id=0, use_cache=False
    )
    gpt2, tokens = transformers.GPT2LMHeadModel(config).train(), torch.randint(256, (4, 64))
    yield "gpt2", lambda: gpt2(tokens).logits


def size_of(values: Any) -> int:
    return sum(v.numel() * v.element_size() for v in values if isinstance(v, torch.Tensor))


def capture(model: Callable[[], torch.Tensor]) -> Joint:
    seen: list[Joint] = []
    primals: list[Any] = []

    def partition(joint: GraphModule, inputs: Any, *, num_fwd_outputs: int, **options: Any) -> Any:
        peers = {}
        for name, peer in (("min-cut", min_cut_rematerialization_partition), ("default", default_partition)):
            halves = peer(copy.deepcopy(joint), inputs, num_fwd_outputs=num_fwd_outputs, **options)
            saved = halves[0].graph.output_node().args[0][num_fwd_outputs:]  # type: ignore[index]
            peers[name] = size_of(node.meta["val"] for node in saved)  # type: ignore[union-attr]
        seen.append(Joint(joint, num_fwd_outputs, [], peers))
        return halves

    def keep_inputs(forward: GraphModule, _: Any) -> Any:
        def run(*inputs: Any) -> Any:
            primals.extend(value.detach().clone() for value in inputs)
            return forward(*inputs)

        return run

    torch._dynamo.reset()
    backend = aot_autograd(fw_compiler=keep_inputs, partition_fn=partition, keep_inference_input_mutations=True)
    torch.compile(model, backend=backend, fullgraph=True)()
    (joint,) = seen
    tangents = joint.module.graph.find_nodes(op="placeholder")[len(primals) :]
    return joint._replace(inputs=primals + [torch.randn(node.meta["val"].shape) for node in tangents])


def text_of(module: GraphModule) -> str:
    module.graph.set_codegen(torch.fx.graph.CodeGen())
    module.recompile()
    return module.print_readable(print_output=False, include_stride=True, include_device=True)


def load(path: Path, constants: GraphModule) -> Callable[..., Any]:
    scope: dict[str, Any] = {"torch": torch, "operator": operator, "device": torch.device, "inf": math.inf}
    exec(path.read_text(), scope)
    return lambda *inputs: scope["GraphModule"].forward(constants, *inputs)


def identical(ours: Any, theirs: Any) -> bool:
    return all(a is b is None or torch.equal(a, b) for a, b in zip(ours, theirs, strict=True))


@torch.no_grad()
def check(name: str, joint: Joint, folder: Path) -> bool:
    whole, forward, backward = (folder / f"{name}.{part}.fx" for part in ("joint", "forward", "backward"))
    whole.write_text(text_of(joint.module))
    count = joint.forward_outputs
    subprocess.run([PARTITION, "--partition", str(count), whole, forward, backward], check=True, stdout=subprocess.PIPE)

    theirs, ours = ([value.clone() for value in joint.inputs] for _ in range(2))
    torch.manual_seed(1)
    expected = joint.module(*theirs)
    primals = sum(not node.name.startswith("tangents") for node in joint.module.graph.find_nodes(op="placeholder"))
    torch.manual_seed(1)
    results = load(forward, joint.module)(*ours[:primals])
    gradients = load(backward, joint.module)(*results[count:], *ours[primals:])

    same = identical([*results[:count], *gradients], expected) and identical(ours, theirs)
    saved = size_of(results[count:])
    peers = joint.peer_bytes
    print(f"{name}\t{saved}\t{peers['default']}\t{peers['min-cut']}\t{'same' if same else 'DIFFERENT'}")
    return same and saved <= peers["default"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the graphs")
    keep = parser.parse_args().keep
    torch.manual_seed(0)
    print("model\thoplite\tdefault\tmin-cut\tresults")
    with tempfile.TemporaryDirectory() as folder:
        passed = [check(name, capture(model), keep or Path(folder)) for name, model in models()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
