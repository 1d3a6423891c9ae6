"""Gives the objects among a call's arguments the names by which the native passes carry them."""

from typing import Any

import torch
from torch._ops import OperatorBase
from torch.fx import Node

from .._native import BaseView, Constant, Kind
from .draft import Body
from .operators import Operators


class Constants:
    def __init__(self, operators: Operators) -> None:
        self.operators = operators
        self.objects: dict[str, Any] = {}
        self.unnamed: list[Any] = []
        """Objects known only by their address, which no cache key can hold."""

    def encode(self, given: Any, takes_code: bool = True) -> Any:
        """Without `takes_code`, subgraphs and operators are objects like any other."""
        if given is None or isinstance(given, (Node, bool, float, str)):
            return given
        if isinstance(given, int) and -(2**63) <= given < 2**63:
            return given
        if isinstance(given, (list, tuple)):
            items = [self.encode(item, takes_code) for item in given]
            return items if isinstance(given, list) else tuple(items)
        if isinstance(given, dict):
            return {key: self.encode(item, takes_code) for key, item in given.items()}
        if isinstance(given, BaseView):
            return BaseView(given.form, given.base, self.encode(given.fields))
        if takes_code and isinstance(given, Body):
            return given
        if takes_code and isinstance(given, OperatorBase) and (op := self.operators.find(given)):
            return Constant(Kind.op, op.name)
        if isinstance(given, torch.device):
            kind, text = Kind.device, str(given)
        elif isinstance(given, torch.dtype):
            kind, text = Kind.dtype, str(given).removeprefix("torch.")
        elif isinstance(given, (torch.memory_format, torch.layout, complex, int)):
            kind, text = Kind.named, str(given)
        else:
            kind, text = Kind.named, f"<object at {id(given)}>"
            self.unnamed.append(given)
        self.objects[text] = given
        return Constant(kind, text)

    def decode(self, given: Any) -> Any:
        if isinstance(given, (list, tuple)):
            return type(given)(map(self.decode, given))
        if isinstance(given, dict):
            return {key: self.decode(item) for key, item in given.items()}
        if isinstance(given, BaseView):
            return BaseView(given.form, given.base, self.decode(given.fields))
        if not isinstance(given, Constant):
            return given
        if given.kind == Kind.op:
            return self.operators.target(given.text)
        if given.text in self.objects:
            return self.objects[given.text]
        return torch.device(given.text) if given.kind == Kind.device else getattr(torch, given.text.rpartition(".")[2])
