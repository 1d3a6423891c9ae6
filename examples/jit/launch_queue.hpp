// Holds back element-wise calls and copies, so that independent ones share a launch.
#pragma once

#include <hoplite/shape/overlap.hpp>
#include <map>

#include "plan.hpp"
#include "value.hpp"

namespace jit {

class launch_queue {
 public:
  launch_queue(device& on, std::span<const std::unique_ptr<loaded_kernel>> kernels) : device_(on), kernels_(kernels) {}

  /// The inputs are broadcast to the output, and read before it is written.
  void add(std::size_t kernel, const value& output, std::vector<value> inputs, std::vector<std::int64_t> scalars = {}) {
    if (self_overlaps(output.tensor()) == hoplite::truth::yes)
      hoplite::fail("cannot write to ", output.type, ", which overlaps itself");
    operands call{array_of(output)};
    std::size_t wave = 0;
    for (value& input : inputs) {
      if (input.type != output.type) input = apart_from(output, input);
      const array source = array_of(input);
      call.emplace_back(source.broadcast(call[0].shape), source.type);
      wave = std::max(wave, waves_of(input).after_write);
    }
    waves& target = waves_of(output);
    wave = std::max(wave, target.after_use);
    target.after_write = target.after_use = wave + 1;
    for (const value& input : inputs)
      waves_[input.storage].after_use = std::max(waves_[input.storage].after_use, wave + 1);
    batches_[{wave, kernel, std::move(scalars)}].push_back(std::move(call));
  }

  void copy(const value& target, const value& source) {
    if (target.tensor().dtype != source.tensor().dtype)
      hoplite::fail("cannot move ", source.type, " into ", target.type);
    add(step::plain_copy, target, {source});
  }

  /// A new tensor is about to take these bytes of an arena, which a call that is held back may still use.
  void reuse(const std::shared_ptr<std::byte>& storage, std::int64_t bytes) {
    const auto above = waves_.lower_bound({storage, storage.get() + bytes});
    if (above != waves_.begin() && std::less<>()(storage.get(), std::prev(above)->second.end)) flush();
  }

  value clone(const value& source) {
    value result = allocate(device_, contiguous(source.tensor().dtype, source.tensor().sizes, source.tensor().device));
    copy(result, source);
    return result;
  }

  /// `read` itself, or a clone if writing to `written` could change it.
  value apart_from(const value& written, const value& read) {
    const bool clashes =
        read.storage == written.storage && overlap(read.tensor(), written.tensor()) != hoplite::truth::no;
    return clashes ? clone(read) : read;
  }

  /// Launches all that is held back, and returns the device for work that comes after it.
  device& flush() {
    const auto keep_alive = std::exchange(waves_, {});
    for (const auto& [key, calls] : std::exchange(batches_, {})) {
      const auto& [wave, kernel, scalars] = key;
      if (kernel == step::plain_copy)
        device_.copy(calls);
      else
        kernels_[kernel]->map(calls, scalars);
    }
    return device_;
  }

 private:
  /// The first wave that may read a storage, and the first that may write it.
  struct waves {
    std::size_t after_write = 0;
    std::size_t after_use = 0;
    const std::byte* end = nullptr;  ///< of the storage
  };

  waves& waves_of(const value& held) {
    return waves_.try_emplace(held.storage, waves{.end = held.storage.get() + held.storage_bytes}).first->second;
  }

  device& device_;
  std::span<const std::unique_ptr<loaded_kernel>> kernels_;
  std::map<std::shared_ptr<std::byte>, waves> waves_;
  std::map<std::tuple<std::size_t, std::size_t, std::vector<std::int64_t>>, std::vector<operands>> batches_;
};

}  // namespace jit
