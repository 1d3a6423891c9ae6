// One argument of a call: a value, a constant, a list or a subgraph.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <hoplite/shape/device.hpp>
#include <hoplite/shape/dtype.hpp>
#include <hoplite/support/arena.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite {

enum class argument_kind : std::uint8_t {
  none,
  value,
  integer,
  real,
  boolean,
  dtype,
  device,
  op,
  subgraph,
  string,
  named,  ///< a constant known by its Python spelling, such as `torch.channels_last`
  list,
  tuple,
  dict,      ///< keys and values alternate
  base_view  ///< a tensor given as a view of one of a functional wrapper's bases: see base_view.hpp
};

/// How the call's text gives the argument. It never changes the meaning.
enum class spelling : std::uint8_t { positional, keyword, omitted };

class argument;
/// A call's arguments in schema order, one for each parameter, defaults filled in.
using argument_span = std::span<const argument>;

/// Sixteen bytes that own nothing: text and items live in an `arena`, or wherever the caller keeps them.
class argument {
 public:
  constexpr argument() = default;
  constexpr argument(node_id value) : argument(argument_kind::value, value.index, 0) {}

  static constexpr argument integer(std::int64_t number) { return {argument_kind::integer, 0, number}; }
  static constexpr argument real(double number) {
    return {argument_kind::real, 0, std::bit_cast<std::int64_t>(number)};
  }
  static constexpr argument boolean(bool flag) { return {argument_kind::boolean, 0, flag ? 1 : 0}; }
  static constexpr argument of(hoplite::dtype type) { return {argument_kind::dtype, 0, static_cast<int>(type)}; }
  static constexpr argument of(op_id callee) { return {argument_kind::op, callee.index, 0}; }
  static argument of(hoplite::device place) {
    argument result{argument_kind::device, 0, 0};
    std::memcpy(&result.bits_, &place, sizeof place);
    return result;
  }
  /// `label` is the zero-terminated name by which graph text refers to the subgraph, if it has one.
  static argument of(body_id body, const char* label = nullptr) {
    return pointing(argument_kind::subgraph, body.index, label);
  }
  static argument string(std::string_view text) { return pointing(argument_kind::string, text.size(), text.data()); }
  static argument named(std::string_view text) { return pointing(argument_kind::named, text.size(), text.data()); }
  /// `kind` is list, tuple, dict or base_view.
  static argument sequence(argument_kind kind, argument_span items) {
    return pointing(kind, items.size(), items.data());
  }
  static argument list(argument_span items) { return sequence(argument_kind::list, items); }
  static argument tuple(argument_span items) { return sequence(argument_kind::tuple, items); }

  constexpr argument_kind kind() const { return kind_; }
  constexpr bool is(argument_kind kind) const { return kind_ == kind; }
  constexpr bool is_none() const { return kind_ == argument_kind::none; }
  constexpr bool is_value() const { return kind_ == argument_kind::value; }
  constexpr bool is_integer() const { return kind_ == argument_kind::integer; }
  constexpr bool is_list() const { return kind_ == argument_kind::list || kind_ == argument_kind::tuple; }
  constexpr bool has_items() const { return kind_ >= argument_kind::list; }
  constexpr bool has_text() const { return kind_ == argument_kind::string || kind_ == argument_kind::named; }

  constexpr node_id node() const { return node_id{small_}; }
  constexpr body_id body() const { return body_id{small_}; }
  constexpr op_id op() const { return op_id{small_}; }
  constexpr std::int64_t as_integer() const { return bits_; }
  constexpr double as_real() const { return std::bit_cast<double>(bits_); }
  constexpr bool as_boolean() const { return bits_ != 0; }
  constexpr hoplite::dtype as_dtype() const { return static_cast<hoplite::dtype>(bits_); }
  hoplite::device as_device() const {
    hoplite::device place;
    std::memcpy(static_cast<void*>(&place), &bits_, sizeof place);
    return place;
  }
  const char* label() const { return pointer<char>(); }
  std::string_view text() const { return {pointer<char>(), small_}; }
  /// Empty unless `has_items`.
  argument_span items() const { return has_items() ? argument_span{pointer<argument>(), small_} : argument_span{}; }

  constexpr hoplite::spelling spelling() const { return spelling_; }
  constexpr argument spelled(hoplite::spelling how) const {
    argument result = *this;
    result.spelling_ = how;
    return result;
  }
  /// The same kind and spelling around other items.
  argument with_items(argument_span others) const { return sequence(kind_, others).spelled(spelling_); }

  /// Compares meaning: reals by their bits, lists like tuples, and neither spellings nor labels.
  friend bool operator==(const argument& a, const argument& b) {
    if (a.kind_ != b.kind_ && !(a.is_list() && b.is_list())) return false;
    if (a.small_ != b.small_) return false;
    if (a.has_text()) return a.text() == b.text();
    if (a.has_items()) return std::equal(a.items().begin(), a.items().end(), b.items().begin());
    if (a.is(argument_kind::device)) return a.as_device() == b.as_device();
    return a.is(argument_kind::subgraph) || a.bits_ == b.bits_;
  }

 private:
  constexpr argument(argument_kind kind, std::uint32_t small, std::int64_t bits)
      : kind_(kind), small_(small), bits_(bits) {}

  static argument pointing(argument_kind kind, std::size_t small, const void* address) {
    return {kind, static_cast<std::uint32_t>(small), reinterpret_cast<std::intptr_t>(address)};
  }
  template <class T>
  const T* pointer() const {
    return reinterpret_cast<const T*>(static_cast<std::intptr_t>(bits_));
  }

  argument_kind kind_ = argument_kind::none;
  hoplite::spelling spelling_ = spelling::positional;
  std::uint32_t small_ = 0;
  std::int64_t bits_ = 0;
};

/// Calls `visit` on every argument that has no items, at any depth, in order.
template <class Visit>
void for_each_leaf(argument_span arguments, Visit&& visit) {
  for (const argument& item : arguments) {
    if (item.has_items()) {
      for_each_leaf(item.items(), visit);
    } else {
      visit(item);
    }
  }
}

/// Calls `visit` on the node of every value, at any depth, in order.
template <class Visit>
void for_each_value(argument_span arguments, Visit&& visit) {
  for_each_leaf(arguments, [&](const argument& leaf) {
    if (leaf.is_value()) visit(leaf.node());
  });
}

template <class Visit>
void for_each_value(const argument& one, Visit&& visit) {
  for_each_value(argument_span{&one, 1}, visit);
}

/// A list's items, or else the argument alone.
inline argument_span elements_of(const argument& one) { return one.is_list() ? one.items() : argument_span{&one, 1}; }

argument_span elements_of(const argument&& temporary) = delete;

/// A copy in `storage`, with each leaf replaced by `change(leaf)`. Spellings stay.
template <class Change>
std::span<argument> map_leaves(arena& storage, argument_span arguments, Change&& change) {
  const std::span<argument> result = storage.allocate<argument>(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const argument& item = arguments[i];
    result[i] = item.has_items() ? item.with_items(map_leaves(storage, item.items(), change))
                                 : argument(change(item)).spelled(item.spelling());
  }
  return result;
}

/// A copy that points to nothing outside `storage`.
inline std::span<argument> deep_copy(arena& storage, argument_span arguments) {
  return map_leaves(storage, arguments, [&](const argument& leaf) {
    if (leaf.is(argument_kind::string)) return argument::string(storage.copy(leaf.text()));
    if (leaf.is(argument_kind::named)) return argument::named(storage.copy(leaf.text()));
    if (leaf.is(argument_kind::subgraph) && leaf.label() != nullptr) {
      return argument::of(leaf.body(), storage.copy(std::string_view(leaf.label())).data());
    }
    return leaf;
  });
}

}  // namespace hoplite
