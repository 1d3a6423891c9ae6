"""Runs the text that hoplite-opt prints, with PyTorch's eager kernels."""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

Body = Callable[..., Any]


class _Rows:
    """Stacks the results of a loop's runs. Each is copied at once, since the next run may write its memory."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.stacks: list[torch.Tensor] = []

    def store(self, index: int, row: Sequence[torch.Tensor]) -> None:
        self.stacks = self.stacks or [item.new_empty((self.count, *item.shape)) for item in row]
        for stack, item in zip(self.stacks, row, strict=True):
            stack[index].copy_(item)


class _HigherOrder:
    """PyTorch's own control flow forbids a body to write its operands, and re-inplaced bodies do."""

    def __getattr__(self, name: str) -> Any:
        return getattr(torch.ops.higher_order, name)

    @staticmethod
    def cond(pred: Any, if_true: Body, if_false: Body, operands: Sequence[Any]) -> Any:
        return (if_true if pred else if_false)(*operands)

    @staticmethod
    def while_loop(test: Body, body: Body, carry: Sequence[Any], extra: Sequence[Any], **_: Any) -> Any:
        while go[0] if isinstance(go := test(*carry, *extra), (tuple, list)) else go:
            carry = body(*carry, *extra)
        return tuple(carry)

    @staticmethod
    def scan(body: Body, init: Sequence[Any], xs: Sequence[torch.Tensor], additional_inputs: Sequence[Any]) -> Any:
        carry, rows = init, _Rows(len(xs[0]))
        for index in range(rows.count):
            results = body(*carry, *(x[index] for x in xs), *additional_inputs)
            carry = results[: len(init)]
            rows.store(index, results[len(init) :])
        return [*carry, *rows.stacks]

    @classmethod
    def map_impl(cls, body: Body, xs: Sequence[torch.Tensor], extra: Sequence[Any]) -> Any:
        return cls.scan(body, [], xs, extra)

    @staticmethod
    def invoke_subgraph(body: Body, _identifier: str | None, *operands: Any) -> Any:
        return body(*operands)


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
