// What a node holds during a run, and the numbers that symbols stand for.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include <hoplite/ops/argument.hpp>
#include <hoplite/passes/verify/detail/memory.hpp>
#include <hoplite/shape/type.hpp>

namespace hoplite::detail::verifying {

struct value {
  value_kind kind = value_kind::none;
  /// Shared by all names of one tensor, since `t_` changes the layout of them all.
  std::shared_ptr<verifying::tensor> tensor{};
  hoplite::scalar_kind scalar_kind = scalar_kind::integer;
  std::optional<std::int64_t> number{};
  /// What an opaque value or a scalar was derived from; 0 for a number that depends on no tensor's contents.
  fingerprint origin = 0;
  bool is_measured = false;  ///< a stride that was asked of a tensor
  std::vector<value> items{};
  std::vector<fingerprint> keys{};  ///< of a map's items

  static value of(verifying::tensor held) {
    return {.kind = value_kind::tensor, .tensor = std::make_shared<verifying::tensor>(std::move(held))};
  }
  static value of(std::vector<value> held) { return {.kind = value_kind::tuple, .items = std::move(held)}; }
  static value scalar(hoplite::scalar_kind sort, std::optional<std::int64_t> known, fingerprint from) {
    return {.kind = value_kind::scalar, .scalar_kind = sort, .number = known, .origin = from};
  }
  static value opaque(fingerprint from) { return {.kind = value_kind::opaque, .origin = from}; }

  bool is_tuple() const { return kind == value_kind::tuple; }
  /// A tuple's items, or else the value alone.
  std::vector<value> elements() const { return is_tuple() ? items : std::vector<value>{*this}; }

  fingerprint digest() const {
    if (tensor) return tensor->digest();
    fingerprint digest = mix(mix(mix(origin, kind), scalar_kind), number.value_or(0));
    for (const value& item : items) digest = mix(digest, item.digest());
    return digest;
  }
};

/// For an argument that is no value and has no items.
inline value literal_value(const argument& literal) {
  const auto seed = static_cast<fingerprint>(literal.kind());
  switch (literal.kind()) {
    case argument_kind::none: return {};
    case argument_kind::integer: return value::scalar(scalar_kind::integer, literal.as_integer(), 0);
    case argument_kind::boolean: return value::scalar(scalar_kind::boolean, literal.as_integer(), 0);
    case argument_kind::real: return value::scalar(scalar_kind::floating, {}, mix(seed, literal.as_integer()));
    case argument_kind::dtype: return value::opaque(mix(seed, literal.as_dtype()));
    case argument_kind::device: return value::opaque(mix(seed, hash_value(literal.as_device())));
    case argument_kind::op: return value::opaque(mix(seed, literal.op().index));
    default: return value::opaque(literal.has_text() ? mix_text(seed, literal.text()) : seed);
  }
}

inline tensor_type type_of(const layout& shape) {
  return {shape.dtype, shape.device, dims(shape.sizes.begin(), shape.sizes.end()),
          dims(shape.strides.begin(), shape.strides.end()), shape.offset};
}

inline value_type type_of(const value& held) {
  if (held.tensor) return type_of(*held.tensor);
  if (held.kind != value_kind::scalar) return held.kind == value_kind::none ? value_type::none() : value_type::opaque();
  return value_type::of_scalar(held.number ? sym(*held.number) : sym::unknown(), held.scalar_kind);
}

inline std::string describe(const tensor_type& type) { return concat(type, " at offset ", type.offset); }

/// The symbols of one run of one body. Those that it doesn't bind are its caller's.
class symbol_scope {
 public:
  explicit symbol_scope(const symbol_scope* caller = nullptr) : caller_(caller) {}

  std::optional<std::int64_t> find(std::string_view name) const {
    for (const symbol_scope* scope = this; scope != nullptr; scope = scope->caller_) {
      if (const auto found = scope->bound_.find(name); found != scope->bound_.end()) return found->second;
    }
    return std::nullopt;
  }

  std::optional<std::int64_t> evaluate(const sym& expression) const {
    if (expression.is_constant()) return expression.constant();
    return hoplite::evaluate(expression, [&](std::string_view name) { return find(name); });
  }

  /// Empty unless all sizes are known. Unknown strides are taken as contiguous, and an unknown offset as `offset`.
  std::optional<layout> evaluate(const tensor_type& type, std::int64_t offset = 0) const {
    layout shape{type.dtype, type.device};
    for (const sym& size : type.sizes) shape.sizes.push_back(evaluate(size).value_or(-1));
    if (std::any_of(shape.sizes.begin(), shape.sizes.end(), [](std::int64_t size) { return size < 0; })) return {};
    for (const sym& stride : type.strides) {
      if (const auto known = evaluate(stride)) shape.strides.push_back(*known);
    }
    if (shape.strides.size() != shape.sizes.size()) shape.make_contiguous();
    shape.offset = evaluate(type.offset).value_or(offset);
    return shape;
  }

  /// If the expression is one symbol that has no number yet, gives it this one. With `shadow`, the caller's don't
  /// count.
  void bind(const sym& expression, std::int64_t number, bool shadow) {
    const sym_atom* atom = algebra::as_symbol(expression);
    if (atom != nullptr && (shadow || !find(atom->name))) bound_.emplace(atom->name, number);
  }

  /// Gives each symbol that has no number a small one in its range, picked by `seed`. Returns whether there was any.
  bool choose(const sym& expression, fingerprint seed, bool shadow = false) {
    bool chose = false;
    for_each_symbol(expression, [&](std::string_view name, interval range) {
      if (shadow ? bound_.contains(name) : find(name).has_value()) return;
      const std::int64_t low = std::clamp<std::int64_t>(0, range.low, range.high);
      const fingerprint span = std::min<fingerprint>(static_cast<fingerprint>(range.high - low), 6) + 1;
      seed = mix(seed, 0);
      bound_.emplace(name, low + static_cast<std::int64_t>(seed % span));
      chose = true;
    });
    return chose;
  }

 private:
  const symbol_scope* caller_;
  std::unordered_map<std::string_view, std::int64_t> bound_;
};

}  // namespace hoplite::detail::verifying
