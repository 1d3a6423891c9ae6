"""`functionalize`, `reinplace` and `cache_key` on FX graphs, against eager mode."""

import contextlib
import copy
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import demo_ops  # noqa: F401  (registers operators)
import hoplite_torch
import torch
from hoplite_torch import HopliteError, cache_key, functionalize, reinplace
from random_programs import Generator
from torch._higher_order_ops import scan, while_loop
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

aten = torch.ops.aten


@torch.library.custom_op("fx_passes_test::spread", mutates_args=("into", "spare"))
def spread(into: list[torch.Tensor], spare: torch.Tensor | None, by: float = 2.0) -> torch.Tensor:
    for each in into:
        each.add_(by)
    return into[0].sum()


spread.register_fake(lambda into, spare, by=2.0: into[0].new_empty(()))


class History(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.project = torch.nn.Linear(8, 8)
        self.rows = torch.nn.Buffer(torch.zeros(2, 64, 8))

    def forward(self, x, at):
        self.rows[1][at] = self.project(x)
        total = spread([self.rows[0, 2:], x[0]], None)
        x[1:].normal_().zero_().add_(torch.tensor([1.0]))
        kept = torch.cond(total > 0, lambda r: r.index_fill(1, at, 3.0), lambda r: r.clone(), (self.rows * 2,))
        return kept.sum(1)


def history_inputs(count=3):
    return torch.ones(count, 8), torch.arange(count) + 5


def loaded(model):
    sizes = ({0: torch.export.Dim.AUTO},) * 2
    torch.export.save(torch.export.export(model, history_inputs(), dynamic_shapes=sizes), archive := io.BytesIO())
    return torch.export.load(io.BytesIO(archive.getvalue())).module()


def calls(module):
    graphs = (each.graph for each in module.modules() if isinstance(each, torch.fx.GraphModule))
    return [node.target for graph in graphs for node in graph.nodes if node.op == "call_function"]


def writes(module):
    return [target for target in calls(module) if hasattr(target, "_schema") and target._schema.is_mutable]


def copies(module):
    return [
        target
        for target in calls(module)
        if any(word in str(target) for word in ("scatter", "clone", "functionalized"))
    ]


class Passes(unittest.TestCase):
    def setUp(self):
        self.enterContext(torch.no_grad())

    def assert_same(self, module, program, inputs):
        ours, eager = copy.deepcopy(inputs), copy.deepcopy(inputs)
        assert_close((list(module(*ours)), ours), (list(program(*eager)), eager))

    def test_a_loaded_archive_round_trips(self):
        module, model = loaded(History()), History()
        self.assertIs(functionalize(module), module)
        self.assertEqual((writes(module), module.meta["kept_writes"]), ([aten.copy_.default] * 2, {}))
        self.assert_same(module, model, history_inputs(4))
        self.assertEqual((copies(reinplace(module)), module.meta["kept_copies"]), ([], {}))
        self.assert_same(module, model, history_inputs(5))
        assert_close(module.rows, model.rows)
        self.assertTrue(all("val" in node.meta for node in module.graph.nodes if node.op == "call_function"))

    def test_attributes_that_share_memory(self):
        class Tied(History):
            def __init__(self, part):
                super().__init__()
                self.same = torch.nn.Buffer(self.rows[part])

            def forward(self, x, at):
                self.rows[1][at] = x
                return self.same.sum(1)

        self.assert_same(reinplace(functionalize(loaded(Tied(slice(2))))), Tied(slice(2)), history_inputs())
        with self.assertRaisesRegex(HopliteError, "writes the attribute rows, which shares memory with same"):
            functionalize(loaded(Tied(slice(1, 2))))

    def test_random_programs_however_they_were_traced(self):
        for seed in range(int(os.environ.get("PROGRAMS", 45))):
            program, mode = Generator(f"fx_{seed}").generate(), ("real", "fake", "symbolic")[seed % 3]
            with self.subTest(seed=seed):
                module = make_fx(lambda *args, run=program: run(*args), tracing_mode=mode)(*program.arguments())
                self.assertLessEqual(set(writes(functionalize(module))), {aten.copy_.default})
                self.assert_same(module, program, program.arguments())
                self.assert_same(reinplace(module), program, program.arguments())

    def test_a_loop_writes_a_donated_carry_and_a_scan_does_not(self):
        def program(a, b, at):
            body = lambda i, a: (i + 1, a.index_put([at + i], a[:1] + 1))  # noqa: E731
            looped = while_loop(lambda i, a: i < 3, body, (at[0] * 0, a))[1]
            return looped, *scan(lambda h, row: (h.index_put([at], h[:1] + row, True), row * 2), b, b[:3] + 1)

        inputs = torch.randn(8, 4), torch.randn(8, 4), torch.tensor([0])
        module = reinplace(make_fx(program, tracing_mode="fake")(*inputs), donated=[0, 1])
        self.assertEqual(writes(module), [aten.index_put_.default])
        assert_close(list(module(*copy.deepcopy(inputs))), list(program(*inputs)))

    def test_an_unknown_call_fences_only_its_operands(self):
        def program(a, b):
            a[0].add_(1), b[0].add_(1)
            return (a.sin(),)

        module = make_fx(program, tracing_mode="fake")(torch.ones(2, 2), torch.ones(2, 2))
        module.graph.find_nodes(op="call_function", target=aten.sin.default)[0].target = torch.sin
        self.assertEqual(list(functionalize(module).meta["kept_writes"]), ["add_", "sin"])
        self.assert_same(module, program, (torch.ones(2, 2), torch.zeros(2, 2)))

    def test_a_key_follows_meaning(self):
        def key(program, *inputs):
            return cache_key(make_fx(program, tracing_mode="fake")(*inputs))

        def adding(number):
            return lambda a: a + number

        x, other = torch.ones(4, 4), History()
        other.project.bias[0] += 1
        self.assertEqual(key(lambda a: a + 1, x), key(lambda renamed: renamed + 1, x * 2))
        self.assertEqual(cache_key(loaded(History())), cache_key(loaded(History())))
        keys = [key(adding(number), x) for number in (1, 1.0, True, 1j, 2j)]
        keys += [key(lambda a: a + 1, each) for each in (x.T, x.double(), torch.ones(5, 4)[1:])]
        keys += [key(lambda a, b: a + b, x, y) for y in (x[:], x + 1)] + [
            cache_key(loaded(each)) for each in (History(), other)
        ]
        self.assertEqual(len(set(keys)), len(keys))

    def test_refusals_name_the_cause_and_change_nothing(self):
        module = make_fx(lambda a: a.sin().add_(1), tracing_mode="fake")(torch.ones(2))
        module.graph.find_nodes(op="call_function", target=aten.sin.default)[0].target = torch.sin
        before = str(module.graph)
        with self.assertRaisesRegex(HopliteError, "no key.*sin"):
            cache_key(module)
        with self.assertRaisesRegex(HopliteError, "position 3, but the graph has 1 inputs"):
            reinplace(module, donated=[3])
        self.assertEqual(str(module.graph), before)
        with self.assertRaisesRegex(HopliteError, "the input x has no fake value"):
            functionalize(torch.fx.symbolic_trace(lambda x: x + 1))
        with self.assertRaisesRegex(TypeError, r"\.module\(\)"):
            functionalize(torch.export.export(History(), history_inputs()))

    def test_hoplite_opt_says_what_to_do_with_an_archive(self):
        with tempfile.NamedTemporaryFile(suffix=".pt2") as archive:
            torch.export.save(torch.export.export(History(), history_inputs()), archive.name)
            done = subprocess.run([os.environ["HOPLITE_OPT"], archive.name], capture_output=True, text=True)
            advice = "\n".join(line.strip() for line in done.stderr.splitlines() if line.startswith("  "))
            scope = {"torch": torch, "hoplite_torch": hoplite_torch, "FILE": archive.name}
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                exec(advice, {**scope, "example_inputs": history_inputs()})
                written = Path("model.fx").read_text()
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("# format: 1", written)


if __name__ == "__main__":
    unittest.main()
