// The values that symbols have in this call, and the conditions on them that a compiler has relied on.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <hoplite/shape/type.hpp>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace hoplite {

/// Holds if `expression` is not zero or, given `bits`, if it is a float symbol whose value has exactly those bits.
struct guard {
  sym expression;
  std::optional<std::uint64_t> bits{};

  friend bool operator==(const guard&, const guard&) = default;
};

inline std::string to_string(const guard& condition) {
  if (!condition.bits) return to_string(condition.expression);
  return detail::concat(condition.expression, " is ", real_constant(std::bit_cast<double>(*condition.bits)));
}

/// A symbol's range is part of the symbol; its *hint*, the value that it has in this call, is kept here. A symbol with
/// no hint depends on data, and is never guarded on.
class shape_env {
 public:
  /// Fails if the value is outside the symbol's range.
  void set_hint(const sym& symbol, std::int64_t value) {
    const sym_atom& atom = lone_symbol(symbol, false);
    if (value < atom.range.low || value > atom.range.high) {
      fail(atom.name, " is ", value, ", outside its range of ", atom.range.low, " to ", atom.range.high);
    }
    store_hint(atom.name, value);
  }

  void set_real_hint(const sym& symbol, double value) { store_hint(lone_symbol(symbol, true).name, value); }

  /// Takes hints from this call's `actual` types for the graph's `declared` ones. Fails, changing nothing, if they
  /// disagree. A symbol that no size, stride, offset or scalar determines is left without a hint.
  void bind(std::span<const value_type> declared, std::span<const value_type> actual);

  /// Declares that one compilation must serve the symbol's whole range, so that no guard may depend on it.
  void keep_whole_range(const sym& symbol) { whole_.emplace(lone_symbol(symbol, is_real(symbol)).name); }

  /// Records nothing. Empty if a symbol has no hint, or the arithmetic overflows.
  std::optional<std::int64_t> hint(const sym& value) const {
    return evaluate(value, [&](std::string_view name) { return hint_of(name); });
  }

  /// Records nothing. A guard that can't be evaluated doesn't hold.
  bool holds(const guard& condition) const {
    if (!condition.bits) return can_guard(condition.expression) && hint(condition.expression).value_or(0) != 0;
    const double* const value = real_hint(condition.expression);
    return value != nullptr && std::bit_cast<std::uint64_t>(*value) == *condition.bits;
  }

  /// Answers for this call and, unless the ranges prove the answer, records it as a guard. Gives `maybe`, and no guard,
  /// if the condition depends on data or on a symbol whose range is kept whole, or overflows.
  truth ask(const sym& condition) {
    if (condition.is_constant()) return to_truth(condition != 0);
    const std::optional<std::int64_t> answer = can_guard(condition) ? hint(condition) : std::nullopt;
    if (!answer) return truth::maybe;
    add_guard({*answer != 0 ? condition : sym_not(condition)});
    return to_truth(*answer != 0);
  }

  /// The value in this call, under a guard that it stays so. Fails where `ask` would give `maybe`.
  std::int64_t specialize(const sym& value) {
    const std::optional<std::int64_t> now = hint(value);
    if (!now || ask(sym_eq(value, *now)) != truth::yes) fail_to_specialize(value);
    return *now;
  }

  double specialize_real(const sym& symbol) {
    const double* const value = real_hint(symbol);
    if (value == nullptr) fail_to_specialize(symbol);
    add_guard({symbol, std::bit_cast<std::uint64_t>(*value)});
    return *value;
  }

  /// Whether the value fits in `int32_t`. Where that can't be guarded on, the answer is the safe one: no.
  bool fits_in_32_bits(const sym& value) { return ask(is_32_bit(value)) == truth::yes; }

  /// Whether the element count fits in `int32_t`, and every position in storage up to one past its last element too.
  bool fits_in_32_bits(const tensor_type& type) {
    // The unchecked operations turn an overflow into an unknown, which gets the safe answer.
    namespace algebra = detail::algebra;
    sym count = 1;
    sym end = algebra::add(type.offset, 1);
    sym first = type.offset;
    for (std::size_t i = 0; i < type.rank(); ++i) {
      count = algebra::multiply(count, type.sizes[i]);
      const sym steps = algebra::subtract(type.sizes[i], 1);
      end = algebra::add(end, algebra::multiply(steps, max(type.strides[i], 0)));
      first = algebra::add(first, algebra::multiply(steps, min(type.strides[i], 0)));
    }
    return ask(sym_and(sym_le(count, INT32_MAX), sym_and(sym_le(end, INT32_MAX), sym_le(INT32_MIN, first)))) ==
           truth::yes;
  }

  /// In the order recorded, each once.
  std::span<const guard> guards() const { return guards_; }

  /// Fails if the guard doesn't hold now.
  void add_guard(const guard& condition) {
    if (!holds(condition)) fail("the guard ", condition, " doesn't hold for this call");
    const bool is_new = std::find(guards_.begin(), guards_.end(), condition) == guards_.end();
    if (is_new && !condition.expression.is_constant()) guards_.push_back(condition);
  }

  /// The same knowledge of `symbols`, none of any other, and no guards.
  shape_env restricted_to(std::span<const sym> symbols) const {
    shape_env narrow;
    for (const sym& symbol : symbols) {
      const std::string& name = lone_symbol(symbol, is_real(symbol)).name;
      if (const auto found = hints_.find(name); found != hints_.end()) narrow.hints_.insert(*found);
      if (keeps_whole_range(name)) narrow.whole_.insert(name);
    }
    return narrow;
  }

 private:
  using hint_value = std::variant<std::int64_t, double>;

  static const sym_atom& lone_symbol(const sym& value, bool real) {
    const sym_atom* const atom = detail::algebra::as_symbol(value);
    if (atom == nullptr || atom->is_real != real) {
      fail(value, " is not ", real ? "a float" : "an integer", " symbol");
    }
    return *atom;
  }

  static sym is_32_bit(const sym& value) { return sym_and(sym_le(INT32_MIN, value), sym_le(value, INT32_MAX)); }

  [[noreturn]] static void fail_to_specialize(const sym& value) {
    fail("cannot specialize ", value, ": it has no hint, overflows, or has a symbol whose range is kept whole");
  }

  /// Guards speak of the hints that they were recorded under.
  void store_hint(const std::string& name, hint_value value) {
    const auto [place, is_new] = hints_.try_emplace(name, value);
    if (is_new) return;
    const hint_value old = std::exchange(place->second, value);
    for (const guard& each : guards_) {
      if (holds(each)) continue;
      place->second = old;
      fail("the new value of ", name, " breaks the recorded guard ", each);
    }
  }

  std::optional<sym> hint_of(std::string_view name) const {
    const auto found = hints_.find(name);
    if (found == hints_.end()) return std::nullopt;
    if (const auto* integer = std::get_if<std::int64_t>(&found->second)) return sym(*integer);
    return real_constant(*std::get_if<double>(&found->second));
  }

  const double* real_hint(const sym& symbol) const {
    const sym_atom* const atom = detail::algebra::as_symbol(symbol);
    if (atom == nullptr || !can_guard(symbol)) return nullptr;
    return std::get_if<double>(&hints_.find(atom->name)->second);
  }

  bool keeps_whole_range(std::string_view name) const { return whole_.find(name) != whole_.end(); }

  bool can_guard(const sym& value) const {
    bool allowed = true;
    for_each_symbol(value, [&](std::string_view name, interval /*range*/) {
      allowed = allowed && hints_.find(name) != hints_.end() && !keeps_whole_range(name);
    });
    return allowed;
  }

  /// If the hints leave `declared` as `a*s + b`, sets the hint of s that makes it `actual`, and says so.
  bool solve(const sym& declared, const sym& actual);

  std::map<std::string, hint_value, std::less<>> hints_;
  std::set<std::string, std::less<>> whole_;
  std::vector<guard> guards_;
};

namespace detail::guarding {

struct equation {
  std::size_t input = 0;
  std::string_view what;
  sym declared;
  sym actual;
  /// False for the stride of a dimension of length 1 or of an empty tensor, which addresses nothing.
  bool matters = true;
};

inline void list_equations(std::size_t input, const value_type& declared, const value_type& actual,
                           std::vector<equation>& equations) {
  const auto require = [&](bool agrees) {
    if (!agrees) fail("input ", input, " is ", actual, ", but the graph takes ", declared);
  };
  if (declared.is_unknown()) return;
  require(declared.kind() == actual.kind() && declared.scalar_kind() == actual.scalar_kind() &&
          declared.elements().size() == actual.elements().size());
  for (std::size_t i = 0; i < declared.elements().size(); ++i) {
    list_equations(input, declared.elements()[i], actual.elements()[i], equations);
  }
  if (declared.is_scalar()) equations.push_back({input, "value", declared.scalar(), actual.scalar()});
  if (!declared.is_tensor()) return;
  const tensor_type& wanted = declared.tensor();
  const tensor_type& given = actual.tensor();
  require(wanted.dtype == given.dtype && wanted.device == given.device && wanted.rank() == given.rank() &&
          wanted.strides.size() == given.strides.size() && given.strides.size() == given.rank());
  const bool empty = std::find(given.sizes.begin(), given.sizes.end(), sym(0)) != given.sizes.end();
  for (std::size_t i = 0; i < wanted.rank(); ++i) {
    equations.push_back({input, "size", wanted.sizes[i], given.sizes[i]});
    equations.push_back({input, "stride", wanted.strides[i], given.strides[i], !empty && given.sizes[i] != 1});
  }
  equations.push_back({input, "offset", wanted.offset, given.offset});
}

}  // namespace detail::guarding

inline bool shape_env::solve(const sym& declared, const sym& actual) {
  const sym rest = substitute(declared, [&](std::string_view name) { return hint_of(name); });
  if (rest.terms().size() != 1 || rest.terms()[0].factors.size() != 1) return false;
  const sym_atom& unknown = *rest.terms()[0].factors[0];
  if (unknown.kind != atom_kind::symbol) return false;
  if (unknown.is_real) {
    const std::optional<double> value = detail::algebra::numeric_value(actual);
    if (value) store_hint(unknown.name, *value);
    return value.has_value();
  }
  if (!actual.is_constant()) return false;
  const sym gap = actual - rest.constant_term();
  set_hint(sym::symbol(unknown.name, unknown.range), floor_div(gap, rest.terms()[0].coefficient).constant());
  return true;
}

inline void shape_env::bind(std::span<const value_type> declared, std::span<const value_type> actual) {
  if (declared.size() != actual.size()) fail("the graph takes ", declared.size(), " inputs, not ", actual.size());
  std::vector<detail::guarding::equation> equations;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    detail::guarding::list_equations(i, declared[i], actual[i], equations);
  }
  shape_env bound = *this;
  for (bool progress = true; progress;) {
    progress = false;
    for (const auto& each : equations) progress = (each.matters && bound.solve(each.declared, each.actual)) || progress;
  }
  for (const auto& each : equations) {
    const sym expected = substitute(each.declared, [&](std::string_view name) { return bound.hint_of(name); });
    const bool overflows = expected.is_unknown() && !each.declared.is_unknown();
    if (each.matters && (overflows || detail::algebra::numeric_value(expected)) && expected != each.actual) {
      fail("input ", each.input, " has the ", each.what, ' ', each.actual, ", but the graph says ", each.declared,
           each.declared.is_constant() ? "" : detail::concat(", which is ", expected));
    }
  }
  *this = std::move(bound);
}

}  // namespace hoplite
