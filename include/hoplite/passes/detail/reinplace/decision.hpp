// What is decided for each target, and for each way of planning a body.
#pragma once

#include <vector>

#include <hoplite/passes/detail/reinplace/destinations.hpp>
#include <hoplite/passes/reinplace_types.hpp>

namespace hoplite::detail::reinplacing {

enum class outcome : std::uint8_t {
  pure,      ///< the call makes a new tensor, as before
  in_place,  ///< it writes its base
  shared,    ///< the base already holds the result
  copied     ///< it writes a copy of its base
};

struct decision {
  outcome what = outcome::pure;
  copy_cause cause = copy_cause::later_read;
  node_id reader{};
  bool is_refused = false;
  bool has_given_up = false;  ///< on waiting for `reader`
  bool lost_to_sibling = false;
  bool is_spoiled = false;    ///< the call writes this base's memory through another target
  bool may_be_fresh = false;  ///< some branch returns a new tensor instead

  bool takes_base() const { return what == outcome::in_place || what == outcome::shared; }
};

/// An operand that a call gets a copy of, because it overlaps what the call writes.
struct copied_operand {
  node_id call;
  node_id value;
};

struct body_request {
  small_vector<donation, 2> donations{};
  bool stacks_results = false;     ///< the caller copies the results, so their offsets don't matter
  bool observes_aliasing = false;  ///< the caller writes memory that a result may share, and reads the result later
  friend bool operator==(const body_request&, const body_request&) = default;
};

struct donation_result {
  bool is_sound = true;
  bool lands = false;  ///< the output is the input, updated
  bool saved_a_copy = false;
};

/// Its node ids are planned ones until the plan is applied.
struct body_plan {
  body_request request;
  small_vector<donation_result, 2> results{};
  std::vector<std::size_t> callees{};
  reinplace_result report{};
  std::vector<reinplace_decision> decisions{};  ///< only for a host that is not rewritten
};

/// The plan of the subgraph that an argument names.
struct chosen_plan {
  node_id call;
  const argument* subgraph;
  std::size_t plan;
};

inline std::int64_t constant_bytes(const tensor_type* type) {
  if (type == nullptr) return 0;
  const sym bytes = byte_count(*type);
  return bytes.is_constant() ? bytes.constant() : 0;
}

/// The factory whose result the value is, whole and never written; else null.
inline const op_info* factory_of(const graph_outline& outline, body_id body, node_id value) {
  const node_id root = outline.aliases.root(value);
  const op_info* op = outline.ir.op(root);
  if (op == nullptr || !op->def.factory || outline.aliases[root].is_unruly ||
      !region{outline.layout(root)}.coincides({outline.layout(value)}))
    return nullptr;
  return outline.bodies[body.index].writes_after(outline.aliases.group(body, root), 0).empty() ? op : nullptr;
}

}  // namespace hoplite::detail::reinplacing
