// Memory for tables that grow with the graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hoplite::detail {

/// A pass touches most of its memory just once, so on a large graph page faults would take a third of its time.
inline void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
  if (bytes < before + huge_page) return;
  // Only advice: if the system declines, the memory works as before.
  madvise(static_cast<std::byte*>(block) + before, (bytes - before) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

template <class T>
struct large_allocator {
  using value_type = T;

  large_allocator() = default;
  template <class Other>
  large_allocator(const large_allocator<Other>&) {}

  static T* allocate(std::size_t count) {
    T* const block = std::allocator<T>().allocate(count);
    prefer_huge_pages(block, count * sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    return block;
  }
  static void deallocate(T* block, std::size_t count) { std::allocator<T>().deallocate(block, count); }

  friend bool operator==(const large_allocator&, const large_allocator&) = default;
};

/// For a table with an entry for each node, use or body.
template <class T>
using large_vector = std::vector<T, large_allocator<T>>;

}  // namespace hoplite::detail
