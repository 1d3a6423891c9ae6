"""The flags and report fields that release 0.2 added to hoplite-opt: opt_0_2.py PATH_OF_HOPLITE_OPT.

Later releases must pass it unchanged.
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

OPT = sys.argv.pop(1)
SAMPLES = Path(__file__).resolve().parents[1] / "data/release"
GRAPH = SAMPLES / "report_0_2.fx"


def output(*words):
    return subprocess.run([OPT, GRAPH, *words], capture_output=True, text=True, check=True).stdout


def report(*words):
    return json.loads(output(*words, "--report=json"))


def arena(*words):
    return report(*words, "--symbol", "s0", "32")["arena"]


def fields(value, path=""):
    """The path of each field, with its type unless it is null."""
    if isinstance(value, dict):
        return {path}.union(*(fields(item, f"{path}.{name}") for name, item in value.items()))
    if isinstance(value, list):
        return {path}.union(*(fields(item, f"{path}[]") for item in value))
    return {path} if value is None else {path, f"{path}: {type(value).__name__}"}


class Opt(unittest.TestCase):
    def test_a_report_has_all_that_the_stored_one_has(self):
        stored = json.loads((SAMPLES / "report_v1_0_2.json").read_text())
        with tempfile.TemporaryDirectory() as cache:
            now = report("--reinplace", "--verify", "--key", "--cache", cache, "--plan-memory", "--symbol", "s0", "32")
        self.assertEqual(fields(stored) - fields(now), set())
        for name in ("node", "cause", "source"):
            self.assertEqual(now["kept_copies"][0][name], stored["kept_copies"][0][name])

    def test_plan_memory(self):
        plain = arena("--plan-memory")
        self.assertEqual(plain["symbols"], {"s0": 32})
        self.assertEqual({each["node"]: each["size"] for each in plain["buffers"]}, {"y": 512, "mm": 64, "z": 64})
        self.assertEqual({each["cause"] for each in plain["left_out"]}, {"output"})
        self.assertGreaterEqual(plain["bytes"], plain["bound"])
        self.assertLessEqual(arena("--plan-memory=reorder")["bytes"], plain["bytes"])

    def test_what_the_arena_holds(self):
        self.assertIn("x", [each["node"] for each in arena("--plan-memory", "--arena-inputs")["buffers"]])
        self.assertEqual(arena("--plan-memory", "--arena-outputs")["left_out"], [])
        aligned = arena("--plan-memory", "--alignment", "1024")["buffers"]
        self.assertEqual({(each["offset"] % 1024, each["size"]) for each in aligned}, {(0, 1024)})

    def test_pictures_and_analyses(self):
        self.assertTrue(ElementTree.fromstring(output("--plan-memory", "--svg")).tag.endswith("svg"))
        self.assertTrue(output("--reinplace", "--print-analysis", "-o", "/dev/null"))

    def test_lower_peak(self):
        self.assertIn("aten.relu_.", output("--reinplace"))
        for words in (["--no-lower-peak"], ["--set", "reinplace.lower_peak=false"]):
            self.assertIn("aten.relu.", output("--reinplace", *words))


if __name__ == "__main__":
    unittest.main()
