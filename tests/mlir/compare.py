"""Sets the plugin beside One-Shot Bufferize: the times on long chains, and the copies in MLIR's own tests."""

import argparse
import re
import resource
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from programs import Program, module
from tools import CLEAN, HOPLITE, ONE_SHOT, Cost, cost_of, opt, output_of, run

ROW, SQUARE, LONG = "tensor<8xf32>", "tensor<8x8xf32>", "tensor<?xf32>"
COMMON = f"%m: {SQUARE}, %x: {ROW}, %v0: f32, %o0: index, %c1: index"


def chain(count: int, kind: str, step: str) -> str:
    """In `step`, #i is its number and #j the next."""
    body = "\n".join(step.replace("#i", str(i)).replace("#j", str(i + 1)) for i in range(count))
    return f"func.func @f(%t0: {kind}, {COMMON}) -> {kind} {{\n{body}\nreturn %t{count} : {kind}\n}}"


def matvec(vector: str, into: str) -> str:
    return f"linalg.matvec ins(%m, {vector} : {SQUARE}, {ROW}) outs({into} : {ROW}) -> {ROW}"


def inserts(count: int) -> str:
    whole = f"tensor<8x{count}xf32>"
    return chain(count, whole, f"%t#j = tensor.insert_slice %x into %t#i[0, #i] [8, 1] [1, 1] : {ROW} into {whole}")


def tiles(count: int) -> str:
    whole, at = f"tensor<{count}x8xf32>", "%t#i[#i, 0] [1, 8] [1, 1]"
    cut = f"%a#i = tensor.extract_slice {at} : {whole} to {ROW}\n%b#i = {matvec('%x', '%a#i')}\n"
    return chain(count, whole, cut + f"%t#j = tensor.insert_slice %b#i into {at} : {ROW} into {whole}")


def accumulations(count: int) -> str:
    return chain(count, ROW, f"%t#j = {matvec('%x', '%t#i')}")


def layers(count: int) -> str:
    zeros = f"%e#i = tensor.empty() : {ROW}\n%f#i = linalg.fill ins(%v0 : f32) outs(%e#i : {ROW}) -> {ROW}\n"
    return chain(count, ROW, zeros + f"%t#j = {matvec('%t#i', '%f#i')}")


def loops(count: int) -> str:
    body = f"%y = tensor.insert %v0 into %s[%i] : {ROW}\nscf.yield %y : {ROW}"
    return chain(count, ROW, f"%t#j = scf.for %i = %c1 to %o0 step %c1 iter_args(%s = %t#i) -> {ROW} {{\n{body}\n}}")


def shifts(count: int) -> str:
    step = f"%t#j = tensor.insert %v#i into %t#i[%o#i] : {LONG}\n%one#i = arith.constant 1 : index\n"
    return chain(
        count, LONG, step + f"%o#j = arith.addi %o#i, %one#i : index\n%v#j = tensor.extract %t0[%o#j] : {LONG}"
    )


def carries(count: int) -> str:
    def each(form: str, glue: str = ", ") -> str:
        return glue.join(form.replace("#i", str(i)) for i in range(count))

    body = each(f"%y#i = tensor.insert %v0 into %s#i[%i] : {ROW}", "\n") + f"\nscf.yield {each('%y#i')} : {each(ROW)}"
    loop = f"scf.for %i = %c1 to %o0 step %c1 iter_args({each('%s#i = %t#i')}) -> ({each(ROW)}) {{\n{body}\n}}"
    head = f"func.func @f({each('%t#i: ' + ROW)}, {COMMON}) -> ({each(ROW)})"
    return f"{head} {{\n{each('%r#i')} = {loop}\nreturn {each('%r#i')} : {each(ROW)}\n}}"


# A shape, the size at which One-Shot is timed too, and the largest.
CHAINS: list[tuple[Callable[[int], str], int, int]] = [
    (inserts, 128, 16384),
    (tiles, 128, 16384),
    (accumulations, 512, 16384),
    (layers, 4096, 16384),
    (loops, 256, 16384),
    (shifts, 128, 16384),
    (carries, 1024, 4096),
]


def seconds(passes: str, text: str) -> float:
    """The least CPU time of mlir-opt in three runs, or of one long run."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        output_of(opt(passes, text))
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
    return min(times)


def time_chains() -> None:
    print("| Chain | Size | One-Shot | hoplite | A quarter of the largest | The largest |")
    for make, both, most in CHAINS:
        times = [seconds(ONE_SHOT, make(both)), *(seconds(HOPLITE, make(size)) for size in (both, most // 4, most))]
        print(f"| {make.__name__} | {both} |", *(f"{each:.2f} s |" for each in times), flush=True)


def count_random(count: int) -> None:
    """Counts the elements that are copied when the programs run. With One-Shot, some that have calls crash."""
    totals: Counter[str] = Counter()
    for program in map(Program, range(count)):
        copied = []
        for name, passes in ("One-Shot", ONE_SHOT), ("hoplite", HOPLITE):
            try:
                buffers = output_of(opt(f"{passes},{CLEAN}", module([program])))
                printed = run(re.sub(r"memref\.copy .*", announced, buffers))
            except RuntimeError:
                totals[f"{name} crashes"] += 1
                continue
            totals[f"{name} is wrong"] += [each for each in printed if "copies" not in each] != program.expected()
            copied.append(sum(int(each.split()[1]) for each in printed if "copies" in each))
        if len(copied) == 2:
            totals.update(
                {"One-Shot copies": copied[0], "hoplite copies": copied[1], "more": int(copied[1] > copied[0])}
            )
    print(dict(totals))


def announced(copy: re.Match[str]) -> str:
    return f'vector.print str "copies {cost_of(copy[0]).elements}\\n"\n{copy[0]}'


def costs_by_function(passes: str, text: str) -> tuple[dict[str, Cost], str]:
    done = opt(f"{passes},{CLEAN}", text)
    functions = re.findall(r"func\.func (?:private )?(@\w+)(.*?)(?=func\.func|\Z)", done.stdout, re.S)
    return {name: cost_of(body) for name, body in functions}, done.stderr


def count_upstream(tests: Path) -> None:
    totals: Counter[str] = Counter()
    for path in sorted(tests.glob("Dialect/**/one-shot-*bufferize*.mlir")):
        for text in re.split(r"^// -----.*$", path.read_text(), flags=re.M):
            (theirs, _), (ours, said) = costs_by_function(ONE_SHOT, text), costs_by_function(HOPLITE, text)
            for name, cost in theirs.items():
                totals.update({"functions": 1, "One-Shot's copies": cost.copies, "hoplite's": ours[name].copies})
                totals.update(
                    {"fewer": int(ours[name].copies < cost.copies), "more": int(ours[name].copies > cost.copies)}
                )
            totals.update(re.findall(r"remark: (fallback.*)", said) if theirs else [])
    print(*(f"{count:5} {what}" for what, count in totals.items()), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", type=Path, help="count the copies in this mlir/test folder of LLVM 19")
    parser.add_argument("--random", type=int, help="count the elements that so many random programs copy")
    given = parser.parse_args()
    if given.upstream:
        count_upstream(given.upstream)
    elif given.random:
        count_random(given.random)
    else:
        time_chains()
