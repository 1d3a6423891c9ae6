// What a host asks of single operands.
#pragma once

#include <cstdint>
#include <map>

#include <hoplite/support/ids.hpp>

namespace hoplite::detail::reinplacing {

/// Weakest first. A wish sways profit and the schedule, and never legality.
enum class wish : std::uint8_t {
  barred,  ///< in an earlier plan, it took memory that a required operand then could not use
  none,
  preferred,
  required
};

/// By call and operand, which counts the values among the call's arguments.
class wish_list {
 public:
  void set(node_id call, std::uint32_t operand, wish made) { all_[{call, operand}] = made; }

  wish of(node_id call, std::uint32_t operand) const {
    const auto found = all_.find({call, operand});
    return found == all_.end() ? wish::none : found->second;
  }

  bool names(node_id call) const {
    const auto first = all_.lower_bound({call, 0});
    return first != all_.end() && first->first.first == call;
  }

 private:
  std::map<std::pair<node_id, std::uint32_t>, wish> all_;
};

}  // namespace hoplite::detail::reinplacing
