// The body being written out: what each old value is called now, and who has used each buffer so far.
#pragma once

#include <vector>

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/detail/reinplace/body_state.hpp>

namespace hoplite::detail::reinplacing {

class emission {
 public:
  emission(const body_state& decided, edit_plan& whole, bool can_move_nodes)
      : state(decided),
        outline(decided.outline),
        ir(outline.ir),
        plan(whole),
        out(whole, decided.body),
        can_move(can_move_nodes),
        values_(ir.values(decided.body).size()),
        buffers_(decided.places.space_count()) {
    readers_.reserve(decided.facts.read_count);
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
    const placement& where = state.places.of(value);
    if (where.layout == nullptr && where.shift == 0) return &ir.type(value);
    return ir.type(value).is_tensor() ? type_of(state.places.region_of(value)) : plan.unknown_type();
  }

  void note_read(node_id value, node_id reader) {
    if (state.places.of(value).space == nowhere) return;
    buffer_log& log = log_of(value);
    if (log.writer) report.order.push_back({log.writer, reader});
    readers_.push_back({reader, log.first_reader});
    log.first_reader = static_cast<std::uint32_t>(readers_.size() - 1);
  }

  /// All that the old node reads, less the bases of its targets.
  void note_reads(node_id node, node_id reader, bool with_claims = true) {
    for (const read& each : outline.reads_of(node)) {
      if (with_claims || each.claim == nowhere) note_read(each.value, reader);
    }
  }

  void note_write(node_id value, node_id writer) {
    if (!value || state.places.of(value).space == nowhere) return;
    buffer_log& log = log_of(value);
    if (log.writer) report.order.push_back({log.writer, writer});
    for (std::uint32_t i = log.first_reader; i != nowhere; i = readers_[i].next)
      report.order.push_back({readers_[i].node, writer});
    log = {writer, nowhere, static_cast<std::uint32_t>(out.nodes().size())};
  }

  bool is_written_since(node_id value, std::uint32_t step) {
    return state.places.of(value).space != nowhere && log_of(value).steps_before_write > step + 1;
  }

  const body_state& state;
  const graph_outline& outline;
  const ir_index& ir;
  edit_plan& plan;
  body_writer out;
  reinplace_result report;
  const bool can_move;

 private:
  struct value_entry {
    node_id name;
    std::uint32_t step = nowhere;
    bool is_named = false;
  };
  struct buffer_log {
    node_id writer{};
    std::uint32_t first_reader = nowhere;
    std::uint32_t steps_before_write = 0;
  };
  struct reader_entry {
    node_id node;
    std::uint32_t next;
  };

  buffer_log& log_of(node_id value) { return buffers_[state.places.buffer_of(state.places.of(value).space)]; }

  large_vector<value_entry> values_;
  large_vector<buffer_log> buffers_;
  large_vector<reader_entry> readers_;
};

}  // namespace hoplite::detail::reinplacing
