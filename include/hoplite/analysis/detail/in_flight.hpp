// Calls that return before their work is done, and the nodes at which it surely is.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

/// For one body. A call reads its operands and writes its results from where it stands until `end_of` it:
///
///     sent = all_gather(x)     # asynchronous
///     new = add(x, 1)          # may not write x, nor may anything touch `sent` but to view it
///     got = wait(sent)         # end_of(sent)
///
/// A call of a subgraph that leaves work unfinished never ends. Nor does any call of a body with stream operations:
/// hosts keep a call's stream beside the graph, as PyTorch does in `node.meta`, so any call may be on any stream.
class in_flight {
 public:
  in_flight(const alias_analysis& aliases, body_id body) : aliases_(aliases), ir_(aliases.ir()) {
    summaries callees;
    scan(body, callees);
  }

  /// Every call has ended when the next starts, and there is no fence.
  bool empty() const { return ends_.empty() && fences_.empty(); }
  bool uses_streams() const { return uses_streams_; }

  /// The call itself if it is synchronous, else its last wait, or no node if this body doesn't wait for all of it.
  node_id end_of(node_id call) const {
    if (uses_streams_) return {};
    if (ends_.empty()) return call;
    const auto found = ends_.find(call.index);
    return found == ends_.end() ? call : found->second;
  }

  /// Whether the call may run before earlier calls of the body have finished, other than those that make its operands.
  bool may_overtake(node_id /*call*/) const { return uses_streams_; }

  /// Whether no read or write may move across the node: a stream operation, or a wait for a call that was started
  /// elsewhere and may be using any of the body's inputs. A store that is folded into an earlier call has moved.
  bool is_fence(node_id node) const { return !fences_.empty() && fences_.contains(node.index); }

 private:
  /// What a caller sees of a body.
  struct summary {
    bool leaves_work = false;
    bool has_fence = false;
    bool uses_streams = false;
  };
  using summaries = std::unordered_map<std::uint32_t, summary>;

  in_flight(const alias_analysis& aliases, body_id body, summaries& callees) : aliases_(aliases), ir_(aliases.ir()) {
    scan(body, callees);
  }

  void scan(body_id body, summaries& callees) {
    // Starts, waits and stream operations are all effects.
    if (!aliases_.summary(body).has_effect) return;
    for (const node_id node : ir_.nodes(body)) {
      if (!aliases_[node].has_effect && !has_flight_traits(ir_.op(node))) continue;
      const summary inner = summarize_code(node, callees);
      const op_info* op = ir_.op(node);
      const bool is_stream_operation = inner.uses_streams || (op != nullptr && op->def.effects == effect::stream);
      uses_streams_ = uses_streams_ || is_stream_operation;
      if (is_stream_operation || inner.has_fence) fences_.insert(node.index);
      if (op != nullptr && !op->def.waits_for.empty()) finish(node, *op);
      if (is_wrapped_start(node)) {
        start_wrapped(node);
      } else if (inner.leaves_work) {
        ends_[node.index] = {};
      } else if (op != nullptr && op->def.asynchronous) {
        start(node, *op);
      }
    }
  }

  static bool has_flight_traits(const op_info* op) {
    return op != nullptr && (op->takes_code || op->def.asynchronous || !op->def.waits_for.empty());
  }

  /// Of the subgraphs and operators that the node is given to run.
  summary summarize_code(node_id node, summaries& callees) const {
    summary all;
    for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
      summary one;
      if (leaf.is(argument_kind::subgraph)) {
        one = summarize(leaf.body(), callees);
      } else if (leaf.is(argument_kind::op) && leaf.op().index < ir_.ops().size()) {
        const op_def& def = ir_.ops()[leaf.op()].def;
        one = {def.asynchronous, !def.waits_for.empty(), def.effects == effect::stream};
      }
      all = {all.leaves_work || one.leaves_work, all.has_fence || one.has_fence, all.uses_streams || one.uses_streams};
    });
    return all;
  }

  summary summarize(body_id callee, summaries& callees) const {
    if (const auto known = callees.find(callee.index); known != callees.end()) return known->second;
    const in_flight inner(aliases_, callee, callees);
    const bool leaves_work = std::any_of(inner.ends_.begin(), inner.ends_.end(), [](auto& end) { return !end.second; });
    return callees[callee.index] = {leaves_work, !inner.fences_.empty(), inner.uses_streams_};
  }

  /// A call is waited for through the storage of each tensor that it writes or returns.
  void start(node_id call, const op_info& op) {
    ends_[call.index] = {};
    std::size_t& awaited = awaited_[call.index];
    const auto await = [&](node_id value) {
      writers_[aliases_.root(value).index].push_back(call);
      ++awaited;
    };
    for_each_written(op, ir_.arguments(call), [&](std::size_t, const argument& item) { await(item.node()); });
    const auto is_written = [](const result_alias& alias) { return alias.kind == result_alias::same; };
    if (std::all_of(op.aliases.begin(), op.aliases.end(), is_written)) return;
    if (!op.returns_several()) return await(call);

    std::unordered_set<std::uint32_t> named;
    for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) {
      await(item);
      named.insert(aliases_.root(item).index);
    }
    // A result that no node names can't be waited for.
    if (named.size() < ir_.type(call).elements().size() || aliases_[call].is_read_whole) ++awaited;
  }

  bool is_wrapped_start(node_id node) const {
    if (!has_role(ir_.op(node), role::functional_v2)) return false;
    const unwrapped_call call = unwrap(ir_, node);
    const auto is_written = [](const result_alias& alias) { return alias.kind == result_alias::same; };
    return call.op->def.asynchronous && !call.op->takes_code && !call.bases.empty() &&
           std::all_of(call.op->aliases.begin(), call.op->aliases.end(), is_written);
  }

  /// Under the v2 wrapper the call writes the new bases, and is waited for through those.
  void start_wrapped(node_id wrapper) {
    const unwrapped_call call = unwrap(ir_, wrapper);
    ends_[wrapper.index] = {};
    awaited_[wrapper.index] = call.bases.size();
    const auto first = static_cast<std::int64_t>(first_base_result(call, nullptr));
    for (node_id item = aliases_[wrapper].first_item; item; item = aliases_[item].next_item) {
      const argument& key = ir_.arguments(item)[1];
      if (aliases_.root(item) == item && key.is_integer() && key.as_integer() >= first)
        writers_[item.index].push_back(wrapper);
    }
  }

  void finish(node_id wait, const op_info& op) {
    for_each_name(op.def.waits_for, [&](std::string_view name) {
      for_each_value(ir_.arguments(wait)[op.position_of(name)], [&](node_id value) {
        const auto writers = writers_.find(aliases_.root(value).index);
        if (writers == writers_.end()) {
          fences_.insert(wait.index);
          return;
        }
        for (const node_id call : std::exchange(writers->second, {})) {
          if (--awaited_[call.index] == 0) ends_[call.index] = wait;
        }
      });
    });
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  bool uses_streams_ = false;
  std::unordered_map<std::uint32_t, node_id> ends_;  ///< of each asynchronous call
  std::unordered_set<std::uint32_t> fences_;
  std::unordered_map<std::uint32_t, std::vector<node_id>> writers_;  ///< by root: the unfinished calls that write it
  std::unordered_map<std::uint32_t, std::size_t> awaited_;           ///< by call: its storages not yet waited for
};

}  // namespace hoplite::detail
