"""Checks `hoplite_backend` against eager PyTorch on two pretrained models, which it downloads from Hugging Face."""

import copy
import sys
from collections.abc import Callable
from typing import Any

import timm
import torch
import transformers
from hoplite_torch import Backend, Compilation


def show(done: Compilation) -> None:
    report = done.report
    print(f"  {report['nodes']} nodes, {len(report['kept_copies'])} copies kept, cache: {report['cache']}")


def same_tokens(backend: Backend) -> bool:
    name = "distilbert/distilgpt2"
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(name)
    prompt = tokenizer("A compiler should never", return_tensors="pt")
    settings = {"max_new_tokens": 24, "do_sample": False, "cache_implementation": "static", "disable_compile": True}
    expected = model.generate(**prompt, **settings)
    model.forward = torch.compile(model.forward, backend=backend, fullgraph=True)
    tokens = model.generate(**prompt, **settings)
    print(f"  {tokenizer.decode(tokens[0])!r}")
    return bool(tokens.equal(expected))


def same_training_step(backend: Backend) -> bool:
    eager = timm.create_model("resnet18.a1_in1k", pretrained=True).train()
    compiled = copy.deepcopy(eager)
    images, labels = torch.randn(4, 3, 224, 224), torch.randint(1000, (4,))

    def step(model: torch.nn.Module, forward: Callable[..., Any]) -> dict[str, torch.Tensor]:
        torch.nn.functional.cross_entropy(forward(images), labels).backward()
        torch.optim.SGD(model.parameters(), lr=0.01).step()
        return model.state_dict()

    expected = step(eager, eager)
    actual = step(compiled, torch.compile(compiled, backend=backend, fullgraph=True))
    gap = max(float((actual[name] - expected[name]).abs().max()) for name in expected)
    print(f"  {len(expected)} weights and statistics, largest difference {gap}")
    return gap <= 1e-6


def main() -> int:
    torch.manual_seed(0)
    failures = 0
    for check in (same_tokens, same_training_step):
        print(check.__name__)
        holds = check(Backend(on_compile=show))
        print("  as in eager mode" if holds else "  DIFFERENT from eager mode")
        failures += not holds
    return failures


if __name__ == "__main__":
    sys.exit(main())
