// A tensor with twin buffers on the host and the device. A test runs the kernel on one and its reference on the other.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <hoplite/cuda/launch/options.cuh>
#include <hoplite/cuda/launch/tensor_ref.hpp>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

namespace gpu = hoplite::gpu;
using sizes_t = std::vector<std::int64_t>;

inline void skip_without_gpu() {
  constexpr int skipped = 77;
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return;
  std::puts("skipped: there is no GPU");
  std::exit(skipped);
}

template <class T>
class device_array {
 public:
  explicit device_array(std::size_t count) : count_(count) {
    T* data = nullptr;
    gpu::check(cudaMalloc(&data, count * sizeof(T)), "cudaMalloc");
    data_.reset(data);
  }
  explicit device_array(const std::vector<T>& values) : device_array(values.size()) { write(values); }

  T* data() const { return data_.get(); }
  void write(const std::vector<T>& values) {
    gpu::check(cudaMemcpy(data(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice), "upload");
  }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    gpu::check(cudaMemcpy(values.data(), data(), count_ * sizeof(T), cudaMemcpyDeviceToHost), "download");
    return values;
  }

 private:
  struct release {
    void operator()(T* data) const { cudaFree(data); }
  };
  std::unique_ptr<T, release> data_;
  std::size_t count_;
};

/// Exactly as much as was asked for, at an odd address.
struct odd_scratch {
  explicit odd_scratch(std::size_t bytes) : storage(bytes + 1), memory(storage.data() + 1, bytes) {}
  device_array<std::byte> storage;
  gpu::scratch memory;
};

struct dice {
  std::mt19937_64 engine;
  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(engine() % static_cast<std::uint64_t>(limit));
  }
  bool one_in(std::int64_t chances) { return below(chances) == 0; }
  gpu::launch_options options() {
    gpu::launch_options result;
    if (one_in(3)) result.index = gpu::indexing::bits64;
    return result;
  }

  /// Sizes on both sides of every pack and tile, sometimes empty.
  sizes_t sizes(std::int64_t most_dimensions, std::int64_t most_elements) {
    constexpr std::int64_t choices[] = {1, 1, 2, 3, 4, 7, 8, 16, 17, 32, 63, 64, 65, 130, 256, 1001};
    sizes_t result(static_cast<std::size_t>(below(most_dimensions + 1)));
    for (auto& size : result) {
      size = one_in(60) ? 0 : std::min(choices[below(16)], most_elements);
      most_elements /= std::max<std::int64_t>(size, 1);
    }
    return result;
  }
};

enum class arranged { densely, anyhow };

template <class T>
class twin_tensor {
 public:
  /// `anyhow` may permute, pad, skip, flip and misalign. Values are small integers, so that sums are exact.
  twin_tensor(dice& roll, const sizes_t& sizes, arranged how) : shape_(sizes) {
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const auto sometimes = [&](std::int64_t chances) { return how == arranged::anyhow && roll.one_in(chances); };
    if (sometimes(2)) std::shuffle(order.begin(), order.end(), roll.engine);
    std::int64_t stride = sometimes(6) ? 2 : 1;
    offset_ = sometimes(3) ? 1 + roll.below(7) : 0;
    const std::int64_t margin = offset_ + 16;
    for (const std::size_t d : order) {
      const bool flipped = sizes[d] > 0 && sometimes(8);
      shape_[d].stride = flipped ? -stride : stride;
      if (flipped) offset_ += stride * (sizes[d] - 1);
      stride *= std::max<std::int64_t>(sizes[d], 1) + (sometimes(5) ? 1 : 0);
    }
    host_.resize(static_cast<std::size_t>(stride + margin));
    for (T& value : host_) value = static_cast<T>(static_cast<int>(roll.below(200)) - 100);
    device_ = device_array<T>(host_);
  }

  gpu::tensor_ref<T> device() const { return {device_.data() + offset_, shape_}; }
  gpu::tensor_ref<T> host() { return {host_.data() + offset_, shape_}; }
  std::int64_t count() const { return shape_.count(); }
  T& operator[](std::int64_t position) { return element(host(), position); }
  void upload() { device_.write(host_); }

  /// Over the whole buffer, so a write between or beside the elements shows too.
  bool twins_agree() const { return std::memcmp(device_.read().data(), host_.data(), host_.size() * sizeof(T)) == 0; }

  /// At a row-major position.
  static T& element(const gpu::tensor_ref<T>& tensor, std::int64_t position) {
    T* at = tensor.data;
    for (const auto* d = tensor.shape.end(); d-- != tensor.shape.begin(); position /= d->size)
      at += position % d->size * d->stride;
    return *at;
  }

 private:
  gpu::layout shape_;
  std::int64_t offset_ = 0;
  std::vector<T> host_;
  device_array<T> device_{0};
};
