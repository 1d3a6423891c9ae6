// Which of a call's arguments enter a key, and in what order. Hashing and describing both follow this one walk.
#pragma once

#include <algorithm>
#include <hoplite/ops/detail/roles.hpp>
#include <hoplite/ops/op_table.hpp>
#include <hoplite/support/small_vector.hpp>

namespace hoplite::detail::keying {

/// The call inside a functional or effect wrapper.
struct wrapped_call {
  const op_info* op = nullptr;
  std::size_t position = op_info::absent;  ///< of the wrapper's argument that lists the call's
};

inline wrapped_call wrapped_by(const op_table& ops, const op_info& wrapper, argument_span arguments) {
  if (!wraps_a_call(wrapper.role)) return {};
  const std::size_t at = callee_position(wrapper.role);
  if (arguments.size() < at + 2 || !arguments[at].is(argument_kind::op)) return {};
  if (arguments[at].op().index >= ops.size()) return {};
  const op_info& inner = ops[arguments[at].op()];
  if (!arguments[at + 1].is_list() || arguments[at + 1].items().size() != inner.parameters.size()) return {};
  return {&inner, at + 1};
}

/// Whether the argument stays out of the key. Wiring and code never do, whatever the declaration says.
inline bool is_unkeyed(const op_info& op, std::size_t position, const argument& given) {
  if (!op.unkeyed[position]) return false;
  bool constant = true;
  for_each_leaf({&given, 1}, [&](const argument& leaf) {
    constant = constant && !leaf.is_value() && !leaf.is(argument_kind::subgraph) && !leaf.is(argument_kind::op);
  });
  return constant;
}

// A Sink has leaf(argument), open(kind, count), close(), unkeyed() and attribute(name).

template <class Sink>
void walk_argument(const argument& given, Sink& sink) {
  if (!given.has_items()) return sink.leaf(given);
  sink.open(given.is_list() ? argument_kind::list : given.kind(), given.items().size());
  for (const argument& item : given.items()) {
    if (item.has_items()) {
      walk_argument(item, sink);
    } else {
      sink.leaf(item);
    }
  }
  sink.close();
}

/// Keywords bind by name, so they are walked in order of name.
template <class Sink>
void walk_keywords(const argument& dict, Sink& sink) {
  const argument_span items = dict.items();
  small_vector<const argument*, 8> keys;
  for (std::size_t i = 0; i < items.size(); i += 2) {
    if (!items[i].is(argument_kind::string) || i + 1 == items.size()) return walk_argument(dict, sink);
    keys.push_back(&items[i]);
  }
  std::sort(keys.begin(), keys.end(),
            [](const argument* a, const argument* b) { return std::pair(a->text(), a) < std::pair(b->text(), b); });
  sink.open(argument_kind::dict, items.size());
  for (const argument* key : keys) {
    sink.leaf(key[0]);
    walk_argument(key[1], sink);
  }
  sink.close();
}

/// False if each argument of the operator's calls is walked as it stands, which is the fast and usual case.
inline bool has_special_parameters(const op_info& op) {
  const auto takes_keywords = [](const parameter& each) { return each.other_keywords; };
  return op.takes_code || !op.unkeyed.empty() || op.role == role::attribute || wraps_a_call(op.role) ||
         runs_a_kernel(op.role) || std::any_of(op.parameters.begin(), op.parameters.end(), takes_keywords);
}

template <class Sink>
void walk_parameter(const op_table& ops, const op_info& op, argument_span arguments, std::size_t position, Sink& sink) {
  const argument& given = arguments[position];
  if (op.role == role::attribute && position == 0 && given.has_text()) return sink.attribute(given.text());
  if (is_unkeyed(op, position, given)) return sink.unkeyed();
  if (given.is(argument_kind::dict) && (runs_a_kernel(op.role) || op.parameters[position].other_keywords)) {
    return walk_keywords(given, sink);
  }
  const wrapped_call inner = wrapped_by(ops, op, arguments);
  if (inner.position != position) return walk_argument(given, sink);
  sink.open(argument_kind::list, given.items().size());
  for (std::size_t i = 0; i < given.items().size(); ++i) walk_parameter(ops, *inner.op, given.items(), i, sink);
  sink.close();
}

}  // namespace hoplite::detail::keying
