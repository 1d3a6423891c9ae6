// Reduces strided tensors of equal sizes to the fewest loops, and hands those to a kernel.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <hoplite/cuda/block/detail/shifted_rows.cuh>
#include <hoplite/cuda/block/indexing.cuh>
#include <hoplite/cuda/launch/options.cuh>
#include <hoplite/cuda/launch/tensor_ref.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace hoplite::gpu::detail {

constexpr int64_t divide_up(int64_t n, int64_t by) { return (n + by - 1) / by; }
constexpr int64_t round_up(int64_t n, int64_t to) { return divide_up(n, to) * to; }

template <class Index>
divider<Index> divide_by(int64_t size) {
  const auto divisor = static_cast<uint64_t>(std::max<int64_t>(size, 1));
  const auto shift = static_cast<int>(std::bit_width(divisor - 1));
  const __uint128_t excess = (__uint128_t{1} << shift) - divisor;
  return {static_cast<position_t<Index>>(divisor),
          static_cast<position_t<Index>>((excess << 8 * sizeof(Index)) / divisor + 1), shift};
}

/// Loops run innermost first, and strides count bytes until a kernel's unit is known.
struct loop_nest {
  struct tensor {
    const void* data;
    int64_t unit;  // bytes in one access
    std::array<int64_t, max_loops> strides{};
  };

  std::size_t rank = 0;
  std::array<int64_t, max_loops> sizes{};
  std::vector<tensor> tensors;

  /// Loop 0 has size 1 and is kept for `split_elements`. Call `merge` last.
  explicit loop_nest(const layout& shape) : rank(shape.rank() + 1) {
    sizes[0] = 1;
    for (std::size_t loop = 1; loop < rank; ++loop) sizes[loop] = shape[rank - 1 - loop].size;
  }

  void add(const void* data, int64_t element_bytes, const layout& shape) {
    tensor& added = tensors.emplace_back(tensor{data, element_bytes});
    for (std::size_t loop = 1; loop < rank; ++loop) added.strides[loop] = shape[rank - 1 - loop].stride * element_bytes;
  }

  /// Treats each element as a row of bytes, for kernels that only move data.
  void split_elements() {
    sizes[0] = tensors[0].unit;
    for (tensor& t : tensors) t.strides[0] = t.unit = 1;
  }

  void swap_loops(std::size_t a, std::size_t b) {
    std::swap(sizes[a], sizes[b]);
    for (tensor& t : tensors) std::swap(t.strides[a], t.strides[b]);
  }

  /// Orders the loops so that the first tensor is walked in the order of memory.
  void sort() {
    const auto step = [&](std::size_t loop) { return std::abs(tensors[0].strides[loop]); };
    for (std::size_t next = 1; next < rank; ++next) {
      for (std::size_t loop = next; loop > 0 && step(loop) < step(loop - 1); --loop) swap_loops(loop, loop - 1);
    }
  }

  /// Reverses the loops in which the first tensor runs backwards, for kernels to which the order is nothing.
  void face_forward() {
    for (std::size_t loop = 0; loop < rank; ++loop) {
      if (tensors[0].strides[loop] >= 0) continue;
      for (tensor& t : tensors) {
        t.data = static_cast<const char*>(t.data) + (sizes[loop] - 1) * t.strides[loop];
        t.strides[loop] = -t.strides[loop];
      }
    }
  }

  /// Loops `[first, last)`, or one loop of size 1 if that is none.
  loop_nest part(std::size_t first, std::size_t last) const {
    loop_nest result = *this;
    result.rank = std::max<std::size_t>(last - first, 1);
    for (std::size_t loop = first; loop < last; ++loop) result.swap_loops(loop - first, loop);
    if (first == last) result.sizes[0] = 1;
    return result;
  }

  /// Drops loops of size 1, and joins neighbours that every tensor walks as one.
  void merge() {
    std::size_t kept = 0;
    for (std::size_t loop = 0; loop < rank; ++loop) {
      if (sizes[loop] == 1) continue;
      const auto continues = [&](const tensor& t) { return t.strides[loop] == t.strides[kept - 1] * sizes[kept - 1]; };
      if (kept > 0 && std::all_of(tensors.begin(), tensors.end(), continues)) {
        sizes[kept - 1] *= sizes[loop];
      } else {
        swap_loops(kept++, loop);
      }
    }
    if (kept == 0) {
      for (tensor& t : tensors) t.strides[0] = t.unit;
    }
    rank = std::max<std::size_t>(kept, 1);
  }

  bool inner_is_dense() const {
    return std::all_of(tensors.begin(), tensors.end(), [](const tensor& t) { return t.strides[0] == t.unit; });
  }

  /// Whether each tensor's address, and its strides from loop `first` on, are multiples of `width` units.
  bool aligned(int64_t width, std::size_t first) const {
    return std::all_of(tensors.begin(), tensors.end(), [&](const tensor& t) {
      const auto fits = [&](int64_t bytes) { return bytes % (width * t.unit) == 0; };
      return fits(reinterpret_cast<int64_t>(t.data)) &&
             std::all_of(t.strides.data() + first, t.strides.data() + rank, fits);
    });
  }

  bool can_pack(int64_t width) const { return sizes[0] % width == 0 && inner_is_dense() && aligned(width, 1); }

  /// Makes `width` units of the innermost loop one unit.
  void pack(int64_t width) {
    sizes[0] /= width;
    for (tensor& t : tensors) t.strides[0] = t.unit *= width;
    merge();
  }

  /// After `split_elements`: packs bytes into the widest word that fits and divides `limit`, and returns its size.
  int pack_words(int64_t limit = widest_access) {
    int bytes = widest_access;
    while (bytes > 1 && (limit % bytes != 0 || !can_pack(bytes))) bytes /= 2;
    if (bytes > 1) pack(bytes);
    return bytes;
  }

  int64_t count() const {
    int64_t product = 1;
    for (std::size_t loop = 0; loop < rank; ++loop) product *= sizes[loop];
    return product;
  }

  /// Bounds every position, and every offset in units.
  int64_t reach() const {
    int64_t farthest = count();
    for (const tensor& t : tensors) {
      int64_t bytes = 0;
      for (std::size_t loop = 0; loop < rank; ++loop) bytes += (sizes[loop] - 1) * std::abs(t.strides[loop]);
      farthest = std::max(farthest, bytes / t.unit);
    }
    return farthest;
  }

  byte_span span_of(std::size_t i) const {
    const char* first = static_cast<const char*>(tensors[i].data);
    byte_span span{first, first + tensors[i].unit};
    for (std::size_t loop = 0; loop < rank; ++loop) {
      const int64_t bytes = (sizes[loop] - 1) * tensors[i].strides[loop];
      (bytes < 0 ? span.begin : span.end) += bytes;
    }
    return span;
  }

  /// The innermost loop, which is dense, as the rows of a shifted copy.
  template <class Index>
  shifted_rows<Index> to_shifted_rows(byte_span source) const {
    const int64_t word = tensors[0].unit, bytes = sizes[0] * word;
    const int64_t slots = round_up(bytes + sector_bytes - word, sector_bytes) / widest_access;
    return {divide_by<Index>(slots), bytes, static_cast<int>(word), source};
  }

  template <class Index>
  extents<Index> to_extents() const {
    extents<Index> result{static_cast<int>(rank), static_cast<position_t<Index>>(count()), {}};
    for (std::size_t loop = 0; loop < rank; ++loop) result.loops[loop] = divide_by<Index>(sizes[loop]);
    return result;
  }

  template <class Index>
  operand<Index> to_operand(std::size_t i) const {
    const tensor& t = tensors[i];
    operand<Index> result{const_cast<void*>(t.data), {}};
    for (std::size_t loop = 0; loop < rank; ++loop) result.strides[loop] = static_cast<Index>(t.strides[loop] / t.unit);
    return result;
  }

  template <class Index>
  std::vector<operand<Index>> to_operands() const {
    std::vector<operand<Index>> all;
    all.reserve(tensors.size());
    for (std::size_t i = 0; i < tensors.size(); ++i) all.push_back(to_operand<Index>(i));
    return all;
  }
};

inline bool needs_64_bits(int64_t reach, indexing wanted) {
  const bool fits = reach <= std::numeric_limits<int32_t>::max();
  if (!fits && wanted == indexing::bits32) fail("32-bit indexing cannot reach ", reach, " elements");
  return !fits || wanted == indexing::bits64;
}

inline void require_same_sizes(std::string_view who, const layout& a, const layout& b) {
  if (!a.same_sizes(b)) fail(who, ": the sizes of ", a, " and ", b, " differ");
}

/// Refuses the one kind of self-overlap that is common and cheap to see.
inline void require_writable(std::string_view who, const layout& shape) {
  for (const auto [size, stride] : shape) {
    if (size > 1 && stride == 0 && shape.count() > 0) fail(who, ": cannot write to the broadcast tensor ", shape);
  }
}

inline unsigned grid_size(int64_t blocks) {
  if (blocks > std::numeric_limits<int32_t>::max()) fail("a launch cannot have ", blocks, " blocks");
  return static_cast<unsigned>(blocks);
}

template <class... Parameters>
const void* address_of(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

struct block_shape {
  block_shape(unsigned count, std::size_t dynamic_bytes = 0) : threads(count), shared_bytes(dynamic_bytes) {}
  block_shape(dim3 sizes) : threads(sizes) {}

  dim3 threads;
  std::size_t shared_bytes = 0;
};

/// Each of `parameters` points to the bytes of one kernel parameter.
template <class... Parameters>
void launch(std::string_view who, const void* kernel, dim3 grid, block_shape block, cudaStream_t stream,
            const Parameters*... parameters) {
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(parameters))...};
  check(cudaLaunchKernel(kernel, grid, block.threads, pointers, block.shared_bytes, stream), who);
}

/// Lays out arrays in scratch memory. The same steps give the size that is needed and the addresses.
class scratch_plan {
 public:
  std::size_t reserve(std::size_t bytes) {
    return std::exchange(end_, end_ + (bytes + alignment - 1) / alignment * alignment);
  }
  std::size_t bytes() const { return end_ == 0 ? 0 : end_ + alignment; }

  /// What the results of `reserve` count from.
  std::byte* base(std::string_view who, scratch memory) const {
    if (memory.size() < bytes()) fail(who, " needs ", bytes(), " bytes of scratch memory, but got ", memory.size());
    return memory.data() + (alignment - reinterpret_cast<std::uintptr_t>(memory.data()) % alignment) % alignment;
  }

 private:
  static constexpr std::size_t alignment = 256;
  std::size_t end_ = 0;
};

}  // namespace hoplite::gpu::detail
