"""The MLIR pass of release 0.2: mlir_0_2.py PATH_OF_MLIR_OPT PATH_OF_PLUGIN. Later releases must pass it unchanged."""

import subprocess
import sys
import unittest

MLIR_OPT, PLUGIN = sys.argv.pop(1), sys.argv.pop(1)
# The old tensor is needed beside the new one, so there must be a copy.
NEEDS_BOTH = """
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %new = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %t, %new : tensor<8xf32>, tensor<8xf32>
}
"""
LATE_READER = """
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index, %j: index) -> (tensor<8xf32>, f32) {
  %new = tensor.insert %v into %t[%i] : tensor<8xf32>
  %old = tensor.extract %t[%j] : tensor<8xf32>
  return %new, %old : tensor<8xf32>, f32
}
"""


def bufferize(text, options=""):
    words = [f"--load-pass-plugin={PLUGIN}", f"--pass-pipeline=builtin.module(hoplite-bufferize{{{options}}})"]
    return subprocess.run([MLIR_OPT, *words], input=text, capture_output=True, text=True, check=True)


class Bufferize(unittest.TestCase):
    def test_a_reader_moves_ahead(self):
        done = bufferize(LATE_READER, "report-copies")
        self.assertNotIn("tensor<", done.stdout)
        self.assertNotIn("memref.copy", done.stdout)
        self.assertNotIn("remark", done.stderr)

    def test_report_copies(self):
        self.assertIn("remark", bufferize(NEEDS_BOTH, "report-copies").stderr)
        self.assertNotIn("remark", bufferize(NEEDS_BOTH).stderr)

    def test_analysis_only(self):
        done = bufferize(NEEDS_BOTH, "test-analysis-only print-conflicts")
        self.assertIn("__inplace_operands_attr__", done.stdout)
        self.assertIn("remark", done.stderr)

    def test_function_boundaries(self):
        self.assertIn("tensor<", bufferize(LATE_READER, "bufferize-function-boundaries=false").stdout)
        plain = bufferize(LATE_READER, "function-boundary-type-conversion=identity-layout-map")
        self.assertNotIn("strided", plain.stdout)

    def test_the_other_options_of_one_shot(self):
        for options in (
            "allow-return-allocs-from-loops=false allow-unknown-ops=false",
            "analysis-heuristic=top-down analysis-fuzzer-seed=0 check-parallel-regions=false",
            "copy-before-write",
        ):
            self.assertIn("memref.copy", bufferize(NEEDS_BOTH, options).stdout)
        self.assertIn("alias_set", bufferize(NEEDS_BOTH, "test-analysis-only dump-alias-sets").stdout)


if __name__ == "__main__":
    unittest.main()
