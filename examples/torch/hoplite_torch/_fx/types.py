"""A node's fake value as one of hoplite's types."""

import functools
from typing import Any

import sympy
import torch
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from .._native import Sym, Type

_INFIX = {
    **{sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "**"},
    **{sympy.Eq: "Eq", sympy.Ne: "Ne", sympy.Lt: "<", sympy.Le: "<=", sympy.Gt: ">", sympy.Ge: ">="},
}
_LARGEST = 2**63 - 1


def _bound(limit: Any) -> int | None:
    return int(limit) if isinstance(limit, sympy.Integer) and abs(limit) <= _LARGEST else None


def size_of(expression: Any, shapes: ShapeEnv) -> Sym | int:
    if expression is sympy.true or expression is sympy.false:
        return int(bool(expression))
    if isinstance(expression, (int, sympy.Integer)):
        return int(expression) if abs(expression) <= _LARGEST else Sym.unknown()
    if isinstance(expression, sympy.Float):
        return Sym.real(float(expression))
    if isinstance(expression, sympy.Symbol):
        if not expression.is_integer:
            return Sym.real_symbol(expression.name)
        known = shapes.var_to_range.get(expression)
        low, high = (None, None) if known is None else (_bound(known.lower), _bound(known.upper))
        return Sym.symbol(expression.name, low, high)
    if not expression.args or isinstance(expression, sympy.Piecewise):
        return Sym.unknown()
    parts = [size_of(part, shapes) for part in expression.args]
    if (sign := _INFIX.get(type(expression))) is None:
        return Sym.call(type(expression).__name__, parts)
    return functools.reduce(lambda left, right: Sym.call(sign, [left, right]), parts)


def _scalar(value: Any) -> Sym | int:
    if isinstance(value, (torch.SymInt, torch.SymBool, torch.SymFloat)):
        return size_of(value.node.expr, value.node.shape_env)
    return Sym.real(value) if isinstance(value, float) else int(value) if abs(value) <= _LARGEST else Sym.unknown()


def is_strided(value: Any) -> bool:
    """Whether sizes, strides and an offset say where its elements are."""
    is_tensor = isinstance(value, torch.Tensor) and not hasattr(value, "__tensor_flatten__")
    return is_tensor and value.layout == torch.strided and not value.is_nested and not value.is_quantized


def type_of(value: Any) -> Type:
    if is_strided(value):
        sizes, strides = list(map(_scalar, value.shape)), list(map(_scalar, value.stride()))
        dtype = str(value.dtype).removeprefix("torch.")
        return Type.tensor(dtype, str(value.device), sizes, strides, _scalar(value.storage_offset()))
    if value is None:
        return Type.none()
    if isinstance(value, (bool, torch.SymBool)):
        return Type.boolean(_scalar(value))
    if isinstance(value, (int, torch.SymInt)):
        return Type.integer(_scalar(value))
    if isinstance(value, (float, torch.SymFloat)):
        return Type.floating(_scalar(value))
    if isinstance(value, (list, tuple)):
        return Type.sequence([type_of(item) for item in value])
    return Type.unknown() if isinstance(value, (torch.Tensor, dict)) else Type.opaque()
