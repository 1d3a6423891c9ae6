"""PyTorch's operators, with the traits that follow from their schemas, their tags and aten_traits.py."""

import fnmatch
import functools
import importlib
import itertools
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import aten_traits as facts
import torch
import twin_evidence
from aten_rules import RULES, WRITERS_WITH_RULES
from twin_evidence import Domain, Layouts

NAMESPACES = """aten prims _c10d_functional _c10d_functional_autograd c10d_functional c10d _dtensor symm_mem fsdp
    inductor profiler""".split()
REGISTERING_MODULES = """torch._inductor.inductor_prims torch.distributed._functional_collectives
    torch.distributed.tensor torch.distributed.fsdp""".split()
IN_PLACE_GUESTS = {f"aten::{name}" for name in facts.IN_PLACE}


def is_written(argument: Any) -> bool:
    return argument.alias_info is not None and bool(argument.alias_info.is_write)


@functools.cache
def _pattern(names: str) -> re.Pattern[str]:
    full = (name if "::" in name else f"aten::{name}" for name in names.split())
    return re.compile("|".join(fnmatch.translate(name) for name in full))


@dataclass(eq=False)
class Operator:
    """`traits` holds the fields of `op_def`: parameter and operator names, flags, enumerators and the rule."""

    name: str
    overload: Any
    traits: dict[str, str | bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.schema = self.overload._schema
        self.base: str = self.schema.name
        self.tags = {tag.name for tag in self.overload.tags}
        self.arguments = list(self.schema.arguments)
        self.written = [each for each in self.arguments if is_written(each)]
        self.outs = [each for each in self.written if each.kwarg_only]
        self.inputs = [each for each in self.arguments if not (each.kwarg_only and is_written(each))]
        self.proven: tuple[Domain, ...] = ()  # of a twin: on each of twin_evidence.DEVICES, and elsewhere

    def among(self, names: str) -> bool:
        """Patterns with an overload are tried on the full name, the others on the base name."""
        plain, dotted = _split_patterns(names)
        full = self.name if "." in self.name else f"{self.name}.default"
        return bool((plain and _pattern(plain).match(self.base)) or (dotted and _pattern(dotted).match(full)))

    def pick(self, table: Mapping[str, str]) -> str:
        """The first key whose names include this operator."""
        return next((key for key, names in table.items() if self.among(names)), "")

    def text(self, trait: str) -> str:
        return str(self.traits.get(trait, ""))

    @property
    def is_view(self) -> bool:
        return not self.written and any(each.alias_info is not None for each in self.arguments)

    @property
    def is_pure(self) -> bool:
        return not (
            self.written or self.is_view or self.traits.keys() & {"also_writes", "aliases", "may_alias", "opaque"}
        )


@functools.cache
def _split_patterns(names: str) -> tuple[str, str]:
    return " ".join(n for n in names.split() if "." not in n), " ".join(n for n in names.split() if "." in n)


def _signature(arguments: list[Any]) -> list[tuple[Any, ...]]:
    """With defaults, since a call that leaves one out must mean the same under the twin's name."""
    return [(str(each.type), each.kwarg_only, each.has_default_value(), each.default_value) for each in arguments]


def _declare_aliases_and_writes(op: Operator) -> None:
    if op.among(facts.OPAQUE):
        op.traits["opaque"] = True
        return
    if not op.written and op.among(facts.HIDDEN_VIEWS):
        op.traits["aliases"] = op.arguments[0].name
    if not op.written and op.among(facts.MAY_ALIAS):
        op.traits["may_alias"] = op.arguments[0].name
    if op.among(facts.MAY_ALIAS_SECOND):
        op.traits["may_alias"] = op.arguments[1].name
    if op.among(facts.WRITES_SELF):
        op.traits["also_writes"] = "self"
    for names, flag in facts.WRITES_STATISTICS.items():
        if op.among(names):
            op.traits |= {"also_writes": "running_mean, running_var", "also_writes_if": flag}
    overwritten = op.written if op.among(facts.OVERWRITES_SELF) else op.outs
    op.traits["overwrites"] = ", ".join(each.name for each in overwritten)
    op.traits["shape_only"] = op.pick(facts.SHAPE_ONLY)


def _effect(op: Operator) -> str:
    if op.among(facts.COLLECTIVES) and not op.among(facts.NOT_COLLECTIVES):
        return "collective"
    if op.among(facts.RANDOM) or ("nondeterministic_seeded" in op.tags and not op.among(facts.NOT_RANDOM)):
        return "random"
    return "assertion" if op.among(facts.ASSERTIONS) else "ordered" if op.among(facts.ORDERED) else ""


def _declare(op: Operator) -> None:
    _declare_aliases_and_writes(op)
    op.traits |= {
        "unkeyed": "assert_msg" if op.among("_assert_scalar _functional_assert_scalar") else "",
        "elementwise": ("pointwise" in op.tags or op.among(facts.ELEMENTWISE)) and not op.among(facts.NOT_ELEMENTWISE),
        "factory": not op.written and op.among(facts.FACTORIES),
        "undefined": not op.written and op.among(facts.UNDEFINED),
        "keeps_layout": op.among("copy.default _foreach_copy.default"),
        "addresses_storage": op.among(facts.ADDRESSES_STORAGE),
        "transforms": op.among(facts.TRANSFORMS),
        "effects": _effect(op),
        "asynchronous": op.among(facts.ASYNCHRONOUS) and not op.among(facts.NOT_COLLECTIVES),
        "waits_for": op.pick(facts.WAITS_FOR),
        "returns_contiguous": op.among(facts.RETURNS_CONTIGUOUS),
        "joins": op.pick(facts.JOINS),
        "role": next((role for name, role in facts.ROLES.items() if op.among(name)), ""),
    }
    op.traits = {key: value for key, value in op.traits.items() if value}


def _in_place_names(op: Operator) -> list[str]:
    space, _, name = op.base.partition("::")
    if name in facts.IN_PLACE:
        return [f"{space}::{facts.IN_PLACE[name]}"]
    if name.startswith("__"):
        return [f"{space}::__i{name[2:]}"]
    stem = op.base.removesuffix("_functional")
    return [f"{stem}_", stem] if stem != op.base else [f"{stem}_"]


def _is_in_place_twin(op: Operator, twin: Operator) -> bool:
    results = [each for each in twin.schema.returns if not is_written(each)] + twin.written
    return (
        bool(twin.written)
        and not (twin.outs or "opaque" in twin.traits or "inplace_view" in twin.tags)
        and _signature(op.arguments) == _signature(twin.arguments)
        and [str(each.type) for each in op.schema.returns] == [str(each.type) for each in results]
    )


def _is_out_twin(op: Operator, twin: Operator) -> bool:
    return (
        bool(twin.outs)
        and twin.written == twin.outs
        and _signature(op.arguments) == _signature(twin.arguments[: len(op.arguments)]) == _signature(twin.inputs)
        and [str(each.type) for each in op.schema.returns] == [str(each.type) for each in twin.outs]
    )


def _inherit(twin: Operator, op: Operator) -> None:
    twin.traits |= {key: op.traits[key] for key in ("elementwise", "effects") if key in op.traits}


def _link_twins(op: Operator, by_base: Mapping[str, list[Operator]]) -> None:
    for twin in (each for name in _in_place_names(op) for each in by_base.get(name, [])):
        if _is_in_place_twin(op, twin):
            op.traits["in_place"] = twin.name
            if op.among(facts.COPIES_BASE) and not op.among("normal_functional"):
                op.traits["copies_base"] = True
            _inherit(twin, op)
            if "overwrites" in twin.traits:
                op.traits["overwrites"] = twin.traits["overwrites"]
    for twin in (each for each in by_base[op.base] if _is_out_twin(op, each)):
        if "dynamic_output_shape" in op.tags and not op.among("index"):
            twin.traits = {"opaque": True}  # it resizes `out` to fit the data
        elif "opaque" not in twin.traits:
            _inherit(twin, op)
            # PyTorch's generated `out` forms compute and then copy, and no program calls them.
            if "generated" not in twin.tags and not op.among(facts.NO_OUT_TWIN):
                op.traits["out"] = twin.name


def _apply_evidence(ops: Mapping[str, Operator]) -> None:
    """A twin that computes something else loses its link, which functionalization would follow at any layout."""
    tables = [twin_evidence.read(device) for device in twin_evidence.DEVICES]
    for op, form in itertools.product(ops.values(), ("in_place", "out")):
        if twin := ops.get(op.text(form)):
            cpu, cuda = (table.get(twin.name, Domain()) for table in tables)
            # The plain store is what every other twin falls back on, so each device must have it.
            twin.proven = (cpu, cuda, cpu if twin.text("role") == "copy_into" else Domain())
            if any(domain.layouts == Layouts.differs for domain in twin.proven):
                twin.proven = ()
                twin.traits.pop("overwrites", None)
                for trait in ("in_place", "overwrites", "copies_base") if form == "in_place" else ("out",):
                    op.traits.pop(trait, None)


def _view_named(base: str, arguments: list[Any], by_base: Mapping[str, list[Operator]]) -> Operator | None:
    wanted = [str(each.type) for each in arguments]
    views = (view for view in by_base.get(base, []) if view.is_view)
    return next((view for view in views if [str(each.type) for each in view.arguments] == wanted), None)


def _link_view(op: Operator, by_base: Mapping[str, list[Operator]]) -> None:
    """Scatters, view copies and operators that restride each stand for a view, and take their rule from it."""
    if op.outs or "opaque" in op.traits or not op.base.startswith("aten::"):
        return
    if "inplace_view" in op.tags:
        trait, form, view = "restrides", "restride", _view_named(op.base[:-1], op.arguments, by_base)
    elif op.base.endswith("_scatter"):
        arguments = [op.arguments[0], *op.arguments[2:]]
        trait, form, view = (
            "scatter_of",
            "scatter_view",
            _view_named(op.base.removesuffix("_scatter"), arguments, by_base),
        )
    elif "view_copy" in op.tags and not op.among("view_copy.default lift_fresh_copy"):
        trait, form, view = "", "view_copy", _view_named(op.base.removesuffix("_copy"), op.arguments, by_base)
    else:
        return
    if view is not None and trait:
        op.traits[trait] = view.name
    if view is not None and "rule" in view.traits:
        op.traits["rule"] = f"{form}<{view.text('rule')}>"


def _own_rule(op: Operator, by_base: Mapping[str, list[Operator]]) -> str:
    if op.outs:
        return ""
    rule = op.pick(RULES)
    if op.written or "opaque" in op.traits:
        return rule if op.among(WRITERS_WITH_RULES) else ""
    if not rule and op.base.startswith("aten::_foreach_") and "elementwise" in op.traits:
        single = by_base.get(op.base.replace("_foreach_", ""), [])
        rule = next((each.pick(RULES) for each in single if each.pick(RULES)), "")
        return f"foreach<{rule}>" if rule else ""
    return rule


def _derive_rules(ops: Mapping[str, Operator]) -> None:
    for op in ops.values():
        for form in ("in_place", "out"):
            twin = ops.get(op.text(form))
            returns_written = twin is not None and len(twin.schema.returns) == len(twin.written)
            if twin is not None and returns_written and "rule" in op.traits and op.name not in IN_PLACE_GUESTS:
                if all(is_written(each) and str(each.type) == "Tensor" for each in twin.schema.returns):
                    twin.traits.setdefault("rule", f"{form}<{op.text('rule')}>")
    for op in ops.values():
        if not op.schema.returns:
            op.traits["rule"] = "nothing"
        elif "opaque" not in op.traits and all(is_written(each) for each in op.schema.returns):
            op.traits.setdefault("rule", "written")


def overload_named(name: str) -> Any:
    space, _, rest = name.partition("::")
    base, _, overload = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, space), base), overload or "default")


def operators(with_evidence: bool = True) -> dict[str, Operator]:
    """By name, in an order that puts a twin's own pure operator before others that borrow it."""
    for module in REGISTERING_MODULES:
        importlib.import_module(module)
    ops: dict[str, Operator] = {}
    by_base: dict[str, list[Operator]] = defaultdict(list)
    names = {*torch._C._dispatch_get_all_op_names(), *(f"aten::{name}" for name in facts.OUTSIDE_DISPATCHER.split())}
    for name in sorted(names, key=lambda name: (name in IN_PLACE_GUESTS, name)):
        if name.partition("::")[0] in NAMESPACES:
            op = ops[name] = Operator(name, overload_named(name))
            by_base[op.base].append(op)
            _declare(op)
    for op in ops.values():
        if op.is_pure and op.schema.returns:
            _link_twins(op, by_base)
    if with_evidence:
        _apply_evidence(ops)
    for op in ops.values():
        if rule := _own_rule(op, by_base):
            op.traits["rule"] = rule
    for op in ops.values():
        _link_view(op, by_base)
    _derive_rules(ops)
    return ops
