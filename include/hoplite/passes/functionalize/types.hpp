// What `functionalize` takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite {

enum class wrapper_form : std::uint8_t { v1, v2 };

struct functionalize_params {
  /// A call whose meaning v1 cannot keep takes the v2 form anyway.
  wrapper_form form = wrapper_form::v2;
  input_facts inputs{};
};

/// A call that still writes, because no pure form of it is provably the same.
struct kept_write {
  node_id node;
  std::string reason;
};

struct functionalize_result {
  std::size_t rewritten = 0;  ///< calls that wrote, and now don't
  std::vector<kept_write> kept_writes;
};

}  // namespace hoplite
