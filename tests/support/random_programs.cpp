#include "support/random_programs.hpp"

#include <hoplite/ops/shape_call.hpp>

#include "support/ops.hpp"
#include "support/random/statements.hpp"

namespace hoplite_test {

namespace {

hoplite::value_type like_first(hoplite::shape_call& call) {
  const hoplite::tensor_type& first = call.type_of(call.arguments[0].node()).tensor();
  return hoplite::contiguous(first.dtype, first.sizes);
}

hoplite::value_type twice_like_first(hoplite::shape_call& call) {
  return hoplite::value_type::of_tuple(std::vector{like_first(call), like_first(call)});
}

program written(std::uint64_t seed, program_style style, bool is_crowded) {
  program made;
  generating::dice dice(seed * 3 + static_cast<std::uint64_t>(style));
  generating::writer top(hoplite::builder(made.graph, program_ops()), dice, style);
  top.write_program(made, is_crowded);
  return made;
}

}  // namespace

const hoplite::op_table& program_ops() {
  static const hoplite::op_table table = [] {
    hoplite::op_table all = ops();
    for (const hoplite::op_def& def : std::initializer_list<hoplite::op_def>{
             {.schema = "demo::add_one_(Tensor(a!) x) -> ()", .elementwise = true},
             {.schema = "demo::sin_out(Tensor x, Tensor(a!) out) -> ()", .overwrites = "out", .elementwise = true},
             {.schema = "demo::reverse_out(Tensor x, Tensor(a!) out) -> ()"},
             {.schema = "demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()"},
             {.schema = "demo::bump_all_(Tensor(a!)[] xs) -> ()"},
             {.schema = "demo::bump_some_(Tensor(a!)? x, Tensor(b!)?[] ys, Tensor by) -> ()"},
             {.schema = "demo::accumulate_(Tensor(a!) acc, Tensor x) -> Tensor", .rule = like_first},
             {.schema = "demo::refill_(Tensor(a!) out, Tensor x) -> ()", .overwrites = "out"},
             {.schema = "demo::refill(Tensor out, Tensor x) -> Tensor",
             .overwrites = "out",
             .copies_base = true,
             .in_place = "demo::refill_",
             .rule = like_first},
             {.schema = "demo::mix_(Tensor(a!) p, Tensor(b!) q, Tensor near, Tensor far) -> ()",
             .elementwise_in = "near"},
             {.schema = "demo::mix(Tensor p, Tensor q, Tensor near, Tensor far) -> (Tensor, Tensor)",
             .copies_base = true,
             .in_place = "demo::mix_",
             .rule = twice_like_first,
             .elementwise_in = "near"},
             {.schema = "demo::both.out(Tensor x, *, Tensor(a!) p, Tensor(b!) q) -> (Tensor(a!), Tensor(b!))",
             .overwrites = "p, q"},
             {.schema = "demo::both(Tensor x) -> (Tensor, Tensor)", .out = "demo::both.out", .rule = twice_like_first},
             {.schema = "demo::noisy_(Tensor(a!) x) -> ()", .effects = hoplite::effect::random},
             {.schema = "demo::fill_out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)", .out_tagged = true},
             {.schema = "demo::unknown(Tensor x) -> ()", .opaque = true},
             {.schema = "serve::record_metric(Tensor x, str tag) -> ()"}}) {
      all.add(def);
    }
    return all;
  }();
  return table;
}

program random_program(std::uint64_t seed, program_style style) { return written(seed, style, false); }

program crowded_program(std::uint64_t seed, program_style style) { return written(seed, style, true); }

}  // namespace hoplite_test
