#include <sys/mman.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <hoplite/cache/disk_store.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/cache/stacked_store.hpp>

#include "cache/child.hpp"
#include "cache/scratch.hpp"
#include "cache/store_contract.hpp"

using namespace hoplite;
using namespace hoplite::testing;
namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t block = 4096;

std::uint64_t bytes_in(const std::string& directory) {
  std::uint64_t total = 0;
  for (const auto& file : fs::directory_iterator(directory)) {
    if (file.path().filename() != "hoplite.ledger") total += file.file_size();
  }
  return total;
}

}  // namespace

TEST_CASE("Digests print and parse as XXH3-128's hex") {
  CHECK(to_string(digest_of("")) == "99aa06d3014798d86001c324468d497f");
  CHECK(parse_digest("99AA06d3014798d86001c324468d497f") == digest_of(""));
  CHECK_FALSE(parse_digest("99aa06d3014798d86001c324468d497"));
  CHECK_FALSE(parse_digest("99aa06d3014798d86001c324468d497g"));
}

TEST_CASE("The memory and disk stores keep the store contract") {
  const scratch_directory scratch;
  check_store_contract(memory_store());
  check_store_contract(disk_store({scratch / "made/on/demand"}));
}

TEST_CASE("A key holds a bounded number of entries") {
  std::vector<cache_entry> entries;
  for (int i = 0; i < 100; ++i) add_entry(entries, {.guards = std::to_string(i)}, keep::all);
  CHECK(entries.size() == max_entries_per_key);
  CHECK(entries.back().guards == "99");
}

TEST_CASE("No truncation or changed byte of a record yields an entry") {
  const digest key = key_number(1);
  const std::string whole = encode_record(key, {full_entry()});
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
    for (const std::string& bytes : {changed, whole.substr(0, at)}) {
      const decoded_record record = decode_record(key, bytes);
      CHECK((record.entries.empty() && !record.damage.empty()));
    }
  }
  CHECK_THAT(decode_record(key_number(2), whole).damage, mentions("not written for this key"));
  CHECK_THAT(decode_record(key, std::string(whole).replace(8, 1, "\2")).damage, mentions("format version is 2"));
  CHECK(decode_record(key, whole + whole.substr(0, 50)).entries == std::vector{full_entry()});
}

TEST_CASE("The cache entry of release 0.1 opens") {
  const decoded_record record = decode_record(key_number(1), contents_of(HOPLITE_TEST_DATA "/release/cache_v1.entry"));
  CHECK(record.damage.empty());
  CHECK(record.entries == std::vector{full_entry(), cache_entry{.code = "second"}});
}

TEST_CASE("A damaged file is skipped with a warning, and replaced even under keep first") {
  const scratch_directory scratch;
  disk_store store({scratch.path()});
  const digest key = key_number(1);
  const std::string path = store.path_of(key);
  store.save(key, {.guards = "old"}, keep::first);
  SECTION("empty") { overwrite(path, ""); }
  SECTION("truncated") { fs::resize_file(path, 60); }
  SECTION("garbled") { overwrite(path, std::string(200, 'x')); }
  SECTION("huge") { fs::resize_file(path, std::uint64_t{3} << 30); }
  SECTION("writable by others") { fs::permissions(path, fs::perms::others_write, fs::perm_options::add); }
  SECTION("a link") {
    fs::rename(path, scratch / "elsewhere");
    fs::create_symlink(scratch / "elsewhere", path);
  }
  SECTION("a pipe") {
    fs::remove(path);
    REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
  }
  const find_result found = find_guarded(store, key);
  CHECK_FALSE(found.entry);
  REQUIRE(found.warnings.size() == 1);
  CHECK_THAT(found.warnings[0], mentions(path));
  CHECK(store.save(key, full_entry(), keep::first).ok);
  CHECK(find_guarded(store, key).entry == full_entry());
}

TEST_CASE("A write that fails is reported, and leaves the old entry and no litter") {
  const scratch_directory scratch;
  overwrite(scratch / "file", "");
  const store_status refused = disk_store({scratch / "file/cache"}).save(key_number(1), {}, keep::all);
  CHECK_FALSE(refused.ok);
  CHECK_THAT(refused.warnings.at(0), mentions("Not a directory"));

  disk_store store({scratch / "cache"});
  store.save(key_number(1), full_entry(), keep::last);
  CHECK(status_of(in_child([&] {
          const rlimit full_disk{1000, 1000};
          std::signal(SIGXFSZ, SIG_IGN);
          ::setrlimit(RLIMIT_FSIZE, &full_disk);
          return !store.save(key_number(1), {.code = std::string(5000, 'x')}, keep::last).ok;
        })) == 0);
  CHECK(find_guarded(store, key_number(1)).entry == full_entry());
  CHECK(bytes_in(scratch / "cache") == fs::file_size(store.path_of(key_number(1))));
}

TEST_CASE("A writer that never lets go of the lock costs a skipped save, and readers nothing") {
  const scratch_directory scratch;
  disk_store store({.directory = scratch.path(), .lock_timeout = std::chrono::milliseconds(5)});
  store.save(key_number(1), full_entry(), keep::all);
  const detail::caching::ledger held(scratch.path(), std::chrono::seconds(1));
  CHECK_THAT(store.save(key_number(2), {}, keep::all).warnings.at(0), mentions("another process holds"));
  CHECK(find_guarded(store, key_number(1)).entry);
}

TEST_CASE("The longest lock timeout means forever") {
  const scratch_directory scratch;
  const disk_store store({.directory = scratch.path(), .lock_timeout = std::chrono::milliseconds::max()});
  std::optional<detail::caching::ledger> held(std::in_place, scratch.path(), std::chrono::seconds(1));
  const std::jthread holder([&] {
    ::usleep(50'000);
    held.reset();
  });
  CHECK(store.save(key_number(1), {}, keep::all).ok);
}

TEST_CASE("The disk store is private, lives under XDG_CACHE_HOME, and clears only its own files") {
  const scratch_directory scratch;
  CHECK(status_of(in_child([&] {
          ::umask(0);
          ::setenv("HOME", scratch.path().c_str(), 1);
          ::setenv("XDG_CACHE_HOME", "relative/so/ignored", 1);
          if (default_cache_directory() != scratch / ".cache/hoplite") return false;
          ::setenv("XDG_CACHE_HOME", (scratch / "xdg").c_str(), 1);
          return default_cache_directory() == scratch / "xdg/hoplite" &&
                 disk_store().save(key_number(1), {}, keep::all).ok;
        })) == 0);
  const disk_store store({scratch / "xdg/hoplite"});
  CHECK(fs::status(store.directory()).permissions() == fs::perms::owner_all);
  CHECK(fs::status(store.path_of(key_number(1))).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  overwrite(store.directory() + "/notes.entry", "mine");
  CHECK(store.clear().ok);
  CHECK_FALSE(fs::exists(store.path_of(key_number(1))));
  CHECK(contents_of(store.directory() + "/notes.entry") == "mine");
}

TEST_CASE("The least recently used entries go first") {
  const scratch_directory scratch;
  const auto check_eviction = [](auto store, std::uint64_t bound) {
    for (int i = 0; i < 50; ++i) {
      CHECK(store.save(key_number(i), {.code = std::string(3000, 'x')}, keep::all).ok);
      CHECK(find_guarded(store, key_number(0)).entry);
      CHECK(store.usage().bytes <= bound);
    }
    CHECK_FALSE(find_guarded(store, key_number(1)).entry);
    for (int i = 44; i < 50; ++i) CHECK(find_guarded(store, key_number(i)).entry);
    CHECK_FALSE(store.save(key_number(99), {.code = std::string(bound + 1, 'x')}, keep::all).ok);
    CHECK(find_guarded(store, key_number(0)).entry);
  };
  check_eviction(disk_store({scratch.path(), 10 * block}), 10 * block);
  check_eviction(memory_store(10 * block), 10 * block);
}

TEST_CASE("A damaged ledger is recounted, and a dead writer's file removed") {
  const scratch_directory scratch;
  const disk_store store({scratch.path(), 4 * block});
  const std::string litter = scratch / (to_string(key_number(7)) + ".hoplite-tmp");
  overwrite(litter, "half");
  for (int i = 0; i < 12; ++i) {
    store.save(key_number(i), {}, keep::all);
    overwrite(scratch / "hoplite.ledger", std::string(24, '\0'));
    CHECK(store.usage().keys == static_cast<std::uint64_t>(std::min(i + 1, 4)));
  }
  CHECK_FALSE(fs::exists(litter));
}

TEST_CASE("Replacing a file that damage has grown doesn't loosen the bound") {
  const scratch_directory scratch;
  const disk_store store({scratch.path(), 8 * block});
  for (int i = 0; i < 7; ++i) store.save(key_number(i), {}, keep::all);
  fs::resize_file(store.path_of(key_number(0)), 100 * block);
  for (const int i : {0, 7, 8, 9}) store.save(key_number(i), {}, keep::all);
  CHECK(store.usage().bytes <= 8 * block);
}

TEST_CASE("A stack tries local entries first, and copies a remote hit") {
  stacked_store stack(memory_store(), memory_store(), keep::first);
  stack.local().save(key_number(1), {.guards = "A", .code = "near"}, keep::all);
  stack.remote().save(key_number(1), {.guards = "A", .code = "far"}, keep::all);
  stack.remote().save(key_number(1), {.guards = "B", .code = "far"}, keep::all);
  CHECK(find_guarded(stack, key_number(1), "A").entry.value().code == "near");
  CHECK(guards_under(stack.local(), key_number(1)) == "A");
  CHECK(find_guarded(stack, key_number(1), "B").entry.value().code == "far");
  CHECK(guards_under(stack.local(), key_number(1)) == "AB");

  for (const char* guards : {"A", "B"}) stack.save(key_number(2), {.guards = guards}, keep::all);
  CHECK(guards_under(stack.local(), key_number(2)) == "AB");
  CHECK(guards_under(stack.remote(), key_number(2)) == "A");
  CHECK(stack.clear().ok);
  CHECK(stack.usage().keys == 0);
}

TEST_CASE("Sixteen processes share a small cache through kills, truncation and deletion") {
  const scratch_directory scratch;
  constexpr std::uint64_t bound = 64 * block;
  constexpr int keys = 40;
  disk_store store({scratch / "cache", bound});
  const auto code_for = [](int key, std::string_view guards) {
    return std::string(static_cast<std::size_t>(500 * key), static_cast<char>(key)) + std::string(guards);
  };

  struct tallies {
    std::atomic<int> hits, saves, wrong;
    std::atomic<bool> stop;
  };
  void* const page = ::mmap(nullptr, sizeof(tallies), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  tallies& shared = *new (page) tallies{};
  const pid_t parent = ::getpid();
  const auto start_worker = [&](unsigned seed) {
    return in_child([&] {
      for (std::minstd_rand random(seed); !shared.stop && ::getppid() == parent;) {
        const int key = static_cast<int>(random() % keys);
        const std::string guards = std::to_string(random() % 2);
        if (const auto found = find_guarded(store, key_number(key), guards).entry) {
          ++(found->code == code_for(key, guards) ? shared.hits : shared.wrong);
        } else if (store.save(key_number(key), {.guards = guards, .code = code_for(key, guards)}, keep::all).ok) {
          ++shared.saves;
        }
      }
      return true;
    });
  };

  std::vector<pid_t> workers;
  for (unsigned seed = 1; seed <= 16; ++seed) workers.push_back(start_worker(seed));
  std::error_code ignored;
  for (unsigned round = 0; round < 64; ++round) {
    const int goal = shared.saves + 20;
    for (int waits = 0; shared.saves < goal && waits < 1000; ++waits) ::usleep(1000);
    pid_t& victim = workers[round % workers.size()];
    ::kill(victim, SIGKILL);
    const int status = status_of(victim);
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    victim = start_worker(100 + round);
    for (int key = 0; key < keys; key += 5) fs::resize_file(store.path_of(key_number(key)), round, ignored);
    if (round % 16 == 7) fs::remove_all(store.directory(), ignored);
  }
  shared.stop = true;
  for (const pid_t worker : workers) CHECK(status_of(worker) == 0);
  CHECK(shared.wrong == 0);
  CHECK(shared.hits > 0);
  CHECK(shared.saves > keys);
  CHECK(bytes_in(store.directory()) <= bound);
  ::munmap(page, sizeof(tallies));
}
