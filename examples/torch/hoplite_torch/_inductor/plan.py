"""Decides which buffers we take from Inductor: those that it would copy, and on which a trial rewrite gains."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from torch.fx import Node

from .. import _native
from .._fx.calls import Calls
from .._fx.draft import Body, draft, subgraphs_of
from .._fx.inputs import input_facts
from .._fx.operators import generated_operators
from .._fx.values import Values, aliased_operand, fake_mode_of
from .legalize import legalize
from .lineages import Lineage, Lineages, open_bodies
from .nodes import CONTROL_FLOW, INDEXED, SCATTERS, WRAPPERS, Unsupported, aten, is_elementwise, packet_of
from .outputs import return_views_of_inputs
from .traffic import Store, parts_in, stores_in

LEAST_GAIN = 0.1
"""The estimates are rough, and a tie goes to Inductor."""
TRIALS = 6


class Note(NamedTuple):
    cause: str
    reader: Node | None
    reason: str
    remedy: str


class _InductorCalls(Calls):
    """Inductor spells each view `reshape`. A pass lowers each wrapper that it sees, so we hide those that we leave."""

    def __init__(self, root: Body, plan: "Plan") -> None:
        self.plan = plan
        super().__init__(root, generated_operators())

    def is_opaque(self, node: Node) -> bool:
        return node.target in WRAPPERS and self.plan.lineages.of(node) not in self.plan.taken

    def meaning_of(self, node: Node) -> Any:
        return aten.view.default if node.target is aten.reshape.default and aliased_operand(node) else node.target

    def target_for(self, name: str) -> Any:
        return aten.reshape.default if name == "aten::view" else super().target_for(name)


def _fix_other_subgraphs(body: Body) -> None:
    for node in body.nodes:
        for callee in subgraphs_of(node):
            if node.target in CONTROL_FLOW:
                _fix_other_subgraphs(callee)
            else:
                for inner in callee.bodies():
                    inner.is_fixed = True


class Plan:
    def __init__(self, pure: Body) -> None:
        _fix_other_subgraphs(pure)
        self.pure = pure
        self.values = Values(pure, generated_operators(), fake_mode_of(pure))
        return_views_of_inputs(pure, self.values)
        self.lineages = Lineages(pure)
        self.before = self.after = stores_in(pure)
        self.rewritten: Body | None = None
        copied = {lineage for store in self.before if store.is_copy and (lineage := self.lineages.of(store.buffer))}
        self.left = {lineage: reason for lineage in copied if (reason := self.lineages.obstacle(lineage))}
        """Why each lineage that has a copy is left to Inductor."""
        self.notes: dict[Node, Note] = {}
        """Why a copy stays, by the module's node that it was made for."""
        self.taken = copied - self.left.keys()
        if self.taken:
            self._keep_gains(parts_in(pure))  # which spares a trial that cannot gain
        for _ in range(TRIALS):
            if not self.taken or self._try_rewrite():
                return
        self._leave(self.taken, "the rewrites of this graph's buffers depend on each other")

    def _leave(self, lineages: Iterable[Lineage], reason: str) -> None:
        self.left.update(dict.fromkeys(lineages, reason))
        self.taken = self.taken - self.left.keys()

    def _try_rewrite(self) -> bool:
        trial = draft(self.pure)
        calls = _InductorCalls(trial, self)
        kept = _native.reinplace(trial, calls, calls.operators.table, input_facts(trial), self._allows, False)
        for node, cause, reader, reason, remedy in kept:
            if cause != "declined" and (origin := node.graph.origins.get(node)):  # type: ignore[attr-defined]
                self.notes.setdefault(origin, Note(cause, reader, reason, remedy))
        pure_nodes = {original: node for body in open_bodies(self.pure) for node, original in body.originals.items()}
        try:
            for body in [body for body in open_bodies(trial) if body.is_changed()]:
                legalize(body, pure_nodes, self.values)
        except Unsupported as problem:
            lineage = self.lineages.of(problem.node)
            self._leave([lineage] if lineage in self.taken else self.taken, str(problem))
            return False
        after = stores_in(trial)
        if not self._keep_gains(after):
            return False
        self.rewritten, self.after = trial, after
        return True

    def _keep_gains(self, stores: Iterable[Store]) -> bool:
        """Returns whether all lineages gain."""
        was, now = self._costs(self.before), self._costs(stores)
        losers = [lineage for lineage in self.taken if now[lineage] > (1 - LEAST_GAIN) * was[lineage]]
        self._leave(losers, "updating it in place would be no faster")
        return not losers

    def _costs(self, stores: Iterable[Store]) -> dict[Lineage | None, float]:
        costs: dict[Lineage | None, float] = defaultdict(float)
        for store in stores:
            costs[self.lineages.of(store.buffer)] += store.cost()
        return costs

    def _allows(self, call: Node, base: Node) -> bool:
        """Inductor generates the kernels of these calls, or calls them as they are."""
        is_known = call.target in (*SCATTERS, *WRAPPERS, *CONTROL_FLOW) or packet_of(call) in INDEXED
        if call.graph.is_fixed or not (is_known or is_elementwise(call)):  # type: ignore[attr-defined]
            return False
        is_ours = (lineage := self.lineages.of(call)) is None or lineage in self.taken
        return is_ours and not self.taken.isdisjoint(self.lineages.feeding(base))
