"""examples/torch: exported files, and `torch.compile` through hoplite-opt, against eager PyTorch."""

import copy
import importlib.util
import os
import re
import runpy
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import demo_ops  # noqa: F401  (registers operators)
import torch
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan, while_loop
from torch.testing import assert_close

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "examples/torch"))
from hoplite_torch import Backend, HopliteError, export, load  # noqa: E402
from hoplite_torch.graph_text import constant_digest  # noqa: E402

demo = torch.ops.demo


def opt(*arguments):
    done = subprocess.run([os.environ["HOPLITE_OPT"], *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Case(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        torch._dynamo.reset()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "graph.fx"
        self.done = []
        self.backend = Backend(cache=str(self.folder / "cache"), flags=["--verify"], on_compile=self.done.append)

    def compiled(self, program, **options):
        return torch.compile(program, backend=self.backend, fullgraph=True, **options)

    def agree(self, program, other, *inputs):
        """Deep copies keep offsets and shared memory."""
        mine, theirs = copy.deepcopy(inputs), copy.deepcopy(inputs)
        assert_close(other(*mine), program(*theirs))
        assert_close(mine, theirs)


class Export(Case):
    def round_trip(self, program, *inputs, **options):
        constants = export(program, inputs, self.file, **options)
        run = load(opt(self.file, "--functionalize", "--reinplace", "--verify", "-o", "-"), constants)
        self.agree(program, lambda *flat: run(*flat)[0], *inputs)
        return self.file.read_text(), run

    def test_header_lines(self):
        table = torch.arange(6.0)[2:]

        def program(x, y):
            demo.add_one_(x)
            return y * table

        memory = torch.arange(10.0)
        text, _ = self.round_trip(program, memory[1:5], memory[3:7])
        self.assertEqual(
            text[: text.index("class")].splitlines(),
            [
                "# format: 1",
                "# op: demo::add_one_(Tensor(a!) x) -> ()",
                "# offset: x 1",
                "# offset: y 3",
                "# shared: x y",
                "# offset: self.constant_0 2",
                f"# constant: constant_0 {constant_digest(table)}",
            ],
        )
        self.assertEqual(memory.tolist(), list(range(10)))

    def test_one_tensor_passed_twice(self):
        x = torch.arange(4.0)
        text, _ = self.round_trip(lambda a, b: a.add_(1) * b, x, x)
        self.assertIn("# shared: a b", text)

    def test_dynamic_sizes_hold_for_other_inputs(self):
        def shift(x):
            x[1:] = x[:-1].clone()
            return x.sum(0)

        text, run = self.round_trip(shift, torch.randn(5, 3), dynamic={"x": [0]})
        self.assertRegex(text, r"# range: s\d+ \d inf")
        self.agree(shift, lambda x: run(x)[0], torch.randn(9, 3))

    def test_key_follows_a_constant_in_a_branch(self):
        def key(values):
            export(
                lambda x: torch.cond(x.sum() > 0, lambda x: x * torch.tensor(values), lambda x: -x, (x,)),
                [torch.ones(2)],
                self.file,
            )
            return opt(self.file, "--key").strip()

        keys = [key([1.0, 2.0]), key([1.0, 2.0]), key([1.0, 3.0])]
        self.assertRegex(keys[0], "^[0-9a-f]{32}$")
        self.assertEqual(keys[0], keys[1])
        self.assertNotEqual(keys[0], keys[2])

    def test_digest_is_the_library_s(self):
        """examples/onnx/onnx_test.cpp has the same value from C++."""
        values = torch.arange(3000, dtype=torch.int32)
        self.assertEqual(constant_digest(values), "5470e2cacf67b3e8308986f6ba9ccbca")
        self.assertEqual(constant_digest(values.view(30, 100).t().contiguous().t()), constant_digest(values))

    def test_module_with_its_backward_and_update(self):
        model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4))

        class Step(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.model = copy.deepcopy(model)

            def forward(self, batch):
                loss = self.model(batch["x"]).sin().sum()
                weights = list(self.model.parameters())
                gradients = torch.autograd.grad(loss, weights)
                with torch.no_grad():
                    torch._foreach_add_(weights, gradients, alpha=-0.1)
                return loss

        eager, exported, x = Step(), Step(), torch.randn(5, 3)
        export(exported, [{"x": x}], self.file)
        self.assertIn("batch_x:", self.file.read_text())
        run = load(opt(self.file, "--functionalize", "--reinplace", "--verify", "-o", "-"))
        assert_close(run(*exported.parameters(), *exported.buffers(), x)[0], eager({"x": x}))
        assert_close(exported.state_dict(), eager.state_dict())

    def test_bad_requests_leave_the_file(self):
        self.file.write_text("old")
        x = torch.ones(1, 3)
        with self.assertRaisesRegex(ValueError, "the inputs are: a"):
            export(lambda a: a, [x], self.file, dynamic={"b": [0]})
        with self.assertRaisesRegex(ValueError, "size over 1"):
            export(lambda a: a, [x], self.file, dynamic={"a": [0]})
        with self.assertRaisesRegex(ValueError, "closes over"):
            export(lambda a: a.add_(1) + x, [x[0]], self.file)
        counter = torch.nn.Identity()
        counter.count = torch.nn.Buffer(torch.zeros(()))
        counter.forward = lambda: setattr(counter, "count", counter.count + 1)
        with self.assertRaisesRegex(ValueError, "another tensor to count"):
            export(counter, [], self.file)
        self.assertEqual(self.file.read_text(), "old")

    def test_a_written_constant_changes_only_when_the_graph_runs(self):
        total, steps = torch.zeros(2), torch.zeros(())

        def program(x):
            steps.add_(1)
            return total.add_(x) * steps

        constants = export(program, [torch.ones(2)], self.file)
        self.assertEqual((total.tolist(), steps.item()), ([0, 0], 0))
        run = load(opt(self.file, "--functionalize", "--reinplace", "--verify", "-o", "-"), constants)
        self.assertEqual([run(torch.ones(2))[0].tolist() for _ in range(2)], [[1, 1], [4, 4]])

    def test_quick_start_and_its_page(self):
        script = ROOT / "examples/torch/quick_start.py"
        with (
            mock.patch("sys.argv", ["", str(self.file)]),
            mock.patch.dict(os.environ, HOPLITE_CACHE_DIR=str(self.folder)),
        ):
            runpy.run_path(str(script))
        self.assertIn("index_put_", opt(self.file, "--functionalize", "--reinplace", "--fail-on-copy"))
        snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs/pytorch.md").read_text(), re.S)
        self.assertTrue(snippets)
        for line in "".join(snippets).splitlines():
            self.assertIn(line.strip(), script.read_text())


class Compile(Case):
    def test_f4_slice_of_an_input_at_an_offset(self):
        bump = self.compiled(lambda t: demo.add_one_(t[1:3]))
        for start in (2, 0, 3, 4):
            memory = torch.zeros(10)
            bump(memory[start : start + 6])
            self.assertEqual(memory.nonzero().flatten().tolist(), [start + 1, start + 2])
        self.assertEqual(len(self.done), 3)  # for 2, for 0, and for any offset

    def test_f4_with_gradients(self):
        def program(t, w):
            demo.add_one_(t[1:3])
            return (t * w).sum()

        run = self.compiled(program)
        for start in (2, 0, 3):
            memory, w = torch.zeros(10), torch.ones(6, requires_grad=True)
            run(memory[start : start + 6], w).backward()
            self.assertEqual(memory.nonzero().flatten().tolist(), [start + 1, start + 2])
            self.assertEqual(w.grad.tolist(), [0, 1, 1, 0, 0, 0])

    def test_r23_call_reads_what_it_would_write(self):
        def program(x):
            y = x.clone()
            demo.reverse_out(x, y)
            x.copy_(y)

        x = torch.arange(4.0)
        self.compiled(program)(x)
        self.assertEqual(x.tolist(), [3, 2, 1, 0])

    def test_r24_result_outlives_an_overwrite(self):
        def program(t):
            y = t.clone()
            demo.add_one_(y)
            t.fill_(1)
            return y

        t = torch.arange(3.0)
        self.assertEqual(self.compiled(program)(t).tolist(), [1, 2, 3])
        self.assertEqual(t.tolist(), [1, 1, 1])

    def test_inputs_that_begin_to_share_memory(self):
        def program(x, y):
            old = y.clone()
            x.add_(1)
            return old + y

        run, memory = self.compiled(program), torch.arange(8.0)
        self.agree(program, run, torch.ones(4), torch.ones(4))
        self.agree(program, run, memory[:4], memory[:4])
        self.agree(program, run, memory[:4], memory[2:6])
        array = memory.numpy()
        # assertWarns looks into every loaded module, which makes the lazy ones of transformers import all they can.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertEqual(run(torch.from_numpy(array[:4]), torch.from_numpy(array[2:6])).tolist(), [5, 7, 8, 10])
        self.assertIn("separate storages", " ".join(str(warning.message) for warning in caught))

    def test_dynamic_sizes_compile_once_and_then_hit(self):
        def program(x, n):
            x[:, :n].mul_(2)
            return x.flatten() + n

        for _ in range(2):
            torch._dynamo.reset()
            run = self.compiled(program, dynamic=True)
            for rows, n in ((4, 2), (5, 3), (7, 2)):
                self.agree(program, run, torch.randn(rows, 9), n)
        self.assertEqual([each.report["cache"] for each in self.done], ["miss", "hit"])

    def test_a_float_that_changes(self):
        def program(x, scale):
            return x.mul_(scale) + (1 if scale > 1 else 2)

        run = self.compiled(program)
        for scale in (0.5, 0.75, 2.5):
            self.agree(program, run, torch.randn(3), scale)

    def test_control_flow_writes_in_place(self):
        def program(rows, x):
            def body(i, rows):
                return i + 1, rows.index_put((i.view(1),), x * i)

            _, filled = while_loop(lambda i, rows: i < 3, body, (torch.tensor(0), rows))
            rows.copy_(filled)
            total, partial = scan(lambda total, row: (total + row, total * 2), x, rows)
            doubled = map_rows(lambda row: row * 2, partial)
            return torch.cond(total.sum() > 0, torch.sin, torch.cos, (doubled,))

        self.agree(program, self.compiled(program), torch.zeros(4, 3), torch.randn(3))
        self.assertIn("index_put_", self.done[0].after)

    def test_a_branch_that_writes_its_operand(self):
        def program(x, y):
            return torch.cond(y.sum() > 0, lambda a, b: a.add_(b).sum(), lambda a, b: b.sum(), (x, y))

        with torch.no_grad():
            for sign in (1, -1):
                self.agree(program, self.compiled(program), torch.ones(3), torch.ones(3) * sign)

    def test_grad_mode_is_left_as_the_program_leaves_it(self):
        def program(x):
            torch.set_grad_enabled(False)
            return x + 1

        with torch.enable_grad():
            self.compiled(program)(torch.ones(1))
            self.assertFalse(torch.is_grad_enabled())

    def test_training_steps_with_batch_norm(self):
        nn = torch.nn
        eager = nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(True), nn.Dropout(), nn.Flatten())
        model, batches = copy.deepcopy(eager), torch.randn(2, 3, 2, 5, 5)
        for owner, forward in ((eager, eager), (model, self.compiled(model))):
            torch.manual_seed(1)
            optimizer = torch.optim.SGD(owner.parameters(), lr=0.1, momentum=0.9)
            for batch in batches:
                optimizer.zero_grad()
                forward(batch).square().mean().backward()
                optimizer.step()
        assert_close(model.state_dict(), eager.state_dict())
        self.assertEqual(int(model[1].num_batches_tracked), 2)
        # Autograd saves the new statistics for the backward graph, so those four floats are copied back.
        self.assertEqual({kept["bytes"] for each in self.done for kept in each.report["kept_copies"]}, {16})

    @unittest.skipUnless(importlib.util.find_spec("transformers"), "it needs transformers")
    def test_generation_with_a_static_cache(self):
        from transformers import GPT2Config, GPT2LMHeadModel

        sizes = dict(n_layer=1, n_head=2, n_embd=16, vocab_size=50, n_positions=32)
        config = GPT2Config(**sizes, initializer_range=1.0, bos_token_id=None, eos_token_id=None)
        model, prompt = GPT2LMHeadModel(config).eval(), torch.tensor([[3, 1, 4]])
        settings = dict(max_new_tokens=8, do_sample=False, cache_implementation="static", disable_compile=True)
        expected = model.generate(prompt, **settings)
        model.forward = self.compiled(model.forward)
        self.assertEqual(model.generate(prompt, **settings).tolist(), expected.tolist())
        self.assertGreater(len(set(expected[0, 3:].tolist())), 1)
        self.assertIn("index_copy_", self.done[-1].after)
        self.assertEqual(self.done[-1].report["kept_copies"], [])

    def test_failures_name_their_cause(self):
        with self.assertRaisesRegex(HopliteError, "Set HOPLITE_OPT"):
            Backend(program=str(self.folder / "absent")).optimize("")
        with mock.patch("tempfile.tempdir", str(self.folder)), self.assertRaisesRegex(HopliteError, "no-such-mode"):
            self.compiled(lambda x: x + 1, mode="no-such-mode")(torch.ones(1))


if __name__ == "__main__":
    unittest.main()
