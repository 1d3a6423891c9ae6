// Types a higher-order call from its declared layouts alone.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <hoplite/ir/detail/result_merging.hpp>
#include <hoplite/ops/subgraph_binding.hpp>

namespace hoplite::detail::typing {

class subgraph_typer {
 public:
  subgraph_typer(call_scope& scope, const op_info& op, argument_span arguments)
      : scope_(scope), host_(scope.host()), op_(op), arguments_(arguments) {
    for_each_value(arguments, [&](node_id operand) { outer_.add(scope.type(operand)); });
  }

  /// Unknown if no layout says what the operator returns.
  typed result(const value_type* previous) {
    const auto bindings = bind_subgraphs(op_, arguments_);
    std::optional<typed> whole;
    // A carry only ever goes from a fixed offset to a varying one, so this ends.
    for (std::size_t moving = 0;; moving = moving_.size()) {
      whole.reset();
      for (const subgraph_binding& binding : bindings) {
        std::optional<typed> returned = run(binding);
        if (!returned) continue;
        whole = whole && binding.layout->runs == runs::one_of ? merged_branches(*whole, *returned) : *returned;
      }
      if (moving_.size() == moving) break;
    }
    if (!whole) return {{}, scope_.fresh(false)};
    return {localized(whole->type, previous, outer_, scope_), whole->memory};
  }

 private:
  /// One run of one subgraph, with its outputs in the caller's terms.
  struct traced {
    const subgraph_binding& binding;
    std::unordered_map<std::uint32_t, std::size_t> input_at{};
    std::unordered_map<std::uint64_t, storage> allocations{};
  };

  std::optional<typed> run(const subgraph_binding& binding) {
    const std::span<const node_id> inputs = host_.inputs_of(binding.body());
    if (inputs.size() != binding.inputs.size()) {
      scope_.refuse("'", binding.layout->argument, "' takes ", inputs.size(), " inputs, but the call gives it ",
                    binding.inputs.size());
    }
    traced trace{binding};
    std::vector<value_type> wanted;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      wanted.push_back(input_type(binding.inputs[i], inputs[i]));
      require_fit(binding, i, host_.declared(inputs[i]), wanted.back());
      trace.input_at[inputs[i].index] = i;
    }
    body_run ran = host_.run(op_, binding, wanted);
    substitution actual;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      map_syms(ran.inputs[i], &wanted[i], [&](const sym& used, const sym* given, sym_place) {
        if (given != nullptr && used != *given && is_symbol(used)) actual.bind(as_atom(used)->name, *given);
        return used;
      });
    }
    ran.outputs.type = actual.applied_to(ran.outputs.type);
    return results(trace, ran.outputs);
  }

  value_type input_type(const bound_input& input, node_id node) {
    const value_type& declared = host_.declared(node);
    if (input.kind == slot_kind::shard) return declared;
    if (input.kind == slot_kind::index) {
      const bool given = declared.is_tensor() && is_integral(declared.tensor().dtype);
      return contiguous(given ? declared.tensor().dtype : dtype::i32, {}, home());
    }
    value_type operand = scope_.of(*input.operand).type;
    if (operand.is_unknown()) return declared;
    if (input.kind == slot_kind::capture) return operand;
    if (input.kind == slot_kind::carry) {
      if (operand.is_scalar()) {
        const bool real = operand.scalar_kind() == scalar_kind::floating;
        return value_type::of_scalar(own_symbol(node, range_of(operand), real), operand.scalar_kind());
      }
      return moving_.contains(input.operand) ? at_offset(operand.tensor(), own_symbol(node, non_negative)) : operand;
    }
    const std::string_view parameter = op_.parameters[input.parameter].name;
    if (!operand.is_tensor()) scope_.refuse("'", parameter, "' must hold tensors, not ", operand);
    tensor_type row = operand.tensor();
    if (input.kind == slot_kind::scalar_like) return contiguous(row.dtype, {}, row.device);
    if (row.rank() == 0) scope_.refuse("'", parameter, "' holds a tensor with no rows: ", operand);
    if (rows_ && provably_different(*rows_, row.sizes[0])) {
      scope_.refuse("'", parameter, "' holds tensors of ", *rows_, " and of ", row.sizes[0], " rows");
    }
    if (!rows_) rows_ = row.sizes[0];
    row.sizes.erase(row.sizes.begin());
    row.strides.erase(row.strides.begin());
    return at_offset(std::move(row), own_symbol(node, non_negative));
  }

  /// The symbol for an input's offset or value, where that differs from run to run.
  sym own_symbol(node_id input, interval range, bool real = false) const {
    const std::optional<sym> declared = declared_symbol(host_.declared(input), outer_);
    return declared ? *declared : host_.new_symbol(input, 0, range, real);
  }

  /// Where the tensors that the operator makes up live.
  device home() const {
    std::optional<device> found;
    for_each_value(arguments_, [&](node_id operand) {
      if (!found && scope_.type(operand).is_tensor()) found = scope_.type(operand).tensor().device;
    });
    return found.value_or(device{});
  }

  static bool same_size(const sym& a, const sym& b) {
    return a == b || ((depends_on_data(a) || depends_on_data(b)) && !provably_different(a, b));
  }

  static bool same_extent(const tensor_type& a, const tensor_type& b) {
    return a.device == b.device &&
           std::equal(a.sizes.begin(), a.sizes.end(), b.sizes.begin(), b.sizes.end(), same_size);
  }

  /// A body may hold its inputs' sizes and device as literals, so only dtype, strides and offset can flow in.
  void require_fit(const subgraph_binding& binding, std::size_t position, const value_type& declared,
                   const value_type& wanted) const {
    if (!declared.is_tensor() && !(declared.is_scalar() && wanted.is_tensor())) return;
    if (declared.is_tensor() && wanted.is_tensor() && same_extent(declared.tensor(), wanted.tensor())) return;
    scope_.refuse("input ", position, " of '", binding.layout->argument, "' is ", declared, ", but the call gives it ",
                  wanted, "; a subgraph fits only one size and device");
  }

  std::optional<typed> results(traced& trace, const typed& outputs) {
    const std::vector<typed> parts = parts_of(outputs);
    const auto bound = trace.binding.results(op_, parts.size());
    if (bound.size() != parts.size()) {
      scope_.refuse("'", trace.binding.layout->argument, "' returns ", parts.size(), " values instead of ",
                    bound.size());
    }
    std::vector<typed> returned;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      switch (bound[i].kind) {
        case slot_kind::predicate: require_predicate(trace.binding, parts[i].type); break;
        case slot_kind::carry: returned.push_back(carried(trace, bound[i], parts[i])); break;
        case slot_kind::stacked_carry: carried(trace, bound[i], parts[i]); [[fallthrough]];
        case slot_kind::stacked: returned.push_back(stacked_result(parts[i].type)); break;
        case slot_kind::forwarded: returned.push_back(forwarded_result(trace, parts[i])); break;
        default: break;
      }
    }
    const slot_kind last = trace.binding.layout->results[trace.binding.layout->results.size() - 1].kind;
    if (last == slot_kind::internal || (last == slot_kind::predicate && returned.empty())) return std::nullopt;
    return last == slot_kind::forwarded && !outputs.type.is_tuple() ? returned[0] : tuple_of(returned);
  }

  void require_predicate(const subgraph_binding& binding, const value_type& type) const {
    if (!type.is_tensor() || !provably_different(element_count(type.tensor()), 1)) return;
    scope_.refuse("'", binding.layout->argument, "' must return one boolean, not ", type);
  }

  typed stacked_result(const value_type& row) {
    if (!rows_) rows_ = varying_.next({1, interval::highest});
    return scope_.allocated(stacked_type(row, *rows_, home()));
  }

  typed carried(const traced& trace, const bound_result& slot, const typed& next) {
    const argument* operand = trace.binding.inputs[slot.input].operand;
    typed first = scope_.of(*operand);
    if (first.type.is_unknown() || next.type.is_unknown()) return {{}, scope_.fresh(false)};
    if (!returns_like(first.type, next.type)) {
      scope_.refuse("carry ", slot.result, " has no fixed point: it enters '", trace.binding.layout->argument, "' as ",
                    first.type, " and comes back as ", next.type);
    }
    if (first.type.is_scalar()) {
      const scalar_kind kind = first.type.scalar_kind();
      return {value_type::of_scalar(varying_.next(range_of(first.type), kind == scalar_kind::floating), kind)};
    }
    if (!first.type.is_tensor()) return first;
    if (first.type.tensor().offset != next.type.tensor().offset) moving_.insert(operand);
    const auto source = trace.input_at.find(next.memory.root.index);
    const bool stays = next.memory.certain && source != trace.input_at.end() && source->second == slot.input;
    return {moving_.contains(operand) ? at_offset(first.type.tensor(), varying_.next(non_negative)) : first.type,
            stays ? first.memory : scope_.fresh(false)};
  }

  static bool returns_like(const value_type& first, const value_type& next) {
    if (first.kind() != next.kind() || first.scalar_kind() != next.scalar_kind()) return false;
    if (!first.is_tensor()) return true;
    const tensor_type& a = first.tensor();
    const tensor_type& b = next.tensor();
    if (a.dtype != b.dtype || !same_extent(a, b)) return false;
    return is_empty(a) || !same_sizes(a, b) || same_strides(a, b);
  }

  /// The body's own allocations become the call's, and its inputs become the operands.
  typed forwarded_result(traced& trace, const typed& output) {
    if (output.type.is_tuple()) {
      std::vector<typed> parts = parts_of(output);
      for (typed& part : parts) part = forwarded_result(trace, part);
      return tuple_of(parts);
    }
    const storage& inner = output.memory;
    if (!inner.root) return output;
    if (!inner.certain) return {output.type, scope_.fresh(false)};
    if (const auto input = trace.input_at.find(inner.root.index); input != trace.input_at.end()) {
      const bound_input& source = trace.binding.inputs[input->second];
      const bool known = source.kind == slot_kind::capture && source.operand->is_value();
      return {output.type, known ? scope_.memory(source.operand->node()) : scope_.fresh(false)};
    }
    // Branches number their allocations alike, so that those which agree merge into one.
    const auto [entry, is_new] = trace.allocations.try_emplace(std::uint64_t{inner.root.index} << 32U | inner.item);
    if (is_new && trace.allocations.size() > allocations_.size()) allocations_.push_back(scope_.fresh());
    if (is_new) entry->second = allocations_[trace.allocations.size() - 1];
    return {output.type, entry->second};
  }

  typed merged_branches(const typed& a, const typed& b) {
    if (!a.type.is_tuple() || !b.type.is_tuple()) return merged(a, b, 0, varying_, scope_);
    if (a.size() != b.size()) scope_.refuse("the branches return ", a.size(), " and ", b.size(), " values");
    std::vector<typed> parts;
    for (std::size_t i = 0; i < a.size(); ++i) parts.push_back(merged(a[i], b[i], i, varying_, scope_));
    return tuple_of(parts);
  }

  call_scope& scope_;
  const typing_host& host_;
  const op_info& op_;
  argument_span arguments_;
  symbol_set outer_;
  placeholders varying_;
  std::optional<sym> rows_;
  std::unordered_set<const argument*> moving_;  ///< the carries whose offset changes between runs
  std::vector<storage> allocations_;
};

}  // namespace hoplite::detail::typing
