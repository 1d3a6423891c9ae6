"""The Python package of release 0.2, as installed. Later releases must pass it unchanged."""

import unittest

import hoplite_torch
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

NAMES = {"Backend", "Compilation", "HopliteError", "export", "hoplite_backend", "load"}
NAMES |= {"Copy", "Explanation", "InductorPass", "cache_key", "explain", "functionalize", "reinplace"}


def store(cache, row, at):
    cache[0].index_copy_(0, at, row)
    return cache[0] @ row.T


def inputs():
    return torch.zeros(2, 4096, 32), torch.ones(1, 32), torch.tensor([3])


def calls(module):
    return {node.target for node in module.graph.nodes}


class Package(unittest.TestCase):
    def assert_stores(self, program):
        ours, eager = inputs(), inputs()
        assert_close((program(*ours), ours), (store(*eager), eager))

    def test_names(self):
        self.assertLessEqual(NAMES, set(hoplite_torch.__all__))
        self.assertTrue(issubclass(hoplite_torch.HopliteError, RuntimeError))

    def test_passes(self):
        module = make_fx(store, tracing_mode="fake")(*inputs())
        mutating = hoplite_torch.cache_key(module=module)
        self.assertRegex(mutating, "^[0-9a-f]{32}$")
        self.assertIs(hoplite_torch.functionalize(module=module), module)
        self.assertNotIn(torch.ops.aten.index_copy_.default, calls(module))
        self.assertNotEqual(hoplite_torch.cache_key(module), mutating)
        self.assertIs(hoplite_torch.reinplace(module=module, donated=()), module)
        self.assertIn(torch.ops.aten.index_copy_.default, calls(module))
        self.assertFalse(module.meta["kept_writes"] or module.meta["kept_copies"])
        self.assert_stores(module)

    def test_backend(self):
        seen = []
        self.assert_stores(torch.compile(store, backend="hoplite", options={"post_grad_custom_post_pass": seen.append}))
        self.assertTrue(seen)

    def test_the_pass_alone(self):
        self.assertIsInstance(hoplite_torch.InductorPass(), torch._inductor.custom_graph_pass.CustomGraphPass)
        self.assertTrue(hoplite_torch.InductorPass().uuid())
        self.assertIsNone(hoplite_torch.InductorPass(lambda graph: None).uuid())

    def test_explain(self):
        found = hoplite_torch.explain(model=store, dynamic=False)(*inputs())
        self.assertIsInstance(found, hoplite_torch.Explanation)
        self.assertEqual(found.kept, [])
        self.assertIsInstance(found.removed[0], hoplite_torch.Copy)
        copy = hoplite_torch.Copy(8, "model.py", 3, "x += 1", "why", "how")
        self.assertEqual((copy.bytes, copy.file, copy.line), (8, "model.py", 3))
        self.assertEqual((copy.code, copy.reason, copy.remedy), ("x += 1", "why", "how"))
        listed = hoplite_torch.Explanation([copy], [])
        self.assertEqual((listed.removed, listed.kept), ([copy], []))
        self.assertIn("model.py", str(listed))


if __name__ == "__main__":
    unittest.main()
