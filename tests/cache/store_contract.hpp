// What every store must do.
#pragma once

#include <hoplite/cache/store.hpp>
#include <thread>

#include "support/catch.hpp"

namespace hoplite::testing {

inline digest key_number(int number) { return digest_of(std::to_string(number)); }

/// Guards of `unconditional` accept whatever entry comes first.
inline constexpr std::string_view unconditional = "*";

template <entry_store Store>
find_result find_guarded(Store& store, digest key, std::string_view guards = unconditional) {
  const auto accept = [&](const cache_entry& entry) { return guards == unconditional || entry.guards == guards; };
  return store.find(key, accept);
}

/// The guards of each entry under `key`, joined.
template <entry_store Store>
std::string guards_under(Store& store, digest key) {
  std::string seen;
  const auto refuse = [&](const cache_entry& entry) {
    seen += entry.guards;
    return false;
  };
  store.find(key, refuse);
  return seen;
}

inline cache_entry full_entry() {
  return {.guards = "s0 <= 4",
          .code = std::string("code\0\xff\r\n", 8),
          .links = {{digest{1, 2}, {1, inner_link::unshared}, {0}}},
          .counters = {{"kernels", 3}, {"debt", -1}},
          .compile_time = std::chrono::milliseconds(1500)};
}

template <entry_store Store>
void check_store_contract(Store store) {
  const find_result cold = find_guarded(store, key_number(0));
  CHECK_FALSE(cold.entry);
  CHECK(cold.warnings.empty());
  CHECK(store.save(key_number(0), full_entry(), keep::all).ok);
  CHECK(find_guarded(store, key_number(0)).entry == full_entry());

  int number = 0;
  for (const auto& [policy, left] : {std::pair{keep::all, "AB"}, {keep::first, "A"}, {keep::last, "B"}}) {
    const digest key = key_number(++number);
    for (const char* guards : {"A", "A", "B"}) CHECK(store.save(key, {.guards = guards}, policy).ok);
    CHECK(guards_under(store, key) == left);
  }

  std::vector<std::thread> writers;
  for (const char* guards : {"a", "b", "c", "d"}) {
    writers.emplace_back([&store, guards] { store.save(key_number(4), {.guards = guards}, keep::all); });
  }
  for (std::thread& writer : writers) writer.join();
  std::string survivors = guards_under(store, key_number(4));
  std::sort(survivors.begin(), survivors.end());
  CHECK(survivors == "abcd");

  CHECK(store.usage().keys == 5);
  CHECK(store.usage().bytes > 0);
  CHECK(store.clear().ok);
  CHECK(store.usage().keys == 0);
  CHECK_FALSE(find_guarded(store, key_number(0)).entry);
}

}  // namespace hoplite::testing
