"""Edits of graph text, a line at a time: to make a pure graph harder, and to cut a failing one down."""

import random
import re
from collections.abc import Callable, Iterator

from odd_bodies import tuple_of

STATEMENT = re.compile(r' +(\w+)(?:: "(.*?)")? = ')
TOP_HEAD, TOP_RETURN = "    def forward", "        return"

Lines = list[str]
Known = dict[str, str]
"""The types of the values that a line may use, by name, in order."""


def lines_of(text: str) -> Lines:
    return [re.sub(r";  .*", "", line) for line in text.splitlines() if line.strip()]


def text_of(lines: Lines) -> str:
    return "\n".join(lines) + "\n"


def known_at_each(lines: Lines) -> Iterator[Known]:
    known: Known = {}
    for line in lines:
        if "def forward" in line:
            known = dict(re.findall(r'(\w+): "(.*?)"', line))
        yield known
        if (statement := STATEMENT.match(line)) and statement[2]:
            known = known | {statement[1]: statement[2]}


def use_of(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.']){name}\b(?! =|[.:])")


def rewired(text: str, dice: random.Random) -> str:
    """Has a few reads take another value of their type. A traced graph seldom reads an old version of a buffer."""
    lines = lines_of(text)
    # Their annotations no longer hold.
    relaid = re.findall(r"aten\.(?:t|unsqueeze|squeeze|transpose|as_strided|resize|set)_\.\w+\((\w+)", text)
    sites = [
        (i, old, new)
        for i, (line, known) in enumerate(zip(lines, known_at_each(lines), strict=True))
        if STATEMENT.match(line) or line.lstrip().startswith("return")
        # An annotation doesn't show the offset, so another value of the type may give another answer.
        if "sym_storage_offset.default" not in line
        for old in dict.fromkeys(re.findall(r"\w+", line))
        if old in known and not known[old].startswith(("i64", "Sym")) and f"copy_.default({old}" not in line
        for new in known
        if new != old and known[new] == known[old] and new not in relaid
    ]
    for i, old, new in dice.sample(sites, min(len(sites), dice.randint(1, 4))):
        lines[i] = use_of(old).sub(new, lines[i], count=1)
    return text_of(lines)


def without_unused_subgraphs(lines: Lines) -> Lines:
    for i, line in enumerate(lines):
        if (head := re.match(r"( +)class (\w+)", line)) and not re.search(rf"self\.{head[2]}\b", text_of(lines)):
            end = next((j for j in range(i + 1, len(lines)) if not lines[j].startswith(head[1] + " ")), len(lines))
            return without_unused_subgraphs(lines[:i] + lines[end:])
    return lines


def simplifications(lines: Lines, i: int) -> Iterator[Lines]:
    line, before, after, known = lines[i], lines[:i], lines[i + 1 :], list(known_at_each(lines))[i]
    end = next((j + 1 for j, each in enumerate(after) if each.lstrip().startswith("return")), 0)
    rest_of_body = text_of(after[:end])
    if line.startswith("#") and not line.startswith("# range"):
        yield before + after
    elif line.startswith(TOP_RETURN):
        outputs = re.findall(r"\w+", line)[1:]
        choices = [outputs[:k] + outputs[k + 1 :] for k in range(len(outputs))]
        if len(outputs) == 1 and outputs[0] in known:
            choices += [[name] for name in list(known)[: list(known).index(outputs[0])][:-7:-1]]
        yield from ([*before, f"{TOP_RETURN} {tuple_of(choice)}", *after] for choice in choices)
    elif line.startswith(TOP_HEAD):
        for name, annotation in known.items():
            if not annotation.startswith("Sym") and not re.search(rf"\b{name}\b", text_of(before) + rest_of_body):
                yield [*before, line.replace(f', {name}: "{annotation}"', ""), *after]
    elif statement := STATEMENT.match(line):
        name, annotation = statement.groups()
        if not use_of(name).search(rest_of_body):
            yield before + after
            return
        for other in [other for other in known if known[other] == annotation][:3]:
            yield before + use_of(name).sub(other, rest_of_body).splitlines() + after[end:]
        if annotation and annotation.startswith(("f32", "f64", "c64", "i32")) and line[8] != " ":
            as_input = f', {name}: "{annotation}"):'
            yield [each.replace("):", as_input) if each.startswith(TOP_HEAD) else each for each in before] + after


def shrunk(text: str, still_fails: Callable[[str], bool]) -> str:
    lines, previous = lines_of(text), None
    while lines != previous:
        previous = lines
        for i in reversed(range(len(lines))):
            simpler = map(without_unused_subgraphs, simplifications(lines, i) if i < len(lines) else [])
            lines = next((each for each in simpler if still_fails(text_of(each))), lines)
    return text_of(lines)
