#include "files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

#include <hoplite/text/detail/limits.hpp>

namespace opt {
namespace {

[[noreturn]] void fail_to(std::string_view verb, std::string_view path) {
  hoplite::fail("hoplite-opt: cannot ", verb, ' ', path, ": ", std::generic_category().message(errno));
}

class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  /// Some file systems report a failed write only here.
  bool close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

/// Shorter than `size` only at the end of the file.
std::string read_chunk(int file, std::size_t size, std::string_view name) {
  std::string chunk(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count = ::read(file, chunk.data() + filled, size - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to("read", name);
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  chunk.resize(filled);
  return chunk;
}

/// Where the links lead, whether or not a file is there. Empty if they lead to an open descriptor.
std::filesystem::path link_target(std::filesystem::path path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int i = 0; i < most_links && fs::is_symlink(path, ignored); ++i) {
    if (fs::canonical(path.parent_path(), ignored).native().starts_with("/proc/")) return {};
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

bool is_standard_output(const struct stat& file) {
  struct stat output {};
  return ::fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev && output.st_ino == file.st_ino;
}

mode_t mode_for_new_files() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return 0666U & ~mask;
}

}  // namespace

std::string read_all(const std::string& path) {
  const std::string name = path == "-" ? "<stdin>" : path;
  const descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts {};
  if (!file.is_open() || ::fstat(file.number(), &facts) != 0) fail_to("read", name);
  // A file of known size arrives as one chunk, and so is never copied.
  constexpr std::size_t pipe_chunk = std::size_t{1} << 20U;
  const auto known_size = static_cast<std::size_t>(S_ISREG(facts.st_mode) ? facts.st_size : 0);
  hoplite::detail::text::check_text_size(known_size, name);
  std::vector<std::string> chunks;
  std::size_t total = 0;
  for (std::size_t wanted = known_size + 1;; wanted = pipe_chunk) {
    total += chunks.emplace_back(read_chunk(file.number(), wanted, name)).size();
    hoplite::detail::text::check_text_size(total, name);
    if (chunks.back().size() < wanted) break;
  }
  if (chunks.size() == 1) return std::move(chunks[0]);
  std::string text;
  text.reserve(total);
  for (std::string& chunk : chunks) text += std::exchange(chunk, {});
  return text;
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail_to("write to", "standard output");
}

void print_aside(std::string_view text) {
  if (!write_all(STDERR_FILENO, text)) fail_to("write to", "standard error");
}

void print_error(std::string_view text) { write_all(STDERR_FILENO, text); }

staged_file::staged_file(std::string path, std::string_view text)
    : path_(std::move(path)), target_(link_target(path_)) {
  struct stat facts {};
  const bool exists = ::stat(path_.c_str(), &facts) == 0;
  if (!exists && errno != ENOENT) fail_to("write", path_);
  if (path_ == "-" || (exists && is_standard_output(facts))) {
    print(text);
  } else if (target_.empty() || (exists && !S_ISREG(facts.st_mode))) {
    descriptor file(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!file.is_open() || !write_all(file.number(), text) || !file.close()) fail_to("write", path_);
  } else {
    stage(text);
  }
}

void staged_file::stage(std::string_view text) {
  struct stat old {};
  const bool exists = ::stat(target_.c_str(), &old) == 0;
  if (exists && ::access(target_.c_str(), W_OK) != 0) fail_to("write", path_);
  std::string name = target_.parent_path() / ".hoplite-opt.XXXXXX";
  descriptor file(::mkstemp(name.data()));
  if (!file.is_open()) fail_to("write", path_);
  temporary_ = name;
  if (::fchmod(file.number(), exists ? old.st_mode & 0777U : mode_for_new_files()) != 0 ||
      !write_all(file.number(), text) || ::fsync(file.number()) != 0 || !file.close()) {
    discard();
    fail_to("write", path_);
  }
}

void staged_file::discard() {
  const int cause = errno;
  if (!temporary_.empty()) ::unlink(std::exchange(temporary_, {}).c_str());
  errno = cause;
}

staged_file::~staged_file() { discard(); }

void staged_file::commit() {
  if (!temporary_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
  temporary_.clear();
}

}  // namespace opt
