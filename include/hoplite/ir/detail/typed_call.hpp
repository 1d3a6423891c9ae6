// What typing one call produces, and the context that it works in.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <hoplite/ir/detail/lazy_views.hpp>
#include <hoplite/ir/detail/type_symbols.hpp>
#include <hoplite/ops/op_table.hpp>
#include <hoplite/ops/subgraph_binding.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail::typing {

/// The memory of a value: the `item`th allocation of the node `root`. A tuple has one for each of its items.
struct storage {
  node_id root{};
  std::uint32_t item = 0;
  bool certain = true;  ///< If not, it may also be any other memory.
  std::shared_ptr<const std::vector<storage>> items{};

  const storage& operator[](std::size_t i) const { return items && i < items->size() ? (*items)[i] : *this; }

  friend bool operator==(const storage& a, const storage& b) {
    if (a.root != b.root || a.item != b.item || a.certain != b.certain) return false;
    return a.items == b.items || (a.items && b.items && *a.items == *b.items);
  }
};

struct typed {
  value_type type{};
  storage memory{};

  std::size_t size() const { return type.elements().size(); }
  typed operator[](std::size_t i) const { return {type.elements()[i], memory[i]}; }
};

inline typed tuple_of(const std::vector<typed>& parts) {
  std::vector<value_type> types;
  std::vector<storage> places;
  for (const typed& part : parts) {
    types.push_back(part.type);
    places.push_back(part.memory);
  }
  return {value_type::of_tuple(std::move(types)), {.items = std::make_shared<std::vector<storage>>(std::move(places))}};
}

/// A tuple's items, or else the value alone.
inline std::vector<typed> parts_of(const typed& whole) {
  if (!whole.type.is_tuple()) return {whole};
  std::vector<typed> parts;
  for (std::size_t i = 0; i < whole.size(); ++i) parts.push_back(whole[i]);
  return parts;
}

/// Reads a graph as it stands while a call in it is typed.
struct graph_reader {
  function_ref<const value_type&(node_id)> type;
  function_ref<storage(node_id)> memory;
};

/// The type of an argument or of a body's outputs. Only values, numbers and None have one.
inline typed typed_argument(const argument& given, const graph_reader& read) {
  switch (given.kind()) {
    case argument_kind::value: return {read.type(given.node()), read.memory(given.node())};
    case argument_kind::none: return {value_type::none()};
    case argument_kind::integer: return {value_type::of_scalar(given.as_integer())};
    case argument_kind::boolean: return {value_type::of_scalar(given.as_boolean() ? 1 : 0, scalar_kind::boolean)};
    case argument_kind::real: return {value_type::of_scalar(real_constant(given.as_real()), scalar_kind::floating)};
    default: break;
  }
  if (!given.is_list()) return {};
  std::vector<typed> parts;
  for (const argument& item : given.items()) parts.push_back(typed_argument(item, read));
  return tuple_of(parts);
}

/// A subgraph's outputs, when its inputs have these types.
struct body_run {
  std::vector<value_type> inputs;
  typed outputs;
};

/// What typing asks of whoever holds the graph: the builder, or the updater.
struct typing_host {
  const op_table* ops = nullptr;
  graph_reader read;
  /// The operator, which may be null, and the arguments of a node.
  function_ref<std::pair<const op_info*, argument_span>(node_id)> call_of;
  function_ref<std::span<const node_id>(body_id)> inputs_of;
  /// The annotation of a subgraph's input.
  function_ref<const value_type&(node_id)> declared;
  /// Types one subgraph of the call for these inputs. It may put symbols for their offsets and scalars.
  function_ref<body_run(const op_info&, const subgraph_binding&, const std::vector<value_type>&)> run;
  /// A symbol in use nowhere else; the same again for the same owner and number.
  function_ref<sym(node_id, std::uint32_t, interval)> new_integer;
  function_ref<std::string(node_id)> name_of;
  bool in_subgraph = false;
  /// In place of the table's.
  std::optional<tensor_defaults> defaults{};
  function_ref<void(std::string_view)> on_assumption{};
  view_chains* chains = nullptr;  ///< kept from call to call, if the graph doesn't change in between

  sym new_symbol(node_id owner, std::uint32_t number, interval range, bool real) const {
    const sym symbol = new_integer(owner, number, range);
    return real ? real_symbol(as_atom(symbol)->name) : symbol;
  }
};

/// One call being typed. It adds the stand-ins that a wrapper needs for the views it rebuilds.
class call_scope {
 public:
  call_scope(const typing_host& host, node_id node, const op_info& op) : host_(&host), node_(node), op_(&op) {}

  const typing_host& host() const { return *host_; }

  const value_type& type(node_id value) const {
    return is_stand_in(value) ? stand_ins_[top - value.index].type : host_->read.type(value);
  }
  storage memory(node_id value) const {
    return is_stand_in(value) ? stand_ins_[top - value.index].memory : host_->read.memory(value);
  }
  typed of(const argument& given) const {
    const auto type_of = [&](node_id value) -> const value_type& { return type(value); };
    const auto memory_of = [&](node_id value) { return memory(value); };
    return typed_argument(given, {type_of, memory_of});
  }

  truth is_lazy(node_id tensor) const {
    if (is_stand_in(tensor)) return truth::no;
    view_chains own;
    view_chains& chains = host_->chains != nullptr ? *host_->chains : own;
    return chains.is_lazy(tensor, type(tensor).tensor().dtype, host_->in_subgraph, host_->call_of);
  }

  node_id stand_in(typed value) {
    stand_ins_.push_back(std::move(value));
    return node_id{top - (stand_ins_.size() - 1)};
  }

  storage fresh(bool certain = true) { return {node_, allocations_++, certain}; }

  /// The type in new memory, one allocation for each tensor in it.
  typed allocated(value_type given, bool certain = true) {
    if (!given.is_tuple()) return {std::move(given), fresh(certain)};
    std::vector<typed> parts;
    for (const value_type& item : given.elements()) parts.push_back(allocated(item, certain));
    return tuple_of(parts);
  }

  sym new_symbol(interval range, bool real = false) { return host_->new_symbol(node_, symbols_++, range, real); }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    const std::string name = host_->name_of(node_);
    fail(name, name.empty() ? "" : ": ", op_->name, ": ", parts...);
  }

 private:
  static constexpr std::uint32_t top = node_id::none - 1;
  bool is_stand_in(node_id value) const { return top - value.index < stand_ins_.size(); }

  const typing_host* host_;
  node_id node_;
  const op_info* op_;
  std::vector<typed> stand_ins_;
  std::uint32_t allocations_ = 0;
  std::uint32_t symbols_ = 0;
};

}  // namespace hoplite::detail::typing
