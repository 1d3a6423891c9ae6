// Emits `copy_(destination, source)`, or else has the call that makes the source write straight to the destination.
#pragma once

#include <hoplite/passes/detail/reinplace/emission.hpp>

namespace hoplite::detail::reinplacing {

struct store_site {
  node_id id;           ///< for the `copy_`
  node_id destination;  ///< a planned node
  node_id in;           ///< a value in the destination's space; none if nothing else can see that memory
  node_id source;
  argument_span options{};
};

class store_emitter {
 public:
  store_emitter(emission& to, const store_site& site) : to_(to), ir_(to.ir), site_(site) {}

  /// `given` is the planned node to store. Returns the node that writes.
  node_id run(node_id given) {
    const value_type* type = &to_.plan.type(site_.destination);
    if (given == to_.name(site_.source) && can_redirect(*type)) return redirect(type);
    const op_info& op = to_.plan.op(role::copy_into, "copy_into");
    const std::span<argument> arguments = to_.plan.arguments_for(op, {site_.destination, given});
    std::copy_n(site_.options.begin(), std::min(site_.options.size(), arguments.size() - 2), arguments.begin() + 2);
    const node_id copy = to_.out.put(site_.id, &op, arguments, type);
    to_.note_read(site_.source, copy);
    to_.note_write(site_.in, copy);
    return copy;
  }

  bool was_redirected() const { return was_redirected_; }

 private:
  /// Moving a call further than this keeps its operands alive, which must then be no bigger than a few results.
  static constexpr std::size_t nearby = 32;
  static constexpr std::int64_t operands_per_result = 4;

  const planned_node& producer() const { return to_.out.nodes()[to_.step_of(site_.source)]; }

  bool can_redirect(const value_type& destination) const {
    const node_id source = site_.source;
    const node_outline& version = to_.outline[source];
    if (to_.step_of(source) == nowhere || !destination.is_tensor()) return false;
    if (to_.outline.aliases[source].link != link_kind::root || version.first_read == nowhere || version.is_viewed)
      return false;
    if (to_.outline.reads[version.first_read].next != nowhere || to_.outline.aliases[source].is_derived) return false;
    if (!to_.state.facts.writes_after(to_.outline.aliases.group(to_.state.body, source), 0).empty()) return false;
    const std::span<const target> targets = to_.outline.targets_of(source);
    if (std::any_of(targets.begin(), targets.end(), [](const target& each) { return each.saves_copy; })) return false;
    const op_info& op = *producer().op;
    if (to_.state.params.policy && !to_.state.params.policy({source, op.id, site_.in})) return false;
    if (!to_.state.params.write_in_subgraphs && to_.state.body != ir_.entry()) return false;
    return !op.has_effect && fits(op, destination.tensor()) && operands_survive(op, destination.tensor());
  }

  bool fits(const op_info& op, const tensor_type& destination) const {
    const tensor_type* result = tensor_of(to_.plan.type(to_.name(site_.source)));
    if (result == nullptr || result->dtype != destination.dtype || result->device != destination.device) return false;
    // Other kernels may assume their usual strides. Autocast skips `out` forms.
    const bool has_layout = op.def.elementwise ? same_sizes(*result, destination) : same_strides(*result, destination);
    return has_layout && !repeats_elements(destination) && (!op.out || !to_.outline.aliases[to_.state.body].is_recast);
  }

  bool operands_survive(const op_info& op, const tensor_type& destination) const {
    const memory& places = to_.state.places;
    const std::uint32_t step = to_.step_of(site_.source);
    const std::uint32_t home = site_.in ? places.of(site_.in).space : nowhere;
    std::int64_t bytes = 0;
    for (const read& operand : to_.outline.reads_of(site_.source)) {
      if (to_.is_written_since(operand.value, step)) return false;
      bytes += std::min(constant_bytes(to_.outline.layout(operand.value)), INT64_MAX / 2 - bytes);
      const std::uint32_t its = places.of(operand.value).space;
      if (its == nowhere || home == nowhere || places.buffer_of(its) != places.buffer_of(home)) continue;
      if (its != home && !places[its].is_derived && !places[home].is_derived) continue;
      if (to_.outline.aliases[places[its].root].is_unruly) return false;
      const region read = places.region_of(operand.value);
      const bool is_apart = to_.state.params.regions && !read.overlaps({&destination});
      if (its != home || (!is_apart && !(op.def.elementwise && read.coincides({&destination})))) return false;
    }
    return to_.out.nodes().size() - step <= nearby || bytes / operands_per_result <= constant_bytes(&destination);
  }

  node_id redirect(const value_type* type) {
    was_redirected_ = true;
    const planned_node old = std::exchange(to_.out.nodes()[to_.step_of(site_.source)], {});
    const bool writes_already = !old.op->out;
    const op_info& op = writes_already ? *old.op : ir_.ops()[old.op->out];
    const std::span<argument> arguments = to_.plan.arguments_for(op, old.arguments);
    argument& written = arguments[static_cast<std::size_t>(std::countr_zero(op.written.bits()))];
    written = argument(site_.destination).spelled(writes_already ? written.spelling() : spelling::keyword);
    const node_id call =
        to_.out.put(to_.can_move ? old.id : site_.id, &op, arguments, op.results.empty() ? old.type : type);
    to_.note_reads(site_.source, call);
    to_.note_write(site_.in, call);
    return call;
  }

  emission& to_;
  const ir_index& ir_;
  store_site site_;
  bool was_redirected_ = false;
};

}  // namespace hoplite::detail::reinplacing
