#include <filesystem>

#include "passes/scenario.hpp"
#include "support/ops.hpp"

using hoplite::wrapper_form;
using hoplite_test::scenario;

namespace {

/// `bump` on a view `v` of `x: f32[4,6]`, made by these lines.
std::string bump_view(const std::string& lines, const std::string& header = "") {
  return header + "\ndef f(x: \"f32[4, 6][6, 1]cpu\")\n" + lines + "\nb = t.bump.default(v)\nreturn ()";
}

}  // namespace

TEST_CASE("F1 read arguments pass by name with their defaults, and a base keeps its layout") {
  scenario s(R"(def f(u: "f32[3][1]cpu", y: "f32[3][2]cpu")
    c = t.maybe.default(u, y)
    return ())",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().rewritten == 1);
  CHECK_THAT(s.text(),
             mentions("v2(t.maybe, x = u, eps = 0.5, _y_base_index = 0, _z_length = None, _all_bases = [y])"));
  CHECK_THAT(hoplite_test::print(s.m), mentions("getitem: \"f32[3][2]cpu\""));
}

TEST_CASE("F2 a base is listed once") {
  scenario s(R"(def f(u: "f32[3][1]cpu", x: "f32[3][1]cpu")
    c = t.sin_cos.default(u, x, x)
    return ())",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_a_base_index = 0, _b_base_index = 0, _all_bases = [x]"));
}

TEST_CASE("F3 a written view takes the first form that fits") {
  const auto [lines, fields] = GENERATE(table<std::string, std::string>({
      {"v = aten.view.default(x, [4, 6])", "_x_alias = True"},
      {"v = aten.slice.Tensor(x, 0, 1, 3)", "_x_slice_dim = 0, _x_slice_start = 1, _x_slice_end = 3"},
      {"v = aten.slice.Tensor(x, 1, 2, 5)", "_x_slice_dim = 1, _x_slice_start = 2, _x_slice_end = 5"},
      {"v = aten.select.int(x, 0, 1)", "_x_size = (6,), _x_stride = (1,), _x_storage_offset = 6"},
      {"v = aten.t.default(x)", "_x_size = (6, 4), _x_stride = (1, 6), _x_storage_offset = 0"},
      {"r = aten.slice.Tensor(x, 0, 1, 3)\nv = aten.slice.Tensor(r, 1, 2, 5)",
       "_x_size = (2, 3), _x_stride = (6, 1), _x_storage_offset = 8"},
      {"v = aten.slice.Tensor(x, 0, 0, 4, 2)", "_x_size = (2, 6), _x_stride = (12, 1), _x_storage_offset = 0"},
      {"v = aten.as_strided.default(x, [2, 6], [6, 1], 3)",
       "_x_size = (2, 6), _x_stride = (6, 1), _x_storage_offset = 3"},
  }));
  scenario s(bump_view(lines), BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_x_base_index = 0, " + fields + ", _all_bases = [x]"));
}

TEST_CASE("F3 symbolic fields come from inputs, or are asked of the view") {
  scenario s(R"fx(# range: s0 2 100
    def f(n: "Sym(s0)", x: "f32[128, 4][4, 1]cpu")
    head = aten.slice.Tensor(x, 0, 0, n)
    a = t.bump.default(head)
    tail = aten.slice.Tensor(x, 0, n, 128)
    b = t.bump.default(tail)
    return ())fx");
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_x_slice_start = 0, _x_slice_end = n"));
  CHECK_THAT(s.text(), mentions("_x_storage_offset = sym_storage_offset"));
  s.reinplace();
  CHECK(s.copies() == 0);
}

TEST_CASE("F4 a slice counts from its base, and an offset from the storage") {
  scenario slice(bump_view("v = aten.slice.Tensor(x, 0, 1, 3)", "# offset: x 12"));
  slice.functionalize();
  CHECK_THAT(slice.text(), mentions("_x_slice_start = 1, _x_slice_end = 3"));
  scenario row(bump_view("v = aten.select.int(x, 0, 1)", "# offset: x 12"));
  row.functionalize();
  CHECK_THAT(row.text(), mentions("_x_storage_offset = 18"));
}

TEST_CASE("F4 a body whose callers pass different offsets asks for the offset") {
  scenario s(R"(def f(x: "f32[4, 2, 3][6, 3, 1]cpu")
    a = aten.select.int(x, 0, 1)
    b = aten.select.int(x, 0, 3)
    g = self.g
    p = hop.invoke_subgraph(g, 'g', a)
    q = hop.invoke_subgraph(g, 'g', b)
    return ()
    def g(y: "f32[2, 3][3, 1]cpu")
    v = aten.select.int(y, 1, 2)
    c = t.bump.default(v)
    return ())");
  s.functionalize();
  CHECK(s.count("aten.sym_storage_offset(") == 1);
  s.reinplace();
  CHECK(s.copies() == 0);
}

TEST_CASE("F5 and F10 a written list, in both forms") {
  const std::string_view program = R"(def f(b: "f32[2][1]cpu")
    p = aten.select.int(b, 0, 0)
    q = aten.select.int(b, 0, 1)
    c = t.bump_all.default([p, q])
    return ())";
  scenario v2(program, BOTH_GRAPH_TYPES);
  v2.functionalize();
  CHECK_THAT(v2.text(), mentions("_y_length = 2, _y_0_base_index = 0, _y_0_size = (), _y_0_stride = (), "
                                 "_y_0_storage_offset = 0, _y_1_base_index = 0, _y_1_size = (), _y_1_stride = (), "
                                 "_y_1_storage_offset = 1, _all_bases = [b]"));
  scenario v1(program, BOTH_GRAPH_TYPES);
  v1.functionalize(wrapper_form::v1);
  CHECK(v1.count("aten.select.int(") == 2);
  CHECK(v1.count("v1(t.bump_all, y = [p, q])") == 1);
  CHECK(v1.count("aten.select_scatter(") == 2);
  CHECK(v1.count("aten.copy_(b, ") == 1);
}

TEST_CASE("F6 absent tensors and items") {
  scenario s(R"(def f(x: "f32[3][1]cpu", y: "f32[3][1]cpu")
    a = t.bump_some.default([x, None, y])
    b = t.maybe.default(x, None, [y])
    return ())",
             BOTH_GRAPH_TYPES);
  s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2));
  CHECK_THAT(s.text(), mentions("_y_length = 3, _y_0_base_index = 0, _y_1_base_index = None, _y_2_base_index = 1"));
  s.reinplace();
  CHECK_THAT(s.text(), mentions("t.bump_some([x, None, y])"));
}

TEST_CASE("F7 results come first, then bases") {
  scenario s(R"(def f(x: "f32[3][1]cpu")
    c = t.count.default(x)
    second: "i64[][]cpu" = c[1]
    b = t.bump.default(x)
    return (second,))",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("getitem = c[2]\nsecond = c[1]"));
  CHECK_THAT(s.text(), mentions("getitem_1 = b[1]"));
}

TEST_CASE("F8 outputs that view an input are rebuilt on it after the copy-back") {
  scenario s(R"(def f(b: "f32[2][1]cpu")
    x = aten.select.int(b, 0, 0)
    y = aten.select.int(b, 0, 1)
    c = t.foo.default(x, y)
    return (x, y))",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("copy_ = aten.copy_(b, getitem)\nselect = aten.select.int(b, 0, 0)\n"
                                "select_1 = aten.select.int(b, 0, 1)\nreturn (select, select_1)"));
}

TEST_CASE("F9 writes chain, with one copy-back") {
  scenario s(R"(def f(x: "f32[3][1]cpu", o: "f32[3][1]cpu")
    a = t.sin.default(x, o)
    b = t.sin.default(o, o)
    c = t.sin.default(o, o)
    return ())",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().rewritten == 3);
  CHECK_THAT(s.text(), mentions("_all_bases = [getitem]") && mentions("_all_bases = [getitem_1]"));
  CHECK(s.count("aten.copy_(") == 1);
}

TEST_CASE("F10 overlapping arguments take the v2 form") {
  scenario s(R"(def f(x: "f32[8][1]cpu")
    p = aten.slice.Tensor(x, 0, 0, 5)
    q = aten.slice.Tensor(x, 0, 3, 8)
    c = t.foo.default(p, q)
    return ())");
  s.functionalize(wrapper_form::v1);
  CHECK(s.count("v2(t.foo") == 1);
}

TEST_CASE("F11 a builtin becomes its pure twin") {
  const auto [line, twin] = GENERATE(table<std::string, std::string>({
      {"w = aten.index_put_.default(x, [i], y)", "aten.index_put(x, [i], y)"},
      {"w = aten.add_.Tensor(x, x)", "aten.add.Tensor(x, x)"},
      {"w = aten.mul.out(y, y, out = x)", "aten.mul.Tensor(y, y)"},
      {"w = aten._foreach_neg_.default([x, y])", "aten._foreach_neg([x, y])"},
      {"w = aten.lt_.Tensor(x, y)", "v2(aten.lt_.Tensor"},  // the twin would give booleans
  }));
  scenario s("def f(x: \"f32[4][1]cpu\", y: \"f32[4][1]cpu\", i: \"i64[4][1]cpu\")\n" + line + "\nreturn ()",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions(twin));
  s.reinplace();
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("F12 operators tagged out and inplace") {
  scenario s(R"(def f(x: "f32[3][1]cpu", y: "f32[2, 3][3, 1]cpu")
    row = aten.select.int(y, 0, 1)
    a: "f32[3][1]cpu" = t.sine.default(x, o = row)
    b: "f32[3][1]cpu" = t.twice_.default(x)
    return (a, b))",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_o_size = (3,), _o_stride = (1,), _o_dtype = torch.float32, "
                                "_o_device = device(type='cpu'), _all_bases = []"));
  CHECK_THAT(s.text(), mentions("v2(t.twice_, _x_base_index = 0, _all_bases = [x])"));
  CHECK(s.reinplace().kept_copies.empty());
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("F13 a HOP whose body writes is wrapped, and the body ends in a copy-back") {
  scenario s(R"(def f(p: "b8[][]cpu", x: "f32[3][1]cpu", y: "f32[3][1]cpu")
    yes = self.yes
    no = self.no
    c = hop.cond(p, yes, no, (x, y))
    r = c[0]
    return (r,)
    def yes(a: "f32[3][1]cpu", b: "f32[3][1]cpu")
    w = aten.add_.Tensor(a, b)
    s = aten.sum.default(w)
    return (s,)
    def no(a: "f32[3][1]cpu", b: "f32[3][1]cpu")
    s = aten.sum.default(b)
    return (s,))",
             BOTH_GRAPH_TYPES);
  s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2));
  CHECK_THAT(s.text(), mentions("v2(higher_order.cond, pred = p, true_fn = yes, false_fn = no, operand1 = y, "
                                "_operand0_base_index = 0, _all_bases = [x])"));
  CHECK_THAT(s.text(), mentions("aten.copy_(a, w)\nreturn (s,)"));
}

TEST_CASE("F13 a list of operands is encoded whole") {
  scenario s(R"(def f(xs: "f32[2, 3][3, 1]cpu", total: "f32[3][1]cpu", scale: "f32[3][1]cpu")
    g = self.g
    m = hop.map_impl(g, [xs], [total, scale])
    r = m[0]
    return (r,)
    def g(row: "f32[3][1]cpu", total: "f32[3][1]cpu", scale: "f32[3][1]cpu")
    w = aten.add_.Tensor(total, row)
    y = aten.mul.Tensor(w, scale)
    return (y,))",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_arg2_length = 2, _arg2_0_base_index = 0, _arg2_1_base_index = 1"));
  CHECK(s.reinplace().kept_copies.empty());
}

TEST_CASE("F14 a view under another dtype is a base of its own, and costs no clone") {
  scenario s(bump_view("v = aten.view.dtype(x, torch.float16)"), BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_all_bases = [v]") && mentions("aten.view.dtype(getitem, torch.float32)"));
  const hoplite::reinplace_result result = s.reinplace();
  CHECK(result.calls.at(0).cloned == 0);
  CHECK(result.kept_copies.empty());
}

TEST_CASE("F15 a read argument that overlaps a written one is a view of the same base") {
  scenario s(R"(def f(x: "f32[4][1]cpu")
    c = t.reverse.default(x, x)
    return ())",
             BOTH_GRAPH_TYPES);
  s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2));
  CHECK_THAT(s.text(), mentions("_x_base_index = 0, _o_base_index = 0, _all_bases = [x]"));
  s.reinplace();
  CHECK_THAT(s.text(), mentions("t.reverse(x, x)"));
}

TEST_CASE("a kernel's written pointers become tensors_to_clone") {
  scenario s(R"(# kernel: 0 writes = ['out']
    def f(x: "f32[3][1]cpu", y: "f32[3][1]cpu")
    k = hop.triton_kernel_wrapper_mutation(kernel_idx = 0, constant_args_idx = 0, grid = [(1, 1, 1)], tma_descriptor_metadata = {}, kwargs = {'in': x, 'out': y})
    return ())",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("tensors_to_clone = ['out']") && mentions("k['out']"));
}

TEST_CASE("t_ becomes t, and later writes reach the right elements") {
  scenario s(R"(def f(x: "f32[2, 3][3, 1]cpu")
    a = aten.sin.default(x)
    row = aten.select.int(a, 0, 1)
    turned = aten.t_.default(a)
    column = aten.select.int(turned, 0, 2)
    z = aten.zero_.default(column)
    return (a, row))",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().kept_writes.empty());
  CHECK(s.count("aten.t_(") == 0);
}

TEST_CASE("a write goes back through a complex view") {
  scenario s(R"(def f(x: "f32[3, 2][2, 1]cpu")
    c = aten.view_as_complex.default(x)
    w = aten.neg_.default(c)
    return ())");
  CHECK(s.functionalize().kept_writes.empty());
  CHECK_THAT(s.text(), mentions("aten.view_as_real(w)"));
  CHECK(s.reinplace().kept_copies.empty());
}

TEST_CASE("an empty out that the call resizes is a new tensor") {
  scenario s(R"(def f(x: "f32[3][1]cpu")
    o = aten.empty.memory_format([0])
    r: "f32[3][1]cpu" = aten.add.out(x, x, out = o)
    w = aten.neg_.default(r)
    return (w,))");
  CHECK(hoplite_test::functionalize(s.m).kept_writes.empty());
  CHECK_THAT(s.text(), mentions("r = aten.add.Tensor(x, x)\nw = aten.neg(r)"));
}

TEST_CASE("under autocast a twin could compute in another dtype, so a wrapper is used") {
  scenario s(R"(def f(x: "f32[2, 2][2, 1]cpu", y: "f32[2, 2][2, 1]cpu")
    g = self.g
    r = hop.wrap_with_autocast('cpu', torch.bfloat16, True, False, g, x, y)
    return ()
    def g(a: "f32[2, 2][2, 1]cpu", b: "f32[2, 2][2, 1]cpu")
    w: "f32[2, 2][2, 1]cpu" = aten.addmm_.default(a, b, b)
    return ())");
  s.functionalize();
  CHECK(s.count("v2(aten.addmm_") == 1);
}

TEST_CASE("a long chain of views is written through in one step") {
  std::string lines = "v0 = aten.alias.default(x)\n";
  for (int i = 1; i <= 30; ++i) {
    lines += "v" + std::to_string(i) + " = aten.slice.Tensor(v" + std::to_string(i - 1) + ", 0, 1)\n";
  }
  scenario s("def f(x: \"f32[64][1]cpu\")\n" + lines +
             "a = aten.neg_.default(v30)\nb = aten.neg_.default(v30)\nreturn ()");
  s.functionalize();
  CHECK(s.count("_scatter(") == 2);
  s.reinplace();
  CHECK(s.count("aten.neg_(") == 2);
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("a write goes back by the inverse of each view, and the round trip copies nothing") {
  const auto [lines, inverse] = GENERATE(table<std::string, std::string>({
      {"v = aten.t.default(y)", "aten.permute("},
      {"u = aten.transpose.int(y, 0, 1)\nv = aten.select.int(u, 0, 2)", "aten.permute(select_scatter, [1, 0])"},
      {"u = aten.slice.Tensor(y, 1, 0, 4)\nv = aten.t.default(u)", "aten.slice_scatter("},
      {"u = aten.view.default(y, [2, 2, 6])\nv = aten.permute.default(u, [2, 0, 1])", ", [1, 2, 0])"},
      {"u = aten.view.default(y, [-1])\nv = aten.slice.Tensor(u, 0, 3, 9)", "aten.view(slice_scatter, [4, 6])"},
      {"u = aten.unsqueeze.default(y, 1)\nv = aten.select.int(u, 2, 1)", "aten.view(select_scatter, [4, 6])"},
      {"u = aten.t.default(y)\nw = aten.split.Tensor(u, 2)\nv = w[1]", "aten.slice_scatter(u, "},
  }));
  const std::string base = GENERATE("y = aten.alias.default(x)\n", "y = aten.cumsum.default(x, 0)\n");
  const std::string write = GENERATE("\nn = aten.neg_.default(v)", "\nn = aten.fill_.Tensor(v, z)");
  scenario s("def f(x: \"f32[4, 6][6, 1]cpu\", z: \"f32[][]cpu\")\n" + base + lines + write + "\nreturn (y,)",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().kept_writes.empty());
  CHECK_THAT(s.text(), mentions(inverse) && !mentions("as_strided"));
  s.reinplace();
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("a view of what a kernel laid out is asked for its strides, and a view of an input is not") {
  const std::string line = GENERATE("b = t.bump.default(v)", "b = aten.neg_.default(v)");
  const auto program = [&](const std::string& base) {
    return "def f(x: \"f32[4, 6][6, 1]cpu\")\n" + base + "\nu = aten.unbind.int(y, 1)\nv = u[2]\n" + line +
           "\nreturn (y,)";
  };
  scenario guessed(program("y = aten.cumsum.default(x, 0)"), BOTH_GRAPH_TYPES);
  guessed.functionalize();
  CHECK_THAT(guessed.text(), mentions("aten.sym_stride.int(v, 0)") && mentions("aten.sym_storage_offset(v)"));
  guessed.reinplace();
  CHECK(guessed.extra_bytes == 0);

  scenario promised(program("y = aten.alias.default(x)"));
  promised.functionalize();
  CHECK_THAT(promised.text(), !mentions("aten.sym_"));
}

TEST_CASE("a twin's result is given the layout that as_strided assumes") {
  scenario s(R"(def f(x: "f32[4, 6][1, 4]cpu")
    y = aten.clone.default(x)
    w = aten.neg_.default(y)
    v = aten.as_strided.default(y, [5], [1])
    r = aten.sum.default(v)
    return (r,))");
  s.functionalize();
  CHECK_THAT(s.text(), mentions("copy = aten.copy(y, w)\nv = aten.as_strided(copy, "));
  s.reinplace();
  CHECK(s.extra_bytes <= 0);
}

TEST_CASE("a collective's result is stored only after its wait") {
  scenario s(R"(def f(x: "f32[4][1]cpu")
    part = aten.slice.Tensor(x, 0, 0, 2)
    sent = torch.ops._c10d_functional.all_reduce_.default(part, 'sum', '0')
    got = torch.ops._c10d_functional.wait_tensor.default(sent)
    total = aten.sum.default(x)
    return (total,))",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2)).kept_writes.empty());
  CHECK_THAT(s.text(), mentions("wait_tensor(sent)\nslice_scatter = aten.slice_scatter(x, got, 0, 0, 2)"));
  CHECK(s.reinplace().kept_copies.empty());
}

TEST_CASE("a wrapped call in flight writes its new base, which is used only through the wait") {
  scenario s(R"(# op: t::fetch(Tensor(a!) into) -> ()
    # traits: t::fetch asynchronous = True
    def f(x: "f32[4][1]cpu")
    part = aten.slice.Tensor(x, 0, 0, 2)
    sent = t.fetch.default(part)
    got = torch.ops._c10d_functional.wait_tensor.default(part)
    total = aten.sum.default(x)
    return (total,))",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize(GENERATE(wrapper_form::v1, wrapper_form::v2)).kept_writes.empty());
  CHECK_THAT(s.text(), mentions("v2(t.fetch") && mentions("aten.slice_scatter(getitem, got, 0, 0, 2)"));
  s.reinplace();
  CHECK(s.extra_bytes == 0);
}

TEST_CASE("a start and a wait stay though nothing uses them") {
  scenario s(R"(# op: t::send(Tensor x) -> Tensor
    # traits: t::send asynchronous = True
    # op: t::finish(Tensor x) -> Tensor
    # traits: t::finish waits_for = 'x'
    def f(x: "f32[4][1]cpu")
    sent: "f32[4][1]cpu" = t.send.default(x)
    got: "f32[4][1]cpu" = t.finish.default(sent)
    w = aten.neg_.default(x)
    return ())");
  s.round_trip();
  CHECK_THAT(s.text(), mentions("sent = t.send(x)\ngot = t.finish(sent)\n"));
}

TEST_CASE("a write stays where its pure form would race with a call in flight") {
  const auto [lines, reason] = GENERATE(table<std::string, std::string>({
      {"s = c10d.all_reduce_.default(a, 'sum', '0')", "which its graph doesn't wait for"},
      {"s = c10d.all_reduce.default(a, 'sum', '0')\nw = aten.neg_.default(b)", "x is in use by s"},
      {"s = c10d.all_reduce_.default(a, 'sum', '0')\nw = aten.neg_.default(b)\ng = c10d.wait_tensor.default(s)",
       "while s is in flight"},
      {"w = aten.neg_.default(b)\ng = c10d.wait_tensor.default(a)", "the call that g waits for"},
      {"k = torch.ops.streams.fork.default(0, 1)\nw = aten.neg_.default(b)\nj = torch.ops.streams.join.default(1, 0)",
       "on another stream"},
      {"s = c10d.all_reduce.default(a, 'sum', '0')\nh = self.h\nr = hop.invoke_subgraph(h, 'h', x)\n"
       "g = c10d.wait_tensor.default(s)\nreturn ()\n"
       "def h(y: \"f32[4][1]cpu\")\nc = aten.slice.Tensor(y, 0, 2, 4)\nw = aten.neg_.default(c)",
       "a caller has in flight"},
  }));
  scenario s("def f(x: \"f32[4][1]cpu\")\na = aten.slice.Tensor(x, 0, 0, 2)\nb = aten.slice.Tensor(x, 0, 2, 4)\n" +
                 hoplite_test::replaced(lines, "c10d.", "torch.ops._c10d_functional.") + "\nreturn ()",
             BOTH_GRAPH_TYPES);
  const hoplite::functionalize_result result = s.functionalize();
  REQUIRE_FALSE(result.kept_writes.empty());
  CHECK_THAT(result.kept_writes[0].reason, mentions(reason));
}

TEST_CASE("a carry that a loop passes through may come back as a copy") {
  scenario s(R"(def f(i: "i64[][]cpu", x: "f32[4][1]cpu")
    test = self.test
    body = self.body
    loop = hop.while_loop(test, body, (i, x), ())
    last = loop[1]
    w = aten.neg_.default(last)
    return ()
    def test(i: "i64[][]cpu", x: "f32[4][1]cpu")
    go = aten.lt.Scalar(i, 1)
    return go
    def body(i: "i64[][]cpu", x: "f32[4][1]cpu")
    step = aten.add.Tensor(i, 1)
    return (step, x))");
  const hoplite::functionalize_result result = s.functionalize();
  REQUIRE(result.kept_writes.size() == 1);
  CHECK_THAT(result.kept_writes[0].reason, mentions("last may share memory with x"));
  s.reinplace();
  CHECK(s.copies() == 0);
}

TEST_CASE("a twin is replaced only where it is proven") {
  const auto [dim, pure] = GENERATE(table<std::string, std::string>({
      {"0", "t.negated.default(v)"},
      {"1", "auto_functionalized_v2(torch.ops.t.negated_"},
  }));
  hoplite::op_table ops = hoplite_test::ops();
  ops.add(
      {.schema = "t::negated_(Tensor(a!) self) -> Tensor(a!)", .proven = {.cpu = {hoplite::written_layouts::dense}}});
  ops.add({.schema = "t::negated(Tensor self) -> Tensor",
           .in_place = "t::negated_",
           .rule = ops[ops.at("aten::neg")].def.rule});
  const std::string program = R"(class f(torch.nn.Module):
    def forward(self, x: "f32[4, 6][6, 1]cpu"):
        v = torch.ops.aten.slice.Tensor(x, DIM, 0, 2)
        w = torch.ops.t.negated_.default(v)
        return ())";
  hoplite::module m = hoplite_test::read(hoplite_test::replaced(program, "DIM", dim), ops);
  hoplite_test::update_meta(m);
  CHECK(hoplite_test::functionalize(m).rewritten == 1);
  CHECK_THAT(hoplite_test::print(m), mentions(pure));
}

TEST_CASE("what cannot be proved stays a write, with its reason") {
  const auto [program, reason] = GENERATE(table<std::string, std::string>({
      {R"(# shared: x y
          def f(x: "f32[4][1]cpu", y: "f32[4][1]cpu")
          w = aten.add_.Tensor(x, 1)
          s = aten.sum.default(y)
          return (s,))",
       "x may overlap another input"},
      {R"(def f(x: "f32[2, 3][3, 1]cpu")
          w = aten.t_.default(x)
          return ())",
       "x has its sizes or strides changed by w"},
      {R"(def f(x: "f32[2, 3][0, 1]cpu")
          row = aten.select.int(x, 0, 0)
          w = aten.zero_.default(row)
          return ())",
       "x has elements that share memory"},
      {R"(def f(x: "f32[3][2]cpu")
          gap = aten.as_strided.default(x, [2], [1], 0)
          w = aten.zero_.default(gap)
          return ())",
       "gap, that may reach outside it"},
      {R"(def f(p: "b8[][]cpu", x: "f32[3][1]cpu")
          yes = self.yes
          no = self.no
          c = hop.cond(p, yes, no, (x,))
          r = c[0]
          w = aten.neg_.default(r)
          return ()
          def yes(a: "f32[3][1]cpu")
          return (a,)
          def no(a: "f32[3][1]cpu")
          b = aten.sin.default(a)
          return (b,))",
       "r may share memory with x"},
      {R"fx(# range: s0 3 64
          def f(x: "f32[s0][1]cpu")
          y = aten.neg.default(x)
          windows = aten.unfold.default(y, 0, 2, 1)
          r = aten.reshape.default(windows, [2, -1])
          w = aten.mul_.Tensor(r, 3)
          return (r,))fx",
       "may be a view that repeats elements"},
      {R"(def f(x: "c64[3][1]cpu")
          g = self.g
          r = hop.invoke_subgraph(g, 'g', x)
          lazy = r[0]
          w = aten.neg_.default(lazy)
          return (lazy,)
          def g(a: "c64[3][1]cpu")
          b = aten.neg.default(a)
          c = aten._conj.default(b)
          return (c,))",
       "lazy may be seen through a transforming view"},
  }));
  scenario s(program, BOTH_GRAPH_TYPES);
  const std::string before = s.text();
  const hoplite::functionalize_result result = s.functionalize();
  REQUIRE(result.kept_writes.size() == 1);
  CHECK_THAT(result.kept_writes[0].reason, mentions(reason));
  CHECK(s.text() == before);
}

TEST_CASE("inputs in one storage that provably don't overlap are independent") {
  scenario s(R"(# shared: x y
    # offset: y 4
    def f(x: "f32[4][1]cpu", y: "f32[4][1]cpu")
    w = aten.add_.Tensor(x, y)
    return ())");
  CHECK(s.functionalize().kept_writes.empty());
}

TEST_CASE("groups of shared inputs that have a member in common are one storage") {
  scenario s(R"(# offset: y 8
    def f(x: "f32[4][1]cpu", y: "f32[4][1]cpu", z: "f32[4][1]cpu")
    w = aten.add_.Tensor(x, 1)
    r = aten.sum.default(z)
    return (r,))");
  s.m.inputs.shared = {{0, 1}, {1, 2}};
  CHECK(hoplite_test::functionalize(s.m).kept_writes.size() == 1);
}

TEST_CASE("a table that lacks a role gives an error and leaves the graph as it was") {
  scenario s(bump_view("v = aten.select.int(x, 0, 1)"));
  const std::string before = s.text();
  const hoplite::op_table whole = s.m.ops;
  s.m.ops.redefine({.schema = whole[whole.find(hoplite::role::copy_into)].def.schema});
  CHECK_THROWS_WITH(hoplite_test::functionalize(s.m), mentions("role `copy_into`"));
  s.m.ops = whole;
  CHECK(s.text() == before);
}

TEST_CASE("every stored graph becomes pure, and stays as it is the second time") {
  for (const char* folder : {"graphs", "inplace"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      if (!file.path().string().ends_with(".mut.fx")) continue;
      INFO(file.path());
      hoplite::module m = hoplite_test::read_file(file.path());
      CHECK(hoplite_test::functionalize(m).kept_writes.empty());
      CHECK(hoplite_test::functionalize(m).rewritten == 0);
    }
  }
}
