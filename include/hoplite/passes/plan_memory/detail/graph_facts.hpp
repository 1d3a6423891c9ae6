// What the planner asks the alias analysis, once for all frames and orders.
#pragma once

#include <map>
#include <optional>

#include <hoplite/analysis/detail/exposed_storages.hpp>
#include <hoplite/analysis/detail/in_flight.hpp>
#include <hoplite/analysis/detail/shared_memory.hpp>
#include <hoplite/passes/plan_memory/types.hpp>

namespace hoplite::detail::planning {

class graph_facts {
 public:
  graph_facts(const ir_index& index, const memory_params& given)
      : ir(index),
        params(given),
        memory(index, given.inputs),
        aliases(memory.aliases()),
        promised(aliases),
        exposed_(aliases, live_nodes(aliases, true), given.inputs),
        flights_(index.body_limit()),
        is_opaque_(index.node_limit()),
        is_entered_(index.node_limit()) {
    for (const node_id input : ir.inputs(ir.entry())) note_symbols(ir.type(input));
    for (const body_id body : ir.bodies()) {
      flights_[body.index].emplace(aliases, body);
      for (const node_id call : aliases[body].calls) {
        is_opaque_[call.index] = aliases.flow(call) == nullptr;
        is_entered_[call.index] =
            !is_opaque(call) && flight(body).end_of(call) == call && runs_as_typed(call) && !runs_in_parallel(call);
      }
    }
  }

  const in_flight& flight(body_id body) const { return *flights_[body.index]; }
  bool is_opaque(node_id call) const { return is_opaque_[call.index]; }
  bool has_opaque_calls() const { return std::find(is_opaque_.begin(), is_opaque_.end(), true) != is_opaque_.end(); }

  /// Whether the call's subgraphs get frames. They don't if their types don't say what runs, if several runs may
  /// overlap, or if they may still run when the call has returned.
  bool is_entered(node_id call) const { return is_entered_[call.index]; }

  /// Calls `visit` on the operands whose contents the call may read or write.
  template <class Visit>
  void for_each_accessed(node_id call, Visit visit) const {
    const op_info* op = ir.op(call);
    const value_facts& own = aliases[call];
    if (has_role(op, role::getitem) && !own.has_effect) return;
    const bool only_views = own.link == link_kind::view && !own.writes;
    const argument_span arguments = ir.arguments(call);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const bool is_viewed = only_views && i == op->aliases[0].parameter;
      if (!is_viewed && (op == nullptr || !op->shape_only[i])) for_each_value(arguments[i], visit);
    }
  }

  planned_buffer buffer_for(node_id value) const {
    const tensor_type* type = tensor_of(ir.type(value));
    if (type == nullptr) return {.value = value, .placement = buffer_placement::unknown_size, .bytes = sym::unknown()};
    planned_buffer made{.value = value, .device = as_on_tensors(type->device), .bytes = storage_bytes(value, *type)};
    if (depends_on_data(made.bytes)) made.placement = buffer_placement::data_dependent;
    if (made.bytes.is_unknown() || exposed_[value]) made.placement = buffer_placement::unknown_size;
    return made;
  }

  const ir_index& ir;
  const memory_params& params;
  const shared_memory memory;
  const alias_analysis& aliases;
  const promised_strides promised;
  std::map<std::string, interval, std::less<>> symbols;  ///< the integers that are known before the graph runs

 private:
  bool runs_in_parallel(node_id call) const {
    const auto& subgraphs = aliases.flow(call)->subgraphs;
    return std::any_of(subgraphs.begin(), subgraphs.end(),
                       [](const binding_flow& each) { return each.binding.layout->runs == runs::in_parallel; });
  }

  bool depends_on_data(const sym& number) const {
    bool found = false;
    for_each_symbol(number, [&](std::string_view name, interval) { found = found || !symbols.contains(name); });
    return found;
  }

  /// A body that was traced for other sizes than it gets, on the first trip or a later one, would overrun its buffers.
  bool runs_as_typed(node_id call) const {
    const op_info& op = *unwrap(ir, call).op;
    bool agrees = !batches(op) && !recasts(op);
    const auto compare = [&](node_id input, const argument& given, std::size_t skipped) {
      const tensor_type* declared = tensor_of(ir.type(input));
      const tensor_type* actual = given.is_value() ? tensor_of(ir.type(given.node())) : nullptr;
      if (declared == nullptr || actual == nullptr) return;
      agrees = agrees && declared->rank() + skipped == actual->rank();
      for (std::size_t d = 0; agrees && d < declared->rank(); ++d)
        agrees = provably_equal(declared->sizes[d], actual->sizes[d + skipped]) || depends_on_data(declared->sizes[d]);
    };
    for (const binding_flow& each : aliases.flow(call)->subgraphs) {
      const std::span<const node_id> inputs = ir.inputs(each.binding.body());
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const bound_input& bound = each.binding.inputs[i];
        if (bound.kind <= slot_kind::slice) compare(inputs[i], *bound.operand, bound.kind == slot_kind::slice ? 1 : 0);
        if (const std::uint32_t next = each.output_feeding(i); next != nowhere)
          compare(inputs[i], elements_of(ir.outputs(each.binding.body()))[next], 0);
      }
    }
    return agrees;
  }

  void note_symbols(const value_type& type) {
    const auto note = [&](const sym& number) {
      algebra::for_each_symbol_atom(number, [&](const sym_atom& atom) {
        if (!atom.is_real) symbols.emplace(atom.name, atom.range);
      });
    };
    for (const value_type& item : type.elements()) note_symbols(item);
    if (type.is_scalar()) note(type.scalar());
    if (!type.is_tensor()) return;
    for (const dims* list : {&type.tensor().sizes, &type.tensor().strides})
      std::for_each(list->begin(), list->end(), note);
    note(type.tensor().offset);
  }

  sym storage_bytes(node_id value, const tensor_type& type) const {
    if (is_empty(type)) return 0;
    const bool is_input = ir.position(value) < ir.inputs(memory.body_of(value)).size();
    const bool from_start = is_input || params.with_storage_offsets;
    sym elements = from_start ? algebra::add(type.offset, 1) : 1;
    for (std::size_t i = 0; i < type.rank(); ++i) {
      const sym step = max(type.strides[i], from_start ? 0 : algebra::subtract(0, type.strides[i]));
      elements = algebra::add(elements, algebra::multiply(algebra::subtract(type.sizes[i], 1), step));
    }
    sym bytes = algebra::multiply(elements, element_size(type.dtype));
    if (bytes.is_unknown() && is_static(type)) fail(ir.name(value), ": the size of ", type, " overflows 64 bits");
    return algebra::or_unknown(std::move(bytes));
  }

  exposed_storages exposed_;
  std::vector<std::optional<in_flight>> flights_;
  std::vector<bool> is_opaque_;
  std::vector<bool> is_entered_;
};

}  // namespace hoplite::detail::planning
