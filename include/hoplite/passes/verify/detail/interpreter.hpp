// Runs a graph node by node, and holds each value against its declared type.
#pragma once

#include <array>

#include <hoplite/passes/verify/detail/control_flow.hpp>
#include <hoplite/passes/verify/detail/wrappers.hpp>

namespace hoplite::detail::verifying {

/// A graph, with what all its runs need to know.
class program {
 public:
  explicit program(const ir_index& source) : index(source), last_use_(source.node_limit()) {
    for (const body_id body : index.bodies()) {
      const std::span<const node_id> values = index.values(body);
      for (const node_id node : values) {
        last_use_[node.index] = node;
        for_each_value(index.arguments(node), [&](node_id used) { last_use_[used.index] = node; });
      }
      for_each_value(index.outputs(body), [&](node_id used) { last_use_[used.index] = {}; });
      for (std::size_t i = values.size(); i-- > 0;) note_item(values[i]);
    }
    const std::span<const node_id> top = index.nodes(index.entry());
    const auto fork = std::find_if(top.begin(), top.end(), [&](node_id node) {
      return index.op(node) != nullptr && index.op(node)->role == role::switch_stream;
    });
    if (fork != top.end() && index.arguments(*fork)[0].is_integer())
      first_stream = index.arguments(*fork)[0].as_integer();
  }

  node_id last_use(node_id node) const { return last_use_[node.index]; }

  /// Where a tuple has no type for an item, the types of the items that are picked from it.
  value_type declared(node_id node) const {
    const auto found = item_types_.find(node.index);
    return found == item_types_.end() ? index.type(node) : value_type::of_tuple(found->second);
  }

  const ir_index& index;
  std::map<node_id, ways> choices;
  std::optional<std::int64_t> first_stream;  ///< the one that the first switch leaves

 private:
  void note_item(node_id node) {
    if (index.op(node) == nullptr || index.op(node)->role != role::getitem) return;
    const argument_span arguments = index.arguments(node);
    if (!arguments[0].is_value() || !arguments[1].is_integer()) return;
    const auto position = static_cast<std::size_t>(arguments[1].as_integer());
    const value_type& whole = index.type(arguments[0].node());
    if (position >= longest_tuple || !element_type(whole, position).is_unknown()) return;
    value_type type = declared(node);
    std::vector<value_type>& items = item_types_[arguments[0].node().index];
    if (items.empty()) items.assign(whole.elements().begin(), whole.elements().end());
    items.resize(std::max(items.size(), position + 1));
    if (!type.is_unknown()) items[position] = std::move(type);
  }

  static constexpr std::size_t longest_tuple = 1U << 20U;
  std::vector<node_id> last_use_;
  std::unordered_map<std::uint32_t, std::vector<value_type>> item_types_;
};

/// The first node whose declared type is untrue in one respect.
struct untrue_type {
  node_id node;
  std::string message;
};

class interpreter {
 public:
  interpreter(program& source, machine& run) : program_(source), index_(source.index), run_(run) {}

  value run_body(body_id body, const std::vector<value>& inputs, const symbol_scope* caller = nullptr) {
    const node_id calling = run_.node;
    symbol_scope symbols(caller);
    std::vector<value> values(index_.values(body).size());
    for (std::size_t i = 0; i < inputs.size(); ++i) bind(index_.inputs(body)[i], values[i] = inputs[i], symbols, true);
    for (std::size_t i = 0; i < inputs.size(); ++i) check(index_.inputs(body)[i], values[i], symbols);
    for (const node_id node : index_.nodes(body)) {
      if (!run_.limits.spend(steps_per_node) || !run_.running()) return {};
      run_.node = node;
      value& result = values[index_.position(node)] = run_node(node, values, symbols);
      if (!run_.running()) return {};
      if (result.tensor && !result.tensor->memory->last_writer) result.tensor->memory->last_writer = node;
      bind(node, result, symbols, false);
      check(node, result, symbols);
      const auto release = [&](node_id used) {
        if (program_.last_use(used) == node) values[index_.position(used)] = {};
      };
      for_each_value(index_.arguments(node), release);
      release(node);
    }
    run_.node = calling;
    operand_pool operands;
    return operands[gather({&index_.outputs(body), 1}, values, operands)[0]];
  }

  /// One for dtype, sizes and strides, and one for offsets, which graph text doesn't always give.
  std::array<untrue_type, 2> untrue_types;

 private:
  static constexpr std::int64_t steps_per_node = 200;

  argument_span gather(argument_span arguments, const std::vector<value>& values, operand_pool& operands) const {
    return map_leaves(operands.storage, arguments, [&](const argument& leaf) {
      return leaf.is_value() ? operands.add(values[index_.position(leaf.node())]) : leaf;
    });
  }

  value run_node(node_id node, const std::vector<value>& values, symbol_scope& symbols) {
    const op_info* op = index_.op(node);
    if (op == nullptr) return run_.stop(halt::cannot_tell, "its operator is not in the table");
    const argument_span given = index_.arguments(node);
    operand_pool operands;
    if (op->role == role::getitem && given[0].is_value()) {
      const value key = operands[gather(given.subspan(1), values, operands)[0]];
      return pick(values[index_.position(given[0].node())], key);
    }
    const value_type declared = program_.declared(node);
    return dispatch({*op, gather(given, values, operands), operands, declared, symbols});
  }

  value pick(const value& tuple, const value& key) {
    if (!tuple.is_tuple()) return run_.stop(halt::cannot_tell, "it picks an item of what is not known to be a tuple");
    const auto count = static_cast<std::int64_t>(tuple.items.size());
    const std::int64_t keyed = std::find(tuple.keys.begin(), tuple.keys.end(), key.digest()) - tuple.keys.begin();
    std::int64_t position = key.number.value_or(tuple.keys.empty() ? count : keyed);
    if (position < 0) position += count;
    if (position < 0 || position >= count) return run_.stop(halt::cannot_run, "it picks an item that doesn't exist");
    return tuple.items[static_cast<std::size_t>(position)];
  }

  value dispatch(const call& at) {
    const auto again = [this](const call& inner) { return dispatch(inner); };
    switch (at.op.role) {
      case role::getitem: return pick(at.operands[at.arguments[0]], at.operands[at.arguments[1]]);
      case role::attribute: return attribute(at);
      case role::functional_v1: return run_functional_v1(run_, at, again);
      case role::functional_v2: return run_functional_v2(run_, at, again);
      case role::with_effects: return run_with_effects(run_, at, again);
      case role::kernel_mutation:
      case role::kernel_functional: return run_kernel(run_, at);
      default: break;
    }
    if (at.op.def.subgraphs.empty()) return run_operator(run_, at);
    const auto enter = [&](body_id body, const std::vector<value>& inputs) {
      return run_body(body, inputs, &at.symbols);
    };
    control_flow flow(run_, at, index_, enter);
    value result = flow.run();
    if (flow.went.possible != 0 && run_.running()) {
      ways& known = program_.choices[run_.node];
      known = {flow.went.possible, known.taken | flow.went.taken};
    }
    return result;
  }

  /// Attributes of one name, digest and type are one object, whichever body asks.
  value attribute(const call& at) {
    std::string name;
    for (const argument& part : at.arguments) name += part.has_text() ? concat(part.text(), ' ') : "";
    const auto shape = at.declared.is_tensor() ? at.symbols.evaluate(at.declared.tensor()) : std::nullopt;
    if (!shape) return value::opaque(mix_text(0, name));
    const auto [entry, is_new] = run_.attributes.try_emplace(concat(name, type_of(*shape)));
    if (is_new) entry->second = value::of(run_.invent(*shape, mix_text(0, entry->first)));
    return entry->second;
  }

  /// Symbols that first appear in this node's type take their numbers from its value.
  void bind(node_id node, const value& held, symbol_scope& symbols, bool shadow) const {
    const value_type& type = index_.type(node);
    if (type.is_scalar() && held.number) symbols.bind(type.scalar(), *held.number, shadow);
    if (!type.is_tensor() || !held.tensor || type.tensor().rank() != held.tensor->sizes.size()) return;
    for (std::size_t i = 0; i < type.tensor().rank(); ++i) {
      symbols.bind(type.tensor().sizes[i], held.tensor->sizes[i], shadow);
    }
    for (std::size_t i = 0; i < type.tensor().rank(); ++i) {
      symbols.bind(type.tensor().strides[i], held.tensor->strides[i], shadow);
    }
    symbols.bind(type.tensor().offset, held.tensor->offset, shadow);
  }

  void check(node_id node, const value& held, const symbol_scope& symbols) {
    if (!index_.type(node).is_tensor() || !held.tensor) return;
    const tensor_type& said = index_.type(node).tensor();
    const tensor& actual = *held.tensor;
    const auto holds = [&](const sym& claim, std::int64_t fact) {
      return symbols.evaluate(claim).value_or(fact) == fact;
    };
    const bool is_empty = actual.count() == 0;
    bool fits = std::equal(said.sizes.begin(), said.sizes.end(), actual.sizes.begin(), actual.sizes.end(), holds);
    if (!fits && !run_.missized) run_.missized = node;
    fits = fits && said.dtype == actual.dtype;
    for (std::size_t i = 0; fits && !is_empty && i < said.rank(); ++i) {
      fits = actual.sizes[i] == 1 || holds(said.strides[i], actual.strides[i]);
    }
    if (fits && (is_empty || holds(said.offset, actual.offset))) return;
    untrue_type& first = untrue_types[fits ? 1 : 0];
    if (!first.node)
      first = {node, concat("its type says ", describe(said), ", but it is ", describe(type_of(actual)))};
  }

  program& program_;
  const ir_index& index_;
  machine& run_;
};

}  // namespace hoplite::detail::verifying
