"""Small programs around the samples in PyTorch's OpInfo database. Each tempts hoplite to write somewhere."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch.testing._internal import common_methods_invocations as database
from torch.utils._pytree import tree_flatten, tree_leaves

database.wrapper_set_seed = lambda op, *args, **kwargs: op(*args, **kwargs)  # the seed is set outside the graph
OPERATORS = database.op_db
UNDEFINED_RESULT = re.compile(r"empty|^resize_|jiterator")
MOST_RESULTS = 4
MOST_ELEMENTS = 10**5


class Mode(NamedTuple):
    dtype: str = "float32"
    layout: str = "given"
    backward: bool = False

    def __str__(self):
        return "-".join([self.dtype, self.layout, *["backward"] * self.backward])


@dataclass
class Program:
    name: str
    function: Callable
    inputs: list
    simpler: list = field(default_factory=list)
    """Its parts, which say more if it fails."""


def fresh(tensor):
    """A copy with the same strides and offset."""
    storage = tensor.untyped_storage().clone()
    return tensor.new_empty(0).set_(storage, tensor.storage_offset(), tensor.shape, tensor.stride())


def reversed_dims(tensor):
    return tensor.permute(*reversed(range(tensor.dim()))) if tensor.dim() > 1 else tensor


def relaid(tensor, layout):
    if layout == "channels_last" and tensor.dim() in (4, 5):
        return tensor.movedim(1, -1).contiguous().movedim(-1, 1)
    return reversed_dims(reversed_dims(tensor).contiguous()) if layout == "reversed" else tensor


class Target(NamedTuple):
    """A place for a result of sizes `s`: the sizes of a buffer, and the view of that buffer."""

    sizes: Callable
    view: Callable

    def buffer(self, like):
        return torch.full(self.sizes(tuple(like.shape)), 7).to(like.dtype)


TARGETS = {
    "strided": Target(lambda s: (*s[:-1], 2 * s[-1] + 1) if s else (3,), lambda b, s: b[..., 1::2] if s else b[1]),
    "row": Target(lambda s: (3, *s), lambda b, s: b[1]),
    "transposed": Target(lambda s: (3, *reversed(s)), lambda b, s: reversed_dims(b[1])),
    "last": Target(lambda s: (3, *s[:1], *s[2:], *s[1:2]), lambda b, s: b[1].movedim(-1, 1) if len(s) > 1 else b[1]),
}


class Call:
    """One sample as a function from a list of tensors to a list of tensors: its results, or its gradients."""

    def __init__(self, op, sample, backward):
        self.op, self.backward = op, backward
        self.leaves, self.structure = tree_flatten((sample.input, tuple(sample.args), dict(sample.kwargs)))
        self.positions = [i for i, leaf in enumerate(self.leaves) if torch.is_tensor(leaf)]
        tensors = [self.leaves[i] for i in self.positions]
        self.wanted = [i for i, tensor in enumerate(tensors) if tensor.requires_grad]
        self.inputs = [tensor.detach().resolve_conj() for tensor in tensors]
        if backward:
            with torch.enable_grad():
                self.inputs.append(torch.randn_like(self.differentiable(tensors)))

    def __call__(self, tensors):
        return self.gradients(tensors[:-1], tensors[-1]) if self.backward else self.results(tensors, self.op.op)

    def results(self, tensors, function):
        given = dict(zip(self.positions, tensors, strict=True))
        first, args, kwargs = self.structure.unflatten([given.get(i, leaf) for i, leaf in enumerate(self.leaves)])
        result = function(first, *args, **kwargs)
        leaves = tree_leaves(list(result) if isinstance(result, tuple) else result)
        return [leaf for leaf in leaves if torch.is_tensor(leaf)]

    def differentiable(self, tensors):
        return next(result for result in self.results(tensors, self.op.op) if result.requires_grad)

    def gradients(self, tensors, incoming):
        with torch.enable_grad():
            tracked = [tensor.detach().requires_grad_(i in self.wanted) for i, tensor in enumerate(tensors)]
            sources = [tracked[i] for i in self.wanted]
            found = torch.autograd.grad(self.differentiable(tracked), sources, incoming, allow_unused=True)
        return [gradient for gradient in found if gradient is not None]


def into_buffers(call, inputs, results, names):
    def program(*flat):
        buffers = iter(flat[len(inputs) :])
        for name in names:
            for result, like in zip(call(flat[: len(inputs)]), results, strict=False):
                TARGETS[name].view(next(buffers), like.shape).copy_(result)
        return []

    buffers = [TARGETS[name].buffer(result) for name in names for result in results]
    parts = [into_buffers(call, inputs, results, [name]) for name in names] if len(names) > 1 else []
    return Program("+".join(names), program, inputs + buffers, parts)


def into_result(call, inputs, like):
    def program(*flat):
        result = call(flat[:-1])[0]
        reversed_dims(result)[-1].copy_(flat[-1])
        return [result.clone()]

    return Program("into_result", program, [*inputs, torch.full(reversed_dims(like).shape[1:], 7).to(like.dtype)])


def into_input(call, inputs, position):
    def program(*flat):
        flat[position].copy_(call(flat)[0])
        return []

    return Program(f"into_input{position}", program, inputs)


def write_after(call, inputs):
    def program(*flat):
        kept = call(flat)[:MOST_RESULTS]
        flat[0].add_(1)
        return [result.clone() for result in kept]

    return Program("write_after", program, [relaid(tensor, "reversed") for tensor in inputs])


def in_place(call, inputs, name):
    target, sizes = TARGETS[name], inputs[0].shape

    def program(buffer, *rest):
        return [each.clone() for each in call.results([target.view(buffer, sizes), *rest], call.op.inplace_variant)]

    whole = target.buffer(inputs[0])
    target.view(whole, sizes).copy_(inputs[0])
    return Program(f"in_place_{name}", program, [whole, *inputs[1:]])


def programs_of_sample(op, sample, mode):
    call = Call(op, sample, mode.backward)
    inputs = [relaid(tensor, mode.layout) for tensor in call.inputs]
    if mode.layout != "given" and all(a.stride() == b.stride() for a, b in zip(call.inputs, inputs, strict=True)):
        return
    results = call([fresh(tensor) for tensor in inputs])[:MOST_RESULTS]
    if not results or any(t.layout != torch.strided or t.numel() > MOST_ELEMENTS for t in results + inputs):
        return
    first = results[0]
    # At a low rank, the later targets are the same as the earlier ones.
    yield into_buffers(call, inputs, results, list(TARGETS)[: max(2, 1 + max(result.dim() for result in results))])
    if first.dim() > 1 and first.numel() > 0:
        yield into_result(call, inputs, first)
    if mode.layout != "given":
        return
    fitting = [i for i, tensor in enumerate(inputs) if (tensor.shape, tensor.dtype) == (first.shape, first.dtype)]
    yield from (into_input(call, inputs, position) for position in fitting[:3])
    if inputs:
        yield write_after(call, inputs)
    if not mode.backward and op.inplace_variant is not None and torch.is_tensor(sample.input):
        yield from (in_place(call, inputs, name) for name in ("strided", "transposed")[: 1 + (inputs[0].dim() > 1)])


def suitable_samples(op, mode):
    def tensors(sample):
        return [leaf for leaf in tree_leaves(sample.input) if torch.is_tensor(leaf)]

    dtype = getattr(torch, mode.dtype)
    if dtype not in op.supported_dtypes("cpu") or UNDEFINED_RESULT.search(op.name):
        return []
    if mode.backward and not op.supports_autograd:
        return []
    torch.manual_seed(0)
    samples = list(op.sample_inputs("cpu", dtype, requires_grad=mode.backward))
    samples = [each for each in samples if max((t.numel() for t in tensors(each)), default=2) > 1] or samples
    if mode.layout == "given":
        return samples
    ranks = (4, 5) if mode.layout == "channels_last" else range(2, 9)
    return [each for each in samples if any(tensor.dim() in ranks for tensor in tensors(each))]


def programs(op, mode, count):
    """The programs of `count` evenly spread samples, each with its sample's index."""
    samples = suitable_samples(op, mode)
    count = min(count, len(samples))
    for index in sorted({len(samples) - 1 - i * len(samples) // count for i in range(count)}):
        try:
            found = list(programs_of_sample(op, samples[index], mode))
        except Exception:  # eager mode doesn't take this sample in this layout
            continue
        yield from ((index, program) for program in found)
