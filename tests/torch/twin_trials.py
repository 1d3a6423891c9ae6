"""Calls a twin and its pure operator on the same operands, at many layouts and overlaps, and notes what fails."""

import functools
import itertools
import math
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
import twin_ranks
from aten_registry import Operator, is_written
from torch import Tensor
from twin_evidence import EVERYWHERE, Domain, Layouts, Overlap
from twin_samples import Call, Shape, mapped, tensors

GUARD = 77
MARGIN = 64
LARGEST = 50_000
REFUSALS = (RuntimeError, IndexError, ValueError, TypeError)


def packed(sizes: Shape, order: Shape, gap_at: int = -1) -> Shape:
    """Strides for dimensions in `order`, innermost first, with a gap inside the one at position `gap_at`."""
    strides, step = [0] * len(sizes), 1
    for position, dim in enumerate(order):
        strides[dim] = step = step + (position == gap_at) * (3 if position else 1)
        step *= max(sizes[dim], 1)
    return tuple(strides)


def rows(sizes: Shape, gap_at: int = -1) -> Shape:
    return packed(sizes, tuple(reversed(range(len(sizes)))), gap_at)


def columns(sizes: Shape, gap_at: int = -1) -> Shape:
    return packed(sizes, tuple(range(len(sizes))), gap_at)


def moved(sizes: Shape, dim: int, position: int, gap_at: int = -1) -> Shape:
    order = list(reversed(range(len(sizes))))
    if len(sizes) > 1:
        order.remove(dim % len(sizes))
        order.insert(position, dim % len(sizes))
    return packed(sizes, tuple(order), gap_at)


def at_size_one(sizes: Shape, strides: Shape, odd: int) -> Shape:
    return tuple(odd if size == 1 else stride for size, stride in zip(sizes, strides, strict=True))


DESTINATIONS: list[Callable[[Shape], Shape]] = [
    rows,
    lambda sizes: at_size_one(sizes, rows(sizes), 41),
    lambda sizes: at_size_one(sizes, rows(sizes), 0),
    columns,
    lambda sizes: moved(sizes, 1, 0),  # channels last
    lambda sizes: moved(sizes, -2, 0),  # each matrix transposed
    lambda sizes: moved(sizes, 0, 0),
    lambda sizes: moved(sizes, 0, max(len(sizes) - 2, 0)),
    lambda sizes: rows(sizes, 0),
    lambda sizes: rows(sizes, 1),
    lambda sizes: rows(sizes, len(sizes) - 1),
    lambda sizes: columns(sizes, 1),
    lambda sizes: moved(sizes, 1, 0, 1),
]


def span(sizes: Shape, strides: Shape) -> int:
    return 0 if 0 in sizes else 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))


class Placement(NamedTuple):
    """Where each written tensor lies in a buffer of its own."""

    layouts: Layouts
    strides: tuple[Shape, ...]
    spans: tuple[int, ...]
    offset: int


@functools.cache
def placements(shapes: tuple[Shape, ...]) -> list[Placement]:
    """Several written tensors are laid out alike, and then differently. An odd offset defeats aligned vector stores."""
    alike = [tuple(map(lay, shapes)) for lay in DESTINATIONS]
    plain = alike[0]
    unlike = [mix for each in alike[3::3] for mix in ((each[0], *plain[1:]), (plain[0], *each[1:]))]
    found = []
    for i, strides in enumerate([plain, *dict.fromkeys(alike + unlike)]):
        spans = tuple(map(span, shapes, strides))
        is_dense = spans == tuple(map(math.prod, shapes))
        kind = Layouts.contiguous if strides == plain else Layouts.dense if is_dense else Layouts.any
        found.append(Placement(kind, strides, spans, MARGIN + i % 2))
    return sorted(found, key=lambda each: each.layouts)


def laid(tensor: Tensor, lay: Callable[[Shape], Shape]) -> Tensor:
    return tensor.new_empty_strided(tensor.shape, lay(tuple(tensor.shape))).copy_(tensor)


def expanded(tensor: Tensor) -> Tensor:
    """Indices stay distinct."""
    return tensor[:1].expand(tensor.shape) if tensor.is_floating_point() and tensor.dim() and len(tensor) else tensor


OPERANDS: list[Callable[[Tensor], Tensor]] = [
    lambda t: laid(t, columns),
    lambda t: laid(t, lambda sizes: moved(sizes, 1, 0)),
    lambda t: laid(t, lambda sizes: rows(sizes, 0)),
    lambda t: laid(t, lambda sizes: at_size_one(sizes, rows(sizes, 1), 41)),
    lambda t: t.conj() if t.is_complex() else expanded(t),
]


def describe(tensor: Tensor) -> str:
    return f"{str(tensor.dtype).removeprefix('torch.')}{list(tensor.shape)}{list(tensor.stride())}".replace(" ", "")


def mismatches(got: list[Tensor], wanted: list[Tensor]) -> list[bool]:
    """For each pair. Another layout may take another order of summation, so rounding may differ."""
    a, b = (torch.stack(each).reshape(len(got), -1).cpu() for each in (got, wanted))
    tolerance = 2e-2 if a.dtype in (torch.float16, torch.bfloat16, torch.complex32) else 1e-4
    if a.dtype == torch.complex32:
        a, b = a.to(torch.complex64), b.to(torch.complex64)
    if torch.equal(a, b):
        return [False] * len(got)
    if not (a.is_floating_point() or a.is_complex()):
        return (a != b).any(1).tolist()
    scale = b.abs().nan_to_num(0, 0, 0).max().clamp(max=100).item()
    return (~torch.isclose(a, b, tolerance, tolerance * scale, equal_nan=True)).any(1).tolist()


@dataclass
class Findings:
    """A failure rules out every domain that holds its call."""

    within: Domain = EVERYWHERE
    """Nothing beyond it is tried."""
    failed: dict[Domain, str] = field(default_factory=dict)
    passed: set[Domain] = field(default_factory=set)
    trials: int = 0

    def is_open(self, case: Domain) -> bool:
        return self.within.holds(case) and not any(case.holds(failure) for failure in self.failed)


class Sharing(NamedTuple):
    """How operands lie in the written tensors' buffers: `pairs` has an operand's position and a written tensor's."""

    how: str = ""
    overlap: Overlap = Overlap.none
    pairs: tuple[tuple[int, int], ...] = ()


class Trials:
    """The trials of one call. Its tensors are the flat list `operands`, of which `updated` are written in place."""

    def __init__(self, pure: Operator, twin: Operator, call: Call, findings: Findings, watch: Any) -> None:
        self.pure, self.twin, self.call, self.findings, self.watch = pure, twin, call, findings, watch
        self.given = tensors(call)
        self.operands = [laid(tensor, rows) for tensor in self.given]
        numbers = itertools.count()
        self.groups = [[next(numbers) for _ in tensors(value)] for value in call]
        written = [group for group, formal in zip(self.groups, twin.arguments, strict=False) if is_written(formal)]
        self.updated = [i for group in written for i in group]
        self.returned = self.expect(self.operands)
        results = tensors(self.returned)
        self.results = results if twin.outs else results[len(results) - len(self.updated) :]
        self.is_empty = any(t.numel() == 0 for t in self.operands + results)

    def fits(self) -> bool:
        """A twin can't stand for a call that broadcasts or promotes what the twin would update."""
        pairs = zip((self.operands[i] for i in self.updated), self.results, strict=False)
        is_plain = all(t.layout == torch.strided and not t.is_quantized and t.numel() < LARGEST for t in self.results)
        return bool(self.results) and is_plain and all(is_alike(a, b) for a, b in pairs)

    def invoke(self, op: Operator, operands: list[Tensor], outs: list[Tensor]) -> Any:
        fill = iter(operands + outs)
        values = mapped(self.call, lambda _: next(fill))
        if outs:
            values += mapped(self.returned if len(op.outs) > 1 else [self.returned], lambda _: next(fill))
        if op.text("effects") == "random":
            torch.manual_seed(0)
        if op.text("effects") == "collective":
            return twin_ranks.collect(op.overload, self.pure.overload, values)
        return invoke(op, values)

    def expect(self, operands: list[Tensor]) -> Any:
        self.watch(None)
        return self.invoke(self.pure, operands, [])

    def run(self, is_chosen: Callable[[], bool], is_thorough: bool) -> None:
        self.try_new_tensors()
        for turn, (operands, sharing) in enumerate(self.variants()):
            if (is_thorough or (turn + self.findings.trials) % 3 == 0 or turn == 0) and is_chosen():
                self.try_placements(operands, sharing)

    def variants(self) -> Iterator[tuple[list[Tensor], Sharing]]:
        yield self.operands, Sharing()
        read = [i for i in range(len(self.operands)) if i not in self.updated]
        seen = {tuple(self.operands[i].stride() for i in read)}
        changes = [{i: self.given[i] for i in read}, *({i: lay(self.operands[i]) for i in read} for lay in OPERANDS)]
        changes += [{i: changes[1][i]} for i in read[:1] + read[-1:]]
        for change in changes:
            operands = [change.get(i, tensor) for i, tensor in enumerate(self.operands)]
            strides = tuple(operands[i].stride() for i in read)
            if strides not in seen or any(t.is_conj() for t in operands):
                seen.add(strides)
                yield operands, Sharing()
        first = self.results[0]
        alike = [i for i in read if (self.operands[i].dtype, self.operands[i].device) == (first.dtype, first.device)]
        for i in alike[:1]:
            yield self.operands, Sharing("beside", Overlap.none, ((i, 0),))
        yield from self.overlaps(read)

    def overlaps(self, read: list[int]) -> Iterator[tuple[list[Tensor], Sharing]]:
        """Empty tensors have no element in common, though a tensor is still identical to itself."""
        is_void = all(t.numel() == 0 for t in self.results)
        if not is_void and "elementwise" not in self.twin.traits:
            return
        choices = []
        for group in (group for group in self.groups if group and group[0] in read):
            slots = enumerate(group[: len(self.results)])
            choices.append(tuple((i, k) for k, i in slots if is_alike(self.operands[i], self.results[k])))
        for pairs in filter(None, dict.fromkeys([*choices, sum(choices, ())])):
            operands = list(self.operands)
            for i, k in pairs:
                operands[i] = operands[self.updated[k] if self.updated else next(j for j, m in pairs if m == k)]
            yield operands, Sharing("as", Overlap.identical, pairs)
            yield operands, Sharing("a view of", Overlap.none if is_void else Overlap.identical, pairs)
            if not is_void and 1 in self.results[0].shape:
                yield operands, Sharing("restrided from", Overlap.same_elements, pairs)

    def fail(self, case: Domain, what: str, targets: list[Tensor], operands: list[Tensor], how: str = "") -> None:
        shared = f", an operand {how} the destination" if how else ""
        call = f"{' '.join(map(describe, targets[:2]))} from {' '.join(map(describe, operands[:3]))}"
        self.findings.failed.setdefault(case, f"{what}: {call}{shared}")

    def call_twin(self, operands: list[Tensor], targets: list[Tensor]) -> list[Tensor]:
        """Returns the results that it doesn't write."""
        self.findings.trials += 1
        operands = list(operands)
        for i, target in zip(self.updated, targets, strict=False):
            operands[i] = target
        returned = tensors(self.invoke(self.twin, operands, [] if self.updated else targets))
        return returned[: len(tensors(self.returned)) - len(targets)]

    def filled(self, target: Tensor, operands: list[Tensor], k: int) -> Tensor:
        if self.updated:
            return target.copy_(operands[self.updated[k]])
        if target.dtype == torch.bool:
            return target.copy_(~self.results[k])
        return target.fill_(math.nan if target.is_floating_point() else GUARD)

    def try_new_tensors(self) -> None:
        """The plainest case, which decides whether the two operators mean the same at all."""
        case = Domain(Layouts.none)
        if self.is_empty or not self.findings.is_open(case):
            return
        targets = [self.filled(t.new_empty(t.shape), self.operands, k) for k, t in enumerate(self.results)]
        self.watch(Domain(Layouts.all_contiguous))
        try:
            got = self.call_twin(self.operands, targets) + targets
        except REFUSALS:
            return
        pairs = zip(got, tensors(self.returned), strict=True)
        if any(a.shape != b.shape or mismatches([a], [b])[0] for a, b in pairs):
            self.fail(case, "wrong values", self.results, self.operands)

    def try_placements(self, operands: list[Tensor], sharing: Sharing) -> None:
        """Values are compared once for all placements, since each comparison waits for the GPU."""
        is_plain = all(t.stride() == rows(tuple(t.shape)) for t in operands) and sharing.how != "restrided from"
        cases = []
        for place in placements(tuple(tuple(t.shape) for t in self.results)):
            layouts = Layouts.all_contiguous if is_plain and place.layouts == Layouts.contiguous else place.layouts
            case = Domain(layouts, sharing.overlap, self.is_empty)
            cases += [(case, place)] if self.findings.is_open(case) else []
        try:
            wanted = tensors(self.expect(operands)) if cases else []
        except REFUSALS:
            return
        if [t.shape for t in wanted] != [t.shape for t in tensors(self.returned)]:
            return
        done = []
        for case, place in cases:
            if self.findings.is_open(case) and (outcome := self.attempt(case, place, operands, sharing, wanted)):
                done.append((case, *outcome))
        if not done:
            return
        _, _, got, expected, buffers = zip(*done, strict=True)
        slots = zip(zip(*got, strict=True), zip(*expected, strict=True), strict=True)
        wrong = map(any, zip(*(mismatches(list(a), list(b)) for a, b in slots), strict=True))
        are_intact = all(is_guard(torch.cat(each)) for each in zip(*buffers, strict=True))
        for (case, targets, _, _, guards), is_wrong in zip(done, wrong, strict=True):
            if not (are_intact or all(map(is_guard, guards))):
                self.fail(case, "writes its neighbours", targets, operands, sharing.how)
            elif is_wrong:
                self.fail(case, "wrong values", targets, operands, sharing.how)
            else:
                self.findings.passed.add(case)

    def attempt(
        self, case: Domain, place: Placement, operands: list[Tensor], sharing: Sharing, wanted: list[Tensor]
    ) -> tuple[list[Tensor], list[Tensor], list[Tensor], list[Tensor]] | None:
        """The destinations, the values that came and that should have, and buffers that must hold guards alone."""
        operands, buffers, targets, guests = list(operands), [], [], []
        room = operands[sharing.pairs[0][0]].numel() if sharing.how == "beside" else 0
        for k, (result, strides, length) in enumerate(zip(self.results, place.strides, place.spans, strict=True)):
            buffers.append(result.new_full((place.offset + length + MARGIN + room,), GUARD))
            targets.append(self.filled(buffers[k].as_strided(result.shape, strides, place.offset), operands, k))
        for i, k in sharing.pairs:
            sizes = tuple(operands[i].shape)
            if sharing.how == "beside":
                guest = buffers[k].as_strided(sizes, rows(sizes), place.offset + place.spans[k])
            elif sharing.how == "restrided from":
                guest = targets[k].as_strided(sizes, at_size_one(sizes, place.strides[k], 43))
            else:
                guest = targets[k] if sharing.how == "as" else targets[k].detach()
            operands[i] = guest.copy_(operands[i])
            guests.append(guest)
        if self.updated and self.twin.text("effects") == "random":  # numbers are drawn in the order of memory
            in_place = dict(zip(self.updated, targets, strict=True))
            wanted = tensors(self.expect([in_place.get(i, tensor) for i, tensor in enumerate(operands)]))
        views = [target.detach() for target in targets]
        lengths = [buffer.untyped_storage().nbytes() for buffer in buffers]
        self.watch(case)
        try:
            fresh = self.call_twin(operands, targets)
        except REFUSALS as problem:
            message = textwrap.shorten(str(problem).partition(' "/')[0], 70, placeholder="")  # without a source's path
            self.fail(case, f"raises '{message}'", views, operands, sharing.how)
            return None
        is_moved = not all(map(is_same_view, targets, views))
        if is_moved or lengths != [buffer.untyped_storage().nbytes() for buffer in buffers]:
            self.fail(case, "resizes its destination", views, operands, sharing.how)
            return None
        got = fresh + [view.clone() for view in views]
        for view in views + guests:
            view.fill_(GUARD)
        return views, got, wanted, buffers


def is_alike(a: Tensor, b: Tensor) -> bool:
    return (a.shape, a.dtype, a.device) == (b.shape, b.dtype, b.device)


def is_same_view(a: Tensor, b: Tensor) -> bool:
    return (a.shape, a.stride(), a.data_ptr(), a.is_conj()) == (b.shape, b.stride(), b.data_ptr(), b.is_conj())


def is_guard(buffer: Tensor) -> bool:
    return bool((buffer.real == buffer.real.new_full((), GUARD)).all())


@functools.cache
def _keywords(op: Operator) -> list[str]:
    return [each.name for each in op.arguments if each.kwarg_only]


def invoke(op: Operator, values: Call) -> Any:
    keywords = _keywords(op)
    count = len(values) - len(keywords)
    return op.overload(*values[:count], **dict(zip(keywords, values[count:], strict=True)))
