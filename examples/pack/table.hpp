// A packing problem in minimalloc's CSV format.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <hoplite/passes/plan_memory/pack.hpp>

namespace packer {

struct table {
  /// The header, and then a row for each buffer. Any `offset` column is left out.
  std::vector<std::vector<std::string>> rows{};
  std::vector<hoplite::pack_buffer> buffers{};
  bool had_offsets = false;
  /// The line of the first buffer whose lifetime is empty, as it is if `upper` was meant as its last step.
  std::optional<std::size_t> first_never_live{};
};

/// Fails with `name:line: cause`.
table read_table(std::string_view text, const std::string& name);

std::string with_offsets(const table& problem, std::span<const std::int64_t> offsets);

}  // namespace packer
