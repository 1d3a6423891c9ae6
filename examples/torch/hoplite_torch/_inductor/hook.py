"""The pass that Inductor calls, and the backend that installs it."""

import functools
import inspect
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
import xxhash
from torch._inductor import config
from torch._inductor.custom_graph_pass import CustomGraphPass
from torch._inductor.fx_passes.post_grad import post_grad_passes
from torch.fx import Graph, GraphModule

from .. import _native
from .._fx.commit import commit
from .._fx.draft import Body, draft
from .._fx.operators import generated_operators
from .lowerings import order_writes
from .plan import Plan
from .traffic import inputs_written_twice, may_copy

Pass = Callable[[Graph], object]

_PURE_FORM = "hoplite_pure_form"
_HOOK = "post_grad_custom_post_pass"


def _listed(passes: Any) -> list[Any]:
    return [] if passes is None else list(passes) if isinstance(passes, (list, tuple)) else [passes]


@functools.cache
def _own_digest() -> str:
    sources = [*sorted(Path(__file__).parents[1].rglob("*.py")), Path(str(_native.__file__))]
    return xxhash.xxh3_128_hexdigest(b"".join(source.read_bytes() for source in sources))


def _is_in_subgraph() -> bool:
    """Inductor runs its passes on each subgraph and then on its caller. Only the stack tells which this is."""
    frame, depth = inspect.currentframe(), 0
    while frame is not None and frame.f_code.co_name != "codegen_and_compile":
        depth += frame.f_code.co_name == "_recursive_post_grad_passes"
        frame = frame.f_back
    return depth > 1


def _has_streams(graph: Graph) -> bool:
    return any("stream" in node.meta.get("custom", ()) for node in graph.nodes)


def _order_second_writes(root: Body) -> None:
    """The scheduler's trap holds for Inductor's own writes too, in the buffers that we have left to it."""
    if inputs := tuple(root.originals[node] for node in inputs_written_twice(root)):
        graph = root.module.graph
        with graph.inserting_before(graph.output_node()):
            graph.call_function(order_writes, inputs).meta["val"] = None


class InductorPass(CustomGraphPass):
    """For Inductor's `post_grad_custom_post_pass`. It runs `passes` first, while the graph is still pure."""

    def __init__(self, *passes: Pass | None) -> None:
        self.passes = [each for each in passes if each is not None]

    def uuid(self) -> str | None:
        """None, which turns Inductor's caches off, if one of the other passes has none."""
        others = [each.uuid() if hasattr(each, "uuid") else None for each in self.passes]
        return repr([_own_digest(), *others]) if all(others) else None

    def __call__(self, graph: Graph) -> None:
        for other in self.passes:
            other(graph)
        try:
            self._run(graph.owning_module)
        except Exception as problem:
            warnings.warn(f"hoplite leaves this graph to Inductor. {type(problem).__name__}: {problem}", stacklevel=2)

    def _run(self, module: Any) -> None:
        if _is_in_subgraph():
            # Inductor will have re-inplaced it, as if it owned none of its inputs, by the time that we see its caller.
            module.meta[_PURE_FORM] = draft(module, _pure_form)
            return
        if self._may_gain(module.graph) and not _has_streams(module.graph):
            with generated_operators().lock:
                plan = Plan(draft(module, _pure_form))
            if plan.rewritten is not None:
                commit(plan.rewritten, self._finish)
            _order_second_writes(plan.rewritten or plan.pure)
            self._observe(plan)
        for callee in module.modules():
            getattr(callee, "meta", {}).pop(_PURE_FORM, None)

    def _may_gain(self, graph: Graph) -> bool:
        return may_copy(graph)

    def _observe(self, plan: Plan) -> None:
        pass

    def _finish(self, subgraph: GraphModule) -> None:
        """Gives a subgraph that we have made the passes that come after ours."""
        listed = _listed(getattr(config, _HOOK))
        for later in listed[listed.index(self) + 1 :] if self in listed else ():
            later(subgraph.graph)
        earlier = {"dce": False, "reorder_for_locality": False, "pattern_matcher": False}
        with config.patch({**earlier, "post_grad_custom_pre_pass": None, _HOOK: None}):
            post_grad_passes(subgraph, is_inference=False)


def _pure_form(callee: Any) -> Any:
    return callee.meta.get(_PURE_FORM, callee) if isinstance(callee, GraphModule) else callee


class InductorBackend:
    """Inductor, with its modes and options, and with our pass after the one that it is given."""

    __name__ = "hoplite"

    def __init__(self, make_pass: Callable[..., InductorPass] = InductorPass) -> None:
        self.make_pass = make_pass

    def __call__(
        self,
        graph: GraphModule,
        example_inputs: Sequence[Any],
        mode: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Any:
        inductor = torch._TorchCompileInductorWrapper(mode, options, None)
        given = _listed(inductor.config.get(_HOOK, getattr(config, _HOOK)))
        theirs = [inner for each in given for inner in (each.passes if isinstance(each, InductorPass) else [each])]
        inductor.config[_HOOK] = self.make_pass(*theirs)
        return inductor(graph, example_inputs)

    def reset(self) -> None:
        """For `torch.compiler.reset`, as Inductor's own backend does."""
        if trees := sys.modules.get("torch._inductor.cudagraph_trees"):
            trees.reset_cudagraph_trees()


backend = InductorBackend()
