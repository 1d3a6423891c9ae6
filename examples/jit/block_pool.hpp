// A device's memory for what lies outside the arenas, and for the arenas themselves.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <memory>

namespace jit {

struct memory_use {
  /// Bytes in use, and the most that have been.
  std::size_t now = 0;
  std::size_t peak = 0;
  /// Blocks that were asked for, and how many of them had to come from the system.
  std::size_t requests = 0;
  std::size_t allocations = 0;
};

/// Keeps freed blocks for the next request of their size. With one stream, reuse needs no waiting.
class block_pool {
 public:
  explicit block_pool(std::shared_ptr<memory_use> counts) : use_(std::move(counts)) {}

  /// `allocate(size)` gives a `std::shared_ptr<void>`. A block may outlive the pool.
  template <class Allocate>
  std::shared_ptr<std::byte> take(std::size_t bytes, Allocate allocate) {
    // Eight sizes to each doubling, so that calls of ever new sizes leave few spare blocks behind.
    const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 64);
    const std::size_t size = std::max((bytes + step - 1) / step * step, step);
    const auto found = spare_->extract(size);
    const std::shared_ptr<void> block = found ? found.mapped() : allocate(size);
    ++use_->requests;
    use_->allocations += found ? 0U : 1U;
    use_->peak = std::max(use_->peak, use_->now += bytes);
    return {static_cast<std::byte*>(block.get()), [bytes, size, block, home = spare_, use = use_](std::byte*) {
              use->now -= bytes;
              home->emplace(size, block);
            }};
  }

  void free_spare_blocks() { spare_->clear(); }

 private:
  using blocks = std::multimap<std::size_t, std::shared_ptr<void>>;

  std::shared_ptr<memory_use> use_;
  std::shared_ptr<blocks> spare_ = std::make_shared<blocks>();
};

}  // namespace jit
