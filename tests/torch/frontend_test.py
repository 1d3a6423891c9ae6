"""examples/torch: exported files, and `torch.compile` through hoplite-opt, against eager PyTorch."""

import contextlib
import copy
import importlib.util
import os
import re
import runpy
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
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


def small_gpt2():
    from transformers import GPT2Config, GPT2LMHeadModel

    sizes = dict(n_layer=1, n_head=2, n_embd=16, vocab_size=50, n_positions=32)
    return GPT2LMHeadModel(GPT2Config(**sizes, initializer_range=1.0, bos_token_id=None, eos_token_id=None)).eval()


def idle_loop(i, x):
    return while_loop(lambda i, x: i < 0, lambda i, x: (i + 1, x * 2), (i, x))[1].add_(1)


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

    def test_a_note_gives_the_line_of_the_exported_program(self):
        def step(x):
            old = x.clone()
            return old * torch.nn.functional.relu(x, inplace=True)

        export(step, (torch.randn(4),), self.file)
        line = step.__code__.co_firstlineno + 1
        report = opt(self.file, "--functionalize", "--reinplace", "--report", "-o", os.devnull)
        self.assertIn(f"frontend_test.py:{line} in step, code: old = x.clone()", report)
        self.assertIn(f"frontend_test.py:{line + 1} in step", self.file.read_text())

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
        """tests/examples/onnx_test.cpp has the same value from C++."""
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

    def test_load_runs_what_export_and_functionalize_write(self):
        def program(x):
            return torch.rrelu(x.normal_(), training=True)

        export(program, [torch.zeros(4)], self.file)
        torch.manual_seed(1)
        expected = program(torch.zeros(4))
        for text in (self.file.read_text(), opt(self.file, "--functionalize"), opt(self.file, "--functionalize=v1")):
            torch.manual_seed(1)
            assert_close(load(text)(torch.zeros(4))[0], expected)

    def test_load_runs_a_wrapper_around_views_and_around_a_branch(self):
        def views(x, y):
            demo.reverse_out(x[1:3], x[3:])
            demo.bump_all_([x[0], y])
            return x + 1

        def branch(x, y):
            return torch.cond(y.sum() > 0, lambda a, b: a.add_(b).sum(), lambda a, b: b.sum(), (x, y))

        for program in (views, branch):
            with self.subTest(program.__name__), torch.no_grad():
                export(program, inputs := [torch.arange(5.0), torch.ones(5)], self.file)
                run = load(opt(self.file, "--functionalize"))
                self.agree(program, lambda *flat, run=run: run(*flat)[0], *inputs)

    def test_a_loop_without_a_trip_gives_copies(self):
        export(idle_loop, [torch.tensor(0), x := torch.zeros(3)], self.file)
        load(self.file.read_text())(torch.tensor(0), x)
        self.assertEqual(x.tolist(), [0, 0, 0])

    def test_what_a_trace_would_miss_is_refused(self):
        outside, x = torch.zeros(2, 3), torch.zeros(2, requires_grad=True)
        x.grad, random_state = torch.ones(2), torch.get_rng_state()
        first = outside[0, 0]
        programs = {
            r"\.data": lambda x: setattr(x * 1, "data", x + 5),
            r"\.data: use": lambda x: setattr(outside, "data", torch.ones(2)),
            "NumPy": lambda x: outside.numpy().fill(1),
            r"x\.grad": lambda x: x if x.grad is None else x - x.grad,
            "t_.default on a tensor that it closes over": lambda x: outside.t_().size(0) * x,
            "as item": lambda x: x + outside.add_(1).sum() * first.item(),
            "reads its values": lambda x: x + outside.tolist()[0][0] + outside[1].add_(1).sum(),
            "default dtype": lambda x: torch.set_default_dtype(torch.float64),
            "seeds": lambda x: (torch.manual_seed(5), x + torch.randn(2))[1],
        }
        for cause, program in programs.items():
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause):
                export(program, [x], self.file)
        assert_close((outside, torch.get_rng_state()), (torch.zeros(2, 3), random_state))
        self.assertFalse(self.file.exists())

    def test_python_may_read_a_constant_that_is_not_written(self):
        scale = torch.tensor(3.0)
        self.round_trip(lambda x: x.add_(scale.item()) * scale.tolist(), torch.ones(2))

    def test_a_default_dtype_gets_a_header_line(self):
        self.addCleanup(torch.set_default_dtype, torch.float32)
        torch.set_default_dtype(torch.float64)
        text, _ = self.round_trip(lambda i: i / 3, torch.arange(3))
        self.assertIn("# default-dtype: f64", text)

    def test_a_first_optimizer_step_is_refused_and_leaves_no_trace(self):
        model = torch.nn.Linear(4, 4)
        optimizer = torch.optim.SGD(model.parameters(), momentum=0.9)
        pending = model(torch.ones(4, requires_grad=True)).sum()

        def step(x):
            optimizer.zero_grad()
            model(x).sum().backward()
            optimizer.step()

        with self.assertRaisesRegex(ValueError, r"optimizer.state.*momentum_buffer.* for its next call"):
            export(step, [torch.ones(2, 4)], self.file)
        self.assertEqual((model.weight.grad, len(optimizer.state)), (None, 0))
        optimizer = torch.optim.AdamW(model.parameters())
        with self.assertRaisesRegex(ValueError, "for its next call"):
            export(step, [torch.ones(2, 4)], self.file)
        self.assertEqual((model.weight.grad, len(optimizer.state)), (None, 0))
        pending.backward()  # fails if the weight counts as written

    def test_state_that_the_next_call_reads_is_refused(self):
        cell = torch.nn.Identity()
        cell.h = h = torch.zeros(2)
        cell.forward = lambda x: setattr(cell, "h", cell.h + x)
        with self.assertRaisesRegex(ValueError, r"self\.h for its next call"):
            export(cell, [torch.ones(2)], self.file)
        self.assertIs(cell.h, h)
        with self.assertRaisesRegex(ValueError, r"x\.grad for its next call"):
            export(lambda x: x.sin().sum().backward(), [torch.ones(2, requires_grad=True)], self.file)

    def test_other_stores_are_undone_with_a_warning(self):
        class Slotted:
            __slots__ = ("kept",)

        log, table, slotted, calls, total = [], {"a": 1}, Slotted(), 0, torch.zeros(2)

        class Noting(torch.nn.Linear):
            def forward(self, x):
                global noted
                nonlocal calls
                calls += 1
                self.last = slotted.kept = table["b"] = noted = y = super().forward(x)
                log.append(y)
                total.add_(y)
                return y

        model = Noting(2, 2)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            constants = export(model, [x := torch.ones(2)], self.file)
        self.assertIn("leaves out the store of a tensor in self.last", str(caught[-1].message))
        self.assertEqual((log, table, calls, total.grad_fn), ([], {"a": 1}, 0, None))
        self.assertFalse(hasattr(model, "last") or hasattr(slotted, "kept") or "noted" in globals())
        assert_close(load(self.file.read_text(), constants)(*model.parameters(), x)[0], model(x))

    def test_an_rnn_works_after_its_export(self):
        model, x = torch.nn.GRU(2, 3), torch.randn(4, 1, 2)
        weights = list(model._flat_weights)
        export(model, [x], self.file)
        self.assertEqual([*map(id, model._flat_weights)], [*map(id, weights)])
        assert_close(load(self.file.read_text())(*model.parameters(), x), model(x))

    @unittest.skipUnless(importlib.util.find_spec("transformers"), "it needs transformers")
    def test_a_result_that_holds_a_kv_cache(self):
        model, prompt = small_gpt2(), torch.tensor([[3, 1, 4]])
        constants = export(model, [prompt], self.file)
        run = load(opt(self.file, "--functionalize", "--reinplace", "--verify", "-o", "-"), constants)
        result = model(prompt)
        layer = result.past_key_values.layers[0]
        assert_close(run(*model.parameters(), *model.buffers(), prompt), (result.logits, layer.keys, layer.values))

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
            self.assertIn(line.strip(), script.read_text() + (script.parent / "demo/faster.py").read_text())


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
        model, prompt = small_gpt2(), torch.tensor([[3, 1, 4]])
        settings = dict(max_new_tokens=8, do_sample=False, cache_implementation="static", disable_compile=True)
        expected = model.generate(prompt, **settings)
        model.forward = self.compiled(model.forward)
        self.assertEqual(model.generate(prompt, **settings).tolist(), expected.tolist())
        self.assertGreater(len(set(expected[0, 3:].tolist())), 1)
        self.assertIn("index_copy_", self.done[-1].after)
        self.assertEqual(self.done[-1].report["kept_copies"], [])

    @torch.no_grad()
    def test_write_after_a_loop_without_a_trip(self):
        self.agree(idle_loop, self.compiled(idle_loop), torch.tensor(0), torch.zeros(3))

    def test_write_after_an_idle_dropout(self):
        def program(x):
            h = x * 2
            return torch.nn.functional.dropout(h, 0.1, training=False).relu_() + h

        for requires_grad in (False, True):
            self.agree(program, self.compiled(program), torch.tensor([-1.0, 1.0], requires_grad=requires_grad))

    @torch.no_grad()
    def test_store_into_a_transposed_batch_norm(self):
        norm = torch.nn.BatchNorm1d(3).eval()

        def program(x, token):
            y = norm(x.transpose(1, 2)).transpose(1, 2)
            y[:, 0] = token
            return y

        self.agree(program, self.compiled(program), torch.randn(2, 5, 3), torch.ones(2, 3))

    def test_an_unused_call_with_a_side_effect_runs(self):
        calls = []

        @torch.library.custom_op("frontend::log", mutates_args=())
        def log(x: torch.Tensor) -> torch.Tensor:
            calls.append(1)
            return x.clone()

        log.register_fake(torch.empty_like)
        op = torch.fx.node.has_side_effect(torch.ops.frontend.log.default)
        self.compiled(lambda x: (op(x), x + 1)[1])(torch.ones(2))
        self.assertEqual(calls, [1])

    def test_the_backward_half_runs_without_autocast(self):
        def program(x, w):
            with torch.autocast("cpu", enabled=False):
                y = x @ w
            return (y.sin() @ w).float().sum()

        def gradient(forward, x, w):
            with torch.autocast("cpu"):
                loss = forward(x.requires_grad_(), w)
            return torch.autograd.grad(loss, x)

        inputs = torch.randn(8, 8), torch.randn(8, 8)
        assert_close(gradient(self.compiled(program), *inputs), gradient(program, *inputs))

    def test_first_calls_from_several_threads(self):
        def program(x):
            for i in range(20):
                x = (x + i).sin()
            return x

        def call(delay):
            start.wait()
            time.sleep(delay)  # so that some arrive while another traces
            return run(torch.ones(3))

        delays = [0, 0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6]
        run, start = self.compiled(program), threading.Barrier(len(delays))
        with ThreadPoolExecutor(len(delays)) as threads:
            assert_close(list(threads.map(call, delays)), [program(torch.ones(3))] * len(delays))

    def test_a_relative_xdg_cache_home_is_ignored(self):
        export(lambda x: x + 1, [torch.ones(1)], self.file)
        for given, used in (("relative", ".cache"), (str(self.folder / "absolute"), "absolute")):
            variables = dict(HOME=str(self.folder), XDG_CACHE_HOME=given, HOPLITE_CACHE_DIR="")
            with mock.patch.dict(os.environ, variables), contextlib.chdir(self.folder):
                Backend().optimize(self.file.read_text())
            self.assertTrue((self.folder / used / "hoplite").is_dir())
        self.assertFalse((self.folder / "relative").exists())

    def test_failures_name_their_cause(self):
        with self.assertRaisesRegex(HopliteError, "Set HOPLITE_OPT"):
            Backend(program=str(self.folder / "absent")).optimize("")
        with mock.patch("tempfile.tempdir", str(self.folder)), self.assertRaisesRegex(HopliteError, "no-such-mode"):
            self.compiled(lambda x: x + 1, mode="no-such-mode")(torch.ones(1))


if __name__ == "__main__":
    unittest.main()
