// Shape rules for operators that read or update a tensor at indices held in another.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

inline bool is_mask(const tensor_type& index) { return index.dtype == dtype::b8 || index.dtype == dtype::u8; }

inline const tensor_type& index_tensor(reader& in, std::size_t position) {
  const tensor_type& index = in.tensor(position);
  in.require(index.dtype == dtype::i64 || index.dtype == dtype::i32 || is_empty(index),
             "indices must be i64 or i32, not ", index.dtype);
  return index;
}

/// `self[indices]`, as a view of `self` with stride 0 where the indices go.
struct selection {
  tensor_type view;
  /// The dimension whose size is the number of true elements of a mask, and is still unknown in `view`.
  std::optional<std::size_t> counted;
  sym most;
  /// How many dimensions of `view` follow those of the indices.
  std::size_t trailing = 0;
};

inline selection select_by(reader& in, const tensor_type& self, std::size_t position) {
  selection result{{self.dtype, self.device, {}, {}, 0}, {}, {}};
  if (!in[position].is_list()) in.give_up();
  axis_list indexed;
  dims picked;
  std::size_t axis = 0;
  const argument_span items = in[position].items();
  for (const argument& item : items) {
    const tensor_type* index = in.is_none(item) ? nullptr : &in.tensor(item, position);
    const std::size_t taken = index && is_mask(*index) ? index->rank() : 1;
    if (!in.require(axis + taken <= self.rank(), "there are too many indices for the sizes ", self.sizes))
      return result;
    if (index && is_mask(*index)) {
      in.require_sizes(index->sizes, part_of(self.sizes, axis, axis + taken), "the mask");
      result.most = element_count(*index);
      broadcast(in, picked, {result.most == 0 ? sym() : sym::unknown()});
    } else if (index) {
      in.require(is_integral(index->dtype), "indices must be integers or a mask, not ", index->dtype);
      broadcast(in, picked, index->sizes);
    }
    for (const std::size_t end = axis + taken; axis < end; ++axis) {
      if (index) indexed.push_back(axis);
    }
  }
  // The indices' dimensions take the place of those they index if these are adjacent, and else go first.
  const bool adjacent = !indexed.empty() && indexed.back() - indexed.front() + 1 == indexed.size();
  const std::size_t place = adjacent ? indexed.front() : 0;
  for (std::size_t i = 0; i < self.rank(); ++i) {
    if (!has_axis(indexed, i)) insert_axis(result.view, result.view.rank(), self.sizes[i], self.strides[i]);
  }
  for (std::size_t i = 0; i < picked.size(); ++i) insert_axis(result.view, place + i, picked[i], 0);
  result.trailing = result.view.rank() - place - picked.size();
  if (result.most != 0 && picked.back().is_unknown()) result.counted = place + picked.size() - 1;
  return result;
}

/// The kernel runs elementwise over the view and the indices, so these order the dimensions that the view leaves open.
inline dims indexed_strides(reader& in, const selection& selected, std::size_t position) {
  std::vector<tensor_type> indices;
  for (const argument& item : in[position].items()) {
    if (in.is_none(item) || in.tensor(item, position).rank() < 2 || is_mask(in.tensor(item, position))) continue;
    tensor_type& index = indices.emplace_back(in.tensor(item, position));
    for (std::size_t i = 0; i < selected.trailing; ++i) insert_axis(index, index.rank(), 1, 0);
  }
  small_vector<const tensor_type*, 4> operands{&selected.view};
  for (const tensor_type& index : indices) operands.push_back(&index);
  return elementwise_strides(selected.view.sizes, as_span(operands));
}

/// Checks an index that has the rank of `self`, as gather and scatter take it. Rank 0 counts as rank 1.
inline void require_index_fits(reader& in, const tensor_type& index, const tensor_type& of, std::size_t but_for) {
  if (is_empty(index)) return;
  in.require(std::max<std::size_t>(index.rank(), 1) == std::max<std::size_t>(of.rank(), 1), "the index has sizes ",
             index.sizes, ", but needs rank ", of.rank());
  for (std::size_t i = 0; in && i < std::min(index.rank(), of.rank()); ++i) {
    in.require(i == but_for || !provably_less(of.sizes[i], index.sizes[i]), "the index with sizes ", index.sizes,
               " is larger than ", of.sizes);
  }
}

/// The sizes of `self` with those of a vector of indices along `axis`.
inline dims selected_sizes(reader& in, const tensor_type& self, std::size_t axis, const tensor_type& index) {
  in.require_rank(index, 0, 1, "the index");
  dims sizes = self.sizes;
  if (!sizes.empty()) sizes[axis] = element_count(index);
  return sizes;
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// (self, indices)
inline value_type index(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  impl::selection selected = impl::select_by(in, self, 1);
  if (!in) return {};
  tensor_type& view = selected.view;
  if (const auto axis = selected.counted) view.sizes[*axis] = in.size_from_data(*axis, view.rank(), selected.most);
  if (is_empty(self)) return impl::fresh(self, view.sizes);
  view.strides = impl::indexed_strides(in, selected, 1);
  return std::move(view);
}

/// (self, indices, values)
inline value_type index_put(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims sizes = impl::select_by(in, self, 1).view.sizes;
  dims values = in.tensor(2).sizes;
  while (values.size() > sizes.size() && values[0] == 1) impl::erase_at(values, 0);
  return impl::require_expands(in, values, sizes) ? impl::preserved(self) : value_type();
}

/// (self, mask, indices, fill)
inline value_type masked_index(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims sizes = impl::select_by(in, self, 2).view.sizes;
  impl::broadcast(in, sizes, in.tensor(1).sizes);
  return in ? impl::fresh(self, std::move(sizes)) : value_type();
}

/// (self, mask, indices, values)
inline value_type masked_index_put(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  impl::select_by(in, self, 2);
  return in ? impl::preserved(self) : value_type();
}

/// (self, dim, index, source)
inline value_type index_update(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.axis(1, self.rank());
  const dims sizes = impl::selected_sizes(in, self, axis, impl::index_tensor(in, 2));
  const tensor_type& source = in.tensor(3);
  if (self.rank() > 0 && source.rank() > 0) in.require_sizes(source.sizes, sizes, "the source");
  return in ? impl::fresh(self, self.sizes) : value_type();
}

/// (self, dim, index, value)
inline value_type index_fill(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  in.axis(1, self.rank());
  in.require_rank(impl::index_tensor(in, 2), 0, 1, "the index");
  return in ? impl::preserved(self) : value_type();
}

/// (self, dim, index, a source or a value)
inline value_type scatter(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.axis(1, self.rank());
  const tensor_type& index = impl::index_tensor(in, 2);
  impl::require_index_fits(in, index, self, axis);
  if (in.is_tensor(in[3])) impl::require_index_fits(in, index, in.tensor(3), impl::any_rank);
  return in ? impl::fresh(self, self.sizes) : value_type();
}

/// (self, mask, source)
inline value_type masked_scatter(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims sizes = self.sizes;
  impl::broadcast(in, sizes, in.tensor(1).sizes);
  return in ? impl::fresh(self, std::move(sizes)) : value_type();
}

/// (self, dim, index)
inline value_type gather(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.axis(1, self.rank());
  const tensor_type& index = impl::index_tensor(in, 2);
  impl::require_index_fits(in, index, self, axis);
  return in ? impl::fresh(self, index.sizes) : value_type();
}

/// (self, dim, index)
inline value_type index_select(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::size_t axis = in.axis(1, self.rank());
  dims sizes = impl::selected_sizes(in, self, axis, impl::index_tensor(in, 2));
  return in ? impl::fresh(self, std::move(sizes)) : value_type();
}

/// (weight, indices)
inline value_type embedding(shape_call& call) {
  impl::reader in(call);
  const tensor_type& weight = in.tensor(0);
  dims sizes = impl::index_tensor(in, 1).sizes;
  if (!in.require_rank(weight, 2, 2, "the weight")) return {};
  sizes.push_back(weight.sizes[1]);
  return impl::fresh(weight, std::move(sizes));
}

/// (grad_output, ...), with `num_weights`. A sparse gradient has no type here.
inline value_type embedding_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& gradient = in.tensor(0);
  const sym rows = in.size(in.find("num_weights"));
  if (in.flag("sparse")) return {};
  if (!in.require_rank(gradient, 1, impl::any_rank, "the gradient")) return {};
  return impl::fresh(gradient, {rows, gradient.sizes.back()});
}

/// The result is column-major.
inline value_type nonzero(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in) return {};
  const sym count = in.size_from_data(0, 2, element_count(self));
  return tensor_type{dtype::i64, self.device, {count, static_cast<std::int64_t>(self.rank())}, {1, count}, 0};
}

inline value_type masked_select(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims sizes = self.sizes;
  impl::broadcast(in, sizes, in.tensor(1).sizes);
  return in ? impl::fresh(self, {in.size_from_data(0, 1, element_count(sizes))}) : value_type();
}

/// (sorted_sequence, self)
inline value_type searchsorted(shape_call& call) {
  impl::reader in(call);
  const tensor_type& sorted = in.tensor(0);
  dims sizes = impl::number_type(in, in[1]) ? dims() : in.tensor(1).sizes;
  const dtype element = in.flag(in.find("out_int32")) ? dtype::i32 : dtype::i64;
  return in ? hoplite::contiguous(element, std::move(sizes), sorted.device) : value_type();
}

/// (self, boundaries)
inline value_type bucketize(shape_call& call) {
  impl::reader in(call);
  const tensor_type& boundaries = in.tensor(1);
  dims sizes = impl::number_type(in, in[0]) ? dims() : in.tensor(0).sizes;
  const dtype element = in.flag(in.find("out_int32")) ? dtype::i32 : dtype::i64;
  in.require_rank(boundaries, 1, 1, "the list of boundaries");
  return in ? hoplite::contiguous(element, std::move(sizes), boundaries.device) : value_type();
}

/// (self, index)
inline value_type take(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type& index = impl::index_tensor(in, 1);
  return in ? impl::fresh(self, index.sizes) : value_type();
}

/// (weight, indices, offsets). The three results that only the backward reads depend on the kernel that PyTorch picks.
inline value_type embedding_bag(shape_call& call) {
  impl::reader in(call);
  const tensor_type& weight = in.tensor(0);
  const tensor_type& offsets = impl::index_tensor(in, 2);
  const sym bags = element_count(offsets) - (in.flag("include_last_offset") ? 1 : 0);
  if (!in.require_rank(weight, 2, 2, "the weight")) return {};
  return impl::leading(in, call, {impl::fresh(weight, {bags, weight.sizes[1]})});
}

/// (grad, weight, indices)
inline value_type sample_weights_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& gradient = in.tensor(0);
  const tensor_type& indices = impl::index_tensor(in, 2);
  return in ? impl::fresh(gradient, indices.sizes) : value_type();
}

}  // namespace hoplite::rules
