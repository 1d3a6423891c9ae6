"""check_messages.py COMPILER [FLAG...]: each .cpp file here must fail to build, briefly, with its own message.

A line `// expect: TEXT` gives text that the compiler must print. With -DREPAIRED the same file must build, which
shows that the fault under test is its only one.
"""

import re
import subprocess
import sys
from pathlib import Path

MAX_LINES = 30


def problems(source: Path, command: list[str]) -> list[str]:
    def build(*flags: str) -> subprocess.CompletedProcess[str]:
        line = [*command, "-std=c++20", "-fsyntax-only", *flags, str(source)]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    broken, repaired = build(), build("-DREPAIRED")
    # Excerpts of the source would match anything that it holds.
    lines = [line for line in broken.stderr.splitlines() if not re.match(r" *\d* \|", line)]
    expected = re.findall(r"// expect: (.*)", source.read_text())
    found = [f"no message has {text!r}" for text in expected if not any(text in line for line in lines)]
    if not expected or broken.returncode == 0:
        found.append("it builds, or expects nothing")
    if (errors := sum("error" in line.split(": ") for line in lines)) != 1 or len(lines) > MAX_LINES:
        found.append(f"{errors} errors in {len(lines)} lines")
    if found:
        found.append(broken.stderr)
    if repaired.returncode != 0:
        found.append(f"the repaired file fails too:\n{repaired.stderr}")
    return found


def main() -> int:
    failed = 0
    for source in sorted(Path(__file__).parent.glob("*.cpp")):
        found = problems(source, sys.argv[1:])
        print("FAIL" if found else "ok", source.name, *found, sep="\n  " if found else " ")
        failed += bool(found)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
