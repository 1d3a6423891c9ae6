// What the builders of one graph remember between calls.
#pragma once

#include <hoplite/ir/detail/type_symbols.hpp>
#include <hoplite/support/arena.hpp>

namespace hoplite::detail::typing {

struct builder_memory {
  symbol_source symbols;
  std::size_t nodes_seen = 0;
  arena wrapped;
};

}  // namespace hoplite::detail::typing
