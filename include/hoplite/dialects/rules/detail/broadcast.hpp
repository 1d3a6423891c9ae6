// Broadcasting and type promotion.
#pragma once

#include <hoplite/dialects/rules/detail/strides.hpp>

namespace hoplite::detail::inferring {

inline bool may_be_one(const sym& size) { return !provably_different(size, 1); }

/// Whether `other` is 1 wherever `size` is.
inline bool is_one_only_with(const sym& size, const sym& other) {
  if (const sym_atom* symbol = algebra::as_symbol(size)) {
    return substitute(other, [&](std::string_view name) {
             return name == symbol->name ? std::optional<sym>(1) : std::nullopt;
           }) == 1;
  }
  // Or `size` is the formula below: it is 1 only if each factor is, and those bound `other` from both sides.
  if (size.terms().size() != 1 || size.constant_term() != 0 || size.terms()[0].coefficient != 1) return false;
  const auto bounds_other = [&](atom_kind kind) {
    const auto& factors = size.terms()[0].factors;
    return std::any_of(factors.begin(), factors.end(), [&](const auto& atom) {
      return atom->kind == kind && std::count(atom->arguments.begin(), atom->arguments.end(), other) > 0;
    });
  };
  return (is_unit(other) || bounds_other(atom_kind::max)) && (provably_less(0, other) || bounds_other(atom_kind::min));
}

/// The broadcast of two sizes that may each be 1, as `Min(1, s)` and `s` may. Unless their forms decide it, it is the
/// one that is `annotated`, which PyTorch chose by a guard, and else a formula.
inline sym broadcast_undecided(const sym& a, const sym& b, const sym* annotated) {
  if (a.is_unknown() || b.is_unknown()) return sym::unknown();
  if (is_one_only_with(a, b)) return a;
  if (is_one_only_with(b, a)) return b;
  if (annotated && (*annotated == a || *annotated == b)) return *annotated;
  return max(a, b) * min(min(a, b), 1);
}

/// Widens `sizes` to take in `other`. Sizes other than 1 that may or may not be equal are, or PyTorch raises.
inline void broadcast(reader& in, dims& sizes, const dims& other, const dims* annotated = nullptr) {
  if (sizes.empty()) {
    sizes = other;
    return;
  }
  while (sizes.size() < other.size()) insert_at(sizes, 0, 1);
  for (std::size_t from_end = other.size(); from_end > 0; --from_end) {
    sym& have = sizes[sizes.size() - from_end];
    const sym& next = other[other.size() - from_end];
    if (next == have || next == 1) continue;
    if (have == 1 || (may_be_one(have) && !may_be_one(next))) {
      have = next;
    } else if (may_be_one(have)) {
      const bool is_annotated = annotated && annotated->size() >= from_end;
      have = broadcast_undecided(have, next, is_annotated ? &(*annotated)[annotated->size() - from_end] : nullptr);
    } else if (!may_be_one(next)) {
      in.require(!provably_different(have, next), "the sizes ", sizes, " and ", other, " don't broadcast");
      if (next.is_constant() && !have.is_constant()) have = next;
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

inline dtype as_floating(const reader& in, dtype type) {
  return category(type) <= dtype_category::integral ? in.default_dtype() : type;
}

inline dtype as_sum(dtype type) { return category(type) <= dtype_category::integral ? dtype::i64 : type; }

/// The type in which kernels accumulate.
inline dtype widened(dtype type) {
  return type == dtype::f16 || type == dtype::bf16 ? dtype::f32 : type == dtype::c32 ? dtype::c64 : type;
}

/// The type that a Python number stands for. Empty for anything else.
inline std::optional<dtype> number_type(const reader& in, const argument& one) {
  if (one.is_integer()) return dtype::i64;
  if (one.is(argument_kind::real)) return in.default_dtype();
  if (one.is(argument_kind::boolean)) return dtype::b8;
  if (one.is(argument_kind::named) && one.text().find_first_of("0123456789") != std::string_view::npos &&
      (one.text().ends_with('j') || one.text().ends_with("j)") || one.text().starts_with("complex("))) {
    return to_complex(in.default_dtype());
  }
  if (!one.is_value() || !in.type(one).is_scalar()) return std::nullopt;
  const scalar_kind kind = in.type(one).scalar_kind();
  return kind == scalar_kind::integer ? dtype::i64 : kind == scalar_kind::boolean ? dtype::b8 : in.default_dtype();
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
    broadcast(in_, result_.sizes, tensor.sizes, in_.annotation() ? &in_.annotation()->sizes : nullptr);
    if (tensor.rank() == 0 && tensor.device.kind == device_kind::cpu) return;
    if (tensors_.empty()) result_.device = tensor.device;
    in_.require(result_.device == tensor.device, "the operands are on ", result_.device, " and ", tensor.device);
    tensors_.push_back(&tensor);
    promoted_.push_back(promotes);
  }

  dtype common_type() const { return types_.result(); }

  /// The CPU first converts the operands to the type that it computes in, which fills an expanded one out. Fake tensors
  /// do so on any device and other kernels don't, so there the type is unknown if that changes the order.
  value_type finish(dtype element, dtype computed_in) {
    if (!in_) return {};
    result_.dtype = element;
    result_.strides = elementwise_strides(result_.sizes, as_span(tensors_));
    if (depends_on_a_size_of_one()) return {};
    for (const tensor_type* tensor : tensors_) follow_order(in_, *tensor);
    std::vector<tensor_type> converted;
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      if (!promoted_[i] || tensors_[i]->dtype == computed_in || !is_expanded(*tensors_[i])) continue;
      converted.reserve(tensors_.size());
      tensors_[i] = &converted.emplace_back(preserved(*tensors_[i]));
    }
    if (converted.empty()) return std::move(result_);
    const dims as_given = std::exchange(result_.strides, elementwise_strides(result_.sizes, as_span(tensors_)));
    return result_.device.kind == device_kind::cpu || result_.strides == as_given ? std::move(result_) : value_type();
  }

 private:
  /// An operand has no say in the order of a dimension along which it is stretched, and symbols may leave that open.
  bool depends_on_a_size_of_one() const {
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      const dims& sizes = tensors_[i]->sizes;
      for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const sym& wanted = result_.sizes[result_.rank() - sizes.size() + axis];
        if (sizes[axis].is_constant() || sizes[axis] == wanted || !may_be_one(sizes[axis])) continue;
        tensor_type stretched = *tensors_[i];
        stretched.strides[axis] = 0;
        auto operands = tensors_;
        operands[i] = &stretched;
        if (elementwise_strides(result_.sizes, as_span(operands)) != result_.strides) return true;
      }
    }
    return false;
  }

  reader& in_;
  promotion types_;
  small_vector<const tensor_type*, 4> tensors_;
  small_vector<bool, 4> promoted_;
  tensor_type result_;
};

}  // namespace hoplite::detail::inferring
