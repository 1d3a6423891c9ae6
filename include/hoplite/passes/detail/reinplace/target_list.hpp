// Appends one call's targets to the outline.
#pragma once

#include <hoplite/passes/detail/reinplace/outline.hpp>

namespace hoplite::detail::reinplacing {

class target_list {
 protected:
  target_list(graph_outline& outline, node_id call)
      : outline_(outline), aliases_(outline.aliases), ir_(outline.ir), node_(call) {}

  bool is_tensor(const argument& item) const { return item.is_value() && ir_.type(item.node()).is_tensor(); }

  target& add(target_kind kind, const argument& item, node_id result) {
    return outline_.targets.emplace_back(
        target{kind, node_, item.node(), result, &item, {}, static_cast<std::uint32_t>(outline_.regions.size())});
  }

  void add_region(target& to, const tensor_type* written) {
    outline_.regions.push_back(written);
    ++to.region_count;
  }

  target& add_whole(target_kind kind, const argument& item, node_id result) {
    target& added = add(kind, item, result);
    add_region(added, outline_.layout(item.node()));
    return added;
  }

  graph_outline& outline_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  node_id node_;
};

}  // namespace hoplite::detail::reinplacing
