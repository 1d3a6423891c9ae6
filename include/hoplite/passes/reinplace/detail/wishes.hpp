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

/// A waiting call's wish, and its rank among those with the same.
using ranked_wish = std::pair<wish, std::size_t>;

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

  /// Of calls that wait for each other and have equal wishes, the one that was raised last is the last to give up.
  void raise(node_id call) { ranks_[call] = ++top_rank_; }
  std::size_t rank_of(node_id call) const {
    const auto found = ranks_.find(call);
    return found == ranks_.end() ? 0 : found->second;
  }

 private:
  std::map<node_id, std::map<const argument*, wish>> all_;
  std::map<node_id, std::size_t> ranks_;
  std::size_t top_rank_ = 0;
};

}  // namespace hoplite::detail::reinplacing
