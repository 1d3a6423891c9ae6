// `target[indices...] += values`, with the same bits on every run.
#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <hoplite/cuda/kernels/accumulate.cuh>
#include <hoplite/cuda/launch/index_put.cuh>

namespace hoplite::gpu {
namespace detail {

template <class T>
struct accumulate_scratch {
  scratch_plan plan;
  uint32_t updates = 0;
  int64_t chunks = 0;
  int row_bits = 0;
  std::size_t rows[2]{}, order[2]{}, pieces = 0, long_runs = 0, sort = 0, sort_bytes = 0;

  accumulate_scratch(const layout& target, index_list indices) {
    const int64_t count = indices.empty() ? 0 : indices[0].shape.count();
    if (count > std::numeric_limits<uint32_t>::max())
      fail("index_accumulate takes fewer than 2^32 updates, not ", count);
    if (count == 0) return;
    updates = static_cast<uint32_t>(count);
    chunks = divide_up(count, chunk_updates);
    row_bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(target.part(0, indices.size()).count()) | 1));
    for (std::size_t& half : rows) half = plan.reserve(updates * sizeof(uint64_t));
    for (std::size_t& half : order) half = plan.reserve(updates * sizeof(uint32_t));
    pieces = plan.reserve(static_cast<std::size_t>(chunks * target.part(indices.size(), target.rank()).count()) *
                          sizeof(compute_t<T>));
    long_runs = plan.reserve(static_cast<std::size_t>(chunks + 1) * sizeof(uint32_t));
    cub::DoubleBuffer<uint64_t> no_rows;
    cub::DoubleBuffer<uint32_t> no_order;
    check(cub::DeviceRadixSort::SortPairs(nullptr, sort_bytes, no_rows, no_order, updates, 0, row_bits),
          "index_accumulate");
    sort = plan.reserve(sort_bytes);
  }
};

/// Fills in the members of `plan` that point into scratch memory.
template <class T>
void sort_updates(accumulate_plan& plan, const row_indices<int64_t>& indices, accumulate_scratch<T> parts,
                  std::byte* base, cudaStream_t stream) {
  cub::DoubleBuffer<uint64_t> rows(reinterpret_cast<uint64_t*>(base + parts.rows[0]),
                                   reinterpret_cast<uint64_t*>(base + parts.rows[1]));
  cub::DoubleBuffer<uint32_t> order(reinterpret_cast<uint32_t*>(base + parts.order[0]),
                                    reinterpret_cast<uint32_t*>(base + parts.order[1]));
  plan.pieces = base + parts.pieces;
  plan.long_runs = reinterpret_cast<uint32_t*>(base + parts.long_runs);
  launch("index_accumulate", address_of(find_rows_kernel<row_indices<int64_t>>),
         grid_size(divide_up(parts.updates, accumulate_policy::threads)), accumulate_policy::threads, stream, &indices,
         &plan.target_rows.count, &rows.d_buffers[0], &order.d_buffers[0], &plan.long_runs);
  check(cub::DeviceRadixSort::SortPairs(base + parts.sort, parts.sort_bytes, rows, order, parts.updates, 0,
                                        parts.row_bits, stream),
        "index_accumulate");
  plan.rows = rows.Current();
  plan.order = order.Current();
}

template <class T, int Width>
void sum_sorted(const accumulate_plan& plan, int64_t chunks, cudaStream_t stream) {
  const auto columns = static_cast<int64_t>(plan.row.count);
  launch("index_accumulate", address_of(sum_runs_kernel<T, Width>),
         grid_size(divide_up(chunks * columns, accumulate_policy::threads)), accumulate_policy::threads, stream, &plan);
  if (chunks == 1) return;
  const auto strip = static_cast<unsigned>(std::bit_ceil(std::min<uint64_t>(plan.row.count, 32)));
  const unsigned blocks =
      grid_size(std::min<int64_t>(accumulate_policy::most_join_blocks, chunks * divide_up(columns, strip)));
  launch("index_accumulate", address_of(join_pieces_kernel<T, Width>), blocks,
         dim3(strip, accumulate_policy::join_threads / strip), stream, &plan);
}

}  // namespace detail

template <class T>
std::size_t index_accumulate_scratch_bytes(const tensor_ref<T>& target, index_list indices) {
  return detail::accumulate_scratch<T>(target.shape, indices).plan.bytes();
}

/// As `index_put`, but every update is added. A row's updates are summed in `compute_t<T>`, in an order that depends
/// on the indices alone, and then added to the row.
template <class T>
void index_accumulate(const tensor_ref<T>& target, index_list indices,
                      const tensor_ref<const std::type_identity_t<T>>& values, index_fault* fault, scratch memory,
                      const launch_options& options = {}) {
  using std::int64_t;
  constexpr int width = detail::pack_width(types<T>{});
  detail::require_writable("index_accumulate", target.shape);
  auto [updates, row] = detail::plan_put(target, indices, values, fault);
  if (values.shape.count() == 0) return;
  const detail::accumulate_scratch<T> parts(target.shape, indices);
  std::byte* const base = parts.plan.base("index_accumulate", memory);

  row.sort();
  row.merge();
  const bool packed =
      row.can_pack(width) && detail::row_alignment(target, indices.size(), updates) == detail::widest_access;
  if (packed) row.pack(width);
  const layout indexed = target.shape.part(0, indices.size());
  detail::loop_nest target_rows(indexed);
  target_rows.add(target.data, sizeof(T), indexed);
  target_rows.merge();
  target_rows.tensors[0].unit = updates.tensors.back().unit = row.tensors[0].unit;

  detail::accumulate_plan plan{};
  plan.target_rows = target_rows.to_extents<int64_t>();
  plan.target = target_rows.to_operand<int64_t>(0);
  plan.updates = updates.template to_extents<int64_t>();
  plan.values = updates.template to_operand<int64_t>(indices.size());
  plan.row = row.template to_extents<int64_t>();
  for (std::size_t i = 0; i < 2; ++i) plan.within_row[i] = row.template to_operand<int64_t>(i);
  plan.row_packs = detail::divide_by<int64_t>(row.count());

  auto numbered = detail::to_row_indices<int64_t>(target.shape, updates, fault);
  for (std::size_t d = 0; d < indices.size(); ++d) numbered.weights[d] = indexed.part(d + 1, indices.size()).count();
  detail::sort_updates(plan, numbered, parts, base, options.stream);
  (packed ? detail::sum_sorted<T, width> : detail::sum_sorted<T, 1>)(plan, parts.chunks, options.stream);
}

}  // namespace hoplite::gpu
