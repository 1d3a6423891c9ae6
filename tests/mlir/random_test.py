"""Bufferizes random programs, runs them, and compares what they print with their Python model."""

import argparse
import sys

from programs import Program, module
from tools import HOPLITE, opt, output_of, run

BATCH = 25


def faults_of(programs: list[Program], passes: str) -> list[str]:
    done = opt(passes, module(programs))
    printed = iter(run(output_of(done)))
    faults = [line for line in done.stderr.splitlines() if "remark" in line]
    for each in programs:
        expected = each.expected()
        if [next(printed) for _ in expected] != expected:
            faults.append(f"seed {each.seed} prints other values than its model")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--options", default="", help="for the pass")
    given = parser.parse_args()
    seeds = range(given.first, given.first + given.count)
    faults = 0
    for start in range(0, len(seeds), BATCH):
        found = faults_of([Program(seed) for seed in seeds[start : start + BATCH]], f"{HOPLITE}{{{given.options}}}")
        print(*found, sep="\n", end="\n" * bool(found), flush=True)
        faults += len(found)
    print(f"{len(seeds)} programs, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
