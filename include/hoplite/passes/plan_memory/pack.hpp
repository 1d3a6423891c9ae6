// Gives offsets to buffers whose lifetimes are known. It needs no graph.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <hoplite/support/linkage.hpp>

namespace hoplite {

/// It is live from `start` up to, and not at, `end`. Its offset is a multiple of `alignment`.
struct pack_buffer {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t size = 0;
  std::int64_t alignment = 1;
};

struct pack_params {
  /// With one, any packing that fits will do. Without, the lowest is sought.
  std::optional<std::int64_t> capacity{};
  /// The most steps of search, each a few nanoseconds. By default 3,000 million with a capacity, else 300 million.
  std::optional<std::int64_t> budget{};
};

enum class pack_outcome : std::uint8_t {
  fits,        ///< as it always does without a capacity
  impossible,  ///< proven
  not_found    ///< within the budget
};

struct pack_result {
  pack_outcome outcome = pack_outcome::fits;
  /// The lowest packing found. No two live buffers overlap in it, whatever the outcome.
  std::vector<std::int64_t> offsets{};
  std::int64_t height = 0;
  /// The peak of live bytes, below which no packing lies.
  std::int64_t bound = 0;
};

/// The same arguments give the same result. Fails on a lifetime that ends before it starts, a negative size, an
/// alignment below 1, and sizes that add up to more than 2^62.
HOPLITE_DECL pack_result pack(std::span<const pack_buffer> buffers, const pack_params& params = {});

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/plan_memory/detail/pack_impl.hpp>
#endif
