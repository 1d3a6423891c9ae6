"""The backend "hoplite" and `InductorPass`, against eager mode. They run on the GPU if there is one."""

import copy
import inspect
import math
import re
import tempfile
import unittest
import warnings
from unittest import mock

import torch
from hoplite_torch import InductorPass, explain
from hoplite_torch._inductor import legalize, lowerings, plan
from torch._dynamo.utils import counters
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan, while_loop
from torch._inductor import lowering, metrics
from torch._inductor.cpu_vec_isa import pick_vec_isa
from torch._inductor.custom_graph_pass import CustomGraphPass
from torch._inductor.utils import run_and_get_code
from torch.nn.attention.flex_attention import flex_attention
from torch.testing import assert_close

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HOOK = "post_grad_custom_post_pass"
ROWS = 4096
aten = torch.ops.aten


@torch.library.custom_op("inductor_test::append", mutates_args=("keys", "values"))
def append(keys: torch.Tensor, values: torch.Tensor, row: torch.Tensor, at: torch.Tensor) -> None:
    assert row.is_contiguous(), "as eager mode gives it"
    keys.index_copy_(0, at, row)
    values.index_copy_(0, at, -row)


def stacked(cache, x, at):
    for layer in range(2):
        cache[layer].index_copy_(0, at, x)
        x = (cache[layer] @ x.T)[:1].tanh() + x
    return x


def state(rows=ROWS):
    torch.manual_seed(0)
    return (
        torch.randn(2, rows, 32, device=DEVICE) / 8,
        torch.randn(1, 32, device=DEVICE),
        torch.tensor([3], device=DEVICE),
    )


def large_allocations(code):
    """Those of a quarter of the cache or more."""
    shapes = re.findall(r"= empty_strided_\w+\(\(([^)]*)\)", code)
    return [shape for shape in shapes if math.prod(map(int, re.findall(r"\b\d+", shape))) >= ROWS * 16]


class Recording(CustomGraphPass):
    def __init__(self, name="recording"):
        self.name, self.seen = name, []

    def __call__(self, graph):
        self.seen.append([(node, node.target, node.args, dict(node.meta)) for node in graph.nodes])

    def uuid(self):
        return self.name


class Around(InductorPass):
    """Records the graph before our pass and after it."""

    def __init__(self):
        super().__init__(Recording())

    def __call__(self, graph):
        super().__call__(graph)
        self.passes[0](graph)


class Case(unittest.TestCase):
    def setUp(self):
        torch.compiler.reset()
        self.enterContext(torch.no_grad())
        self.enterContext(torch._inductor.config.patch(fx_graph_cache=False, compile_threads=1))
        self.enterContext(torch._functorch.config.patch(enable_autograd_cache=False))
        self.enterContext(warnings.catch_warnings())
        warnings.filterwarnings("error", "hoplite")

    def check(self, program, inputs=None, backend="hoplite", **settings):
        """Returns the generated code."""
        ours = inputs or state()
        eager = copy.deepcopy(ours)
        compiled = torch.compile(program, backend=backend, fullgraph=True, **settings)
        result, code = run_and_get_code(compiled, *ours)
        assert_close((result, ours), (program(*eager), eager), atol=1e-3, rtol=1e-3)
        assert_close((compiled(*ours), ours), (program(*eager), eager), atol=1e-3, rtol=1e-3)
        return "\n".join(code)

    def check_no_copy(self, program, inputs=None, **settings):
        self.assertEqual(large_allocations(self.check(program, inputs, **settings)), [])


class Gains(Case):
    def test_stock_copies_a_stacked_cache_and_we_do_not(self):
        self.assertTrue(large_allocations(self.check(stacked, backend="inductor")))
        self.check_no_copy(stacked)

    def test_a_strided_cache(self):
        def interleaved(cache, x, at):
            return stacked(cache.view(ROWS, 2, 32).transpose(0, 1), x, at)

        self.check_no_copy(interleaved)

    def test_a_branch_updates_its_operand(self):
        def commit(cache, x, at):
            new = x.expand(2, 1, 32).contiguous()
            cache.copy_(torch.cond(x.sum() != 0, lambda c: c.index_copy(1, at, new), lambda c: c.clone(), (cache,)))
            return cache[1] @ x.T

        self.check_no_copy(commit)

    def test_a_loop_updates_two_carries_in_any_order_and_may_make_no_trip(self):
        def decode(keys, values, x, at, trips):
            def body(i, x, keys, values):
                keys, values = keys.clone(), values.clone()
                values[at + i] = x
                append(keys[:8], keys[8:], x, at + i)
                return i + 1, (x + (values @ x.T)[4:5]).tanh(), keys, values

            _, x, *new = while_loop(lambda i, *_: i < trips, body, (at[0] * 0, x, keys, values))
            keys.copy_(new[0])
            values.copy_(new[1])
            return x

        for trips in (3, 0):
            cache, x, at = state()
            self.check_no_copy(decode, (cache[0].clone(), cache[1].clone(), x, at, torch.tensor(trips, device=DEVICE)))

    def test_dynamic_sizes_compile_once(self):
        compiled = torch.compile(stacked, backend="hoplite", dynamic=True)
        _, code = run_and_get_code(compiled, *state())
        self.assertNotRegex(code[0], r"= empty_strided_\w+\(\((2, )?s\d+, (s\d+|32)\)")
        ours, eager = state(100), state(100)
        with torch.compiler.set_stance("fail_on_recompile"):
            assert_close((compiled(*ours), ours), (stacked(*eager), eager), atol=1e-3, rtol=1e-3)

    def test_sizes_that_depend_on_data(self):
        def route(cache, x, at):
            chosen = (x[0] > 0).nonzero()[:, 0]
            cache[0][chosen] = x
            row = at.item()
            torch._check(row >= 0)
            torch._check(row < ROWS)
            cache[1].select(0, row).add_(1)
            return cache[0] @ x.T

        self.check_no_copy(route)

    def test_training_with_a_buffer(self):
        def loss(cache, x, at, weight):
            y = (x @ weight).tanh()
            with torch.no_grad():
                seen = stacked(cache, y, at)
            return (y * seen).sum()

        ours, eager = ((*state(), torch.eye(32, device=DEVICE, requires_grad=True)) for _ in range(2))
        with torch.enable_grad():
            _, code = run_and_get_code(lambda: torch.compile(loss, backend="hoplite")(*ours).backward())
            loss(*eager).backward()
        assert_close((ours, ours[3].grad), (eager, eager[3].grad), atol=1e-3, rtol=1e-3)
        self.assertEqual(large_allocations("".join(code)), [])

    def test_other_higher_order_operators_read_the_cache(self):
        @torch.compiler.nested_compile_region
        def region(rows):
            return rows.sum(0).sin()

        def program(cache, x, at):
            x = stacked(cache, x, at)
            carry, steps = scan(lambda h, row: (h + row, h * 2), x[0], cache[0, :4])
            return carry + region(cache[1]), steps + map_rows(lambda row: row.cos(), cache[1, :4])

        self.check_no_copy(program)

    @unittest.skipUnless(DEVICE == "cuda" or pick_vec_isa(), "Inductor's CPU kernel needs vector instructions")
    def test_flex_attention_reads_the_cache(self):
        def program(keys, values, x, at):
            for cache in (keys, values):
                cache[0, 1].index_copy_(0, at, x)
            return flex_attention(x.repeat(1, 2, 1, 1), keys, values, lambda score, *_: score / 2)

        cache, x, at = state()
        self.check_no_copy(program, (cache[None] * 2, -cache[None], x, at))

    def test_an_output_may_be_a_view_of_the_cache(self):
        def program(cache, x, at):
            return stacked(cache, x, at), cache[1, :5]

        self.check_no_copy(program)

    def test_an_output_that_only_equals_the_cache_stays_apart(self):
        def program(cache, x, at):
            new = cache.index_copy(1, at, x.expand(2, 1, 32))
            new[1].index_copy_(0, at + 1, x)
            cache.copy_(new)
            return new[0]

        cache, x, at = state()
        row = torch.compile(program, backend="hoplite")(cache, x, at)
        assert_close(row, cache[0])
        self.assertNotEqual(row.data_ptr(), cache.data_ptr())

    def test_an_unknown_call_fences_only_its_operands(self):
        def sine(tensor):
            return lowering.lowerings[aten.sin.default](tensor)

        def hide_sines(graph):
            for node in graph.find_nodes(op="call_function", target=aten.sin.default):
                node.target = sine

        sine._inductor_lowering_function = True

        def program(cache, x, at):
            return stacked(cache, x.sin(), at)

        self.check_no_copy(program, options={HOOK: hide_sines})

    @unittest.skipUnless(DEVICE == "cuda", "needs a GPU")
    def test_a_triton_kernel_writes_views(self):
        import triton
        import triton.language as tl

        @triton.jit
        def put_row(rows, row, at):
            tl.store(rows + tl.load(at) * 32 + tl.arange(0, 32), tl.load(row + tl.arange(0, 32)))

        def program(cache, x, at):
            for layer in range(2):
                put_row[(1,)](cache[layer], x, at)
                x = (cache[layer] @ x.T)[3:4].tanh() + x
            return x

        self.check_no_copy(program)

    @unittest.skipUnless(DEVICE == "cuda", "needs a GPU")
    def test_cuda_graphs(self):
        ours, eager = state(), state()
        torch._dynamo.mark_static_address(ours[0])
        compiled = torch.compile(stacked, backend="hoplite", mode="reduce-overhead")
        counters.clear()
        for step in range(5):
            ours[2].fill_(step), eager[2].fill_(step)
            assert_close((compiled(*ours), ours), (stacked(*eager), eager), atol=1e-3, rtol=1e-3)
        self.assertEqual(counters["inductor"]["cudagraph_skips"], 0)
        self.assertIsNotNone(torch._inductor.cudagraph_trees.get_manager(0, create_if_none_exists=False))


class Traps(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.object(plan, "LEAST_GAIN", -math.inf))

    @staticmethod
    def stencil(u, at):
        u[at] = 1.0
        u[1:-1] = u[2:] + u[:-2]

    def line(self):
        return torch.arange(2.0**16, device=DEVICE), torch.tensor([0], device=DEVICE)

    def test_a_stencil_is_not_fused_into_a_second_write(self):
        self.check(self.stencil, self.line())

    def test_nor_into_one_that_is_left_to_inductor(self):
        with mock.patch.object(plan, "LEAST_GAIN", 1):
            self.check(self.stencil, self.line())

    @unittest.skipUnless(DEVICE == "cpu", "a race may go unseen on a GPU")
    def test_the_scheduler_still_needs_to_be_told(self):
        """When this fails, PyTorch has mended its scheduler, and `order_writes` can go."""
        with (
            mock.patch.object(lowerings, "_feeds_in_step", return_value=True),
            self.assertRaisesRegex(AssertionError, "not close"),
        ):
            self.check(self.stencil, self.line())

    def test_updates_of_one_slice_are_one_loop(self):
        def momentum(flat, x, _):
            for half in (flat[0], flat[1]):
                half.mul_(0.5).add_(x).tanh_()

        metrics.reset()
        self.check_no_copy(momentum)
        self.assertEqual(metrics.ir_nodes_pre_fusion, 2)

    def test_a_foreach_call_with_one_item_left(self):
        def program(cache, x, at):
            cache[0].index_copy_(0, at, x)
            torch._foreach_mul_([cache[1, :2], x[:, 1:]], 0.5)
            x.copy_(cache[1, :1] + x.flip(1))
            return cache.sum(1)

        self.check(program)

    def test_a_temporary_that_is_overwritten_keeps_its_own_memory(self):
        def program(cache, x, at):
            kept = torch.cat([cache[0] + 1, cache[1] * 2])
            kept[:ROWS].copy_(cache[1])
            kept[ROWS:].index_copy_(0, at, x)
            whole = cache[0].cos()
            joined = torch.cat([whole, kept])
            whole[1:].index_copy_(0, at, x)
            return stacked(cache, x, at), joined @ x.T, whole @ x.T, kept

        self.check(program)

    def test_a_custom_operator_on_an_input_with_an_offset(self):
        def program(cache, x, at):
            cache[1].index_copy_(0, at, x)
            append(cache[0, :8], cache[0, 8:], x, at)
            return cache.sum(1)

        whole, x, at = state()
        ours, stock = (torch.cat([whole, whole])[2:] for _ in range(2))
        assert_close(
            *(
                torch.compile(program, backend=name)(cache, x, at)
                for name, cache in (("hoplite", ours), ("inductor", stock))
            )
        )
        assert_close(ours._base, stock._base)


class Manners(Case):
    def test_a_graph_with_nothing_to_gain_is_untouched(self):
        def program(cache, x, at):
            torch._foreach_add_([cache], 1)
            x[:, :16].mul_(2)
            return torch.cat([x[:, 16:], x[:, :16]], 1).index_put([at - 3], x)

        ours = Around()
        self.check(program, backend="inductor", options={HOOK: ours})
        before, after = ours.passes[0].seen
        self.assertEqual([step[:3] for step in before], [step[:3] for step in after])

    def test_nodes_keep_their_metadata_and_new_ones_get_values(self):
        ours = Around()
        self.check_no_copy(stacked, backend="inductor", options={HOOK: ours})
        before, after = ({node: meta for node, _, _, meta in steps} for steps in ours.passes[0].seen)
        self.assertTrue(after.keys() - before.keys())
        for node, meta in after.items():
            self.assertEqual(meta.get("stack_trace"), before.get(node, meta).get("stack_trace"))
            self.assertTrue("val" in meta or node.op == "output")

    def test_a_failure_leaves_the_graph_and_warns_once(self):
        ours = Around()
        with mock.patch.object(legalize, "forward_stores", side_effect=ValueError("no luck")):
            with warnings.catch_warnings(record=True) as heard:
                warnings.simplefilter("always")
                self.check(stacked, backend="inductor", options={HOOK: ours})
        said = [str(each.message) for each in heard if "hoplite" in str(each.message)]
        self.assertEqual(said, ["hoplite leaves this graph to Inductor. ValueError: no luck"])
        before, after = ours.passes[0].seen
        self.assertEqual([step[:3] for step in before], [step[:3] for step in after])

    def test_caches_hit_unless_the_users_pass_changes(self):
        self.enterContext(torch._inductor.config.patch(fx_graph_cache=True))
        unique = self.enterContext(tempfile.TemporaryDirectory())
        for name, runs in ((unique, 1), (unique, 0), (unique + "2", 1)):
            torch.compiler.reset()
            theirs = Recording(name)
            with torch._inductor.config.patch({HOOK: theirs}):
                self.check_no_copy(stacked)
            self.assertEqual(len(theirs.seen), runs)
        self.assertIsNone(InductorPass(lambda graph: None).uuid())

    def test_modes_and_options_are_inductors(self):
        self.assertNotIn("assert_size_stride(arg", self.check(stacked, options={"size_asserts": False}))
        for settings in ({"options": {"no_such_option": 1}}, {"mode": "no-such-mode"}):
            with self.assertRaisesRegex(Exception, "no.such"):
                torch.compile(stacked, backend="hoplite", **settings)(*state())

    def test_explain_names_lines_bytes_and_remedies(self):
        def program(cache, x, at):
            other = cache[0].index_copy(0, at, x)  # stays
            return other @ x.T, stacked(cache, x, at), other @ cache[0].T[:, :4]

        found = explain(program)(*state())
        self.assertIn("cache[layer].index_copy_(0, at, x)", {each.code for each in found.removed})
        self.assertIn(2 * ROWS * 32 * 4, {each.bytes for each in found.removed})
        [kept] = found.kept
        line = inspect.getsourcelines(program)[1] + 1
        self.assertEqual((kept.file, kept.line, kept.bytes), (__file__, line, ROWS * 32 * 4))
        self.assertTrue(kept.reason and kept.remedy)
        self.assertIn(f"{__file__}:{line}", str(found))


if __name__ == "__main__":
    unittest.main()
