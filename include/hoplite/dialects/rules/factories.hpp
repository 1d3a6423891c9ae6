// Shape rules for operators that make a tensor from sizes and options.
#pragma once

#include <hoplite/dialects/rules/copies.hpp>

namespace hoplite::detail::inferring {

/// A tensor with the call's `dtype`, `device`, `memory_format`, `stride` and `physical_layout`, where it gives them.
inline value_type created(reader& in, dims sizes, dtype element, device where) {
  for (const sym& size : sizes) in.require(!provably_less(size, 0), "the sizes ", sizes, " include a negative one");
  const std::size_t rank = sizes.size();
  const tensor_type model{in.dtype_or(in.find("dtype"), element), in.device_or(in.find("device"), where), {}, {}, 0};
  const bool channels_last = format_of(in, rank, format::contiguous) == format::channels_last;
  if (!in) return {};
  tensor_type result = fresh(model, std::move(sizes), channels_last);
  if (const std::size_t stride = in.find("stride"); stride != reader::absent) {
    result.strides = in.sizes(stride);
    in.require(result.strides.size() == rank, "sizes and strides differ in length");
  } else if (const std::size_t layout = in.find("physical_layout"); layout != reader::absent) {
    axis_list order = in.distinct_axes(layout, rank);
    std::reverse(order.begin(), order.end());
    if (in.require(order.size() == rank, "sizes and layout differ in length")) {
      result.strides = strides_in_order(result.sizes, order);
    }
  }
  return in ? std::move(result) : value_type();
}

inline value_type created(reader& in, dims sizes, dtype element) {
  return created(in, std::move(sizes), element, in.default_device());
}

inline dtype type_of_number(reader& in, std::size_t position) {
  const auto type = number_type(in, in[position]);
  if (!type && !in.given(in.find("dtype"))) in.give_up();
  return type.value_or(dtype::f32);
}

inline sym number_of(reader& in, std::size_t position) {
  if (in[position].is(argument_kind::real)) return real_constant(in[position].as_real());
  const bool symbolic = in[position].is_value() && in.type(in[position]).is_scalar();
  return symbolic ? in.type(in[position]).scalar() : in.size(position);
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// (size, options)
inline value_type sized(shape_call& call) {
  impl::reader in(call);
  return impl::created(in, in.sizes(in.find("size")), in.default_dtype());
}

/// (size, fill_value, options)
inline value_type full(shape_call& call) {
  impl::reader in(call);
  return impl::created(in, in.sizes(0), impl::type_of_number(in, 1));
}

/// Its int64 is the schema's default, so that None means the default dtype here too.
inline value_type randint(shape_call& call) { return sized(call); }

/// (self, size, options)
inline value_type new_sized(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::created(in, in.sizes(1), self.dtype, self.device);
}

inline value_type scalar_tensor(shape_call& call) {
  impl::reader in(call);
  return impl::created(in, {}, in.default_dtype());
}

/// Takes `start`, `end` and `step` by name.
inline value_type arange(shape_call& call) {
  impl::reader in(call);
  dtype element = dtype::i64;
  const auto number = [&](std::string_view name, const sym& fallback) {
    const std::size_t position = in.find(name);
    if (!in.given(position)) return fallback;
    sym value = impl::number_of(in, position);
    if (impl::number_type(in, in[position]) != in.default_dtype()) return value;
    if (in.dtype_or(in.find("dtype"), dtype::f32) == dtype::i64) return sym_call("TruncToInt", std::array{value});
    element = in.default_dtype();
    return value;
  };
  const sym start = number("start", 0);
  const sym end = number("end", 0);
  const sym step = number("step", 1);
  if (!in.require(step != 0 && step != real_constant(0), "the step is 0")) return {};
  const sym span = sym_call("-", std::array{end, start});
  sym count = element == dtype::i64
                  ? -floor_div(-span, step)
                  : sym_call("CeilToInt", std::array{sym_call("FloatTrueDiv", std::array{span, step})});
  in.require(!provably_less(count, 0), "a step of ", step, " doesn't lead from ", start, " to ", end);
  return impl::created(in, {std::move(count)}, element);
}

/// (length, options)
inline value_type iota(shape_call& call) {
  impl::reader in(call);
  return impl::created(in, {in.size(0)}, dtype::i64);
}

inline value_type randperm(shape_call& call) { return iota(call); }

inline value_type eye(shape_call& call) {
  impl::reader in(call);
  const sym rows = in.size(0);
  return impl::created(in, {rows, in.size_or(in.find("m"), rows)}, in.default_dtype());
}

/// (start, end, steps), also for logspace.
inline value_type linspace(shape_call& call) {
  impl::reader in(call);
  const auto is_complex_end = [&](std::size_t i) {
    return is_complex(in.is_tensor(in[i]) ? in.tensor(i).dtype : impl::number_type(in, in[i]).value_or(dtype::f32));
  };
  const bool complex = is_complex_end(0) || is_complex_end(1);
  return impl::created(in, {in.size(2)}, complex ? to_complex(in.default_dtype()) : in.default_dtype());
}

inline value_type token(shape_call& call) {
  return hoplite::contiguous(call.defaults.floating(), {0}, call.defaults.place());
}

/// (count, device)
inline value_type inductor_seeds(shape_call& call) { return iota(call); }

/// (seeds, index)
inline value_type inductor_lookup_seed(shape_call& call) {
  impl::reader in(call);
  tensor_type seed = in.tensor(0);
  if (!in.require_rank(seed, 1, impl::any_rank, "the list of seeds")) return {};
  impl::erase_axis(seed, 0);
  return impl::preserved(seed);
}

/// (size, seed, mode)
inline value_type inductor_random(shape_call& call) {
  impl::reader in(call);
  return impl::created(in, in.sizes(0), in.default_dtype(), in.tensor(1).device);
}

/// (low, high, size, seed)
inline value_type inductor_randint(shape_call& call) {
  impl::reader in(call);
  return impl::created(in, in.sizes(2), dtype::i64, in.tensor(3).device);
}

/// (row, col, offset), for the elements on and below a diagonal, or with `Upper` on and above it.
template <bool Upper>
value_type triangle_indices(shape_call& call) {
  impl::reader in(call);
  const sym rows = in.size(0);
  const sym columns = in.size(1);
  const sym shift = in.size(2) - (Upper ? 1 : 0);
  // Row i has clamp(i + shift + 1, 0, columns) elements below, and `ramp` sums those of an unclamped triangle.
  const auto ramp = [](const sym& n) { return floor_div(max(n, 0) * (max(n, 0) + 1), 2); };
  const sym below = ramp(rows + shift) - ramp(shift) - ramp(rows + shift - columns) + ramp(shift - columns);
  return impl::created(in, {2, Upper ? rows * columns - below : below}, dtype::i64);
}

/// (self, size) or (self, the_template). A tensor that changes size becomes contiguous where it starts.
inline value_type resize(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type model = in.is_tensor(in[1]) ? in.tensor(1) : impl::fresh(self, in.extents(1));
  const impl::format wanted = impl::format_of(in, model.rank(), impl::format::contiguous);
  if (!in) return {};
  const bool channels_last =
      wanted == impl::format::preserve ? impl::suggests_channels_last(model) : wanted == impl::format::channels_last;
  tensor_type result = impl::fresh(self, model.sizes, channels_last);
  result.offset = self.offset;
  if (in.given(in.find("memory_format"))) return result;
  if (same_sizes(self, result)) return self;
  const auto may_match = [](const sym& a, const sym& b) { return !provably_different(a, b); };
  const bool may_stay =
      std::equal(self.sizes.begin(), self.sizes.end(), result.sizes.begin(), result.sizes.end(), may_match);
  return may_stay && !is_contiguous(self) ? value_type() : result;
}

}  // namespace hoplite::rules
