"""Writes include/hoplite/dialects/aten/ from the installed PyTorch's registry, aten_traits.py and twins/."""

import argparse
import json
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

import aten_traits as facts
import torch
from aten_registry import Operator, operators
from twin_evidence import Domain

DIALECTS = Path(__file__).resolve().parents[2] / "include/hoplite/dialects"
# In the order of op_def's fields.
FIELDS = """unkeyed overwrites also_writes also_writes_if shape_only aliases may_alias elementwise factory undefined
    keeps_layout addresses_storage transforms opaque effects copies_base in_place out scatter_of restrides role
    rule proven asynchronous waits_for returns_contiguous joins""".split()
GROUP_SIZE = 25
TITLES = {
    "views": "Every ATen view, and the operators that change a tensor's layout in place.",
    "copies": "Operators that move data: clones, copies, fills, view scatters and joins.",
    "pointwise": "Element-wise arithmetic, comparisons and activations.",
    "indexing": "Reads and writes through index tensors and masks.",
    "foreach": "Operators on lists of tensors, and the fused optimizers.",
    "factories": "Operators that make a tensor without reading one.",
    "reductions": "Reductions, scans and sorts.",
    "networks": "Matrix products, convolution, normalization and attention.",
    "scalars": "Sizes, strides and values as symbolic scalars.",
    "effects": "Assertions, random operators, collectives and effect tokens.",
    "swept": "The domains in which a sweep of PyTorch's kernels found twins to be right.",
    "others": "The operators of ATen, prims and the distributed packages that the other headers here leave out.",
}


def rule_headers() -> dict[str, str]:
    """The header of dialects/rules/ that defines each rule."""
    definition = re.compile(r"^(?:inline )?value_type (\w+)\(shape_call&|^inline constexpr \w+ (\w+) =", re.MULTILINE)
    headers = sorted((DIALECTS / "rules").glob("*.hpp"), key=lambda path: path.name != "scalars.hpp")
    return {a or b: path.name for path in headers for a, b in definition.findall(path.read_text())}


def rule_names(op: Operator) -> list[str]:
    return re.findall(r"[a-z]\w*", op.text("rule"))


def domain_name(domain: Domain) -> str:
    layouts, overlap, sizes = domain.words()
    return "_".join([layouts, "apart" if overlap == "none" else overlap, sizes]).removesuffix("_empty")


def initializers(op: Operator) -> list[str]:
    def spell(name: str) -> str:
        if name == "proven":
            domains = ("unproven" if each == Domain() else f"swept::{domain_name(each)}" for each in op.proven)
            return "{" + ", ".join(domains) + "}"
        if name == "rule":
            return re.sub(r"[a-z]\w*", r"rules::\g<0>", op.text(name))
        if name in ("effects", "role"):
            return f"{name.removesuffix('s')}::{op.text(name)}"
        return json.dumps(op.traits[name])

    return [f".{name} = {spell(name)}" for name in FIELDS if name in op.traits or (name == "proven" and op.proven)]


def opening(title: str, ops: list[Operator], includes: list[str], headers: Mapping[str, str]) -> list[str]:
    rules = {f"hoplite/dialects/rules/{headers[name]}" for op in ops for name in rule_names(op)}
    rules |= {"hoplite/dialects/aten/swept.hpp" for op in ops if op.proven}
    version = ".".join(torch.__version__.split(".")[:2])
    return [
        f"// {title}",
        f"// Written by tests/torch/generate_aten_table.py from PyTorch {version}. Edit aten_traits.py, not this file.",
        "#pragma once",
        "",
        *(["#include <array>", ""] if ops else []),
        *(f"#include <{path}>" for path in sorted(rules | set(includes))),
        "",
        "// clang-format off",
    ]


def type_name(op: Operator) -> str:
    space, _, name = op.base.partition("::")
    words = [
        "prim" if space == "prims" else "op",
        "private" if name.startswith("_") else "",
        name.strip("_"),
        "in_place" if name.endswith("_") else "",
        op.schema.overload_name.strip("_"),
    ]
    return "_".join(word for word in words if word).lower()


def wrapped(items: Iterable[str], first: str) -> list[str]:
    text = ", ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(
        text, 115, initial_indent=first, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False
    )
    return [line.replace("\0", " ") for line in lines]


def declaration(op: Operator) -> list[str]:
    pieces = textwrap.wrap(str(op.schema), 100, drop_whitespace=False, break_on_hyphens=False)
    lines = [f"struct {type_name(op)} {{ static constexpr op_def def{{"]
    lines += [f"    {'         ' if i else '.schema ='} {json.dumps(piece)}" for i, piece in enumerate(pieces)]
    if initializers(op):
        lines[-1] += ","
        lines += wrapped(initializers(op), "    ")
    lines[-1] += "}; };"
    return lines


def family_header(family: str, clusters: list[list[Operator]], headers: Mapping[str, str]) -> list[str]:
    """An operator and its twins stay in one group, so that the compiler checks them against each other."""
    groups: list[list[Operator]] = [[]]
    for cluster in clusters:
        if len(groups[-1]) + len(cluster) > GROUP_SIZE:
            groups.append([])
        groups[-1] += cluster
    ops = [op for group in groups for op in group]
    space = f"detail::aten_{family}"
    lines = opening(TITLES[family], ops, ["hoplite/ops/group.hpp"], headers)
    lines.insert(lines.index("#include <array>") + 1, "#include <span>")
    lines += [f"namespace hoplite::{space} {{", ""]
    for number, group in enumerate(groups):
        lines += [line for op in group for line in declaration(op)]
        lines += wrapped(map(type_name, group), f"inline constexpr auto group_{number} = group<")
        lines[-1] += ">;"
        lines.append("")
    lines += [f"}}  // namespace hoplite::{space}", "", "namespace hoplite::aten {"]
    lines += [f"inline constexpr std::array<std::span<const op_def>, {len(groups)}> {family}{{"]
    lines += wrapped((f"{space}::group_{number}" for number in range(len(groups))), "    ")
    lines[-1] += "};"
    return [*lines, "}  // namespace hoplite::aten", "// clang-format on"]


def others_header(ops: list[Operator], headers: Mapping[str, str]) -> list[str]:
    lines = opening(TITLES["others"], ops, ["hoplite/dialects/detail/op_row.hpp"], headers)
    lines += ["namespace hoplite::detail {", "", f"inline constexpr std::array<op_row, {len(ops)}> other_aten_ops{{{{"]
    lines += ["{" + ", ".join([f".schema = {json.dumps(str(op.schema))}", *initializers(op)]) + "}," for op in ops]
    return [*lines, "}};", "", "}  // namespace hoplite::detail", "// clang-format on"]


def swept_header(ops: Iterable[Operator]) -> list[str]:
    lines = [*opening(TITLES["swept"], [], ["hoplite/ops/twin_proof.hpp"], {}), "namespace hoplite::detail::swept {"]
    for domain in sorted({domain for op in ops for domain in op.proven} - {Domain()}):
        fields = f"written_layouts::{domain.layouts.name}, operand_overlap::{domain.overlap.name}"
        lines.append(
            f"inline constexpr twin_domain {domain_name(domain)}{{{fields}, {json.dumps(domain.takes_empty)}}};"
        )
    return [*lines, "}  // namespace hoplite::detail::swept", "// clang-format on"]


def generate() -> dict[str, list[str]]:
    ops, headers = operators(), rule_headers()
    if unknown := {name for op in ops.values() for name in rule_names(op)} - headers.keys():
        sys.exit(f"no header in dialects/rules/ defines {', '.join(sorted(unknown))}")
    left = dict(ops)
    files = {}
    for family, names in facts.FAMILIES.items():
        clusters = []
        for op in ops.values():
            is_aten_view = family == "views" and op.is_view and op.base.startswith("aten::")
            if op.name in left and (is_aten_view or (op.among(names) and not op.outs)):
                members = (op.name, op.text("in_place"), op.text("out"))
                clusters.append([left.pop(name) for name in members if name in left])
        files[family] = family_header(family, clusters, headers)
    return {**files, "others": others_header(list(left.values()), headers), "swept": swept_header(ops.values())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a header is out of date")
    check = parser.parse_args().check
    texts = {DIALECTS / f"aten/{name}.hpp": "\n".join(lines) + "\n" for name, lines in generate().items()}
    stale = [path for path, text in texts.items() if not path.exists() or path.read_text() != text]
    for path in stale:
        print(f"{path.name} is out of date" if check else f"writing {path.name}")
        if not check:
            path.write_text(texts[path])
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
