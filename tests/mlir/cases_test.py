"""Runs each case in cases/ through the pass, and has FileCheck judge the remarks and the output.

A case has no copy, allocation or remark that it doesn't check for. These comments say more:
  OPTIONS: ...      the pass's options
  FAILS             the pass must refuse it
  PRINTS: ...       a line that its @main prints
  UNLIKE ONE-SHOT   don't require that it costs no more than with One-Shot, which refuses it or is wrong
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import CLEAN, HOPLITE, ONE_SHOT, PLUGIN, cost_of, opt, output_of, run

TOY = f"--load-dialect-plugin={Path(PLUGIN).with_name('libtoy-dialect.so')}"


def faults_of(case):
    options = " ".join(re.findall(r"// OPTIONS: (.*)", case))
    done = opt(f"{HOPLITE}{{{options}}}" + f",{CLEAN}" * ("analysis-only" not in options), case, TOY)
    if (done.returncode != 0) != ("// FAILS" in case) or done.returncode < 0:
        yield f"status {done.returncode}: {done.stderr}"
        return
    if printed := re.findall(r"// PRINTS: (.*)", case):
        if (got := run(done.stdout)) != printed:
            yield f"it prints {got}"
        return
    with tempfile.NamedTemporaryFile("w") as checks:
        checks.write(case)
        checks.flush()
        banned = [f"--implicit-check-not={each}" for each in ("memref.copy", "memref.alloc(", "remark:")]
        said = "".join(re.findall(r".*: (?:remark|note|error): .*\n", done.stderr))
        judged = subprocess.run(
            ["FileCheck-19", checks.name, *banned], input=said + done.stdout, capture_output=True, text=True
        )
    if judged.returncode != 0:
        yield judged.stderr
    if not options and "// UNLIKE ONE-SHOT" not in case and "// FAILS" not in case:
        ours, theirs = cost_of(done.stdout), cost_of(output_of(opt(f"{ONE_SHOT},{CLEAN}", case, TOY)))
        if ours.copies > theirs.copies or ours.elements > theirs.elements or ours.allocations > theirs.allocations:
            yield f"{ours} is more than One-Shot's {theirs}"


def main():
    cases = [
        (path.name, case)
        for path in sorted(Path(__file__).with_name("cases").glob("*.mlir"))
        for case in path.read_text().split("// -----\n")
    ]
    faults = [f"{name}, {case.strip().splitlines()[0]}\n{fault}" for name, case in cases for fault in faults_of(case)]
    print(*faults, f"{len(cases)} cases, {len(faults)} faults", sep="\n")
    return 1 if faults or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
