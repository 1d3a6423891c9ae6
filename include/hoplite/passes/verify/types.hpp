// What `verify` takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/support/ids.hpp>

namespace hoplite {

struct verify_params {
  input_facts inputs{};
  /// Steps over all trials. Reading or writing one element is one step, and a node is a few hundred.
  std::int64_t max_work = 700'000'000;
  /// Bytes of fingerprints alive at once. An element takes eight.
  std::int64_t max_memory = std::int64_t{768} << 20U;
  /// Picks symbolic sizes, branches and trip counts.
  std::uint64_t seed = 0;
  /// How often to run graphs that leave such choices. Up to eight times as many follow while a choice is untried.
  std::size_t trials = 8;
};

enum class verdict : std::uint8_t {
  same,
  differs,
  too_large,  ///< the work or memory allowed ran out
  undecided   ///< the first graph cannot be run, or an operator's traits don't say enough
};

constexpr std::string_view to_string(verdict found) {
  switch (found) {
    case verdict::same: return "same";
    case verdict::differs: return "differs";
    case verdict::too_large: return "too large";
    case verdict::undecided: break;
  }
  return "undecided";
}

struct verify_result {
  hoplite::verdict verdict = verdict::same;
  node_id node{};         ///< the first node of the second graph that differs, if one is to blame
  std::string message{};  ///< empty if the graphs are the same
  std::size_t trials = 0;

  explicit operator bool() const { return verdict == verdict::same; }
};

}  // namespace hoplite
