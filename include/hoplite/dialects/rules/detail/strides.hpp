// How PyTorch lays out a new tensor.
#pragma once

#include <hoplite/dialects/rules/detail/reader.hpp>

namespace hoplite::detail::inferring {

[[gnu::noinline]] inline std::int64_t symbolic_hint(const sym& value) {
  static constexpr std::int64_t typical = 1021;
  auto example = [](const sym& symbol) -> sym { return std::clamp(typical, bounds(symbol).low, bounds(symbol).high); };
  const sym result = algebra::rebuild(value, example);
  return result.is_constant() ? result.constant() : typical;
}

/// PyTorch orders symbolic strides by example values, which a graph doesn't carry. Any large one orders nested
/// strides rightly.
inline std::int64_t hint(const sym& value) { return value.is_constant() ? value.constant() : symbolic_hint(value); }

/// For a result that follows the order of `operand`'s strides, which `hint` picks if they are unrelated symbols.
inline void follow_order(const reader& in, const tensor_type& operand) {
  const dims& steps = operand.strides;
  const auto is_symbolic = [](const sym& step) { return !step.is_constant(); };
  if (!in.reports_assumptions() || std::ranges::count_if(steps, is_symbolic) < 2 || is_dense(operand)) return;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!is_symbolic(steps[i]) || !is_symbolic(steps[j]) || is_unit(operand.sizes[i]) || is_unit(operand.sizes[j]))
        continue;
      if (!provably_less_equal(steps[i], steps[j]) && !provably_less_equal(steps[j], steps[i]))
        return in.assume(concat("an order of ", steps[j], " and ", steps[i]));
    }
  }
}

/// Dense strides, with the dimensions in `inner_first` order.
inline dims strides_in_order(const dims& sizes, const axis_list& inner_first) {
  dims strides(sizes.size(), 1);
  for (std::size_t i = 1; i < inner_first.size(); ++i) {
    strides[inner_first[i]] = strides[inner_first[i - 1]] * max(sizes[inner_first[i - 1]], 1);
  }
  return strides;
}

inline axis_list row_major_order(std::size_t rank) {
  axis_list order;
  for (std::size_t i = rank; i-- > 0;) order.push_back(i);
  return order;
}

inline axis_list channels_last_order(std::size_t rank) {
  axis_list order{1};
  for (std::size_t i = rank; i-- > 2;) order.push_back(i);
  order.push_back(0);
  return order;
}

inline bool is_channels_last(const tensor_type& type) {
  if (type.rank() != 4 && type.rank() != 5) return false;
  sym expected = 1;
  for (const std::size_t i : channels_last_order(type.rank())) {
    if (type.sizes[i] == 1) continue;
    if (!same_step(type.strides[i], expected, type.sizes)) return false;
    expected *= type.sizes[i];
  }
  return true;
}

/// PyTorch's `suggest_memory_format`: the strides grow in channels-last order, gaps allowed.
inline bool suggests_channels_last(const tensor_type& type) {
  if ((type.rank() != 4 && type.rank() != 5) || type.strides[1] == 0 || is_empty(type)) return false;
  algebra::wide least = 0;
  for (const std::size_t i : channels_last_order(type.rank())) {
    const std::int64_t stride = hint(type.strides[i]);
    if (stride < least || (i == 0 && least == hint(type.strides[1]))) return false;
    least = algebra::wide{stride} * hint(type.sizes[i]);
  }
  return true;
}

inline tensor_type fresh(const tensor_type& like, dims sizes) {
  return contiguous(like.dtype, std::move(sizes), like.device);
}

inline tensor_type fresh(const tensor_type& like, dims sizes, bool channels_last) {
  if (!channels_last) return fresh(like, std::move(sizes));
  dims strides = strides_in_order(sizes, channels_last_order(sizes.size()));
  return {like.dtype, like.device, std::move(sizes), std::move(strides), 0};
}

inline tensor_type in_suggested_format(const tensor_type& input) {
  return fresh(input, input.sizes, suggests_channels_last(input));
}

inline tensor_type with_dtype(tensor_type type, dtype element) {
  type.dtype = element;
  return type;
}

/// The order of an elementwise result's dimensions, innermost first. For each pair of dimensions, the first operand
/// that tells them apart decides. The operands broadcast to `sizes`.
inline axis_list elementwise_order(const dims& sizes, std::span<const tensor_type* const> operands) {
  const std::size_t rank = sizes.size();
  small_vector<std::int64_t, 16> steps;
  for (const tensor_type* operand : operands) {
    const std::size_t missing = rank - operand->rank();
    for (std::size_t i = 0; i < rank; ++i) {
      const bool stretched = i < missing || (operand->sizes[i - missing] == 1 && sizes[i] != 1);
      steps.push_back(stretched ? 0 : hint(operand->strides[i - missing]));
    }
  }
  const auto compare = [&](std::size_t a, std::size_t b) {
    for (std::size_t row = 0; row < steps.size(); row += rank) {
      if (steps[row + a] == 0 || steps[row + b] == 0) continue;
      if (steps[row + a] != steps[row + b]) return steps[row + a] < steps[row + b] ? -1 : 1;
      if (hint(sizes[a]) > hint(sizes[b])) return 1;
    }
    return 0;
  };
  axis_list order = row_major_order(rank);
  for (std::size_t i = 1; i < rank; ++i) {
    for (std::size_t moving = i, j = i; j-- > 0;) {
      const int verdict = compare(order[j], order[moving]);
      if (verdict < 0) break;
      if (verdict > 0) std::swap(order[j], order[std::exchange(moving, j)]);
    }
  }
  return order;
}

inline dims elementwise_strides(const dims& sizes, std::span<const tensor_type* const> operands) {
  if (sizes.size() < 2) return dims(sizes.size(), 1);
  const bool all_contiguous =
      std::all_of(operands.begin(), operands.end(), [](auto* one) { return is_contiguous(*one); });
  return all_contiguous ? contiguous_strides(sizes) : strides_in_order(sizes, elementwise_order(sizes, operands));
}

/// `torch.preserve_format`: a dense tensor's own strides, or else dense ones in the same order.
inline tensor_type preserved(const tensor_type& like) {
  const bool keeps = like.rank() > 1 ? is_contiguous(like) || is_dense(like) : element_count(like) == 1;
  return {like.dtype, like.device, like.sizes,
          keeps ? like.strides : elementwise_strides(like.sizes, std::array{&like}), 0};
}

inline bool is_expanded(const tensor_type& type) {
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (type.strides[i] == 0 && !is_unit(type.sizes[i])) return !is_empty(type);
  }
  return false;
}

/// A copy of the first argument's whole storage, seen through the same view. A view that repeats elements, or is lazy,
/// is copied densely.
inline value_type storage_copy(const shape_call& call, const tensor_type& like) {
  if (is_expanded(like)) return preserved(like);
  if (!call.is_lazy || (like.offset == 0 && is_dense(like))) return like;
  const truth lazy = call.is_lazy(call.arguments[0].node());
  return lazy == truth::no ? like : lazy == truth::yes ? preserved(like) : value_type();
}

enum class format : std::uint8_t { preserve, contiguous, channels_last };

inline format format_of(reader& in, std::size_t rank, format fallback) {
  const argument given = in[in.find("memory_format")];
  if (in.is_none(given)) return fallback;
  const std::string_view name = given.has_text() ? given.text() : std::string_view();
  if (name.ends_with("preserve_format")) return format::preserve;
  if (name.ends_with("contiguous_format")) return format::contiguous;
  const std::size_t needed = name.ends_with("channels_last") ? 4 : name.ends_with("channels_last_3d") ? 5 : 0;
  in.require(needed != 0, "'memory_format' must be a memory format");
  return in.require(rank == needed, name, " needs rank ", needed, ", not ", rank) ? format::channels_last : fallback;
}

inline tensor_type in_format(const reader& in, const tensor_type& like, format wanted) {
  if (wanted == format::preserve) follow_order(in, like);
  return wanted == format::preserve ? preserved(like) : fresh(like, like.sizes, wanted == format::channels_last);
}

}  // namespace hoplite::detail::inferring
