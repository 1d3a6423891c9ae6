"""Seeded calls of any operator, with odd strides, rank 0, empty tensors and mixed dtypes. Some calls are invalid."""

import math
import random
from dataclasses import dataclass

import torch

FLOATS = [torch.float32] * 4 + [torch.float16, torch.bfloat16, torch.float64]
DTYPES = [*FLOATS, torch.int64, torch.int64, torch.int32, torch.int8, torch.uint8, torch.bool, torch.complex64]


@dataclass
class Spec:
    """A tensor. Each stride is a list of factors, so that sizes among them can turn into symbols."""

    dtype: torch.dtype
    sizes: list
    factors: list
    offset: int

    @property
    def strides(self):
        return [math.prod(factors) for factors in self.factors]

    def build(self):
        extent = (
            1
            + self.offset
            + sum(max(size - 1, 0) * stride for size, stride in zip(self.sizes, self.strides, strict=True))
        )
        return torch.zeros(extent + 64, dtype=self.dtype).as_strided(self.sizes, self.strides, self.offset)


class Call:
    """Makes the arguments of one call by their names and types, around one shape and dtype."""

    def __init__(self, schema, seed):
        self.random = random.Random(seed)
        self.name = schema.name.split("::")[1].strip("_")
        self.schema = schema
        self.dtype = self.pick(DTYPES if self.chance(0.6) else FLOATS)
        self.shape = [self.size() for _ in range(self.pick([0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5]))]
        self.dim = self.axis()
        self.length = self.random.randint(1, 3)
        self.given = {}
        family = next((make for words, make in FAMILIES if any(word in self.name for word in words.split())), None)
        self.fixed = family(self) if family else {}
        for parameter in schema.arguments:
            name = parameter.name
            self.given[name] = self.fixed[name] if name in self.fixed else self.generic(parameter)

    def pick(self, options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def size(self):
        return 0 if self.chance(0.03) else self.pick([1, 2, 2, 3, 4, 5, 6])

    def sizes(self, count, least=1):
        return [max(self.size(), least) for _ in range(count)]

    def axis(self, extra=0):
        rank = max(len(self.shape) + extra, 1)
        return self.random.randrange(-rank, rank) if self.chance(0.98) else rank

    def axes(self, count=None):
        rank = len(self.shape)
        chosen = self.random.sample(range(rank), self.random.randint(0, rank) if count is None else min(count, rank))
        return [axis - rank if self.chance(0.3) else axis for axis in chosen]

    def along(self):
        return self.shape[self.dim % len(self.shape)] if self.shape else 1

    def resized(self, size):
        return [size if i == self.dim % len(self.shape) else old for i, old in enumerate(self.shape)]

    def broadcastable(self, shape):
        if self.chance(0.55):
            return list(shape)
        return [1 if self.chance(0.3) else size for size in shape[self.random.randint(0, len(shape)) :]]

    def tensor(self, shape=None, dtype=None, plain=False, writable=False):
        shape = list(self.shape if shape is None else shape)
        order = list(reversed(range(len(shape))))
        style = "dense" if plain else self.pick(["dense", "permuted", "permuted", "last", "gaps", "gaps", "repeats"])
        if style == "last" and len(shape) > 2:
            order = [1, *order[:-2], 0]
        elif style != "dense" and self.chance(0.7):
            self.random.shuffle(order)
        factors, step = [[] for _ in shape], [2] if style == "gaps" and self.chance(0.3) else []
        for axis in order:
            factors[axis] = [0] if style == "repeats" and not writable and self.chance(0.4) else step
            step = [*step, max(shape[axis], 1) + (self.pick([0, 1, 2]) if style == "gaps" else 0)]
        return Spec(dtype or self.dtype, shape, factors, 0 if plain else self.pick([0, 0, 2, 3, 8]))

    def operand(self, first):
        uniform = first or self.schema.name.startswith("prims::")
        dtype = self.dtype if uniform or self.chance(0.6) else self.pick(DTYPES)
        return self.tensor(self.shape if first and self.chance(0.85) else self.broadcastable(self.shape), dtype)

    def generic(self, parameter):
        name, kind = parameter.name, str(parameter.real_type)
        if kind.startswith("Optional["):
            if self.chance(0.45) or name in ("layout", "pin_memory", "generator"):
                return None
            kind = kind[len("Optional[") : -1]
        elif parameter.has_default_value() and kind != "MemoryFormat" and (name == "alpha" or self.chance(0.2)):
            return parameter.default_value
        if kind == "Tensor":
            if name in ("mask", "condition"):
                return self.tensor(self.broadcastable(self.shape), torch.bool)
            return self.tensor([]) if name == "value" else self.operand(not self.given or parameter.is_out)
        if kind == "List[Tensor]":
            return [
                self.tensor(dtype=self.dtype if self.chance(0.8) else self.pick(DTYPES)) for _ in range(self.length)
            ]
        if kind == "List[number]":
            return [self.pick([2, 1.5]) for _ in range(self.length)]
        if kind in ("int", "SymInt"):
            if name == "dim":
                return self.dim
            if name.startswith(("dim", "axis")) or name.endswith("_dim") or name in ("source", "destination"):
                return self.axis()
            if name == "reduction":
                return self.random.randint(0, 2)
            if name in ("start", "end", "index", "offset", "diagonal"):
                return self.pick([*range(-7, 8), 0, 0, 1, -1] + [2**63 - 1] * (3 if name == "end" else 0))
            return self.random.randint(1, 3)
        if kind in ("List[int]", "List[SymInt]"):
            return self.axes() if name.startswith("dim") else self.sizes(self.random.randint(0, 5), 0)
        if kind == "str":
            return self.pick(["floor", "trunc"]) if name == "rounding_mode" else parameter.default_value or "mean"
        if kind == "MemoryFormat":
            return self.pick([torch.contiguous_format, torch.preserve_format, torch.channels_last])
        options = {
            "number": [1, 2, 3, 0.5, 2.0, True],
            "float": [0.5],
            "bool": [True, False],
            "List[bool]": [[self.chance(0.7) for _ in range(3)]],
            "ScalarType": DTYPES,
            "Device": [torch.device("cpu")],
        }
        return self.pick(options.get(kind, [None]))


def regrouped(call, count):
    if count == 0:
        return call.random.sample([0, call.size(), call.size()], 3)
    sizes = []
    while count > 1 or call.chance(0.2):
        sizes.append(call.pick([n for n in range(1, count + 1) if count % n == 0]))
        count //= sizes[-1]
    return sizes


def reshapes(call):
    if "unflatten" in call.name:
        sizes = regrouped(call, call.along())
    elif call.chance(0.3):
        sizes = regrouped(call, math.prod(call.shape))
    else:
        cut = call.random.randint(0, len(call.shape))
        sizes = call.shape[:cut] + regrouped(call, math.prod(call.shape[cut : cut + 2])) + call.shape[cut + 2 :]
    other = call.tensor(sizes)
    if sizes and call.chance(0.3):
        sizes[call.random.randrange(len(sizes))] = -1
    return {
        "self": call.tensor(),
        "size": sizes,
        "shape": sizes,
        "sizes": sizes,
        "other": other,
        "stride": other.strides,
    }


def complex_views(call):
    if "as_complex" not in call.name:
        return {"self": call.tensor(dtype=torch.complex64)}
    pairs = call.tensor(dtype=call.pick(FLOATS))
    return {"self": Spec(pairs.dtype, [*pairs.sizes, 2], [[2, *step] for step in pairs.factors] + [[]], pairs.offset)}


def expansions(call):
    sizes = [-1 if call.chance(0.1) else size for size in call.shape]
    kept = sorted(axis % len(call.shape) for axis in call.axes())
    source = call.tensor(call.broadcastable(call.shape))
    return {
        "self": source, "size": sizes, "other": call.tensor(),
        "a": call.tensor([call.shape[axis] for axis in kept]), "shape": call.shape, "broadcast_dimensions": kept,
    }  # fmt: skip


def permutations(call):
    order = call.axes(len(call.shape))
    made = {"self": call.tensor(), "dims": order, "permutation": order, "size": call.shape, "physical_layout": order}
    if call.schema.overload_name == "intlist":
        made |= {"source": call.axes(2), "destination": call.axes(2)}
    return made


def splits(call):
    cuts = sorted(call.random.randint(0, call.along()) for _ in range(2))
    lengths = [cuts[0], cuts[1] - cuts[0], call.along() - cuts[1]]
    made = {"self": call.tensor(), "split_sizes": lengths, "indices": [call.random.randint(-7, 7) for _ in range(2)]}
    return made | ({"split_size": lengths} if call.schema.overload_name == "sizes" else {})


def strided(call):
    model = call.tensor(call.sizes(call.random.randint(0, 2), 0))
    made = {"size": model.sizes, "stride": model.strides, "src": call.tensor(model.sizes)}
    return made | {"self": call.tensor(), "storage_offset": call.pick([None, 0, 3])}


def view_scatters(call):
    view = {"slice": torch.ops.aten.slice.Tensor, "select": torch.ops.aten.select.int}.get(
        call.name.split("_")[0], torch.ops.aten.diagonal.default
    )
    made = {parameter.name: call.generic(parameter) for parameter in view._schema.arguments[1:]}
    try:
        sizes = view(torch.empty(call.shape), **made).shape
    except (RuntimeError, IndexError):
        sizes = []
    source = call.tensor(sizes)
    return made | {"self": call.tensor(), "src": source, "grad_output": source, "input_sizes": call.shape}


def advanced_indexing(call):
    common, indices, axis = call.sizes(call.random.randint(0, 2), 0), [], 0
    while axis < len(call.shape) and (not any(indices) or call.chance(0.6)):
        if not any(indices) and call.chance(0.12) and "masked" not in call.name:
            indices.append(call.tensor(call.shape[axis : axis + call.pick([1, 2])], torch.bool))
            break
        indices.append(call.tensor(call.broadcastable(common), torch.int64) if call.chance(0.6) else None)
        axis += 1
    small = call.pick([[], [1]] if "masked" not in call.name else [[]])
    return {
        "self": call.tensor(),
        "indices": indices,
        "values": call.tensor(small),
        "mask": call.tensor([], torch.bool),
    }


def vector_indexing(call):
    count = call.size()
    index = call.tensor([] if count == 1 and call.chance(0.5) else [count], torch.int64)
    return {"self": call.tensor(), "index": index, "source": call.tensor(call.resized(count))}


def gathers(call):
    index = call.tensor([call.random.randint(min(size, 1), size) for size in call.shape], torch.int64)
    reduce = "sum" if "reduce" in call.name else "add"
    made = {"self": call.tensor(), "index": index, "src": call.tensor(), "reduce": reduce, "source": call.tensor()}
    return made if "masked" in call.name else made | {"value": 1}


def embeddings(call):
    return {
        "weight": call.tensor(call.sizes(2)), "indices": call.tensor(dtype=torch.int64), "padding_idx": -1,
        "grad_output": call.tensor([*call.shape, 3]), "sparse": False,
    }  # fmt: skip


def joins(call):
    parts = [call.tensor(call.shape if "stack" in call.name else call.resized(call.size())) for _ in range(call.length)]
    if call.chance(0.2):
        parts.append(call.tensor(call.pick([[0], call.shape]), call.pick(DTYPES)))
    return {"tensors": parts, "dim": call.axis(1) if "stack" in call.name else call.dim}


def products(call):
    call.dtype = call.pick(FLOATS)
    batch, rows, inner, columns = call.sizes(4, 0)
    left, right, result = [rows, inner], [inner, columns], [rows, columns]
    if "bmm" in call.name:
        left, right, result = [batch, *left], [batch, *right], [batch, *result]
    elif "mv" in call.name:
        rows = max(rows, 1)  # With no rows, addmv returns its first argument unbroadcast.
        left, right, result = [rows, inner], [inner], [rows]
    elif "dot" in call.name or "outer" in call.name:
        left = right = [inner]
    elif call.name == "matmul":
        left, right = ([inner] if call.chance(0.2) else call.broadcastable(call.shape[:2]) + x for x in (left, right))
    elif call.name == "linear":
        left, right, result = [*call.shape[:2], inner], [columns, inner], [columns]
    elif call.name == "int_mm":
        call.dtype = torch.int8
    made = dict.fromkeys(["self", "input", "mat1", "mat", "batch1"], call.tensor(left))
    made |= dict.fromkeys(["mat2", "vec", "vec2", "batch2", "other", "tensor", "weight"], call.tensor(right))
    made |= {"bias": call.tensor(result), "out": call.tensor(result), "out_dtype": call.dtype}
    return made | ({"self": call.tensor(call.broadcastable(result))} if "add" in call.name else {})


def spatial_rank(call):
    return next((n for n in (1, 2, 3) if f"{n}d" in call.name), None) or call.pick([1, 2, 2, 3])


def convolutions(call):
    call.dtype = call.pick(FLOATS)
    rank, groups, transposed = spatial_rank(call), call.pick([1, 1, 2]), "lution" in call.name and call.chance(0.3)
    if rank == 3:  # Else the kernel depends on the machine, or on the sizes.
        call.dtype = call.pick([torch.float32, torch.float64])
    ins, outs = call.sizes(2)
    weight = ([ins * groups, outs] if transposed else [outs * groups, ins]) + [
        call.pick([1, 2, 3]) for _ in range(rank)
    ]
    weight[-1] += rank == 3 and weight[-1] == 1
    batch = call.size() + 2 * (rank == 3)
    made = {
        "input": call.tensor([batch, ins * groups, *call.sizes(rank, 5)]), "weight": call.tensor(weight),
        "bias": call.pick([None, call.tensor([outs * groups])]), "stride": [call.pick([1, 2])] * rank,
        "padding": [call.pick([0, 1])] * rank, "dilation": [call.pick([1, 2])] * rank, "transposed": transposed,
        "output_padding": [0] * rank, "groups": groups,
    }  # fmt: skip
    if "backward" in call.name:
        sizes = torch.convolution(*(x.build().to("meta") if isinstance(x, Spec) else x for x in made.values())).shape
        made |= {"grad_output": call.tensor(sizes), "bias_sizes": [outs * groups]}
    return made


def pools(call):
    call.dtype = call.pick(FLOATS)
    rank = spatial_rank(call) if "low_memory" not in call.name else 2
    batched = call.chance(0.8) or "upsample" in call.name
    call.shape = call.sizes(2 if batched else 1) + call.sizes(rank, 4)
    made = {
        "self": call.tensor(),
        "output_size": call.sizes(rank),
        "pad": [call.pick([-1, 0, 2]) for _ in range(2 * rank)],
    }
    if "pad" in call.name:
        return made | {"padding": [call.pick([0, 1, 2]) for _ in range(2 * rank)]}
    made |= {"kernel_size": [call.pick([2, 3])] * rank, "stride": [call.pick([1, 2, 3]) for _ in range(rank)]}
    made |= {"padding": [call.pick([0, 1])] * rank, "dilation": [1] * rank}
    if "backward" in call.name:
        made |= {"kernel_size": [3] * rank, "stride": [1] * rank, "padding": [1] * rank, "grad_output": call.tensor()}
        made |= {"indices": call.tensor(dtype=torch.int64)}
    return made


def normalizations(call):
    call.dtype = call.pick(FLOATS)
    call.shape = call.sizes(call.random.randint(2, 5))
    kept = call.random.randrange(len(call.shape))
    by_channel = "batch" in call.name or "group" in call.name
    sizes = [call.shape[1]] if by_channel else call.shape[kept:]
    names = ["weight", "bias", "running_mean", "running_var", "save_mean", "save_invstd"]
    saved = call.tensor([call.shape[0], 1] if by_channel else call.shape[:kept] + [1] * len(sizes), plain=True)
    return {name: call.tensor(sizes) for name in names} | {
        "input": call.tensor(), "grad_out": call.tensor(), "normalized_shape": sizes, "mean": saved, "rstd": saved,
        "N": call.shape[0], "C": call.shape[1], "HxW": math.prod(call.shape[2:]), "group": 1,
    }  # fmt: skip


def attentions(call):
    call.dtype = call.pick(FLOATS)
    batch, heads, queries, keys, features = call.sizes(5)
    made = {name: call.tensor([batch, heads, queries, features]) for name in ("query", "out", "grad_out")}
    made |= {name: call.tensor([batch, heads, keys, features]) for name in ("key", "value")}
    made |= {"logsumexp": call.tensor([batch, heads, queries], torch.float32), "grad_input_mask": [True] * 4}
    bias = call.pick([None, call.tensor([batch, heads, queries, keys])])
    return made | {"attn_mask": None, "attn_bias": bias, "dropout_p": 0.0, "return_debug_mask": False}


def losses(call):
    rows, classes = call.sizes(2)
    reduction, batch = call.pick([0, 1, 2]), call.pick([[rows], [rows], []])
    call.dtype = call.pick(FLOATS)
    return {
        "self": call.tensor([*batch, classes]), "target": call.tensor(batch, torch.int64), "weight": None,
        "reduction": reduction, "grad_output": call.tensor([] if reduction else batch), "total_weight": call.tensor([]),
    }  # fmt: skip


def optimizers(call):
    call.dtype = call.pick(FLOATS)
    lists = [call.tensor() for _ in range(call.length)]
    made = dict.fromkeys(["self", "grads", "exp_avgs", "exp_avg_sqs", "max_exp_avg_sqs", "momentum_buffer_list"], lists)
    return made | {"state_steps": [call.tensor([], torch.float32)] * call.length, "grad_scale": None, "found_inf": None}


def searches(call):
    sequence = call.tensor([call.size()], plain=True)
    return {"sorted_sequence": sequence, "boundaries": sequence, "side": None, "sorter": None}


def lists(call):
    return {"scalars": call.tensor([call.length], plain=True)} if "Tensor" in call.schema.overload_name else {}


def softmax_gradients(call):
    return {"grad_output": call.tensor(), "output": call.tensor(), "input_dtype": call.dtype}


def rolls(call):
    axes = call.axes()
    return {"dims": axes, "shifts": [1] * max(len(axes), 1)}


# The first family with a word in the operator's name fixes the arguments that must fit each other.
FAMILIES = [
    ("foreach", lists),
    ("view_as_real view_as_complex imag", complex_views),
    ("as_strided empty_strided", strided),
    ("view reshape unflatten", reshapes),
    ("expand broadcast", expansions),
    ("permute movedim moveaxis", permutations),
    ("split", splits),
    ("slice_scatter select_scatter diagonal_scatter slice_backward select_backward diagonal_backward", view_scatters),
    ("index_add index_copy index_fill index_select index_reduce", vector_indexing),
    ("index", advanced_indexing),
    ("scatter gather", gathers),
    ("embedding", embeddings),
    ("cat stack", joins),
    ("gamma cumm", lambda call: {}),  # These are no matrix products.
    ("pool upsample pad", pools),
    ("attention", attentions),
    ("mm mv dot outer linear matmul", products),
    ("convolution conv1d conv2d conv3d", convolutions),
    ("layer_norm batch_norm group_norm rms_norm", normalizations),
    ("nll_loss", losses),
    ("binary_cross_entropy", lambda call: {name: call.tensor() for name in ("self", "target")}),
    ("softmax_backward", softmax_gradients),
    ("fused", optimizers),
    ("searchsorted bucketize", searches),
    ("roll", rolls),
    ("repeat", lambda call: {"repeats": call.sizes(len(call.shape) + call.pick([0, 1]), 0)}),
    ("unsqueeze", lambda call: {"dim": call.axis(1)}),
    ("item local_scalar", lambda call: {"self": call.tensor([1] * len(call.shape))}),
]  # fmt: skip
