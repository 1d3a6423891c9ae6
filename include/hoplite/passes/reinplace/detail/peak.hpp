// Estimates a body's memory while it is being planned. Only profit asks, so an error here costs bytes and no result.
#pragma once

#include <numeric>
#include <vector>

#include <hoplite/passes/reinplace/detail/buffers.hpp>
#include <hoplite/passes/reinplace/detail/decision.hpp>
#include <hoplite/passes/reinplace/detail/live_bytes.hpp>

namespace hoplite::detail::reinplacing {

/// It starts from the written order, and expects each result to take its destination or a dead base. The *ceiling* is
/// the peak of that, which a program that writes in place cannot stay under. Decisions then correct the estimate.
///
///     a = exp(x)      # alive: a
///     b = relu(a)     # a; without reuse a and b, which is above the ceiling
///     return sum(b)
class peak_estimate {
 public:
  peak_estimate(const graph_facts& facts, body_id body, const destinations& destination_of, const schedule& order,
                const buffers& memory, const decisions& decided)
      : facts_(facts), ir_(facts.ir), blocks_(ir_.values(body).size()) {
    const auto end = static_cast<std::uint32_t>(blocks_.size());
    for (const node_id value : ir_.values(body)) {
      const std::uint32_t at = ir_.position(value);
      blocks_[at] = {.moved_into = at, .first = at, .last = at};
      if (!facts.is_live[value]) continue;
      for_each_value(ir_.arguments(value), [&](node_id operand) { owner_of(operand).last = at; });
      if (facts.aliases[value].link != link_kind::root) continue;
      start_block(value, memory);
      if (!facts[value].made_by) continue;
      const candidate& maker = facts.candidates[facts[value].made_by];
      const bool moves = order.is_done(maker.call) ? decided[maker].takes_base()
                                                   : destination_of[maker].memory || has_dead_base(maker);
      if (moves) blocks_[at].moved_into = owner_place(maker.base);
    }
    for_each_value(ir_.outputs(body), [&](node_id output) { owner_of(output).last = end; });
    const large_vector<std::int64_t> sure = profile(false);
    ceiling_ = *std::max_element(sure.begin(), sure.end());
    live_ = live_bytes(profile(true));
    for (const node_id node : ir_.nodes(body)) {
      const bool is_new = block_of(node).is_unweighed && !has_moved(node);
      if (is_new || (facts.is_live[node] && facts.aliases.flow(node) != nullptr))
        unweighed_.push_back(block_of(node).first);
    }
    std::sort(unweighed_.begin(), unweighed_.end());
  }

  bool weighs_all() const { return unweighed_.empty(); }

  /// Whether a new tensor for the candidate's result, and for its siblings', would lift the peak above the ceiling.
  bool needs_reuse(const candidate& of) {
    if (!has_moved(of.result)) return false;
    if (has_unknown_sizes_ || owner_of(of.result).is_input) return true;
    if (std::exchange(weighed_, of.call) != of.call) {
      std::int64_t bytes = 0;
      for (const candidate& each : facts_.candidates_of(of.call))
        bytes += each.result && has_moved(each.result) ? block_of(each.result).bytes : 0;
      is_tight_ = live_.at(ir_.position(of.call)) + bytes > ceiling_;
    }
    return is_tight_;
  }

  /// Whether there is room for all of the base's memory, as long as the result lives. The ceiling leaves out tensors of
  /// unknown size and what subgraphs hold, so there is none where those come to life.
  bool can_hold_base(const candidate& of) {
    const block& result = block_of(of.result);
    const block& base = owner_of(of.base);
    if (has_moved(of.result) || base.last >= result.last || (!base.is_unweighed && base.bytes <= result.bytes))
      return true;
    const auto next = std::upper_bound(unweighed_.begin(), unweighed_.end(), base.last);
    if (next != unweighed_.end() && *next <= result.last) return false;
    // All else of unknown size was alive beside the base.
    const std::int64_t room = has_unknown_sizes_ ? live_.at(base.last) : ceiling_;
    return live_.most(base.last + 1, result.last) + base.bytes - result.bytes <= room;
  }

  /// Whether there is room for the operands of `calls` such calls, until they run at the store.
  bool can_hold_operands(node_id call, node_id store, std::size_t calls) {
    const std::uint32_t from = ir_.position(call);
    const std::uint32_t to = ir_.position(store);
    std::vector<std::uint32_t> held;
    for_each_value(ir_.arguments(call), [&](node_id operand) { held.push_back(owner_place(operand)); });
    std::sort(held.begin(), held.end());
    held.erase(std::unique(held.begin(), held.end()), held.end());
    std::erase_if(held, [&](std::uint32_t at) { return blocks_[at].last >= to; });
    if (std::any_of(held.begin(), held.end(), [&](std::uint32_t at) { return blocks_[at].is_unweighed; }) &&
        !block_of(call).is_unweighed)
      return false;
    std::int64_t growth = has_moved(call) ? 0 : -block_of(call).bytes;
    for (const std::uint32_t at : held) growth += blocks_[at].bytes;
    if (growth <= 0) return true;

    // A part of a concatenation that is stored moves with that, whose result then goes too.
    const node_id reader = facts_.reads[facts_[call].first_read].node;
    const auto shift = [&](std::int64_t sign) {
      for (const node_id gone : {call, reader != store ? reader : node_id{}}) {
        if (gone && !has_moved(gone))
          live_.add(block_of(gone).first, block_of(gone).last, -sign * block_of(gone).bytes);
      }
      for (const std::uint32_t at : held) live_.add(blocks_[at].last + 1, to, sign * blocks_[at].bytes);
    };
    const std::int64_t limit = std::max(ceiling_, live_.most(from, to));
    shift(1);
    const std::int64_t room = limit - live_.most(from, to);
    shift(-1);
    return room >= 0 && (calls == 1 || reader != store || room / static_cast<std::int64_t>(calls - 1) >= growth);
  }

  void note_verdict(const candidate& of, bool takes_base) {
    if (!of.result || takes_base == has_moved(of.result)) return;
    block& result = block_of(of.result);
    if (takes_base) {
      live_.add(result.first, result.last, -result.bytes);
      keep_until(of.base, result.last);
      result.moved_into = owner_place(of.base);
      return;
    }
    // A result that replaces a dead block of its own size costs nothing once the call is over.
    const block& owner = owner_of(of.base);
    const bool replaces = has_dead_base(of) && !owner.is_input;
    live_.add(result.first, replaces ? result.first : owner.last, result.bytes);
  }

  void note_move(node_id call, node_id store) {
    const block& result = block_of(call);
    if (!has_moved(call)) live_.add(result.first, result.last, -result.bytes);
    for_each_value(ir_.arguments(call), [&](node_id operand) { keep_until(operand, ir_.position(store)); });
  }

 private:
  /// Larger tensors count as of unknown size, so that no sum overflows.
  static constexpr std::int64_t most_bytes = std::int64_t{1} << 38;

  /// The memory of one version, and of all that have moved into it.
  struct block {
    std::uint32_t moved_into = 0;  ///< its own position, or an earlier block's
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    bool is_input = false;      ///< it is alive anyway, so it has no bytes
    bool is_callers = false;    ///< and may not be written
    bool is_doubtful = false;   ///< it may be a view, or be computed at its store
    bool is_unweighed = false;  ///< its size is unknown, and `bytes` is 0
    std::int64_t bytes = 0;
  };

  block& block_of(node_id root) { return blocks_[ir_.position(root)]; }
  bool has_moved(node_id root) { return block_of(root).moved_into != ir_.position(root); }
  block& owner_of(node_id value) { return blocks_[owner_place(value)]; }

  std::uint32_t owner_place(node_id value) {
    std::uint32_t at = ir_.position(facts_.aliases.root(value));
    while (blocks_[at].moved_into != at) at = blocks_[at].moved_into = blocks_[blocks_[at].moved_into].moved_into;
    return at;
  }

  void start_block(node_id root, const buffers& memory) {
    block& own = block_of(root);
    const op_info* op = ir_.op(root);
    if (has_role(op, role::getitem) && ir_.arguments(root)[0].is_value())
      own.first = block_of(ir_.arguments(root)[0].node()).first;
    const allocation_id at = memory.of(root).allocation;
    own.is_input = facts_.aliases[root].is_external;
    own.is_callers = own.is_input && (!at || memory[at].is_external);
    own.is_doubtful = facts_.aliases[root].may_alias || facts_[root].is_store_source;
    if (own.is_input || facts_.layout(root) == nullptr) return;
    const sym bytes = byte_count(*facts_.layout(root));
    const bool is_known = bytes.is_constant() && bytes.constant() <= most_bytes;
    own.bytes = is_known ? bytes.constant() : 0;
    own.is_unweighed = !is_known;
    has_unknown_sizes_ = has_unknown_sizes_ || !is_known;
  }

  bool has_dead_base(const candidate& of) {
    const block& owner = owner_of(of.base);
    return facts_.version(of.base).last_read <= ir_.position(of.call) &&
           (owner.is_input ? !owner.is_callers : owner.bytes == block_of(of.result).bytes);
  }

  void keep_until(node_id value, std::uint32_t last) {
    block& owner = owner_of(value);
    if (owner.last < last) live_.add(std::exchange(owner.last, last) + 1, last, owner.bytes);
  }

  large_vector<std::int64_t> profile(bool with_doubtful) const {
    large_vector<std::int64_t> alive(blocks_.size() + 2);
    for (std::size_t at = 0; at < blocks_.size(); ++at) {
      const block& each = blocks_[at];
      if (each.moved_into != at || (each.is_doubtful && !with_doubtful)) continue;
      alive[each.first] += each.bytes;
      alive[each.last + 1] -= each.bytes;
    }
    std::partial_sum(alive.begin(), alive.end(), alive.begin());
    return alive;
  }

  const graph_facts& facts_;
  const ir_index& ir_;
  large_vector<block> blocks_;  ///< by position
  live_bytes live_;
  std::vector<std::uint32_t> unweighed_;  ///< positions at which memory of unknown size comes to life
  std::int64_t ceiling_ = 0;
  bool has_unknown_sizes_ = false;
  node_id weighed_;  ///< the call that `is_tight_` is about
  bool is_tight_ = false;
};

}  // namespace hoplite::detail::reinplacing
