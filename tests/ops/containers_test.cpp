#include <hoplite/support/arena.hpp>
#include <hoplite/support/small_vector.hpp>
#include <random>
#include <string>
#include <vector>

#include "support/catch.hpp"

TEST_CASE("a small_vector behaves as a vector does, on either side of its inline size") {
  using small = hoplite::small_vector<std::string, 3>;
  std::mt19937 random(1);
  small ours;
  std::vector<std::string> theirs;
  for (int step = 0; step < 5000; ++step) {
    const std::string item = std::string(20, 'x') + std::to_string(step);
    const auto at = static_cast<std::ptrdiff_t>(random() % (theirs.size() + 1));
    const std::size_t count = random() % 6;
    const auto both = [&](auto change) {
      change(ours);
      change(theirs);
    };
    switch (random() % 8) {
      case 0: both([&](auto& v) { v.push_back(v.empty() ? item : v.front()); }); break;
      case 1: both([&](auto& v) { v.insert(v.begin() + at, item); }); break;
      case 2: both([&](auto& v) { v.insert(v.begin() + at, count, item); }); break;
      case 3: both([&](auto& v) { v.insert(v.begin() + at, &item, &item + 1); }); break;
      case 4: both([&](auto& v) { v.erase(v.begin() + at / 2, v.begin() + at); }); break;
      case 5: both([&](auto& v) { v.resize(count); }); break;
      case 6: ours = small(ours); break;
      default: {
        small other(count, item);
        other = std::move(ours);
        ours = other;
      }
    }
    REQUIRE(std::vector<std::string>(ours.begin(), ours.end()) == theirs);
  }
}

TEST_CASE("a copy of an arena keeps what was stored, and neither overwrites the other") {
  hoplite::arena copy;
  std::string_view first;
  std::string_view second;
  {
    hoplite::arena original;
    first = original.copy(std::string_view("first"));
    copy = original;
    second = copy.copy(std::string_view("second"));
    original.copy(std::string_view("third!"));
  }
  CHECK(first == "first");
  CHECK(second == "second");
}
