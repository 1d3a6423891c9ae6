// The arguments of `builder::call`, written as plain C++ values.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hoplite/ops/base_view.hpp>
#include <hoplite/support/error.hpp>

namespace hoplite {

/// An `argument` that owns its text and items. It converts from a node, number, string, dtype, device, operator,
/// subgraph, `nullptr` for None, or a vector of these.
class operand {
 public:
  operand() = default;
  operand(std::nullptr_t) {}
  /// What the argument points to must outlive the call.
  operand(argument given) : plain_(given) {}
  operand(node_id value) : plain_(value) {}
  operand(body_id body) : plain_(argument::of(body)) {}
  operand(op_id op) : plain_(argument::of(op)) {}
  operand(dtype type) : plain_(argument::of(type)) {}
  operand(device place) : plain_(argument::of(place)) {}
  operand(std::string_view text) : kind_(argument_kind::string), text_(text) {}
  operand(const char* text) : operand(std::string_view(text)) {}
  operand(const std::string& text) : operand(std::string_view(text)) {}
  operand(argument_kind kind, std::vector<operand> items) : kind_(kind), items_(std::move(items)) {}

  template <class Number>
  requires std::is_arithmetic_v<Number> operand(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      plain_ = argument::boolean(number);
    } else if constexpr (std::integral<Number>) {
      if constexpr (std::is_unsigned_v<Number> && sizeof(Number) >= sizeof(std::int64_t)) {
        if (number > Number{INT64_MAX}) fail("the integer ", number, " overflows 64 bits, signed");
      }
      plain_ = argument::integer(static_cast<std::int64_t>(number));
    } else {
      plain_ = argument::real(static_cast<double>(number));
    }
  }

  template <class Item>
  operand(const std::vector<Item>& items) : kind_(argument_kind::list), items_(items.begin(), items.end()) {}

  operand(const base_view& view) : kind_(argument_kind::base_view), items_{static_cast<int>(view.form), view.base} {
    for (std::size_t i = 0; i < base_view::field_count(view.form); ++i) items_.emplace_back(view.fields[i]);
  }

  /// Empty for a positional argument.
  std::string_view keyword() const { return keyword_; }

  /// The result points into `storage` and into this operand.
  argument lowered(arena& storage) const {
    if (kind_ == argument_kind::none) return plain_;
    if (kind_ == argument_kind::string) return argument::string(text_);
    if (kind_ == argument_kind::named) return argument::named(text_);
    const std::span<argument> items = storage.allocate<argument>(items_.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = items_[i].lowered(storage);
    return argument::sequence(kind_, items);
  }

 private:
  friend operand keyword(std::string_view name, operand value);
  friend operand named(std::string_view spelling);

  argument plain_;
  argument_kind kind_ = argument_kind::none;  ///< none if `plain_` holds the operand
  std::string text_;
  std::vector<operand> items_;
  std::string keyword_;
};

/// `name = value`
inline operand keyword(std::string_view name, operand value) {
  value.keyword_ = name;
  return value;
}

/// A constant by its Python spelling, such as `named("torch.channels_last")`.
inline operand named(std::string_view spelling) {
  operand result(spelling);
  result.kind_ = argument_kind::named;
  return result;
}

template <class... Items>
operand list(const Items&... items) {
  return {argument_kind::list, {operand(items)...}};
}

/// Keys and values alternate.
template <class... Items>
requires(sizeof...(Items) % 2 == 0) operand dict(const Items&... items) {
  return {argument_kind::dict, {operand(items)...}};
}

// The views that a v2 functional wrapper takes of its bases.

inline operand whole_base(std::size_t base) { return base_view{view_form::base, base}; }

inline operand slice_of_base(std::size_t base, std::int64_t dim, const operand& start, const operand& end) {
  return {argument_kind::base_view, {static_cast<int>(view_form::slice), base, dim, start, end}};
}

inline operand strided_in_base(std::size_t base, const operand& sizes, const operand& strides, const operand& offset) {
  return {argument_kind::base_view, {static_cast<int>(view_form::as_strided), base, sizes, strides, offset}};
}

}  // namespace hoplite
