// Who uses each value of a flat graph, who calls each subgraph, and which node comes first.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <hoplite/ir/graph.hpp>

namespace hoplite {

/// Built in one sweep at the first question. From then on it follows every edit to the graph, whoever makes it, at the
/// cost of that edit. The graph must outlive it and stay where it is.
class use_index {
 public:
  explicit use_index(graph& g) : g_(&g) {}
  use_index(const use_index&) = delete;
  use_index(use_index&&) = default;
  use_index& operator=(const use_index&) = delete;
  use_index& operator=(use_index&&) = default;
  ~use_index() = default;

  /// The calls that take the value, each once, in no particular order.
  std::vector<node_id> users(node_id value) {
    catch_up();
    return live_users(nodes_[value.index].first_use);
  }

  /// The calls that take the subgraph, each once, in no particular order.
  std::vector<node_id> callers(body_id body) {
    catch_up();
    return live_users(bodies_[body.index].first_use);
  }

  bool is_output(node_id value) {
    catch_up();
    const body_id body = nodes_[value.index].returned_by;
    return body && nodes_[value.index].outputs_version == bodies_[body.index].outputs_version;
  }

  /// Grows along a body's program order, and is 0 for its inputs. An edit may change it.
  std::uint64_t rank(node_id node) {
    catch_up();
    return nodes_[node.index].rank;
  }

  /// Every call and output that takes `old` takes `replacement` instead, except `replacement` itself.
  void replace_all_uses(node_id old, node_id replacement) {
    const body_id body = g_->body_of(replacement);
    if (!body || body != g_->body_of(old)) fail("a value can only be replaced by one in the same body");
    const std::vector<node_id> affected = users(old);
    const bool returned = is_output(old);
    for (const node_id user : affected) {
      if (rank(user) < rank(replacement)) fail("the replacement is defined after a use of the old value");
    }
    arena scratch;
    const auto swapped = [&](const argument& leaf) { return leaf == argument(old) ? argument(replacement) : leaf; };
    for (const node_id user : affected) {
      if (user != replacement) g_->set_call(user, g_->op(user), map_leaves(scratch, g_->arguments(user), swapped));
    }
    if (returned) g_->set_outputs(body, map_leaves(scratch, {&g_->outputs(body), 1}, swapped)[0]);
  }

  /// Takes in the edits so far. Every question does this first, so call it only to choose when the work is done.
  void catch_up() {
    if (!detail::is_recording(log_)) return rebuild();
    nodes_.resize(g_->node_limit());
    bodies_.resize(g_->body_limit());
    if (log_->empty()) return;
    for (const detail::graph_edit& edit : *log_) {
      if (edit.kind == detail::edit_kind::moved) nodes_[edit.node.index].rank = 0;
    }
    std::vector<body_id> returning;
    for (const detail::graph_edit& edit : *log_) {
      if (edit.kind == detail::edit_kind::outputs) returning.push_back(edit.body);
      if (edit.kind == detail::edit_kind::outputs || !g_->body_of(edit.node) || g_->is_input(edit.node)) continue;
      add_uses(edit.node);
      if (nodes_[edit.node.index].rank == 0) rank_around(edit.node);
    }
    std::sort(returning.begin(), returning.end());
    std::for_each(returning.begin(), std::unique(returning.begin(), returning.end()),
                  [&](body_id body) { mark_outputs(body); });
    log_->clear();
  }

 private:
  static constexpr std::uint32_t end = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint64_t top_rank = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::uint64_t rank_step = std::uint64_t{1} << 31U;

  /// Lists only grow. Stored arguments never change, so an entry holds as long as its user still has the same ones.
  struct use {
    const argument* arguments;
    node_id user;
    std::uint32_t next;
  };

  struct node_entry {
    std::uint64_t rank = 0;
    const argument* listed = nullptr;
    std::uint32_t first_use = end;
    body_id returned_by;
    std::uint32_t outputs_version = 0;
  };

  struct body_entry {
    std::uint32_t first_use = end;
    std::uint32_t outputs_version = 0;
  };

  void rebuild() {
    log_ = g_->open_log();
    uses_.clear();
    // With room to double, no early edit pays for moving an array. Pages that stay unused cost nothing.
    g_->reserve(2 * g_->node_limit());
    nodes_.reserve(2 * g_->node_limit());
    nodes_.assign(g_->node_limit(), {});
    bodies_.assign(g_->body_limit(), {});
    for (std::size_t i = 0; i < g_->body_limit(); ++i) {
      std::uint64_t rank = 0;
      for (const node_id node : g_->nodes(body_id{i})) {
        nodes_[node.index].rank = rank += rank_step;
        add_uses(node);
      }
      mark_outputs(body_id{i});
    }
    uses_.reserve(2 * uses_.size());
  }

  void add_uses(node_id user) {
    const argument_span arguments = g_->arguments(user);
    if (arguments.empty() || std::exchange(nodes_[user.index].listed, arguments.data()) == arguments.data()) return;
    for_each_leaf(arguments, [&](const argument& leaf) {
      std::uint32_t* first = nullptr;
      if (leaf.is_value() && leaf.node().index < nodes_.size()) first = &nodes_[leaf.node().index].first_use;
      if (leaf.is(argument_kind::subgraph) && leaf.body().index < bodies_.size())
        first = &bodies_[leaf.body().index].first_use;
      if (first == nullptr || (*first != end && uses_[*first].arguments == arguments.data())) return;
      uses_.push_back({arguments.data(), user, std::exchange(*first, static_cast<std::uint32_t>(uses_.size()))});
    });
  }

  void mark_outputs(body_id body) {
    const std::uint32_t current = ++bodies_[body.index].outputs_version;
    for_each_value(g_->outputs(body), [&](node_id value) {
      if (value.index >= nodes_.size()) return;
      nodes_[value.index].returned_by = body;
      nodes_[value.index].outputs_version = current;
    });
  }

  /// Unlinks the entries that no longer hold, so that each is passed over once.
  std::vector<node_id> live_users(std::uint32_t& first) {
    std::vector<node_id> found;
    for (std::uint32_t* link = &first; *link != end;) {
      use& entry = uses_[*link];
      const argument_span now = g_->arguments(entry.user);
      if (g_->body_of(entry.user) && !now.empty() && now.data() == entry.arguments) {
        found.push_back(entry.user);
        link = &entry.next;
      } else {
        *link = entry.next;
      }
    }
    return found;
  }

  /// Ranks the run of unranked nodes around one. Where they don't fit, it takes in later nodes until the room exceeds
  /// the square of their number, which is Dietz and Sleator's rule and costs amortized logarithmic time.
  void rank_around(node_id node) {
    const auto rank_of = [&](node_id some) -> std::uint64_t& { return nodes_[some.index].rank; };
    while (g_->previous(node) && rank_of(g_->previous(node)) == 0) node = g_->previous(node);
    const std::uint64_t low = g_->previous(node) ? rank_of(g_->previous(node)) : 0;
    std::uint64_t count = 0;
    node_id stop = node;
    while (stop && (rank_of(stop) == 0 || rank_of(stop) - low <= (count + 1) * (count + 1))) {
      stop = g_->next(stop);
      ++count;
    }
    const std::uint64_t step = std::min(rank_step, ((stop ? rank_of(stop) : top_rank) - low) / (count + 1));
    for (std::uint64_t rank = low; node != stop; node = g_->next(node)) rank_of(node) = rank += step;
  }

  graph* g_;
  detail::edit_log log_;
  detail::large_vector<node_entry> nodes_;
  detail::large_vector<body_entry> bodies_;
  detail::large_vector<use> uses_;
};

}  // namespace hoplite
