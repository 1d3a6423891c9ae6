// `target[indices...] = values`, and the reverse.
#pragma once

#include <hoplite/cuda/kernels/index_put.cuh>
#include <hoplite/cuda/launch/detail/loop_nest.cuh>

namespace hoplite::gpu {

/// One tensor of int32_t or int64_t for each leading dimension of the target, all of the same sizes. To index other
/// dimensions, permute the target.
using index_list = std::span<const tensor_ref<const void>>;

namespace detail {

/// The loops over the updates (the index tensors, then the values) and over one row (the target, the values).
struct put_nests {
  loop_nest updates;
  loop_nest row;
};

inline put_nests plan_put(const tensor_ref<const void>& target, index_list indices,
                          const tensor_ref<const void>& values, const index_fault* fault) {
  if (indices.empty() || indices.size() > target.shape.rank()) {
    fail("index_put: ", indices.size(), " index tensors for the target ", target.shape);
  }
  if (fault == nullptr) fail("index_put needs a place to report indices that are out of range");
  if (target.element_bytes != values.element_bytes) {
    fail("index_put: the target's elements take ", target.element_bytes, " bytes and the values' ",
         values.element_bytes);
  }
  const layout& updates = indices[0].shape;
  const layout row = target.shape.part(indices.size(), target.shape.rank());
  layout expected = updates;
  for (const auto dimension : row) expected.push_back(dimension);
  require_same_sizes("index_put: the indexed rows and the values", expected, values.shape);

  put_nests nests{loop_nest(updates), loop_nest(row)};
  for (const auto& index : indices) {
    require_same_sizes("index_put: the index tensors", updates, index.shape);
    if (index.element_bytes != 4 && index.element_bytes != 8) fail("index_put: an index is int32_t or int64_t");
    nests.updates.add(index.data, index.element_bytes, index.shape);
  }
  nests.updates.add(values.data, values.element_bytes, values.shape.part(0, updates.rank()));
  nests.updates.merge();
  nests.row.add(target.data, target.element_bytes, row);
  nests.row.add(values.data, values.element_bytes, values.shape.part(updates.rank(), values.shape.rank()));
  return nests;
}

/// Divides the distance in bytes between any two rows of the target, and of the values.
inline int64_t row_alignment(const tensor_ref<const void>& target, std::size_t indexed, const loop_nest& updates) {
  int64_t bits = widest_access;
  for (const auto [size, stride] : target.shape.part(0, indexed)) bits |= size > 1 ? stride * target.element_bytes : 0;
  for (std::size_t loop = 0; loop < updates.rank; ++loop)
    bits |= updates.sizes[loop] > 1 ? updates.tensors.back().strides[loop] : 0;
  return bits & -bits;
}

/// The weights are left to the caller.
template <class Index>
row_indices<Index> to_row_indices(const layout& target, const loop_nest& updates, index_fault* fault) {
  row_indices<Index> result{};
  result.updates = updates.to_extents<Index>();
  result.dimensions = static_cast<int>(updates.tensors.size() - 1);
  result.fault = fault;
  for (std::size_t d = 0; d + 1 < updates.tensors.size(); ++d) {
    result.tensors[d] = updates.to_operand<Index>(d);
    result.is_64_bit[d] = updates.tensors[d].unit == 8;
    result.sizes[d] = target[d].size;
  }
  return result;
}

/// No short row is split between two warps, which would each write part of a sector. Positions stay in 32 bits.
inline int64_t lanes_for(const put_nests& nests) {
  const int64_t words = nests.row.count();
  const bool pads = words < 32 && nests.updates.count() <= std::numeric_limits<int32_t>::max() / 32;
  return pads ? static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(words))) : words;
}

/// `source` is the span of the side that is read.
template <bool Gets, class Index>
void launch_put(const tensor_ref<const void>& target, const put_nests& nests, byte_span source, index_fault* fault,
                const put_policy& policy, cudaStream_t stream) {
  const int64_t word_bytes = nests.row.tensors[0].unit;
  const std::size_t indexed = nests.updates.tensors.size() - 1;
  put_plan<Index> plan{to_row_indices<Index>(target.shape, nests.updates, fault),
                       nests.updates.to_operand<Index>(indexed),
                       nests.row.to_extents<Index>(),
                       {nests.row.to_operand<Index>(0), nests.row.to_operand<Index>(1)},
                       divide_by<Index>(lanes_for(nests))};
  for (std::size_t d = 0; d < indexed; ++d) {
    plan.indices.weights[d] = static_cast<Index>(target.shape[d].stride * target.element_bytes / word_bytes);
  }
  const auto blocks = [&](int64_t per_row, int64_t per_thread) {
    return grid_size(divide_up(nests.updates.count() * per_row, put_policy::threads * per_thread));
  };
  if (nests.row.rank == 1 && nests.row.inner_is_dense() && word_bytes < widest_access &&
      nests.row.count() * word_bytes >= policy.long_row_bytes) {
    const auto rows = nests.row.to_shifted_rows<Index>(source);
    return launch("index_put", address_of(index_put_shifted_kernel<Index, Gets>),
                  blocks(static_cast<int64_t>(rows.slots.size), copy_policy::slots_per_thread), put_policy::threads,
                  stream, &plan, &rows);
  }
  const void* kernel = with_word(static_cast<int>(word_bytes),
                                 [](auto word) { return address_of(index_put_kernel<decltype(word), Index, Gets>); });
  launch("index_put", kernel, blocks(lanes_for(nests), put_policy::words_per_thread), put_policy::threads, stream,
         &plan);
}

inline byte_span span_of(const tensor_ref<const void>& tensor) {
  loop_nest nest(tensor.shape);
  nest.add(tensor.data, tensor.element_bytes, tensor.shape);
  return nest.span_of(0);
}

template <bool Gets>
void move_rows(const tensor_ref<const void>& target, index_list indices, const tensor_ref<const void>& values,
               index_fault* fault, const launch_options& options, const put_policy& policy = {}) {
  auto nests = plan_put(target, indices, values, fault);
  if (values.shape.count() == 0) return;
  nests.row.split_elements();
  nests.row.sort();
  nests.row.merge();
  const int word_bytes = nests.row.pack_words(row_alignment(target, indices.size(), nests.updates));
  nests.updates.tensors.back().unit = word_bytes;
  const byte_span of_target = span_of(target), of_values = span_of(values);
  const int64_t reach =
      std::max({nests.updates.reach(), nests.updates.count() * nests.row.count(),
                (of_target.end - of_target.begin) / word_bytes, (of_values.end - of_values.begin) / word_bytes});
  const auto launch = needs_64_bits(reach, options.index) ? launch_put<Gets, int64_t> : launch_put<Gets, int32_t>;
  launch(target, nests, Gets ? of_target : of_values, fault, policy, options.stream);
}

}  // namespace detail

/// The sizes of `values` are those of an index tensor followed by the target's remaining ones. A negative index
/// counts from the end. An update with an index out of range is skipped and counted in `fault`. Where two updates
/// name one row, each of its elements comes from either; one that is not aligned to its whole size may mix both.
inline void index_put(const tensor_ref<void>& target, index_list indices, const tensor_ref<const void>& values,
                      index_fault* fault, const launch_options& options = {}) {
  detail::require_writable("index_put", target.shape);
  detail::move_rows<false>(target, indices, values, fault, options);
}

/// `values = source[indices...]`, by the rules of `index_put`. A row whose index is out of range is left as it was.
inline void index_get(const tensor_ref<void>& values, const tensor_ref<const void>& source, index_list indices,
                      index_fault* fault, const launch_options& options = {}) {
  detail::require_writable("index_get", values.shape);
  detail::move_rows<true>(source, indices, values, fault, options);
}

}  // namespace hoplite::gpu
