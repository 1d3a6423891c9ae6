// Shape rules for operators that join, repeat or pad tensors.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

inline value_type concatenated(reader& in, std::span<const tensor_type* const> parts, std::int64_t dimension) {
  if (!in.require(!parts.empty(), "the list of tensors is empty")) return {};
  tensor_type joined{parts[0]->dtype, parts[0]->device, {}, {}, 0};
  bool channels_last = true;
  for (const tensor_type* part : parts) {
    joined.dtype = promote(in, joined.dtype, part->dtype);
    channels_last = channels_last && suggests_channels_last(*part);
    in.require(part->device == joined.device, "the tensors are on ", joined.device, " and ", part->device);
    if (!in.require_rank(*part, 1, any_rank, "a tensor")) return {};
    if (part->rank() == 1 && part->sizes[0] == 0) continue;  // PyTorch lets an empty vector join anything.
    const std::size_t axis = in.wrap(dimension, part->rank());
    if (joined.sizes.empty()) {
      joined.sizes = part->sizes;
      continue;
    }
    dims expected = joined.sizes;
    if (part->rank() == joined.rank()) expected[axis] = part->sizes[axis];
    if (!in.require_sizes(part->sizes, expected, "a tensor")) return {};
    joined.sizes[axis] += part->sizes[axis];
  }
  return in ? fresh(joined, joined.sizes.empty() ? dims{0} : joined.sizes, channels_last) : value_type();
}

/// The pairs in the second argument widen the last dimensions, innermost first.
inline value_type padded(reader& in, bool may_be_channels_last, bool may_crop) {
  const tensor_type& self = in.tensor(0);
  const dims pads = in.sizes(1);
  if (!in.require(pads.size() % 2 == 0 && pads.size() / 2 <= self.rank(), "the padding ", pads, " doesn't fit ",
                  self.sizes)) {
    return {};
  }
  dims sizes = self.sizes;
  for (std::size_t i = 0; i < pads.size(); ++i) sizes[self.rank() - 1 - i / 2] += pads[i];
  for (const sym& size : sizes) in.require(!provably_less(size, 0), "the padding ", pads, " doesn't fit ", self.sizes);
  if (!in) return {};
  const bool only_crops =
      std::all_of(pads.begin(), pads.end(), [](const sym& pad) { return provably_less_equal(pad, 0); });
  if (may_crop && only_crops) return preserved({self.dtype, self.device, std::move(sizes), self.strides, 0});
  return fresh(self, std::move(sizes), may_be_channels_last && suggests_channels_last(self));
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// (tensors, dim)
inline value_type cat(shape_call& call) {
  impl::reader in(call);
  const auto parts = in.tensors(0);
  return impl::concatenated(in, as_span(parts), in.integer(1));
}

/// (tensors, dim)
inline value_type stack(shape_call& call) {
  impl::reader in(call);
  const auto parts = in.tensors(0);
  if (!in.require(!parts.empty(), "the list of tensors is empty")) return {};
  const std::size_t axis = in.axis(1, parts[0]->rank() + 1);
  std::vector<tensor_type> layers;
  layers.reserve(parts.size());
  small_vector<const tensor_type*, 8> pointers;
  for (const tensor_type* part : parts) {
    if (!in.require_sizes(part->sizes, parts[0]->sizes, "a tensor")) return {};
    tensor_type& layer = layers.emplace_back(*part);
    // PyTorch joins along an existing dimension where it can, and then views the result.
    if (axis == part->rank()) impl::insert_axis(layer, axis, 1, 1);
    pointers.push_back(&layer);
  }
  value_type joined = impl::concatenated(in, as_span(pointers), static_cast<std::int64_t>(axis));
  if (!in || axis == parts[0]->rank()) return joined;
  tensor_type result = joined.tensor();
  result.sizes[axis] = parts[0]->sizes[axis];
  impl::insert_axis(result, axis, static_cast<std::int64_t>(parts.size()),
                    result.strides[axis] * max(result.sizes[axis], 1));
  return result;
}

inline value_type repeat(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims sizes = in.extents(1);
  if (!in.require(sizes.size() >= self.rank(), "the repeats ", sizes, " are too few for ", self.sizes)) return {};
  for (std::size_t i = 0; i < self.rank(); ++i) sizes[sizes.size() - self.rank() + i] *= self.sizes[i];
  return impl::fresh(self, std::move(sizes));
}

inline value_type constant_pad(shape_call& call) {
  impl::reader in(call);
  return impl::padded(in, true, true);
}

/// Reflection and replication. Only the CPU's kernels keep channels last.
inline value_type edge_pad(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::padded(in, self.device.kind == device_kind::cpu && self.rank() == in.sizes(1).size() / 2 + 2, false);
}

/// (self, shifts, dims)
inline value_type roll(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims axes = in.sizes(2);
  for (const sym& axis : axes) in.wrap(in.constant(axis), self.rank());
  return in ? impl::fresh(self, self.sizes) : value_type();
}

/// (grad_output, input_sizes)
inline value_type select_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& gradient = in.tensor(0);
  dims sizes = in.extents(1);
  return in ? impl::fresh(gradient, std::move(sizes)) : value_type();
}

}  // namespace hoplite::rules
