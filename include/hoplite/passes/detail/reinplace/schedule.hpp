// Decides the order in which a body's nodes are considered, and the order in which they finally run.
#pragma once

#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

#include <hoplite/passes/detail/reinplace/outline.hpp>

namespace hoplite::detail::reinplacing {

/// Nodes are visited in program order, except that one may wait for another: for an operand, an ordering edge, or a
/// reader that its visitor wants to run first. A body in which nothing waits costs one sweep.
class schedule {
 public:
  schedule(const graph_outline& outline, body_id body)
      : outline_(outline), ir_(outline.ir), body_(body), values_(ir_.values(body)), states_(values_.size()) {
    edges_.reserve(values_.size());
    for (std::size_t i = 0; i < ir_.inputs(body).size(); ++i) states_[i].is_done = true;
  }

  bool is_done(node_id node) const { return states_[ir_.position(node)].is_done; }

  /// `after` must not be done yet.
  void add_edge(node_id before, node_id after) {
    if (before == after) return;
    state& later = states_[ir_.position(after)];
    edges_.push_back({ir_.position(before), later.first_edge});
    later.first_edge = static_cast<std::uint32_t>(edges_.size() - 1);
    moves_nodes_ = moves_nodes_ || ir_.position(before) > ir_.position(after);
  }

  /// The visitor's `discover_vertex` returns a node to wait for, or none; then `finish_vertex` is called. When waits
  /// form a cycle, `give_up` is called on the waiter with the least `cost_of_giving_up`, which is then tried again.
  template <class Visitor>
  void run(Visitor& visitor) {
    const dataflow_graph g(ir_, body_);
    for (auto at = static_cast<std::uint32_t>(ir_.inputs(body_).size()); at < values_.size(); ++at) {
      if (!outline_[values_[at]].is_live) continue;
      attempt(at, visitor, g);
      drain(visitor, g);
    }
    while (waiting_ > 0) {
      const std::uint32_t loser = choose_loser(visitor);
      visitor.give_up(values_[loser]);
      wake(loser);
      drain(visitor, g);
    }
  }

  /// Program order, except that each node pulls ahead of itself whatever it must follow.
  template <class Visit>
  void for_each_in_final_order(Visit visit) {
    std::vector<std::pair<std::uint32_t, bool>> stack;
    for (auto at = static_cast<std::uint32_t>(ir_.inputs(body_).size()); at < values_.size(); ++at) {
      if (!outline_[values_[at]].is_live) continue;
      if (!moves_nodes_) {
        visit(values_[at]);
        continue;
      }
      for (stack.emplace_back(at, false); !stack.empty();) {
        const auto [next, is_expanded] = stack.back();
        if (is_expanded || is_emitted(next)) {
          stack.pop_back();
          if (!is_emitted(next)) visit(values_[next]);
          states_[next].is_emitted = true;
          continue;
        }
        stack.back().second = true;
        const auto first = static_cast<std::ptrdiff_t>(stack.size());
        for_each_predecessor(next, [&](std::uint32_t before) {
          if (!is_emitted(before)) stack.emplace_back(before, false);
        });
        std::sort(stack.begin() + first, stack.end(), std::greater<>());
      }
    }
  }

 private:
  /// How far to follow waits in search of a cycle, before settling for the earliest waiter.
  static constexpr int longest_walk = 256;

  struct link {
    std::uint32_t position;
    std::uint32_t next;
  };

  struct state {
    std::uint32_t first_edge = nowhere;
    std::uint32_t first_waiter = nowhere;
    std::uint32_t waits_for = nowhere;
    std::uint32_t walk = 0;
    bool is_done = false;
    bool is_parked = false;  ///< it waits by its visitor's choice
    bool is_emitted = false;
  };

  using earliest_first = std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>>;

  bool is_emitted(std::uint32_t at) const { return states_[at].is_emitted || at < ir_.inputs(body_).size(); }

  template <class Visit>
  void for_each_predecessor(std::uint32_t at, Visit visit) const {
    const value_facts& facts = outline_.aliases[values_[at]];
    if (facts.link != link_kind::root) visit(ir_.position(facts.parent));
    for_each_value(ir_.arguments(values_[at]), [&](node_id operand) { visit(ir_.position(operand)); });
    for (std::uint32_t edge = states_[at].first_edge; edge != nowhere; edge = edges_[edge].next)
      visit(edges_[edge].position);
  }

  template <class Visitor>
  void attempt(std::uint32_t at, Visitor& visitor, const dataflow_graph& g) {
    if (waiting_ > 0 || !ready_.empty()) {
      std::uint32_t latest = nowhere;
      for_each_predecessor(at, [&](std::uint32_t before) {
        if (!states_[before].is_done && (latest == nowhere || before > latest)) latest = before;
      });
      if (latest != nowhere) return wait(at, latest);
    }
    if (const node_id reader = visitor.discover_vertex(values_[at], g)) {
      wait(at, ir_.position(reader));
      states_[at].is_parked = true;
      return parked_.push(at);
    }
    states_[at].is_done = true;
    visitor.finish_vertex(values_[at], g);
    for (std::uint32_t waiter = states_[at].first_waiter; waiter != nowhere; waiter = edges_[waiter].next) {
      if (states_[edges_[waiter].position].waits_for == at) wake(edges_[waiter].position);
    }
  }

  void wait(std::uint32_t at, std::uint32_t on) {
    states_[at].waits_for = on;
    edges_.push_back({at, states_[on].first_waiter});
    states_[on].first_waiter = static_cast<std::uint32_t>(edges_.size() - 1);
    ++waiting_;
  }

  void wake(std::uint32_t at) {
    states_[at].waits_for = nowhere;
    states_[at].is_parked = false;
    --waiting_;
    ready_.push(at);
  }

  template <class Visitor>
  void drain(Visitor& visitor, const dataflow_graph& g) {
    while (!ready_.empty()) {
      const std::uint32_t at = ready_.top();
      ready_.pop();
      attempt(at, visitor, g);
    }
  }

  /// Everything that isn't done waits by now, so following waits must come to a cycle, and it has a parked node.
  template <class Visitor>
  std::uint32_t choose_loser(const Visitor& visitor) {
    while (!states_[parked_.top()].is_parked) parked_.pop();
    ++walks_;
    std::uint32_t at = parked_.top();
    for (int steps = 0; states_[at].walk != walks_; at = states_[at].waits_for) {
      if (++steps > longest_walk) return parked_.top();
      states_[at].walk = walks_;
    }
    std::uint32_t loser = nowhere;
    const auto rank = [&](std::uint32_t of) { return std::pair(visitor.cost_of_giving_up(values_[of]), of); };
    const std::uint32_t start = at;
    do {
      // One that waits for an earlier node would have gone in place in the written order, so it is not to blame.
      if (states_[at].waits_for > at && states_[at].is_parked && (loser == nowhere || rank(at) < rank(loser)))
        loser = at;
      at = states_[at].waits_for;
    } while (at != start);
    return loser == nowhere ? parked_.top() : loser;
  }

  const graph_outline& outline_;
  const ir_index& ir_;
  body_id body_;
  std::span<const node_id> values_;
  large_vector<state> states_;
  large_vector<link> edges_;  ///< the lists of ordering edges, and of waiters
  earliest_first ready_;
  earliest_first parked_;
  std::size_t waiting_ = 0;
  std::uint32_t walks_ = 0;
  bool moves_nodes_ = false;
};

}  // namespace hoplite::detail::reinplacing
