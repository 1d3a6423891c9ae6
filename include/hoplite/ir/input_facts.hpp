// What the caller knows about the top graph's inputs, beyond their types.
#pragma once

#include <cstddef>
#include <vector>

namespace hoplite {

/// Inputs are named by position. Unless listed here, an input shares memory with nothing and stays the caller's.
struct input_facts {
  /// Each group lies in one storage, in which the inputs' offsets place them.
  std::vector<std::vector<std::size_t>> shared{};
  /// The caller gives these up: their final contents don't matter, and a result may take their memory.
  std::vector<std::size_t> donated{};

  friend bool operator==(const input_facts&, const input_facts&) = default;
};

}  // namespace hoplite
