// The POSIX calls behind the disk store. A failure throws `io_error`, which the store turns into a warning.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <hoplite/support/digest.hpp>
#include <hoplite/support/error.hpp>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace hoplite::detail::caching {

class io_error : public error {
 public:
  using error::error;
};

/// Reports the call that just set `errno`.
[[noreturn]] inline void fail_io(std::string_view action, std::string_view what) {
  const int cause = errno;
  fail_with(io_error(concat("cannot ", action, ' ', what, ": ", std::generic_category().message(cause))));
}

template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(other.release()) {}
  descriptor& operator=(descriptor&&) = delete;
  ~descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

using file_status = struct stat;

/// Never follows a link in the last component, and never waits for the other end of a FIFO.
inline descriptor open_file(const std::string& path, int flags) {
  return descriptor(
      uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600); }));
}

/// Fails unless this is a plain file that only this user can have written.
inline file_status trusted_status(const descriptor& file, const std::string& path) {
  file_status status{};
  if (::fstat(file.get(), &status) != 0) fail_io("examine", path);
  if (!S_ISREG(status.st_mode)) fail_with(io_error(concat(path, " is not a regular file")));
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    fail_with(io_error(concat(path, " is not private to this user")));
  }
  return status;
}

/// Fewer than `size` bytes if the file ends first.
inline std::string read_from_start(const descriptor& file, std::size_t size, const std::string& path) {
  std::string bytes(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count =
        uninterrupted([&] { return ::pread(file.get(), bytes.data() + done, size - done, static_cast<off_t>(done)); });
    if (count < 0) fail_io("read", path);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  bytes.resize(done);
  return bytes;
}

inline void write_from_start(const descriptor& file, std::string_view bytes, const std::string& path) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = uninterrupted(
        [&] { return ::pwrite(file.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(done)); });
    if (count <= 0) fail_io("write", path);
    done += static_cast<std::size_t>(count);
  }
}

/// Marks the file as just used. The kernel's own stamps tick too slowly to order uses. Failure only ages the file.
inline void touch(const descriptor& file) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const timespec times[2] = {now, now};
  ::futimens(file.get(), times);
}

/// Creates the missing directories of `path`, for this user alone.
inline void make_private_directories(const std::string& path) {
  if (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return;
  if (errno != ENOENT) fail_io("create", path);
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string prefix = path.substr(0, end);
    if (::mkdir(prefix.c_str(), 0700) != 0 && errno != EEXIST) fail_io("create", prefix);
  }
}

inline constexpr std::string_view temporary_suffix = ".hoplite-tmp";

/// Readers see the old file or the new one, whole. There is no fsync: after a power cut, checksums find the damage.
inline void replace_file(const std::string& directory, const std::string& path, std::string_view bytes) {
  std::random_device entropy;
  const digest unique = digest_of(concat(entropy(), ' ', entropy(), ' ', ::getpid(), ' ', path));
  const std::string temporary = concat(directory, '/', unique, temporary_suffix);
  descriptor file = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (!file) fail_io("create a file in", directory);
  try {
    write_from_start(file, bytes, path);
    touch(file);
    // Network file systems report a full disk only here.
    if (::close(file.release()) != 0 && errno != EINTR) fail_io("write", path);
    if (std::rename(temporary.c_str(), path.c_str()) != 0) fail_io("replace", path);
  } catch (const io_error&) {
    ::unlink(temporary.c_str());
    throw;
  }
}

struct listed_file {
  std::string path;
  std::uint64_t size = 0;
  std::pair<std::int64_t, std::int64_t> last_used;
};

/// The files named by a digest and `suffix`; nothing else in the directory is ours. A missing directory has none.
inline std::vector<listed_file> list_files(const std::string& directory, std::string_view suffix) {
  const auto close_listing = [](DIR* opened) { ::closedir(opened); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(::opendir(directory.c_str()), close_listing);
  if (!listing && errno == ENOENT) return {};
  if (!listing) fail_io("list", directory);
  std::vector<listed_file> files;
  for (;;) {
    errno = 0;
    const dirent* const item = ::readdir(listing.get());
    if (item == nullptr && errno != 0 && errno != ENOENT) fail_io("list", directory);
    if (item == nullptr) return files;
    const std::string_view name = item->d_name;
    if (!name.ends_with(suffix) || !parse_digest(name.substr(0, name.size() - suffix.size()))) continue;
    file_status status{};
    if (::fstatat(::dirfd(listing.get()), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISDIR(status.st_mode)) continue;
#ifdef __APPLE__
    const timespec used = status.st_mtimespec;
#else
    const timespec used = status.st_mtim;
#endif
    files.push_back(
        {concat(directory, '/', name), static_cast<std::uint64_t>(status.st_size), {used.tv_sec, used.tv_nsec}});
  }
}

inline void remove_file(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail_io("remove", path);
}

}  // namespace hoplite::detail::caching
