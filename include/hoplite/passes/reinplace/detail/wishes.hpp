// What a host, or a search, asks of single operands.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include <hoplite/ops/argument.hpp>

namespace hoplite::detail::reinplacing {

/// Weakest first. A wish sways profit and the schedule, and never legality.
enum class wish : std::uint8_t {
  barred,  ///< in an earlier plan, it took memory that another candidate makes better use of
  none,
  favoured,  ///< by the search for a cheaper plan
  preferred,
  required
};

/// An operand of a call. Two calls may have their arguments in one place.
using call_item = std::pair<node_id, const argument*>;

class wish_list {
 public:
  void set(const call_item& operand, wish made) { all_[operand.first][operand.second] = made; }

  wish of(const call_item& operand) const {
    const auto call = all_.find(operand.first);
    if (call == all_.end()) return wish::none;
    const auto found = call->second.find(operand.second);
    return found == call->second.end() ? wish::none : found->second;
  }

  bool names(node_id call) const { return all_.contains(call); }

 private:
  std::map<node_id, std::map<const argument*, wish>> all_;
};

}  // namespace hoplite::detail::reinplacing
