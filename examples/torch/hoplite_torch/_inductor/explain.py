"""Lists the copies that a compiled model no longer makes, and those that it still does."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch._functorch import config as autograd_config
from torch.fx import Graph, Node

from .._fx.values import value_of
from .hook import InductorBackend, InductorPass, Pass
from .nodes import aten
from .plan import Plan
from .traffic import Store

_FRAME = re.compile(r'File "(?P<file>.+)", line (?P<line>\d+), in .*(?:\n +(?P<code>(?!File ").+))?')
_TORCH = os.path.dirname(torch.__file__) + os.sep


@dataclass(frozen=True)
class Copy:
    bytes: int
    """For one run of its graph, at the sizes of this call."""
    file: str | None
    line: int | None
    code: str
    reason: str
    remedy: str
    """What to change. Empty for a copy that is removed."""

    def __str__(self) -> str:
        place = "(no source line)" if self.file is None else f"{self.file}:{self.line}: {self.code}"
        lines = [f"{self.bytes:,} bytes at {place}", self.reason, self.remedy and f"To remove it: {self.remedy}"]
        return "\n    ".join(filter(None, lines))


@dataclass
class Explanation:
    removed: list[Copy] = field(default_factory=list)
    kept: list[Copy] = field(default_factory=list)

    def __str__(self) -> str:
        lines = []
        for title, copies in (("Removed", self.removed), ("Kept", self.kept)):
            total = sum(copy.bytes for copy in copies)
            lines += [f"{title}: {len(copies)} {'copy' if len(copies) == 1 else 'copies'}, {total:,} bytes"]
            lines += [f"  {f'{count} times ' * (count > 1)}{copy}" for copy, count in Counter(copies).items()]
        return "\n".join(lines)


def _users_frame(node: Node) -> re.Match[str] | None:
    """A copy back into an input has the line of the function's start or none, so it takes that of its source."""
    while node.target is aten.copy_.default or not node.stack_trace:
        if not node.all_input_nodes:
            return None
        node = node.all_input_nodes[-1 if node.target is aten.copy_.default else 0]
    frames = list(_FRAME.finditer(node.stack_trace))
    return next((frame for frame in reversed(frames) if not frame["file"].startswith(_TORCH)), None)


def _copy(store: Store, reason: str, remedy: str = "") -> Copy:
    frame = _users_frame(store.node)
    if frame is None:
        return Copy(store.bytes, None, None, "", reason, remedy)
    return Copy(store.bytes, frame["file"], int(frame["line"]), frame["code"] or "", reason, remedy)


def _origin(store: Store) -> Any:
    return store.node.graph.origins.get(store.node)  # type: ignore[attr-defined]


def _describe(store: Store) -> str:
    value = value_of(store.buffer)
    tensor = f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}"
    if store.node.target is aten.copy_.default:
        return f"Inductor builds the new value of an input, {tensor}, and copies all of it back"
    return f"Inductor copies all of a {tensor} to make its next version"


def _why_kept(plan: Plan, store: Store) -> tuple[str, str]:
    """In the program's terms where we can, since its author has not seen the graph's names."""
    if store.is_staged:
        return (
            "the new values are computed from other elements of the same tensor, so they are set aside first",
            "write them to a second buffer and swap the two, or index a ring in place of shifting",
        )
    note, lineage = plan.notes.get(_origin(store)), plan.lineages.of(store.buffer)
    if note is not None and note.cause == "later_read":
        frame = note.reader and _users_frame(note.reader)
        place = f"at {frame['file']}:{frame['line']}: {frame['code'] or ''}" if frame else "afterwards"
        return (
            f"its old contents are still needed {place}",
            "use the updated tensor there, or make that use independent of the update so that it can run first",
        )
    if note is not None and note.cause == "read_only":
        return (
            "the tensor is an input, and the program doesn't store the new version in it",
            "if the old contents aren't needed, update the input in place",
        )
    if note is not None and note.cause != "copy_back":
        return note.reason, note.remedy
    reason = plan.left.get(lineage) if lineage is not None else None
    return (
        f"{_describe(store)}{f', and we leave that since {reason}' if reason else ''}",
        "keep the part that changes in a tensor of its own, and update that in place",
    )


class _ObservedPass(InductorPass):
    def __init__(self, found: Explanation, *passes: Pass) -> None:
        super().__init__(*passes)
        self.found = found

    def _may_gain(self, graph: Graph) -> bool:
        return True

    def _observe(self, plan: Plan) -> None:
        before, after = ([each for each in stores if each.is_copy] for stores in (plan.before, plan.after))
        staying = {(_origin(store), store.bytes) for store in after}
        for store in before:
            if (_origin(store), store.bytes) not in staying and plan.lineages.of(store.buffer) in plan.taken:
                self.found.removed.append(_copy(store, _describe(store)))
        self.found.kept += [_copy(store, *_why_kept(plan, store)) for store in after if plan.lineages.of(store.buffer)]


def explain(model: Callable[..., Any], **settings: Any) -> Callable[..., Explanation]:
    """`explain(model)(*inputs)` compiles the model and calls it once. `settings` go to `torch.compile`.

    Like `torch._dynamo.explain`, it makes Dynamo forget what this process has compiled.
    """

    def run(*args: Any, **kwargs: Any) -> Explanation:
        found = Explanation()
        backend = InductorBackend(lambda *passes: _ObservedPass(found, *passes))
        uncached = torch._inductor.config.patch(fx_graph_cache=False, fx_graph_remote_cache=False)
        both_halves = autograd_config.patch(
            enable_autograd_cache=False, enable_remote_autograd_cache=False, force_non_lazy_backward_lowering=True
        )
        torch.compiler.reset()
        try:
            with uncached, both_halves:
                torch.compile(model, backend=backend, **settings)(*args, **kwargs)
        finally:
            torch.compiler.reset()
        return found

    return run
