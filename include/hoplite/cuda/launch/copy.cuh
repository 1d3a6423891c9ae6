// Strided copies. They move bytes, so one set of kernels serves every element type.
#pragma once

#include <hoplite/cuda/kernels/copy.cuh>
#include <hoplite/cuda/launch/detail/permute_tiling.cuh>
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
  nest.face_forward();
  nest.sort();
  nest.merge();
  nest.pack_words();
  return nest;
}

enum class copy_method {
  map,      ///< Word by word, in the target's order.
  shifted,  ///< Long rows that are not aligned to 16 bytes.
  permute,  ///< Through tiles in shared memory.
};

struct copy_route {
  copy_method method;
  std::optional<permute_tiling> tiling{};
};

inline copy_route route_for(const loop_nest& nest, const copy_policy& policy) {
  const int64_t word = nest.tensors[0].unit;
  if (nest.inner_is_dense() && nest.sizes[0] * word >= policy.long_row_bytes)
    return {word == widest_access ? copy_method::map : copy_method::shifted};
  if (nest.count() * word < policy.smallest_permuted_bytes) return {copy_method::map};
  const permute_tiling tiling(nest, policy);
  return tiling.pays() ? copy_route{copy_method::permute, tiling} : copy_route{copy_method::map};
}

/// Only bytes are so many that each division in their gather counts.
template <class Word>
const void* permute_kernel_for(const permute_tiling& tiling) {
  constexpr int width = widest_access / sizeof(Word);
  if (!tiling.packs()) return address_of(permute_kernel<Word, 1, 1>);
  if (tiling.run_loops() == 1) return address_of(permute_kernel<Word, width, 1>);
  if constexpr (sizeof(Word) == 1) {
    if (tiling.run_loops() == 2) return address_of(permute_kernel<Word, width, 2>);
  }
  return address_of(permute_kernel<Word, width, max_run_loops>);
}

inline void launch_permute(const loop_nest& nest, const permute_tiling& tiling, cudaStream_t stream) {
  const permute_plan plan = tiling.plan();
  const void* kernel = with_word(static_cast<int>(nest.tensors[0].unit),
                                 [&](auto word) { return permute_kernel_for<decltype(word)>(tiling); });
  launch("copy", kernel, grid_size(tiling.blocks()), {copy_policy::threads, tiling.shared_bytes()}, stream, &plan);
}

template <class Index>
void launch_shifted(const loop_nest& nest, cudaStream_t stream) {
  const auto rows = nest.to_shifted_rows<Index>(nest.span_of(1));
  const loop_nest outer = nest.part(1, nest.rank);
  const auto loops = outer.to_extents<Index>();
  const int64_t blocks = divide_up(outer.count() * static_cast<int64_t>(rows.slots.size),
                                   int64_t{copy_policy::threads} * copy_policy::slots_per_thread);
  launch("copy", address_of(shifted_copy_kernel<Index>), grid_size(blocks), copy_policy::threads, stream, &rows, &loops,
         outer.to_operands<Index>().data());
}

inline void launch_copy(const loop_nest& nest, const launch_options& options, const copy_policy& policy = {}) {
  const auto [method, tiling] = route_for(nest, policy);
  // A transpose takes 64 bits whatever the options ask for.
  const bool wide = (tiling && tiling->transposes()) || needs_64_bits(nest.reach(), options.index);
  if (method == copy_method::permute) return launch_permute(nest, *tiling, options.stream);
  if (method == copy_method::shifted)
    return (wide ? launch_shifted<int64_t> : launch_shifted<int32_t>)(nest, options.stream);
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
    table_.first_block[job + 1] = grid_size(
        table_.first_block[job] + divide_up(nest.count(), int64_t{copy_policy::threads} * packs_per_thread(1)));
    for (std::size_t loop = 0; loop < rank; ++loop) {
      table_.loops[loops_++] = {divide_by<int32_t>(nest.sizes[loop]), {target.strides[loop], source.strides[loop]}};
    }
  }

  void flush() {
    if (table_.count == 0) return;
    launch("copy", address_of(batched_copy_kernel<copy_table>), table_.first_block[table_.count], copy_policy::threads,
           stream_, &table_);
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
/// A large job that is permuted or misaligned, or one that needs 64-bit offsets, gets a launch of its own.
inline void batched_copy(std::span<const copy_job> jobs, const launch_options& options = {}) {
  constexpr detail::copy_policy policy{};
  for (const copy_job& job : jobs) detail::require_copyable(job);
  detail::copy_batch batch(options.stream);
  for (const copy_job& job : jobs) {
    if (job.target.shape.count() == 0) continue;
    const detail::loop_nest nest = detail::copy_nest(job);
    const bool awkward =
        nest.count() >= policy.own_launch_words && detail::route_for(nest, policy).method != detail::copy_method::map;
    if (jobs.size() == 1 || awkward || detail::needs_64_bits(nest.reach(), options.index)) {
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
