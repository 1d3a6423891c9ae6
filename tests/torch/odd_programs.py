"""Judges hoplite-opt on seeded programs with odd sizes, views and control flow, by PyTorch's CPU kernels and --verify.

Static types come from running each call. Symbolic ones come from --update-meta, and are checked at several sizes.
A program that writes also gives a pure one: its functionalized form, with some reads moved to older values.
Prints a line for each fault, and exits with 1 if there is any. Each letter of --features adds one:

  s  symbolic sizes from 2     z  symbolic sizes from 0    t  (with s) traced again by make_fx
  e  sizes 0 and 1             c  channels last            i  inputs with offsets and shared memory
  a  as_strided and unfold     m  t_, set_ and resize_     d  dtype, complex, conjugate and negative views
  h  control flow              r  random operators         o  rarer operators
  p  no writes                 l  every value is live      L  long
"""

import argparse
import collections
import random
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import demo_ops
import torch
from odd_bodies import Body, Draft, Reject, list_of, tuple_of
from odd_edits import rewired, shrunk
from odd_runs import Program, Run, World, difference, listed, make_inputs, worlds
from odd_steps import fill
from opt_process import opt
from torch.fx.experimental.proxy_tensor import make_fx

MIXES = "- e ea d da m mi r o oe c ce i ia h he hd hi hp p pa pd pel s si sh so sp st z zh zo zp L Lh".split()
SWITCHES = ("--no-regions", "--no-reorder", "--no-writes-in-subgraphs")


def strides_of(sizes: Sequence[str], draft: Draft) -> list[str]:
    order, draw = list(range(len(sizes))), draft.dice.random()
    if "c" in draft.features and draw < 0.6:
        order = [0, 2, 3, 1]
    elif draw < 0.2:
        draft.dice.shuffle(order)
    strides, number, symbols = [""] * len(sizes), draft.dice.choice([1] * 9 + [2]), list[str]()
    for dim in reversed(order):
        strides[dim] = "*".join([str(number)] * (number > 1) + symbols) or "1"
        if sizes[dim].isdigit():
            number *= max(1, int(sizes[dim]))
        else:
            symbols.append(f"Max(1, {sizes[dim]})" if "z" in draft.features else sizes[dim])
    return strides


def draw_inputs(draft: Draft) -> tuple[list[str], dict[str, str]]:
    """The header lines, and each input's annotation."""
    dice, features = draft.dice, draft.features
    symbols = ["s0", "s1"] * draft.is_symbolic
    header = [f"# range: {symbol} {0 if 'z' in features else 2} 1000" for symbol in symbols]
    inputs = {f"n{i}": f"Sym({symbol})" for i, symbol in enumerate(symbols)}
    choices = [*symbols, *symbols, "4", "2"] if symbols else list("2344" + "1110" * ("e" in features))
    names, sizes = [f"x{i}" for i in range(dice.randint(1, 4))], list[str]()
    for name in names:
        if not sizes or dice.random() < 0.5:
            sizes = dice.choices(choices, k=4 if "c" in features else dice.choice([1, 2, 2, 2, 3]))
        dtype = "c64" if "d" in features and "i" not in features and dice.random() < 0.4 else "f32"
        inputs[name] = f"{dtype}{list_of(sizes)}{list_of(strides_of(sizes, draft))}cpu"
        if "i" in features and dice.random() < 0.6:
            offsets = [1, 2, 4, 8, 16, 64, *["s0", "s0*s1"] * draft.is_symbolic]
            header.append(f"# offset: {name} {dice.choice(offsets)}")
    shared = dice.sample(names, 2) if "i" in features and len(names) > 1 and dice.random() < 0.7 else []
    header += [f"# shared: {' '.join(shared)}"] * bool(shared)
    header += [f"# donated: {x}" for x in names if x not in shared and "m" not in features and dice.random() < 0.2]
    if "h" in features:
        inputs |= {"p": "b8[][]cpu", "q": "b8[][]cpu", "trips": "i64[][]cpu"}
    return header, inputs


def draw_outputs(body: Body) -> list[str]:
    for x in body.parameters:
        if x in body.pool and body.chance(0.66 if body.has("p") else 0.15):
            others = [y for y in body.pool if y != x and all(a.shape == b.shape for a, b in body.pairs(x, y))]
            with suppress(Reject):
                body.call("copy_", x, body.pick(others.__contains__), keep=False)
    outputs = [body.pick() for _ in range(body.dice.randint(1, 12 if body.has("L") else 5))]
    if not body.has("l"):
        return outputs
    used = {*body.parameters, *re.findall(r"\w+", " ".join(line.partition(" = ")[2] for line in body.lines))}
    return [*(body.call("sum", name, keep=False) for name in body.pool if name not in used), outputs[0]]


def generate(features: str, seed: int) -> str:
    dice = random.Random(f"{features}{seed}")
    draft = Draft(dice, features, is_symbolic="s" in features or "z" in features)
    header, inputs = draw_inputs(draft)
    signature = ", ".join(f'{name}: "{annotation}"' for name, annotation in inputs.items())
    pairs = [(5, 7), *[(2, 3)] * draft.is_symbolic]
    pairs += [dice.choice([(1, 1), (1, 2), (3, 1), (0, 1), (2, 0)])] * ("z" in features)
    head = "\n".join([*header, f"def forward({signature}):"])
    columns = zip(*(make_inputs(head, World({"s0": a, "s1": b}))[0] for a, b in pairs), strict=True)
    body = Body(draft, [(name, each) for name, each in zip(inputs, columns, strict=True) if torch.is_tensor(each[0])])
    body.signature = signature
    fill(body, dice.randint(40, 120) if "L" in features else dice.randint(4, 26))
    text = body.text("f", tuple_of(draw_outputs(body)))
    header += [f"# op: {schema}" for name, schema in demo_ops.SCHEMAS.items() if f"demo.{name}." in text]
    return "\n".join([*header, text])


def retraced(text: str) -> str:
    """The same program with the calls and the symbolic types that PyTorch's tracer gives it."""
    scope: dict[str, Any] = {"torch": torch, "device": torch.device}
    exec(text, scope)
    tensors = make_inputs(text, World({"s0": 5, "s1": 7}))[0][2:]
    module = make_fx(lambda *flat: scope["f"]().forward(None, None, *flat), tracing_mode="symbolic")(*tensors)
    examples = [node.meta["val"] for node in module.graph.find_nodes(op="placeholder")]
    sizes = [size for each in examples for size in (*each.shape, *each.stride()) if isinstance(size, torch.SymInt)]
    names = {str(size.node.expr): {5: "s0", 7: "s1"}.get(size.node.hint, str(size.node.hint)) for size in sizes}
    traced = module.print_readable(print_output=False, include_stride=True, include_device=True)
    traced = re.sub(r"(?m)^ *(#.*)?\n", "", traced).replace("<lambda>", "f")
    traced = re.sub(r"\bs\d+\b", lambda symbol: names[symbol[0]], traced)
    traced = re.sub(r"def forward.*", re.findall(r"def forward.*", text)[0], traced)
    return "".join(re.findall(r"(?m)^#.*\n", text)) + re.sub(r"\barg(\d+)_1\b", r"x\1", traced)


def complaint(errors: str) -> str:
    return " ".join(line for line in errors.splitlines() if "warning" not in line)[:260]


class Reference:
    """A program's runs, in the worlds where it is valid."""

    def __init__(self, text: str, tried: Sequence[World] = ()) -> None:
        self.text, program = text, Program(text)
        runs: list[Run] = []
        for world in tried or worlds(text):
            with suppress(Exception):
                runs.append(program.run(world))
        self.runs = [run for run in runs if not run.untrue_types]
        self.untrue_types = [f"{run.untrue_types[0]} at {run.world.sizes}" for run in runs if run.untrue_types]
        self.rewrites: dict[tuple[str, ...], str] = {}

    def fault_in(self, rewritten: str) -> str | None:
        program = Program(rewritten)
        for before in self.runs:
            try:
                found = difference(before, program.run(before.world), listed("donated", self.text))
            except Exception as problem:
                found = f"raises: {problem!r:.160}"
            if found:
                return f"{found} in {before.world}"
        return None

    def fault_of(self, flags: Sequence[str]) -> str | None:
        verified = opt(self.text, *flags, "--verify", "-o", "-")
        status, rewritten, errors = opt(self.text, *flags) if verified.status else verified
        if status:
            return f"refused: {complaint(errors)}"
        found = None if rewritten in self.rewrites.values() else self.fault_in(rewritten)
        self.rewrites[tuple(flags)] = rewritten
        return found or (f"unverified: {complaint(verified.errors)}" if verified.status else None)


Fault = tuple[str, Sequence[str], str]
"""The graph, the flags, and what went wrong."""


def faults(features: str, seed: int, counts: collections.Counter[str]) -> Iterator[Fault]:
    dice = random.Random(seed)
    try:
        text = generate(features, seed)
    except Reject:
        return
    is_typed_by_hoplite = "t" not in features and ("s" in features or "z" in features)
    if "t" in features:
        try:
            text = retraced(text)
        except Exception:  # PyTorch's tracer doesn't take every program
            return
    elif is_typed_by_hoplite:
        status, typed, errors = opt(text, "--update-meta")
        # Carries are drawn to keep their types at the sizes that were tried, which needn't hold at all sizes.
        if status and "has no fixed point" not in errors:
            yield text, ["--update-meta"], f"refused: {complaint(errors)}"
        if status or errors:  # a warning says that a type can't be known
            counts["untyped"] += 1
            return
        text = typed
    first = Reference(text)
    if first.untrue_types and is_typed_by_hoplite:
        yield text, [], f"mistyped: {first.untrue_types[0]}"
    reusing = ["--reinplace", "--reuse-buffers", *(flag for flag in SWITCHES if dice.random() < 0.25)]
    plans, to_pure = [["--reinplace"], reusing], dice.choice(["--functionalize"] * 2 + ["--functionalize=v1"])

    def judge(reference: Reference, plans: Sequence[Sequence[str]]) -> Iterator[Fault]:
        counts["programs"] += bool(reference.runs)
        for flags in plans if reference.runs else []:
            counts["rewrites"] += 1
            if found := reference.fault_of(flags):
                yield reference.text, flags, found
                return

    if "p" in features:
        yield from judge(first, plans)
        return
    yield from judge(first, [[to_pure], *([to_pure, *plan] for plan in plans), dice.choice(plans)])
    if pure := first.rewrites.get((to_pure,)):
        yield from judge(Reference(rewired(pure, dice), [run.world for run in first.runs]), plans)


def cut_down(text: str, flags: Sequence[str], fault: str) -> str:
    def still_fails(simpler: str) -> bool:
        reference = Reference(simpler)
        return bool(reference.runs) and (reference.fault_of(flags) or "").startswith(fault.partition(":")[0])

    return shrunk(text, still_fails)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--features", nargs="+", default=MIXES, help="sets of letters, or - for none")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=10, help="how many to try with each set of features")
    parser.add_argument("--keep", type=Path, help="a folder for the graph of each fault")
    parser.add_argument("--min", action="store_true", help="cut those graphs down first")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    counts = collections.Counter[str]()
    for seed in range(options.first, options.first + options.seeds):
        for features in options.features:
            for i, (text, flags, fault) in enumerate(faults(features, seed, counts)):
                counts["faults"] += 1
                print(features, seed, " ".join(flags), fault, sep="\t", flush=True)
                if options.keep:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    kept = cut_down(text, flags, fault) if options.min else text
                    (options.keep / f"{features}_{seed}_{i}.fx").write_text(kept)
    print("odd programs:", ", ".join(f"{counts[x]} {x}" for x in ("programs", "rewrites", "untyped", "faults")))
    return int(counts["faults"] > 0 or counts["programs"] == 0)


if __name__ == "__main__":
    sys.exit(main())
