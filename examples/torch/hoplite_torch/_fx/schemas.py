"""Between a call as FX spells it and hoplite's form: one argument for each parameter, in the schema's order."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._native import BaseView, Operator, ViewForm

Spelled = tuple[tuple[Any, ...], dict[str, Any]]

_FIELDS = {
    ViewForm.fresh: ("size", "stride", "dtype", "device"),
    ViewForm.as_strided: ("size", "stride", "storage_offset"),
    ViewForm.slice: ("slice_dim", "slice_start", "slice_end"),
}


class Misfit(Exception):
    """A call's arguments don't match its operator's parameters."""


def _is_default(given: Any, default: Any) -> bool:
    if isinstance(given, (list, tuple)) and isinstance(default, (list, tuple)):
        return len(given) == len(default) and all(map(_is_default, given, default))
    return type(given) is type(default) and given == default


def bind(op: Operator, defaults: Sequence[Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
    positional, named, bound = list(reversed(args)), dict(kwargs), list[Any]()
    for parameter, default in zip(op.parameters, defaults, strict=True):
        if parameter.rest:
            bound.append(positional[::-1])
            positional = []
        elif parameter.other_keywords:
            bound.append(named)
            named = {}
        elif positional and not parameter.keyword_only:
            bound.append(positional.pop())
        elif parameter.name in named or parameter.has_default:
            bound.append(named.pop(parameter.name, default))
        else:
            raise Misfit
    if positional or named:
        raise Misfit
    return bound


def spell(op: Operator, defaults: Sequence[Any], bound: Sequence[Any]) -> Spelled:
    """As PyTorch's tracer does, on which Inductor's lowerings count: by position, and without trailing defaults."""
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    needed, is_past_rest = 0, False
    for parameter, default, given in zip(op.parameters, defaults, bound, strict=False):
        is_omitted = parameter.has_default and _is_default(given, default)
        if parameter.rest:
            args += given
            needed, is_past_rest = len(args), True
        elif parameter.other_keywords:
            kwargs.update(given or {})
        elif not parameter.keyword_only and not is_past_rest:
            args.append(given)
            needed = needed if is_omitted and not op.takes_code else len(args)
        elif not is_omitted:
            kwargs[parameter.name] = given
    return tuple(args[:needed]), kwargs


def _wrapped_names(op: Operator) -> Iterator[tuple[str, int | None]]:
    """A functional wrapper's keyword for each parameter, and the first number if each of its items has one."""
    declared = op.wrapped_names.replace(",", " ").split()
    for position, parameter in enumerate(op.parameters):
        if position < len(declared):
            yield declared[position].removesuffix("#"), 0 if declared[position].endswith("#") else None
        elif op.takes_code and not declared and not parameter.keyword_only:
            yield ("arg", position) if parameter.rest else (f"arg{position}", None)
        else:
            yield parameter.name, None


def _take(name: str, named: dict[str, Any]) -> Any:
    """Raises KeyError if the wrapper gives nothing under that name, plain or as a view of a base."""
    if name in named:
        return named.pop(name)
    if f"_{name}_length" in named:
        length = named.pop(f"_{name}_length")
        return None if length is None else [_take(f"{name}_{i}", named) for i in range(length)]
    base = 0 if f"_{name}_dtype" in named else named.pop(f"_{name}_base_index")
    if base is None:
        return None
    for form, fields in _FIELDS.items():
        if all(f"_{name}_{field}" in named for field in fields):
            given = [named.pop(f"_{name}_{field}") for field in fields]
            return BaseView(form, base, [list(each) if isinstance(each, tuple) else each for each in given])
    return BaseView(ViewForm.alias if named.pop(f"_{name}_alias", False) else ViewForm.base, base, [])


def bind_wrapped(op: Operator, defaults: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
    named, bound = dict(kwargs), list[Any]()
    for parameter, default, (name, first) in zip(op.parameters, defaults, _wrapped_names(op), strict=True):
        items: list[Any] = []
        try:
            for number in itertools.count(first) if first is not None else ():
                items.append(_take(f"{name}{number}", named))
            bound.append({} if parameter.other_keywords else _take(name, named))
        except KeyError:
            if first is None and not parameter.has_default:
                raise Misfit from None
            bound.append(default if first is None else items)
    if named:
        raise Misfit
    return bound


def _put(name: str, given: Any, is_encoded: bool, named: dict[str, Any]) -> None:
    if isinstance(given, BaseView):
        if given.form != ViewForm.fresh:
            named[f"_{name}_base_index"] = given.base
        if given.form == ViewForm.alias:
            named[f"_{name}_alias"] = True
        fields = zip(_FIELDS.get(given.form, ()), given.fields, strict=True)
        named.update((f"_{name}_{field}", value) for field, value in fields)
    elif isinstance(given, (list, tuple)) and (is_encoded or any(isinstance(item, BaseView) for item in given)):
        named[f"_{name}_length"] = len(given)
        for number, item in enumerate(given):
            _put(f"{name}_{number}", item, True, named)
    else:
        named[f"_{name}_base_index" if is_encoded and given is None else name] = given


def spell_wrapped(op: Operator, bound: Sequence[Any], has_bases: bool) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for parameter, given, (name, first) in zip(op.parameters, bound, _wrapped_names(op), strict=False):
        is_encoded = has_bases and parameter.written
        if first is not None:
            for number, item in enumerate(given, first):
                _put(f"{name}{number}", item, False, named)
        elif parameter.other_keywords:
            named.update(given or {})
        elif is_encoded and parameter.is_list and given is None:
            named[f"_{name}_length"] = None
        elif not (op.takes_code and parameter.keyword_only):
            _put(name, given, is_encoded, named)
    return named
