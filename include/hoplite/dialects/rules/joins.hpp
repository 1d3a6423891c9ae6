// Shape rules for operators that join, repeat or pad tensors.
#pragma once

#include <hoplite/dialects/rules/detail/slicing.hpp>

namespace hoplite::detail::inferring {

/// Whether `cat` would make its result channels-last for this part's sake.
inline bool joins_channels_last(const reader& in, const tensor_type& part) {
  const auto may_be_short = [](const sym& size) { return !size.is_constant() && !provably_less(1, size); };
  if (in.reports_assumptions() && (part.rank() == 4 || part.rank() == 5) && !is_contiguous(part) &&
      std::any_of(part.sizes.begin(), part.sizes.end(), may_be_short))
    in.assume("the memory format that it has where no size is 0 or 1");
  return suggests_channels_last(part);
}

inline value_type concatenated(reader& in, std::span<const tensor_type* const> parts, std::int64_t dimension) {
  if (!in.require(!parts.empty(), "the list of tensors is empty")) return {};
  tensor_type joined{parts[0]->dtype, parts[0]->device, {}, {}, 0};
  bool channels_last = true;
  for (const tensor_type* part : parts) {
    joined.dtype = promote(in, joined.dtype, part->dtype);
    channels_last = channels_last && joins_channels_last(in, *part);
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
  return impl::padded(in, self.device.kind == device_kind::cpu, false);
}

/// (self, shifts, dims)
inline value_type roll(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims axes = in.sizes(2);
  const dims shifts = in.sizes(1);
  // On the CPU each roll along a dimension is the `cat` of its two ends, which may be channels-last.
  const bool joins =
      self.device.kind == device_kind::cpu && shifts.size() == axes.size() && self.rank() > 3 && !is_empty(self);
  tensor_type rolled = impl::fresh(self, self.sizes);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = in.wrap(in.constant(axes[i]), self.rank());
    if (!in || !joins) continue;
    tensor_type front = i == 0 ? self : rolled;
    tensor_type back = front;
    back.sizes[axis] = mod(shifts[i], self.sizes[axis]);
    front.sizes[axis] -= back.sizes[axis];
    rolled = impl::fresh(self, self.sizes, impl::joins_channels_last(in, front) && impl::joins_channels_last(in, back));
  }
  return in ? rolled : value_type();
}

/// (grad_output, ...), with the `input_sizes` or `sizes` of the result.
inline value_type select_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& gradient = in.tensor(0);
  dims sizes = in.extents(std::min(in.find("input_sizes"), in.find("sizes")));
  return in ? impl::fresh(gradient, std::move(sizes)) : value_type();
}

/// (self, offset, dim1, dim2)
inline value_type diag_embed(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const sym shift = in.size(1);
  const std::size_t row = in.axis(2, self.rank() + 1);
  const std::size_t column = in.axis(3, self.rank() + 1);
  if (!in.require(self.rank() > 0 && row != column, "a diagonal needs two different dimensions")) return {};
  dims sizes = impl::part_of(self.sizes, 0, self.rank() - 1);
  for (const std::size_t axis : {std::min(row, column), std::max(row, column)})
    impl::insert_at(sizes, axis, self.sizes.back() + max(shift, -shift));
  return impl::fresh(self, std::move(sizes));
}

/// A vector counts as a row.
inline value_type block_diag(shape_call& call) {
  impl::reader in(call);
  const auto blocks = in.tensors(0);
  if (!in || blocks.empty()) return {};
  tensor_type whole{blocks[0]->dtype, blocks[0]->device, {0, 0}, {}, 0};
  for (const tensor_type* block : blocks) {
    in.require_rank(*block, 0, 2, "a block");
    whole.dtype = impl::promote(in, whole.dtype, block->dtype);
    whole.sizes[0] += block->rank() == 2 ? block->sizes[0] : 1;
    whole.sizes[1] += block->rank() > 0 ? block->sizes.back() : 1;
  }
  return in ? impl::fresh(whole, whole.sizes) : value_type();
}

/// (tensors, dim, num_chunks). Each is padded to whole chunks, and the same chunk of all of them forms one row.
inline value_type chunk_cat(shape_call& call) {
  impl::reader in(call);
  const auto parts = in.tensors(0);
  const sym chunks = in.size(2);
  if (!in.require(!parts.empty() && !provably_less(chunks, 1), "there must be a tensor and a chunk")) return {};
  const std::size_t axis = in.real_axis(1, parts[0]->rank());
  sym row;
  for (const tensor_type* part : parts) {
    if (!in.require_rank(*part, axis + 1, impl::any_rank, "a tensor")) return {};
    row += floor_div(part->sizes[axis] + chunks - 1, chunks) *
           element_count(impl::part_of(part->sizes, axis + 1, part->rank()));
  }
  return impl::fresh(*parts[0], impl::joined(impl::part_of(parts[0]->sizes, 0, axis), {chunks, row}));
}

/// (self, k, dims): a flipped copy, transposed if k is odd.
inline value_type rot90(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::int64_t turns = in.integer(1) % 4;
  const impl::axis_list plane = in.distinct_axes(2, self.rank());
  if (!in.require(plane.size() == 2, "a rotation needs two dimensions")) return {};
  if (turns == 0) return impl::fresh(self, self.sizes);
  return turns % 2 == 0 ? impl::preserved(self) : impl::swapped(impl::preserved(self), plane[0], plane[1]);
}

}  // namespace hoplite::rules
