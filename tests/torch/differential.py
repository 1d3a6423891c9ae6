"""Compares the shape rules with PyTorch's fake tensors on seeded calls of every operator that has a rule.

Usage: differential.py RULE_DRIVER [--calls N] [--seed S] [--only REGEX]

Dtype, sizes, the strides of dimensions longer than 1 and the offset must agree. Where PyTorch's fake tensors and its
CPU kernels disagree with each other, a rule may follow the kernel. Each call also runs with symbols for its sizes, and
must then give the same numbers or say that it doesn't know.
"""

import argparse
import json
import logging
import os
import random
import re
import subprocess
import sys
import warnings
from collections import Counter

import torch
import torch._inductor.inductor_prims
from random_calls import Call, Spec
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv, free_unbacked_symbols
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._pytree import tree_map

FAILURES = ("differs", "refuses a valid call", "differs with symbols", "has no answer")


def encode(value, symbolic):
    def size(number):
        return f"s{number}" if symbolic and number > 1 else str(number)

    if isinstance(value, Spec):
        strides = ["*".join(map(size, factors)) or "1" for factors in value.factors]
        sizes = [size(n) for n in value.sizes]
        return encode(value.dtype, symbolic) | {"sizes": sizes, "strides": strides, "offset": value.offset}
    if isinstance(value, list):
        return [encode(item, symbolic) for item in value]
    if isinstance(value, torch.dtype):
        return {"dtype": str(value).removeprefix("torch.")}
    if isinstance(value, torch.device):
        return {"device": str(value)}
    return {"named": str(value)} if isinstance(value, torch.memory_format) else value


def describe(value):
    """As the driver does. A number that depends on data is None."""

    def number(n):
        return None if free_unbacked_symbols(n) else int(n)

    if isinstance(value, (list, tuple)):
        return [describe(item) for item in value]
    if isinstance(value, torch.Tensor):
        layout = {"sizes": [*map(number, value.shape)], "strides": [*map(number, value.stride())]}
        return encode(value.dtype, False) | layout | {"offset": number(value.storage_offset())}
    return None if value is None else {"scalar": value if isinstance(value, int) else None}


def agree(ours, theirs, lenient=False):
    """With `lenient`, we may leave any number unknown."""

    def same(a, b):
        return a == b or (lenient and a is None)

    if lenient and ours == "unknown":
        return True
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(agree(a, b, lenient) for a, b in zip(ours, theirs, strict=True))
    if not isinstance(ours, dict) or not isinstance(theirs, dict) or ours.keys() != theirs.keys():
        return ours == theirs
    if "scalar" in ours:
        return same(ours["scalar"], theirs["scalar"])
    if ours["dtype"] != theirs["dtype"] or len(ours["sizes"]) != len(theirs["sizes"]):
        return False
    steps = zip(theirs["sizes"], ours["strides"], theirs["strides"], strict=True)
    placed = same(ours["offset"], theirs["offset"]) and all(n == 1 or same(a, b) for n, a, b in steps)
    return all(map(same, ours["sizes"], theirs["sizes"])) and (placed or 0 in theirs["sizes"])


def run_in_torch(op, call):
    """The result and whether it shares the first argument's storage, or None if PyTorch refuses the call."""
    try:
        given = tree_map(lambda value: value.build() if isinstance(value, Spec) else value, call.given)
        positional = [given.pop(p.name) for p in op._schema.arguments if not p.kwarg_only]
        result = op(*positional, **given)
    except Exception:
        return None
    tensors = [value for value in (result, *positional[:1]) if isinstance(value, torch.Tensor)]
    storages = {StorageWeakRef(tensor.untyped_storage()) for tensor in tensors}
    return {"result": describe(result), "is_view": len(tensors) == 2 and len(storages) == 1}


def run_kernel(op, call):
    """In a process of its own, since some kernels crash on calls that fake tensors accept."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writing, json.dumps(run_in_torch(op, call)).encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer or "null")


def fit_outputs(op, call, mode):
    """Gives `out=` arguments the sizes of the result, or now and then leaves them empty to be resized."""
    outs = [p.name for p in op._schema.arguments if p.is_out and isinstance(call.given[p.name], Spec)]
    for name in outs:
        dtype = torch.int64 if "indices" in name else call.given[name].dtype
        call.given[name] = call.tensor([0], dtype, plain=True)
    if outs and call.chance(0.9):
        with mode:
            results = (run_in_torch(op, call) or {}).get("result") or []
        for name, result in zip(outs, results if isinstance(results, list) else [results], strict=False):
            if None not in result["sizes"]:
                call.given[name] = call.tensor(result["sizes"], call.given[name].dtype, writable=True)


def matches(ours, theirs, lenient=False):
    if theirs is None or ours["problem"]:
        return False
    return agree(ours["result"], theirs["result"], lenient) and ours["is_view"] in (None, theirs["is_view"])


def depends_on_data(result):
    if isinstance(result, list):
        return any(map(depends_on_data, result))
    return isinstance(result, dict) and None in result.get("sizes", [])


class Driver:
    def __init__(self, path):
        self.names = subprocess.run([path, "--list"], capture_output=True, text=True, check=True).stdout.split()
        self.process = subprocess.Popen([path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, name, call, symbolic):
        return self.answer(json.dumps([name, encode(list(call.given.values()), symbolic)]))

    def answer(self, request):
        print(request, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"the driver stopped at {request}")
        return json.loads(answer)


def judge(driver, name, op, call, mode):
    """The verdict on one call, and the evidence."""
    ours = driver.ask(name, call, False)
    with mode:
        fake = run_in_torch(op, call)
    if fake is None:
        return "invalid, refused" if ours["problem"] else "invalid, not refused", ours
    verdict = "agrees"
    if not matches(ours, fake):
        real = run_kernel(op, call)
        if ours["problem"] and real is None:
            return "invalid, refused", ours
        if not matches(ours, real, lenient=depends_on_data(ours["result"]) and depends_on_data(fake["result"])):
            wrong = (
                "refuses a valid call"
                if ours["problem"]
                else "has no answer"
                if ours["result"] == "unknown"
                else "differs"
            )
            return wrong if real else "invalid, not refused", {"ours": ours, "fake": fake, "real": real}
        verdict = "agrees with the kernel only"
    symbolic = driver.ask(name, call, True)
    undecided = ours["is_view"] is not None and symbolic["is_view"] is None
    if not undecided and not matches(symbolic, ours, lenient=True):
        return "differs with symbols", {"ours": ours, "symbolic": symbolic}
    return verdict, {"ours": ours, "fake": fake}


def find_operator(name):
    space, _, rest = name.partition("::")
    base, _, overload = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, space), base), overload or "default")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("--calls", type=int, default=3000, help="stop after this many valid calls")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="operators whose name matches")
    parser.add_argument("--show", action="append", default=list(FAILURES), help="also print calls with this verdict")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)

    driver = Driver(options.driver)
    by_base = {}
    for name in driver.names:
        if name.startswith(("aten::", "prims::")) and re.search(options.only, name):
            by_base.setdefault(name.partition(".")[0].rstrip("_"), []).append(name)
    chooser, groups = random.Random(options.seed), list(by_base.values())
    verdicts, shown, compared = Counter(), Counter(), Counter()
    while compared.total() < options.calls and verdicts.total() < 5 * options.calls:
        if verdicts.total() % 500 == 0:  # Symbols pile up in a mode, and slow it down.
            mode = FakeTensorMode(shape_env=ShapeEnv(), allow_fallback_kernels=False)
        name = chooser.choice(groups[verdicts.total() % len(groups)])
        op = find_operator(name)
        call = Call(op._schema, chooser.getrandbits(64))
        fit_outputs(op, call, mode)
        verdict, evidence = judge(driver, name, op, call, mode)
        verdicts[verdict] += 1
        if not verdict.startswith("invalid"):
            compared[name] += 1
        if verdict in options.show:
            shown[verdict, name] += 1
            if shown[verdict, name] == 1:
                print(f"{name} {verdict}: {call.given}\n    {evidence}")
    for (verdict, name), count in shown.most_common():
        print(f"{count} of {compared[name]}: {name} {verdict}")
    print(f"{compared.total()} valid calls of {len(compared)} operators: {dict(verdicts)}")
    return 1 if compared.total() < options.calls or any(verdicts[verdict] for verdict in FAILURES) else 0


if __name__ == "__main__":
    sys.exit(main())
