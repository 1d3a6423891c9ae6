// A concatenation, seen as one scatter for each of its parts.
#pragma once

#include <optional>
#include <vector>

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

/// A call of an operator that `joins`, whose parts are all of the result's kind and have places that can be named.
class join {
 public:
  static std::optional<join> of(const graph_facts& facts, node_id call) {
    const op_info* op = facts.ir.op(call);
    if (op == nullptr || !op->joined_view || !facts.adds_nodes || !facts.has_roles({role::copy_into}))
      return std::nullopt;
    join found(facts, call, facts.ir.ops()[op->joined_view]);
    return found.measure() ? std::optional(std::move(found)) : std::nullopt;
  }

  node_id call() const { return call_; }
  std::size_t size() const { return parts_.size(); }
  node_id part(std::size_t i) const { return parts_[i].node(); }
  const op_info& view() const { return *view_; }
  std::size_t axis() const { return axis_; }
  bool stacks() const { return view_->parameters.size() == 3; }

  /// Along the axis. Only the last of these, the result's size, may be symbolic.
  const sym& start(std::size_t i) const { return starts_[i]; }

  /// Where the parts from `first` to before `end` lie in `whole`, which has the result's sizes.
  tensor_type run_in(tensor_type whole, std::size_t first, std::size_t end) const {
    whole.offset += starts_[first] * whole.strides[axis_];
    whole.sizes[axis_] = starts_[end] - starts_[first];
    return whole;
  }

  tensor_type place_in(const tensor_type& whole, std::size_t i) const {
    tensor_type place = run_in(whole, i, i + 1);
    if (stacks()) place.strides.erase(place.strides.begin() + axis_);
    place.sizes = facts_->layout(part(i))->sizes;
    return place;
  }

 private:
  join(const graph_facts& facts, node_id call, const op_info& view)
      : facts_(&facts), view_(&view), call_(call), parts_(facts.ir.arguments(call)[0].items()) {}

  bool measure() {
    const tensor_type* result = facts_->layout(call_);
    const argument& dim = facts_->ir.arguments(call_)[1];
    if (result == nullptr || !dim.is_integer() || parts_.empty() || is_empty(*result)) return false;
    const auto rank = static_cast<std::int64_t>(result->rank());
    if (dim.as_integer() < -rank || dim.as_integer() >= rank) return false;
    axis_ = static_cast<std::size_t>((dim.as_integer() + rank) % rank);
    starts_.emplace_back(0);
    for (const argument& each : parts_) {
      const tensor_type* type = each.is_value() ? facts_->layout(each.node()) : nullptr;
      if (type == nullptr || type->dtype != result->dtype || type->device != result->device ||
          type->rank() + (stacks() ? 1 : 0) != result->rank() || !starts_.back().is_constant()) {
        return false;
      }
      starts_.push_back(starts_.back() + (stacks() ? sym(1) : type->sizes[axis_]));
    }
    return provably_equal(starts_.back(), result->sizes[axis_]);
  }

  const graph_facts* facts_;
  const op_info* view_;
  node_id call_;
  argument_span parts_;
  std::size_t axis_ = 0;
  std::vector<sym> starts_;
};

/// The tensor, if any, of which some part is the view at its own place, or an update of that view.
///
///     a, b = split(kv)
///     cat([a, mul(b, c)])   # kv
inline node_id find_home(const graph_facts& facts, const join& joined) {
  const tensor_type& result = *facts.layout(joined.call());
  for (std::size_t i = 0; i < joined.size(); ++i) {
    node_id value = joined.part(i);
    node_id piece = value;
    for (std::size_t steps = 0; steps < facts.limits.views_followed; ++steps) {
      const tensor_type* type = facts.layout(value);
      if (type != nullptr && facts.layout(piece) != nullptr && type->dtype == result.dtype &&
          type->device == result.device && same_sizes(*type, result)) {
        const tensor_type place = joined.place_in(*type, i);
        if (!is_empty(place) && region{&place}.coincides({facts.layout(piece)})) return value;
      }
      const op_info* op = facts.ir.op(value);
      if (facts.aliases[value].link != link_kind::root) {
        value = facts.aliases[value].parent;
      } else if (op != nullptr && (op->in_place || op->view) && facts.ir.arguments(value)[0].is_value()) {
        piece = value = facts.ir.arguments(value)[0].node();
      } else {
        break;
      }
    }
  }
  return {};
}

}  // namespace hoplite::detail::reinplacing
