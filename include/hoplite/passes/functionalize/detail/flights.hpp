// Pins the storages whose pure form would race with a call in flight.
//
// The pure form touches more than the program does: a scatter reads all of a base, and a copy-back writes all of an
// input. So nothing may be using the rest meanwhile:
//
//     sent = all_reduce_(x[:2])
//     x[2:].zero_()                 # its scatter would read x[:2]
//     wait(sent)
#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include <hoplite/analysis/detail/in_flight.hpp>
#include <hoplite/passes/functionalize/detail/storage_choice.hpp>

namespace hoplite::detail::functionalizing {

/// For each body, whether some caller may have a call in flight while it runs.
inline std::vector<bool> bodies_called_in_flight(const alias_analysis& aliases) {
  const ir_index& ir = aliases.ir();
  std::vector<bool> called(ir.body_limit());
  for (auto body = ir.bodies().rbegin(); body != ir.bodies().rend(); ++body) {
    if (aliases[*body].calls.empty()) continue;
    const in_flight flights(aliases, *body);
    if (flights.empty() && !called[body->index]) continue;
    // A fence waits for what was started before the body.
    std::uint32_t busy_until = called[body->index] || flights.uses_streams() ? nowhere : 0;
    for (const node_id node : ir.nodes(*body)) {
      if (flights.is_fence(node)) busy_until = std::max(busy_until, ir.position(node));
    }
    for (const node_id node : ir.nodes(*body)) {
      for_each_leaf(ir.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph) && ir.position(node) < busy_until) called[leaf.body().index] = true;
      });
      const node_id end = flights.end_of(node);
      busy_until = std::max(busy_until, end ? ir.position(end) : nowhere);
    }
  }
  return called;
}

class flight_pins {
 public:
  flight_pins(const alias_analysis& aliases, body_id body, const in_flight& flights, storage_choice& choice)
      : aliases_(aliases), ir_(aliases.ir()), body_(body), flights_(flights), choice_(choice) {}

  void run(bool is_called_in_flight) {
    if (flights_.empty() && !is_called_in_flight) return;
    for (const node_id node : ir_.nodes(body_)) {
      if (flights_.is_fence(node)) last_fence_ = node;
      if (flights_.end_of(node)) continue;
      for_each_value(ir_.arguments(node), [&](node_id operand) { never_released_[group(operand)] = node; });
    }
    auto write = aliases_[body_].writes.begin();
    for (const node_id node : ir_.nodes(body_)) {
      for (; write != aliases_[body_].writes.end() && write->call == node; ++write) {
        if (choice_.is_versioned(aliases_.root(write->value))) check(*write, is_called_in_flight);
        note_written(write->value, node);
      }
      note_written(node, node);
      for (node_id item = aliases_[node].first_item; item; item = aliases_[item].next_item) note_written(item, node);
    }
  }

 private:
  std::uint32_t group(node_id value) const { return aliases_.group(body_, value); }

  std::uint32_t end_position(node_id call) const {
    return flights_.end_of(call) ? ir_.position(flights_.end_of(call)) : nowhere;
  }

  void note_written(node_id value, node_id call) {
    if (flights_.end_of(call) == call) return;
    node_id& writer = writers_[group(value)];
    if (!writer || end_position(call) > end_position(writer)) writer = call;
  }

  void check(const write_fact& write, bool is_called_in_flight) {
    const node_id root = aliases_.root(write.value);
    const std::uint32_t at = ir_.position(write.call);
    if (flights_.uses_streams()) return choice_.pin(root, " may be in use on another stream");
    if (!flights_.end_of(write.call))
      return choice_.pin(root, " is written by ", ir_.name(write.call), ", which its graph doesn't wait for");
    if (const auto found = writers_.find(group(root)); found != writers_.end()) {
      const node_id other = found->second;
      if (other != write.call && at < end_position(other))
        return choice_.pin(root, " is written by ", ir_.name(write.call), " while ", ir_.name(other), " is in flight");
    }
    if (!aliases_[root].is_external) return;
    if (is_called_in_flight) return choice_.pin(root, " may be in use by a call that a caller has in flight");
    if (last_fence_ && at <= ir_.position(last_fence_))
      return choice_.pin(root, " may be in use by the call that ", ir_.name(last_fence_), " waits for");
    if (const auto found = never_released_.find(group(root)); found != never_released_.end())
      choice_.pin(root, " is in use by ", ir_.name(found->second), ", which its graph doesn't wait for");
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  body_id body_;
  const in_flight& flights_;
  storage_choice& choice_;
  node_id last_fence_;
  std::unordered_map<std::uint32_t, node_id> writers_;         ///< by group: the writer that ends last
  std::unordered_map<std::uint32_t, node_id> never_released_;  ///< by group: a call without an end that is given it
};

}  // namespace hoplite::detail::functionalizing
