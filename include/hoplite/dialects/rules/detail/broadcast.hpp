// Broadcasting and type promotion.
#pragma once

#include <hoplite/dialects/rules/detail/strides.hpp>

namespace hoplite::detail::inferring {

inline bool may_be_one(const sym& size) { return !provably_different(size, 1); }

/// Widens `sizes` to take in `other`. Sizes that may or may not be equal are taken to be, as PyTorch asserts.
inline void broadcast(reader& in, dims& sizes, const dims& other) {
  if (sizes.empty()) {
    sizes = other;
    return;
  }
  while (sizes.size() < other.size()) insert_at(sizes, 0, 1);
  const std::size_t missing = sizes.size() - other.size();
  for (std::size_t i = 0; i < other.size(); ++i) {
    sym& have = sizes[missing + i];
    const sym& next = other[i];
    if (next == have || next == 1) continue;
    if (!may_be_one(have) && !may_be_one(next)) {
      in.require(!provably_different(have, next), "the sizes ", sizes, " and ", other, " don't broadcast");
    }
    if (have.is_constant() ? have == 1
                           : next.is_constant() || have.is_unknown() || (may_be_one(have) && !may_be_one(next))) {
      have = next;
    }
  }
}

inline bool require_expands(reader& in, const dims& from, const dims& to) {
  bool fits = from.size() <= to.size();
  for (std::size_t i = 0; fits && i < from.size(); ++i) {
    fits = !provably_different(from[i], to[to.size() - from.size() + i]) || may_be_one(from[i]);
  }
  return in.require(fits, "the sizes ", from, " don't broadcast to ", to);
}

inline dtype promote(reader& in, dtype a, dtype b) {
  const auto result = promote_types(a, b);
  in.require(result.has_value(), a, " and ", b, " have no common type");
  return result.value_or(a);
}

inline dtype as_floating(dtype type) { return category(type) <= dtype_category::integral ? dtype::f32 : type; }

/// The type in which kernels accumulate.
inline dtype widened(dtype type) {
  return type == dtype::f16 || type == dtype::bf16 ? dtype::f32 : type == dtype::c32 ? dtype::c64 : type;
}

/// The type that a Python number stands for. Empty for anything else.
inline std::optional<dtype> number_type(const reader& in, const argument& one) {
  if (one.is_integer()) return dtype::i64;
  if (one.is(argument_kind::real)) return dtype::f32;
  if (one.is(argument_kind::boolean)) return dtype::b8;
  if (one.is(argument_kind::named) && one.text().find_first_of("0123456789") != std::string_view::npos &&
      (one.text().ends_with('j') || one.text().ends_with("j)") || one.text().starts_with("complex("))) {
    return dtype::c64;
  }
  if (!one.is_value() || !in.type(one).is_scalar()) return std::nullopt;
  const scalar_kind kind = in.type(one).scalar_kind();
  return kind == scalar_kind::integer ? dtype::i64 : kind == scalar_kind::boolean ? dtype::b8 : dtype::f32;
}

/// `torch.result_type`: tensors of rank 0, and then numbers, count only if their category is higher.
class promotion {
 public:
  void add(reader& in, const tensor_type& tensor) { join(in, tensor.rank() > 0 ? ranked_ : rank_0_, tensor.dtype); }
  void add_number(reader& in, dtype type) { join(in, numbers_, type); }

  dtype result() const { return outrank(ranked_, outrank(rank_0_, numbers_)).value_or(dtype::f32); }

 private:
  using tier = std::optional<dtype>;

  static void join(reader& in, tier& into, dtype type) {
    into = !into || into == type ? type : promote(in, *into, type);
  }

  static tier outrank(tier higher, tier lower) {
    if (!higher || !lower) return higher ? higher : lower;
    if (category(*lower) <= category(*higher)) return higher;
    return is_floating(*higher) ? to_complex(*higher) : *lower;
  }

  tier ranked_;
  tier rank_0_;
  tier numbers_;
};

/// Gathers the operands of an elementwise operator.
class elementwise {
 public:
  explicit elementwise(reader& in) : in_(in) {}

  void add(std::size_t position, bool promotes = true) {
    const argument one = in_[position];
    if (!in_.is_tensor(one)) {
      if (in_.is_none(one)) return;
      if (const auto number = number_type(in_, one)) {
        if (promotes) types_.add_number(in_, *number);
        return;
      }
    }
    add(in_.tensor(one, position), promotes);
  }

  void add(const tensor_type& tensor, bool promotes = true) {
    if (promotes) types_.add(in_, tensor);
    broadcast(in_, result_.sizes, tensor.sizes);
    if (tensor.rank() == 0 && tensor.device.kind == device_kind::cpu) return;
    if (tensors_.empty()) result_.device = tensor.device;
    in_.require(result_.device == tensor.device, "the operands are on ", result_.device, " and ", tensor.device);
    tensors_.push_back(&tensor);
  }

  dtype common_type() const { return types_.result(); }

  /// PyTorch first converts the operands to the type that it computes in, which fills an expanded one out.
  value_type finish(dtype element, dtype computed_in) {
    if (!in_) return {};
    std::vector<tensor_type> converted;
    for (const tensor_type*& tensor : tensors_) {
      if (tensor->dtype == computed_in || !is_expanded(*tensor)) continue;
      converted.reserve(tensors_.size());
      tensor = &converted.emplace_back(preserved(*tensor));
    }
    result_.dtype = element;
    result_.strides = elementwise_strides(result_.sizes, as_span(tensors_));
    return std::move(result_);
  }

 private:
  reader& in_;
  promotion types_;
  small_vector<const tensor_type*, 4> tensors_;
  tensor_type result_;
};

}  // namespace hoplite::detail::inferring
