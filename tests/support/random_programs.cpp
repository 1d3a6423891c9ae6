#include "support/random_programs.hpp"

#include <hoplite/ops/shape_call.hpp>

#include "support/ops.hpp"
#include "support/random/statements.hpp"

namespace hoplite_test {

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
             {.schema = "demo::accumulate_(Tensor(a!) acc, Tensor x) -> Tensor",
             .rule = [](hoplite::shape_call& call) -> hoplite::value_type {
               const hoplite::tensor_type& acc = call.type_of(call.arguments[0].node()).tensor();
               return hoplite::contiguous(acc.dtype, acc.sizes);
             }},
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

program random_program(std::uint64_t seed, program_style style) {
  program made;
  generating::dice dice(seed * 3 + static_cast<std::uint64_t>(style));
  generating::writer top(hoplite::builder(made.graph, program_ops()), dice, style);
  top.write_program(made.inputs);
  return made;
}

}  // namespace hoplite_test
