// Strided copies. They move bytes, so one set of kernels serves every element type.
#pragma once

#include <hoplite/cuda/kernels/copy.cuh>
#include <hoplite/cuda/launch/map.cuh>

namespace hoplite::gpu {

/// The two have the same sizes and element size, and share no memory unless they are the same tensor.
struct copy_job {
  tensor_ref<void> target;
  tensor_ref<const void> source;
};

namespace detail {

inline void require_copyable(const copy_job& job) {
  require_same_sizes("copy", job.target.shape, job.source.shape);
  require_writable("copy", job.target.shape);
  if (job.target.element_bytes != job.source.element_bytes) {
    fail("copy: the target's elements take ", job.target.element_bytes, " bytes and the source's ",
         job.source.element_bytes);
  }
}

inline loop_nest copy_nest(const copy_job& job) {
  loop_nest nest(job.target.shape);
  nest.add(job.target.data, job.target.element_bytes, job.target.shape);
  nest.add(job.source.data, job.source.element_bytes, job.source.shape);
  nest.split_elements();
  nest.sort();
  nest.merge();
  nest.pack_words();
  return nest;
}

/// The loop that walks the source in the order of memory, if turning tiles pays; otherwise 0.
inline std::size_t loop_to_transpose(const loop_nest& nest) {
  constexpr int64_t shortest_side = 16;
  const auto step = [&](std::size_t loop) { return std::abs(nest.tensors[1].strides[loop]); };
  std::size_t best = 0;
  for (std::size_t loop = 1; loop < nest.rank; ++loop) {
    if (step(loop) != 0 && step(loop) < step(best)) best = loop;
  }
  return std::min(nest.sizes[0], nest.sizes[best]) >= shortest_side ? best : 0;
}

inline void launch_transpose(loop_nest nest, std::size_t source_loop, cudaStream_t stream) {
  const auto word_bytes = static_cast<int>(nest.tensors[0].unit);
  nest.swap_loops(1, source_loop);
  transpose_plan plan{};
  for (std::size_t loop = 0; loop < 2; ++loop) {
    plan.sizes[loop] = nest.sizes[loop];
    nest.sizes[loop] = divide_up(nest.sizes[loop], transpose_side(word_bytes));
    for (auto& tensor : nest.tensors) tensor.strides[loop] *= transpose_side(word_bytes);
  }
  plan.tiles = nest.to_extents<int64_t>();
  for (std::size_t i = 0; i < 2; ++i) plan.tensors[i] = nest.to_operand<int64_t>(i);
  const void* kernel = with_word(word_bytes, [](auto word) { return address_of(transpose_kernel<decltype(word)>); });
  launch("copy", kernel, grid_size(nest.count()), copy_threads, stream, &plan);
}

inline void launch_copy(const loop_nest& nest, const launch_options& options) {
  if (const std::size_t loop = loop_to_transpose(nest)) return launch_transpose(nest, loop, options.stream);
  const bool wide = needs_64_bits(nest.reach(), options.index);
  const void* kernel = with_word(static_cast<int>(nest.tensors[0].unit), [&](auto word) {
    using words = types<decltype(word)>;
    return wide ? address_of(map_kernel<pass_through, words, words, int64_t, false>)
                : address_of(map_kernel<pass_through, words, words, int32_t, false>);
  });
  const pass_through body;
  (wide ? launch_nest<int64_t> : launch_nest<int32_t>)("copy", kernel, &body, nest, 1, options);
}

class copy_batch {
 public:
  explicit copy_batch(cudaStream_t stream) : stream_(stream) {
    table_.count = 0;
    table_.first_block[0] = 0;
  }

  void add(const loop_nest& nest) {
    const std::size_t rank = nest.rank == 1 && nest.inner_is_dense() ? 0 : nest.rank;
    if (table_.count == copy_table::max_jobs || loops_ + rank > copy_table::max_shared_loops) flush();
    const auto target = nest.to_operand<int32_t>(0), source = nest.to_operand<int32_t>(1);
    const int job = table_.count++;
    table_.jobs[job] = {{target.data, source.data},
                        static_cast<uint32_t>(nest.count()),
                        static_cast<std::uint16_t>(loops_),
                        static_cast<std::uint8_t>(rank),
                        static_cast<std::uint8_t>(nest.tensors[0].unit)};
    table_.first_block[job + 1] =
        grid_size(table_.first_block[job] + divide_up(nest.count(), int64_t{copy_threads} * packs_per_thread(1)));
    for (std::size_t loop = 0; loop < rank; ++loop) {
      table_.loops[loops_++] = {divide_by<int32_t>(nest.sizes[loop]), {target.strides[loop], source.strides[loop]}};
    }
  }

  void flush() {
    if (table_.count == 0) return;
    launch("copy", address_of(batched_copy_kernel<copy_table>), table_.first_block[table_.count], copy_threads, stream_,
           &table_);
    table_.count = 0;
    loops_ = 0;
  }

 private:
  cudaStream_t stream_;
  copy_table table_;
  std::size_t loops_ = 0;
};

}  // namespace detail

/// A clone, a transpose, or a write into a view, as the strides say.
inline void copy(const tensor_ref<void>& target, const tensor_ref<const void>& source,
                 const launch_options& options = {}) {
  const copy_job job{target, source};
  detail::require_copyable(job);
  if (target.shape.count() > 0) detail::launch_copy(detail::copy_nest(job), options);
}

/// A copy does not convert. Use `map` for that.
template <class T, class U>
requires(!std::is_void_v<T> && !std::is_void_v<U> &&
         !std::is_same_v<T, std::remove_const_t<U>>) void copy(const tensor_ref<T>&, const tensor_ref<U>&,
                                                               const launch_options& = {}) = delete;

/// Several hundred copies a launch, in no fixed order: no job may write what another reads or writes.
/// A large transpose, or a job that needs 64-bit offsets, gets a launch of its own.
inline void batched_copy(std::span<const copy_job> jobs, const launch_options& options = {}) {
  constexpr std::int64_t large_transpose = 1 << 18;
  for (const copy_job& job : jobs) detail::require_copyable(job);
  detail::copy_batch batch(options.stream);
  for (const copy_job& job : jobs) {
    if (job.target.shape.count() == 0) continue;
    const detail::loop_nest nest = detail::copy_nest(job);
    const bool transposes = nest.count() >= large_transpose && detail::loop_to_transpose(nest) != 0;
    if (jobs.size() == 1 || transposes || detail::needs_64_bits(nest.reach(), options.index)) {
      detail::launch_copy(nest, options);
    } else {
      batch.add(nest);
    }
  }
  batch.flush();
}

/// Sets `result` to `base`, with positions `start`, `start + step`, ... of dimension `d` taken from `source`.
/// With a step of 1, what `source` replaces is neither read nor written twice.
inline void slice_scatter(const tensor_ref<void>& result, const tensor_ref<const void>& base,
                          const tensor_ref<const void>& source, std::size_t d, std::int64_t start,
                          std::int64_t step = 1, const launch_options& options = {}) {
  const std::int64_t count = source.shape[d].size;
  const copy_job replaced{result.slice(d, start, count, step), source};
  detail::require_copyable({result, base});
  detail::require_copyable(replaced);
  if (step != 1 || count == 0) {
    copy(result, base, options);
    return copy(replaced.target, source, options);
  }
  const auto kept = [&](std::int64_t first, std::int64_t end) {
    return copy_job{result.slice(d, first, end - first), base.slice(d, first, end - first)};
  };
  batched_copy(std::array{kept(0, start), replaced, kept(start + count, base.shape[d].size)}, options);
}

}  // namespace hoplite::gpu
