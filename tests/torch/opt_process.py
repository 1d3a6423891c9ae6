"""Runs hoplite-opt on graph text, for the tests that try thousands of graphs."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

OPT = os.environ.get("HOPLITE_OPT", str(Path(__file__).resolve().parents[2] / "build/bin/hoplite-opt"))
PATIENCE_SECONDS = 60


class Outcome(NamedTuple):
    status: int
    out: str
    errors: str


def opt(text: str, *flags: str) -> Outcome:
    try:
        done = subprocess.run([OPT, *flags], input=text, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        return Outcome(124, "", f"hoplite-opt did not end in {PATIENCE_SECONDS} s")
    return Outcome(done.returncode, done.stdout, done.stderr)
