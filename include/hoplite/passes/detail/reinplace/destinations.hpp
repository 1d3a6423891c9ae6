// Finds the targets whose results are headed back to the very place that they would be computed in.
#pragma once

#include <vector>

#include <hoplite/passes/detail/reinplace/outline.hpp>

namespace hoplite::detail::reinplacing {

/// An input that the body may write, and the output, if any, that should end up in it.
struct donation {
  std::uint32_t input = 0;
  std::uint32_t output = nowhere;
  friend bool operator==(const donation&, const donation&) = default;
};

/// A target's *sink* is the scatter that stores its result, or else a copy-back or a carried output.
class destinations {
 public:
  static constexpr std::uint32_t boundary = nowhere - 1;

  destinations(const graph_outline& outline, body_id body, std::span<const donation> donations)
      : outline_(outline),
        ir_(outline.ir),
        first_(outline.bodies[body.index].first_target),
        sinks_(outline.bodies[body.index].target_count) {
    if (sinks_.empty()) return;
    for (const donation& each : donations) {
      if (each.output == nowhere || !elements_of(ir_.outputs(body))[each.output].is_value()) continue;
      const node_id input = ir_.inputs(body)[each.input];
      mark(elements_of(ir_.outputs(body))[each.output].node(), input, outline.layout(input), boundary);
    }
    const auto is_callers = [&](node_id value) {
      const auto is_given = [&](const donation& each) {
        return ir_.inputs(body)[each.input] == outline.aliases.root(value);
      };
      return outline.aliases[outline.aliases.root(value)].is_external &&
             std::none_of(donations.begin(), donations.end(), is_given);
    };
    for (const write_fact& write : outline.aliases[body].writes) {
      if (!has_role(ir_.op(write.call), role::copy_into) || !ir_.arguments(write.call)[1].is_value()) continue;
      mark(ir_.arguments(write.call)[1].node(), write.value, outline.layout(write.value), boundary,
           is_callers(write.value));
    }
    for (std::uint32_t i = first_; i < first_ + sinks_.size(); ++i) {
      const target& each = outline.targets[i];
      if (each.source) mark(each.source, each.base, outline.regions_of(each)[0], i);
    }
  }

  /// `nowhere`, `boundary` or a scatter's index.
  std::uint32_t sink_of(std::uint32_t target) const { return sinks_[target - first_].store; }
  /// A value in the memory that the result is headed for, or none.
  node_id home_of(std::uint32_t target) const { return sinks_[target - first_].home; }

 private:
  struct sink_entry {
    std::uint32_t store = nowhere;
    node_id home{};
  };

  /// A lineage breaks where strides change. More breaks than this in one update are not worth following.
  static constexpr int most_breaks = 8;

  bool leads_to(node_id value, node_id base, const tensor_type* written) const {
    const lineage home = outline_.lineage_of(base);
    for (int breaks = 0; breaks < most_breaks; ++breaks) {
      const lineage from = outline_.lineage_of(value);
      const region at{outline_.layout(value), from.shift};
      if (from.root == home.root) return at.coincides({written, home.shift});
      const std::uint32_t maker = outline_[from.root].made_by;
      if (maker == nowhere || !at.coincides({outline_.layout(from.root)})) return false;
      value = outline_.targets[maker].base;
    }
    return false;
  }

  void mark(node_id source, node_id base, const tensor_type* written, std::uint32_t sink, bool is_callers = false) {
    std::uint32_t maker = outline_.version(source).made_by;
    if (maker == nowhere || written == nullptr || !leads_to(source, base, written)) return;
    const sym bytes = byte_count(*written);
    for (; maker != nowhere && sink_of(maker) == nowhere;
         maker = outline_.version(outline_.targets[maker].base).made_by) {
      const node_id result = outline_.targets[maker].result;
      const tensor_type* type = outline_.layout(result);
      if (result == outline_.aliases.root(base) || type == nullptr) return;
      if (type != written && !provably_equal(byte_count(*type), bytes)) return;
      if (is_callers && outline_[result].escape != stays_inside) return;
      // An earlier step of an update, or a source that is read again after its store, is a tensor in its own right.
      // It would cost a copy to get it back out.
      const std::uint32_t first_read = outline_[result].first_read;
      const bool is_shared = first_read != nowhere && outline_.reads[first_read].next != nowhere;
      if (sink != boundary && is_shared && result != outline_.aliases.root(source)) return;
      if (sink != boundary && outline_[result].last_read > ir_.position(outline_.targets[sink].call)) return;
      sinks_[maker - first_] = {sink, base};
    }
  }

  const graph_outline& outline_;
  const ir_index& ir_;
  std::uint32_t first_;
  large_vector<sink_entry> sinks_;
};

}  // namespace hoplite::detail::reinplacing
