// Decides the order in which a body's nodes are considered, and the order in which they finally run.
#pragma once

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

/// Counts the nodes that were settled before one. Every edge leads to a later turn.
using turn = std::uint32_t;

struct place_tag;

/// Nodes are visited in program order, except that one may wait for another: for an operand, an ordering edge, or a
/// reader that its visitor wants to run first. A body in which nothing waits costs one sweep.
class schedule {
 public:
  schedule(const graph_facts& facts, body_id body)
      : facts_(facts),
        ir_(facts.ir),
        body_(body),
        values_(ir_.values(body)),
        states_(values_.size()),
        graph_(ir_, body),
        offered_(ir_.inputs(body).size()) {
    lists_.reserve(values_.size());
    for (const node_id input : ir_.inputs(body)) states_[place_of(input)].done_at = ++now_;
  }

  bool is_done(node_id node) const { return turn_of(node) != 0; }
  turn turn_of(node_id node) const { return states_[place_of(node)].done_at; }
  turn now() const { return now_; }
  /// By position: the calls that have waited for each other.
  const disjoint_sets& rivals() const { return rivals_; }

  /// `after` must not be done before `before`.
  void add_edge(node_id before, node_id after) {
    if (before == after) return;
    lists_.push(states_[place_of(after)].predecessors, place_of(before));
    moves_nodes_ = moves_nodes_ || place_of(before) > place_of(after);
  }

  /// Offers the visitor each node that is no later than `last` and is new to it. Its `discover_vertex` returns a node
  /// to wait for, or none; then `finish_vertex` is called.
  template <class Visitor>
  void run_through(node_id last, Visitor& visitor) {
    for (; offered_ <= ir_.position(last); ++offered_) {
      if (!facts_.is_live[values_[offered_]]) continue;
      attempt(place(offered_), visitor);
      drain(visitor);
    }
  }

  bool has_offered(node_id node) const { return ir_.position(node) < offered_; }

  /// When waits form a cycle, `give_up` is called on the waiter with the weakest `wish_of`, and of those the least
  /// `cost_of_giving_up`, which is then tried again.
  template <class Visitor>
  void run_to_end(Visitor& visitor) {
    if (!values_.empty()) run_through(values_.back(), visitor);
    while (waiting_ > 0) {
      const place loser = choose_loser(visitor);
      visitor.give_up(node_at(loser));
      wake(loser);
      drain(visitor);
    }
  }

  /// The live nodes in program order, except that each pulls ahead of itself whatever it must follow.
  large_vector<node_id> final_order() const {
    large_vector<node_id> order;
    order.reserve(values_.size());
    std::vector<bool> is_placed(moves_nodes_ ? values_.size() : 0);
    std::fill_n(is_placed.begin(), moves_nodes_ ? ir_.inputs(body_).size() : 0, true);
    std::vector<std::pair<place, bool>> stack;
    for (const node_id node : ir_.nodes(body_)) {
      if (!facts_.is_live[node]) continue;
      if (!moves_nodes_) {
        order.push_back(node);
        continue;
      }
      for (stack.emplace_back(place_of(node), false); !stack.empty();) {
        const auto [next, is_expanded] = stack.back();
        if (is_expanded || is_placed[next.index]) {
          stack.pop_back();
          if (!is_placed[next.index]) order.push_back(node_at(next));
          is_placed[next.index] = true;
          continue;
        }
        stack.back().second = true;
        const auto first = static_cast<std::ptrdiff_t>(stack.size());
        for_each_predecessor(next, [&](place before) {
          if (!is_placed[before.index]) stack.emplace_back(before, false);
        });
        std::sort(stack.begin() + first, stack.end(), std::greater<>());
      }
    }
    return order;
  }

 private:
  /// A node's position in program order.
  using place = id<place_tag>;
  template <class T>
  using least_first = std::priority_queue<T, std::vector<T>, std::greater<>>;

  struct state {
    list_pool<place>::list predecessors{};
    list_pool<place>::list waiters{};
    place waits_for{};
    place shortcut{};  ///< further along its waits, with no parked node in between; stale once that is done
    turn done_at = 0;
    std::uint32_t walk = 0;
    bool is_parked = false;  ///< it waits by its visitor's choice
  };

  place place_of(node_id node) const { return place(ir_.position(node)); }
  node_id node_at(place at) const { return values_[at.index]; }

  template <class Visit>
  void for_each_predecessor(place at, Visit visit) const {
    const value_facts& alias = facts_.aliases[node_at(at)];
    if (alias.link != link_kind::root) visit(place_of(alias.parent));
    for_each_value(ir_.arguments(node_at(at)), [&](node_id operand) { visit(place_of(operand)); });
    lists_.for_each(states_[at].predecessors, visit);
  }

  template <class Visitor>
  void attempt(place at, Visitor& visitor) {
    if (waiting_ > 0 || !ready_.empty()) {
      place latest;
      for_each_predecessor(at, [&](place before) {
        if (states_[before].done_at == 0 && (!latest || before > latest)) latest = before;
      });
      if (latest) return wait(at, latest);
    }
    if (const node_id reader = visitor.discover_vertex(node_at(at), graph_)) {
      wait(at, place_of(reader));
      states_[at].is_parked = true;
      return parked_.emplace(visitor.wish_of(node_at(at)), at);
    }
    states_[at].done_at = ++now_;
    visitor.finish_vertex(node_at(at), graph_);
    lists_.for_each(states_[at].waiters, [&](place waiter) {
      if (states_[waiter].waits_for == at) wake(waiter);
    });
  }

  void wait(place at, place on) {
    states_[at].waits_for = states_[at].shortcut = on;
    lists_.push(states_[on].waiters, at);
    ++waiting_;
  }

  void wake(place at) {
    states_[at].waits_for = {};
    states_[at].is_parked = false;
    --waiting_;
    ready_.push(at);
  }

  template <class Visitor>
  void drain(Visitor& visitor) {
    while (!ready_.empty()) {
      const place at = ready_.top();
      ready_.pop();
      attempt(at, visitor);
    }
  }

  /// The first parked node that the waits lead to from this one. It halves the path, as union-find does.
  place next_parked(place from) {
    const auto hop = [&](place at) {
      const state& own = states_[at];
      return states_[own.shortcut].done_at == 0 ? own.shortcut : own.waits_for;
    };
    place at = states_[from].waits_for;
    while (!states_[at].is_parked) {
      const place next = hop(at);
      states_[at].shortcut = states_[next].is_parked ? next : hop(next);
      at = states_[at].shortcut;
    }
    return at;
  }

  /// Everything that isn't done waits by now, so following waits must come to a cycle, and it has a parked node.
  template <class Visitor>
  place choose_loser(const Visitor& visitor) {
    while (!states_[parked_.top().second].is_parked) parked_.pop();
    const place weakest = parked_.top().second;
    ++walks_;
    place at = weakest;
    for (std::size_t steps = 0; states_[at].walk != walks_; at = next_parked(at)) {
      if (!facts_.may_go_on(node_at(weakest), steps++, facts_.limits.cycle_walk)) return weakest;
      states_[at].walk = walks_;
    }
    // One that waits for an earlier node would have gone in place in the written order, so it is the last to blame.
    const auto rank = [&](place of) {
      return std::tuple(visitor.wish_of(node_at(of)), states_[of].waits_for < of,
                        visitor.cost_of_giving_up(node_at(of)), of);
    };
    place loser;
    const place start = at;
    do {
      if (!loser || rank(at) < rank(loser)) loser = at;
      rivals_.join(at.index, start.index);
      at = next_parked(at);
    } while (at != start);
    return loser;
  }

  const graph_facts& facts_;
  const ir_index& ir_;
  body_id body_;
  std::span<const node_id> values_;
  id_vector<place, state> states_;
  dataflow_graph graph_;
  std::size_t offered_;
  list_pool<place> lists_;
  least_first<place> ready_;
  least_first<std::pair<ranked_wish, place>> parked_;
  disjoint_sets rivals_;
  std::size_t waiting_ = 0;
  std::uint32_t walks_ = 0;
  turn now_ = 0;
  bool moves_nodes_ = false;
};

}  // namespace hoplite::detail::reinplacing
