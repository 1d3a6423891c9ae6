// What a host's unit looks like: ten operators, and every pass on its own IR. tests/guest/run builds it with each
// compiler and set of flags that hoplite supports.
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/ops/group.hpp>
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/passes/verify.hpp>

#include "toy_ir.hpp"

using namespace hoplite;

namespace toy {

struct getitem {
  static constexpr op_def def{.schema = "toy::getitem(Any tuple, Any index) -> Any", .role = role::getitem};
};
struct clone {
  static constexpr op_def def{.schema = "toy::clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor",
                              .role = role::clone};
};
struct copy {
  static constexpr op_def def{.schema = "toy::copy(Tensor self, Tensor src, bool non_blocking=False) -> Tensor",
                              .overwrites = "self",
                              .keeps_layout = true,
                              .in_place = "toy::copy_",
                              .role = role::copy};
};
struct copy_into {
  static constexpr op_def def{
      .schema = "toy::copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)",
      .overwrites = "self",
      .role = role::copy_into};
};
struct as_strided {
  static constexpr op_def def{
      .schema = "toy::as_strided(Tensor(a) self, int[] size, int[] stride, int? offset=None) -> Tensor(a)",
      .addresses_storage = true,
      .role = role::as_strided};
};
struct functional {
  static constexpr op_def def{.schema = "toy::functional(Op op, Any[] arguments, Tensor[] bases) -> Any[]",
                              .cacheable = true,
                              .role = role::functional_v2};
};
struct bump {
  static constexpr op_def def{.schema = "toy::bump(Tensor(a!) x) -> ()", .elementwise = true};
};
struct sort_into {
  static constexpr op_def def{.schema = "toy::sort_into(Tensor x, Tensor(a!) out) -> ()", .overwrites = "out"};
};
struct alias {
  static constexpr op_def def{
      .schema = "toy::alias(Tensor(a) self) -> Tensor(a)", .role = role::alias, .rule = rules::same_as_self};
};
struct repeat {
  static constexpr op_def def{
      .schema = "toy::repeat(Graph body, int trips, Tensor[] state, Tensor[] weights) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"body", runs::repeatedly, {carry("state"), capture("weights")}, {carry("state")}}}};
};

op_table operators() {
  return op_table(group<getitem, clone, copy, copy_into, as_strided, functional, bump, sort_into, alias, repeat>);
}

const char* run_passes(function& f, const op_table& ops) {
  const function original = f;
  if (functionalize(f, ops).rewritten != 2) return "functionalize missed a write";
  if (!verify(original, f, ops)) return "the pure function differs";
  if (cache_key(original, ops).key == cache_key(f, ops).key) return "two functions share a key";
  if (!reinplace(f, ops).kept_copies.empty()) return "reinplace kept a copy";
  update_meta(f, ops);
  return verify(original, f, ops) ? nullptr : "the re-inplaced function differs";
}

}  // namespace toy
