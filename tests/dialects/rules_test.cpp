// What tests/torch/differential.py cannot reach: symbolic forms, other devices, refusals and Python's operators.
#include <deque>

#include <hoplite/ops/shape_call.hpp>
#include <hoplite/shape/layout.hpp>
#include <hoplite/shape/sym_parser.hpp>

#include "support/catch.hpp"
#include "support/ops.hpp"

namespace dialects_tests {

using namespace hoplite;

namespace {

constexpr device gpu{device_kind::cuda, 0};

argument whole(std::int64_t value) { return argument::integer(value); }

struct calls {
  const sym s = sym::symbol("s", {4});
  const sym t = sym::symbol("t", {2});
  const sym u = sym::symbol("u", {0});

  value_type previous;
  value_type result;
  truth is_view = truth::maybe;

  argument value(value_type type) {
    types_.push_back(std::move(type));
    return node_id{types_.size() - 1};
  }
  argument tensor(dims sizes, dtype element = dtype::f32, device where = {}) {
    return value(contiguous(element, std::move(sizes), where));
  }
  argument strided(dims sizes, dims strides, device where = {}, sym offset = 0) {
    return value(tensor_type{dtype::f32, where, std::move(sizes), std::move(strides), std::move(offset)});
  }
  argument number(sym of, scalar_kind kind = scalar_kind::integer) {
    return value(value_type::of_scalar(std::move(of), kind));
  }
  argument list(std::vector<argument> items) { return argument::list(lists_.emplace_back(std::move(items))); }

  /// The call's type, with any offset after an `@`, or else its refusal.
  std::string type(std::string_view name, std::vector<argument> arguments) {
    const op_info& op = hoplite_test::ops()[hoplite_test::ops().at(name)];
    REQUIRE(op.def.rule != nullptr);
    while (arguments.size() < op.defaults.size()) arguments.push_back(op.defaults[arguments.size()]);
    const auto type_of = [&](node_id node) -> const value_type& { return types_[node.index]; };
    const auto new_symbol = [](interval range) { return sym::symbol("new", range); };
    shape_call call{op, arguments, type_of, &previous, new_symbol};
    result = op.def.rule(call);
    is_view = call.is_view;
    if (!call.problem.empty()) return call.problem;
    return to_string(result) +
           (result.is_tensor() && result.tensor().offset != 0 ? "@" + to_string(result.tensor().offset) : "");
  }

 private:
  std::deque<value_type> types_;
  std::deque<std::vector<argument>> lists_;
};

}  // namespace

TEST_CASE_METHOD(calls, "symbolic slices are clamped only where the ranges leave a doubt") {
  const argument x = tensor({s, t});
  CHECK(type("aten::slice.Tensor", {x, whole(0), whole(1), whole(-1)}) == "f32[s - 2, t][t, 1]cpu@t");
  CHECK(type("aten::slice.Tensor", {x, whole(0), {}, {}, whole(2)}) == "f32[((s + 1)//2), t][2*t, 1]cpu");
  CHECK(type("aten::slice.Tensor", {x, whole(0), whole(0), whole(8)}) == "f32[Min(8, s), t][t, 1]cpu");
  CHECK(type("aten::slice.Tensor", {tensor({128}), whole(0), {}, number(mod(s, 128) + 1)}) ==
        "f32[(Mod(s, 128)) + 1][1]cpu");
  CHECK(type("aten::slice.Tensor", {tensor({4, 4}), whole(0), whole(interval::lowest), {}, whole(interval::highest)}) ==
        "f32[1, 4][4, 1]cpu");
  CHECK(type("aten::select.int", {x, whole(0), whole(-1)}) == "f32[t][1]cpu@s*t - t");
  CHECK(type("aten::select.int", {tensor({8, 2}), whole(0), number(u)}) == "f32[2][1]cpu@2*u");
}

TEST_CASE_METHOD(calls, "an index of unknown sign has the right offset for either sign") {
  type("aten::select.int", {tensor({8, 2}), whole(0), number(sym::symbol("i"))});
  CHECK(evaluate(result.tensor().offset, [](std::string_view) { return 3; }) == 6);
  CHECK(evaluate(result.tensor().offset, [](std::string_view) { return -3; }) == 10);
}

TEST_CASE_METHOD(calls, "a view of symbolic size at symbolic positions is the static view, whatever their values") {
  const auto views = [&](const sym& n, const sym& i, const sym& j) {
    const argument x = strided({n, 3}, {7, 2}, {}, 5), zero = whole(0);
    const std::pair<const char*, std::vector<argument>> all[] = {
        {"aten::slice.Tensor", {x, zero, number(i), number(j)}},
        {"aten::slice.Tensor", {x, zero, number(i), number(j), whole(2)}},
        {"aten::slice.Tensor", {x, zero, number(i), {}, number(j)}},
        {"aten::select.int", {x, zero, number(i)}},
        {"aten::narrow", {x, zero, number(i), number(j)}},
        {"aten::diagonal", {x, number(i)}},
        {"aten::unfold", {x, zero, number(i), number(j)}}};
    std::vector<value_type> types;
    for (const auto& [name, arguments] : all) {
      type(name, arguments);
      types.push_back(result);
    }
    return types;
  };
  const std::array<interval, 3> signs{{{}, {0}, {interval::lowest, -1}}};
  const interval first = signs.at(GENERATE(0U, 1U, 2U));
  const interval second = signs.at(GENERATE(0U, 1U, 2U));
  const auto symbolic = views(u, sym::symbol("i", first), sym::symbol("j", second));
  const auto compare_at = [&](std::int64_t n, std::int64_t i, std::int64_t j) {
    const auto fill = [&](sym& one) {
      one = substitute(one, [&](std::string_view name) { return name == "u" ? n : name == "i" ? i : j; });
    };
    const auto wanted = views(n, i, j);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      if (!wanted[k].is_tensor()) continue;
      CAPTURE(k, n, i, j);
      tensor_type found = symbolic[k].tensor();
      for (dims* numbers : {&found.sizes, &found.strides}) std::for_each(numbers->begin(), numbers->end(), fill);
      fill(found.offset);
      REQUIRE(to_string(found) == to_string(wanted[k]));
      if (!is_empty(found)) REQUIRE(found.offset == wanted[k].tensor().offset);
    }
  };
  for (const std::int64_t n : {0, 1, 2, 4}) {
    for (auto i = std::max<std::int64_t>(first.low, -5); i <= std::min<std::int64_t>(first.high, 5); ++i) {
      for (auto j = std::max<std::int64_t>(second.low, -5); j <= std::min<std::int64_t>(second.high, 5); ++j) {
        compare_at(n, i, j);
      }
    }
  }
}

TEST_CASE_METHOD(calls, "reshape says whether it is a view only when that holds for all sizes") {
  CHECK(type("aten::reshape", {tensor({s, t, 8}), list({whole(-1), whole(8)})}) == "f32[s*t, 8][8, 1]cpu");
  CHECK(is_view == truth::yes);
  CHECK(type("aten::reshape", {strided({s, 64}, {96, 1}, {}, 32), list({number(s), whole(4), whole(16)})}) ==
        "f32[s, 4, 16][96, 16, 1]cpu@32");
  CHECK(is_view == truth::yes);
  CHECK(type("aten::reshape", {strided({s, t}, {1, s}), list({whole(-1)})}) == "f32[s*t][1]cpu");
  CHECK(is_view == truth::no);
  type("aten::reshape", {strided({s, t}, {8, 1}), list({whole(-1)})});
  CHECK(is_view == truth::maybe);
  CHECK(type("aten::reshape", {tensor({4, u}), list({whole(-1)})}) == "f32[4*u][1]cpu");
  CHECK(is_view == truth::yes);
  CHECK(type("aten::view", {strided({t, s}, {2 * s, 1}), list({number(t), whole(-1), whole(2)})}) ==
        "f32[t, (s//2), 2][2*s, 2, 1]cpu");
}

TEST_CASE_METHOD(calls, "symbolic elementwise results follow their operands' order") {
  CHECK(type("aten::mul.Tensor", {strided({s - 2, t - 2}, {t, 1}), argument::real(0.25)}) ==
        "f32[s - 2, t - 2][Max(1, t - 2), 1]cpu");
  CHECK(type("aten::add.Tensor", {strided({s, t}, {1, s}), tensor({t}, dtype::f64)}) == "f64[s, t][1, s]cpu");
  CHECK(type("aten::add.Tensor", {tensor({s}, dtype::i32), number(t)}) == "i32[s][1]cpu");
  CHECK(type("aten::add.Tensor", {tensor({}), tensor({s}, dtype::f16, gpu)}) == "f16[s][1]cuda:0");
}

TEST_CASE_METHOD(calls, "a size that depends on data keeps its symbol, or gets a new one") {
  const std::vector masked{tensor({6, 3}), list({tensor({6}, dtype::b8)})};
  CHECK(type("aten::index.Tensor", masked) == "f32[new, 3][3, 1]cpu");
  CHECK(bounds(result.tensor().sizes[0]) == interval{0, 6});
  previous = contiguous(dtype::f32, {u, 5});
  CHECK(type("aten::index.Tensor", masked) == "f32[u, 3][3, 1]cpu");
  CHECK(type("aten::nonzero", {tensor({6, 3})}) == "i64[u, 2][1, u]cpu");
  previous = value_type::of_scalar(u);
  CHECK(type("aten::_local_scalar_dense", {tensor({}, dtype::i64)}) == "Sym(u)");
}

TEST_CASE_METHOD(calls, "a symbolic number of results comes from the call's earlier type") {
  const std::vector halves{tensor({s}), whole(4)};
  CHECK(type("aten::split.Tensor", halves) == "unknown");
  previous = value_type::of_tuple({{}, {}});
  CHECK(type("aten::split.Tensor", halves) == "(f32[4][1]cpu, f32[s - 4][1]cpu)");
}

TEST_CASE_METHOD(calls, "mismatched operands are refused with their sizes") {
  const argument x = tensor({4, 6});
  CHECK(type("aten::add.Tensor", {x, tensor({5})}) == "the sizes [4, 6] and [5] don't broadcast");
  CHECK(type("aten::add.Tensor", {x, tensor({6}, dtype::f32, gpu)}) == "the operands are on cpu and cuda:0");
  CHECK(type("aten::add_.Tensor", {tensor({6}), x}) ==
        "the tensor that is written in place has sizes [6], but needs [4, 6]");
  CHECK(type("aten::div_.Tensor", {tensor({6}, dtype::i64), whole(2)}) == "a result of f32 cannot be stored as i64");
  CHECK(type("aten::mm", {x, x}) == "cannot multiply [4, 6] by [4, 6]");
  CHECK(type("aten::mm", {tensor({s, s}), tensor({s + 1, s})}) == "cannot multiply [s, s] by [s + 1, s]");
  CHECK(type("aten::select.int", {x, whole(2), whole(0)}) == "dimension 2 is out of range for rank 2");
  CHECK(type("aten::select.int", {x, whole(0), whole(4)}) == "index 4 is out of range for dimension 0 of [4, 6]");
  CHECK(type("aten::view", {x, list({whole(5), whole(-1)})}) == "the sizes [5, -1] don't fit 24 elements");
  CHECK_THAT(type("aten::view", {strided({4, 6}, {1, 4}), list({whole(24)})}), mentions("use reshape"));
  CHECK(type("aten::slice_scatter", {x, tensor({3, 6}), whole(0), whole(2)}) ==
        "the sizes [3, 6] don't broadcast to [2, 6]");
  CHECK(type("aten::slice_scatter", {x, x, argument::string("0")}) == "'dim' must be an integer");
  CHECK(type("aten::_foreach_add.List", {list({x, x}), list({x})}) == "the lists have 2 and 1 items");
  CHECK(type("aten::_foreach_add.List", {list({x}), list({tensor({5})})}) ==
        "item 0: the sizes [4, 6] and [5] don't broadcast");
  CHECK(type("aten::sin", {argument::string("x")}) == "'self' must be a tensor");
}

TEST_CASE_METHOD(calls, "an operand with no annotation gives no type, and no refusal") {
  const argument x = value({});
  CHECK(type("aten::mm", {x, tensor({4, 6})}) == "unknown");
  CHECK(type("aten::select.int", {x, whole(3), whole(0)}) == "unknown");
  CHECK(type("aten::cat", {list({tensor({4, 6}), x})}) == "unknown");
  CHECK(type("aten::add_.Tensor", {tensor({4}), x}) == "f32[4][1]cpu");
}

TEST_CASE_METHOD(calls, "no rule crashes, whatever its arguments") {
  const std::vector<argument> pool{{},
                                   whole(0),
                                   whole(-1),
                                   whole(2),
                                   argument::real(0.5),
                                   argument::boolean(true),
                                   argument::string("x"),
                                   argument::of(dtype::f64),
                                   value({}),
                                   value(value_type::of_tuple({})),
                                   number(s),
                                   tensor({}),
                                   tensor({0}),
                                   tensor({2}, dtype::i64),
                                   tensor({2, 2}),
                                   tensor({2, 2}, dtype::b8),
                                   tensor({2, 2, 2}),
                                   tensor({s, 2, 2, 2}),
                                   list({}),
                                   list({whole(2)}),
                                   list({whole(0), whole(1)}),
                                   list({whole(1), whole(1), whole(1)}),
                                   list({tensor({2}, dtype::i64), {}}),
                                   list({tensor({2, 2})})};
  const op_table& ops = hoplite_test::ops();
  std::uint64_t state = 1;
  const auto below = [&](std::size_t count) { return ((state = state * 6364136223846793005U + 1) >> 33U) % count; };
  int answered = 0;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const op_info& op = ops[op_id{i}];
    for (int round = 0; op.def.rule && round < 60; ++round) {
      std::vector<argument> arguments;
      for (const parameter& one : op.parameters) {
        const bool fitting = below(8) != 0;
        const auto [first, count] =
            !fitting          ? std::pair<std::size_t, std::size_t>{0, pool.size()}
            : one.list        ? std::pair<std::size_t, std::size_t>{one.is_tensor() ? 22 : 18, one.is_tensor() ? 2 : 4}
            : one.is_tensor() ? std::pair<std::size_t, std::size_t>{11, 7}
                              : std::pair<std::size_t, std::size_t>{one.optional ? 0 : 1, one.optional ? 1 : 3};
        arguments.push_back(pool[first + below(count)]);
      }
      type(op.name, arguments);
      if (result.is_tensor()) REQUIRE(result.tensor().sizes.size() == result.tensor().strides.size());
      answered += result.is_unknown() ? 0 : 1;
    }
  }
  CHECK(answered > 20000);
}

TEST_CASE_METHOD(calls, "a type follows the device of the operands") {
  const auto layer_norm = [&](device where) {
    return type("aten::native_layer_norm", {tensor({2, 8}, dtype::bf16, where), list({whole(8)})});
  };
  CHECK(layer_norm({}) == "(bf16[2, 8][8, 1]cpu, bf16[2, 1][1, 1]cpu, bf16[2, 1][1, 1]cpu)");
  CHECK(layer_norm(gpu) == "(bf16[2, 8][8, 1]cuda:0, f32[2, 1][1, 1]cuda:0, f32[2, 1][1, 1]cuda:0)");
  const auto batch_norm = [&](device where) {
    const argument stats = tensor({3}, dtype::f32, where);
    type("aten::_native_batch_norm_legit_no_training", {tensor({2, 3}, dtype::f32, where), {}, {}, stats, stats});
    return to_string(result.elements()[1]);
  };
  CHECK(batch_norm({}) == "f32[0][1]cpu");
  CHECK(batch_norm(gpu) == "f32[3][1]cuda:0");
  CHECK(type("aten::zeros", {list({number(s)}), {}, {}, argument::of(device{device_kind::cuda})}) == "f32[s][1]cuda:0");
}

TEST_CASE_METHOD(calls, "flex_attention follows the query's layout") {
  const argument query = strided({2, 4, s, 16}, {64 * s, 16, 64, 1});
  CHECK(type("higher_order::flex_attention", {query, tensor({2, 4, t, 16}), tensor({2, 4, t, 8})}) ==
        "(f32[2, 4, s, 8][32*s, 8, 32, 1]cpu, f32[2, 4, s][4*s, s, 1]cpu, f32[2, 4, s][4*s, s, 1]cpu)");
  CHECK(type("higher_order::flex_attention", {query, tensor({2, 4, t, 8}), query}) ==
        "the features of query and key differ: 16 and 8");
}

TEST_CASE_METHOD(calls, "Python's operators on sizes give symbolic numbers") {
  CHECK(type("python::mul", {number(s), number(t)}) == "Sym(s*t)");
  CHECK(type("python::mod", {number(s), whole(128)}) == "Sym(Mod(s, 128))");
  CHECK(type("python::floordiv", {whole(-7), whole(2)}) == "Sym(-4)");
  CHECK(type("python::floordiv", {number(s), whole(0)}) == "the result divides by zero");
  CHECK(type("python::lshift", {number(s), whole(3)}) == "Sym(8*s)");
  CHECK(type("python::eq", {number(s), number(s)}) == "Sym(True)");
  CHECK(type("python::ge", {number(u), whole(1)}) == "Sym(u >= 1)");
  CHECK(type("python::not_", {value(result)}) == "Sym(u <= 0)");
  CHECK(type("python::truediv", {number(s), whole(3)}) == "Sym(IntTrueDiv(s, 3))");
  CHECK(result.scalar_kind() == scalar_kind::floating);
  CHECK(type("python::ceil", {value(result)}) == "Sym(CeilToInt(IntTrueDiv(s, 3)))");
  CHECK(type("python::mul", {argument::real(0.5), number(s)}) == "Sym(0.5*ToFloat(s))");
  CHECK(type("python::add", {tensor({2}), whole(1)}) == "unknown");
}

TEST_CASE_METHOD(calls, "a layout is that of the CPU's kernel, where fake tensors differ") {
  const argument by_columns = strided({3, 5}, {1, 3});
  CHECK(type("aten::pow.Scalar", {whole(2), by_columns}) == "f32[3, 5][5, 1]cpu");
  CHECK(type("aten::exp.out", {by_columns, tensor({0})}) == "f32[3, 5][1, 3]cpu");
  const argument image = strided({2, 3, 4, 5}, {60, 1, 15, 3});
  CHECK(type("aten::roll", {image, list({whole(1)}), list({whole(2)})}) == "f32[2, 3, 4, 5][60, 1, 15, 3]cpu");
  CHECK(type("aten::roll", {image, list({whole(0)}), list({whole(2)})}) == "f32[2, 3, 4, 5][60, 20, 5, 1]cpu");
  CHECK(type("aten::view", {strided({3, 1, 2}, {7, 9, 3}), list({whole(3), whole(1), whole(2)})}) ==
        "f32[3, 1, 2][7, 6, 3]cpu");
  CHECK(type("aten::view", {strided({2, 1}, {2, 4}), list({whole(2), whole(-1)})}) == "f32[2, 1][2, 4]cpu");
  const argument volume = strided({6, 4, 4, 4}, {1, 96, 24, 6});
  CHECK(type("aten::max_pool3d", {volume, list({whole(2)})}) == "f32[6, 2, 2, 2][1, 24, 12, 6]cpu");
  CHECK(type("aten::max_pool3d_with_indices_backward", {value(result), volume}) == "f32[6, 4, 4, 4][1, 96, 24, 6]cpu");
  const argument indices = value(tensor_type{dtype::i64, {}, {3, 5}, {1, 4}, 0});
  CHECK(type("aten::index.Tensor", {tensor({6, 2, 3}), list({{}, indices})}) == "f32[6, 3, 5, 3][45, 3, 9, 1]cpu");
  CHECK(type("aten::native_layer_norm", {tensor({2, 8}, dtype::bf16), list({whole(8)}), tensor({8})}) ==
        "(bf16[2, 8][8, 1]cpu, f32[2, 1][1, 1]cpu, f32[2, 1][1, 1]cpu)");
}

TEST_CASE_METHOD(calls, "a type that the operands leave open is unknown") {
  const auto is_open = [&](std::string_view name, std::vector<argument> arguments) {
    return type(name, std::move(arguments)) == to_string(value_type()) && result.is_unknown();
  };
  CHECK(is_open("aten::squeeze.dim", {tensor({u, 3}), whole(0)}));
  CHECK(is_open("aten::add.Tensor", {strided({u, 3}, {1, 8}), tensor({s, 3})}));
  CHECK(is_open("aten::renorm", {strided({3, 5}, {1, 3}, gpu), whole(2), whole(0), whole(1)}));
  const argument volume = value(tensor_type{dtype::bf16, {}, {2, 2, 3, 3, 3}, {54, 1, 18, 6, 2}, 0});
  CHECK(is_open("aten::conv3d", {volume, tensor({4, 2, 2, 2, 2}, dtype::bf16)}));
}

}  // namespace dialects_tests
