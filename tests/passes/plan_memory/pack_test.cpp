// `pack`, against problems with a known answer and against brute force.
#include <hoplite/support/error.hpp>

#include "passes/plan_memory/problems.hpp"
#include "support/catch.hpp"

namespace pack_tests {

using namespace hoplite;
using pack_problems::is_packing;
using buffers = std::vector<pack_buffer>;

/// Tries every offset of every buffer.
bool fits_somehow(const buffers& all, std::int64_t capacity, std::vector<std::int64_t>& offsets) {
  if (offsets.size() == all.size()) return true;
  const pack_buffer& next = all[offsets.size()];
  for (std::int64_t offset = 0; offset + next.size <= capacity; offset += next.alignment) {
    bool is_free = true;
    for (std::size_t i = 0; i < offsets.size() && is_free; ++i) {
      is_free = all[i].end <= next.start || next.end <= all[i].start || offsets[i] + all[i].size <= offset ||
                offset + next.size <= offsets[i];
    }
    if (!is_free) continue;
    offsets.push_back(offset);
    if (fits_somehow(all, capacity, offsets)) return true;
    offsets.pop_back();
  }
  return false;
}

TEST_CASE("A buffer may start where another ends") {
  const std::vector<pack_buffer> three{{.start = 0, .end = 3, .size = 4}, {3, 9, 4}, {0, 9, 4}};
  const pack_result packed = pack(three, {.capacity = 8});
  CHECK((packed.outcome == pack_outcome::fits && packed.offsets[0] == packed.offsets[1]));
}

TEST_CASE("pack finds perfect packings that the greedy orders miss") {
  int missed = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const buffers problem = pack_problems::perfect(seed, 40, 256);
    const pack_result greedy = pack(problem, {.capacity = 256, .budget = 0});
    const pack_result exact = pack(problem, {.capacity = 256, .budget = 20'000'000});
    INFO("seed " << seed);
    CHECK((is_packing(problem, greedy) && is_packing(problem, exact)));
    CHECK(greedy.outcome == (greedy.height > 256 ? pack_outcome::not_found : pack_outcome::fits));
    CHECK((exact.outcome == pack_outcome::fits && exact.height == 256 && exact.bound == 256));
    CHECK(pack(problem, {.capacity = 256, .budget = 20'000'000}).offsets == exact.offsets);
    CHECK(pack(problem, {.capacity = 255}).outcome == pack_outcome::impossible);
    missed += greedy.height > 256 ? 1 : 0;
  }
  CHECK(missed >= 10);
}

TEST_CASE("pack agrees with brute force on the lowest height, with and without alignments") {
  std::minstd_rand random;
  const auto below = [&](unsigned count) { return static_cast<std::int64_t>(random() % count); };
  int above_bound = 0;
  for (int round = 0; round < 400; ++round) {
    buffers problem(6);
    for (pack_buffer& each : problem) {
      const std::int64_t start = below(6);
      each = {start, start + 1 + below(3), 1 + below(3), round % 4 == 0 ? 1 : 1 + below(4)};
    }
    const pack_result lowest = pack(problem);
    std::vector<std::int64_t> offsets;
    INFO("round " << round);
    REQUIRE(is_packing(problem, lowest));
    REQUIRE(!fits_somehow(problem, lowest.height - 1, offsets));
    REQUIRE(pack(problem, {.capacity = lowest.height}).outcome == pack_outcome::fits);
    REQUIRE(pack(problem, {.capacity = lowest.height - 1}).outcome == pack_outcome::impossible);
    above_bound += lowest.height > lowest.bound ? 1 : 0;
  }
  CHECK(above_bound > 50);
}

TEST_CASE("pack repairs a problem that is too long to search whole") {
  buffers problem;
  for (unsigned part = 0; problem.size() < 2500; ++part) {
    const std::int64_t shift = std::int64_t{40} * part;
    for (const pack_buffer& each : pack_problems::perfect(part + 1, 40, part % 6 == 5 ? 256 : 100))
      problem.push_back({each.start + shift, each.end + shift, each.size});
  }
  problem.push_back({0, 1'000'000, 3});
  CHECK(pack(problem, {.budget = 0}).height > 259);
  const pack_result packed = pack(problem, {.budget = 60'000'000});
  CHECK(is_packing(problem, packed));
  CHECK(packed.height == 259);
}

TEST_CASE("pack takes buffers that are empty or never live, and any times") {
  CHECK(pack({}).height == 0);
  const std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const buffers odd{{5, 5, 9}, {-most - 1, most, 4}, {0, 9, 0}, {-3, 0, 4}, {0, 1, 4}};
  const pack_result packed = pack(odd);
  CHECK(is_packing(odd, packed));
  CHECK((packed.height == 9 && packed.bound == 9));
  CHECK(pack(odd, {.capacity = 8}).outcome == pack_outcome::impossible);
}

TEST_CASE("pack names the buffer that is malformed") {
  const std::int64_t half = std::int64_t{1} << 61U;
  CHECK_THROWS_WITH(pack(buffers{{0, 1, 1}, {4, 3, 1}}),
                    mentions("buffer 1: its lifetime ends at 3, before it starts at 4"));
  CHECK_THROWS_WITH(pack(buffers{{0, 1, -1}}), mentions("buffer 0: its size is negative"));
  CHECK_THROWS_WITH(pack(buffers{{0, 1, 1, 0}}), mentions("alignment must be at least 1"));
  CHECK_THROWS_WITH(pack(buffers{{0, 1, half}, {0, 1, half}}), mentions("buffer 1: the sizes overflow"));
  CHECK_THROWS_WITH(pack(buffers{{0, 1, 1}}, {.capacity = -1}), mentions("capacity is negative"));
  CHECK(pack(buffers{{0, 1, half}, {0, 1, half - 1}}).height == 2 * half - 1);
}

}  // namespace pack_tests
