// Symbols whose names give their ranges, and random values for them.
#pragma once

#include <map>
#include <random>

#include <hoplite/shape/sym_parser.hpp>

#include "support/catch.hpp"

namespace shape_tests {

using namespace hoplite;

using bindings = std::map<std::string, std::int64_t, std::less<>>;

inline interval range_of(std::string_view name) {
  if (name == "small") return {0, 5};
  if (name == "sign") return {-3, 3};
  if (name[0] == 'u') return {};
  if (name[0] == 'n') return {0};
  return {name == "s20" || name == "big" ? 4 : 2};
}

inline sym parsed(std::string_view text) {
  const parsed_sym result = parse_sym(text, range_of);
  if (!result) FAIL(text << ": " << result.cause);
  return result.value;
}

inline std::optional<std::int64_t> value_of(const sym& value, const bindings& at) {
  return evaluate(value, [&](std::string_view name) { return at.find(name)->second; });
}

class dice {
 public:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  std::size_t below(std::size_t count) { return engine_() % count; }
  bindings point(std::span<const std::string> names, std::int64_t spread) {
    bindings at;
    for (const std::string& name : names) {
      const std::int64_t low = std::max(range_of(name).low, -spread);
      at[name] = between(low, std::min(range_of(name).high, std::max<std::int64_t>(low, 0) + spread));
    }
    return at;
  }

 private:
  std::mt19937_64 engine_{7};
};

inline bool agrees(truth claim, bool fact) { return claim == truth::maybe || claim == to_truth(fact); }

}  // namespace shape_tests
