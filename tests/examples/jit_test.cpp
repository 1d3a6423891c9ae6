// JIT_BACKEND names the backend. [both] runs on either, [gpu] only on `cuda`, and the rest needs no GPU.
#include <filesystem>
#include <random>
#include <regex>
#include <set>

#include "compiler.hpp"
#include "support/catch.hpp"
#ifdef JIT_WITH_CUDA
#include "cuda_code.hpp"
#endif

namespace {

using hoplite::cache_outcome;
using numbers = std::vector<double>;
using symbol_values = std::map<std::string, std::int64_t>;

/// Spells out `aten.`, `hop.`, `graph NAME(INPUTS):` and types such as `<f32[2][1]>`.
hoplite::module graph_of(std::string text) {
  const std::pair<const char*, const char*> rules[] = {
      {R"(\baten\.)", "torch.ops.aten."},
      {R"(\bhop\.)", "torch.ops.higher_order."},
      {R"(<(\w+\[[^>]*\])>)", "\"$1cpu\""},
      {R"(( *)graph (\w+)\((.*)\):)", "$1class $2(torch.nn.Module):\n$1 def forward(self, $3):"}};
  for (const auto& [pattern, replacement] : rules) text = std::regex_replace(text, std::regex(pattern), replacement);
  return jit::read(text);
}

class session {
 public:
  session() : compiler(backend(), directory_) {}
  session(const session&) = delete;
  ~session() { std::filesystem::remove_all(directory_); }

  jit::compiled compile(const hoplite::module& source, const symbol_values& symbols = {},
                        const jit::compile_params& params = {}) {
    return compiler.compile(source, jit::input_types(source, symbols), params);
  }

  /// Each input's storage holds 1, 2, 3 and so on.
  std::vector<jit::value> counting(const hoplite::module& source, const symbol_values& symbols = {}) {
    std::vector<jit::value> inputs;
    for (const auto& type : jit::input_types(source, symbols)) {
      inputs.push_back(type.is_tensor() ? upload(compiler.on(), type.tensor(), [](std::int64_t i) { return i + 1; })
                                        : jit::value{type});
    }
    return inputs;
  }

  numbers read(const jit::value& tensor) {
    numbers all;
    for (const jit::number element : download(compiler.on(), tensor)) all.push_back(element.as<double>());
    return all;
  }

  /// The outputs, then the first input.
  std::vector<numbers> run(const hoplite::module& source, const jit::compile_params& params = {}) {
    const auto inputs = counting(source);
    std::vector<numbers> results;
    jit::compiled made = compile(source, {}, params);
    for (const jit::value& output : made.call(inputs)) results.push_back(read(output));
    results.push_back(read(inputs[0]));
    const std::size_t allocations = compiler.on().memory().allocations;
    made.call(inputs);
    CHECK(compiler.on().memory().allocations == allocations);
    return results;
  }

  /// Pure and re-inplaced.
  void expect(const std::string& text, const std::vector<numbers>& wanted) {
    for (const bool reinplace : {false, true}) CHECK(run(graph_of(text), {.reinplace = reinplace}) == wanted);
  }

  static std::string backend() {
    constexpr int skipped = 77;
    const char* name = std::getenv("JIT_BACKEND");
    if (name == nullptr) return "eager";
    if (name == std::string_view("cuda") && !jit::open_gpu()) std::exit(skipped);
    return name;
  }

 private:
  std::string directory_ =
      std::filesystem::temp_directory_path() / ("hoplite-jit-" + std::to_string(std::random_device()()));

 public:
  jit::compiler compiler;
};

const std::string sigmoid_over_ten = R"(
graph main(x: <f32[8][1]>):
    a: <f32[8][1]> = aten.add.Tensor(x, 3.141592653589793)
    b: <f32[8][1]> = aten.sigmoid.default(a)
    c: <f32[8][1]> = aten.div.Tensor(b, 10)
    return (c,)
)";

const std::string recurrence = R"(
graph main(a: <i64[3, 2][1, 3]>, b: <f32[3, 2][2, 1]>):
    combine = self.combine
    scan = hop.associative_scan(combine, [a, b], ())
    products: <i64[3, 2][2, 1]> = scan[0]
    states: <f32[3, 2][2, 1]> = scan[1]
    return (products, states)
    graph combine(a0: <i64[2][1]>, b0: <f32[2][1]>, a1: <i64[2][1]>, b1: <f32[2][1]>):
        a: <i64[2][1]> = aten.mul.Tensor(a0, a1)
        kept: <f32[2][1]> = aten.mul.Tensor(b0, a1)
        b: <f32[2][1]> = aten.add.Tensor(kept, b1)
        return [a, b]
)";

const std::string optimizer_step = R"(
graph main(p: <bf16[3][1]>, q: <bf16[2, 2][2, 1]>, dp: <bf16[3][1]>, dq: <bf16[2, 2][2, 1]>):
    body = self.body
    each = hop.foreach_map(body, p, dp, q, dq)
    new_p: <bf16[3][1]> = each[0]
    new_q: <bf16[2, 2][2, 1]> = each[1]
    stored = aten._foreach_copy_.default([p, q], [new_p, new_q])
    return (q,)
    graph body(p: <bf16[3][1]>, dp: <bf16[3][1]>, q: <bf16[2, 2][2, 1]>, dq: <bf16[2, 2][2, 1]>):
        sp: <bf16[3][1]> = aten.square.default(dp)
        new_p: <bf16[3][1]> = aten.sub.Tensor(p, sp, alpha = 0.5)
        sq: <bf16[2, 2][2, 1]> = aten.square.default(dq)
        new_q: <bf16[2, 2][2, 1]> = aten.sub.Tensor(q, sq, alpha = 0.5)
        return (new_p, new_q)
)";

hoplite::module doubling(const std::string& type) {
  return graph_of(std::regex_replace(R"(
graph main(x: <T[s0, s1][s1, 1]>, y: <T[s2, s3][s3, 1]>):
    a: <T[s0, s1][s1, 1]> = aten.add.Tensor(x, x)
    b: <T[s2, s3][s3, 1]> = aten.add.Tensor(y, y)
    return (a, b)
)",
                                     std::regex("<T"), "<" + type));
}

struct g9_step {
  symbol_values sizes;
  cache_outcome outcome;
  std::size_t wide_kernels;
};

const g9_step g9_steps[] = {{{{"s0", 5}, {"s1", 6}, {"s2", 7}, {"s3", 8}}, cache_outcome::miss, 0},
                            {{{"s0", 5}, {"s1", 6}, {"s2", 7}, {"s3", 8}}, cache_outcome::hit, 0},
                            {{{"s0", 5}, {"s1", 6}, {"s2", 47000}, {"s3", 47001}}, cache_outcome::guard_miss, 1},
                            {{{"s0", 6}, {"s1", 7}, {"s2", 47000}, {"s3", 47001}}, cache_outcome::hit, 1},
                            {{{"s0", 5}, {"s1", 6}, {"s2", 7}, {"s3", 8}}, cache_outcome::hit, 0}};

jit::compiled compile_step(session& s, const hoplite::module& source, const g9_step& step) {
  jit::compiled result = s.compile(source, step.sizes);
  const hoplite::layer_counters& outer = result.counters.outer;
  CHECK(outer.hit == (step.outcome == cache_outcome::hit));
  CHECK(outer.miss == (step.outcome != cache_outcome::hit));
  CHECK(outer.guard_miss == (step.outcome == cache_outcome::guard_miss));
  std::size_t wide = 0;
  for (const jit::kernel& each : result.call.kernels()) wide += each.wide;
  CHECK(wide == step.wide_kernels);
  return result;
}

}  // namespace

TEST_CASE("a write through a view reads the old values that it overlaps", "[both]") {
  session().expect(R"(
graph main(x: <f32[5][1]>):
    head: <f32[4][1]> = aten.slice.Tensor(x, 0, 0, 4)
    tail: <f32[4][1]> = aten.slice.Tensor(x, 0, 1, 5)
    before: <f32[5][1]> = aten.neg.default(x)
    tens: <f32[4][1]> = aten.mul.Tensor(head, 10)
    add_: <f32[4][1]> = aten.add_.Tensor(tail, tens)
    both: <f32[5][1]> = aten.add.Tensor(before, x)
    return (both,)
)",
                   {{0, 10, 20, 30, 40}, {1, 12, 23, 34, 45}});
}

TEST_CASE("data moves by reshape, cat and index_put", "[both]") {
  session().expect(R"(
graph main(x: <i32[2, 3][3, 1]>, i: <i64[2][1]>):
    t: <i32[3, 2][1, 3]> = aten.t.default(x)
    flat: <i32[6][1]> = aten.reshape.default(t, [6])
    joined: <i32[4, 3][3, 1]> = aten.cat.default([x, x], -2)
    last: <i64[2][1]> = aten.full_like.default(i, -1)
    pair: <i32[2][1]> = aten.slice.Tensor(flat, 0, 0, 2)
    added: <i32[2, 3][3, 1]> = aten.index_put_.default(x, [None, last], pair, True)
    put: <i32[4, 3][3, 1]> = aten.index_put.default(joined, [i], x)
    return (flat, put)
)",
                   {{1, 4, 2, 5, 3, 6}, {1, 2, 3, 1, 2, 8, 4, 5, 11, 4, 5, 6}, {1, 2, 8, 4, 5, 11}});
}

TEST_CASE("a scatter into an expanded tensor gives a dense one", "[both]") {
  session().expect(R"(
graph main(x: <f32[4][1]>):
    head: <f32[2][1]> = aten.slice.Tensor(x, 0, 0, 2)
    rows: <f32[2, 2][0, 1]> = aten.expand.default(head, [2, 2])
    negated: <f32[2][1]> = aten.neg.default(head)
    row: <f32[2, 2][2, 1]> = aten.select_scatter.default(rows, negated, 0, 1)
    column: <f32[2, 2][2, 1]> = aten.as_strided_scatter.default(rows, negated, [2], [2], 1)
    return (row, column)
)",
                   {{1, 2, -1, -2}, {1, -1, 1, -2}, {1, 2, 3, 4}});
}

TEST_CASE("data moves by index, index_select and flip", "[both]") {
  session().expect(R"(
graph main(x: <f32[2, 3][3, 1]>):
    i: <i64[2][1]> = aten.arange.start_step(2, -2, -2)
    columns: <f32[2, 2][2, 1]> = aten.index.Tensor(x, [None, i])
    flipped: <f32[2, 3][3, 1]> = aten.flip.default(x, [0, -1])
    selected: <f32[2, 2][2, 1]> = aten.index_select.default(flipped, -1, i)
    return (columns, selected)
)",
                   {{3, 1, 6, 4}, {4, 6, 1, 3}, {1, 2, 3, 4, 5, 6}});
}

TEST_CASE("sums agree whether or not they are unrolled", "[both]") {
  const hoplite::module source = graph_of(R"(
graph main(x: <f16[2, 3][3, 1]>, long: <i32[60000][1]>):
    rows: <f16[2, 1][1, 1]> = aten.sum.dim_IntList(x, [-1], True)
    columns: <f16[3][1]> = aten.mean.dim(x, [0])
    total: <i64[][]> = aten.sum.default(long)
    return (rows, columns, total)
)");
  session s;
  for (const std::int64_t threshold : {0, 8}) {
    const jit::compile_params params{{.options = {{"unroll_reductions_threshold", threshold}}}};
    CHECK(s.run(source, params) == std::vector<numbers>{{6, 15}, {2.5, 3.5, 4.5}, {1'800'030'000}, {1, 2, 3, 4, 5, 6}});
    CHECK(s.compile(source, {}, params).call.kernels()[0].inputs.size() == (threshold == 0 ? 1 : 3));
  }
}

TEST_CASE("a loop writes one slot a trip, under a branch", "[both]") {
  session().expect(R"fx(
# range: u0 0 3
graph main(x: <f32[4][1]>):
    zero: <i64[][]> = aten.full.default([], 0, dtype = torch.int64)
    more = self.more
    step = self.step
    loop = hop.while_loop(more, step, (zero, x), ())
    result: <f32[4][1]> = loop[1]
    copy_: <f32[4][1]> = aten.copy_.default(x, result)
    return ()
    graph more(i: <i64[][]>, x: <f32[4][1]>):
        lt: <b8[][]> = aten.lt.Scalar(i, 3)
        return lt
    graph step(i: <i64[][]>, x: <f32[4][1]>):
        at: "Sym(u0)" = aten._local_scalar_dense.default(i)
        total: <f32[][]> = aten.sum.default(x)
        large: <b8[][]> = aten.gt.Scalar(total, 20)
        negate = self.negate
        double = self.double
        chosen = hop.cond(large, negate, double, (total,))
        new: <f32[][]> = chosen[0]
        shifted: <f32[][]> = aten.add.Tensor(new, at)
        stored: <f32[4][1]> = aten.select_scatter.default(x, shifted, 0, at)
        following: <i64[][]> = aten.add.Tensor(i, 1)
        return (following, stored)
        graph negate(v: <f32[][]>):
            r: <f32[][]> = aten.neg.default(v)
            return (r,)
        graph double(v: <f32[][]>):
            r: <f32[][]> = aten.mul.Tensor(v, 2)
            return (r,)
)fx",
                   {{20, -28, 0, 4}});
}

TEST_CASE("map_impl, associative_scan and foreach_map run their bodies", "[both]") {
  session s;
  s.expect(R"(
graph main(x: <f64[2, 2][2, 1]>, w: <f64[2][1]>):
    f = self.f
    rows = hop.map_impl(f, [x], [w])
    dots: <f64[2][1]> = rows[0]
    return (dots,)
    graph f(row: <f64[2][1]>, w: <f64[2][1]>):
        product: <f64[2][1]> = aten.mul.Tensor(row, w)
        dot: <f64[][]> = aten.sum.default(product)
        return (dot,)
)",
           {{5, 11}, {1, 2, 3, 4}});
  s.expect(recurrence, {{1, 4, 2, 20, 6, 120}, {1, 2, 5, 14, 20, 90}, {1, 4, 2, 5, 3, 6}});
  s.expect(optimizer_step, {{0.5, 0, -1.5, -4}, {0.5, 0, -1.5}});
}

TEST_CASE("a scan runs along one long line, and across many", "[both]") {
  const hoplite::module source = graph_of(R"(
# range: s1 1 1000
graph main(x: <i64[s0, s1][s1, 1]>):
    combine = self.combine
    scan = hop.associative_scan(combine, [x], ())
    sums: <i64[s0, s1][s1, 1]> = scan[0]
    return (sums,)
    graph combine(a: <i64[s1][1]>, b: <i64[s1][1]>):
        sum: <i64[s1][1]> = aten.add.Tensor(a, b)
        return [sum]
)");
  session s;
  for (const std::int64_t lines : {1, 3, 301}) {
    const symbol_values sizes{{"s0", 100'000 / lines}, {"s1", lines}};
    const auto inputs = s.counting(source, sizes);
    numbers wanted = s.read(inputs[0]);
    for (auto at = wanted.begin() + lines; at != wanted.end(); ++at) *at += at[-lines];
    CHECK((s.read(s.compile(source, sizes).call(inputs)[0]) == wanted));
  }
}

TEST_CASE("Every mode gives the same result, cold and warm", "[both]") {
  session s;
  const hoplite::module source = graph_of(sigmoid_over_ten);
  const hoplite::compile_request requests[] = {
      {}, {.mode = "reduce-overhead"}, {.mode = "max-autotune"}, {.options = {{"max-fusion-size", std::int64_t{1}}}}};
  for (const hoplite::compile_request& request : requests) {
    CHECK(s.compile(source, {}, {request}).outcome == cache_outcome::miss);
    jit::compiled warm = s.compile(source, {}, {request});
    CHECK(warm.outcome == cache_outcome::hit);
    CHECK(warm.call.kernels().size() == (request.options.empty() ? 1 : 3));
    const auto inputs = s.counting(source);
    for (const float shift : {0.0F, -6.0F}) {
      s.compiler.on().transfer(inputs[0].storage.get(), &shift, sizeof shift);
      const numbers result = s.read(warm.call(inputs)[0]);
      for (std::size_t i = 0; i < 8; ++i) {
        CHECK(std::abs(result[i] - 0.1 / (1 + std::exp(-M_PI - (i == 0 ? shift : static_cast<double>(i + 1))))) < 1e-7);
      }
    }
    CHECK(warm.call.replayed() == (session::backend() == "cuda" && !request.mode.empty()));
  }
}

TEST_CASE("intermediates lie in one arena, and only the first call at a size allocates", "[both]") {
  // The kernel for `d` reads `a`, long after the graph's last use of it. `next` needs two slots.
  const hoplite::module source = graph_of(R"(
graph main(x: <f32[s0][1]>):
    a: <f32[s0][1]> = aten.flip.default(x, [0])
    fused: <f32[s0][1]> = aten.mul.Tensor(a, 10)
    b: <f32[s0][1]> = aten.flip.default(x, [])
    c: <f32[s0][1]> = aten.flip.default(b, [])
    d: <f32[s0][1]> = aten.add.Tensor(fused, c)
    zero: <i64[][]> = aten.full.default([], 0, dtype = torch.int64)
    more = self.more
    step = self.step
    loop = hop.while_loop(more, step, (zero, d), ())
    last: <f32[s0][1]> = loop[1]
    out: <f32[s0][1]> = aten.flip.default(last, [])
    return (out,)
    graph more(i: <i64[][]>, h: <f32[s0][1]>):
        lt: <b8[][]> = aten.lt.Scalar(i, 3)
        return lt
    graph step(i: <i64[][]>, h: <f32[s0][1]>):
        next: <f32[s0][1]> = aten.flip.default(h, [0])
        following: <i64[][]> = aten.add.Tensor(i, 1)
        return (following, next)
)");
  session s;
  const jit::memory_use& memory = s.compiler.on().memory();
  jit::compiled result = s.compile(source, {{"s0", 64}}, {.reinplace = GENERATE(false, true)});
  std::set<std::int64_t> seen;
  for (const std::int64_t size : {64, 64, 1024, 64, 1024}) {
    const auto inputs = s.counting(source, {{"s0", size}});
    numbers wanted;
    for (std::int64_t i = 1; i <= size; ++i) wanted.push_back(static_cast<double>(10 * i + size + 1 - i));
    const jit::memory_use before = memory;
    CHECK(s.read(result.call(inputs)[0]) == wanted);
    CHECK(result.call.arena_bytes() <= size * 4 * 3 + 1024);
    if (seen.insert(size).second) continue;
    CHECK(memory.allocations == before.allocations);
    CHECK(memory.requests == before.requests + 1);  // the output
  }
}

TEST_CASE("a copy that is held back runs before its source's memory is reused", "[both]") {
  session().expect(R"(
graph main(x: <f32[3, 2][2, 1]>):
    f = self.f
    rows = hop.map_impl(f, [x], [])
    turned: <f32[3, 2][2, 1]> = rows[0]
    return (turned,)
    graph f(row: <f32[2][1]>):
        wide: <f32[2, 2][0, 1]> = aten.expand.default(row, [2, 2])
        flat: <f32[4][1]> = aten.reshape.default(wide, [4])
        middle: <f32[2][1]> = aten.slice.Tensor(flat, 0, 1, 3)
        return (middle,)
)",
                   {{2, 1, 4, 3, 6, 5}, {1, 2, 3, 4, 5, 6}});
}

TEST_CASE("a bad index is an error, and the next call works", "[both]") {
  session s;
  const hoplite::module source = graph_of(R"(
graph main(x: <f32[3][1]>, i: <i64[s0][1]>, v: <f32[s0][1]>):
    put: <f32[3][1]> = aten.index_put_.default(x, [i], v)
    return (x,)
)");
  jit::compiled result = s.compile(source, {{"s0", 3}});
  CHECK_THROWS_WITH(result.call(s.counting(source, {{"s0", 3}})), mentions("the index 3 is out of range"));
  CHECK(s.read(result.call(s.counting(source, {{"s0", 2}}))[0]) == numbers{1, 1, 2});
}

TEST_CASE("what is not supported is named") {
  const hoplite::module source = graph_of(R"(
graph main(x: <f32[2, 2][2, 1]>):
    product: <f32[2, 2][2, 1]> = aten.mm.default(x, x)
    return (product,)
)");
  CHECK_THROWS_WITH(session().compile(source), mentions("product (aten::mm): the operator is not supported"));
  CHECK_THROWS_WITH(jit::compiler("tpu", "").compile(source, jit::input_types(source)),
                    mentions("unknown backend 'tpu'"));
  CHECK_THROWS_WITH(jit::input_types(doubling("f32")), mentions("the symbol s0 has no value"));
}

TEST_CASE("16-bit floats round to nearest even on the host") {
  const auto to = [](hoplite::dtype type, double x) { return jit::rounded(jit::number::of(x), type).real; };
  const auto f16 = hoplite::dtype::f16, bf16 = hoplite::dtype::bf16;
  CHECK(numbers{to(f16, 2049), to(f16, 2051), to(f16, 65519), to(f16, -65520), to(f16, 0x1.8p-24), to(bf16, 257),
                to(bf16, 259)} == numbers{2048, 2052, 65504, -INFINITY, 0x1p-23, 256, 260});
  CHECK(std::isnan(to(bf16, NAN)));
}

TEST_CASE("The index width is guarded") {
  session s;
  for (const g9_step& step : g9_steps) compile_step(s, doubling("f16"), step);
}

TEST_CASE("At its true sizes", "[gpu]") {
  session s;
  jit::device& on = s.compiler.on();
  const hoplite::module source = doubling(GENERATE("f16", "bf16"));
  // Each row is a window of one pattern, one place on from the last, so that a misplaced element shows.
  const auto patterned = [&](const hoplite::tensor_type& type, std::int64_t scale) {
    const jit::value line = upload(on, hoplite::contiguous(type.dtype, {type.sizes[0] + type.sizes[1]}),
                                   [&](std::int64_t i) { return i % 127 * scale; });
    jit::value result = allocate(on, type);
    on.copy(std::array{
        jit::operands{array_of(result), array_of(view(line, {type.dtype, type.device, type.sizes, {1, 1}}))}});
    return result;
  };
  for (const g9_step& step : g9_steps) {
    const auto types = jit::input_types(source, step.sizes);
    const auto outputs =
        compile_step(s, source, step).call({patterned(types[0].tensor(), 1), patterned(types[1].tensor(), 1)});
    for (std::size_t i = 0; i < 2; ++i)
      CHECK((on.digest(array_of(outputs[i])) == on.digest(array_of(patterned(types[i].tensor(), 2)))));
  }
}

#ifdef JIT_WITH_CUDA
TEST_CASE("NVRTC compiles every function, and each kind of kernel") {
  session s;
  std::vector<jit::kernel> kernels{s.compile(graph_of(recurrence)).call.kernels().at(0),
                                   s.compile(graph_of(optimizer_step)).call.kernels().at(0)};
  jit::kernel& all = kernels.emplace_back();
  all.inputs = {hoplite::dtype::f16};
  all.terms = {{jit::term::input, hoplite::dtype::f16}};
  for (const jit::function& each : jit::functions) {
    const auto type = each.works_on == jit::domain::integers ? hoplite::dtype::i64 : hoplite::dtype::f32;
    all.terms.push_back({jit::term::call, type, 0, &each, type, std::vector<std::size_t>(each.arity)});
  }
  all.results = {1};
  const jit::cuda_module built = jit::compile_cuda(kernels, "sm_80");
  CHECK(built.cubin.starts_with("\177ELF"));
  CHECK(built.entry_points[0].size() == 2);  // `along` and `across`: no launch asks for a third.
  CHECK_THAT(built.entry_points[0].back(), mentions("scan_kernel"));
  CHECK_THAT(built.entry_points[1].back(), mentions("foreach_kernel"));
}
#endif
