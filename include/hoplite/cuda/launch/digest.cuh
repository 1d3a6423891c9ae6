// The digest of a constant that lives on the device.
#pragma once

#include <hoplite/cuda/kernels/digest.cuh>
#include <hoplite/cuda/launch/detail/loop_nest.cuh>
#include <hoplite/support/constant_digest.hpp>

namespace hoplite::gpu {
namespace detail {

static_assert(xxh3_leaf::bytes == hoplite::detail::digest_tree::leaf_bytes);

/// The number of leaves in each level below the root, and where their hashes go.
struct digest_scratch {
  struct level {
    int64_t leaves;
    std::size_t offset;
  };
  std::vector<level> levels;
  scratch_plan plan;

  explicit digest_scratch(int64_t bytes) {
    while (bytes > int64_t{hoplite::detail::digest_tree::root_bytes}) {
      const int64_t leaves = divide_up(bytes, xxh3_leaf::bytes);
      bytes = leaves * int64_t{sizeof(word_pair)};
      levels.push_back({leaves, plan.reserve(static_cast<std::size_t>(bytes))});
    }
  }
};

inline void hash_level(const tensor_ref<const void>& source, digest_level level, cudaStream_t stream) {
  loop_nest nest(source.shape);
  nest.add(source.data, source.element_bytes, source.shape);
  nest.split_elements();
  nest.merge();
  level.word_bytes = nest.pack_words();
  level.words = nest.to_extents<int64_t>();
  level.source = nest.to_operand<int64_t>(0);
  const bool dense = level.word_bytes == widest_access && nest.rank == 1 && nest.inner_is_dense();
  const unsigned blocks = grid_size(divide_up(static_cast<int64_t>(level.leaves), digest_policy::threads / 32));
  launch("constant_digest", dense ? address_of(digest_kernel<true>) : address_of(digest_kernel<false>), blocks,
         digest_policy::threads, stream, &level);
}

}  // namespace detail

/// About 1/255 of the tensor's bytes.
inline std::size_t digest_scratch_bytes(const tensor_ref<const void>& values) {
  return detail::digest_scratch(values.shape.count() * values.element_bytes).plan.bytes();
}

/// Writes to `result`, in device memory, what `hoplite::constant_digest` gives for the elements in row-major order.
inline void constant_digest(digest* result, tensor_ref<const void> values, scratch memory,
                            const launch_options& options = {}) {
  const std::int64_t bytes = values.shape.count() * values.element_bytes;
  const detail::digest_scratch parts(bytes);
  std::byte* const base = parts.levels.empty() ? nullptr : parts.plan.base("constant_digest", memory);
  detail::digest_level level{};
  for (const auto [leaves, offset] : parts.levels) {
    level.leaves = static_cast<std::uint64_t>(leaves);
    level.hashes = reinterpret_cast<std::uint64_t*>(base + offset);
    detail::hash_level(values, level, options.stream);
    values = tensor_ref(level.hashes, {2 * leaves});
  }
  level.is_root = true;
  level.total_bytes = static_cast<std::uint64_t>(bytes);
  level.leaves = 1;
  level.hashes = reinterpret_cast<std::uint64_t*>(result);
  detail::hash_level(values, level, options.stream);
}

}  // namespace hoplite::gpu
