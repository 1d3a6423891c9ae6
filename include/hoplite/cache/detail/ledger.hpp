// The disk store's lock, and its running total of bytes.
#pragma once

#include <sys/file.h>

#include <hoplite/cache/detail/bytes.hpp>
#include <hoplite/cache/detail/deadline.hpp>
#include <hoplite/cache/detail/files.hpp>
#include <thread>

namespace hoplite::detail::caching {

/// Holds the directory's write lock while it lives. Readers need none.
///
/// The total is never below the truth: a writer raises it before it writes and lowers it after it removes, so a killed
/// one only brings the next recount forward. `flock` is used since it ends with its process and, unlike a `fcntl` lock,
/// also keeps apart the threads of one.
class ledger {
 public:
  /// Waits at most `patience`, since the holder may be a stopped process.
  ledger(const std::string& directory, std::chrono::milliseconds patience)
      : path_(directory + "/hoplite.ledger"), file_(open_file(path_, O_RDWR | O_CREAT)) {
    if (!file_) fail_io("open", path_);
    trusted_status(file_, path_);
    const deadline end = deadline_after(patience);
    for (std::chrono::microseconds pause(20); ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0;) {
      if (errno != EWOULDBLOCK && errno != EINTR) fail_io("lock", path_);
      if (deadline::clock::now() >= end) fail_with(io_error(concat("another process holds ", path_)));
      std::this_thread::sleep_for(pause);
      pause = std::min(2 * pause, std::chrono::microseconds(2000));
    }
  }

  ledger(const ledger&) = delete;
  ledger& operator=(const ledger&) = delete;
  /// Closing would not be enough if another thread has forked meanwhile.
  ~ledger() { ::flock(file_.get(), LOCK_UN); }

  /// Nothing if the ledger is new or damaged.
  std::optional<std::uint64_t> total() const {
    const std::string bytes = read_from_start(file_, encoded(0).size(), path_);
    const std::uint64_t claimed = byte_reader(bytes).number();
    return bytes == encoded(claimed) ? std::optional(claimed) : std::nullopt;
  }

  void set_total(std::uint64_t bytes) const { write_from_start(file_, encoded(bytes), path_); }

  /// False once the ledger has been deleted: a newer one may then be locked by someone else.
  bool is_current() const {
    file_status ours{};
    file_status named{};
    return ::fstat(file_.get(), &ours) == 0 && ::lstat(path_.c_str(), &named) == 0 && ours.st_ino == named.st_ino &&
           ours.st_dev == named.st_dev;
  }

 private:
  static std::string encoded(std::uint64_t total) {
    byte_writer out;
    out.number(total);
    out.key(digest_of(out.bytes));
    return std::move(out.bytes);
  }

  std::string path_;
  descriptor file_;
};

}  // namespace hoplite::detail::caching
