"""Tracing runs a program's Python for real. A snapshot undoes what that does to the objects that it can reach."""

import collections
import contextlib
import functools
import inspect
import os
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

_ATOMS = (types.NoneType, int, float, complex, str, bytes, torch.SymInt, torch.SymFloat, torch.SymBool)
_ABSENT = object()

Named = tuple[str, Any]
"""An object, and a way to spell it in a message."""


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _is_users(module: str | None) -> bool:
    """The globals of libraries hold their own caches, which are none of our business."""
    folders = str(getattr(sys.modules.get(module or ""), "__file__", "")).split(os.sep)
    is_installed = "site-packages" in folders or "dist-packages" in folders
    return not (is_installed or _is_standard(module or "") or str(module).partition(".")[0] in ("torch", __package__))


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names_in(inner)


def _attributes(value: Any) -> dict[str, Any]:
    if _is_standard(type(value).__module__) and not isinstance(value, types.SimpleNamespace):
        return {}  # such as a logger or a queue, which other threads use
    slots = [
        name
        for kind in type(value).__mro__
        for name, member in vars(kind).items()
        if isinstance(member, types.MemberDescriptorType) and "__slots__" in vars(kind) and hasattr(value, name)
    ]
    return {**getattr(value, "__dict__", {}), **{name: getattr(value, name) for name in slots}}


def _contents(path: str, value: Any) -> Iterator[Named]:
    """The data that an object holds."""
    if isinstance(value, (dict, types.MappingProxyType)):
        for key, item in list(value.items()):
            yield f"{path}[{repr(key) if isinstance(key, (str, int)) else '...'}]", item
    elif isinstance(value, (list, tuple, set, frozenset, collections.deque)):
        yield from ((f"{path}[{i}]", item) for i, item in enumerate(list(value)))
    if isinstance(value, torch.nn.Module):  # by their short names first
        members = {**value._modules, **value._parameters, **value._buffers}
        yield from ((f"{path}.{name}", member) for name, member in members.items())
    if not isinstance(value, torch.Tensor):
        yield from ((f"{path}.{name}", item) for name, item in _attributes(value).items())


def _variables(function: types.FunctionType) -> dict[str, Any]:
    """Those outside itself that it can read or assign."""
    names = _names_in(function.__code__) if _is_users(function.__globals__.get("__name__")) else ()
    found = {name: function.__globals__.get(name, _ABSENT) for name in names}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            found[name] = cell.cell_contents
    return found


def _members(owner: type | types.ModuleType) -> dict[str, Any]:
    if not _is_users(owner.__module__ if isinstance(owner, type) else owner.__name__):
        return {}
    return {name: item for name, item in vars(owner).items() if not name.startswith("__") or inspect.isfunction(item)}


def _surroundings(path: str, value: Any) -> Iterator[Named]:
    """The data that an object holds, and what its code can reach."""
    if isinstance(value, types.FunctionType):
        yield from _variables(value).items()
        yield f"{path}'s defaults", (value.__defaults__, value.__kwdefaults__)
    elif isinstance(value, (types.MethodType, types.BuiltinMethodType)):
        yield from ((path, value.__self__), (path, getattr(value, "__func__", None)))
    elif isinstance(value, functools.partial):
        yield from ((path, value.func), (f"{path}.args", value.args), (f"{path}.keywords", value.keywords))
    elif isinstance(value, (type, types.ModuleType)):
        yield from ((f"{path}.{name}", item) for name, item in _members(value).items())
    elif isinstance(value, torch.Tensor):
        yield f"{path}.grad", gradient(value)
    else:
        yield from _contents(path, value)
        yield from ((kind.__name__, kind) for kind in type(value).__mro__)


def _reachable(roots: Mapping[str, Any], step: Callable[[str, Any], Iterator[Named]]) -> Iterator[Named]:
    """Depth first, and each object once."""
    seen: dict[int, Any] = {}
    stack = list(reversed(list(roots.items())))
    while stack:
        path, value = stack.pop()
        if not isinstance(value, _ATOMS) and id(value) not in seen:
            seen[id(value)] = value
            yield path, value
            stack += reversed(list(step(path, value)))


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [each for _, each in _reachable({"": value}, _contents) if isinstance(each, torch.Tensor)]


def _named_state(value: Any) -> dict[str, Any]:
    if isinstance(value, types.FunctionType):
        return _variables(value)
    return _members(value) if isinstance(value, (type, types.ModuleType)) else _attributes(value)


def _assign(owner: Any, name: str, value: Any) -> None:
    """Goes round a class's own `__setattr__`, which may refuse the name, or do more."""
    if isinstance(owner, types.FunctionType):
        cells = dict(zip(owner.__code__.co_freevars, owner.__closure__ or (), strict=True))
        if name in cells:
            owner, name = cells[name], "cell_contents"
        else:
            owner = _Namespace(owner.__globals__)
    plain: Any = type if isinstance(owner, type) else object
    if value is _ABSENT:
        plain.__delattr__(owner, name)
    else:
        plain.__setattr__(owner, name, value)


class _Namespace:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.__dict__ = variables


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [each for pair in list(value.items()) for each in pair]
    return list(value) if isinstance(value, (list, set, collections.deque)) else []


class _SavedObject:
    def __init__(self, value: Any) -> None:
        self.value, self.items, self.named = value, _items(value), _named_state(value)

    def restore(self) -> None:
        if [*map(id, _items(self.value))] != [*map(id, self.items)]:
            self.value.clear()
            if isinstance(self.value, dict):
                for key, item in zip(self.items[::2], self.items[1::2], strict=True):
                    self.value[key] = item
            else:
                (self.value.update if isinstance(self.value, set) else self.value.extend)(self.items)
        now = _named_state(self.value)
        for name in self.named | now:
            if (before := self.named.get(name, _ABSENT)) is not now.get(name, _ABSENT):
                _assign(self.value, name, before)


class _SavedTensor:
    """Fake tensors keep its values from changing, but autograd takes its notes on the real one."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self.tensor, self.is_leaf, self.requires_grad = tensor, tensor.is_leaf, tensor.requires_grad
        self.grad, self.hooks = gradient(tensor), set(tensor._backward_hooks or ())
        self.version = None if tensor.is_inference() else tensor._version

    def restore(self) -> None:
        tensor = self.tensor
        if self.is_leaf and not tensor.is_leaf and not tensor._is_view():
            tensor.detach_()
        if tensor.is_leaf and tensor.requires_grad != self.requires_grad:
            tensor.requires_grad = self.requires_grad
        if gradient(tensor) is not self.grad:
            tensor.grad = self.grad
        for added in set(hooks := tensor._backward_hooks or {}) - self.hooks:
            del hooks[added]
        if self.version is not None:
            torch._C._autograd._unsafe_set_version_counter((tensor,), (self.version,))


def gradient(tensor: torch.Tensor) -> torch.Tensor | None:
    return tensor.grad if tensor.is_leaf or tensor.retains_grad else None


class Snapshot:
    """Of attributes, variables, dicts, lists, sets and tensors. Leaving its `with` block puts them back."""

    def __init__(self, roots: Mapping[str, Any]) -> None:
        self.roots = roots
        self.saved: list[_SavedObject | _SavedTensor] = [
            _SavedTensor(value) if isinstance(value, torch.Tensor) else _SavedObject(value)
            for _, value in _reachable(roots, _surroundings)
        ]

    def tensors(self) -> Iterator[Named]:
        """Those that the objects hold now."""
        return (each for each in _reachable(self.roots, _surroundings) if isinstance(each[1], torch.Tensor))

    def __enter__(self) -> "Snapshot":
        return self

    def __exit__(self, *_: object) -> None:
        for each in self.saved:
            each.restore()
