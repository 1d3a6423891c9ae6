"""The calls by which a graph tells Inductor about its writes. Each is its own lowering, and patches nothing.

Inductor's lowerings are made for pure graphs. A pointwise result is an expression, evaluated wherever it is used,
a view may become a copy, and `temporary.copy_(x)` makes the temporary another name for `x`. So:

    buffer = own(zeros)                     # has memory of its own, in the traced layout
    old = view_of(buffer)                   # surely a view, made for one use
    store(view_to_write(buffer), old + 1)   # first evaluates what still needs the old contents
    order_writes(buffer)                    # no kernel both reads and writes an element, unless in one iteration
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from unittest.mock import patch

import torch
from torch._inductor import ir, lowering
from torch._inductor.dependencies import extract_read_writes
from torch._inductor.utils import convert_shape_to_inductor
from torch._inductor.virtualized import V, ops
from torch._prims_common import is_contiguous_or_false
from torch.fx.node import has_side_effect

from .._fx.draft import leaves
from .._fx.values import aliased_operand, value_of
from .accesses import in_step, meeting, region_of

Function = TypeVar("Function", bound=Callable[..., Any])

_OWNS_ITS_MEMORY = (ir.ComputedBuffer, ir.ExternKernelOut, ir.ExternKernelAlloc, ir.MultiOutput)


def _is_lowering(function: Function) -> Function:
    """As Inductor marks its own patterns. It then also leaves the node's fake value alone."""
    function._inductor_lowering_function = True  # type: ignore[attr-defined]
    return function


def _live_tensors() -> Iterator[tuple[torch.fx.Node, Any]]:
    """Those that a later node will use."""
    dying = V.graph.user_to_last_uses.get(V.graph.current_node, ())
    for node, value in list(V.graph.env.items()):
        if node.users and node not in dying:
            yield from ((node, each) for each in leaves(value) if isinstance(each, ir.TensorBox))


def _storage_of(tensor: Any) -> Any:
    while isinstance(tensor, (ir.TensorBox, ir.BaseView)):
        tensor = tensor.data
    return tensor


def _has_exact_layout(tensor: Any, strides: list[Any]) -> bool:
    """Gives it those strides, if it is a whole buffer that has no layout yet."""
    if not isinstance(tensor.data, ir.StorageBox):
        return False
    tensor.realize()
    buffer = tensor.data.data
    if not isinstance(buffer, _OWNS_ITS_MEMORY) or buffer.get_inputs_that_alias_output():
        return False
    if isinstance(buffer.layout, ir.FlexibleLayout):
        buffer.layout = ir.FixedLayout(buffer.layout.device, buffer.layout.dtype, buffer.layout.size, strides)
    if type(buffer.layout) is not ir.FixedLayout or buffer.layout.offset != 0:
        return False
    steps = zip(buffer.layout.size, buffer.layout.stride, strides, strict=True)
    return all(size == 1 or V.graph.sizevars.statically_known_equals(has, wanted) for size, has, wanted in steps)


@_is_lowering
def own(tensor: Any) -> Any:
    """The same contents, in memory that nothing else shares: no `cat` takes it in, and no other value is it."""
    strides = convert_shape_to_inductor(value_of(V.graph.current_node).stride())
    is_alone = all(_storage_of(other) is not _storage_of(tensor) for _, other in _live_tensors())
    if not (is_alone and _has_exact_layout(tensor, strides)):
        tensor = lowering.clone(tensor)
        _has_exact_layout(tensor, strides)
    return tensor


@_is_lowering
def view_of(buffer: Any) -> Any:
    """The node's own fake value says which view. `buffer` is an input, or comes from `own`."""
    view, whole = value_of(V.graph.current_node), value_of(V.graph.current_node.args[0])
    sizes, strides = convert_shape_to_inductor(view.shape), convert_shape_to_inductor(view.stride())
    if is_contiguous_or_false(view):  # some of PyTorch's kernels step by the stride of a dimension of size 1
        usual = ir.FlexibleLayout.contiguous_strides(sizes)
        strides = [usual[dim] if size == 1 else strides[dim] for dim, size in enumerate(sizes)]
    start, origin = convert_shape_to_inductor([view.storage_offset(), whole.storage_offset()])
    offset = buffer.get_layout().offset + start - origin
    layout = ir.FixedLayout(buffer.get_device(), view.dtype, sizes, strides, offset)
    return ir.TensorBox(ir.ReinterpretView(data=_storage_of(buffer), layout=layout))


def _evaluate_readers_of(written: Any) -> None:
    """Inductor would evaluate every expression that has ever read the buffer, though it is dead or reads elsewhere."""
    name, region = written.get_name(), region_of(written)
    for node, tensor in _live_tensors():
        if node.op == "placeholder" or node.target is own:
            continue
        if _storage_of(tensor) is _storage_of(written) and aliased_operand(node) is None:
            # A pure call that was lowered as its operand.
            tensor.data = lowering.clone(tensor).data
        expression = getattr(_storage_of(tensor), "data", None)
        if isinstance(expression, ir.Loops) and name in expression.get_read_names():
            if not isinstance(expression, ir.Pointwise) or meeting(expression.get_reads(), name, region):
                tensor.realize()
    V.graph.name_to_users[name] = []
    V.graph.mark_buffer_mutated(name)


@_is_lowering
def view_to_write(buffer: Any) -> Any:
    """As `view_of`, for the call that comes next to write."""
    written = view_of(buffer)
    if not all(user.target is store for user in V.graph.current_node.users):
        _evaluate_readers_of(written)
    return written


@has_side_effect
@_is_lowering
def store(destination: Any, source: Any) -> None:
    """`copy_`, in one loop with the source's expression, unless that reads an element that another iteration writes."""
    _evaluate_readers_of(destination)
    sizes, device, dtype = destination.get_size(), destination.get_device(), destination.get_dtype()
    source = lowering.expand(lowering.to_dtype(lowering.to_device(source, device), dtype), sizes)
    load, place = source.make_loader(), destination.make_indexer()
    with patch.object(ir.FlexibleLayout, "allow_indexing", True):
        loop = extract_read_writes(lambda index: ops.store("stored", place(index), load(index)), sizes)
    if not in_step(meeting(loop.reads, destination.get_name(), region_of(destination)), next(iter(loop.writes))):
        source = lowering.clone(source)
        source.realize()
        load = source.make_loader()
    values = _storage_of(ir.Pointwise.create(device=device, dtype=dtype, inner_fn=load, ranges=list(sizes))).data
    write = ir.ComputedBuffer(name=None, layout=ir.MutationLayoutSHOULDREMOVE(destination), data=values)
    write.name = V.graph.register_buffer(write)
    V.graph.register_operation(write)


@_is_lowering
def one_by_one(foreach: Any, *args: Any, **kwargs: Any) -> Any:
    """A foreach call whose items are no batch. Each has a store of its own, and Inductor fails on a batch of one."""
    batches = dict(V.graph.lists)
    results = lowering.lowerings[foreach](*args, **kwargs)
    V.graph.lists = batches
    return results


def _feeds_in_step(reader: Any, write: Any, reads: list[Any]) -> bool:
    """Whether the write takes each element from the reader's iteration that read the same place."""
    if type(reader.data) is not ir.Pointwise or type(write.data) is not ir.Pointwise or reader.get_mutation_names():
        return False
    made, stored = reader.get_read_writes(), write.get_read_writes()
    taken = [read for read in stored.reads if read.name == reader.get_name()]
    return bool(taken) and in_step(taken, next(iter(made.writes))) and in_step(reads, next(iter(stored.writes)))


@has_side_effect
@_is_lowering
def order_writes(*buffers: Any) -> None:
    """Keeps each write out of the kernel of an earlier read that it meets.

    The scheduler compares a write only with reads of its buffer's first version. After `u[at] = 1`, it would fuse the
    two halves of `u[1:-1] = u[2:] + u[:-2]`. It never fuses across the dependencies that `control_deps` makes.
    """
    readers: dict[str, list[Any]] = {buffer.get_name(): [] for buffer in buffers}
    loops: list[Any] = [each for each in V.graph.operations if isinstance(each, ir.ComputedBuffer)]
    for step in loops:
        is_scatter = isinstance(step.data, ir.Scatter)  # whose read names leave out those of its indices
        read = {each.name for each in step.get_read_writes().reads} if is_scatter else step.get_read_names()
        for name in readers.keys() & step.get_mutation_names():
            target = step.layout.target
            region = region_of(target) if ir.is_storage_and_layout(target) else region_of(V.graph.get_buffer(name))
            for reader in readers[name]:
                reads = meeting(reader.get_read_writes().reads, name, region)
                if reads and not _feeds_in_step(reader, step, reads):
                    V.graph.additional_buffer_deps[step.get_operation_name()].add(reader.get_name())
            readers[name] = []
        for name in readers.keys() & read:
            if name not in step.get_mutation_names():
                readers[name].append(step)


def _lower_with_writes(op: Any, *args: Any) -> Any:
    """Inductor finds out which operands a subgraph writes only for some calls, and in 2.11 not for a branch."""
    first, operands = len(V.graph.operations), zip(leaves(V.graph.current_node.args[-1]), args[-1], strict=True)
    written = {box.get_name(): box for node, box in operands if getattr(node, "target", None) is view_to_write}
    results = lowering.lowerings[op](*args)
    call = next(each for each in V.graph.operations[first:] if isinstance(each, (ir.Conditional, ir.WhileLoop)))
    call.mutation_outputs = [
        ir.MutationOutput(ir.NoneLayout(device=box.get_device()), box, call) for box in written.values()
    ]
    return results


@has_side_effect
@_is_lowering
def cond(*args: Any) -> Any:
    return _lower_with_writes(torch.ops.higher_order.cond, *args)


@has_side_effect
@_is_lowering
def while_loop(*args: Any) -> Any:
    """Its body writes captured operands, and no carry."""
    return _lower_with_writes(torch.ops.higher_order.while_loop, *args)
