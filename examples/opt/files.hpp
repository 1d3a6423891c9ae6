// Reads and writes whole files, and notices every way in which that fails.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace opt {

/// `-` is standard input. Fails past the reader's limit on size, without reading on.
std::string read_all(const std::string& path);

/// Fails on a full disk or a closed pipe.
void print(std::string_view text);
/// Likewise, to standard error.
void print_aside(std::string_view text);
/// Has nowhere to complain to, so it ignores failure.
void print_error(std::string_view text);

/// A file's new contents, which replace the old at once and only on `commit`. A symbolic link stays a link.
/// What cannot be replaced, such as a pipe or `/dev/stdout`, is written straight away. `-` is standard output.
class staged_file {
 public:
  staged_file(std::string path, std::string_view text);
  staged_file(const staged_file&) = delete;
  staged_file& operator=(const staged_file&) = delete;

  void commit();

 private:
  void stage(std::string_view text, const std::filesystem::file_status& old);

  std::string path_;
  std::filesystem::path target_;
  /// Removes the file unless it was renamed, also if the constructor fails.
  struct temporary_file {
    std::filesystem::path path;
    ~temporary_file();
  } temporary_;
};

}  // namespace opt
