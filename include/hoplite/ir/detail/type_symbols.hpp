// Symbols inside types: walking them, replacing them, and making up new ones.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <hoplite/shape/layout.hpp>

namespace hoplite::detail::typing {

/// Calls `visit` on each size, stride, offset and scalar.
template <class Visit>
void for_each_sym(const value_type& type, Visit&& visit) {
  if (type.is_scalar()) visit(type.scalar());
  if (type.is_tensor()) {
    for (const sym& size : type.tensor().sizes) visit(size);
    for (const sym& stride : type.tensor().strides) visit(stride);
    visit(type.tensor().offset);
  }
  for (const value_type& element : type.elements()) for_each_sym(element, visit);
}

/// The item at `position`, if `tuple` is given and has one.
inline const value_type* item_of(const value_type* tuple, std::size_t position) {
  return tuple != nullptr && position < tuple->elements().size() ? &tuple->elements()[position] : nullptr;
}

enum class sym_place : std::uint8_t { size, stride, offset, scalar };

/// Replaces each sym by `change(sym, its counterpart in other or null, place)`.
template <class Change>
value_type map_syms(const value_type& type, const value_type* other, Change&& change) {
  if (type.is_scalar()) {
    const sym* twin = other != nullptr && other->is_scalar() ? &other->scalar() : nullptr;
    return value_type::of_scalar(change(type.scalar(), twin, sym_place::scalar), type.scalar_kind());
  }
  if (type.is_tensor()) {
    tensor_type result = type.tensor();
    const bool paired = other != nullptr && other->is_tensor() && other->tensor().rank() == result.rank();
    for (std::size_t i = 0; i < result.rank(); ++i) {
      result.sizes[i] = change(result.sizes[i], paired ? &other->tensor().sizes[i] : nullptr, sym_place::size);
    }
    for (std::size_t i = 0; i < result.rank(); ++i) {
      result.strides[i] = change(result.strides[i], paired ? &other->tensor().strides[i] : nullptr, sym_place::stride);
    }
    result.offset = change(result.offset, paired ? &other->tensor().offset : nullptr, sym_place::offset);
    return result;
  }
  if (!type.is_tuple()) return type;
  std::vector<value_type> items;
  for (const value_type& item : type.elements()) items.push_back(map_syms(item, item_of(other, items.size()), change));
  return value_type::of_tuple(std::move(items));
}

inline bool has_unknown_sym(const value_type& type) {
  bool found = false;
  for_each_sym(type, [&](const sym& value) { found = found || value.is_unknown(); });
  return found;
}

/// Whether divisions, extremes and the like pile up in the value. A plain sum of many sizes is not.
inline bool is_unwieldy(const sym& value) {
  constexpr std::uint32_t most_levels = 8;
  constexpr std::uint32_t most_atoms = 96;
  const algebra::polynomial* form = algebra::access::shared(value);
  return form != nullptr && (form->depth > most_levels || (form->depth > 0 && form->weight > most_atoms));
}

inline bool is_symbol(const sym& value) { return algebra::as_symbol(value) != nullptr; }

/// A symbol that only the running program can give a value. As in PyTorch, its name starts with `u`; graph text calls
/// an offset that it doesn't know `offset_N`.
inline bool is_unbacked(std::string_view name) { return name.starts_with('u') || name.starts_with("offset_"); }

inline bool depends_on_data(const sym& value) {
  bool found = false;
  for_each_symbol(value, [&](std::string_view name, interval) { found = found || is_unbacked(name); });
  return found;
}

/// A few names, which point into the syms that they came from.
class symbol_set {
 public:
  void add(const value_type& type) {
    for_each_sym(type, [&](const sym& value) {
      for_each_symbol(value, [&](std::string_view name, interval) {
        if (!contains(name)) names_.push_back(name);
      });
    });
  }
  bool contains(std::string_view name) const { return std::find(names_.begin(), names_.end(), name) != names_.end(); }

 private:
  std::vector<std::string_view> names_;
};

/// The symbol that a subgraph's input has for its offset or value, unless something else has `taken` that name.
inline std::optional<sym> declared_symbol(const value_type& input, const symbol_set& taken) {
  const sym own = input.is_tensor() ? input.tensor().offset : input.is_scalar() ? input.scalar() : 0;
  return is_symbol(own) && !taken.contains(as_atom(own)->name) ? std::optional(own) : std::nullopt;
}

/// Symbols and their values. The first value given to a symbol stands.
class substitution {
 public:
  bool empty() const { return pairs_.empty(); }

  void bind(std::string_view name, sym value) {
    if (!(*this)(name)) pairs_.emplace_back(name, std::move(value));
  }

  std::optional<sym> operator()(std::string_view name) const {
    for (const auto& [key, value] : pairs_) {
      if (key == name) return value;
    }
    return std::nullopt;
  }

  value_type applied_to(const value_type& type) const {
    if (empty()) return type;
    return map_syms(type, nullptr, [&](const sym& value, const sym*, sym_place) {
      return value.is_constant() ? value : substitute(value, *this);
    });
  }

 private:
  std::vector<std::pair<std::string, sym>> pairs_;
};

/// Hands out the names `u0`, `u1` and so on, above all those that it was shown.
class symbol_source {
 public:
  void avoid(const value_type& type) {
    for_each_sym(type, [&](const sym& value) {
      for_each_symbol(value, [&](std::string_view name, interval) {
        std::uint64_t number = 0;
        if (!name.starts_with('u')) return;
        std::from_chars(name.data() + 1, name.data() + name.size(), number);
        next_ = std::max(next_, number + 1);
      });
    });
  }

  std::string take() { return concat('u', next_++); }

 private:
  std::uint64_t next_ = 0;
};

inline constexpr interval non_negative{0, interval::highest};

/// All that a scalar of this type could be.
inline interval range_of(const value_type& scalar) {
  return scalar.scalar_kind() == scalar_kind::boolean ? interval{0, 1} : interval{};
}

/// The same kind, dtype, device, sizes and strides. Offsets and the values of scalars may differ.
inline bool same_form(const value_type& a, const value_type& b) {
  if (a.kind() != b.kind() || a.scalar_kind() != b.scalar_kind()) return false;
  if (a.is_tensor()) {
    return a.tensor().dtype == b.tensor().dtype && a.tensor().device == b.tensor().device &&
           (same_strides(a.tensor(), b.tensor()) ||
            (a.tensor().sizes == b.tensor().sizes && a.tensor().strides == b.tensor().strides));
  }
  return std::equal(a.elements().begin(), a.elements().end(), b.elements().begin(), b.elements().end(), same_form);
}

inline value_type at_offset(tensor_type type, sym offset) {
  type.offset = std::move(offset);
  return type;
}

}  // namespace hoplite::detail::typing
