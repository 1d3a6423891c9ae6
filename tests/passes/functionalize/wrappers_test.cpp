// How a call that writes is wrapped.
#include "passes/functionalize/programs.hpp"

namespace functionalize_tests {

TEST_CASE("read arguments pass by name with their defaults, and a base keeps its layout") {
  scenario s(R"(def f(u: "f32[3][1]cpu", y: "f32[3][2]cpu")
    c = t.maybe.default(u, y)
    return ())",
             BOTH_GRAPH_TYPES);
  CHECK(s.functionalize().rewritten == 1);
  CHECK_THAT(s.text(),
             mentions("v2(t.maybe, x = u, eps = 0.5, _y_base_index = 0, _z_length = None, _all_bases = [y])"));
  CHECK_THAT(hoplite_test::print(s.m), mentions("getitem: \"f32[3][2]cpu\""));
}

TEST_CASE("a base is listed once") {
  scenario s(R"(def f(u: "f32[3][1]cpu", x: "f32[3][1]cpu")
    c = t.sin_cos.default(u, x, x)
    return ())",
             BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_a_base_index = 0, _b_base_index = 0, _all_bases = [x]"));
}

TEST_CASE("a written view takes the first form that fits") {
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

TEST_CASE("symbolic fields come from inputs, or are asked of the view") {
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

TEST_CASE("a slice counts from its base, and an offset from the storage") {
  scenario slice(bump_view("v = aten.slice.Tensor(x, 0, 1, 3)", "# offset: x 12"));
  slice.functionalize();
  CHECK_THAT(slice.text(), mentions("_x_slice_start = 1, _x_slice_end = 3"));
  scenario row(bump_view("v = aten.select.int(x, 0, 1)", "# offset: x 12"));
  row.functionalize();
  CHECK_THAT(row.text(), mentions("_x_storage_offset = 18"));
}

TEST_CASE("a written list is wrapped in both forms") {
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

TEST_CASE("absent tensors and items get no base") {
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

TEST_CASE("results come first, then bases") {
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

TEST_CASE("overlapping arguments take the v2 form") {
  scenario s(R"(def f(x: "f32[8][1]cpu")
    p = aten.slice.Tensor(x, 0, 0, 5)
    q = aten.slice.Tensor(x, 0, 3, 8)
    c = t.foo.default(p, q)
    return ())");
  s.functionalize(wrapper_form::v1);
  CHECK(s.count("v2(t.foo") == 1);
}

TEST_CASE("operators tagged out and inplace are wrapped, and come back with no copy") {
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

TEST_CASE("a view under another dtype is a base of its own, and costs no clone") {
  scenario s(bump_view("v = aten.view.dtype(x, torch.float16)"), BOTH_GRAPH_TYPES);
  s.functionalize();
  CHECK_THAT(s.text(), mentions("_all_bases = [v]") && mentions("aten.view.dtype(getitem, torch.float32)"));
  const hoplite::reinplace_result result = s.reinplace();
  CHECK(result.calls.at(0).cloned == 0);
  CHECK(result.kept_copies.empty());
}

TEST_CASE("a read argument that overlaps a written one is a view of the same base") {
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

}  // namespace functionalize_tests
