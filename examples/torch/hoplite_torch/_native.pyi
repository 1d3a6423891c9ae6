"""What native/module.cpp defines."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any

from torch.fx import Graph, Node

from .errors import HopliteError

class Error(HopliteError): ...

class Kind(Enum):
    dtype = ...
    device = ...
    op = ...
    named = ...

class Constant:
    kind: Kind
    text: str
    def __init__(self, kind: Kind, text: str, /) -> None: ...

class ViewForm(Enum):
    base = ...
    alias = ...
    slice = ...
    as_strided = ...
    fresh = ...

class BaseView:
    form: ViewForm
    base: int
    fields: list[Any]
    def __init__(self, form: ViewForm, base: int, fields: list[Any], /) -> None: ...

class InputFacts:
    def __init__(self, shared: Sequence[Sequence[int]], donated: Sequence[int], /) -> None: ...

class Effect(Enum):
    none = ...
    ordered = ...
    random = ...

class Parameter:
    name: str
    written: bool
    is_list: bool
    keyword_only: bool
    rest: bool
    other_keywords: bool
    has_default: bool

class Operator:
    name: str
    parameters: list[Parameter]
    defaults: list[Any]
    pure: str | None
    is_scatter: bool
    may_alias: bool
    takes_code: bool
    elementwise: bool
    copies_base: bool
    wrapped_names: str

class OperatorTable:
    @staticmethod
    def eager() -> OperatorTable: ...
    @staticmethod
    def generated() -> OperatorTable: ...
    def find(self, name: str, /) -> Operator | None: ...
    def declare(self, schema: str, effect: Effect = ..., out_tagged: bool = ..., shape_only: str = ...) -> None: ...

class Sym:
    def __init__(self, value: int, /) -> None: ...
    @staticmethod
    def unknown() -> Sym: ...
    @staticmethod
    def symbol(name: str, low: int | None, high: int | None) -> Sym: ...
    @staticmethod
    def real_symbol(name: str, /) -> Sym: ...
    @staticmethod
    def real(value: float, /) -> Sym: ...
    @staticmethod
    def call(name: str, arguments: Sequence[Sym | int], /) -> Sym: ...

class Type:
    @staticmethod
    def unknown() -> Type: ...
    @staticmethod
    def none() -> Type: ...
    @staticmethod
    def opaque() -> Type: ...
    @staticmethod
    def tensor(
        dtype: str, device: str, sizes: Sequence[Sym | int], strides: Sequence[Sym | int], offset: Sym | int, /
    ) -> Type: ...
    @staticmethod
    def integer(value: Sym | int, /) -> Type: ...
    @staticmethod
    def boolean(value: Sym | int, /) -> Type: ...
    @staticmethod
    def floating(value: Sym | int, /) -> Type: ...
    @staticmethod
    def sequence(items: Sequence[Type], /) -> Type: ...

def may_overlap(a: Type, b: Type, /) -> bool: ...
def functionalize(
    root: Graph, calls: object, table: OperatorTable, inputs: InputFacts, /
) -> list[tuple[Node, str]]: ...
def reinplace(
    root: Graph,
    calls: object,
    table: OperatorTable,
    inputs: InputFacts,
    policy: Callable[[Node, Node], bool],
    lower_peak: bool,
    /,
) -> list[tuple[Node, str, Node | None, str, str]]:
    """For each kept copy: its node, its cause, the read that forces it, a reason and a remedy."""

def cache_key(
    root: Graph, calls: object, table: OperatorTable, inputs: InputFacts, parts: Mapping[str, str], /
) -> str: ...
