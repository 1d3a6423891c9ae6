"""A backend for `torch.compile` that sends each graph through hoplite-opt."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.convert_frame import compile_lock
from torch._functorch import config as autograd_config
from torch._functorch.aot_autograd import make_boxed_func
from torch._inductor import config as inductor_config
from torch._ops import OpOverload, OpOverloadPacket
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import SYMPY_INTERP
from torch.utils._pytree import tree_leaves

from .errors import HopliteError
from .graph_text import Groups, UnplacedOverlap, graph_text, sharing
from .runtime import load
from .tracing import OFFSET, eager_aliasing, trace

Function = Callable[..., Any]


@dataclass(frozen=True)
class Compilation:
    before: str
    after: str
    report: dict[str, Any]
    """What `--report=json` printed."""


def _default_cache() -> str:
    if chosen := os.environ.get("HOPLITE_CACHE_DIR"):
        return chosen
    caches = Path(os.environ.get("XDG_CACHE_HOME", ""))  # its specification says to ignore a relative path
    return str((caches if caches.is_absolute() else Path.home() / ".cache") / "hoplite")


def _installed_program() -> str:
    return shutil.which("hoplite-opt", path=Path(__file__).parent / "bin") or "hoplite-opt"


def _example(node: Node) -> Any:
    return node.meta.get("example_value", node.meta.get("val"))


def _varying(example: Any) -> set[int]:
    if isinstance(example, torch.Tensor):
        return {dim for dim, size in enumerate(example.shape) if isinstance(size, torch.SymInt)}
    return {OFFSET} if isinstance(example, torch.SymInt) else set()


def _has_aliased_custom_call(graph: GraphModule) -> bool:
    for node in (node for part in graph.modules() if isinstance(part, GraphModule) for node in part.graph.nodes):
        if isinstance(node.target, (OpOverload, OpOverloadPacket)) and not str(node.target).startswith("aten."):
            operands = [_example(each) for each in tree_leaves((node.args, node.kwargs)) if isinstance(each, Node)]
            storages = [each.untyped_storage()._cdata for each in operands if isinstance(each, torch.Tensor)]
            if len(set(storages)) < len(storages):
                return True
    return False


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """As Dynamo compiles: alone, and under the flag without which a trace fails other threads' compiled calls."""
    with compile_lock, patch.object(torch.compiler, "_is_compiling_flag", True):
        yield


def _without_autocast(half: Function) -> Function:
    """AOTAutograd's graphs hold their casts already."""

    def run(*inputs: Any) -> Any:
        with torch._C._DisableAutocast():
            return half(*inputs)

    return run


@dataclass(frozen=True)
class _Variant:
    shared: Groups
    guards: Any
    run: Function
    flips_grad_mode: bool


class _Dispatcher:
    """Dynamo calls one graph with any storage offsets and any sharing of memory, and hoplite's result depends on both.

    So the graph is compiled when it is called, and again for inputs that no earlier variant fits.
    """

    def __init__(self, graph: GraphModule, optimize: Callable[[str], str]) -> None:
        self.graph, self.optimize = graph, optimize
        self.varying = [_varying(_example(node)) for node in graph.graph.find_nodes(op="placeholder")]
        self.variants: list[_Variant] = []

    def __call__(self, *inputs: Any) -> Any:
        try:
            shared = sharing(inputs)
        except UnplacedOverlap as problem:
            warnings.warn(f"hoplite leaves this call as it is: {problem}", stacklevel=2)
            return self.graph(*inputs)
        if (variant := self.find_variant(inputs, shared)) is None:
            with _compiling():
                variant = self.find_variant(inputs, shared) or self.add_variant(inputs, shared)
        outputs = variant.run(*inputs)
        if variant.flips_grad_mode:
            torch.set_grad_enabled(not torch.is_grad_enabled())
        return outputs

    def find_variant(self, inputs: Sequence[Any], shared: Groups) -> _Variant | None:
        scope = {"L": {f"t{i}": value for i, value in enumerate(inputs)}}
        fitting = (each for each in self.variants if each.shared == shared and eval(each.guards, SYMPY_INTERP, scope))
        return next(fitting, None)

    def add_variant(self, inputs: Sequence[Any], shared: Groups) -> _Variant:
        names = [f"arg{i}" for i in range(len(inputs))]
        # Exact offsets tell disjoint parts of one storage apart. Once they have moved, they get symbols too.
        is_first = all(each.shared != shared for each in self.variants)
        varying = self.varying if is_first else [dims | {OFFSET} for dims in self.varying]
        traced = trace(self.graph, inputs, names, varying)
        source = graph_text(traced, inputs, names)
        guarded: Any = [x if isinstance(x, (torch.Tensor, torch.SymInt, int)) else None for x in traced.stand_ins]
        guards = traced.shapes.produce_guards_expression(guarded, ignore_static=False) or "True"
        run = load(self.optimize(source.text), source.constants)
        self.variants.append(_Variant(shared, compile(guards, "<guards>", "eval"), run, traced.flips_grad_mode))
        return self.variants[-1]


@dataclass(eq=False)
class Backend:
    """`program` is $HOPLITE_OPT by default, or else the package's own. `cache` is a directory or a Redis URL."""

    program: str | None = None
    cache: str | None = None
    flags: Sequence[str] = ()
    """More options for hoplite-opt, such as `--verify` or `--fail-on-copy`."""
    on_compile: Callable[[Compilation], object] | None = None
    __name__: str = field(default="hoplite", init=False, repr=False)

    def __call__(
        self,
        graph: GraphModule,
        example_inputs: Sequence[Any],
        mode: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Function:
        settings = [f"--mode={mode}"] if mode else []
        settings += [f"--set={name}={json.dumps(value)}" for name, value in (options or {}).items()]

        def dispatcher(part: GraphModule) -> _Dispatcher:
            return _Dispatcher(part, lambda text: self.optimize(text, settings))

        values = tree_leaves([_example(node) for node in graph.graph.nodes if node.op != "placeholder"])
        if not any(isinstance(value, torch.Tensor) and value.grad_fn is not None for value in values):
            return dispatcher(graph)
        differentiate = aot_autograd(
            fw_compiler=lambda part, _: make_boxed_func(_without_autocast(dispatcher(part))),
            keep_inference_input_mutations=True,
        )
        # PyTorch's v2 wrapper misplaces a slice of an input that has an offset. Its v1 is right unless arguments alias.
        wrappers = inductor_config.patch(enable_auto_functionalized_v2=_has_aliased_custom_call(graph))
        # By default it takes `backward()` to be called under the forward's autocast, which PyTorch advises against.
        autocast = autograd_config.backward_pass_autocast
        casts = autograd_config.patch(backward_pass_autocast=autocast if isinstance(autocast, list) else "off")
        with wrappers, casts, eager_aliasing():
            return differentiate(graph, example_inputs)

    def optimize(self, text: str, settings: Sequence[str] = ()) -> str:
        program = self.program or os.environ.get("HOPLITE_OPT") or _installed_program()
        command = [program, "--functionalize", "--reinplace", "--report=json", *settings, *self.flags]
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "graph.fx")
            command += ["--cache", self.cache or _default_cache(), "-o", str(output)]
            try:
                done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
            except OSError as problem:
                raise HopliteError(f"cannot run {program}: {problem.strerror}. Set HOPLITE_OPT to its path") from None
            if done.returncode != 0:
                with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".fx", delete=False) as kept:
                    kept.write(text)
                raise HopliteError(f"{program} ended with status {done.returncode} on {kept.name}:\n{done.stderr}")
            result = Compilation(text, output.read_text(encoding="utf-8"), json.loads(done.stdout))
        if self.on_compile is not None:
            self.on_compile(result)
        return result.after


hoplite_backend = Backend()
