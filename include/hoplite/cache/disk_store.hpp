// Entries in a directory that any number of processes share: one file for each key.
#pragma once

#include <pwd.h>

#include <array>
#include <cstdlib>
#include <hoplite/cache/detail/ledger.hpp>
#include <hoplite/cache/record.hpp>
#include <hoplite/cache/store.hpp>

namespace hoplite {

/// `$XDG_CACHE_HOME/hoplite`, or else `~/.cache/hoplite`. Empty if the user has no home.
inline std::string default_cache_directory() {
  const auto is_absolute = [](const char* path) { return path != nullptr && *path == '/'; };
  if (const char* base = std::getenv("XDG_CACHE_HOME"); is_absolute(base)) return detail::concat(base, "/hoplite");
  const char* home = std::getenv("HOME");
  passwd account{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  if (!is_absolute(home) && ::getpwuid_r(::geteuid(), &account, strings.data(), strings.size(), &found) == 0) {
    home = found != nullptr ? found->pw_dir : nullptr;
  }
  return is_absolute(home) ? detail::concat(home, "/.cache/hoplite") : "";
}

struct disk_store_params {
  /// Made on the first save. Files in it that the store didn't write are left alone.
  std::string directory = default_cache_directory();
  /// Each file counts as a whole number of 4 KiB blocks, so this bounds inodes too.
  std::uint64_t max_bytes = std::uint64_t{4} << 30;
  /// How long a save waits for another writer before it is skipped.
  std::chrono::milliseconds lock_timeout = std::chrono::seconds(5);
};

class disk_store {
 public:
  explicit disk_store(disk_store_params params = {}) : params_(std::move(params)) {}

  const std::string& directory() const { return params_.directory; }
  std::string path_of(digest key) const { return detail::concat(params_.directory, '/', key, entry_suffix); }

  find_result find(digest key, entry_filter accept) const {
    if (params_.directory.empty()) return {{}, {no_directory}};
    const std::string path = path_of(key);
    const detail::caching::descriptor file = detail::caching::open_file(path, O_RDONLY);
    if (!file && errno == ENOENT) return {};
    decoded_record record = read(file, key, path);
    find_result result{first_accepted(std::move(record.entries), accept)};
    if (!record.damage.empty()) result.warnings.push_back(detail::concat("skipped ", path, ": ", record.damage));
    if (result.entry) detail::caching::touch(file);
    return result;
  }

  store_status save(digest key, const cache_entry& entry, keep policy) const {
    return reporting([&] {
      detail::caching::make_private_directories(params_.directory);
      const detail::caching::ledger books(params_.directory, params_.lock_timeout);
      const std::string path = path_of(key);
      auto [entries, damage] = read(detail::caching::open_file(path, O_RDONLY), key, path);
      if (!add_entry(entries, entry, policy)) return;
      const std::uint64_t limit = std::min(params_.max_bytes, max_file_bytes) / block * block;
      const std::optional<std::string> bytes = detail::caching::encode_record_within(key, std::move(entries), limit);
      if (!bytes)
        fail_with(detail::caching::io_error(detail::concat("the entry exceeds the bound of ", limit, " bytes")));
      write(books, path, *bytes, damage.empty());
    });
  }

  store_usage usage() const {
    store_usage total;
    total.warnings = reporting([&] {
                       for (const auto& file : detail::caching::list_files(params_.directory, entry_suffix)) {
                         ++total.keys;
                         total.bytes += charge(file.size);
                       }
                     }).warnings;
    return total;
  }

  store_status clear() const {
    return reporting([&] {
      if (::access(params_.directory.c_str(), F_OK) != 0 && errno == ENOENT) return;
      const detail::caching::ledger books(params_.directory, params_.lock_timeout);
      books.set_total(evict_down_to(0));
    });
  }

 private:
  static constexpr std::string_view entry_suffix = ".entry";
  static constexpr const char* no_directory = "no cache directory: set XDG_CACHE_HOME or HOME";
  static constexpr std::uint64_t block = 4096;
  /// A larger file is not read, so that a damaged one can't exhaust memory.
  static constexpr std::uint64_t max_file_bytes = std::uint64_t{2} << 30;

  static std::uint64_t charge(std::uint64_t size) { return std::max(block, (size + block - 1) / block * block); }

  template <class Work>
  store_status reporting(Work work) const {
    if (params_.directory.empty()) return {false, {no_directory}};
    try {
      work();
      return {};
    } catch (const detail::caching::io_error& problem) {
      return {false, {problem.what()}};
    }
  }

  /// `file` comes straight from `open_file`, so that `errno` is still its own.
  static decoded_record read(const detail::caching::descriptor& file, digest key, const std::string& path) {
    try {
      if (!file) detail::caching::fail_io("open", "it");
      const auto size = static_cast<std::uint64_t>(detail::caching::trusted_status(file, "it").st_size);
      if (size > max_file_bytes) return {{}, "it is too large"};
      return decode_record(key, detail::caching::read_from_start(file, size, path));
    } catch (const detail::caching::io_error& problem) {
      return {{}, problem.what()};
    }
  }

  /// The size of a damaged file may not be what the ledger was charged, so it is refunded only if `replaces_whole`.
  void write(const detail::caching::ledger& books, const std::string& path, std::string_view bytes,
             bool replaces_whole) const {
    const std::uint64_t needed = charge(bytes.size());
    const std::uint64_t room = params_.max_bytes - needed;
    std::optional<std::uint64_t> total = books.total();
    if (!total) total = evict_down_to(room);
    // Freeing a tenth more than is needed spreads the cost of a scan over many saves.
    if (*total > room) total = evict_down_to(room - room / 10);
    books.set_total(*total + needed);
    detail::caching::file_status old{};
    const std::uint64_t freed =
        replaces_whole && ::lstat(path.c_str(), &old) == 0 ? charge(static_cast<std::uint64_t>(old.st_size)) : 0;
    detail::caching::replace_file(params_.directory, path, bytes);
    books.set_total(*total - std::min(*total, freed) + needed);
    if (!books.is_current()) {
      detail::caching::remove_file(path);
      fail_with(detail::caching::io_error(detail::concat(params_.directory, " was deleted while in use")));
    }
  }

  /// Removes the least recently used files, and returns what the rest take. The caller holds the lock, so any
  /// temporary file is a dead writer's.
  std::uint64_t evict_down_to(std::uint64_t target) const {
    for (const auto& file : detail::caching::list_files(params_.directory, detail::caching::temporary_suffix)) {
      detail::caching::remove_file(file.path);
    }
    auto files = detail::caching::list_files(params_.directory, entry_suffix);
    std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.last_used < b.last_used; });
    std::uint64_t total = 0;
    for (const auto& file : files) total += charge(file.size);
    for (auto file = files.begin(); total > target; ++file) {
      detail::caching::remove_file(file->path);
      total -= charge(file->size);
    }
    return total;
  }

  disk_store_params params_;
};

}  // namespace hoplite
