#include "files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include <hoplite/text/reader.hpp>

namespace opt {
namespace {

namespace fs = std::filesystem;

/// By default it reports the call that has just set `errno`.
[[noreturn]] void fail_to(std::string_view verb, std::string_view path,
                          std::error_code cause = {errno, std::generic_category()}) {
  hoplite::fail("hoplite-opt: cannot ", verb, ' ', path, ": ", cause.message());
}

struct file_closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using open_file = std::unique_ptr<std::FILE, file_closer>;

bool write_all(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

/// Where the links lead, whether or not a file is there. Empty if they lead to an open descriptor.
fs::path link_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int i = 0; i < most_links && fs::is_symlink(path, ignored); ++i) {
    if (fs::canonical(path.parent_path(), ignored).native().starts_with("/proc/")) return {};
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

/// `fs::equivalent` cannot compare pipes or sockets.
bool is_standard_output(const std::string& path) {
  struct stat file {};
  struct stat output {};
  return ::stat(path.c_str(), &file) == 0 && ::fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

std::string read_to_end(std::FILE* file, const std::string& name, std::size_t expected_size) {
  hoplite::check_text_size(expected_size, name);
  std::string text;
  text.reserve(expected_size);
  std::array<char, 65'536> chunk{};
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file) != 0) fail_to("read", name);
    hoplite::check_text_size(text.size() + count, name);
    text.append(chunk.data(), count);
  }
  return text;
}

}  // namespace

std::string read_all(const std::string& path) {
  if (path == "-") return read_to_end(stdin, "<stdin>", 0);
  const open_file file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_to("read", path);
  std::error_code has_no_size;
  const std::size_t size = fs::file_size(path, has_no_size);
  return read_to_end(file.get(), path, has_no_size ? 0 : size);
}

void print(std::string_view text) {
  if (!write_all(stdout, text)) fail_to("write to", "standard output");
}

void print_aside(std::string_view text) {
  if (!write_all(stderr, text)) fail_to("write to", "standard error");
}

void print_error(std::string_view text) { write_all(stderr, text); }

staged_file::staged_file(std::string path, std::string_view text)
    : path_(std::move(path)), target_(link_target(path_)) {
  std::error_code problem;
  const fs::file_status old = fs::status(path_, problem);
  if (path_ == "-" || is_standard_output(path_)) {
    print(text);
  } else if (problem && problem != std::errc::no_such_file_or_directory) {
    fail_to("write", path_, problem);
  } else if (target_.empty() || (exists(old) && !is_regular_file(old))) {
    open_file file(std::fopen(path_.c_str(), "ab"));
    if (!file || !write_all(file.get(), text) || std::fclose(file.release()) != 0) fail_to("write", path_);
  } else {
    stage(text, old);
  }
}

void staged_file::stage(std::string_view text, const fs::file_status& old) {
  if (exists(old) && ::access(target_.c_str(), W_OK) != 0) fail_to("write", path_);
  std::random_device entropy;
  const fs::path name = target_.parent_path() / (".hoplite-opt." + std::to_string(entropy()));
  open_file file(std::fopen(name.c_str(), "wbx"));
  if (!file) fail_to("write", path_);
  temporary_.path = name;
  std::error_code problem;
  if (exists(old)) fs::permissions(name, old.permissions() & fs::perms::all, problem);
  if (problem) fail_to("write", path_, problem);
  // Some file systems report a failed write only on closing.
  if (!write_all(file.get(), text) || ::fsync(::fileno(file.get())) != 0 || std::fclose(file.release()) != 0) {
    fail_to("write", path_);
  }
}

staged_file::temporary_file::~temporary_file() {
  if (!path.empty()) std::remove(path.c_str());
}

void staged_file::commit() {
  if (!temporary_.path.empty() && std::rename(temporary_.path.c_str(), target_.c_str()) != 0) fail_to("write", path_);
  temporary_.path.clear();
}

}  // namespace opt
