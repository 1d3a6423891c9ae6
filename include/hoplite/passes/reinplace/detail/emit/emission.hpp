// The body being written out: what each old value is called now, and who has used each buffer so far.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/reinplace/detail/explain_clone.hpp>

namespace hoplite::detail::reinplacing {

class emission {
 public:
  emission(const body_state& decided, edit_plan& whole, bool can_move_nodes)
      : state(decided),
        facts(decided.facts),
        ir(facts.ir),
        plan(whole),
        out(whole, decided.body),
        can_move(can_move_nodes),
        values_(ir.values(decided.body).size()),
        buffers_(decided.memory.allocation_count()) {
    readers_.reserve(decided.contents.reads.count);
    for (const node_id input : ir.inputs(decided.body)) rename(input, input);
  }

  /// The planned node that holds the value; none for a result that is None.
  node_id name(node_id value) const { return values_[ir.position(value)].name; }
  bool has_name(node_id value) const { return values_[ir.position(value)].is_named; }
  void rename(node_id value, node_id planned) {
    if (value) values_[ir.position(value)].name = planned;
    if (value) values_[ir.position(value)].is_named = true;
  }
  argument_span renamed(argument_span arguments) {
    return plan.renamed(arguments, [&](node_id value) { return name(value); });
  }

  /// From here on, calls that the plan had not reached at `writer` read `copy` for the value, and so do the outputs.
  void note_saved(node_id value, node_id copy, node_id writer) {
    saved_[value.index] = {copy, state.order.turn_of(writer)};
  }

  /// Runs `emit` with the saved values among `reads` named as their copies. What views or writes one is given the
  /// value itself.
  template <class Emit>
  void reading_saved(std::span<const read> reads, turn now, Emit emit) {
    std::vector<std::pair<node_id, node_id>> own_names;
    for (const read& each : saved_.empty() ? reads.first(0) : reads) {
      const node_id value = each.value;
      const auto found = saved_.find(value.index);
      if (found == saved_.end() || found->second.since >= now || name(value) == found->second.copy) continue;
      own_names.emplace_back(value, name(value));
      rename(value, found->second.copy);
    }
    emit();
    for (const auto& [value, own] : own_names) rename(value, own);
  }

  /// Where in `out.nodes()` the node's own call is, if it was kept as it was.
  std::uint32_t& step_of(node_id node) { return values_[ir.position(node)].step; }

  const value_type* type_of(const region& where) {
    if (where.shift == 0) return plan.keep(*where.type);
    tensor_type moved = *where.type;
    moved.offset += where.shift;
    return plan.keep(moved);
  }

  /// The value's type in its new place.
  const value_type* type_of(node_id value) {
    const placement& where = state.memory.of(value);
    if (where.layout == nullptr && where.shift == 0) return &ir.type(value);
    return ir.type(value).is_tensor() ? type_of(state.memory.region_of(value)) : plan.unknown_type();
  }

  void note_read(node_id value, node_id reader) {
    if (!state.memory.of(value).allocation) return;
    buffer_log& log = log_of(value);
    if (log.writer) report.order.push_back({log.writer, reader});
    readers_.push(log.readers, reader);
  }

  /// All that the old node reads; without claims, less the bases of its candidates. One that moves reads nothing yet.
  void note_reads(node_id node, node_id reader, bool with_claims = true) {
    if (!state.decided.is_moved(node)) note_reads_here(node, reader, with_claims);
  }

  void note_reads_here(node_id node, node_id reader, bool with_claims = true) {
    for (const read& each : facts.reads_of(node)) {
      if (each.kind == read_kind::end_of_write) {
        note_write(each.value, reader);
      } else if (with_claims || !each.claim) {
        note_read(each.value, reader);
      }
    }
  }

  void note_write(node_id value, node_id writer) {
    if (!value || !state.memory.of(value).allocation) return;
    buffer_log& log = log_of(value);
    if (log.writer) report.order.push_back({log.writer, writer});
    readers_.for_each(log.readers, [&](node_id reader) { report.order.push_back({reader, writer}); });
    log = {writer};
  }

  /// Made on first need, as most bodies keep no clone.
  const clone_explainer& clones() { return clones_ ? *clones_ : clones_.emplace(state); }

  const body_state& state;
  const graph_facts& facts;
  const ir_index& ir;
  edit_plan& plan;
  body_writer out;
  reinplace_result report;
  const bool can_move;

 private:
  struct value_entry {
    node_id name;
    std::uint32_t step = 0;
    bool is_named = false;
  };
  struct saved_copy {
    node_id copy;
    turn since = 0;
  };
  struct buffer_log {
    node_id writer{};
    list_pool<node_id>::list readers{};  ///< since that write
  };

  buffer_log& log_of(node_id value) { return buffers_[state.memory.name_of_buffer(state.memory.of(value).allocation)]; }

  large_vector<value_entry> values_;
  id_vector<allocation_id, buffer_log> buffers_;
  list_pool<node_id> readers_;
  std::optional<clone_explainer> clones_;
  std::unordered_map<std::uint32_t, saved_copy> saved_;
};

}  // namespace hoplite::detail::reinplacing
