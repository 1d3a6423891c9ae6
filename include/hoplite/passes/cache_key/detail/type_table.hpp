// The distinct types of a graph. Nodes enter the key with a type's number, and each type enters once.
#pragma once

#include <array>
#include <hoplite/passes/cache_key/detail/symbol_order.hpp>
#include <hoplite/passes/cache_key/detail/word_stream.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/support/numbering.hpp>

namespace hoplite::detail::keying {

inline std::uint64_t device_code(device where) {
  return std::uint64_t{static_cast<std::uint16_t>(where.index)} << 8U | static_cast<std::uint8_t>(where.kind);
}

class type_table {
 public:
  /// The type must stay where it is.
  std::uint32_t number_of(const value_type& type) {
    // Most IRs keep one copy of each type, so the address usually answers.
    remembered& recent = by_address_[reinterpret_cast<std::uintptr_t>(&type) * 0x9E3779B97F4A7C15ULL >> 55U];
    if (recent.type != &type) recent = {&type, number_by_value(types_, type)};
    return recent.number;
  }

  /// Hashes the types that are new since the last call, and numbers their symbols. False if a size overflows under
  /// the symbols' stand-ins.
  bool hash_new_types(word_stream& out) {
    const std::size_t known_sizes = sizes_.things().size();
    out.word(types_.things().size() - hashed_types_);
    for (; hashed_types_ < types_.things().size(); ++hashed_types_) hash_type(*types_.things()[hashed_types_], out);
    const auto new_sizes = std::span(sizes_.things()).subspan(known_sizes);
    order_.add(new_sizes);
    for (const sym* size : new_sizes) {
      const sym renamed = order_.renamed(*size);
      if (renamed.is_unknown()) return false;
      hash_expression(renamed, out);
    }
    return true;
  }

  const symbol_order& order() const { return order_; }

 private:
  enum class size_form : std::uint8_t { small, large, symbolic, unknown };

  struct remembered {
    const value_type* type = nullptr;
    std::uint32_t number = 0;
  };

  void hash_size(const sym& size, word_stream& out) {
    if (size.is_unknown()) return out.tagged(size_form::unknown, 0);
    if (!size.is_constant()) return out.tagged(size_form::symbolic, number_by_value(sizes_, size));
    const auto value = static_cast<std::uint64_t>(size.constant());
    if (value >> 56U == 0) return out.tagged(size_form::small, value);
    out.tagged(size_form::large, 0);
    out.word(value);
  }

  void hash_type(const value_type& type, word_stream& out) {
    out.tagged(type.kind(), type.elements().size() << 8U | static_cast<std::uint8_t>(type.scalar_kind()));
    for (const value_type& element : type.elements()) hash_type(element, out);
    if (type.is_scalar()) hash_size(type.scalar(), out);
    if (!type.is_tensor()) return;
    const tensor_type& tensor = type.tensor();
    out.tagged(tensor.dtype, device_code(tensor.device));
    for (const dims* values : {&tensor.sizes, &tensor.strides}) {
      out.word(values->size());
      for (const sym& value : *values) hash_size(value, out);
    }
    hash_size(tensor.offset, out);
  }

  static void hash_expression(const sym& value, word_stream& out) {
    out.integer(value.constant_term());
    out.word(value.terms().size());
    for (const sym_term& term : value.terms()) {
      out.integer(term.coefficient);
      out.word(term.factors.size());
      for (const auto& atom : term.factors) {
        out.tagged(atom->kind, atom->arguments.size() << 1U | (atom->is_real ? 1U : 0U));
        out.text(atom->name);
        if (atom->kind == atom_kind::symbol) {
          out.integer(atom->range.low);
          out.integer(atom->range.high);
        }
        for (const sym& argument : atom->arguments) hash_expression(argument, out);
      }
    }
  }

  std::array<remembered, 512> by_address_{};
  numbering<const value_type*> types_;
  numbering<const sym*> sizes_;
  std::size_t hashed_types_ = 0;
  symbol_order order_;
};

}  // namespace hoplite::detail::keying
