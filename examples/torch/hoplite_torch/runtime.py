"""Runs the text that hoplite-opt prints, with PyTorch's eager kernels."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._higher_order_ops import auto_functionalize as wrappers
from torch._ops import OpOverload
from torch._prims_common import clone_preserve_strides
from torch.utils._pytree import tree_map_only

Body = Callable[..., Any]


class _Rows:
    """Stacks the results of a scan's runs. Each is copied at once, since the next run may write its memory."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.stacks: list[torch.Tensor] = []

    def store(self, index: int, row: Sequence[torch.Tensor]) -> None:
        self.stacks = self.stacks or [item.new_empty((self.count, *item.shape)) for item in row]
        for stack, item in zip(self.stacks, row, strict=True):
            stack[index].copy_(item)


def _with_views_rebuilt(given: dict[str, Any], bases: list[torch.Tensor]) -> dict[str, Any]:
    """A wrapper spells a view `x` as `_x_base_index` and more such keywords, and a list of views with `_x_length`."""
    lists = [key[1:].removesuffix("_length") for key in given if re.fullmatch(r"_\w+_length", key)]
    views = [key[1:].removesuffix("_base_index") for key in given if key.endswith("_base_index")]
    singles = [name for name in views if name.rpartition("_")[0] not in lists]
    kinds: list[Any] = [torch.ListType.ofTensors()] * len(lists) + [torch.TensorType.get()] * len(singles)
    found = wrappers.read_view_information_from_args(lists + singles, kinds, given, bases)  # takes those keywords out
    return {**given, **tree_map_only(wrappers.ViewInfo, lambda view: view.regenerate_view(bases), found)}


class _HigherOrder:
    """PyTorch's own control flow forbids a body to write its operands, and re-inplaced bodies do."""

    def __getattr__(self, name: str) -> Any:
        return getattr(torch.ops.higher_order, name)

    @staticmethod
    def cond(pred: Any, if_true: Body, if_false: Body, operands: Sequence[Any]) -> Any:
        return (if_true if pred else if_false)(*operands)

    @staticmethod
    def while_loop(test: Body, body: Body, carry: Sequence[Any], extra: Sequence[Any], **_: Any) -> Any:
        def goes_on() -> Any:
            return go[0] if isinstance(go := test(*carry, *extra), (tuple, list)) else go

        if not goes_on():
            return tuple(tree_map_only(torch.Tensor, torch.clone, carry))  # as PyTorch does
        carry = body(*carry, *extra)
        while goes_on():
            carry = body(*carry, *extra)
        return tuple(carry)

    @classmethod
    def while_loop_stack_output(cls, test: Body, body: Body, carry: Sequence[Any], extra: Sequence[Any]) -> Any:
        """As in PyTorch, this and `map_impl` hold each run's results as they are until the last run is over."""
        steps: list[Sequence[torch.Tensor]] = []

        def noting(*operands: Any) -> Any:
            steps.append(body(*operands))
            return steps[-1]

        last = cls.while_loop(test, noting, carry, extra)
        return tuple(torch.stack(column) for column in zip(*(steps or [last]), strict=True))

    @staticmethod
    def scan(body: Body, init: Sequence[Any], xs: Sequence[torch.Tensor], additional_inputs: Sequence[Any]) -> Any:
        carry, rows = init, _Rows(len(xs[0]))
        for index in range(rows.count):
            results = body(*carry, *(x[index] for x in xs), *additional_inputs)
            carry = results[: len(init)]
            rows.store(index, results[len(init) :])
        return [*carry, *rows.stacks]

    @staticmethod
    def map_impl(body: Body, xs: Sequence[torch.Tensor], extra: Sequence[Any]) -> Any:
        steps = [body(*row, *extra) for row in zip(*xs, strict=True)]
        return [torch.stack(column) for column in zip(*steps, strict=True)]

    @staticmethod
    def invoke_subgraph(body: Body, _identifier: str | None, *operands: Any) -> Any:
        return body(*operands)

    # PyTorch's wrappers refuse ATen's own operators, and we wrap those that have no pure twin.
    auto_functionalized = staticmethod(wrappers.auto_functionalized_dense)

    def auto_functionalized_v2(
        self, op: Any, /, _all_bases: Sequence[Any], _op_schema: Any = None, **given: Any
    ) -> Any:
        if not _all_bases:
            return wrappers.auto_functionalized_v2_dense(op, **given)
        bases = tree_map_only(torch.Tensor, clone_preserve_strides, list(_all_bases))
        named = _with_views_rebuilt(given, bases)

        def numbered(stem: str) -> list[Any]:
            return [named[f"{stem}{i}"] for i in range(len(named)) if f"{stem}{i}" in named]

        if isinstance(op, OpOverload):
            results = result if isinstance(result := op(**named), tuple) else [result]
        elif op == self.cond:
            results = op(named["pred"], named["true_fn"], named["false_fn"], numbered("operand"))
        elif op == self.while_loop:
            results = op(named["cond_fn"], named["body_fn"], numbered("carried_input"), numbered("additional_input"))
        else:
            results = named.get("subgraph", op)(*numbered("arg"))
        return (*(results or [None]), *bases)


def auto_functionalized_v2(op: Any, /, **given: Any) -> Any:
    """What an FX graph calls where PyTorch's wrapper would refuse: around one of ATen's operators, or a subgraph."""
    ours = _HigherOrder()
    return ours.auto_functionalized_v2(op if isinstance(op, OpOverload) else getattr(ours, op.name()), **given)


class _Rebind(ast.NodeTransformer):
    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.bases = [ast.Name("__graph__", ast.Load())]
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr == "higher_order" and ast.unparse(node.value) == "torch.ops":
            return ast.Name("__higher_order__", ast.Load())
        return self.generic_visit(node)


def load(text: str, constants: Mapping[str, Any] | None = None) -> Body:
    """The graph as a function of its flat inputs. The text is executed as Python: load only what you trust."""

    class Graph:
        def __init__(self) -> None:
            vars(self).update(constants or {})
            vars(self).update({name: kind() for name, kind in vars(type(self)).items() if isinstance(kind, type)})

        def __call__(self, *inputs: Any) -> Any:
            return vars(type(self))["forward"](self, *inputs)

    tree = ast.fix_missing_locations(_Rebind().visit(ast.parse(text)))
    scope: dict[str, Any] = {f"math_{name}": function for name, function in vars(math).items()}
    scope.update(torch=torch, device=torch.device, math=math, operator=operator, inf=math.inf, nan=math.nan)
    scope.update(__graph__=Graph, __higher_order__=_HigherOrder())
    exec(compile(tree, "<hoplite graph>", "exec"), scope)
    top = scope[next(node.name for node in tree.body if isinstance(node, ast.ClassDef))]()

    def run(*inputs: Any) -> Any:
        # The graph already holds whatever autograd and autocast added to the program.
        with torch.no_grad(), torch._C._DisableAutocast():
            return top(*inputs)

    return run
