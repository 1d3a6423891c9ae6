// What a program needs of the machine that it runs on. A device knows nothing of graphs.
#pragma once

#include <functional>
#include <hoplite/cuda/launch/tensor_ref.hpp>
#include <hoplite/support/digest.hpp>
#include <memory>
#include <string>

#include "block_pool.hpp"
#include "kernel.hpp"

namespace jit {

struct array : hoplite::gpu::tensor_ref<void> {
  array(const hoplite::gpu::tensor_ref<void>& place, dtype element) : tensor_ref(place), type(element) {}
  dtype type;
};

/// The tensors of one call, outputs first, all of the same sizes.
using operands = std::vector<array>;

class loaded_kernel {
 public:
  virtual ~loaded_kernel() = default;
  /// The calls are independent of each other.
  virtual void map(std::span<const operands> calls, std::span<const std::int64_t> scalars) = 0;
  /// Along dimension 0.
  virtual void scan(const operands& call) = 0;
};

struct build_options {
  int host_threads = -1;
  bool autotune = false;
  bool descend = false;
  /// For each kernel, an element count to tune it for.
  std::vector<std::int64_t> typical_counts = {};
};

class device {
 public:
  virtual ~device() = default;

  /// All that its code depends on, for the cache key.
  virtual std::string target() const = 0;
  virtual std::string build(std::span<const kernel> kernels, const build_options& options) = 0;
  /// `code` is what `build` made of the same kernels, perhaps in another process.
  virtual std::vector<std::unique_ptr<loaded_kernel>> load(std::span<const kernel> kernels,
                                                           const std::string& code) = 0;

  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;
  virtual memory_use& memory() = 0;
  /// Between the host and the device, either way. It waits for earlier work.
  virtual void transfer(void* to, const void* from, std::size_t bytes) = 0;

  /// Independent pairs of a target and a source.
  virtual void copy(std::span<const operands> pairs) = 0;
  /// As `hoplite::gpu::index_put`. A bad index is an error now, or in `finish`.
  virtual void index_put(const array& target, const operands& indices, const array& values, bool accumulate) = 0;
  virtual void index_get(const array& values, const array& source, const operands& indices) = 0;
  /// Fills a contiguous `i64` tensor with 0, 1, 2 and so on.
  virtual void count_up(const array& positions) = 0;
  /// Sums over the dimensions of `source` that follow those of `totals`, which is contiguous, and `f64` or `i64`.
  virtual void sum(const array& totals, const array& source) = 0;
  virtual hoplite::digest digest(const array& values) = 0;
  virtual void finish() = 0;

  /// Returns what replays the work that `enqueue` asks for, on the same memory, without doing any of it now.
  /// A device that can't record returns nothing, and doesn't call `enqueue`.
  virtual std::function<void()> record(const std::function<void()>& enqueue) = 0;
};

std::unique_ptr<device> open_host();
/// Returns null if there is no GPU, or this build has no CUDA.
std::unique_ptr<device> open_gpu();

}  // namespace jit
