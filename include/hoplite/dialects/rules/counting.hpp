// Shape rules for operators that count, group or draw elements.
#pragma once

#include <hoplite/dialects/rules/detail/slicing.hpp>

namespace hoplite::detail::inferring {

inline tensor_type indices(const tensor_type& of, dims sizes) {
  return contiguous(dtype::i64, std::move(sizes), of.device);
}

/// The number of bins in each dimension, from counts or from tensors of edges.
inline dims bin_counts(reader& in) {
  const argument bins = in[1];
  dims counts;
  for (const argument& one : elements_of(bins))
    counts.push_back(in.is_tensor(one) ? element_count(in.tensor(one, 1)) - 1 : in.size(one, 1));
  for (const sym& count : counts) in.require(!provably_less(count, 1), "there must be a bin");
  return counts;
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// (self, bins). Returns the counts, and the edges of the first dimension.
inline value_type histogram(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims counts = impl::bin_counts(in);
  if (!in.require(!counts.empty(), "there must be a bin")) return {};
  return impl::leading(in, call, {impl::fresh(self, counts), impl::fresh(self, {counts[0] + 1})});
}

inline value_type histogram_edges(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  std::vector<value_type> edges;
  for (const sym& count : impl::bin_counts(in)) edges.emplace_back(impl::fresh(self, {count + 1}));
  return in ? value_type::of_tuple(std::move(edges)) : value_type();
}

/// (self, weights)
inline value_type bincount(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type* weights = in.optional_tensor(1);
  if (!in) return {};
  const dtype element = !weights || is_empty(self)     ? dtype::i64
                        : weights->dtype == dtype::f32 ? dtype::f32
                                                       : dtype::f64;
  return hoplite::contiguous(element, {is_empty(self) ? in.size(2) : in.size_from_data(0, 1, sym::unknown())},
                             self.device);
}

/// (repeats, output_size)
inline value_type repeat_interleave(shape_call& call) {
  impl::reader in(call);
  const tensor_type& repeats = in.tensor(0);
  if (!in.require_rank(repeats, 1, 1, "the list of repeats")) return {};
  const sym count = is_empty(repeats) ? 0 : in.given(1) ? in.size(1) : in.size_from_data(0, 1, sym::unknown());
  return in ? impl::fresh(repeats, {count}) : value_type();
}

/// Returns the distinct elements or slices, where each old one went, and their counts. Backends differ in what stands
/// for a result that the call doesn't ask for.
inline value_type unique(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t dim = in.find("dim");
  const bool whole = !in.given(dim) || (call.op.parameters[dim].optional && self.rank() == 1 && in.integer(dim) == 0);
  const std::size_t axis = whole ? 0 : in.real_axis(dim, self.rank());
  if (!in) return {};
  dims sizes = whole ? dims{element_count(self)} : self.sizes;
  const dims places = whole ? self.sizes : dims{sizes[axis]};
  const sym count = sizes[axis] = in.size_from_data(axis, sizes.size(), sizes[axis]);
  tensor_type values = impl::fresh(self, sizes);
  if (!whole) {
    impl::erase_at(sizes, axis);
    values = impl::fresh(self, sizes);
    impl::insert_axis(values, axis, count, element_count(sizes));
  }
  const auto if_asked = [&](std::string_view name, const dims& wanted) -> value_type {
    if (in.flag(name)) return impl::indices(self, wanted);
    if (self.device.kind != device_kind::cpu) return {};
    return impl::indices(self, whole ? dims{0} : wanted);
  };
  return impl::leading(in, call, {values, if_asked("return_inverse", places), if_asked("return_counts", {count})});
}

inline value_type nonzero_static(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims sizes = impl::joined(in.extents(1), {static_cast<std::int64_t>(self.rank())});
  return in ? impl::indices(self, sizes) : value_type();
}

/// (elements, test_elements), of which one may be a number.
inline value_type isin(shape_call& call) {
  impl::reader in(call);
  const bool is_number = impl::number_type(in, in[0]).has_value();
  const tensor_type& model = in.tensor(is_number ? 1 : 0);
  return in ? hoplite::contiguous(dtype::b8, is_number ? dims() : model.sizes, model.device) : value_type();
}

/// (self, num_samples)
inline value_type multinomial(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims count = in.extents(1);
  if (!in.require_rank(self, 1, 2, "the probabilities")) return {};
  return impl::indices(self, impl::joined(impl::part_of(self.sizes, 0, self.rank() - 1), count));
}

/// (data, reduce), with the `lengths` or the `offsets` of the segments along `axis`.
inline value_type segment_reduce(shape_call& call) {
  impl::reader in(call);
  const tensor_type& data = in.tensor(0);
  const std::size_t axis = in.real_axis(in.find("axis"), data.rank());
  const bool by_offsets = in.given(in.find("offsets"));
  const tensor_type& segments = in.tensor(in.find(by_offsets ? "offsets" : "lengths"));
  if (!in.require_rank(segments, axis + 1, axis + 1, "the list of segments")) return {};
  dims sizes = data.sizes;
  sizes[axis] = segments.sizes[axis] - (by_offsets ? 1 : 0);
  return impl::fresh(data, std::move(sizes));
}

}  // namespace hoplite::rules
