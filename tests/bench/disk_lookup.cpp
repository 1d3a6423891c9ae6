// Times a hit in a disk store of 100 entries, and in one of 100,000.
#include <algorithm>
#include <cstdio>
#include <hoplite/cache/disk_store.hpp>
#include <random>

#include "../cache/scratch.hpp"

namespace {

using namespace hoplite;

constexpr int lookups = 20'000;
constexpr int rounds = 9;

struct filled_store {
  explicit filled_store(int count) : entries(count) {
    for (int i = 0; i < entries; ++i) {
      const store_status status = store.save(digest_of(std::to_string(i)), {.code = std::string(2000, 'x')}, keep::all);
      if (!status.ok) fail(status.warnings.front());
    }
  }

  /// The mean over keys drawn evenly from the whole store.
  double microseconds_per_hit(std::minstd_rand& random) const {
    auto any = [](const cache_entry& /*entry*/) { return true; };
    std::uniform_int_distribution<int> pick(0, entries - 1);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < lookups; ++i) {
      if (!store.find(digest_of(std::to_string(pick(random))), any).entry) fail("an entry is missing");
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / lookups;
  }

  int entries;
  testing::scratch_directory scratch;
  disk_store store{{scratch.path()}};
};

}  // namespace

int main() {
  const filled_store small(100);
  const filled_store large(100'000);
  std::minstd_rand random;
  double small_time = 1e9;
  double large_time = 1e9;
  for (int round = 0; round < rounds; ++round) {
    small_time = std::min(small_time, small.microseconds_per_hit(random));
    large_time = std::min(large_time, large.microseconds_per_hit(random));
  }
  std::printf("%d entries: %.1f us a hit\n%d entries: %.1f us a hit\nratio: %.2f\n", small.entries, small_time,
              large.entries, large_time, large_time / small_time);
}
