// Turns the outputs of subgraphs into the results of their caller.
#pragma once

#include <numeric>
#include <vector>

#include <hoplite/ir/detail/typed_call.hpp>

namespace hoplite::detail::typing {

/// Stands for numbers that differ from run to run, until `localized` gives them their names.
class placeholders {
 public:
  sym next(interval range, bool real = false) {
    const std::string name = concat("u_", count_++);
    return real ? real_symbol(name) : sym::symbol(name, range);
  }

  /// A value that is `a` or `b`. One pair always gives one symbol, so sizes that vary together stay equal.
  sym either(const sym& a, const sym& b) {
    if (a == b) return a;
    for (const choice& each : choices_) {
      if (each.a == a && each.b == b) return each.symbol;
    }
    const interval range{std::min(bounds(a).low, bounds(b).low), std::max(bounds(a).high, bounds(b).high)};
    return choices_.emplace_back(choice{a, b, next(range, is_real(a) || is_real(b))}).symbol;
  }

 private:
  struct choice {
    sym a;
    sym b;
    sym symbol;
  };
  std::vector<choice> choices_;
  std::size_t count_ = 0;
};

/// The dimensions from the innermost outwards, if both tensors are dense in that one order.
inline std::optional<std::vector<std::size_t>> common_order(const tensor_type& a, const tensor_type& b) {
  std::vector<std::size_t> left(a.rank());
  std::iota(left.rbegin(), left.rend(), std::size_t{0});
  std::vector<std::size_t> order;
  for (sym step_a = 1, step_b = 1; !left.empty();) {
    const auto next = std::find_if(left.begin(), left.end(), [&](std::size_t i) {
      return (is_unit(a.sizes[i]) || same_step(a.strides[i], step_a, a.sizes)) &&
             (is_unit(b.sizes[i]) || same_step(b.strides[i], step_b, b.sizes));
    });
    if (next == left.end()) return std::nullopt;
    step_a *= a.sizes[*next];
    step_b *= b.sizes[*next];
    order.push_back(*next);
    left.erase(next);
  }
  return order;
}

inline tensor_type merged_tensor(const tensor_type& a, const tensor_type& b, placeholders& varying) {
  tensor_type result = a;
  result.offset = varying.either(a.offset, b.offset);
  if (same_strides(a, b)) return result;
  for (std::size_t i = 0; i < a.rank(); ++i) result.sizes[i] = varying.either(a.sizes[i], b.sizes[i]);
  if (const auto order = common_order(a, b)) {
    sym step = 1;
    for (const std::size_t i : *order) step = (result.strides[i] = step) * max(result.sizes[i], 1);
    return result;
  }
  for (std::size_t i = 0; i < a.rank(); ++i) {
    if (!is_unit(result.sizes[i])) result.strides[i] = varying.either(a.strides[i], b.strides[i]);
  }
  return result;
}

/// A result that comes from one of two branches.
inline typed merged(const typed& a, const typed& b, std::size_t position, placeholders& varying, call_scope& scope) {
  const storage memory = a.memory == b.memory ? a.memory : storage{};
  if (a.type.is_unknown() || b.type.is_unknown()) return {{}, scope.fresh(false)};
  bool agree = a.type.kind() == b.type.kind() && a.type.scalar_kind() == b.type.scalar_kind() && a.size() == b.size();
  if (agree && a.type.is_tensor()) {
    const tensor_type& x = a.type.tensor();
    const tensor_type& y = b.type.tensor();
    agree = x.dtype == y.dtype && x.device == y.device && x.rank() == y.rank();
  }
  if (!agree) scope.refuse("the branches disagree on result ", position, ": ", a.type, " and ", b.type);
  if (a.type.is_tuple()) {
    std::vector<typed> parts;
    for (std::size_t i = 0; i < a.size(); ++i) parts.push_back(merged(a[i], b[i], position, varying, scope));
    return tuple_of(parts);
  }
  if (a.type.is_scalar()) {
    return {value_type::of_scalar(varying.either(a.type.scalar(), b.type.scalar()), a.type.scalar_kind())};
  }
  if (!a.type.is_tensor()) return {a.type};
  return {merged_tensor(a.type.tensor(), b.type.tensor(), varying), memory.root ? memory : scope.fresh(false)};
}

/// One fresh tensor that holds `row` from each run.
inline value_type stacked_type(const value_type& row, const sym& rows, device scalars_on) {
  if (row.is_scalar()) {
    const scalar_kind kind = row.scalar_kind();
    const dtype element = kind == scalar_kind::integer   ? dtype::i64
                          : kind == scalar_kind::boolean ? dtype::b8
                                                         : dtype::f32;
    return contiguous(element, {rows}, scalars_on);
  }
  if (!row.is_tensor()) return row.is_none() ? row : value_type{};
  dims sizes = row.tensor().sizes;
  sizes.insert(sizes.begin(), rows);
  return contiguous(row.tensor().dtype, std::move(sizes), row.tensor().device);
}

/// A symbol that arises inside a subgraph has another value in each call. This gives each such symbol a name of the
/// call's own: the one in its place in `previous`, or else a new one. `outer` holds the symbols of the operands.
inline value_type localized(const value_type& type, const value_type* previous, const symbol_set& outer,
                            call_scope& scope) {
  substitution renaming;
  std::vector<std::string> taken;
  const auto unnamed_in = [&](const sym& value, auto&& is_named) {
    std::vector<sym> found;
    for_each_symbol(value, [&](std::string_view name, interval range) {
      if (!is_unbacked(name) || outer.contains(name) || is_named(name)) return;
      const sym symbol = is_real(value) && is_symbol(value) ? value : sym::symbol(name, range);
      if (std::find(found.begin(), found.end(), symbol) == found.end()) found.push_back(symbol);
    });
    return found;
  };
  const auto is_renamed = [&](std::string_view name) { return renaming(name).has_value(); };
  const auto is_taken = [&](std::string_view name) {
    return std::find(taken.begin(), taken.end(), name) != taken.end();
  };
  map_syms(type, previous, [&](const sym& value, const sym* old, sym_place) {
    if (old == nullptr || value.is_constant()) return value;
    const std::vector<sym> inner = unnamed_in(value, is_renamed);
    const std::vector<sym> names = unnamed_in(*old, is_taken);
    for (std::size_t i = 0; i < inner.size() && inner.size() == names.size(); ++i) {
      renaming.bind(as_atom(inner[i])->name, names[i]);
      taken.push_back(as_atom(names[i])->name);
    }
    return value;
  });
  for_each_sym(type, [&](const sym& value) {
    for (const sym& inner : unnamed_in(value, is_renamed)) {
      renaming.bind(as_atom(inner)->name, scope.new_symbol(bounds(inner), is_real(inner)));
    }
  });
  return renaming.applied_to(type);
}

}  // namespace hoplite::detail::typing
