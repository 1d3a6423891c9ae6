"""Records a program as a graph with what eager mode makes of it, and compares hoplite-opt's rewrites with that."""

import ast
import contextlib
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from opinfo_programs import fresh
from opt_process import opt
from torch.fx._lazy_graph_module import _use_lazy_graph_module
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.fx.graph import dtype_abbrs

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples/torch"))
from hoplite_torch import load  # noqa: E402
from hoplite_torch.graph_text import graph_text  # noqa: E402
from hoplite_torch.tracing import Trace, trace  # noqa: E402


class Finding(NamedTuple):
    kind: str
    what: str = ""
    text: str = ""
    """The graph that shows it."""


@dataclass
class Recording:
    """All that the checks need, and none of it depends on hoplite-opt."""

    program: str
    text: str
    constants: dict
    inputs: list
    expected: list
    real_types: dict


def brief(problem):
    return " ".join(str(problem).replace("Tensor-likes are not close!", "").split())[:160]


def export(program, level):
    """`aten` is what hoplite_torch.export gives. `composite` keeps calls such as matmul whole, as torch.export does."""
    inputs, names = program.inputs, [f"t{i}" for i in range(len(program.inputs))]
    with _use_lazy_graph_module(True):  # the module is only printed
        if level == "aten":
            traced = trace(program.function, inputs, names, [set() for _ in inputs])
        else:
            module = make_fx(lambda *flat: tuple(program.function(*flat)), pre_dispatch=True)(*map(fresh, inputs))
            traced = Trace(module, ShapeEnv(), inputs, False)
    source = graph_text(traced, inputs, names)
    text = re.sub(r"(?m)^ +#.*\n|^\s*\n", "", source.text)
    return re.sub(r"(?m)^class .*\(", "class f(", text), source.constants


def run(function, inputs):
    """The results, and then the inputs as the function leaves them."""
    copies = [fresh(tensor) for tensor in inputs]
    torch.default_generator.manual_seed(1)  # torch.manual_seed formats a stack trace for each kind of accelerator
    return [*function(*copies), *copies]


def difference(expected, actual):
    if len(expected) != len(actual):
        return "the number of results"
    for i, (want, got) in enumerate(zip(expected, actual, strict=True)):
        with contextlib.suppress(RuntimeError, TypeError):  # the quick test lacks some dtypes and layouts
            if want.equal(got) and want.dtype == got.dtype:
                continue
        tolerance = 2e-2 if want.dtype in (torch.half, torch.bfloat16) else 1e-4
        try:
            torch.testing.assert_close(got, want, rtol=tolerance, atol=tolerance, equal_nan=True)
        except AssertionError as problem:
            return f"value {i}: {brief(problem)}"
    return None


def essence(dtype, sizes, strides):
    """A type without the strides that address nothing."""
    kept = [None if size < 2 or 0 in sizes else stride for size, stride in zip(sizes, strides, strict=True)]
    return dtype, list(sizes), kept


def record(program, expected, text, constants):
    """A Recording, or a Finding if the graph is wrong before hoplite-opt has seen it."""
    real_types = {}

    def note(name, value):
        if torch.is_tensor(value) and value.layout == torch.strided:
            real_types[name] = essence(dtype_abbrs[value.dtype], value.shape, value.stride())

    noting = re.sub(r'(?m)^( +)(\w+): "[^"]*" = (.*?)(;  .*)?$', r'\1\2 = \3; self.note("\2", \2)', text)
    try:
        found = difference(expected, run(load(noting, {**constants, "note": note}), program.inputs))
    except Exception as problem:
        found = f"raises {brief(problem)}"
    if found:
        return Finding("tracer", found, text)
    return Recording(program.name, text, constants, program.inputs, expected, real_types)


def annotations(text):
    found = re.findall(r'(?m)^ +(\w+): "(\w+)(\[[\d, ]*\])(\[[\d, ]*\])\w+" = ', text)
    return {name: essence(dtype, *map(ast.literal_eval, lists)) for name, dtype, *lists in found}


def check_types(recording):
    """Strips the annotations, and compares those that --update-meta infers with the real kernels' results."""
    bare = re.sub(r'(?m)^( +\w+): "[^"]*" = (?!self\.)', r"\1 = ", recording.text)
    status, typed, errors = opt(bare, "--update-meta")
    if status:
        yield Finding("refused", f"--update-meta: {brief(errors)}", bare)
        return
    if errors:
        yield Finding("untyped", brief(errors), bare)
    traced = annotations(recording.text)
    for name, inferred in annotations(typed).items():
        if (real := recording.real_types.get(name, inferred)) != inferred:
            kind = "typed_as_fake" if inferred == traced.get(name) else "mistyped"
            yield Finding(kind, f"{name} is {real}, inferred {inferred}", bare)
            return


def calls(text):
    return set(re.findall(r"torch\.ops\.(\w+\.\w+\.\w+)\(", text))


def check_rewrite(recording, *flags):
    """Yields `running` before it runs the rewrite, so that a kernel that kills the process gets the blame."""
    status, rewritten, errors = opt(recording.text, *flags)
    if status:
        yield Finding("refused", f"{' '.join(flags)}: {brief(errors)}", recording.text)
        return
    change = " ".join([*flags, *sorted(calls(rewritten) - calls(recording.text))])
    yield Finding("running", change, recording.text)
    try:
        found = difference(recording.expected, run(load(rewritten, recording.constants), recording.inputs))
    except Exception as problem:
        yield Finding("raises", f"{change}: {brief(problem)}", recording.text)
    else:
        yield Finding("wrong", f"{change}: {found}", recording.text) if found else Finding("right")


def check(recording):
    if not recording.program.startswith("into_"):
        yield from check_types(recording)
    yield from check_rewrite(recording, "--functionalize", "--reinplace")
    if recording.program.startswith(("in_place", "write_after")):
        yield from check_rewrite(recording, "--functionalize")
